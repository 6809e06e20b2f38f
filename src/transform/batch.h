/* Batching. A batch of values has its own axis in front of theirs. */
#ifndef FR_TRANSFORM_BATCH_H
#define FR_TRANSFORM_BATCH_H

#include "transform/script.h"

#define FR_VMAP "vmap"

/* batch_rules.c: the batch of a primitive's results. Inputs that are NULL are the entry's own, for every
 * member. They are overwritten. */
frit_array *fr_batch_primitive(frit_scope *t, const fr_entry *entry, frit_array **inputs, int64_t size);

/* `batch` if there is one, else `size` times `a`. */
frit_array *fr_full_batch(frit_scope *t, frit_array *batch, frit_array *a, int64_t size);

/* batch_custom.c */
frit_status fr_batch_custom(frit_scope *t, const fr_entry *entry, frit_array **inputs, frit_array **results,
                            int64_t size);

#endif
