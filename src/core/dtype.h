/* Facts about dtypes, and their lattice. */
#ifndef FR_CORE_DTYPE_H
#define FR_CORE_DTYPE_H

#include "frit/dtype.h"

enum { FR_DTYPE_COUNT = FRIT_COMPLEX128 + 1, FR_MAX_ITEM_BYTES = 16 };

typedef struct {
    const char *name, *c_name;
    uint8_t size, kind;
} fr_dtype_facts;

extern const fr_dtype_facts fr_dtypes[FR_DTYPE_COUNT];

static inline bool fr_is_dtype(frit_dtype dtype) { return dtype >= 0 && dtype < FR_DTYPE_COUNT; }
static inline int64_t fr_item_bytes(frit_dtype dtype) { return fr_dtypes[dtype].size; }
static inline bool fr_is_integer(frit_dtype dtype) { return dtype >= FRIT_INT8 && dtype <= FRIT_UINT64; }
static inline bool fr_is_signed(frit_dtype dtype) { return fr_dtypes[dtype].kind == FRIT_KIND_SIGNED; }
static inline bool fr_is_unsigned(frit_dtype dtype) { return fr_dtypes[dtype].kind == FRIT_KIND_UNSIGNED; }
static inline bool fr_is_half(frit_dtype dtype) { return dtype == FRIT_FLOAT16 || dtype == FRIT_BFLOAT16; }
static inline bool fr_is_inexact(frit_dtype dtype) { return dtype >= FRIT_FLOAT16; }
static inline bool fr_is_complex(frit_dtype dtype) { return dtype >= FRIT_COMPLEX64; }

/* The dtype that arithmetic on `dtype` runs in. */
static inline frit_dtype fr_compute_dtype(frit_dtype dtype) {
    return fr_is_half(dtype) ? FRIT_FLOAT32 : dtype;
}

static inline frit_dtype fr_real_dtype(frit_dtype dtype) {
    return dtype == FRIT_COMPLEX64 ? FRIT_FLOAT32 : dtype == FRIT_COMPLEX128 ? FRIT_FLOAT64 : dtype;
}

static inline frit_dtype fr_inexact_dtype(frit_dtype dtype) {
    return fr_is_inexact(dtype) ? dtype : frit_default_float();
}

/* Promotion intersects sets of upper bounds, starting from FR_ALL_BOUNDS, and takes the least that is left.
 */
typedef uint32_t fr_bounds;
#define FR_ALL_BOUNDS (~(fr_bounds)0)
fr_bounds fr_upper_bounds(frit_dtype dtype);
frit_dtype fr_least_bound(fr_bounds bounds);

#endif
