/* Derivatives, batching and compilation through callbacks. */
#include "check.h"

static frit_array *pair(frit_scope *s, float first, float second) {
    return frit_from_data(s, (float[]){first, second}, FRIT_SHAPE(2), FRIT_FLOAT32);
}

/* sum(x * x * y); the context, if there is one, counts the calls. */
static void weighted(frit_scope *s, frit_array *const *inputs, frit_array **outputs, void *context) {
    if (context) ++*(int *)context;
    outputs[0] =
        frit_sum(s, frit_multiply(s, frit_square(s, inputs[0]), inputs[1]), FRIT_ALL_AXES, false, FRIT_AUTO);
}

static void cubes(frit_scope *s, frit_array *const *inputs, frit_array **outputs, void *context) {
    frit_checkpoint(s, weighted, context, (frit_array *[]){inputs[0], inputs[0]}, outputs, 1);
}

static void gradients(frit_scope *s, frit_array *const *inputs, frit_array **outputs, void *context) {
    frit_value_and_grad(s, weighted, context, inputs, 2, outputs);
}

static void derivatives(frit_scope *s) {
    frit_array *inputs[] = {pair(s, 1, 2), pair(s, 3, 5)}, *results[2], *output;
    frit_array *value = frit_value_and_grad(NULL, weighted, NULL, inputs, 2, results);
    CHECK_VALUES(value, 23);
    CHECK_VALUES(results[0], 6, 20);
    CHECK_VALUES(results[1], 1, 4);
    frit_release(value), frit_release(results[0]), frit_release(results[1]);
    CHECK(frit_vjp(s, weighted, NULL, inputs, 2, FRIT_ARRAYS(frit_float(s, 10)), &output, results) ==
          FRIT_OK);
    CHECK_VALUES(results[1], 10, 40);
    CHECK(frit_jvp(s, weighted, NULL, inputs, 2, inputs, 1, &output, results) == FRIT_OK);
    CHECK_VALUES(results[0], 69);
    CHECK_VALUES(frit_jacobian(s, cubes, NULL, inputs[0]), 3, 12);
    CHECK_VALUES(frit_hessian(s, cubes, NULL, inputs[0]), 6, 0, 0, 12);
}

static void batching(frit_scope *s) {
    frit_array *inputs[] = {counting(s, FRIT_SHAPE(2, 3), FRIT_FLOAT32), pair(s, 1, 10)}, *outputs[2];
    CHECK(frit_vmap(s, gradients, NULL, inputs, 2, (int32_t[]){1, FRIT_UNMAPPED}, outputs, 2, NULL) ==
          FRIT_OK);
    CHECK_VALUES(outputs[0], 0, 60, 2, 80, 4, 100);
}

static void compilation(frit_scope *s) {
    int calls = 0;
    frit_compiled *compiled = frit_compile(gradients, &calls, 2, 2, false);
    frit_array *outputs[2];
    for (int64_t round = 0; round < 3; round++) {
        frit_array *inputs[] = {pair(s, 1, 2), pair(s, (float)round, 0)};
        CHECK(frit_compiled_call(s, compiled, inputs, outputs) == FRIT_OK);
        CHECK_VALUES(outputs[0], 2.0 * (double)round, 0);
    }
    CHECK(calls == 1);
    for (int64_t n = 100; n > 0; n--) {
        frit_array *ones = frit_ones(s, &n, 1, FRIT_AUTO);
        CHECK(frit_compiled_call(s, compiled, (frit_array *[]){ones, ones}, outputs) == FRIT_OK);
    }
    CHECK(calls == 101);
    frit_compiled_free(compiled);
}

static void only_the_first(frit_scope *s, frit_array *const *inputs, frit_array *const *outputs,
                           frit_array *const *cotangents, frit_array **results, void *context) {
    (void)outputs, (void)context;
    results[0] = frit_multiply(s, cotangents[0], inputs[1]);
}

static void count_release(void *context) { *(int *)context += 100; }

static void custom(frit_scope *s, frit_array *const *inputs, frit_array **outputs, void *context) {
    frit_custom_function(s, weighted, only_the_first, NULL, NULL, context, count_release, inputs, 2, outputs,
                         1);
}

static void custom_rules(frit_scope *s) {
    int count = 0;
    frit_array *results[2];
    CHECK_VALUES(frit_value_and_grad(s, custom, &count, FRIT_ARRAYS(pair(s, 1, 2), pair(s, 3, 5)), results),
                 23);
    CHECK_VALUES(results[0], 3, 5);
    CHECK_VALUES(results[1], 0, 0);
    CHECK(count == 101);
}

static void failures_fill_every_result(frit_scope *s) {
    frit_array *inputs[] = {pair(s, 1, 2), counting(s, FRIT_SHAPE(3), FRIT_FLOAT32)}, *results[2];
    CHECK_ERROR(frit_value_and_grad(s, weighted, NULL, inputs, 2, results), FRIT_ERROR_VALUE, "multiply");
    CHECK_ERROR(results[1], FRIT_ERROR_VALUE, "multiply");
    CHECK_ERROR(frit_value_and_grad(s, NULL, NULL, inputs, 2, results), FRIT_ERROR_VALUE, "NULL");
    CHECK_ERROR(frit_value_and_grad(s, weighted, NULL, NULL, 2, NULL), FRIT_ERROR_VALUE, "list");
    CHECK_ERROR(frit_jacobian(s, cubes, NULL, NULL), FRIT_ERROR_VALUE, "NULL");
    CHECK(frit_vmap(s, weighted, NULL, inputs, 2, NULL, results, 1, NULL) == FRIT_ERROR_VALUE);
    CHECK_ERROR(results[0], FRIT_ERROR_VALUE, "extents");
    CHECK(frit_compiled_call(s, NULL, inputs, results) == FRIT_ERROR_MEMORY);
}

int main(void) {
    RUN(derivatives);
    RUN(batching);
    RUN(compilation);
    RUN(custom_rules);
    RUN(failures_fill_every_result);
    return report();
}
