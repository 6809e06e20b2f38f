/* Sums of products over axes. */
#include "../function.h"

#define PAIR "a: array, b: array, /, "
#define OBSERVED_DOC                                                                                         \
    "\n\nEach row is a variable, or without rowvar each column; a vector is one. y holds further variables."

static frit_array *inner(const argument *arg) { return frit_inner(NULL, arg[0].array, arg[1].array); }
static frit_array *dot(const argument *arg) { return frit_dot(NULL, arg[0].array, arg[1].array); }
static frit_array *outer(const argument *arg) { return frit_outer(NULL, arg[0].array, arg[1].array); }
static frit_array *kron(const argument *arg) { return frit_kron(NULL, arg[0].array, arg[1].array); }
static frit_array *einsum(const argument *arg) { return frit_einsum(NULL, arg[0].text, ARRAYS_OF(arg[1])); }
static frit_array *vecdot(const argument *arg) {
    return frit_vecdot(NULL, arg[0].array, arg[1].array, arg[2].int32);
}

static bool to_axis_pairs(const char *op, PyObject *object, axes_argument axes[2]) {
    if (PyTuple_Check(object) || PyList_Check(object)) {
        PyObject *pair = PySequence_Tuple(object);
        if (pair && PyTuple_GET_SIZE(pair) != 2) {
            raise_error(PyExc_ValueError, op, "axes must be an int or two sequences, not %zd",
                        PyTuple_GET_SIZE(pair));
            Py_CLEAR(pair);
        }
        bool ok = pair && to_axes(op, "axes", PyTuple_GET_ITEM(pair, 0), &axes[0]) &&
                  to_axes(op, "axes", PyTuple_GET_ITEM(pair, 1), &axes[1]);
        Py_XDECREF(pair);
        return ok;
    }
    int32_t count;
    if (!to_int32(op, "axes", object, &count)) return false;
    if (count < 0 || count > FRIT_MAX_RANK)
        return raise_error(PyExc_ValueError, op, "cannot sum over %R axes", object);
    axes[0].count = axes[1].count = count;
    for (int32_t i = 0; i < count; i++) {
        axes[0].items[i] = i - count;
        axes[1].items[i] = i;
    }
    return true;
}

static frit_array *tensordot(const argument *arg) {
    axes_argument axes[2] = {0};
    if (!to_axis_pairs("tensordot", arg[2].object, axes)) return NULL;
    return frit_tensordot(NULL, arg[0].array, arg[1].array, axes[0].items, axes[0].count, axes[1].items,
                          axes[1].count);
}

static PyObject *path_list(const int32_t *pairs, int32_t steps) {
    if (!steps) return Py_BuildValue("[(i)]", 0);
    PyObject *path = PyList_New(steps);
    for (int32_t step = 0; path && step < steps; step++, pairs += 2) {
        PyObject *pair = Py_BuildValue("(ii)", pairs[0], pairs[1]);
        PyList_SET_ITEM(path, step, pair);
        if (!pair) Py_CLEAR(path);
    }
    return path;
}

static PyObject *einsum_path(const argument *arg) {
    int32_t count = arg[1].arrays.count, *pairs = PyMem_New(int32_t, 2 * (size_t)count);
    if (!pairs) return PyErr_NoMemory();
    double costs[2];
    PyObject *path = succeeded(frit_einsum_path(arg[0].text, ARRAYS_OF(arg[1]), pairs, costs))
                         ? path_list(pairs, count - 1)
                         : NULL;
    PyMem_Free(pairs);
    if (!path) return NULL;
    char text[128];
    PyOS_snprintf(text, sizeof text,
                  "Multiplications in one loop: %.15g\nMultiplications in this order: %.15g\n", costs[0],
                  costs[1]);
    return Py_BuildValue("(NN)", path, PyUnicode_FromFormat("Contraction: %s\n%s", arg[0].text, text));
}

static frit_array *cov(const argument *arg) {
    double correction = is_none(&arg[4]) ? !arg[3].flag : arg[4].real;
    return frit_cov(NULL, arg[0].array, arg[1].array, arg[2].flag, correction, arg[5].array, arg[6].array);
}

static frit_array *corrcoef(const argument *arg) {
    return frit_corrcoef(NULL, arg[0].array, arg[1].array, arg[2].flag);
}

static frit_array *gather_mm(const argument *arg) {
    return frit_gather_mm(NULL, arg[0].array, arg[1].array, arg[2].array, arg[3].array);
}

static frit_array *block_masked_mm(const argument *arg) {
    return frit_block_masked_mm(NULL, arg[0].array, arg[1].array, arg[2].integer, arg[3].array, arg[4].array,
                                arg[5].array);
}

static frit_array *segmented_mm(const argument *arg) {
    return frit_segmented_mm(NULL, arg[0].array, arg[1].array, arg[2].array);
}

const definition contraction_functions[] = {
    {"tensordot", PAIR "axes: object = 2, *, " STREAM, .record = tensordot,
     .doc = "Sums products over the last axes of a and as many first ones of b, or over a pair of sequences "
            "of axes.\n\n"
            "The other axes of a come first in the result, then those of b."},
    {"vecdot", PAIR "axis: int32 = -1, *, " STREAM, .record = vecdot,
     .doc = "The sum of conj(a) * b along an axis. The other axes broadcast."},
    {"inner", "a: operand, b: operand, /, *, " STREAM, .record = inner,
     .doc = "tensordot over the last axis of each. An operand without axes just multiplies."},
    {"dot", "a: operand, b: operand, /, *, " STREAM, .record = dot, .method = true,
     .doc = "tensordot over the last axis of a, and the last but one of b or its only one.\n\n"
            "An operand without axes just multiplies."},
    {"outer", PAIR "*, " STREAM, .record = outer,
     .doc = "The matrix of each element of a times each of b, both flattened."},
    {"kron", "a: array, b: array, *, " STREAM, .record = kron,
     .doc = "The Kronecker product: a block for each element of a, which is that element times b."},
    {"einsum", "subscripts: str, *operands: arrays, optimize: object = True, " STREAM, .record = einsum,
     .doc = "Einstein summation, such as einsum('bij,bjk->bik', a, b).\n\n"
            "A letter that repeats in one operand takes a diagonal, '...' stands for unnamed axes, and "
            "extents of 1\n"
            "broadcast. Without '->' the result has the unnamed axes and then the letters that occur once, "
            "sorted.\n"
            "A cheap order of products is always chosen, so NumPy's optimize is accepted and ignored."},
    {"einsum_path", "subscripts: str, *operands: arrays", .call = einsum_path,
     .doc =
         "The order that einsum takes, and a description of its cost.\n\n"
         "Each step is a pair of positions; those operands leave the list, and their product joins its end."},
    {"cov",
     "m: array, y: array = None, rowvar: bool = True, bias: bool = False, ddof: float = None, "
     "fweights: array = None, aweights: array = None, *, " STREAM,
     .record = cov,
     .doc =
         "The matrix of covariances." OBSERVED_DOC
         "\nThe divisor is the number of observations less ddof, which is by default 1, or with bias 0.\n"
         "fweights says how often each was made and aweights how much it counts; neither may be negative."},
    {"corrcoef", "x: array, y: array = None, rowvar: bool = True, *, " STREAM, .record = corrcoef,
     .doc = "The matrix of Pearson's correlation coefficients." OBSERVED_DOC},
    {"gather_mm",
     PAIR
     "lhs_indices: indices = None, rhs_indices: indices = None, *, sorted_indices: bool = False, " STREAM,
     .record = gather_mm,
     .doc =
         "matmul of the matrices of a and b that the indices pick, counting over all leading axes.\n\n"
         "The indices broadcast, and None picks each matrix in its place. sorted_indices changes nothing."},
    {"block_masked_mm",
     PAIR "block_size: int = 64, mask_out: array = None, mask_lhs: array = None, mask_rhs: array = None, "
          "*, " STREAM,
     .record = block_masked_mm,
     .doc = "matmul with masks on the result, a and b, which have an element for each square block.\n\n"
            "A bool mask clears the blocks where it is false, and any other multiplies."},
    {"segmented_mm", PAIR "segments: indices, *, " STREAM, .record = segmented_mm,
     .doc = "a[:, start:stop] @ b[start:stop] for each pair in the last axis of segments, which is evaluated "
            "at once."},
    {0},
};
