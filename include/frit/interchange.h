/* Arrays on memory that the program owns. */
#ifndef FRIT_INTERCHANGE_H
#define FRIT_INTERCHANGE_H

#include "frit/common.h"
#include "frit/dtype.h"

typedef uint32_t frit_wrap_flags;
enum {
    FRIT_WRAP_READ_ONLY = 0,
    FRIT_WRAP_WRITABLE = 1, /* other libraries that the array is exported to may write the memory */
    FRIT_WRAP_MAY_COPY = 2, /* memory that cannot be used where it lies is copied now, not refused */
};

/* An array on the caller's memory, without a copy. `data` is the address of element (0, 0, ...).
 * `byte_strides` may be zero or negative, or NULL for row-major.
 *
 * Frit never writes the memory or reuses it for a result. The caller may refill it between evaluations: the
 * array and its views then have the new values, and a result that is still pending may have either.
 *
 * The memory cannot be used where it lies if the address is not aligned for the dtype, a stride is not a
 * multiple of the item size, or a bool is neither 0 nor 1. Bools are read once now to check that, and
 * a refill must keep to it.
 *
 * Unless it is NULL, release(context) is called exactly once, when no array needs the memory any more. If the
 * call fails or copies, or the array is empty, that is at once. It runs on the thread that lets go last, with
 * no Frit lock held, and may call Frit. */
FRIT_API frit_array *frit_wrap(frit_scope *s, const void *data, const int64_t *shape, int32_t ndim,
                               const int64_t *byte_strides, frit_dtype dtype, frit_wrap_flags flags,
                               void (*release)(void *context), void *context);

/* The values that `a` has now. Memory that outsiders can write is copied at once; otherwise this is free. */
FRIT_API frit_array *frit_copy(frit_scope *s, frit_array *a);

#endif
