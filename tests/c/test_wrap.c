/* Arrays on the program's own memory. */
#include "check.h"

enum { COUNT = 1 << 16 };

static void count_call(void *calls) { ++*(int *)calls; }

static frit_array *wrap_row(frit_scope *s, const void *data, int64_t count, frit_dtype dtype,
                            frit_wrap_flags flags, int *calls) {
    return frit_wrap(s, data, &count, 1, NULL, dtype, flags, count_call, calls);
}

static void strided_memory_is_used_where_it_lies(frit_scope *s) {
    int32_t memory[] = {0, 1, 2, 3, 4, 5};
    frit_array *a =
        frit_wrap(s, memory + 2, FRIT_SHAPE(3, 2, 2), (int64_t[]){-4, 0, 12}, FRIT_INT32, 0, NULL, NULL);
    CHECK(frit_data(a) == memory + 2 && frit_get_active_memory() == 0);
    CHECK_VALUES(a, 2, 5, 2, 5, 1, 4, 1, 4, 0, 3, 0, 3);
}

static void memory_may_be_refilled(frit_scope *s) {
    static float memory[COUNT];
    float scale;
    frit_array *a = frit_wrap(s, memory, FRIT_SHAPE(COUNT), NULL, FRIT_FLOAT32, 0, NULL, NULL);
    frit_array *factor = frit_wrap(s, &scale, FRIT_NO_SHAPE, NULL, FRIT_FLOAT32, 0, NULL, NULL);
    for (int round = 1; round <= 3; round++) {
        for (int i = 0; i < COUNT; i++) memory[i] = scale = (float)round;
        CHECK_VALUES(total(s, frit_multiply(s, a, factor)), round * round * COUNT);
    }
}

static void a_view_keeps_the_memory(void) {
    int calls = 0;
    double memory[] = {1, 2, 3};
    frit_array *a = wrap_row(NULL, memory, 3, FRIT_FLOAT64, 0, &calls),
               *view = frit_slice(NULL, a, 0, 2, 3, 1);
    frit_release(a);
    memory[2] = 7;
    CHECK_VALUES(view, 7);
    CHECK(calls == 0);
    frit_release(view);
    CHECK(calls == 1);
}

/* This would wait for ever under the evaluation lock. */
static void evaluate_and_count(void *calls) {
    frit_scope *s = frit_scope_open();
    CHECK_VALUES(total(s, counting(s, FRIT_SHAPE(2000), FRIT_INT32)), 1999000);
    frit_scope_close(s);
    count_call(calls);
}

static void an_evaluation_lets_go_without_writing(frit_scope *s) {
    static int32_t memory[COUNT] = {5};
    int calls = 0;
    frit_array *a = frit_wrap(NULL, memory, FRIT_SHAPE(COUNT), NULL, FRIT_INT32, FRIT_WRAP_WRITABLE,
                              evaluate_and_count, &calls);
    frit_array *updated = frit_index_set(NULL, a, FRIT_KEY(FRIT_AT(1)), frit_int(s, 7));
    frit_array *negated = frit_negative(s, updated);
    frit_release(a);
    frit_release(updated);
    CHECK(calls == 0 && frit_eval(FRIT_ARRAYS(negated)) == FRIT_OK && calls == 1);
    CHECK_VALUES(total(s, negated), -12);
    CHECK(memory[0] == 5 && memory[1] == 0);
}

static void release_array(void *a) { frit_release(a); }

static void a_long_chain_of_owners_unwinds(void) {
    int calls = 0;
    frit_array *a = wrap_row(NULL, "a", 1, FRIT_UINT8, 0, &calls);
    for (int i = 0; i < 300000; i++)
        a = frit_wrap(NULL, frit_data(a), FRIT_SHAPE(1), NULL, FRIT_UINT8, 0, release_array, a);
    frit_release(a);
    CHECK(calls == 1);
}

static void awkward_memory_is_refused_or_copied(frit_scope *s) {
    const int16_t memory[] = {0x0100, 0x0101, 0x0001};
    const char *odd = (const char *)memory + 1;
    int calls = 0;
    CHECK_ERROR(wrap_row(s, odd, 2, FRIT_INT16, 0, &calls), FRIT_ERROR_VALUE,
                "wrap: memory that is not aligned");
    CHECK_VALUES(wrap_row(s, odd, 2, FRIT_INT16, FRIT_WRAP_MAY_COPY, &calls), 257, 257);
    CHECK_ERROR(wrap_row(s, "\1\377", 3, FRIT_BOOL, 0, &calls), FRIT_ERROR_VALUE, "stored as 255");
    CHECK_VALUES(wrap_row(s, "\1\377", 3, FRIT_BOOL, FRIT_WRAP_MAY_COPY, &calls), 1, 1, 0);
    CHECK(calls == 4);
    CHECK_VALUES(
        frit_wrap(s, memory, FRIT_SHAPE(2), (int64_t[]){3}, FRIT_INT16, FRIT_WRAP_MAY_COPY, NULL, NULL), 256,
        257);
}

static void a_refusal_releases_the_memory(frit_scope *s) {
    int calls = 0;
    CHECK_ERROR(wrap_row(s, NULL, 1, FRIT_INT8, 0, &calls), FRIT_ERROR_VALUE, "wrap: the data is NULL");
    CHECK_ERROR(wrap_row(s, "", -1, FRIT_INT8, 0, &calls), FRIT_ERROR_VALUE, "negative extent");
    CHECK_ERROR(wrap_row(s, "", 1, FRIT_AUTO, 0, &calls), FRIT_ERROR_VALUE, "not a dtype");
    CHECK_ERROR(wrap_row(s, "", 1, FRIT_INT8, 64, &calls), FRIT_ERROR_VALUE, "flags");
    CHECK_ERROR(frit_wrap(s, "", FRIT_SHAPE(2), (int64_t[]){INT64_MIN}, FRIT_INT8, 0, count_call, &calls),
                FRIT_ERROR_VALUE, "strides");
    CHECK_SHAPE(wrap_row(s, NULL, 0, FRIT_INT8, 0, &calls), 0);
    CHECK(calls == 6);
}

int main(void) {
    RUN(strided_memory_is_used_where_it_lies);
    RUN(memory_may_be_refilled);
    a_view_keeps_the_memory();
    RUN(an_evaluation_lets_go_without_writing);
    a_long_chain_of_owners_unwinds();
    RUN(awkward_memory_is_refused_or_copied);
    RUN(a_refusal_releases_the_memory);
    return report();
}
