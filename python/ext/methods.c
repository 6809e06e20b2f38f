/* The array's methods that record an operation. */
#include "function.h"

static const char *const plain[] = {
    "abs",        "astype", "cos",   "exp", "flatten", "log",    "log10",   "log1p",    "log2", "moveaxis",
    "reciprocal", "round",  "rsqrt", "sin", "sqrt",    "square", "squeeze", "swapaxes", NULL,
};

/* np.mean(a) and its kin call the method of the same name, and pass out=None. */
static const char *const reductions[] = {
    "all", "any", "argmax", "argmin", "max", "mean", "min", "prod", "std", "sum", "var", NULL,
};

static frit_array *reshape(const argument *arg) { return frit_reshape(NULL, arg[0].array, SHAPE_OF(arg[1])); }

static frit_array *transpose(const argument *arg) {
    return frit_transpose(NULL, arg[0].array, AXES_OF(arg[1]));
}

static const definition variadic[] = {
    {"reshape", "self: array, /, *shape: shape, " STREAM, .record = reshape,
     .doc = "The same elements in another shape, given as a sequence or as ints. One extent may be -1."},
    {"transpose", "self: array, /, *axes: axes?, " STREAM, .record = transpose,
     .doc = "The array with its axes in this order, given as a sequence or as ints; by default, reversed."},
    {0},
};

static bool add_method(PyObject *module, const char *name, const char *function_name, const char *keywords) {
    PyObject *function = PyObject_GetAttrString(module, function_name);
    bool ok = function && add_function_as_method(&ArrayType, name, function, keywords);
    Py_XDECREF(function);
    return ok;
}

bool add_array_methods(PyObject *module) {
    for (const char *const *name = plain; *name; name++)
        if (!add_method(module, *name, *name, NULL)) return false;
    for (const char *const *name = reductions; *name; name++)
        if (!add_method(module, *name, *name, "out: none = None")) return false;
    return add_method(module, "conj", "conjugate", NULL) && add_methods(&ArrayType, variadic);
}
