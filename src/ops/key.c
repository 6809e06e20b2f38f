#include "ops/key.h"

typedef struct {
    int64_t kind, start, stop, step;
} item;

static item item_at(const int64_t *words, int32_t at) {
    return (item){words[at], words[at + 1], words[at + 2], words[at + 3]};
}

/* Finds how many axes the ellipsis stands for, or follow the last item. */
static frit_status count_skipped(const char *name, const frit_array *a, const int64_t *words, int32_t length,
                                 int *skipped) {
    if (length < 0 || length % FRIT_KEY_WORDS || (length && !words))
        return fr_report(FRIT_ERROR_VALUE, "%s: the key is not a list of items", name);
    int64_t counts[FRIT_KEY_ARRAY + 1] = {0};
    for (int32_t at = 0; at < length; at += FRIT_KEY_WORDS) {
        if (words[at] < 0 || words[at] > FRIT_KEY_ARRAY)
            return fr_report(FRIT_ERROR_VALUE, "%s: the key has an unknown item", name);
        counts[words[at]]++;
    }
    int64_t consumed = counts[FRIT_KEY_AT] + counts[FRIT_KEY_RANGE] + counts[FRIT_KEY_ARRAY];
    if (counts[FRIT_KEY_ELLIPSIS] > 1)
        return fr_report(FRIT_ERROR_INDEX, "%s: a key may have only one ellipsis", name);
    if (consumed > a->ndim)
        return fr_report(FRIT_ERROR_INDEX, "%s: %" PRId64 " indices are too many for shape %s", name,
                         consumed, FR_SHAPE_TEXT(a->shape, a->ndim));
    int64_t ndim = a->ndim - counts[FRIT_KEY_AT] + counts[FRIT_KEY_NEW_AXIS];
    *skipped = a->ndim - (int)consumed;
    return ndim > FRIT_MAX_RANK ? fr_check_shape(name, NULL, (int32_t)ndim) : FRIT_OK;
}

static frit_status narrow(const char *name, item it, int axis, fr_index_key *key) {
    int64_t extent = key->region.shape[axis];
    if (it.kind == FRIT_KEY_AT) {
        if (it.start < -extent || it.start >= extent)
            return fr_report(FRIT_ERROR_INDEX,
                             "%s: index %" PRId64 " is out of range for axis %d of extent %" PRId64, name,
                             it.start, axis, extent);
        fr_narrow_region(&key->region, axis, it.start, it.start == -1 ? extent : it.start + 1, 1);
        return FRIT_OK;
    }
    if (it.kind == FRIT_KEY_RANGE) {
        if (it.step == 0) return fr_report(FRIT_ERROR_VALUE, "%s: the step is zero", name);
        fr_narrow_region(&key->region, axis, it.start, it.stop, it.step);
    } else {
        frit_array *indices = key->indices[key->pick_count++] = (frit_array *)(intptr_t)it.start;
        if (fr_failed(indices)) return fr_report_error(name, indices);
        key->picked |= fr_bit(key->ndim);
    }
    key->shape[key->ndim++] = key->region.shape[axis];
    return FRIT_OK;
}

frit_status fr_resolve_key(const char *name, const frit_array *a, const int64_t *words, int32_t length,
                           fr_index_key *key) {
    int skipped = 0, axis = 0, groups = 0;
    frit_status status =
        fr_failed(a) ? fr_report_error(name, a) : count_skipped(name, a, words, length, &skipped);
    if (status != FRIT_OK) return status;
    fr_whole_region(a, &key->region);
    key->ndim = key->pick_count = key->position = 0;
    key->picked = 0;
    bool in_group = false;
    for (int32_t at = 0; at < length && status == FRIT_OK; at += FRIT_KEY_WORDS) {
        item it = item_at(words, at);
        bool picks = it.kind == FRIT_KEY_AT || it.kind == FRIT_KEY_ARRAY;
        if (picks && !in_group) key->position = groups++ ? 0 : key->ndim;
        in_group = picks;
        if (it.kind == FRIT_KEY_NEW_AXIS)
            key->shape[key->ndim++] = 1;
        else if (it.kind == FRIT_KEY_ELLIPSIS)
            for (int i = 0; i < skipped; i++) key->shape[key->ndim++] = a->shape[axis++];
        else
            status = narrow(name, it, axis++, key);
    }
    while (status == FRIT_OK && axis < a->ndim) key->shape[key->ndim++] = a->shape[axis++];
    return status;
}
