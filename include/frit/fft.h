/* Discrete Fourier transforms, in O(n log n) at every length. Results have the precision of the input, at
 * least single; integers count as the default float. */
#ifndef FRIT_FFT_H
#define FRIT_FFT_H

#include "frit/arrange.h"
#include "frit/common.h"
#include "frit/dtype.h"

/* Which of a transform and its inverse is divided by the number of points. */
typedef int32_t frit_fft_norm;
enum {
    FRIT_FFT_BACKWARD = 0, /* the inverse */
    FRIT_FFT_ORTHO = 1,    /* both, by its square root */
    FRIT_FFT_FORWARD = 2,  /* the transform */
};

/* Each of these transforms over `axes`. `sizes` has the number of points along each, to which the input is
 * cut or padded with zeros; -1, or FRIT_NO_SHAPE for all, takes the input as it is. FRIT_ALL_AXES stands for
 * the last `size_count` axes, or without sizes for all.
 *
 *     frit_fft(s, a, FRIT_NO_SHAPE, FRIT_AXES(-1), FRIT_FFT_BACKWARD)
 */
FRIT_API frit_array *frit_fft(frit_scope *s, frit_array *a, const int64_t *sizes, int32_t size_count,
                              const int32_t *axes, int32_t axis_count, frit_fft_norm norm);
FRIT_API frit_array *frit_ifft(frit_scope *s, frit_array *a, const int64_t *sizes, int32_t size_count,
                               const int32_t *axes, int32_t axis_count, frit_fft_norm norm);

/* frit_fft and frit_ifft of the real part of `a`. Of n points along the last of the axes, the result has only
 * the n / 2 + 1 frequencies that are not negative. */
FRIT_API frit_array *frit_rfft(frit_scope *s, frit_array *a, const int64_t *sizes, int32_t size_count,
                               const int32_t *axes, int32_t axis_count, frit_fft_norm norm);
FRIT_API frit_array *frit_ihfft(frit_scope *s, frit_array *a, const int64_t *sizes, int32_t size_count,
                                const int32_t *axes, int32_t axis_count, frit_fft_norm norm);

/* Their inverses, with real results. m frequencies stand for 2 (m - 1) points unless `sizes` says otherwise.
 */
FRIT_API frit_array *frit_irfft(frit_scope *s, frit_array *a, const int64_t *sizes, int32_t size_count,
                                const int32_t *axes, int32_t axis_count, frit_fft_norm norm);
FRIT_API frit_array *frit_hfft(frit_scope *s, frit_array *a, const int64_t *sizes, int32_t size_count,
                               const int32_t *axes, int32_t axis_count, frit_fft_norm norm);

/* The frequency of each bin of frit_fft or frit_rfft, for n samples `spacing` apart. The dtype is a real
 * floating one, or FRIT_AUTO for the default. */
FRIT_API frit_array *frit_fftfreq(frit_scope *s, int64_t n, double spacing, frit_dtype dtype);
FRIT_API frit_array *frit_rfftfreq(frit_scope *s, int64_t n, double spacing, frit_dtype dtype);

/* Move frequency zero to the middle of each axis, and back. */
FRIT_API frit_array *frit_fftshift(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count);
FRIT_API frit_array *frit_ifftshift(frit_scope *s, frit_array *a, const int32_t *axes, int32_t count);

/* The transforms of frames of n samples, `hop` apart along the last axis, as (..., frequencies, frames). Each
 * is multiplied by `window`, a vector that is centred in it with zeros around, or NULL for all ones. If
 * `centred`, n / 2 samples are first added at both ends. `onesided` transforms as frit_rfft does. */
FRIT_API frit_array *frit_stft(frit_scope *s, frit_array *a, int64_t n, int64_t hop, frit_array *window,
                               bool centred, frit_pad_mode pad_mode, bool onesided, frit_fft_norm norm);

/* The real signal whose frit_stft is nearest to `a`, with zeros where no window reaches. It is cut or padded
 * to `length` samples, unless that is -1. */
FRIT_API frit_array *frit_istft(frit_scope *s, frit_array *a, int64_t n, int64_t hop, frit_array *window,
                                bool centred, bool onesided, frit_fft_norm norm, int64_t length);

#endif
