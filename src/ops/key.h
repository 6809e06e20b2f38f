/* An index key, resolved against an array's shape. */
#ifndef FR_OPS_KEY_H
#define FR_OPS_KEY_H

#include "ops/ops.h"

typedef struct {
    /* The array, with the axes under each mask merged into one, which the mask's true positions pick from. */
    frit_array *source;
    fr_region region; /* what the integers and ranges select; picked axes are whole */
    fr_mask picked, masked;
    int pick_count;
    frit_array *indices[FRIT_MAX_RANK];

    /* The result's axes, but for those of the indices. As in NumPy, these replace the picked ones if those
     * and the integers stand together, and otherwise go first. */
    int ndim;
    int64_t shape[FRIT_MAX_RANK];
    int position, source_position; /* where that is, here and in the source */
} fr_index_key;

/* This evaluates masks. The key's arrays last as long as the scope and the arguments. */
frit_status fr_resolve_key(frit_scope *t, const char *name, frit_array *a, const int64_t *words,
                           int32_t length, fr_index_key *key);

/* The key's only item, if that is a mask of the shape of `a`; else NULL. */
frit_array *fr_whole_mask(const frit_array *a, const int64_t *words, int32_t length);

#endif
