/* Element types and their promotion. */
#ifndef FRIT_DTYPE_H
#define FRIT_DTYPE_H

#include "frit/common.h"

typedef int32_t frit_dtype;
enum {
    FRIT_AUTO = -1, /* as an argument: let the operation choose; as a result: no such dtype */
    FRIT_BOOL = 0,  /* one byte, 0 or 1 */
    FRIT_INT8 = 1,
    FRIT_UINT8 = 2,
    FRIT_INT16 = 3,
    FRIT_UINT16 = 4,
    FRIT_INT32 = 5,
    FRIT_UINT32 = 6,
    FRIT_INT64 = 7,
    FRIT_UINT64 = 8,
    FRIT_FLOAT16 = 9,
    FRIT_BFLOAT16 = 10,
    FRIT_FLOAT32 = 11,
    FRIT_FLOAT64 = 12,
    FRIT_COMPLEX64 = 13,
    FRIT_COMPLEX128 = 14,
};

typedef int32_t frit_kind;
enum {
    FRIT_KIND_BOOL = 0,
    FRIT_KIND_SIGNED = 1,
    FRIT_KIND_UNSIGNED = 2,
    FRIT_KIND_FLOAT = 3,
    FRIT_KIND_COMPLEX = 4,
};

/* For a value that is no dtype these give 0, "invalid" and -1. */
FRIT_API int32_t frit_dtype_size(frit_dtype dtype);
FRIT_API const char *frit_dtype_name(frit_dtype dtype);
FRIT_API frit_kind frit_dtype_kind(frit_dtype dtype);

/* The least upper bound of one or more dtypes, the same in any order. Folding pairs is not the same: uint64
 * with int8 gives float32, but with float16 as well it gives float16. */
FRIT_API frit_dtype frit_promote(const frit_dtype *dtypes, int32_t count);

/* The process-wide defaults govern creation, integer division and integer sums. They start as float32 and
 * int32. The float may be any real floating dtype, the integer any signed one. */
FRIT_API frit_dtype frit_default_float(void);
FRIT_API frit_dtype frit_default_int(void);
FRIT_API frit_dtype frit_default_complex(void); /* follows the default float */
FRIT_API frit_status frit_set_default_float(frit_dtype dtype);
FRIT_API frit_status frit_set_default_int(frit_dtype dtype);

#endif
