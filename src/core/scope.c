#include "core/scope.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

/* Stands in for a scope that could not be allocated. It has no room and cannot grow. */
static frit_scope unopened;

frit_scope *frit_scope_open(void) {
    frit_scope *s = fr_malloc(sizeof *s);
    return s ? fr_scope_begin(s, NULL) : &unopened;
}

void fr_scope_clear(frit_scope *s) {
    while (s->count) frit_release(s->arrays[--s->count]);
    if (s->arrays != s->room) fr_free(s->arrays);
    fr_scope_begin(s, s);
}

void frit_scope_close(frit_scope *scope) {
    if (!scope || scope == &unopened) return;
    fr_scope_clear(scope);
    fr_free(scope);
}

static bool grow(frit_scope *s) {
    if (s == &unopened) return false;
    bool inside = s->arrays == s->room;
    frit_array **arrays = fr_realloc(inside ? NULL : s->arrays, 2 * s->capacity * sizeof(frit_array *));
    if (!arrays) return false;
    if (inside) memcpy(arrays, s->room, sizeof s->room);
    s->arrays = arrays;
    s->capacity *= 2;
    return true;
}

frit_array *fr_scope_add(frit_scope *s, frit_array *a) {
    if (s->count == s->capacity && !grow(s)) {
        frit_release(a);
        return fr_out_of_memory();
    }
    return s->arrays[s->count++] = a;
}

frit_array *fr_scope_end(frit_scope *inner, frit_scope *outer, frit_array *result) {
    if (inner->count && inner->arrays[inner->count - 1] == result)
        inner->count--;
    else
        fr_retain(result);
    fr_scope_clear(inner);
    return fr_own(outer, result);
}

frit_array *frit_keep(frit_scope *scope, frit_array *a) {
    return a ? fr_own(scope, fr_retain(a)) : fr_pass_on(scope, "keep", a);
}

frit_array *fr_fail(frit_scope *s, frit_status status, const char *format, ...) {
    char message[FR_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return fr_own(s, fr_error_new(status, message));
}

frit_array *fr_pass_on(frit_scope *s, const char *name, frit_array *error) {
    return error ? fr_own(s, fr_retain(error)) : fr_fail(s, FRIT_ERROR_VALUE, "%s: an array is NULL", name);
}

frit_array *fr_first_error(frit_scope *s, const char *name, frit_array *const *arrays, int32_t count) {
    for (int32_t i = 0; i < count; i++)
        if (fr_failed(arrays[i])) return fr_pass_on(s, name, arrays[i]);
    return NULL;
}
