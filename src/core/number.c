#include "core/number.h"

#include <math.h>
#include <string.h>

#include "core/dtype.h"
#include "core/half.h"

typedef union {
    int8_t i8;
    uint8_t u8;
    int16_t i16;
    uint16_t u16;
    int32_t i32;
    uint32_t u32;
    int64_t i64;
    uint64_t u64;
    float f32[2];
    double f64[2];
} any_element;

/* Copies of a known size compile to one move. */
static void copy_element(void *to, const void *from, frit_dtype dtype) {
    switch (fr_item_bytes(dtype)) {
    case 1: memcpy(to, from, 1); break;
    case 2: memcpy(to, from, 2); break;
    case 4: memcpy(to, from, 4); break;
    case 8: memcpy(to, from, 8); break;
    default: memcpy(to, from, 16);
    }
}

static fr_number whole(int64_t value) { return (fr_number){.kind = FR_NUMBER_INT, .i = value}; }
static fr_number real(double value) { return (fr_number){.kind = FR_NUMBER_FLOAT, .real = value}; }

fr_number fr_number_load(const void *element, frit_dtype dtype) {
    any_element e = {.f64 = {0}};
    copy_element(&e, element, dtype);
    switch (dtype) {
    case FRIT_BOOL: return (fr_number){.kind = FR_NUMBER_BOOL, .i = e.u8 != 0};
    case FRIT_INT8: return whole(e.i8);
    case FRIT_UINT8: return whole(e.u8);
    case FRIT_INT16: return whole(e.i16);
    case FRIT_UINT16: return whole(e.u16);
    case FRIT_INT32: return whole(e.i32);
    case FRIT_UINT32: return whole(e.u32);
    case FRIT_INT64: return whole(e.i64);
    case FRIT_UINT64: return (fr_number){.kind = e.i64 < 0 ? FR_NUMBER_UINT : FR_NUMBER_INT, .u = e.u64};
    case FRIT_FLOAT16: return real(fr_f16_to_f32(e.u16));
    case FRIT_BFLOAT16: return real(fr_bf16_to_f32(e.u16));
    case FRIT_FLOAT32: return real(e.f32[0]);
    case FRIT_FLOAT64: return real(e.f64[0]);
    case FRIT_COMPLEX64: return (fr_number){.kind = FR_NUMBER_COMPLEX, .real = e.f32[0], .imag = e.f32[1]};
    default: return (fr_number){.kind = FR_NUMBER_COMPLEX, .real = e.f64[0], .imag = e.f64[1]};
    }
}

static double as_double(fr_number n) {
    return n.kind <= FR_NUMBER_INT ? (double)n.i : n.kind == FR_NUMBER_UINT ? (double)n.u : n.real;
}

static float as_float(fr_number n) {
    return n.kind <= FR_NUMBER_INT ? (float)n.i : n.kind == FR_NUMBER_UINT ? (float)n.u : (float)n.real;
}

static uint16_t as_bfloat16(fr_number n) {
    return n.kind <= FR_NUMBER_INT    ? fr_i64_to_bf16(n.i)
           : n.kind == FR_NUMBER_UINT ? fr_u64_to_bf16(n.u)
                                      : fr_f64_to_bf16(n.real);
}

/* The two's complement bits of the number in an integer dtype. */
static bool as_integer(fr_number n, frit_dtype dtype, uint64_t *bits) {
    uint64_t most = UINT64_MAX >> (64 - 8 * fr_item_bytes(dtype) + fr_is_signed(dtype));
    int64_t least = fr_is_signed(dtype) ? -(int64_t)most - 1 : 0;
    *bits = n.u;
    if (n.kind <= FR_NUMBER_INT) return n.i < 0 ? n.i >= least : n.u <= most;
    if (n.kind <= FR_NUMBER_HUGE) return n.kind == FR_NUMBER_UINT && n.u <= most;
    if (isnan(n.real))
        *bits = 0;
    else if (n.real < 0)
        *bits = (uint64_t)(n.real <= (double)least ? least : (int64_t)n.real);
    else
        *bits = n.real >= (double)most ? most : (uint64_t)n.real;
    return true;
}

bool fr_number_store(void *element, frit_dtype dtype, fr_number number) {
    double imag = number.kind == FR_NUMBER_COMPLEX ? number.imag : 0;
    any_element e = {.f64 = {0}};
    switch (dtype) {
    case FRIT_BOOL: e.u8 = as_double(number) != 0 || imag != 0; break;
    case FRIT_FLOAT16: e.u16 = fr_f64_to_f16(as_double(number)); break;
    case FRIT_BFLOAT16: e.u16 = as_bfloat16(number); break;
    case FRIT_FLOAT32:
    case FRIT_COMPLEX64: e = (any_element){.f32 = {as_float(number), (float)imag}}; break;
    case FRIT_FLOAT64:
    case FRIT_COMPLEX128: e = (any_element){.f64 = {as_double(number), imag}}; break;
    default: /* little-endian, so the low bytes come first */
        if (!as_integer(number, dtype, &e.u64)) return false;
    }
    copy_element(element, &e, dtype);
    return true;
}

frit_dtype fr_number_dtype(fr_number number) {
    uint64_t bits;
    switch (number.kind) {
    case FR_NUMBER_BOOL: return FRIT_BOOL;
    case FR_NUMBER_INT:
        return as_integer(number, frit_default_int(), &bits) ? frit_default_int() : FRIT_INT64;
    case FR_NUMBER_UINT: return FRIT_UINT64;
    case FR_NUMBER_HUGE: return FRIT_INT64;
    case FR_NUMBER_FLOAT: return frit_default_float();
    default: return frit_default_complex();
    }
}
