/* The safetensors format: eight bytes of length, a JSON header, and elements that fill the rest of the file.
 * The header is {"name": {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]}, "__metadata__": {...}}.
 */
#include <stdlib.h>
#include <string.h>

#include "io/elements.h"
#include "plan/evaluate.h"

enum { WIDEST_ITEM = 8, FIRST_CAPACITY = 16 };

static const char *const dtype_names[FR_DTYPE_COUNT] = {
    [FRIT_BOOL] = "BOOL",   [FRIT_INT8] = "I8",       [FRIT_UINT8] = "U8",      [FRIT_INT16] = "I16",
    [FRIT_UINT16] = "U16",  [FRIT_INT32] = "I32",     [FRIT_UINT32] = "U32",    [FRIT_INT64] = "I64",
    [FRIT_UINT64] = "U64",  [FRIT_FLOAT16] = "F16",   [FRIT_BFLOAT16] = "BF16", [FRIT_FLOAT32] = "F32",
    [FRIT_FLOAT64] = "F64", [FRIT_COMPLEX64] = "C64",
};

/* In messages, where a long name must not crowd out the cause. */
#define NAME "'%.200s'"

typedef struct {
    fr_stored stored; /* first, so that a pointer to it leads back here */
    fr_string name;
    int64_t offsets[2];
} entry;

typedef struct {
    const fr_subject *subject;
    fr_json_next *next;
    entry *entries;
    int64_t count, capacity;
} contents;

static bool says(fr_string string, const char *text) {
    return string.length == (int64_t)strlen(text) && !strcmp(string.text, text);
}

static fr_json member(const contents *c, const fr_json *object, const char *key) {
    for (fr_json_item item = {0}; object->kind == FR_JSON_OBJECT && c->next(object, &item);)
        if (says(item.key, key)) return item.value;
    return (fr_json){.kind = FR_JSON_OTHER};
}

/* Gives the length of a list of at most `most` integers from 0 up, or else -1. */
static int read_sizes(const contents *c, fr_json list, int64_t *sizes, int most) {
    if (list.kind != FR_JSON_LIST) return -1;
    int count = 0;
    for (fr_json_item item = {0}; c->next(&list, &item); sizes[count++] = item.value.integer)
        if (count == most || item.value.kind != FR_JSON_INTEGER || item.value.integer < 0) return -1;
    return count;
}

static frit_status read_entry(const contents *c, const fr_json_item *item, entry *e) {
    *e = (entry){.name = item->key};
    const char *name = e->name.text;
    fr_stored *stored = &e->stored;
    fr_json dtype = member(c, &item->value, "dtype");
    if (dtype.kind != FR_JSON_STRING) return fr_refuse_file(c->subject, "gives " NAME " no dtype", name);
    while (!dtype_names[stored->dtype] || !says(dtype.string, dtype_names[stored->dtype]))
        if (++stored->dtype == FR_DTYPE_COUNT)
            return fr_refuse_file(c->subject, "holds " NAME " as " NAME ", for which Frit has no dtype", name,
                                  dtype.string.text);
    stored->ndim = read_sizes(c, member(c, &item->value, "shape"), stored->shape, FRIT_MAX_RANK);
    if (stored->ndim < 0)
        return fr_refuse_file(c->subject, "gives " NAME " no valid shape of up to %d axes", name,
                              FRIT_MAX_RANK);
    if (read_sizes(c, member(c, &item->value, "data_offsets"), e->offsets, 2) != 2 ||
        e->offsets[0] > e->offsets[1])
        return fr_refuse_file(c->subject, "gives " NAME " no valid data_offsets", name);
    int64_t needed = fr_stored_bytes(stored), given = e->offsets[1] - e->offsets[0];
    if (needed == given) return FRIT_OK;
    const char *shape = FR_SHAPE_TEXT(stored->shape, stored->ndim);
    if (needed < 0)
        return fr_refuse_file(c->subject, "gives " NAME " shape %s, which is too large", name, shape);
    return fr_refuse_file(
        c->subject, "is inconsistent: " NAME " has %" PRId64 " bytes, but %s of shape %s takes %" PRId64,
        name, given, dtype.string.text, shape, needed);
}

/* MLX writes null where there is none. */
static frit_status check_metadata(const contents *c, const fr_json *metadata) {
    if (metadata->kind == FR_JSON_NULL) return FRIT_OK;
    if (metadata->kind != FR_JSON_OBJECT)
        return fr_refuse_file(c->subject, "has metadata that is not an object");
    for (fr_json_item item = {0}; c->next(metadata, &item);)
        if (item.value.kind != FR_JSON_STRING)
            return fr_refuse_file(c->subject, "has metadata " NAME " that is not a string", item.key.text);
    return FRIT_OK;
}

static frit_status add_entry(contents *c, const fr_json_item *item) {
    if (!c->entries || c->count == c->capacity) {
        c->capacity = fr_max(2 * c->count, FIRST_CAPACITY);
        entry *grown = fr_realloc(c->entries, (size_t)c->capacity * sizeof *grown);
        if (!grown) return fr_report_no_memory(c->subject->name);
        c->entries = grown;
    }
    return read_entry(c, item, &c->entries[c->count++]);
}

static frit_status read_header(contents *c, const fr_json *header) {
    if (header->kind != FR_JSON_OBJECT)
        return fr_refuse_file(c->subject, "has a header that is not a JSON object");
    frit_status status = FRIT_OK;
    for (fr_json_item item = {0}; status == FRIT_OK && c->next(header, &item);)
        status = says(item.key, FR_METADATA) ? check_metadata(c, &item.value) : add_entry(c, &item);
    return status;
}

static int by_offset(const void *a, const void *b) {
    int64_t first = (*(entry *const *)a)->offsets[0], second = (*(entry *const *)b)->offsets[0];
    return (first > second) - (first < second);
}

/* Without overlaps, a file cannot ask for more memory than its size. */
static frit_status check_tiling(const contents *c, fr_stored *const *in_order, int64_t *end) {
    *end = 0;
    for (int64_t i = 0; i < c->count; i++) {
        const entry *e = (const entry *)in_order[i];
        if (e->offsets[0] == e->offsets[1]) continue;
        if (e->offsets[0] != *end)
            return fr_refuse_file(c->subject, "is inconsistent: " NAME " %s", e->name.text,
                                  e->offsets[0] < *end ? "overlaps another tensor" : "comes after a gap");
        *end = e->offsets[1];
    }
    return FRIT_OK;
}

static frit_status read_data(frit_scope *s, fr_source *source, const contents *c, fr_stored **in_order) {
    for (int64_t i = 0; i < c->count; i++) in_order[i] = &c->entries[i].stored;
    qsort(in_order, (size_t)c->count, sizeof *in_order, by_offset);
    int64_t bytes;
    frit_status status = check_tiling(c, in_order, &bytes);
    if (status != FRIT_OK) return status;
    bool goes_on = source->size - source->position > bytes;
    if (!goes_on) status = fr_read_elements(s, source, in_order, c->count);
    int64_t end = source->position;
    if (status == FRIT_OK && source->size < 0) status = fr_read_up_to(source, &(char){0}, 1);
    if (status != FRIT_OK || (!goes_on && source->position == end)) return status;
    return fr_refuse_file(c->subject, "is inconsistent: it goes on after its last tensor");
}

frit_status fr_read_safetensors(frit_scope *s, fr_source *source, const fr_json *header, fr_json_next *next,
                                fr_named_array **tensors, int64_t *count) {
    contents c = {.subject = &source->subject, .next = next};
    frit_status status = read_header(&c, header);
    fr_stored **in_order = fr_malloc((size_t)(c.count + 1) * sizeof *in_order);
    *tensors = fr_malloc((size_t)(c.count + 1) * sizeof **tensors);
    if (status == FRIT_OK)
        status =
            in_order && *tensors ? read_data(s, source, &c, in_order) : fr_report_no_memory(c.subject->name);
    *count = status == FRIT_OK && *tensors ? c.count : 0;
    for (int64_t i = 0; i < *count; i++)
        (*tensors)[i] = (fr_named_array){.name = c.entries[i].name, .array = c.entries[i].stored.array};
    fr_free(in_order);
    fr_free(c.entries);
    return status;
}

frit_status fr_place_tensors(const char *name, fr_named_array *tensors, int64_t count) {
    for (fr_named_array *tensor = tensors; tensor < tensors + count; tensor++) {
        if (fr_failed(tensor->array)) return fr_report_error(name, tensor->array);
        if (says(tensor->name, FR_METADATA))
            return fr_report(FRIT_ERROR_VALUE, "%s: the name '" FR_METADATA "' is reserved", name);
        if (!(tensor->dtype = dtype_names[tensor->array->dtype]))
            return fr_report(FRIT_ERROR_VALUE, "%s: " NAME " is %s, which the format lacks", name,
                             tensor->name.text, frit_dtype_name(tensor->array->dtype));
    }
    /* With the widest items first, every tensor is aligned, and so can be mapped. */
    int64_t end = 0;
    for (int64_t width = WIDEST_ITEM; width; width /= 2)
        for (fr_named_array *tensor = tensors; tensor < tensors + count; tensor++) {
            if (fr_item_bytes(tensor->array->dtype) != width) continue;
            tensor->begin = end;
            if (__builtin_add_overflow(end, fr_bytes(tensor->array), &end))
                return fr_report(FRIT_ERROR_VALUE, "%s: the arrays are too large for one file", name);
            tensor->end = end;
        }
    return FRIT_OK;
}

frit_status fr_write_safetensors(fr_sink *sink, fr_string header, frit_array *const *arrays, int32_t count) {
    int64_t padded = fr_round_up(header.length, WIDEST_ITEM);
    if (padded > FR_LONGEST_JSON)
        return fr_report(FRIT_ERROR_VALUE,
                         "%s: the header would take %" PRId64 " bytes; the format allows %d",
                         sink->subject.name, padded, FR_LONGEST_JSON);
    frit_status status = fr_evaluate(sink->subject.name, arrays, count);
    if (status == FRIT_OK) status = fr_write(sink, &padded, sizeof padded);
    if (status == FRIT_OK) status = fr_write(sink, header.text, header.length);
    if (status == FRIT_OK) status = fr_write(sink, "       ", padded - header.length);
    for (int64_t width = WIDEST_ITEM; width; width /= 2)
        for (int32_t i = 0; status == FRIT_OK && i < count; i++)
            if (fr_item_bytes(arrays[i]->dtype) == width) status = fr_write_elements(sink, arrays[i]);
    return status;
}
