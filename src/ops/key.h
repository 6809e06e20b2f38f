/* An index key, resolved against an array's shape. */
#ifndef FR_OPS_KEY_H
#define FR_OPS_KEY_H

#include "ops/ops.h"

typedef struct {
    fr_region region; /* what the integers and ranges select */
    /* That region with its integers' axes dropped and new axes added. Picked axes are still whole. */
    int ndim;
    int64_t shape[FRIT_MAX_RANK];
    fr_mask picked;
    int pick_count;
    frit_array *indices[FRIT_MAX_RANK];
    /* As in NumPy, the indices' axes replace the picked ones if those and the integers stand together, and
     * otherwise go first. */
    int position;
} fr_index_key;

frit_status fr_resolve_key(const char *name, const frit_array *a, const int64_t *words, int32_t length,
                           fr_index_key *key);

#endif
