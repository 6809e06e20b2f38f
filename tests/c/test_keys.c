/* Index keys as the macros spell them. */
#include "check.h"

static void keys_make_views(frit_scope *s) {
    frit_array *a = counting(s, FRIT_SHAPE(3, 4, 2), FRIT_INT32);
    CHECK_VALUES(frit_index(s, a, FRIT_KEY(FRIT_AT(2), FRIT_RANGE(1, -1), FRIT_REVERSED)), 19, 18, 21, 20);
    CHECK_VALUES(frit_index(s, a, FRIT_KEY(FRIT_ELLIPSIS, FRIT_AT(-1), FRIT_AT(0))), 6, 14, 22);
    CHECK_SHAPE(frit_index(s, a, FRIT_KEY(FRIT_WHOLE, FRIT_NEW_AXIS, FRIT_RANGE_BY(0, FRIT_END, 3))), 3, 1, 2,
                2);
    CHECK_SHAPE(frit_index(s, a, NULL, 0), 3, 4, 2);
    CHECK_SHAPE(frit_slice(s, a, -2, 9, FRIT_END, 1), 3, 0, 2);
    CHECK_SHAPE(frit_slice(s, a, 0, FRIT_END, FRIT_BEFORE_START, INT64_MIN), 1, 4, 2);
    CHECK_ERROR(frit_index(s, a, FRIT_KEY(FRIT_AT(3))), FRIT_ERROR_INDEX, "3");
    CHECK_ERROR(frit_index(s, a, FRIT_KEY(FRIT_AT(INT64_MIN))), FRIT_ERROR_INDEX, "-9223372036854775808");
    CHECK_ERROR(frit_slice(s, a, 0, 0, 1, 0), FRIT_ERROR_VALUE, "slice");
}

static void keys_gather_and_scatter(frit_scope *s) {
    frit_array *a = counting(s, FRIT_SHAPE(2, 3), FRIT_FLOAT32);
    frit_array *at = frit_from_data(s, (int8_t[]){-1, 0, 2}, FRIT_SHAPE(3), FRIT_INT8);
    frit_array *values = frit_from_data(s, (float[]){10, 20, 30}, FRIT_SHAPE(3), FRIT_FLOAT32);
    CHECK_VALUES(frit_index(s, a, FRIT_KEY(FRIT_WHOLE, FRIT_PICK(at))), 2, 0, 2, 5, 3, 5);
    CHECK_VALUES(frit_take(s, a, frit_int(s, 1), 0), 3, 4, 5);
    CHECK_VALUES(frit_index_set(s, a, FRIT_KEY(FRIT_AT(0), FRIT_PICK(at)), values), 20, 1, 30, 3, 4, 5);
    CHECK_VALUES(frit_index_add(s, a, FRIT_KEY(FRIT_AT(1), FRIT_PICK(at)), values), 0, 1, 2, 23, 4, 45);
    CHECK_VALUES(frit_index_set(s, a, FRIT_KEY(FRIT_AT(1)), frit_int(s, 9)), 0, 1, 2, 9, 9, 9);
    CHECK_VALUES(a, 0, 1, 2, 3, 4, 5);
}

static void list_macros_evaluate_each_item_once(frit_scope *s) {
    int64_t extent = 2;
    frit_array *a = frit_zeros(s, FRIT_SHAPE(extent++), FRIT_AUTO);
    CHECK(extent == 3 && frit_extent(a, 0) == 2 && frit_extent(a, -1) == 2 && frit_extent(a, 1) == 0);
}

int main(void) {
    RUN(keys_make_views);
    RUN(keys_gather_and_scatter);
    RUN(list_macros_evaluate_each_item_once);
    return report();
}
