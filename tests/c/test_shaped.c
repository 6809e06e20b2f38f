/* Shaped arrays. */
#include "check.h"

static void count_call(void *calls) { ++*(int *)calls; }

static bool reads_as(const frit_shaped *a, const char *want) {
    char text[64];
    return frit_shaped_format(a, text, sizeof text) == (int64_t)strlen(want) && strcmp(text, want) == 0;
}

static void elements_are_the_callers(frit_scope *s) {
    int16_t memory[] = {1, 2, 3, 4, 5, 6}, element;
    int64_t offset, index[2];
    int calls = 0;
    frit_shaped *a;
    CHECK(frit_shaped_wrap(memory, sizeof memory, FRIT_SHAPE(2, 3), FRIT_INT16, count_call, &calls, &a) ==
          FRIT_OK);
    CHECK(frit_shaped_data(a) == memory && frit_shaped_size(a) == 6 && frit_shaped_shape(a)[1] == 3);
    frit_array *before = frit_shaped_to_array(s, a);
    CHECK(frit_shaped_store(a, FRIT_SHAPE(1, 0), &(int16_t){-9}) == FRIT_OK && memory[3] == -9);
    CHECK(frit_shaped_load(a, FRIT_SHAPE(0, 2), &element) == FRIT_OK && element == 3);
    CHECK(frit_shaped_offset(a, FRIT_SHAPE(1, 2), &offset) == FRIT_OK && offset == 5);
    CHECK(frit_shaped_index(a, 5, index) == FRIT_OK && index[0] == 1 && index[1] == 2);
    CHECK(reads_as(a, "[[1, 2, 3], [-9, 5, 6]]") && calls == 0);
    frit_shaped_free(a);
    CHECK(calls == 1);
    CHECK_VALUES(before, 1, 2, 3, 4, 5, 6);
}

static void results_have_storage_of_their_own(frit_scope *s) {
    frit_array *source = counting(s, FRIT_SHAPE(2, 2), FRIT_FLOAT32);
    frit_shaped *a, *copy, *flat, *swapped;
    CHECK(frit_shaped_from_array(source, &a) == FRIT_OK);
    CHECK(frit_shaped_copy(a, &copy) == FRIT_OK && frit_shaped_equal(a, copy));
    CHECK(frit_shaped_with_shape(a, FRIT_SHAPE(-1), &flat) == FRIT_OK && !frit_shaped_equal(a, flat));
    CHECK(frit_shaped_transposed(a, 0, 1, &swapped) == FRIT_OK);
    CHECK(frit_shaped_store(a, FRIT_SHAPE(0, 1), &(float){0.5f}) == FRIT_OK && !frit_shaped_equal(a, copy));
    CHECK(reads_as(a, "[[0.0, 0.5], [2.0, 3.0]]") && reads_as(flat, "[0.0, 1.0, 2.0, 3.0]"));
    CHECK(reads_as(swapped, "[[0.0, 2.0], [1.0, 3.0]]"));
    CHECK_VALUES(source, 0, 1, 2, 3);
    frit_shaped *const all[] = {a, copy, flat, swapped};
    for (int i = 0; i < 4; i++) frit_shaped_free(all[i]);
}

static void mistakes_are_reported(frit_scope *s) {
    char memory[4] = {0};
    int calls = 0;
    frit_shaped *a, *made;
    CHECK(frit_shaped_wrap(memory, 4, FRIT_SHAPE(5), FRIT_INT8, count_call, &calls, &a) == FRIT_ERROR_VALUE);
    CHECK(!a && calls == 1 && strstr(frit_message(NULL), "takes 5 bytes"));
    CHECK(frit_shaped_copy(a, &made) == FRIT_ERROR_VALUE && !made && !frit_shaped_equal(a, a));
    CHECK(frit_shaped_format(a, NULL, 0) == -1 && frit_shaped_dtype(a) == FRIT_AUTO);
    CHECK(frit_shaped_load(a, FRIT_SHAPE(0), memory) == FRIT_ERROR_VALUE);
    CHECK_ERROR(frit_shaped_to_array(s, a), FRIT_ERROR_VALUE, "NULL");
    CHECK(frit_shaped_from_array(NULL, &made) == FRIT_ERROR_VALUE && !made);

    CHECK(frit_shaped_wrap(memory, 4, FRIT_SHAPE(4), FRIT_INT8, NULL, NULL, &a) == FRIT_OK);
    CHECK(frit_shaped_store(a, FRIT_SHAPE(4), memory) == FRIT_ERROR_INDEX);
    CHECK(frit_shaped_store(a, FRIT_NO_SHAPE, memory) == FRIT_ERROR_INDEX);
    CHECK(frit_shaped_store(a, FRIT_SHAPE(0), NULL) == FRIT_ERROR_VALUE);
    CHECK(frit_shaped_index(a, 4, (int64_t[]){0}) == FRIT_ERROR_INDEX);
    CHECK(frit_shaped_transposed(a, 0, 1, &made) == FRIT_ERROR_INDEX && !made);
    CHECK(frit_shaped_copy(a, NULL) == FRIT_ERROR_VALUE);
    frit_shaped_free(a);
}

int main(void) {
    RUN(elements_are_the_callers);
    RUN(results_have_storage_of_their_own);
    RUN(mistakes_are_reported);
    return report();
}
