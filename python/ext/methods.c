/* The array's methods that record an operation and have no row among the functions. */
#include "function.h"

static const char *const elementwise[] = {
    "abs",        "cos",   "exp", "log",  "log10",  "log1p", "log2",
    "reciprocal", "rsqrt", "sin", "sqrt", "square", NULL,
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

static bool add_method(PyObject *module, const char *name, const char *function_name) {
    PyObject *function = PyObject_GetAttrString(module, function_name);
    bool ok = function && add_function_as_method(name, function);
    Py_XDECREF(function);
    return ok;
}

bool add_array_methods(PyObject *module) {
    for (const char *const *name = elementwise; *name; name++)
        if (!add_method(module, *name, *name)) return false;
    return add_method(module, "conj", "conjugate") && add_methods(&ArrayType, variadic);
}
