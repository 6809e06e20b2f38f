/* Sorting, scans, masks and distinct elements. */
#include "check.h"

static frit_array *digits(frit_scope *s) {
    return frit_from_data(s, (int16_t[]){3, 1, 4, 1, 5}, FRIT_SHAPE(5), FRIT_INT16);
}

static void sorting_and_searching(frit_scope *s) {
    frit_array *a = digits(s), *sorted = frit_sort(s, a, 0, false);
    CHECK_VALUES(sorted, 1, 1, 3, 4, 5);
    CHECK_VALUES(frit_argsort(s, a, -1, true), 4, 2, 0, 1, 3);
    CHECK_VALUES(frit_topk(s, a, 2, 0), 4, 5);
    CHECK_VALUES(frit_searchsorted(s, sorted, a, true), 3, 2, 4, 2, 5);
    CHECK_VALUES(frit_isin(s, a, frit_int(s, 1)), 0, 1, 0, 1, 0);
    CHECK_VALUES(frit_bincount(s, a, NULL, 0), 0, 2, 0, 1, 1, 1);
}

static void scans(frit_scope *s) {
    CHECK_VALUES(frit_cumsum(s, digits(s), 0, false, true, FRIT_AUTO), 3, 4, 8, 9, 14);
    CHECK_VALUES(frit_cumprod(s, digits(s), 0, true, false, FRIT_FLOAT32), 20, 20, 5, 5, 1);
    CHECK_ERROR(frit_cumsum(s, digits(s), 0, false, true, 99), FRIT_ERROR_VALUE, "cumsum");
}

static void masks(frit_scope *s) {
    frit_array *a = digits(s), *large = frit_greater(s, a, frit_int(s, 3)), *positions;
    CHECK_VALUES(frit_index(s, a, FRIT_KEY(FRIT_PICK(large))), 4, 5);
    CHECK_VALUES(frit_index_update(s, a, FRIT_KEY(FRIT_PICK(large)), frit_int(s, 2), FRIT_UPDATE_MULTIPLY), 3,
                 1, 8, 1, 10);
    CHECK(frit_nonzero(s, large, &positions) == FRIT_OK);
    CHECK_VALUES(positions, 2, 4);
    CHECK_ERROR(frit_index_update(s, a, NULL, 0, a, 7), FRIT_ERROR_VALUE, "7");
}

static void the_caller_owns_every_result_of_unique(frit_scope *s) {
    frit_array *index, *counts, *values = frit_unique(NULL, digits(s), false, &index, NULL, &counts);
    CHECK_VALUES(values, 1, 3, 4, 5);
    CHECK_VALUES(index, 1, 0, 2, 4);
    CHECK_VALUES(counts, 2, 1, 1, 1);
    frit_release(values), frit_release(index), frit_release(counts);
}

static void errors_pass_through(frit_scope *s) {
    frit_array *a = digits(s), *operands[] = {NULL, frit_sort(s, a, 3, false)}, *other = NULL;
    for (int i = 0; i < 2; i++) {
        frit_array *bad = operands[i];
        frit_array *results[] = {
            frit_argsort(s, bad, 0, false),
            frit_partition(s, bad, 0, 0),
            frit_topk(s, bad, 0, 0),
            frit_searchsorted(s, a, bad, false),
            frit_searchsorted(s, bad, a, false),
            frit_isin(s, a, bad),
            frit_bincount(s, bad, a, 0),
            frit_cummax(s, bad, 0, true, false),
            frit_argwhere(s, bad),
            frit_flatnonzero(s, bad),
            frit_cumulative_sum(s, bad, 0, true, FRIT_AUTO),
            frit_unique_along(s, bad, 0, false, NULL, NULL, NULL),
            frit_unique_sized(s, bad, 2, a, false, NULL, &other, NULL),
            frit_slice_update(s, a, bad, a, FRIT_AXES(0)),
            frit_dynamic_slice(s, a, bad, FRIT_AXES(0), FRIT_SHAPE(1)),
        };
        for (size_t r = 0; r < sizeof results / sizeof(frit_array *); r++)
            CHECK(frit_status_of(results[r]) != FRIT_OK);
        CHECK(other && frit_status_of(other) != FRIT_OK && frit_nonzero(s, bad, &other) != FRIT_OK);
    }
}

int main(void) {
    RUN(sorting_and_searching);
    RUN(scans);
    RUN(masks);
    RUN(the_caller_owns_every_result_of_unique);
    RUN(errors_pass_through);
    return report();
}
