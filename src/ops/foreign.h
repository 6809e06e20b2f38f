/* What taking in others' memory and lending ours out have in common. */
#ifndef FR_OPS_FOREIGN_H
#define FR_OPS_FOREIGN_H

#include "ops/ops.h"

/* A ready array on memory that `buffer` stands for. The shape has been checked. */
frit_array *fr_on_buffer(frit_scope *s, fr_buffer *buffer, const void *data, frit_dtype dtype,
                         const int64_t *shape, const int64_t *strides, int ndim);

#endif
