/* Matrix products. Results have the same bits for any number of threads. */
#ifndef FRIT_PRODUCT_H
#define FRIT_PRODUCT_H

#include "frit/common.h"

/* Multiplies the matrices in the last two axes; the other axes broadcast. A vector counts as a row on the
 * left and a column on the right, and that axis is left out of the result. Dtypes promote. Integers are exact
 * and wrap, bool is an `or` of `and`s, and halves accumulate in float32. */
FRIT_API frit_array *frit_matmul(frit_scope *s, frit_array *a, frit_array *b);

/* alpha * matmul(a, b) + beta * c, where `c` broadcasts to the product's shape, and is ignored if `beta` is
 * 0. Halves are rounded once. Integers stay integers if both factors are whole numbers. */
FRIT_API frit_array *frit_addmm(frit_scope *s, frit_array *c, frit_array *a, frit_array *b, double alpha,
                                double beta);

#endif
