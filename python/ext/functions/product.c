/* Matrix products. */
#include "../function.h"

static frit_array *matmul(const argument *arg) { return frit_matmul(NULL, arg[0].array, arg[1].array); }

static frit_array *addmm(const argument *arg) {
    return frit_addmm(NULL, arg[0].array, arg[1].array, arg[2].array, arg[3].real, arg[4].real);
}

const definition product_functions[] = {
    {"matmul", "a: array, b: array, /, *, " STREAM, .record = matmul,
     .doc =
         "The matrix product over the last two axes, a @ b; the other axes broadcast.\n\n"
         "A vector counts as a row on the left and a column on the right, and that axis is left out of the "
         "result.\nIntegers are exact and wrap. float16 and bfloat16 accumulate in float32."},
    {"addmm", "c: operand, a: array, b: array, /, alpha: float = 1.0, beta: float = 1.0, *, " STREAM,
     .record = addmm,
     .doc =
         "alpha * (a @ b) + beta * c, where c broadcasts to the product's shape and is ignored if beta is "
         "0.\n\n"
         "float16 and bfloat16 are rounded once. Integers stay integers if both factors are whole numbers."},
    {0},
};
