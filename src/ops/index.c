/* Reading and assigning by key. */
#include "ops/key.h"
#include "plan/evaluate.h"

/* Gathers and scatters want the array and its indices at one rank. So the picked axes are moved together, and
 * they or the indices' axes, whichever are fewer, are padded with axes of extent 1. */
typedef struct {
    int64_t order[FRIT_MAX_RANK];
    frit_array *regrouped; /* the selection with its picked axes together */
    frit_array *source, *indices[FRIT_MAX_RANK];
    fr_mask axes;
    int ndim, padded_ndim; /* of the result */
    int64_t shape[FRIT_MAX_RANK], padded_shape[FRIT_MAX_RANK];
} alignment;

static frit_array *select_region(frit_scope *t, const char *name, frit_array *a, const fr_index_key *key) {
    return fr_reshape(t, name, fr_slice(t, a, &key->region), key->shape, key->ndim);
}

/* `outer`, with its `count` axes from `position` on replaced by `inner` and padded to `width`. */
static int splice(int64_t *shape, const int64_t *outer, int outer_ndim, int position, int count,
                  const int64_t *inner, int inner_ndim, int width) {
    int ndim = 0;
    for (int axis = 0; axis < position; axis++) shape[ndim++] = outer ? outer[axis] : 1;
    for (int axis = 0; axis < width; axis++) shape[ndim++] = axis < inner_ndim ? inner[axis] : 1;
    for (int axis = position + count; axis < outer_ndim; axis++) shape[ndim++] = outer ? outer[axis] : 1;
    return ndim;
}

static void order_axes(const fr_index_key *key, int64_t *order) {
    for (int axis = 0, plain = 0, picked = key->position; axis < key->ndim; axis++) {
        if (plain == key->position) plain += key->pick_count;
        order[fr_has(key->picked, axis) ? picked++ : plain++] = axis;
    }
}

/* Gives the error, if there is one. */
static frit_array *align(frit_scope *t, const char *name, frit_array *a, const fr_index_key *key,
                         alignment *out) {
    int64_t common[FRIT_MAX_RANK], shape[FRIT_MAX_RANK];
    int rank, count = key->pick_count, at = key->position;
    frit_array *error = fr_refuse_operands(t, name, key->indices, count, common, &rank);
    if (error)
        return frit_status_of(error) == FRIT_ERROR_VALUE
                   ? fr_fail(t, FRIT_ERROR_INDEX, "%s", frit_message(error))
                   : error;
    int width = (int)fr_max(rank, count);
    if (key->ndim - count + width > FRIT_MAX_RANK)
        return fr_reported(t, fr_check_shape(name, NULL, key->ndim - count + width));

    order_axes(key, out->order);
    frit_array *moved = out->regrouped = fr_permute(t, select_region(t, name, a, key), out->order);
    if (fr_failed(moved)) return moved;
    out->ndim = splice(out->shape, moved->shape, key->ndim, at, count, common, rank, rank);
    out->padded_ndim = splice(out->padded_shape, moved->shape, key->ndim, at, count, common, rank, width);
    splice(shape, moved->shape, key->ndim, at, count, moved->shape + at, count, width);
    out->source = fr_reshape(t, name, moved, shape, out->padded_ndim);
    out->axes = fr_first_bits(count) << at;
    for (int i = 0; i < count; i++) {
        frit_array *index = key->indices[i];
        int64_t own[FRIT_MAX_RANK];
        splice(own, NULL, rank, rank - index->ndim, index->ndim, index->shape, index->ndim, index->ndim);
        splice(shape, NULL, key->ndim, at, count, own, rank, width);
        out->indices[i] = fr_reshape(t, name, index, shape, out->padded_ndim);
    }
    return NULL;
}

static frit_array *read_at(frit_scope *s, const char *name, frit_array *a, const int64_t *words,
                           int32_t length) {
    fr_index_key key;
    frit_status status = fr_resolve_key(name, a, words, length, &key);
    if (status != FRIT_OK) return fr_reported(s, status);
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    if (!key.pick_count) return fr_scope_end(t, s, select_region(t, name, a, &key));
    alignment aligned = {0};
    frit_array *error = align(t, name, a, &key, &aligned);
    if (error) return fr_scope_end(t, s, error);
    frit_array *picked = fr_gather(t, name, aligned.source, aligned.axes, aligned.indices);
    return fr_scope_end(t, s, fr_reshape(t, name, picked, aligned.shape, aligned.ndim));
}

frit_array *frit_index(frit_scope *s, frit_array *a, const int64_t *key, int32_t length) {
    return read_at(s, "index", a, key, length);
}

frit_array *frit_take(frit_scope *s, frit_array *a, frit_array *indices, int32_t axis) {
    if (fr_failed(a)) return fr_pass_on(s, "take", a);
    frit_status status = fr_check_axis("take", &axis, a->ndim);
    if (status != FRIT_OK) return fr_reported(s, status);
    const int64_t whole[] = {FRIT_WHOLE}, pick[] = {FRIT_PICK(indices)};
    int64_t words[FRIT_MAX_RANK * FRIT_KEY_WORDS];
    int32_t length = (axis + 1) * FRIT_KEY_WORDS;
    for (int32_t i = 0; i < length; i++)
        words[i] = (i / FRIT_KEY_WORDS == axis ? pick : whole)[i % FRIT_KEY_WORDS];
    return read_at(s, "take", a, words, length);
}

/* As NumPy does, this drops leading axes of extent 1 that the destination lacks. */
static frit_array *fit_values(frit_scope *t, const char *name, frit_array *values, frit_dtype dtype,
                              const int64_t *shape, int ndim) {
    values = fr_cast(t, name, values, dtype);
    int extra = 0;
    while (values->ndim - extra > ndim && values->shape[extra] == 1) extra++;
    return fr_broadcast(t, name, fr_drop_axes(t, name, values, fr_first_bits(extra)), shape, ndim);
}

/* The key's selection, as it is after the scatter. */
static frit_array *scatter_at(frit_scope *t, const char *name, fr_op op, frit_array *a,
                              const fr_index_key *key, frit_array *values) {
    alignment aligned = {0};
    frit_array *error = align(t, name, a, key, &aligned);
    if (error) return error;
    values = fit_values(t, name, values, a->dtype, aligned.shape, aligned.ndim);
    values = fr_reshape(t, name, values, aligned.padded_shape, aligned.padded_ndim);
    frit_array *updated = fr_scatter(t, name, op, aligned.source, aligned.axes, aligned.indices, values);
    int64_t back[FRIT_MAX_RANK];
    for (int axis = 0; axis < key->ndim; axis++) back[aligned.order[axis]] = axis;
    return fr_permute(t, fr_reshape(t, name, updated, aligned.regrouped->shape, key->ndim), back);
}

/* Values that are a view of the target would keep it from being updated in place. */
static bool may_be_part_of(const frit_array *values, const frit_array *a) {
    if (fr_failed(values) || values->size > a->size / 2) return false;
    if (!fr_is_ready(values)) return fr_is_view(values->op);
    return values->buffer && fr_is_ready(a) && values->buffer == a->buffer;
}

static frit_array *write_at(frit_scope *s, const char *name, fr_op op, frit_array *a, const int64_t *words,
                            int32_t length, frit_array *values) {
    fr_index_key key;
    frit_status status = fr_resolve_key(name, a, words, length, &key);
    if (status != FRIT_OK) return fr_reported(s, status);
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    if (may_be_part_of(values, a)) values = fr_row_major(t, name, values);
    if (key.pick_count) {
        values = scatter_at(t, name, op, a, &key, values);
    } else {
        values = fit_values(t, name, values, a->dtype, key.shape, key.ndim);
        if (op == FR_OP_SCATTER_ADD) values = frit_add(t, select_region(t, name, a, &key), values);
    }
    return fr_scope_end(
        t, s, fr_slice_update(t, a, &key.region, fr_reshape(t, name, values, key.region.shape, a->ndim)));
}

frit_array *frit_index_set(frit_scope *s, frit_array *a, const int64_t *key, int32_t length,
                           frit_array *values) {
    return write_at(s, "index_set", FR_OP_SCATTER, a, key, length, values);
}

frit_array *frit_index_add(frit_scope *s, frit_array *a, const int64_t *key, int32_t length,
                           frit_array *values) {
    return write_at(s, "index_add", FR_OP_SCATTER_ADD, a, key, length, values);
}

/* A gather from a stand-in of the axis's extent fails exactly when the real one would, and stores a byte
 * each. */
frit_status fr_check_key(frit_array *a, const int64_t *words, int32_t length) {
    fr_index_key key;
    frit_status status = fr_resolve_key("index_set", a, words, length, &key);
    if (status == FRIT_OK) status = fr_evaluate("index_set", key.indices, key.pick_count);
    frit_scope inner, *t = fr_scope_begin(&inner, NULL);
    for (int axis = 0, i = 0; status == FRIT_OK && axis < key.ndim; axis++) {
        if (!fr_has(key.picked, axis)) continue;
        frit_array *stand_in = fr_filled(t, "index_set", &key.shape[axis], 1, 0, FRIT_BOOL);
        frit_array *picked = read_at(t, "index_set", stand_in, FRIT_KEY(FRIT_PICK(key.indices[i])));
        status = fr_evaluate("index_set", &picked, 1);
        i++;
    }
    fr_scope_clear(t);
    return status;
}
