/* The elements of arrays, on their way from and to files. */
#ifndef FR_IO_ELEMENTS_H
#define FR_IO_ELEMENTS_H

#include "io/formats.h"
#include "ops/ops.h"

/* Row-major elements in a file. */
typedef struct {
    frit_dtype dtype;
    int ndim;
    int64_t shape[FRIT_MAX_RANK];
    bool big_endian;
    frit_array *array; /* once they are read */
} fr_stored;

/* Their size, or -1 if no array can be that large. */
int64_t fr_stored_bytes(const fr_stored *stored);

/* Reads or maps arrays that follow one another in the file. Their sizes must add up without overflow. */
frit_status fr_read_elements(frit_scope *s, fr_source *source, fr_stored *const *stored, int64_t count);

/* Writes a ready array in row-major order, copying at most a few megabytes at a time. */
frit_status fr_write_elements(fr_sink *sink, frit_array *a);

#endif
