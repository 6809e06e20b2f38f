/* JSON for C programs, by Jansson. Nothing that a binding calls leads here, so it does not link to that. */
#ifndef FR_IO_JSON_H
#define FR_IO_JSON_H

#include "io/formats.h"

/* After success, the caller releases the document. */
frit_status fr_parse_json(const fr_subject *subject, fr_string text, fr_json *document);
void fr_release_json(const fr_json *document);
bool fr_next_json(const fr_json *container, fr_json_item *item);

typedef struct {
    const char *const *keys, *const *values;
    int32_t count;
} fr_metadata;

/* The header of a safetensors file, for tensors that are placed. The caller frees its text in any case. */
frit_status fr_describe_tensors(const char *name, const fr_named_array *tensors, int32_t count,
                                const fr_metadata *metadata, fr_string *header);

#endif
