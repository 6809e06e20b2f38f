#include "base/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void fr_append(fr_text *text, const char *format, ...) {
    size_t room = text->data && text->length < text->capacity ? text->capacity - text->length : 0;
    va_list arguments;
    va_start(arguments, format);
    text->length += (size_t)vsnprintf(room ? text->data + text->length : NULL, room, format, arguments);
    va_end(arguments);
}

const char *fr_shape_text(char *room, const int64_t *shape, int ndim) {
    fr_text text = {room, FR_SHAPE_TEXT_BYTES, 0};
    fr_append(&text, "(");
    for (int axis = 0; axis < ndim; axis++) fr_append(&text, "%s%" PRId64, axis ? ", " : "", shape[axis]);
    fr_append(&text, ndim == 1 ? ",)" : ")");
    return room;
}
