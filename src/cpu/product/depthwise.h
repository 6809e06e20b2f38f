/* Convolutions in which each channel has a filter of its own. */
#ifndef FR_CPU_PRODUCT_DEPTHWISE_H
#define FR_CPU_PRODUCT_DEPTHWISE_H

#include "cpu/product/windows.h"
#include "kernel/routine.h"

/* The windows span all channels. `weights` has them along a row, at the first tap. */
frit_status fr_convolve_depthwise(const fr_routine_call *call, const fr_windows *windows, fr_matrix weights,
                                  char *result);

#endif
