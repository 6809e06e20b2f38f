#include "ops/key.h"

typedef struct {
    int64_t kind, start, stop, step;
} item;

static item item_at(const int64_t *words, int32_t at) {
    return (item){words[at], words[at + 1], words[at + 2], words[at + 3]};
}

static frit_array *array_of(item it) { return (frit_array *)(intptr_t)it.start; }
static bool is_mask(item it) { return it.kind == FRIT_KEY_ARRAY && frit_dtype_of(array_of(it)) == FRIT_BOOL; }

frit_array *fr_whole_mask(const frit_array *a, const int64_t *words, int32_t length) {
    if (fr_failed(a) || !words || length != FRIT_KEY_WORDS || !is_mask(item_at(words, 0))) return NULL;
    frit_array *mask = array_of(item_at(words, 0));
    return fr_same_shape(mask, a->shape, a->ndim) ? mask : NULL;
}

static int axes_under(item it, int skipped) {
    if (is_mask(it)) return array_of(it)->ndim;
    return it.kind == FRIT_KEY_ELLIPSIS ? skipped : it.kind != FRIT_KEY_NEW_AXIS;
}

/* Finds how many axes the ellipsis stands for, or follow the last item. */
static frit_status count_skipped(const char *name, const frit_array *a, const int64_t *words, int32_t length,
                                 int *skipped, bool *has_masks) {
    if (length < 0 || length % FRIT_KEY_WORDS || (length && !words))
        return fr_report(FRIT_ERROR_VALUE, "%s: the key is not a list of items", name);
    int64_t counts[FRIT_KEY_ARRAY + 1] = {0}, consumed = 0;
    for (int32_t at = 0; at < length; at += FRIT_KEY_WORDS) {
        item it = item_at(words, at);
        if (it.kind < 0 || it.kind > FRIT_KEY_ARRAY)
            return fr_report(FRIT_ERROR_VALUE, "%s: the key has an unknown item", name);
        if (it.kind == FRIT_KEY_ARRAY && fr_failed(array_of(it))) return fr_report_error(name, array_of(it));
        counts[it.kind]++;
        consumed += axes_under(it, 0);
        *has_masks |= is_mask(it);
    }
    if (counts[FRIT_KEY_ELLIPSIS] > 1)
        return fr_report(FRIT_ERROR_INDEX, "%s: a key may have only one ellipsis", name);
    if (consumed > a->ndim)
        return fr_report(FRIT_ERROR_INDEX, "%s: %" PRId64 " indices are too many for shape %s", name,
                         consumed, FR_SHAPE_TEXT(a->shape, a->ndim));
    *skipped = a->ndim - (int)consumed;
    int64_t ndim = *skipped + counts[FRIT_KEY_RANGE] +
                   fr_max(counts[FRIT_KEY_NEW_AXIS], counts[FRIT_KEY_AT] + counts[FRIT_KEY_ARRAY]);
    return ndim > FRIT_MAX_RANK ? fr_check_shape(name, NULL, (int32_t)ndim) : FRIT_OK;
}

/* A mask without axes gets a new one of extent 1. As in NumPy, an extent of 0 fits any. */
static frit_array *merge_masked_axes(frit_scope *t, const char *name, frit_array *a, const int64_t *words,
                                     int32_t length, int skipped) {
    int64_t shape[FRIT_MAX_RANK];
    int ndim = 0, axis = 0;
    for (int32_t at = 0; at < length; at += FRIT_KEY_WORDS) {
        item it = item_at(words, at);
        int count = axes_under(it, skipped);
        if (!is_mask(it)) {
            while (count--) shape[ndim++] = a->shape[axis++];
            continue;
        }
        const int64_t *own = array_of(it)->shape;
        shape[ndim++] = 1;
        for (int i = 0; i < count; i++) {
            if (own[i] && own[i] != a->shape[axis + i])
                return fr_fail(t, FRIT_ERROR_INDEX,
                               "%s: a mask of shape %s does not match shape %s from axis %d", name,
                               FR_SHAPE_TEXT(own, count), FR_SHAPE_TEXT(a->shape, a->ndim), axis);
            shape[ndim - 1] *= a->shape[axis + i];
        }
        axis += count;
    }
    while (axis < a->ndim) shape[ndim++] = a->shape[axis++];
    return fr_reshape(t, name, a, shape, ndim);
}

static frit_status narrow(frit_scope *t, const char *name, item it, int axis, fr_index_key *key) {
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
        key->shape[key->ndim++] = key->region.shape[axis];
        return FRIT_OK;
    }
    frit_array *indices = is_mask(it) ? fr_true_positions(t, name, array_of(it)) : array_of(it);
    key->indices[key->pick_count++] = indices;
    key->picked |= fr_bit(axis);
    if (is_mask(it)) key->masked |= fr_bit(axis);
    return fr_failed(indices) ? fr_report_error(name, indices) : FRIT_OK;
}

frit_status fr_resolve_key(frit_scope *t, const char *name, frit_array *a, const int64_t *words,
                           int32_t length, fr_index_key *key) {
    int skipped = 0, axis = 0, groups = 0;
    bool has_masks = false, in_group = false;
    frit_status status =
        fr_failed(a) ? fr_report_error(name, a) : count_skipped(name, a, words, length, &skipped, &has_masks);
    if (status != FRIT_OK) return status;
    if (has_masks) a = merge_masked_axes(t, name, a, words, length, skipped);
    if (fr_failed(a)) return fr_report_error(name, a);
    key->source = a;
    fr_whole_region(a, &key->region);
    key->ndim = key->pick_count = key->position = key->source_position = 0;
    key->picked = key->masked = 0;
    for (int32_t at = 0; at < length && status == FRIT_OK; at += FRIT_KEY_WORDS) {
        item it = item_at(words, at);
        bool picks = it.kind == FRIT_KEY_AT || it.kind == FRIT_KEY_ARRAY;
        if (picks && !in_group) {
            key->position = groups ? 0 : key->ndim;
            key->source_position = groups++ ? 0 : axis;
        }
        in_group = picks;
        if (it.kind == FRIT_KEY_NEW_AXIS)
            key->shape[key->ndim++] = 1;
        else if (it.kind == FRIT_KEY_ELLIPSIS)
            for (int i = 0; i < skipped; i++) key->shape[key->ndim++] = a->shape[axis++];
        else
            status = narrow(t, name, it, axis++, key);
    }
    while (status == FRIT_OK && axis < a->ndim) key->shape[key->ndim++] = a->shape[axis++];
    return status;
}
