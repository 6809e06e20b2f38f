/* Memory that belongs to others: copying it in, and lending ours out. */
#include <string.h>

#include "kernel/device.h"
#include "ops/ops.h"
#include "plan/evaluate.h"

enum { PLAIN_COPY_BYTES = 256 << 10 }; /* past this, threads pay */

frit_array *fr_allocate_array(frit_scope *s, const int64_t *shape, int32_t ndim, frit_dtype dtype,
                              void **data) {
    frit_array *a = fr_new_data(s, "array", shape, ndim, dtype);
    *data = a->data;
    return a;
}

/* A ready array on memory that `buffer` stands for. */
static frit_array *wrap(frit_scope *t, fr_buffer *buffer, const void *data, frit_dtype dtype,
                        const int64_t *shape, const int64_t *strides, int ndim) {
    frit_array *a = fr_node_new(FR_OP_DATA, dtype, shape, ndim, 0, 0);
    if (fr_failed(a)) return fr_own(t, a);
    a->device = fr_default_device();
    a->buffer = fr_buffer_retain(buffer);
    a->data = (char *)data;
    for (int axis = 0; axis < ndim; axis++) a->strides[axis] = strides[axis];
    fr_node_finish(a);
    return fr_own(t, a);
}

static frit_array *convert(frit_scope *t, frit_array *a, frit_dtype from, frit_dtype to) {
    return fr_copy(t, "array", fr_cast(t, "array", fr_cast(t, "array", a, from), to));
}

/* Kernels need aligned elements in our byte order, so others are first copied as bytes. */
static frit_array *realign(frit_scope *t, fr_buffer *borrowed, const fr_foreign *source,
                           const int64_t *byte_strides) {
    int64_t shape[FRIT_MAX_RANK + 2], strides[FRIT_MAX_RANK + 2],
        part = fr_item_bytes(fr_real_dtype(source->dtype));
    int ndim = 0;
    for (int axis = 0; axis < source->ndim; axis++) {
        shape[ndim] = source->shape[axis];
        strides[ndim] = byte_strides[axis];
        ndim += shape[ndim] > 1;
    }
    shape[ndim] = fr_item_bytes(source->dtype) / part, strides[ndim++] = part;
    shape[ndim] = part, strides[ndim++] = source->swapped ? -1 : 1;
    frit_status status = fr_check_shape("array", shape, ndim);
    if (status != FRIT_OK) return fr_reported(t, status);
    const char *first = (const char *)source->data + (source->swapped ? part - 1 : 0);
    frit_array *bytes = fr_copy(t, "array", wrap(t, borrowed, first, FRIT_UINT8, shape, strides, ndim));
    if (fr_failed(bytes)) return bytes;
    fr_row_major_strides(source->shape, source->ndim, strides);
    return wrap(t, bytes->buffer, bytes->data, source->dtype, source->shape, strides, source->ndim);
}

static frit_array *import(frit_scope *t, fr_buffer *borrowed, const fr_foreign *source, frit_dtype dtype) {
    int64_t size = fr_item_bytes(source->dtype), bytes = size, strides[FRIT_MAX_RANK],
            byte_strides[FRIT_MAX_RANK];
    bool row_major = true,
         aligned = (uintptr_t)source->data % (size_t)fr_item_bytes(fr_real_dtype(source->dtype)) == 0;
    for (int axis = source->ndim - 1; axis >= 0; axis--) {
        byte_strides[axis] =
            source->byte_strides && source->shape[axis] > 1 ? source->byte_strides[axis] : bytes;
        strides[axis] = byte_strides[axis] / size;
        row_major &= byte_strides[axis] == bytes;
        aligned &= byte_strides[axis] % size == 0;
        bytes *= source->shape[axis];
    }
    bool swapped = source->swapped && size > 1;
    if (row_major && !swapped && dtype == source->dtype && dtype != FRIT_BOOL && bytes <= PLAIN_COPY_BYTES) {
        frit_array *a = fr_new_data(t, "array", source->shape, source->ndim, dtype);
        if (!fr_failed(a)) memcpy(a->data, source->data, (size_t)bytes);
        return a;
    }
    if (swapped || !aligned)
        return convert(t, realign(t, borrowed, source, byte_strides), source->dtype, dtype);
    /* A foreign bool may be any byte. */
    frit_dtype stored = source->dtype == FRIT_BOOL ? FRIT_UINT8 : source->dtype;
    return convert(t, wrap(t, borrowed, source->data, stored, source->shape, strides, source->ndim),
                   source->dtype, dtype);
}

static frit_array *checked_import(frit_scope *s, const char *name, const fr_foreign *source,
                                  frit_dtype dtype) {
    frit_status status = fr_check_shape(name, source->shape, source->ndim);
    if (status == FRIT_OK) status = fr_check_dtype(name, source->dtype);
    if (status == FRIT_OK) status = fr_check_dtype(name, dtype);
    if (status != FRIT_OK) return fr_reported(s, status);
    bool empty = false;
    for (int axis = 0; axis < source->ndim; axis++) empty |= source->shape[axis] == 0;
    if (empty) return fr_new_data(s, name, source->shape, source->ndim, dtype);
    if (!source->data) return fr_fail(s, FRIT_ERROR_VALUE, "%s: the data is NULL", name);
    /* The result is evaluated, so nothing refers to this once the scope ends. */
    fr_buffer borrowed = {.references = 1, .writers = 1};
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    return fr_scope_end(t, s, import(t, &borrowed, source, dtype));
}

frit_array *fr_import(frit_scope *s, const fr_foreign *source, frit_dtype dtype) {
    return checked_import(s, "array", source, dtype);
}

frit_array *frit_from_data(frit_scope *s, const void *data, const int64_t *shape, int32_t ndim,
                           frit_dtype dtype) {
    return checked_import(s, "from_data", &(fr_foreign){data, dtype, ndim, .shape = shape}, dtype);
}

/* Sorts the axes from the widest stride to the narrowest, and says whether every element has its own address.
 */
static bool order_by_stride(const frit_array *a, int64_t *order) {
    for (int axis = 0; axis < a->ndim; axis++) {
        int at = axis;
        for (; at && fr_magnitude(a->strides[order[at - 1]]) < fr_magnitude(a->strides[axis]); at--)
            order[at] = order[at - 1];
        order[at] = axis;
    }
    int64_t reach = 0;
    for (int at = a->ndim - 1; at >= 0; at--) {
        int64_t extent = a->shape[order[at]], stride = fr_magnitude(a->strides[order[at]]);
        if (extent > 1 && stride <= reach) return false;
        reach += stride * (extent - 1);
    }
    return true;
}

/* One element or none may live inside its node, where no count of writers can be kept. */
static frit_array *move_to_buffer(frit_scope *t, const frit_array *a) {
    fr_buffer *buffer = fr_buffer_new(a->device, (size_t)fr_bytes(a));
    if (!buffer) return fr_own(t, fr_out_of_memory());
    int64_t strides[FRIT_MAX_RANK];
    fr_row_major_strides(a->shape, a->ndim, strides);
    frit_array *copy =
        wrap(t, buffer, memcpy(buffer->data, a->data, buffer->bytes), a->dtype, a->shape, strides, a->ndim);
    fr_buffer_release(buffer);
    return copy;
}

static frit_array *unshared(frit_scope *t, frit_array *a) {
    if (fr_is_shared(a) && a->buffer->lender == a) return a;
    int64_t order[FRIT_MAX_RANK] = {0}, back[FRIT_MAX_RANK];
    bool distinct = order_by_stride(a, order);
    if (distinct && a->buffer && atomic_load(&a->references) == 1 && atomic_load(&a->buffer->references) == 1)
        return a;
    if (a->size <= 1) return move_to_buffer(t, a);
    if (!distinct) return fr_copy(t, "export", a);
    for (int axis = 0; axis < a->ndim; axis++) back[order[axis]] = axis;
    return fr_permute(t, fr_copy(t, "export", fr_permute(t, a, order)), back);
}

frit_array *fr_share_begin(frit_array *a) {
    frit_status status = fr_evaluate("export", &a, 1);
    if (status != FRIT_OK) return fr_reported(NULL, status);
    frit_scope inner, *t = fr_scope_begin(&inner, NULL);
    frit_array *shared = fr_scope_end(t, NULL, unshared(t, a));
    if (fr_failed(shared)) return shared;
    shared->buffer->lender = shared;
    atomic_fetch_add(&shared->buffer->writers, 1);
    return shared;
}

void fr_share_end(frit_array *a) {
    atomic_fetch_sub(&a->buffer->writers, 1);
    frit_release(a);
}
