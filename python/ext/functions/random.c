/* frit.random. */
#include "../function.h"

#define KEY "key: array = None, " STREAM
#define SHAPED "shape: shape = None, "
#define TYPED SHAPED "dtype: dtype = None, "

/* With None the result has the shape of the parameters. */
#define SHAPE_OR_NONE(arg) (arg).shape.items, is_none(&(arg)) ? 0 : (arg).shape.count

#define KEY_DOC                                                                                              \
    "\n\nThe same key gives the same draw. Without one, the global state moves on and supplies it."
#define SHAPE_DOC "\n\nParameters broadcast to the shape, which by default is theirs." KEY_DOC

static bool to_seed(const char *op, PyObject *object, uint64_t *seed) {
    if (!PyIndex_Check(object)) return raise_wrong_type(op, "seed", "an integer", object);
    PyObject *integer = PyNumber_Index(object);
    if (!integer) return false;
    fr_number number = to_number(integer);
    Py_DECREF(integer);
    *seed = number.u;
    if (number.kind == FR_NUMBER_UINT || (number.kind != FR_NUMBER_HUGE && number.i >= 0)) return true;
    return raise_error(ScalarOverflowError, op, "the seed must be from 0 to 2**64 - 1");
}

static frit_array *key(const argument *arg) {
    uint64_t value = 0;
    return to_seed("random.key", arg[0].object, &value) ? frit_random_key(NULL, value) : NULL;
}

static PyObject *seed(const argument *arg) {
    uint64_t value = 0;
    if (!to_seed("random.seed", arg[0].object, &value)) return NULL;
    frit_random_seed(value);
    Py_RETURN_NONE;
}

static PyObject *state(const argument *Py_UNUSED(arg)) {
    return wrap("random.state", frit_random_state(NULL));
}

static PyObject *set_state(const argument *arg) {
    return succeeded(frit_random_set_state(arg[0].array)) ? Py_NewRef(Py_None) : NULL;
}

static frit_array *split(const argument *arg) {
    return frit_random_split(NULL, arg[0].array, arg[1].integer);
}

#define PAIR_AND_SHAPE_OF(arg)                                                                               \
    (arg)[0].array, (arg)[1].array, SHAPE_OR_NONE((arg)[2]), (arg)[3].dtype, (arg)[4].array
#define SCALED_OF(arg) SHAPE_OR_NONE((arg)[0]), (arg)[1].dtype, (arg)[2].array, (arg)[3].array, (arg)[4].array

static frit_array *uniform(const argument *arg) { return frit_random_uniform(NULL, PAIR_AND_SHAPE_OF(arg)); }
static frit_array *randint(const argument *arg) { return frit_random_randint(NULL, PAIR_AND_SHAPE_OF(arg)); }
static frit_array *normal(const argument *arg) { return frit_random_normal(NULL, SCALED_OF(arg)); }
static frit_array *laplace(const argument *arg) { return frit_random_laplace(NULL, SCALED_OF(arg)); }

static frit_array *truncated_normal(const argument *arg) {
    return frit_random_truncated_normal(NULL, PAIR_AND_SHAPE_OF(arg));
}

static frit_array *multivariate_normal(const argument *arg) {
    return frit_random_multivariate_normal(NULL, PAIR_AND_SHAPE_OF(arg));
}

static frit_array *gumbel(const argument *arg) {
    return frit_random_gumbel(NULL, SHAPE_OR_NONE(arg[0]), arg[1].dtype, arg[2].array);
}

static frit_array *bernoulli(const argument *arg) {
    return frit_random_bernoulli(NULL, arg[0].array, SHAPE_OR_NONE(arg[1]), arg[2].array);
}

static frit_array *categorical(const argument *arg) {
    if (is_none(&arg[3]))
        return frit_random_categorical(NULL, arg[0].array, arg[1].int32, SHAPE_OR_NONE(arg[2]), arg[4].array);
    if (is_none(&arg[2]))
        return frit_random_categorical_samples(NULL, arg[0].array, arg[1].int32, arg[3].integer,
                                               arg[4].array);
    return raise_error(PyExc_ValueError, "random.categorical", "takes shape or num_samples, but not both");
}

static frit_array *permutation(const argument *arg) {
    if (frit_ndim(arg[0].array)) return frit_random_permute(NULL, arg[0].array, arg[1].int32, arg[2].array);
    int64_t count = 0;
    if (!to_int("random.permutation", "x", arg[0].object, &count)) return NULL;
    return frit_random_permutation(NULL, count, arg[2].array);
}

const definition random_functions[] = {
    {"random.key", "seed: object", .record = key,
     .doc = "The key for a seed from 0 to 2**64 - 1: two uint32, the high half first."},
    {"random.seed", "seed: object", .call = seed,
     .doc = "Sets the global state to key(seed). It starts from the system's entropy."},
    {"random.split", "key: array, num: int = 2, " STREAM, .record = split,
     .doc = "num new keys, of shape (num, 2). Keys of shape (..., 2) each split, into (..., num, 2)."},
    {"_random_state", "", .call = state, .doc = "The global state's key."},
    {"_set_random_state", "key: array, /", .call = set_state, .doc = "Sets the global state's key."},
    {"random.uniform", "low: operand = 0, high: operand = 1, " TYPED KEY, .record = uniform,
     .doc = "Floats spread evenly from low up to but never high." SHAPE_DOC},
    {"random.normal", TYPED "loc: operand = None, scale: operand = None, " KEY, .record = normal,
     .doc = "Normal floats, with mean loc or 0 and standard deviation scale or 1.\n\n"
            "Each part of a complex number has half of the variance." SHAPE_DOC},
    {"random.truncated_normal", "lower: operand, upper: operand, " TYPED KEY, .record = truncated_normal,
     .doc = "Standard normal floats strictly between the bounds, which may be infinite or far out in a tail."
            "\n\nWhere upper is not above lower, the result is lower." SHAPE_DOC},
    {"random.multivariate_normal", "mean: array, cov: array, " TYPED KEY, .record = multivariate_normal,
     .doc =
         "Normal vectors along a last axis, for a mean of shape (..., n) and a cov of shape (..., n, n).\n\n"
         "cov is positive semi-definite. The leading axes of both and shape broadcast together." KEY_DOC},
    {"random.laplace", TYPED "loc: operand = 0.0, scale: operand = 1.0, " KEY, .record = laplace,
     .doc = "Floats with a density in proportion to exp(-abs(x - loc) / scale)." SHAPE_DOC},
    {"random.gumbel", TYPED KEY, .record = gumbel,
     .doc = "Floats with the distribution function exp(-exp(-x))." KEY_DOC},
    {"random.randint", "low: operand, high: operand, " TYPED KEY, .record = randint,
     .doc =
         "Each integer from low up to but without high with exactly the same chance; low if there are none."
         "\n\nThe dtype is by default the default integer, or a wider one if the bounds need it. Python "
         "numbers\nmust keep the range within the dtype, and arrays are clamped to it." SHAPE_DOC},
    {"random.bernoulli", "p: operand = 0.5, " SHAPED KEY, .record = bernoulli,
     .doc = "True with probability p." SHAPE_DOC},
    {"random.categorical", "logits: array, axis: int32 = -1, " SHAPED "num_samples: int = None, " KEY,
     .record = categorical,
     .doc = "uint32 positions along the axis, with chances in proportion to exp(logits).\n\n"
            "The other axes broadcast to shape, or get a last axis of num_samples." KEY_DOC},
    {"random.permutation", "x: operand, axis: int32 = 0, " KEY, .record = permutation,
     .doc = "The array x in random order along the axis; for an integer x, the uint32 below it." KEY_DOC},
    {0},
};
