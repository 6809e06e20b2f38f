/* Shaped arrays as text, with numbers as Python writes them. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "frit/shaped.h"
#include "ops/ops.h"

enum { MOST_EMPTY_LISTS = 1 << 24, MOST_DIGITS = 17, LEAST_PLAIN_EXPONENT = -4, MOST_PLAIN_EXPONENT = 15 };

/* The fewest digits that read back as `value`, which is finite and not negative. Gives the first one's power
 * of ten. */
static int shortest_digits(double value, char *digits) {
    char text[48], *exponent = text;
    for (int count = 1; count <= MOST_DIGITS; count++) {
        snprintf(text, sizeof text, "%.*e", count - 1, value);
        exponent = strchr(text, 'e');
        double read = strtod(text, NULL);
        if (read == value) break;
        /* The gap above a power of two is twice the gap below, so rounding up may do where the nearest fails.
         */
        if (read > value || exponent[-1] == '9') continue;
        exponent[-1]++;
        if (strtod(text, NULL) == value) break;
    }
    /* This leaves out the decimal point, whatever the locale makes it. */
    for (const char *c = text; c < exponent; c++)
        if (*c >= '0' && *c <= '9') *digits++ = *c;
    *digits = '\0';
    return (int)strtol(exponent + 1, NULL, 10);
}

static void write_real(fr_text *text, double value, const char *plus, const char *after_whole) {
    fr_append(text, "%s", signbit(value) && !isnan(value) ? "-" : plus);
    if (!isfinite(value)) {
        fr_append(text, isnan(value) ? "nan" : "inf");
        return;
    }
    static const char zeros[] = "0000000000000000";
    char digits[MOST_DIGITS + 1];
    int exponent = shortest_digits(fabs(value), digits), count = (int)strlen(digits);
    if (exponent < LEAST_PLAIN_EXPONENT || exponent > MOST_PLAIN_EXPONENT)
        fr_append(text, "%c%s%se%+03d", digits[0], count > 1 ? "." : "", digits + 1, exponent);
    else if (exponent < 0)
        fr_append(text, "0.%.*s%s", -exponent - 1, zeros, digits);
    else if (count > exponent + 1)
        fr_append(text, "%.*s.%s", exponent + 1, digits, digits + exponent + 1);
    else
        fr_append(text, "%s%.*s%s", digits, exponent + 1 - count, zeros, after_whole);
}

static void write_complex(fr_text *text, double real, double imag) {
    bool has_real = real != 0 || signbit(real);
    if (has_real) {
        fr_append(text, "(");
        write_real(text, real, "", "");
    }
    write_real(text, imag, has_real ? "+" : "", "");
    fr_append(text, has_real ? "j)" : "j");
}

static void write_element(fr_text *text, fr_number n) {
    if (n.kind == FR_NUMBER_BOOL) fr_append(text, n.i ? "True" : "False");
    if (n.kind == FR_NUMBER_INT) fr_append(text, "%" PRId64, n.i);
    if (n.kind == FR_NUMBER_UINT) fr_append(text, "%" PRIu64, n.u);
    if (n.kind == FR_NUMBER_FLOAT) write_real(text, n.real, "", ".0");
    if (n.kind == FR_NUMBER_COMPLEX) write_complex(text, n.real, n.imag);
}

/* Writes the elements from `*next` on, and moves it past them. Recurses no deeper than the rank. */
static void write_list(fr_text *text, const char **next, frit_dtype dtype, const int64_t *shape, int ndim) {
    if (ndim == 0) {
        write_element(text, fr_number_load(*next, dtype));
        *next += fr_item_bytes(dtype);
        return;
    }
    fr_append(text, "[");
    for (int64_t i = 0; i < shape[0]; i++) {
        if (i) fr_append(text, ", ");
        write_list(text, next, dtype, shape + 1, ndim - 1);
    }
    fr_append(text, "]");
}

int64_t frit_shaped_format(const frit_shaped *a, char *text, size_t capacity) {
    const int64_t *shape = frit_shaped_shape(a);
    int ndim = frit_shaped_ndim(a);
    int64_t lists = 1;
    for (int axis = 0; axis < ndim && shape[axis]; axis++) lists *= shape[axis];
    if (!a || (!frit_shaped_size(a) && lists > MOST_EMPTY_LISTS)) {
        fr_report(FRIT_ERROR_VALUE,
                  a ? "format: there are too many empty lists" : "format: an argument is NULL");
        return -1;
    }
    fr_text written = {text, capacity, 0};
    const char *next = frit_shaped_data(a);
    write_list(&written, &next, frit_shaped_dtype(a), shape, ndim);
    return (int64_t)written.length;
}
