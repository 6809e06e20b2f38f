/* Tapers for signal processing. */
#include <math.h>

#include "ops/ops.h"

/* A polynomial in the cosine. The double angle of Blackman's is folded in, which also makes its ends zero. */
static const struct {
    const char *name;
    double constant, linear, quadratic;
} windows[] = {
    [FRIT_WINDOW_BARTLETT] = {.name = "bartlett"},
    [FRIT_WINDOW_BLACKMAN] = {"blackman", 0.5 - 0.16, 0.5, 0.16},
    [FRIT_WINDOW_HAMMING] = {"hamming", 0.54, 0.46, 0},
    [FRIT_WINDOW_HANNING] = {"hanning", 0.5, 0.5, 0},
};

frit_array *frit_window(frit_scope *s, frit_window_kind kind, int64_t count, frit_dtype dtype) {
    if (kind < FRIT_WINDOW_BARTLETT || kind > FRIT_WINDOW_HANNING)
        return fr_fail(s, FRIT_ERROR_VALUE, "window: %d is not a kind of window", kind);
    const char *name = windows[kind].name;
    if (dtype == FRIT_AUTO) dtype = frit_default_float();
    frit_status status = fr_check_dtype(name, dtype);
    if (status != FRIT_OK) return fr_reported(s, status);
    if (count <= 1) return fr_filled(s, name, FRIT_SHAPE(count == 1), 1, dtype);

    frit_scope inner, *t = fr_scope_begin(&inner, s);
    frit_array *middle = frit_float(t, (double)(count - 1) / 2), *values;
    frit_array *positions = fr_cast(t, name, fr_iota(t, name, count), FRIT_FLOAT64);
    frit_array *distance = frit_divide(t, frit_abs(t, frit_subtract(t, positions, middle)), middle);
    if (kind == FRIT_WINDOW_BARTLETT) {
        values = frit_subtract(t, frit_int(t, 1), distance);
    } else {
        frit_array *cosine = frit_cos(t, frit_multiply(t, distance, frit_float(t, M_PI)));
        values = frit_multiply(t, cosine, frit_float(t, windows[kind].quadratic));
        values = frit_multiply(t, cosine, frit_add(t, values, frit_float(t, windows[kind].linear)));
        values = frit_add(t, values, frit_float(t, windows[kind].constant));
    }
    return fr_scope_end(t, s, fr_cast(t, name, values, dtype));
}
