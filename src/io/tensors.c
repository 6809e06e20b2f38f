/* Safetensors files for C programs. */
#include <stdlib.h>
#include <string.h>

#include "io/json.h"
#include "ops/record.h"

struct frit_tensors {
    frit_scope scope; /* owns the arrays */
    fr_json header;   /* owns the text */
    fr_json metadata;
    fr_named_array *by_name;
    int64_t count;
};

static int compare_names(const void *a, const void *b) {
    return strcmp(((const fr_named_array *)a)->name.text, ((const fr_named_array *)b)->name.text);
}

static frit_status load(fr_source *source, void *context) {
    frit_tensors *tensors = context;
    fr_opening opening;
    frit_status status = fr_read_opening(source, FR_FORMAT_SAFETENSORS, &opening);
    if (status != FRIT_OK) return status;
    char *text;
    int64_t length = (int64_t)opening.json_bytes;
    status = fr_read_allocating(source, &text, length);
    if (status == FRIT_OK)
        status = fr_parse_json(&source->subject, (fr_string){text, length}, &tensors->header);
    fr_free(text);
    if (status == FRIT_OK)
        status = fr_read_safetensors(&tensors->scope, source, &tensors->header, fr_next_json,
                                     &tensors->by_name, &tensors->count);
    if (status != FRIT_OK) return status;
    qsort(tensors->by_name, (size_t)tensors->count, sizeof *tensors->by_name, compare_names);
    for (fr_json_item item = {0}; fr_next_json(&tensors->header, &item);)
        if (!strcmp(item.key.text, FR_METADATA)) tensors->metadata = item.value;
    return FRIT_OK;
}

frit_status frit_load_safetensors(const char *path, bool map, frit_tensors **tensors) {
    const char *name = "load_safetensors";
    if (!tensors) return fr_report(FRIT_ERROR_VALUE, "%s: there is no place for the result", name);
    if (!(*tensors = fr_malloc(sizeof **tensors))) return fr_report_no_memory(name);
    **tensors = (frit_tensors){0};
    fr_scope_begin(&(*tensors)->scope, NULL);
    frit_status status = fr_read_path(name, path, map, load, *tensors);
    if (status == FRIT_OK) return FRIT_OK;
    frit_tensors_free(*tensors);
    *tensors = NULL;
    return status;
}

void frit_tensors_free(frit_tensors *tensors) {
    if (!tensors) return;
    fr_scope_clear(&tensors->scope);
    fr_release_json(&tensors->header);
    fr_free(tensors->by_name);
    fr_free(tensors);
}

frit_array *frit_tensors_get(frit_scope *s, const frit_tensors *tensors, const char *name) {
    if (!tensors || !name) return fr_fail(s, FRIT_ERROR_VALUE, "tensors_get: an argument is NULL");
    const fr_named_array *found = bsearch(&(fr_named_array){.name.text = name}, tensors->by_name,
                                          (size_t)tensors->count, sizeof *found, compare_names);
    if (found) return frit_keep(s, found->array);
    return fr_fail(s, FRIT_ERROR_VALUE, "tensors_get: no tensor is named '%s'", name);
}

const char *frit_tensors_name(const frit_tensors *tensors, int64_t position) {
    return tensors && position >= 0 && position < tensors->count ? tensors->by_name[position].name.text
                                                                 : NULL;
}

static bool next_metadata(const frit_tensors *tensors, fr_json_item *item) {
    return tensors && tensors->metadata.kind == FR_JSON_OBJECT && fr_next_json(&tensors->metadata, item);
}

const char *frit_tensors_metadata_key(const frit_tensors *tensors, int64_t position) {
    for (fr_json_item item = {0}; position >= 0 && next_metadata(tensors, &item); position--)
        if (position == 0) return item.key.text;
    return NULL;
}

const char *frit_tensors_metadata(const frit_tensors *tensors, const char *key) {
    for (fr_json_item item = {0}; key && next_metadata(tensors, &item);)
        if (!strcmp(item.key.text, key)) return item.value.string.text;
    return NULL;
}

typedef struct {
    fr_string header;
    frit_array *const *arrays;
    int32_t count;
} saving;

static frit_status save(fr_sink *sink, void *context) {
    const saving *file = context;
    return fr_write_safetensors(sink, file->header, file->arrays, file->count);
}

static bool has_texts(const char *const *texts, int32_t count) {
    for (int32_t i = 0; i < count; i++)
        if (!texts || !texts[i]) return false;
    return count >= 0;
}

frit_status frit_save_safetensors(const char *path, const char *const *names, frit_array *const *arrays,
                                  int32_t count, const char *const *metadata_keys,
                                  const char *const *metadata_values, int32_t metadata_count) {
    const char *name = "save_safetensors";
    if (!has_texts(names, count) || (count && !arrays) || !has_texts(metadata_keys, metadata_count) ||
        !has_texts(metadata_values, metadata_count))
        return fr_report(FRIT_ERROR_VALUE, "%s: a list or a text is NULL, or a count is negative", name);
    fr_named_array *tensors = fr_malloc(((size_t)count + 1) * sizeof *tensors);
    if (!tensors) return fr_report_no_memory(name);
    for (int32_t i = 0; i < count; i++)
        tensors[i] = (fr_named_array){.name = {names[i], (int64_t)strlen(names[i])}, .array = arrays[i]};
    fr_metadata metadata = {metadata_keys, metadata_values, metadata_count};
    saving file = {.arrays = arrays, .count = count};
    frit_status status = fr_place_tensors(name, tensors, count);
    if (status == FRIT_OK) status = fr_describe_tensors(name, tensors, count, &metadata, &file.header);
    if (status == FRIT_OK) status = fr_write_path(name, path, save, &file);
    fr_free((char *)file.header.text);
    fr_free(tensors);
    return status;
}
