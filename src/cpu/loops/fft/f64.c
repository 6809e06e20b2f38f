#define REAL double
#define REAL_BYTES 8
#define REAL_BITS int64_t
#define REAL_SUFFIX pd
#define LOOPS fr_fft_f64
#include "cpu/loops/fft/loops.inc"
