#include "check.h"

static void test_matmul(frit_scope *s) {
    frit_array *a = counting(s, FRIT_SHAPE(2, 3), FRIT_FLOAT32), *v = counting(s, FRIT_SHAPE(3), FRIT_INT8);
    frit_array *turned = frit_transpose(s, a, FRIT_ALL_AXES);
    CHECK_VALUES(frit_matmul(s, a, turned), 5, 14, 14, 50);
    CHECK_SHAPE(frit_matmul(s, a, v), 2);
    CHECK_VALUES(frit_matmul(s, v, v), 5);
    CHECK_VALUES(frit_addmm(s, frit_int(s, 1), a, v, 2, 3), 13, 31);

    CHECK_ERROR(frit_matmul(s, a, a), FRIT_ERROR_VALUE, "matmul: cannot multiply shapes (2, 3) and (2, 3)");
    CHECK_ERROR(frit_matmul(s, a, NULL), FRIT_ERROR_VALUE, "matmul");
    CHECK_ERROR(frit_addmm(s, frit_matmul(s, a, a), a, v, 1, 1), FRIT_ERROR_VALUE, "matmul: cannot");
}

/* Large enough for threads, packing and an epilogue. */
static void test_layer(frit_scope *s) {
    frit_array *x = frit_ones(s, FRIT_SHAPE(100, 600), FRIT_BFLOAT16),
               *w = frit_ones(s, FRIT_SHAPE(600, 70), FRIT_FLOAT32);
    frit_array *y = frit_subtract(s, frit_matmul(s, x, w), counting(s, FRIT_SHAPE(70), FRIT_FLOAT32));
    CHECK(frit_eval(&y, 1) == FRIT_OK);
    CHECK_VALUES(total(s, y), 100 * (600 * 70 - 69 * 35));
}

static void test_convolution(frit_scope *s) {
    frit_array *x = counting(s, FRIT_SHAPE(1, 4, 1), FRIT_FLOAT32),
               *w = counting(s, FRIT_SHAPE(1, 3, 1), FRIT_FLOAT32);
    const int64_t one = 1, two = 2;
    CHECK_VALUES(frit_conv(s, x, w, 1, NULL, NULL, NULL, 1), 5, 8);
    CHECK_VALUES(frit_conv(s, x, w, 1, &two, &one, NULL, 1), 2, 8);
    CHECK_VALUES(frit_conv_general(s, x, w, 1, NULL, NULL, &one, NULL, NULL, 1, true), 1, 4, 7);
    CHECK_VALUES(frit_conv_transpose(s, x, w, 1, &two, &two, NULL, NULL, 1), 0, 1, 2, 2, 4);
    frit_array *v = counting(s, FRIT_SHAPE(3), FRIT_INT32);
    CHECK_VALUES(frit_convolve(s, v, v, FRIT_CONVOLVE_FULL), 0, 0, 1, 4, 4);

    CHECK_ERROR(frit_conv(s, x, w, 2, NULL, NULL, NULL, 1), FRIT_ERROR_VALUE, "both must have 4 axes");
    CHECK_ERROR(frit_conv_transpose(s, NULL, w, 1, NULL, NULL, NULL, NULL, 1), FRIT_ERROR_VALUE,
                "conv_transpose");
    CHECK_ERROR(frit_convolve(s, v, v, 3), FRIT_ERROR_VALUE, "convolve: 3 is not a mode");
}

int main(void) {
    RUN(test_matmul);
    RUN(test_layer);
    RUN(test_convolution);
    return report();
}
