#define REAL float
#define REAL_BYTES 4
#define REAL_BITS int32_t
#define REAL_SUFFIX ps
#define LOOPS fr_fft_f32
#include "cpu/loops/fft/loops.inc"
