#include "io/json.h"

#ifdef FR_WITHOUT_JANSSON

static frit_status unavailable(const char *name) {
    return fr_report(FRIT_ERROR_UNAVAILABLE,
                     "%s: Frit was built without Jansson, which it needs for safetensors; install that "
                     "(Debian and Ubuntu: apt install libjansson-dev) and build Frit again",
                     name);
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

frit_status fr_parse_json(const fr_subject *subject, fr_string text, fr_json *document) {
    return unavailable(subject->name);
}
void fr_release_json(const fr_json *document) {}
bool fr_next_json(const fr_json *container, fr_json_item *item) { return false; }
frit_status fr_describe_tensors(const char *name, const fr_named_array *tensors, int32_t count,
                                const fr_metadata *metadata, fr_string *header) {
    return unavailable(name);
}

#else

#include <jansson.h>
#include <string.h>

static fr_json value_of(json_t *node) {
    switch (json_typeof(node)) {
    case JSON_NULL: return (fr_json){.kind = FR_JSON_NULL};
    case JSON_INTEGER: return (fr_json){FR_JSON_INTEGER, .integer = json_integer_value(node)};
    case JSON_STRING:
        return (fr_json){FR_JSON_STRING,
                         .string = {json_string_value(node), (int64_t)json_string_length(node)}};
    case JSON_ARRAY: return (fr_json){FR_JSON_LIST, .node = node};
    case JSON_OBJECT: return (fr_json){FR_JSON_OBJECT, .node = node};
    default: return (fr_json){.kind = FR_JSON_OTHER};
    }
}

frit_status fr_parse_json(const fr_subject *subject, fr_string text, fr_json *document) {
    json_error_t error;
    json_t *root = json_loadb(text.text, (size_t)text.length, JSON_REJECT_DUPLICATES, &error);
    if (root) {
        *document = value_of(root);
        return FRIT_OK;
    }
    enum json_error_code code = json_error_code(&error);
    if (code == json_error_null_character || code == json_error_null_byte_in_key)
        return fr_refuse_file(subject, "has a NUL in a name or in metadata, which a C string cannot hold");
    return fr_refuse_file(subject, "has no valid safetensors header: %s", error.text);
}

void fr_release_json(const fr_json *document) { json_decref(document->node); }

bool fr_next_json(const fr_json *container, fr_json_item *item) {
    json_t *node = container->node, *value;
    if (container->kind == FR_JSON_LIST) {
        value = json_array_get(node, (size_t)item->cursor++);
    } else {
        void *at = item->cursor ? json_object_iter_next(node, (void *)item->cursor) : json_object_iter(node);
        item->cursor = (intptr_t)at;
        value = json_object_iter_value(at);
        if (at) item->key = (fr_string){json_object_iter_key(at), (int64_t)strlen(json_object_iter_key(at))};
    }
    if (value) item->value = value_of(value);
    return value != NULL;
}

/* Takes over `value`. Jansson fails alike on NULL, on text that is not UTF-8 and without memory. */
static frit_status add_member(const char *name, json_t *object, const char *key, json_t *value) {
    bool repeated = json_object_get(object, key) != NULL;
    if (json_object_set_new(object, key, value) != 0)
        return fr_report(FRIT_ERROR_VALUE, "%s: '%.200s' or its value is not UTF-8, or memory is short", name,
                         key);
    return repeated ? fr_report(FRIT_ERROR_VALUE, "%s: '%.200s' is given twice", name, key) : FRIT_OK;
}

static json_t *describe_tensor(const fr_named_array *tensor) {
    json_t *shape = json_array();
    int failed = 0;
    for (int32_t axis = 0; axis < frit_ndim(tensor->array); axis++)
        failed |= json_array_append_new(shape, json_integer(frit_extent(tensor->array, axis)));
    json_t *entry = failed ? NULL
                           : json_pack("{s:s, s:O, s:[I, I]}", "dtype", tensor->dtype, "shape", shape,
                                       "data_offsets", (json_int_t)tensor->begin, (json_int_t)tensor->end);
    json_decref(shape);
    return entry;
}

static frit_status fill_header(const char *name, const fr_named_array *tensors, int32_t count,
                               const fr_metadata *metadata, json_t *root) {
    frit_status status = metadata->count ? add_member(name, root, FR_METADATA, json_object()) : FRIT_OK;
    json_t *pairs = json_object_get(root, FR_METADATA);
    for (int32_t i = 0; status == FRIT_OK && i < metadata->count; i++)
        status = add_member(name, pairs, metadata->keys[i], json_string(metadata->values[i]));
    for (int32_t i = 0; status == FRIT_OK && i < count; i++)
        status = add_member(name, root, tensors[i].name.text, describe_tensor(&tensors[i]));
    return status;
}

frit_status fr_describe_tensors(const char *name, const fr_named_array *tensors, int32_t count,
                                const fr_metadata *metadata, fr_string *header) {
    json_t *root = json_object();
    frit_status status = fill_header(name, tensors, count, metadata, root);
    if (status == FRIT_OK) {
        size_t length = json_dumpb(root, NULL, 0, JSON_COMPACT);
        char *text = length ? fr_malloc(length) : NULL;
        *header = (fr_string){text, (int64_t)length};
        if (!text || json_dumpb(root, text, length, JSON_COMPACT) != length)
            status = fr_report_no_memory(name);
    }
    json_decref(root);
    return status;
}

#endif
