/* The file formats, as the C API and language bindings share them. */
#ifndef FR_IO_FORMATS_H
#define FR_IO_FORMATS_H

#include "frit/frit.h"
#include "io/stream.h"

typedef enum { FR_FORMAT_NPY, FR_FORMAT_NPZ, FR_FORMAT_SAFETENSORS, FR_FORMAT_ANY } fr_format;

extern const char *const fr_format_names[FR_FORMAT_ANY + 1]; /* the last is NULL */

enum { FR_LONGEST_JSON = 100 * 1000 * 1000 }; /* as in the safetensors package */

/* The first bytes of a file, which tell its format. */
typedef struct {
    fr_format format;
    union {
        char bytes[8];
        uint64_t json_bytes; /* in safetensors */
    };
} fr_opening;

/* identify.c: refuses, saying what it is, a file that is not of the wanted format. */
frit_status fr_read_opening(fr_source *source, fr_format wanted, fr_opening *opening);

/* npy.c. Reading goes on from the opening, and stops after the last element. */
frit_status fr_read_npy(frit_scope *s, fr_source *source, const fr_opening *opening, frit_array **a);
frit_status fr_write_npy(fr_sink *sink, frit_array *a);

/* Another library parses JSON, and shows its values in this form. */
typedef struct {
    const char *text; /* UTF-8, with a NUL after it and perhaps within */
    int64_t length;
} fr_string;

typedef struct {
    enum { FR_JSON_OTHER, FR_JSON_NULL, FR_JSON_INTEGER, FR_JSON_STRING, FR_JSON_LIST, FR_JSON_OBJECT } kind;
    void *node;
    int64_t integer;
    fr_string string;
} fr_json;

typedef struct {
    intptr_t cursor; /* 0 before the first */
    fr_string key;   /* in an object */
    fr_json value;
} fr_json_item;

/* Moves to the next item of a list or object. False past the last. */
typedef bool fr_json_next(const fr_json *container, fr_json_item *item);

#define FR_METADATA "__metadata__"

typedef struct {
    fr_string name;
    frit_array *array;
    /* For the header of a new file. */
    const char *dtype;
    int64_t begin, end;
} fr_named_array;

/* safetensors.c. Checks a parsed header, whose parser must have refused repeated keys, and reads the rest of
 * the file. The list follows the header's order and borrows its text. The caller frees it in any case. */
frit_status fr_read_safetensors(frit_scope *s, fr_source *source, const fr_json *header, fr_json_next *next,
                                fr_named_array **tensors, int64_t *count);

/* The first checks the arrays and finds their places. The second takes the header that says so. */
frit_status fr_place_tensors(const char *name, fr_named_array *tensors, int64_t count);
frit_status fr_write_safetensors(fr_sink *sink, fr_string header, frit_array *const *arrays, int32_t count);

#endif
