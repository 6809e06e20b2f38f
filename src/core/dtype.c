#include "core/dtype.h"

#include <stdatomic.h>

#include "base/error.h"

const fr_dtype_facts fr_dtypes[FR_DTYPE_COUNT] = {
    [FRIT_BOOL] = {"bool", "bool", 1, FRIT_KIND_BOOL},
    [FRIT_INT8] = {"int8", "char", 1, FRIT_KIND_SIGNED},
    [FRIT_UINT8] = {"uint8", "unsigned char", 1, FRIT_KIND_UNSIGNED},
    [FRIT_INT16] = {"int16", "short", 2, FRIT_KIND_SIGNED},
    [FRIT_UINT16] = {"uint16", "unsigned short", 2, FRIT_KIND_UNSIGNED},
    [FRIT_INT32] = {"int32", "int", 4, FRIT_KIND_SIGNED},
    [FRIT_UINT32] = {"uint32", "unsigned int", 4, FRIT_KIND_UNSIGNED},
    [FRIT_INT64] = {"int64", "long", 8, FRIT_KIND_SIGNED},
    [FRIT_UINT64] = {"uint64", "unsigned long", 8, FRIT_KIND_UNSIGNED},
    [FRIT_FLOAT16] = {"float16", "half", 2, FRIT_KIND_FLOAT},
    [FRIT_BFLOAT16] = {"bfloat16", "bfloat16", 2, FRIT_KIND_FLOAT},
    [FRIT_FLOAT32] = {"float32", "float", 4, FRIT_KIND_FLOAT},
    [FRIT_FLOAT64] = {"float64", "double", 8, FRIT_KIND_FLOAT},
    [FRIT_COMPLEX64] = {"complex64", "complex64", 8, FRIT_KIND_COMPLEX},
    [FRIT_COMPLEX128] = {"complex128", "complex128", 16, FRIT_KIND_COMPLEX},
};

/* The lattice by its edges: each set is a dtype and the sets of those just above it. */
enum {
    UP_COMPLEX128 = 1 << FRIT_COMPLEX128,
    UP_COMPLEX64 = 1 << FRIT_COMPLEX64 | UP_COMPLEX128,
    UP_FLOAT64 = 1 << FRIT_FLOAT64 | UP_COMPLEX128,
    UP_FLOAT32 = 1 << FRIT_FLOAT32 | UP_FLOAT64 | UP_COMPLEX64,
    UP_BFLOAT16 = 1 << FRIT_BFLOAT16 | UP_FLOAT32,
    UP_FLOAT16 = 1 << FRIT_FLOAT16 | UP_FLOAT32,
    UP_SOME_FLOAT = UP_FLOAT16 | UP_BFLOAT16,
    UP_UINT64 = 1 << FRIT_UINT64 | UP_SOME_FLOAT,
    UP_INT64 = 1 << FRIT_INT64 | UP_SOME_FLOAT,
    UP_UINT32 = 1 << FRIT_UINT32 | UP_UINT64 | UP_INT64,
    UP_INT32 = 1 << FRIT_INT32 | UP_INT64,
    UP_UINT16 = 1 << FRIT_UINT16 | UP_UINT32 | UP_INT32,
    UP_INT16 = 1 << FRIT_INT16 | UP_INT32,
    UP_UINT8 = 1 << FRIT_UINT8 | UP_UINT16 | UP_INT16,
    UP_INT8 = 1 << FRIT_INT8 | UP_INT16,
    UP_BOOL = 1 << FRIT_BOOL | UP_INT8 | UP_UINT8,
};

fr_bounds fr_upper_bounds(frit_dtype dtype) {
    static const fr_bounds bounds[FR_DTYPE_COUNT] = {
        UP_BOOL,   UP_INT8,    UP_UINT8,    UP_INT16,   UP_UINT16,  UP_INT32,     UP_UINT32,     UP_INT64,
        UP_UINT64, UP_FLOAT16, UP_BFLOAT16, UP_FLOAT32, UP_FLOAT64, UP_COMPLEX64, UP_COMPLEX128,
    };
    return bounds[dtype];
}

/* Dtype values rise along the lattice, so the least is the lowest bit. */
frit_dtype fr_least_bound(fr_bounds bounds) {
    return bounds == UP_SOME_FLOAT ? FRIT_FLOAT32 : __builtin_ctz(bounds);
}

frit_dtype frit_promote(const frit_dtype *dtypes, int32_t count) {
    if (!dtypes || count < 1) return FRIT_AUTO;
    fr_bounds bounds = FR_ALL_BOUNDS;
    for (int32_t i = 0; i < count; i++) {
        if (!fr_is_dtype(dtypes[i])) return FRIT_AUTO;
        bounds &= fr_upper_bounds(dtypes[i]);
    }
    return fr_least_bound(bounds);
}

int32_t frit_dtype_size(frit_dtype dtype) { return fr_is_dtype(dtype) ? fr_dtypes[dtype].size : 0; }
const char *frit_dtype_name(frit_dtype dtype) {
    return fr_is_dtype(dtype) ? fr_dtypes[dtype].name : "invalid";
}
frit_kind frit_dtype_kind(frit_dtype dtype) { return fr_is_dtype(dtype) ? fr_dtypes[dtype].kind : -1; }

static _Atomic frit_dtype default_float = FRIT_FLOAT32, default_int = FRIT_INT32;

frit_dtype frit_default_float(void) { return atomic_load_explicit(&default_float, memory_order_relaxed); }
frit_dtype frit_default_int(void) { return atomic_load_explicit(&default_int, memory_order_relaxed); }

frit_dtype frit_default_complex(void) {
    return frit_default_float() == FRIT_FLOAT64 ? FRIT_COMPLEX128 : FRIT_COMPLEX64;
}

frit_status frit_set_default_float(frit_dtype dtype) {
    if (frit_dtype_kind(dtype) != FRIT_KIND_FLOAT)
        return fr_report(FRIT_ERROR_VALUE, "default_float: %s is not a real float", frit_dtype_name(dtype));
    atomic_store(&default_float, dtype);
    return FRIT_OK;
}

frit_status frit_set_default_int(frit_dtype dtype) {
    if (frit_dtype_kind(dtype) != FRIT_KIND_SIGNED)
        return fr_report(FRIT_ERROR_VALUE, "default_int: %s is not a signed integer", frit_dtype_name(dtype));
    atomic_store(&default_int, dtype);
    return FRIT_OK;
}
