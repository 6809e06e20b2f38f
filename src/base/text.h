/* Appends to a caller's buffer as snprintf writes: cut to fit, while the whole length is counted. */
#ifndef FR_BASE_TEXT_H
#define FR_BASE_TEXT_H

#include "base/error.h"

typedef struct {
    char *data;
    size_t capacity, length;
} fr_text;

void fr_append(fr_text *text, const char *format, ...) FR_PRINTF(2, 3);

/* "(2, 3)", for messages: FR_SHAPE_TEXT(shape, ndim) is a string that lasts to the end of the block. */
enum { FR_SHAPE_TEXT_BYTES = 256 };
const char *fr_shape_text(char *room, const int64_t *shape, int ndim);
#define FR_SHAPE_TEXT(shape, ndim) fr_shape_text((char[FR_SHAPE_TEXT_BYTES]){0}, shape, ndim)

#endif
