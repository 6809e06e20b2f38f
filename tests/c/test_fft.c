/* Fourier transforms. */
#include "check.h"

static void transforms_invert_each_other(frit_scope *s) {
    frit_array *a = counting(s, FRIT_SHAPE(2, 4), FRIT_INT32);
    frit_array *bins = frit_rfft(s, a, FRIT_NO_SHAPE, FRIT_AXES(-1), FRIT_FFT_BACKWARD);
    CHECK_VALUES(frit_real(s, bins), 6, -2, -2, 22, -2, -2);
    CHECK_VALUES(frit_imag(s, bins), 0, 2, 0, 0, 2, 0);
    CHECK_VALUES(frit_irfft(s, bins, FRIT_SHAPE(4), FRIT_ALL_AXES, FRIT_FFT_BACKWARD), 0, 1, 2, 3, 4, 5, 6,
                 7);

    frit_array *padded = frit_fft(s, a, FRIT_SHAPE(-1, 2), FRIT_ALL_AXES, FRIT_FFT_FORWARD);
    CHECK_VALUES(frit_ifft(s, padded, FRIT_NO_SHAPE, FRIT_ALL_AXES, FRIT_FFT_FORWARD), 0, 1, 4, 5);
    frit_array *half = frit_ihfft(s, a, FRIT_NO_SHAPE, FRIT_ALL_AXES, FRIT_FFT_FORWARD);
    CHECK_VALUES(frit_hfft(s, half, FRIT_NO_SHAPE, FRIT_ALL_AXES, FRIT_FFT_FORWARD), 0, 1, 2, 3, 4, 5, 6, 7);

    frit_array *frames = frit_stft(s, a, 2, 1, NULL, true, FRIT_PAD_EDGE, true, FRIT_FFT_BACKWARD);
    CHECK_SHAPE(frames, 2, 2, 5);
    CHECK_VALUES(frit_istft(s, frames, 2, 1, NULL, true, true, FRIT_FFT_BACKWARD, -1), 0, 1, 2, 3, 4, 5, 6,
                 7);
}

static void frequencies_shift(frit_scope *s) {
    frit_array *shifted = frit_fftshift(s, frit_fftfreq(s, 5, 0.2, FRIT_AUTO), FRIT_ALL_AXES);
    CHECK_VALUES(shifted, -2, -1, 0, 1, 2);
    CHECK_VALUES(frit_ifftshift(s, shifted, FRIT_AXES(0)), 0, 1, 2, -2, -1);
    CHECK_VALUES(frit_rfftfreq(s, 4, 1, FRIT_FLOAT64), 0, 0.25, 0.5);
}

static void bad_arguments_give_errors(frit_scope *s) {
    frit_array *a = counting(s, FRIT_SHAPE(4), FRIT_FLOAT32);
    CHECK_ERROR(frit_fft(s, NULL, FRIT_NO_SHAPE, FRIT_ALL_AXES, 0), FRIT_ERROR_VALUE, "fft: ");
    CHECK_ERROR(frit_ifft(s, a, NULL, 1, FRIT_ALL_AXES, 0), FRIT_ERROR_VALUE,
                "ifft: the list of sizes is NULL");
    CHECK_ERROR(frit_fft(s, a, frit_shape(a), -1, FRIT_ALL_AXES, 0), FRIT_ERROR_VALUE, "-1 sizes for 1 axes");
    CHECK_ERROR(frit_rfft(s, a, FRIT_NO_SHAPE, FRIT_AXES(1), 0), FRIT_ERROR_INDEX, "rfft: axis 1");
    CHECK_ERROR(frit_irfft(s, a, FRIT_NO_SHAPE, FRIT_ALL_AXES, 3), FRIT_ERROR_VALUE,
                "irfft: 3 is not a norm");
    CHECK_ERROR(frit_fftfreq(s, 4, 1, 99), FRIT_ERROR_VALUE, "fftfreq: invalid");
    CHECK_ERROR(frit_fftshift(s, NULL, FRIT_ALL_AXES), FRIT_ERROR_VALUE, "fftshift: ");
    CHECK_ERROR(frit_stft(s, NULL, 2, 1, a, false, 0, true, 0), FRIT_ERROR_VALUE, "stft: ");
    CHECK_ERROR(frit_istft(s, a, 2, 1, NULL, false, true, 0, -1), FRIT_ERROR_VALUE, "istft: shape (4");
}

int main(void) {
    RUN(transforms_invert_each_other);
    RUN(frequencies_shift);
    RUN(bad_arguments_give_errors);
    return report();
}
