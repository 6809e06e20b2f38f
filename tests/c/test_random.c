/* Random numbers and statistics. */
#include "check.h"

#include <math.h>
#include <pthread.h>

enum { CALLERS = 4, DRAWS = 5000 };

static void keys_split(frit_scope *s) {
    CHECK_VALUES(frit_random_split(s, frit_random_key(s, 0), 2), 4146024105, 967050713, 2718843009,
                 1272950319);
    frit_random_seed(0);
    frit_random_gumbel(s, FRIT_SHAPE(3), FRIT_AUTO, NULL);
    CHECK_VALUES(frit_random_state(s), 4146024105, 967050713);
    CHECK(frit_random_set_state(frit_random_key(s, 9)) == FRIT_OK);
    CHECK(frit_random_set_state(NULL) == FRIT_ERROR_VALUE);
    CHECK_VALUES(frit_random_state(s), 0, 9);
}

static void *draw_many(void *unused) {
    for (int i = 0; i < DRAWS; i++) frit_release(frit_random_permutation(NULL, 3, NULL));
    return unused;
}

static void every_draw_moves_the_state_once(frit_scope *s) {
    pthread_t threads[CALLERS];
    frit_random_seed(1);
    for (int i = 0; i < CALLERS; i++) CHECK(pthread_create(&threads[i], NULL, draw_many, NULL) == 0);
    for (int i = 0; i < CALLERS; i++) CHECK(pthread_join(threads[i], NULL) == 0);
    frit_array *together = frit_random_state(s);
    frit_random_seed(1);
    for (int i = 0; i < CALLERS; i++) draw_many(NULL);
    CHECK_VALUES(frit_equal(s, together, frit_random_state(s)), 1, 1);
}

static void draws_take_defaults_and_pass_errors_on(frit_scope *s) {
    frit_array *zero = frit_int(s, 0), *six = frit_int(s, 6),
               *error = frit_zeros(s, FRIT_SHAPE(-1), FRIT_AUTO);
    frit_array *logits = counting(s, FRIT_SHAPE(2, 3), FRIT_FLOAT32);
    CHECK_VALUES(frit_random_normal(s, FRIT_SHAPE(2), FRIT_AUTO, six, zero, NULL), 6, 6);
    CHECK_VALUES(total(s, frit_random_permutation(s, 5000, NULL)), 12497500);
    CHECK_SHAPE(frit_random_laplace(s, FRIT_NO_SHAPE, FRIT_AUTO, NULL, logits, NULL), 2, 3);
    CHECK_SHAPE(frit_random_categorical_samples(s, logits, 0, 5, NULL), 3, 5);
    CHECK_ERROR(frit_random_uniform(s, NULL, six, FRIT_NO_SHAPE, FRIT_AUTO, NULL), FRIT_ERROR_VALUE, "NULL");
    CHECK_ERROR(frit_random_randint(s, zero, NULL, FRIT_NO_SHAPE, FRIT_AUTO, NULL), FRIT_ERROR_VALUE, "NULL");
    CHECK_ERROR(frit_random_randint(s, zero, six, FRIT_NO_SHAPE, 99, NULL), FRIT_ERROR_VALUE,
                "random.randint");
    CHECK_ERROR(frit_random_bernoulli(s, zero, NULL, 2, NULL), FRIT_ERROR_VALUE, "NULL");
    CHECK_ERROR(frit_random_split(s, NULL, 2), FRIT_ERROR_VALUE, "NULL");
    CHECK_ERROR(frit_random_permute(s, logits, 0, error), FRIT_ERROR_VALUE, "zeros");
    CHECK_ERROR(frit_random_categorical(s, logits, 0, FRIT_NO_SHAPE, error), FRIT_ERROR_VALUE, "zeros");
    CHECK_ERROR(frit_random_truncated_normal(s, error, six, FRIT_NO_SHAPE, FRIT_AUTO, NULL), FRIT_ERROR_VALUE,
                "zeros");
}

static void statistics(frit_scope *s) {
    frit_array *a = frit_from_data(s, (double[]){4, NAN, 1, 2}, FRIT_SHAPE(4), FRIT_FLOAT64), *weight;
    frit_array *steps = counting(s, FRIT_SHAPE(4), FRIT_INT32);
    CHECK_VALUES(frit_nanmedian(s, a, FRIT_ALL_AXES, false), 2);
    CHECK_VALUES(frit_nanargmin(s, a, FRIT_ALL_AXES, false), 2);
    CHECK_VALUES(frit_percentile(s, steps, frit_int(s, 25), FRIT_AXES(0), false, FRIT_QUANTILE_LINEAR), 0.75);
    CHECK_VALUES(frit_histogram(s, a, frit_histogram_bin_edges(s, a, 2, (double[]){0, 4}), NULL, false), 1,
                 2);
    CHECK_VALUES(frit_interp(s, frit_float(s, 2.5), steps, a, NULL, NULL), 1.5);
    CHECK_VALUES(frit_average(s, steps, FRIT_ALL_AXES, false, NULL, &weight), 1.5);
    CHECK_VALUES(weight, 4);

    CHECK_ERROR(frit_average(s, NULL, FRIT_ALL_AXES, false, a, &weight), FRIT_ERROR_VALUE, "average");
    CHECK_ERROR(weight, FRIT_ERROR_VALUE, "average");
    CHECK_ERROR(frit_quantile(s, a, NULL, FRIT_ALL_AXES, false, 0), FRIT_ERROR_VALUE, "quantile");
    CHECK_ERROR(frit_quantile(s, a, frit_int(s, 0), FRIT_ALL_AXES, false, 13), FRIT_ERROR_VALUE, "method");
    CHECK_ERROR(frit_nanmax(s, a, FRIT_AXES(1), false), FRIT_ERROR_INDEX, "nanmax");
    CHECK_ERROR(frit_histogram(s, a, NULL, NULL, true), FRIT_ERROR_VALUE, "histogram");
    CHECK_ERROR(frit_digitize(s, NULL, steps, false), FRIT_ERROR_VALUE, "digitize");
    CHECK_ERROR(frit_interp_periodic(s, a, steps, NULL, 1), FRIT_ERROR_VALUE, "interp");
}

int main(void) {
    RUN(keys_split);
    RUN(every_draw_moves_the_state_once);
    RUN(draws_take_defaults_and_pass_errors_on);
    RUN(statistics);
    return report();
}
