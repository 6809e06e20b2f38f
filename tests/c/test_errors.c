/* Error arrays, and arguments that only C can get wrong. */
#include "check.h"

/* One call from each family, with `bad` in each place that takes an array. */
static void check_all_calls_fail(frit_scope *s, frit_array *bad, const char *words) {
    frit_array *a = counting(s, FRIT_SHAPE(3), FRIT_INT32), *one = frit_int(s, 1);
    frit_array *results[] = {
        frit_exp(s, bad),
        frit_positive(s, bad),
        frit_square(s, bad),
        frit_isnan(s, bad),
        frit_real(s, bad),
        frit_round(s, bad, 1),
        frit_add(s, bad, a),
        frit_add(s, a, bad),
        frit_power(s, a, bad),
        frit_greater(s, a, bad),
        frit_logical_or(s, a, bad),
        frit_nextafter(s, a, bad),
        frit_clip(s, bad, a, a),
        frit_where(s, bad, a, a),
        frit_where(s, a, a, bad),
        frit_astype(s, bad, FRIT_INT8),
        frit_contiguous(s, bad),
        frit_full(s, FRIT_SHAPE(2), bad, FRIT_AUTO),
        frit_arange(s, one, bad, one, FRIT_AUTO),
        frit_linspace(s, one, bad, 3, true, FRIT_AUTO),
        frit_reshape(s, bad, FRIT_SHAPE(-1)),
        frit_flatten(s, bad, 0, -1),
        frit_squeeze(s, bad, FRIT_ALL_AXES),
        frit_expand_dims(s, bad, FRIT_AXES(0)),
        frit_transpose(s, bad, FRIT_ALL_AXES),
        frit_swapaxes(s, bad, 0, 0),
        frit_moveaxis(s, bad, FRIT_AXES(0), FRIT_AXES(0)),
        frit_flip(s, bad, FRIT_ALL_AXES),
        frit_broadcast_to(s, bad, FRIT_SHAPE(3)),
        frit_unfold(s, bad, 0, 1, 1),
        frit_concatenate(s, FRIT_ARRAYS(a, bad), 0),
        frit_stack(s, FRIT_ARRAYS(bad, a), 0),
        total(s, bad),
        frit_mean(s, bad, FRIT_ALL_AXES, false, FRIT_AUTO),
        frit_std(s, bad, FRIT_ALL_AXES, false, 0),
        frit_any(s, bad, FRIT_ALL_AXES, false),
        frit_argmax(s, bad, FRIT_ALL_AXES, false),
        frit_index(s, bad, FRIT_KEY(FRIT_WHOLE)),
        frit_index(s, a, FRIT_KEY(FRIT_PICK(bad))),
        frit_index_set(s, a, FRIT_KEY(FRIT_WHOLE), bad),
        frit_index_add(s, bad, FRIT_KEY(FRIT_WHOLE), a),
        frit_slice(s, bad, 0, 0, 1, 1),
        frit_take(s, a, bad, 0),
        frit_take_along_axis(s, bad, a, 0),
        frit_put_along_axis(s, a, bad, a, 0),
        frit_add_along_axis(s, a, a, bad, 0),
    };
    for (size_t i = 0; i < sizeof results / sizeof(frit_array *); i++) {
        CHECK(results[i] != NULL);
        CHECK_ERROR(results[i], FRIT_ERROR_VALUE, words);
    }

    frit_array *pair[2];
    CHECK(frit_broadcast_arrays(s, FRIT_ARRAYS(a, bad), pair) == FRIT_ERROR_VALUE);
    CHECK_ERROR(pair[0], FRIT_ERROR_VALUE, words);
    CHECK_ERROR(pair[1], FRIT_ERROR_VALUE, words);

    double real;
    int64_t whole;
    char text[8];
    CHECK(frit_status_of(bad) == FRIT_ERROR_VALUE && frit_eval(FRIT_ARRAYS(a, bad)) == FRIT_ERROR_VALUE);
    CHECK(frit_read(bad, &real, sizeof real) == FRIT_ERROR_VALUE);
    CHECK(frit_item_float(bad, &real) == FRIT_ERROR_VALUE && frit_item_int(bad, &whole) == FRIT_ERROR_VALUE);
    CHECK(frit_dtype_of(bad) == FRIT_AUTO && frit_ndim(bad) == 0 && frit_size(bad) == 0);
    CHECK(frit_extent(bad, 0) == 0 && !frit_data(bad) && !frit_strides(bad));
    CHECK(frit_format(bad, text, sizeof text) == -1 &&
          frit_explain(FRIT_ARRAYS(bad), text, sizeof text) == -1);
}

static void the_first_error_is_passed_on(frit_scope *s) {
    frit_array *bad =
        frit_subtract(s, frit_ones(s, FRIT_SHAPE(2), FRIT_AUTO), frit_ones(s, FRIT_SHAPE(3), FRIT_AUTO));
    check_all_calls_fail(s, bad, "subtract");
}

static void null_arrays_are_errors(frit_scope *s) { check_all_calls_fail(s, NULL, "NULL"); }

static void null_pointers_and_bad_counts_are_errors(frit_scope *s) {
    frit_array *a = counting(s, FRIT_SHAPE(3), FRIT_INT32), *one = frit_int(s, 1);
    CHECK_ERROR(frit_from_data(s, NULL, FRIT_SHAPE(3), FRIT_INT8), FRIT_ERROR_VALUE, "from_data");
    CHECK_ERROR(frit_zeros(s, NULL, 2, FRIT_AUTO), FRIT_ERROR_VALUE, "zeros");
    CHECK_ERROR(frit_zeros(s, (int64_t[]){1}, -2, FRIT_AUTO), FRIT_ERROR_VALUE, "zeros");
    CHECK_ERROR(frit_reshape(s, a, NULL, 1), FRIT_ERROR_VALUE, "reshape");
    CHECK_ERROR(frit_broadcast_to(s, a, NULL, 1), FRIT_ERROR_VALUE, "broadcast_to");
    CHECK_ERROR(frit_transpose(s, a, NULL, 1), FRIT_ERROR_VALUE, "transpose");
    CHECK_ERROR(frit_max(s, a, NULL, 1, false), FRIT_ERROR_VALUE, "max");
    CHECK_ERROR(frit_concatenate(s, NULL, 2, 0), FRIT_ERROR_VALUE, "concatenate");
    CHECK_ERROR(frit_stack(s, &a, -1, 0), FRIT_ERROR_VALUE, "stack");
    CHECK(frit_status_of(frit_index(s, a, NULL, FRIT_KEY_WORDS)) != FRIT_OK);
    CHECK(frit_status_of(frit_index(s, a, FRIT_KEY(FRIT_KEY_AT, 0))) != FRIT_OK);
    CHECK(frit_status_of(frit_index(s, a, FRIT_KEY(99, 0, 0, 0))) != FRIT_OK);
    CHECK(frit_eval(NULL, 1) == FRIT_ERROR_VALUE && frit_eval(NULL, 0) == FRIT_OK);
    CHECK(frit_read(a, NULL, 100) == FRIT_ERROR_VALUE);
    CHECK(frit_item_float(one, NULL) == FRIT_ERROR_VALUE && frit_item_int(one, NULL) == FRIT_ERROR_VALUE);
    CHECK(frit_broadcast_arrays(s, FRIT_ARRAYS(a), NULL) == FRIT_ERROR_VALUE);
    frit_scope_close(NULL);
}

static void values_that_are_no_dtype_are_errors(frit_scope *s) {
    frit_array *one = frit_int(s, 1);
    for (frit_dtype bad = -2; bad <= 15; bad += 17) {
        CHECK_ERROR(frit_ones(s, FRIT_SHAPE(2), bad), FRIT_ERROR_VALUE, "ones");
        CHECK_ERROR(frit_eye(s, 2, 2, 0, bad), FRIT_ERROR_VALUE, "eye");
        CHECK_ERROR(frit_from_data(s, "", FRIT_NO_SHAPE, bad), FRIT_ERROR_VALUE, "from_data");
        CHECK_ERROR(frit_arange(s, one, one, one, bad), FRIT_ERROR_VALUE, "arange");
        CHECK_ERROR(frit_astype(s, one, bad), FRIT_ERROR_VALUE, "astype");
        CHECK_ERROR(frit_sum(s, one, FRIT_ALL_AXES, false, bad), FRIT_ERROR_VALUE, "sum");
        CHECK_ERROR(frit_mean(s, one, FRIT_ALL_AXES, false, bad), FRIT_ERROR_VALUE, "mean");
    }
}

static void a_failed_evaluation_leaves_its_inputs_usable(frit_scope *s) {
    frit_array *a = frit_square(s, counting(s, FRIT_SHAPE(2000), FRIT_INT32));
    frit_array *taken = frit_take(s, a, a, 0);
    for (int attempt = 0; attempt < 2; attempt++) CHECK(frit_eval(FRIT_ARRAYS(taken)) == FRIT_ERROR_INDEX);
    CHECK(strstr(frit_message(NULL), "2000") != NULL);

    frit_array *vast = frit_contiguous(s, frit_broadcast_to(s, a, FRIT_SHAPE(INT64_C(1) << 45, 2000)));
    CHECK(frit_eval(FRIT_ARRAYS(vast)) == FRIT_ERROR_MEMORY);
    CHECK_VALUES(frit_slice(s, a, 0, 1, 4, 1), 1, 4, 9);
}

int main(void) {
    RUN(the_first_error_is_passed_on);
    RUN(null_arrays_are_errors);
    RUN(null_pointers_and_bad_counts_are_errors);
    RUN(values_that_are_no_dtype_are_errors);
    RUN(a_failed_evaluation_leaves_its_inputs_usable);
    return report();
}
