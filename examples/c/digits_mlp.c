/* Trains a perceptron with one hidden layer on handwritten digits, by gradient descent with momentum.
 *
 * Each line of standard input has 64 pixels from 0 to 16 and then the digit, with commas between, as in
 * scikit-learn's digits.csv.gz:
 *
 *     cc digits_mlp.c $(pkg-config --cflags --libs frit) && gzip -dc digits.csv.gz | ./a.out */
#include <frit/frit.h>
#include <stdio.h>
#include <stdlib.h>

enum { PIXELS = 64, HIDDEN = 128, CLASSES = 10, BATCH = 32, EPOCHS = 30, MOST_ROWS = 10000 };

/* A step takes all of these, and gives new values for those before ROWS. */
enum { W1, B1, W2, B2, PARAMETERS, VELOCITIES = PARAMETERS, ROWS = 2 * PARAMETERS, STEP_INPUTS };

static frit_array *read_rows(frit_scope *s) {
    static float table[MOST_ROWS][PIXELS + 1];
    char line[1024];
    int64_t count = 0;
    for (; fgets(line, sizeof line, stdin); count++) {
        if (count == MOST_ROWS) return NULL;
        char *end = line;
        for (int column = 0; column <= PIXELS; column++) {
            const char *start = end + (column > 0);
            table[count][column] = strtof(start, &end);
            if (end == start || (*end == ',') != (column < PIXELS)) return NULL;
        }
        if (!(table[count][PIXELS] >= 0 && table[count][PIXELS] < CLASSES)) return NULL;
    }
    return frit_from_data(s, table, FRIT_SHAPE(count, PIXELS + 1), FRIT_FLOAT32);
}

static frit_array *labels_of(frit_scope *s, frit_array *rows) {
    return frit_astype(s, frit_slice(s, rows, 1, PIXELS, FRIT_END, 1), FRIT_INT64);
}

static frit_array *scores_of(frit_scope *s, frit_array *const *parameters, frit_array *rows) {
    frit_array *pixels = frit_divide(s, frit_slice(s, rows, 1, 0, PIXELS, 1), frit_int(s, 16));
    frit_array *hidden = frit_add(s, frit_matmul(s, pixels, parameters[W1]), parameters[B1]);
    hidden = frit_maximum(s, hidden, frit_int(s, 0));
    return frit_add(s, frit_matmul(s, hidden, parameters[W2]), parameters[B2]);
}

static void cross_entropy(frit_scope *s, frit_array *const *parameters, frit_array **loss, void *rows) {
    frit_array *scores = scores_of(s, parameters, rows);
    frit_array *right = frit_take_along_axis(s, scores, labels_of(s, rows), 1);
    frit_array *losses = frit_subtract(s, frit_logsumexp(s, scores, FRIT_AXES(1), true), right);
    *loss = frit_mean(s, losses, FRIT_ALL_AXES, false, FRIT_AUTO);
}

static void descend(frit_scope *s, frit_array *const *inputs, frit_array **outputs, void *context) {
    (void)context;
    frit_array *gradients[PARAMETERS];
    frit_value_and_grad(s, cross_entropy, inputs[ROWS], inputs, PARAMETERS, gradients);
    for (int i = 0; i < PARAMETERS; i++) {
        frit_array *slowed = frit_multiply(s, inputs[VELOCITIES + i], frit_float(s, 0.9));
        frit_array *velocity = outputs[VELOCITIES + i] = frit_add(s, slowed, gradients[i]);
        outputs[i] = frit_subtract(s, inputs[i], frit_multiply(s, velocity, frit_float(s, 0.05)));
    }
}

/* The caller owns what this puts in `state`. */
static void initialise(frit_scope *s, frit_array **state) {
    frit_array *scale = frit_float(s, 0.1);
    state[W1] = frit_random_normal(NULL, FRIT_SHAPE(PIXELS, HIDDEN), FRIT_FLOAT32, NULL, scale, NULL);
    state[B1] = frit_zeros(NULL, FRIT_SHAPE(HIDDEN), FRIT_FLOAT32);
    state[W2] = frit_random_normal(NULL, FRIT_SHAPE(HIDDEN, CLASSES), FRIT_FLOAT32, NULL, scale, NULL);
    state[B2] = frit_zeros(NULL, FRIT_SHAPE(CLASSES), FRIT_FLOAT32);
    for (int i = 0; i < PARAMETERS; i++)
        state[VELOCITIES + i] = frit_zeros(NULL, frit_shape(state[i]), frit_ndim(state[i]), FRIT_FLOAT32);
}

static frit_status train_epoch(frit_compiled *step, frit_array **state, frit_array *rows) {
    frit_array *shuffled = frit_random_permute(NULL, rows, 0, NULL);
    frit_status status = frit_eval(&shuffled, 1);
    for (int64_t first = 0; status == FRIT_OK && first < frit_extent(rows, 0); first += BATCH) {
        frit_array *next[ROWS] = {NULL};
        state[ROWS] = frit_slice(NULL, shuffled, 0, first, first + BATCH, 1);
        status = frit_compiled_call(NULL, step, state, next);
        /* Letting go of the old values first allows the new ones to take their memory. */
        for (int i = 0; i < STEP_INPUTS; i++) frit_release(state[i]);
        for (int i = 0; i < ROWS; i++) state[i] = next[i];
        if (status == FRIT_OK) status = frit_eval(state, ROWS);
    }
    frit_release(shuffled);
    return status;
}

static frit_status report(frit_scope *s, frit_array *const *parameters, frit_array *rows) {
    frit_array *guesses = frit_argmax(s, scores_of(s, parameters, rows), FRIT_AXES(1), true);
    frit_array *right = frit_equal(s, guesses, labels_of(s, rows));
    double accuracy;
    frit_status status = frit_item_float(frit_mean(s, right, FRIT_ALL_AXES, false, FRIT_AUTO), &accuracy);
    if (status == FRIT_OK)
        printf("%.1f%% of %d held-out digits are right.\n", 100 * accuracy, (int)frit_extent(rows, 0));
    return status;
}

int main(void) {
    frit_random_seed(0);
    frit_scope *s = frit_scope_open();
    frit_array *rows = read_rows(s);
    if (!rows || frit_extent(rows, 0) < 5) {
        fprintf(stderr, "digits_mlp: needs 5 to %d lines, each of 64 pixels and a digit\n", MOST_ROWS);
        frit_scope_close(s);
        return 1;
    }
    rows = frit_random_permute(s, rows, 0, NULL);
    int64_t held_out = frit_extent(rows, 0) / 5;

    frit_array *state[STEP_INPUTS], *training = frit_slice(s, rows, 0, held_out, FRIT_END, 1);
    initialise(s, state);
    frit_compiled *step = frit_compile(descend, NULL, STEP_INPUTS, ROWS, false);
    frit_status status = FRIT_OK;
    for (int epoch = 0; status == FRIT_OK && epoch < EPOCHS; epoch++)
        status = train_epoch(step, state, training);
    if (status == FRIT_OK) status = report(s, state, frit_slice(s, rows, 0, 0, held_out, 1));
    if (status != FRIT_OK) fprintf(stderr, "digits_mlp: %s\n", frit_message(NULL));

    for (int i = 0; i < ROWS; i++) frit_release(state[i]);
    frit_compiled_free(step);
    frit_scope_close(s);
    return status != FRIT_OK;
}
