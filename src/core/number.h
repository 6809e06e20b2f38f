/* One number of any kind, held without loss. */
#ifndef FR_CORE_NUMBER_H
#define FR_CORE_NUMBER_H

#include "frit/dtype.h"

typedef enum {
    FR_NUMBER_BOOL,    /* i */
    FR_NUMBER_INT,     /* i */
    FR_NUMBER_UINT,    /* u; only past INT64_MAX */
    FR_NUMBER_HUGE,    /* real: an integer past 64 bits, rounded, perhaps to infinity */
    FR_NUMBER_FLOAT,   /* real */
    FR_NUMBER_COMPLEX, /* real and imag */
} fr_number_kind;

typedef struct {
    fr_number_kind kind;
    union {
        int64_t i;
        uint64_t u;
        double real;
    };
    double imag;
} fr_number;

fr_number fr_number_load(const void *element, frit_dtype dtype);

/* Converts as a cast does, rounding once. False, with nothing written, for an integer that does not fit an
 * integer dtype. */
bool fr_number_store(void *element, frit_dtype dtype, fr_number number);

/* The default dtype of the number's kind; for an integer that needs more, int64 or uint64. */
frit_dtype fr_number_dtype(fr_number number);

#endif
