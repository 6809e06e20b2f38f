#ifndef FR_CPU_LOOPS_CAST_HALF_H
#define FR_CPU_LOOPS_CAST_HALF_H

#include "cpu/loops/elementwise.h"

/* The part of fr_cast_loop where either dtype is a half type. */
fr_find_cast_loop FR_FOR_ISA(fr_half_cast_loop);

#endif
