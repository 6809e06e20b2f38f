/* The loops for one precision. The file that includes this names its REAL type. */
#include <math.h>

#include "base/arithmetic.h"
#include "base/memory.h"
#include "cpu/loops/fft/loops.h"
#include "cpu/loops/vector.h"

/* clang-format off */
#include "cpu/loops/fft/complex.inc"
#include "cpu/loops/fft/butterflies.inc"
#include "cpu/loops/fft/lines.inc"
#include "cpu/loops/fft/group.inc"
#include "cpu/loops/fft/sweeps.inc"
/* clang-format on */

const fr_fft_loops FR_FOR_ISA(LOOPS) = {
    LANES, REAL_BYTES, transform_group, multiply_line, mirror_line, line_to_bins, line_from_bins,
};
