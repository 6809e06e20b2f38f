/* The parameters that reductions and statistics share. */
#ifndef FRIT_PYTHON_REDUCTION_H
#define FRIT_PYTHON_REDUCTION_H

#include "../function.h"

#define REDUCTION "a: array, /, axis: axes = None, keepdims: bool = False, "
#define PLAIN_REDUCTION REDUCTION "*, " STREAM
#define TYPED_REDUCTION REDUCTION "*, dtype: dtype = None, " STREAM
#define SPREAD_REDUCTION                                                                                     \
    REDUCTION "ddof: float = 0, *, correction: float = None, dtype: dtype = None, " STREAM
#define REDUCTION_OF(arg) (arg)[0].array, AXES_OF((arg)[1]), (arg)[2].flag

#define AXES_DOC                                                                                             \
    "\n\naxis is an int, a sequence of them, or None for all. With keepdims those axes stay, with extent 1."
#define WIDENING_DOC                                                                                         \
    "\n\nElements are cast to dtype first. By default, bool and small integers widen to the default "        \
    "integer's size."
#define SPREAD_DOC                                                                                           \
    "\n\nSquared deviations are divided by their number less ddof, which the Array API calls "               \
    "correction.\nElements are cast to dtype first."

/* reduce.c: the body of a function that takes SPREAD_REDUCTION. */
typedef frit_array *spread_function(frit_scope *, frit_array *, const int32_t *, int32_t, bool, double);
frit_array *record_spread(const char *op, spread_function *function, const argument *arg);

#endif
