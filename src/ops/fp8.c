/* The 8-bit float E4M3: a sign, four bits of exponent with a bias of 7, and three of fraction. */
#include <math.h>

#include "ops/ops.h"

enum { NAN_CODE = 0x7F, SIGN_BIT = 0x80, UNITS_IN_ONE = 512, UNITS_IN_BINADE = 8 };

static frit_array *refuse_dtype(frit_scope *s, const char *name, frit_dtype dtype) {
    return fr_fail(s, FRIT_ERROR_VALUE, "%s: needs a real float, not %s", name, frit_dtype_name(dtype));
}

/* Rounds the bits of the wider float, whose exponent then only needs another bias. */
static frit_array *encode(frit_scope *t, frit_array *a) {
    static const struct {
        frit_dtype word;
        int64_t fraction_bits, bias;
    } formats[] = {
        {FRIT_UINT16, 10, 15}, {FRIT_UINT16, 7, 127}, {FRIT_UINT32, 23, 127}, {FRIT_UINT64, 52, 1023}};
    int format = a->dtype - FRIT_FLOAT16;
    int64_t dropped = formats[format].fraction_bits - 3, rebias = (formats[format].bias - 7) << 3;
    int64_t width = 8 * fr_item_bytes(a->dtype), infinity = (2 * formats[format].bias + 1) << (dropped + 3);
    frit_array *bits = frit_view(t, a, formats[format].word), *shift = frit_int(t, dropped);
    frit_array *size = frit_bitwise_and(t, bits, frit_int(t, INT64_MAX >> (64 - width)));

    frit_array *odd = frit_bitwise_and(t, frit_right_shift(t, size, shift), frit_int(t, 1));
    frit_array *half = frit_add(t, odd, frit_int(t, ((int64_t)1 << (dropped - 1)) - 1));
    frit_array *code =
        frit_subtract(t, frit_right_shift(t, frit_add(t, size, half), shift), frit_int(t, rebias));
    code = frit_minimum(t, code, frit_int(t, NAN_CODE - 1));
    frit_array *units = frit_rint(t, frit_multiply(t, frit_abs(t, a), frit_int(t, UNITS_IN_ONE)));
    frit_array *is_subnormal = frit_less(t, size, frit_int(t, (rebias + UNITS_IN_BINADE) << dropped));
    code = frit_where(t, is_subnormal, fr_cast(t, "to_fp8", units, formats[format].word), code);
    code = frit_where(t, frit_greater(t, size, frit_int(t, infinity)), frit_int(t, NAN_CODE), code);
    frit_array *sign =
        frit_bitwise_and(t, frit_right_shift(t, bits, frit_int(t, width - 8)), frit_int(t, SIGN_BIT));
    return fr_cast(t, "to_fp8", frit_bitwise_or(t, code, sign), FRIT_UINT8);
}

frit_array *frit_to_fp8(frit_scope *s, frit_array *a) {
    if (fr_failed(a)) return fr_pass_on(s, "to_fp8", a);
    if (frit_dtype_kind(a->dtype) != FRIT_KIND_FLOAT) return refuse_dtype(s, "to_fp8", a->dtype);
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    a = frit_contiguous(t, a);
    return fr_scope_end(t, s, fr_failed(a) ? a : encode(t, a));
}

/* A code's magnitude is its units shifted by its binade, where the lowest binade takes in the subnormals. */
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
