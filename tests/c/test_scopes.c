/* Ownership, laziness and long chains. */
#include "check.h"

enum { LONG = 5000, DEPTH = 200000 };

static void a_kept_result_outlives_its_scope(frit_scope *outer) {
    frit_scope *s = frit_scope_open();
    frit_array *sum = total(s, counting(s, FRIT_SHAPE(LONG), FRIT_INT32));
    frit_array *ours = frit_keep(NULL, sum);
    frit_array *outers = frit_keep(outer, frit_negative(s, sum));
    frit_scope_close(s);
    CHECK_VALUES(ours, 12497500);
    frit_release(ours);
    CHECK_VALUES(outers, -12497500);
}

static void without_a_scope_the_caller_owns_results(frit_scope *s) {
    frit_array *a = frit_from_data(NULL, (int32_t[]){1, 2, 3}, FRIT_SHAPE(3), FRIT_INT32);
    frit_array *b = frit_square(NULL, a);
    frit_release(a);
    CHECK_VALUES(frit_add(s, b, b), 2, 8, 18);
    frit_release(b);
    frit_release(NULL);
}

static void a_scope_holds_any_number_of_results(frit_scope *s) {
    frit_array *first = frit_int(s, 7), *last = first;
    for (int i = 0; i < LONG; i++) last = frit_int(s, i);
    CHECK_VALUES(frit_add(s, first, last), LONG + 6);
}

static void only_what_is_asked_for_is_evaluated(frit_scope *s) {
    frit_array *a = counting(s, FRIT_SHAPE(LONG), FRIT_FLOAT32);
    frit_array *first = frit_sqrt(s, a), *second = frit_negative(s, a), *unwanted = frit_exp(s, a);
    CHECK(frit_dtype_of(first) == FRIT_FLOAT32 && frit_size(first) == LONG &&
          frit_status_of(first) == FRIT_OK);
    CHECK(!frit_is_evaluated(first));
    CHECK(frit_eval(FRIT_ARRAYS(first, second, first)) == FRIT_OK);
    CHECK(frit_is_evaluated(first) && frit_is_evaluated(second) && !frit_is_evaluated(unwanted));
}

static frit_array *add_one_many_times(frit_scope *s) {
    frit_array *one = frit_int(s, 1), *x = frit_keep(NULL, counting(s, FRIT_SHAPE(1100), FRIT_INT32));
    for (int i = 0; i < DEPTH; i++) {
        frit_array *next = frit_add(NULL, x, one);
        frit_release(x);
        x = next;
    }
    return x;
}

static void a_deep_chain_evaluates(frit_scope *s) {
    frit_array *x = add_one_many_times(s);
    CHECK_VALUES(frit_slice(s, x, 0, 0, 2, 1), DEPTH, DEPTH + 1);
    frit_release(x);
}

static void a_deep_chain_is_freed_unread(frit_scope *s) {
    frit_array *x = add_one_many_times(s);
    CHECK_SHAPE(x, 1100);
    frit_release(x);
}

static void a_deep_chain_of_views_evaluates(frit_scope *s) {
    frit_array *x = frit_negative(s, counting(s, FRIT_SHAPE(LONG), FRIT_INT32));
    for (int i = 0; i < DEPTH; i++) x = frit_flip(s, x, FRIT_AXES(0));
    CHECK_VALUES(frit_slice(s, x, 0, 1, 3, 1), -1, -2);
}

/* There are 2^60 paths through this graph. */
static void shared_values_are_visited_once(frit_scope *s) {
    frit_array *x = counting(s, FRIT_SHAPE(LONG), FRIT_FLOAT64);
    for (int i = 0; i < 60; i++) x = frit_add(s, x, x);
    CHECK_VALUES(frit_slice(s, x, 0, 0, 2, 1), 0, 0x1p60);
}

int main(void) {
    RUN(a_kept_result_outlives_its_scope);
    RUN(without_a_scope_the_caller_owns_results);
    RUN(a_scope_holds_any_number_of_results);
    RUN(only_what_is_asked_for_is_evaluated);
    RUN(a_deep_chain_evaluates);
    RUN(a_deep_chain_is_freed_unread);
    RUN(a_deep_chain_of_views_evaluates);
    RUN(shared_values_are_visited_once);
    return report();
}
