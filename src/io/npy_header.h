/* The header of a .npy file: a Python dictionary such as
 * {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), } */
#ifndef FR_IO_NPY_HEADER_H
#define FR_IO_NPY_HEADER_H

#include "io/elements.h"

/* Gives the shape as the header states it. */
frit_status fr_parse_npy_header(const fr_subject *subject, const char *text, fr_stored *stored,
                                bool *column_major);

void fr_append_npy_header(fr_text *text, const frit_array *a, bool column_major);

#endif
