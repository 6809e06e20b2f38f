/* Getting elements out. */
#include <string.h>

#include "ops/ops.h"
#include "plan/evaluate.h"

frit_status frit_read(frit_array *a, void *out, size_t capacity) {
    if (fr_failed(a)) return fr_report_error("read", a);
    size_t bytes = (size_t)fr_bytes(a);
    if (bytes > (out ? capacity : 0))
        return fr_report(FRIT_ERROR_VALUE, "read: %s of shape %s needs %zu bytes, but there is room for %zu",
                         frit_dtype_name(a->dtype), FR_SHAPE_TEXT(a->shape, a->ndim), bytes,
                         out ? capacity : 0);
    frit_status status = fr_evaluate("read", &a, 1);
    if (status != FRIT_OK) return status;
    frit_array *dense = frit_contiguous(NULL, a);
    status = fr_evaluate("read", &dense, 1);
    if (status == FRIT_OK && bytes) memcpy(out, dense->data, bytes);
    frit_release(dense);
    return status;
}

static frit_status read_item(frit_array *a, void *out, frit_dtype dtype) {
    if (fr_failed(a)) return fr_report_error("item", a);
    if (a->size != 1)
        return fr_report(FRIT_ERROR_VALUE, "item: shape %s does not have just one element",
                         FR_SHAPE_TEXT(a->shape, a->ndim));
    frit_status status = fr_evaluate("item", &a, 1);
    if (status != FRIT_OK) return status;
    frit_array *converted = fr_cast(NULL, "item", a, dtype);
    status = frit_read(converted, out, (size_t)fr_item_bytes(dtype));
    frit_release(converted);
    return status;
}

frit_status frit_item_float(frit_array *a, double *out) { return read_item(a, out, FRIT_FLOAT64); }
frit_status frit_item_int(frit_array *a, int64_t *out) { return read_item(a, out, FRIT_INT64); }

const void *frit_data(frit_array *a) { return fr_evaluate("data", &a, 1) == FRIT_OK ? a->data : NULL; }
const int64_t *frit_strides(frit_array *a) {
    return fr_evaluate("strides", &a, 1) == FRIT_OK ? a->strides : NULL;
}
