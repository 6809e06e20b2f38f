/* Shaped arrays: mutable, row-major elements that are read and written one at a time, as the interpreter of
 * an intermediate representation needs. They are no part of the graph, and take no lock.
 *
 *     frit_shaped *m;
 *     if (frit_shaped_from_array(a, &m) != FRIT_OK) puts(frit_message(NULL));
 *     frit_shaped_store(m, FRIT_SHAPE(1, 2), &(float){0.5f});
 *     frit_array *b = frit_shaped_to_array(s, m);
 *     frit_shaped_free(m);
 *
 * A call that makes one sets `*result`, to NULL if it fails. A call that is given NULL for one fails. */
#ifndef FRIT_SHAPED_H
#define FRIT_SHAPED_H

#include "frit/common.h"
#include "frit/dtype.h"

typedef struct frit_shaped frit_shaped;

/* On the caller's memory, of any alignment, whose `bytes` must be just what the shape needs. Unless it is
 * NULL, release(context) is called exactly once: by frit_shaped_free, or at once if this fails. */
FRIT_API frit_status frit_shaped_wrap(void *data, size_t bytes, const int64_t *shape, int32_t ndim,
                                      frit_dtype dtype, void (*release)(void *context), void *context,
                                      frit_shaped **result);
FRIT_API void frit_shaped_free(frit_shaped *a); /* NULL is ignored */

/* Each result has storage of its own. A new shape has the same size, and one extent may be -1. */
FRIT_API frit_status frit_shaped_from_array(frit_array *a, frit_shaped **result);
FRIT_API frit_array *frit_shaped_to_array(frit_scope *s, const frit_shaped *a);
FRIT_API frit_status frit_shaped_copy(const frit_shaped *a, frit_shaped **result);
FRIT_API frit_status frit_shaped_with_shape(const frit_shaped *a, const int64_t *shape, int32_t ndim,
                                            frit_shaped **result);
FRIT_API frit_status frit_shaped_transposed(const frit_shaped *a, int32_t first, int32_t second,
                                            frit_shaped **result);

/* For NULL these give FRIT_AUTO, 0 or NULL. */
FRIT_API frit_dtype frit_shaped_dtype(const frit_shaped *a);
FRIT_API int32_t frit_shaped_ndim(const frit_shaped *a);
FRIT_API const int64_t *frit_shaped_shape(const frit_shaped *a);
FRIT_API int64_t frit_shaped_size(const frit_shaped *a);
FRIT_API void *frit_shaped_data(const frit_shaped *a);

/* From an index to its position among the elements, and back; `index` needs room for the rank. An index of
 * the wrong rank, or one that is negative or past its extent, gives FRIT_ERROR_INDEX. */
FRIT_API frit_status frit_shaped_offset(const frit_shaped *a, const int64_t *index, int32_t count,
                                        int64_t *offset);
FRIT_API frit_status frit_shaped_index(const frit_shaped *a, int64_t offset, int64_t *index);

/* `element` points to one value of the dtype. */
FRIT_API frit_status frit_shaped_load(const frit_shaped *a, const int64_t *index, int32_t count,
                                      void *element);
FRIT_API frit_status frit_shaped_store(frit_shaped *a, const int64_t *index, int32_t count,
                                       const void *element);

/* The same dtype, shape and bytes: so a NaN equals its copy, and 0 differs from -0. */
FRIT_API bool frit_shaped_equal(const frit_shaped *a, const frit_shaped *b);

/* Nested brackets on one line, "[[1, 2], [3, 4]]", with numbers as Python writes them. Writes as frit_format
 * does. It fails for an empty array that would take more than 2^24 pairs of brackets. */
FRIT_API int64_t frit_shaped_format(const frit_shaped *a, char *text, size_t capacity);

#endif
