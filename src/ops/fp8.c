/* The 8-bit float E4M3: a sign, four bits of exponent with a bias of 7, and three of fraction. A code's
 * magnitude is units * 2^(binade - 9), where the lowest binade also takes in the subnormals. Arithmetic finds
 * both, since looking at bits would keep the conversion from fusing. */
#include <math.h>

#include "ops/ops.h"

enum { LARGEST = 448, NAN_CODE = 0x7F, SIGN_BIT = 0x80, UNITS_IN_ONE = 512, UNITS_IN_BINADE = 8 };

static frit_array *refuse_dtype(frit_scope *s, const char *name, frit_dtype dtype) {
    return fr_fail(s, FRIT_ERROR_VALUE, "%s: needs a real float, not %s", name, frit_dtype_name(dtype));
}

frit_array *frit_to_fp8(frit_scope *s, frit_array *a) {
    const char *name = "to_fp8";
    if (fr_failed(a)) return fr_pass_on(s, name, a);
    if (frit_dtype_kind(a->dtype) != FRIT_KIND_FLOAT) return refuse_dtype(s, name, a->dtype);
    frit_dtype working = fr_compute_dtype(a->dtype);
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    frit_array *x = fr_cast(t, name, a, working), *per_binade = frit_int(t, UNITS_IN_BINADE);
    frit_array *size =
        frit_multiply(t, frit_minimum(t, frit_abs(t, x), frit_int(t, LARGEST)), frit_int(t, UNITS_IN_ONE));
    /* The logarithm may round across a power of two, but there both binades give the same code. */
    frit_array *binade = frit_log2(t, frit_maximum(t, frit_divide(t, size, per_binade), frit_int(t, 1)));
    binade = fr_cast(t, name, binade, FRIT_INT32);
    frit_array *spacing = fr_cast(t, name, frit_left_shift(t, frit_int(t, 1), binade), working);
    frit_array *units = fr_cast(t, name, frit_rint(t, frit_divide(t, size, spacing)), FRIT_INT32);
    frit_array *code = frit_where(t, frit_isnan(t, x), frit_int(t, NAN_CODE),
                                  frit_add(t, frit_multiply(t, binade, per_binade), units));
    code = frit_where(t, frit_signbit(t, x), frit_add(t, code, frit_int(t, SIGN_BIT)), code);
    return fr_scope_end(t, s, fr_cast(t, name, code, FRIT_UINT8));
}

frit_array *frit_from_fp8(frit_scope *s, frit_array *codes, frit_dtype dtype) {
    const char *name = "from_fp8";
    if (fr_failed(codes)) return fr_pass_on(s, name, codes);
    if (codes->dtype != FRIT_UINT8)
        return fr_fail(s, FRIT_ERROR_VALUE, "%s: codes are uint8, not %s", name,
                       frit_dtype_name(codes->dtype));
    if (dtype == FRIT_AUTO) dtype = FRIT_BFLOAT16;
    if (frit_dtype_kind(dtype) != FRIT_KIND_FLOAT) return refuse_dtype(s, name, dtype);
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    frit_array *one = frit_int(t, 1), *per_binade = frit_int(t, UNITS_IN_BINADE);
    frit_array *code = frit_bitwise_and(t, codes, frit_int(t, SIGN_BIT - 1));
    frit_array *binade =
        frit_subtract(t, frit_maximum(t, frit_right_shift(t, code, frit_int(t, 3)), one), one);
    frit_array *units =
        fr_cast(t, name, frit_subtract(t, code, frit_multiply(t, binade, per_binade)), FRIT_INT32);
    frit_array *size = fr_cast(t, name, frit_left_shift(t, units, binade), FRIT_FLOAT32);
    size = frit_where(t, frit_equal(t, code, frit_int(t, NAN_CODE)), frit_float(t, NAN),
                      frit_divide(t, size, frit_int(t, UNITS_IN_ONE)));
    frit_array *value = frit_where(t, frit_equal(t, code, codes), size, frit_negative(t, size));
    return fr_scope_end(t, s, fr_cast(t, name, value, dtype));
}
