/* Padding, repeating, splitting and their kin through the C API. */
#include "check.h"

static void rearranges(frit_scope *s) {
    frit_array *v = counting(s, FRIT_SHAPE(3), FRIT_INT32), *m = counting(s, FRIT_SHAPE(2, 2), FRIT_FLOAT32);
    CHECK_VALUES(frit_pad(s, v, FRIT_SHAPE(1), FRIT_PAD_CONSTANT, NULL), 0, 0, 1, 2, 0);
    CHECK_VALUES(frit_pad(s, v, FRIT_SHAPE(2, 1), FRIT_PAD_REFLECT, NULL), 2, 1, 0, 1, 2, 1);
    CHECK_VALUES(frit_pad(s, m, FRIT_SHAPE(0, 0, 1, 0), FRIT_PAD_CONSTANT, frit_int(s, 9)), 9, 0, 1, 9, 2, 3);
    CHECK_VALUES(frit_roll(s, m, FRIT_SHAPE(1), FRIT_ALL_AXES), 3, 0, 1, 2);
    CHECK_VALUES(frit_tile(s, v, FRIT_SHAPE(2)), 0, 1, 2, 0, 1, 2);
    CHECK_VALUES(frit_repeat(s, v, v, 0), 1, 2, 2);
    CHECK_VALUES(frit_trace(s, m, 0, 0, 1, FRIT_AUTO), 3);
    CHECK_VALUES(frit_triu(s, m, 0), 0, 1, 0, 3);
    CHECK_VALUES(frit_as_strided(s, m, FRIT_SHAPE(2), (int64_t[]){-2}, 3), 3, 1);
    CHECK_SHAPE(frit_vstack(s, FRIT_ARRAYS(v, v)), 2, 3);
    CHECK_VALUES(frit_window(s, FRIT_WINDOW_BARTLETT, 3, FRIT_AUTO), 0, 1, 0);
    CHECK_VALUES(frit_softmax(s, frit_ones(s, FRIT_SHAPE(2), FRIT_AUTO), FRIT_ALL_AXES), 0.5, 0.5);
    CHECK_VALUES(frit_hadamard_transform(s, frit_flatten(s, m, 0, -1), NULL), 3, -1, -2, 0);
    CHECK_VALUES(frit_from_fp8(s, frit_to_fp8(s, m), FRIT_AUTO), 0, 1, 2, 3);
    CHECK_VALUES(frit_diff(s, m, 1, 0), 2, 2);
}

static void the_caller_can_own_several_results(frit_scope *s) {
    frit_array *v = counting(s, FRIT_SHAPE(4), FRIT_INT32), *parts[4];
    CHECK(frit_split(NULL, v, 0, FRIT_SHAPE(1, 3), parts) == FRIT_OK);
    CHECK_VALUES(parts[1], 1, 2);
    for (int i = 0; i < 3; i++) frit_release(parts[i]);
    CHECK(frit_unstack(s, v, 0, 4, parts) == FRIT_OK);
    CHECK_VALUES(parts[3], 3);
    CHECK(frit_meshgrid(s, FRIT_ARRAYS(v, parts[3]), true, false, parts) == FRIT_OK);
    CHECK_VALUES(parts[1], 3, 3, 3, 3);

    CHECK(frit_unstack(NULL, v, 0, 3, parts) == FRIT_ERROR_VALUE);
    CHECK(frit_split_evenly(NULL, v, 1, 2, parts) == FRIT_ERROR_INDEX);
    CHECK(frit_split_evenly(NULL, v, 0, 2, NULL) == FRIT_ERROR_VALUE);
    CHECK(frit_split(NULL, v, 0, NULL, 2, parts) == FRIT_ERROR_VALUE);
    CHECK(frit_split(NULL, NULL, 0, FRIT_SHAPE(1), parts) == FRIT_ERROR_VALUE);
    CHECK(frit_meshgrid(NULL, FRIT_ARRAYS(v, NULL), true, false, parts) == FRIT_ERROR_VALUE);
}

static void check_passed_on(frit_scope *s, frit_array *bad, const char *words) {
    frit_array *v = counting(s, FRIT_SHAPE(2), FRIT_FLOAT32);
    frit_array *results[] = {
        frit_pad(s, bad, FRIT_SHAPE(1), FRIT_PAD_EDGE, NULL),
        frit_roll(s, bad, FRIT_SHAPE(1), FRIT_AXES(0)),
        frit_tile(s, bad, FRIT_SHAPE(2)),
        frit_repeat(s, v, bad, 0),
        frit_diagonal(s, bad, 0, 0, 1),
        frit_trace(s, bad, 0, 0, 1, FRIT_AUTO),
        frit_diag(s, bad, 0),
        frit_tril(s, bad, 0),
        frit_unflatten(s, bad, 0, FRIT_SHAPE(1)),
        frit_at_least(s, bad, 2),
        frit_as_strided(s, bad, FRIT_SHAPE(1), NULL, 0),
        frit_view(s, bad, FRIT_INT8),
        frit_hstack(s, FRIT_ARRAYS(bad, v)),
        frit_softmax(s, bad, FRIT_ALL_AXES),
        frit_logsumexp(s, bad, FRIT_ALL_AXES, false),
        frit_count_nonzero(s, bad, FRIT_ALL_AXES, false),
        frit_diff(s, bad, 1, 0),
        frit_allclose(s, v, bad, 0, 0, true),
        frit_array_equal(s, bad, v, true),
        frit_nan_to_num(s, bad, NULL, NULL, NULL),
        frit_hadamard_transform(s, bad, NULL),
        frit_to_fp8(s, bad),
        frit_from_fp8(s, bad, FRIT_AUTO),
    };
    for (size_t i = 0; i < sizeof results / sizeof(frit_array *); i++)
        CHECK_ERROR(results[i], FRIT_ERROR_VALUE, words);
}

static void errors_pass_through(frit_scope *s) {
    frit_array *v = counting(s, FRIT_SHAPE(2), FRIT_FLOAT32), *bad = frit_zeros(s, FRIT_SHAPE(-1), FRIT_AUTO);
    check_passed_on(s, bad, "zeros: ");
    check_passed_on(s, NULL, "is NULL");
    CHECK_ERROR(frit_pad(s, v, FRIT_SHAPE(1), FRIT_PAD_CONSTANT, bad), FRIT_ERROR_VALUE, "zeros: ");
    CHECK_ERROR(frit_nan_to_num(s, v, bad, NULL, NULL), FRIT_ERROR_VALUE, "zeros: ");
    CHECK_ERROR(frit_hadamard_transform(s, v, bad), FRIT_ERROR_VALUE, "zeros: ");
    CHECK_ERROR(frit_pad(s, v, NULL, 2, FRIT_PAD_EDGE, NULL), FRIT_ERROR_VALUE, "pad: ");
    CHECK_ERROR(frit_pad(s, v, FRIT_SHAPE(1), 5, NULL), FRIT_ERROR_VALUE, "pad: 5 is not a mode");
    CHECK_ERROR(frit_roll(s, v, FRIT_SHAPE(1), NULL, 1), FRIT_ERROR_VALUE, "roll: ");
    CHECK_ERROR(frit_tile(s, v, NULL, 1), FRIT_ERROR_VALUE, "tile: ");
    CHECK_ERROR(frit_window(s, 4, 3, FRIT_AUTO), FRIT_ERROR_VALUE, "window: ");
    CHECK_ERROR(frit_view(s, v, 99), FRIT_ERROR_VALUE, "view: 99");
    CHECK_ERROR(frit_from_fp8(s, frit_to_fp8(s, v), 99), FRIT_ERROR_VALUE, "from_fp8: ");
}

static void prints_with_fixed_decimals(frit_scope *s) {
    CHECK(frit_set_print_precision(2) == FRIT_OK);
    CHECK(frit_set_print_precision(101) == FRIT_ERROR_VALUE);
    CHECK(prints_as(frit_complex(s, 1.234, -2), "array(1.23-2.00j, dtype=complex64)"));
    CHECK(frit_set_print_precision(-5) == FRIT_OK);
    CHECK(frit_get_print_precision() == -1);
}

int main(void) {
    RUN(rearranges);
    RUN(the_caller_can_own_several_results);
    RUN(errors_pass_through);
    RUN(prints_with_fixed_decimals);
    return report();
}
