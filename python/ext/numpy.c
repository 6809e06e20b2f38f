/* NumPy's protocols. What needs NumPy itself is in frit/_numpy.py. */
#include "interchange.h"

PyObject *call_in_module(const char *module, const char *function, const char *format, ...) {
    va_list values;
    va_start(values, format);
    PyObject *arguments = Py_VaBuildValue(format, values);
    va_end(values);
    PyObject *found = arguments ? PyImport_ImportModule(module) : NULL;
    if (found) Py_SETREF(found, PyObject_GetAttrString(found, function));
    if (found) Py_SETREF(found, PyObject_CallObject(found, arguments));
    Py_XDECREF(arguments);
    return found;
}

static PyObject *to_numpy(const argument *arg) {
    return call_in_module("frit._numpy", "to_numpy", "OOO", arg[0].object, arg[1].object, arg[2].object);
}

/* Without an address, the consumer takes the array's buffer, which keeps the memory alive as no address can.
 */
static PyObject *get_interface(PyObject *self, void *Py_UNUSED(closure)) {
    frit_array *a = hold(self);
    frit_dtype dtype = frit_dtype_of(a);
    int size = frit_dtype_size(dtype), kind = dtype == FRIT_BFLOAT16 ? 'V' : "biufc"[frit_dtype_kind(dtype)];
    PyObject *type = PyUnicode_FromFormat("%c%c%d",
                                          size == 1          ? '|'
                                          : PY_LITTLE_ENDIAN ? '<'
                                                             : '>',
                                          kind, size);
    PyObject *interface = Py_BuildValue("{si sN sN sO sO}", "version", 3, "shape", shape_tuple(a), "typestr",
                                        type, "strides", Py_None, "data", Py_None);
    frit_release(a);
    return interface;
}

static PyObject *raise_to(PyObject *base, PyObject *exponent) {
    return array_number_slots.nb_power(base, exponent, Py_None);
}

/* `left OP right` for the ufunc through which NumPy does that operator; NotImplemented for any other. */
static PyObject *operate(PyObject *name, PyObject *left, PyObject *right) {
    const PyNumberMethods *slots = &array_number_slots;
    const struct {
        const char *name;
        binaryfunc apply;
        int reflected_comparison;
    } operators[] = {
        {"multiply", slots->nb_multiply, 0},
        {"add", slots->nb_add, 0},
        {"subtract", slots->nb_subtract, 0},
        {"divide", slots->nb_true_divide, 0},
        {"matmul", slots->nb_matrix_multiply, 0},
        {"power", raise_to, 0},
        {"floor_divide", slots->nb_floor_divide, 0},
        {"remainder", slots->nb_remainder, 0},
        {"divmod", slots->nb_divmod, 0},
        {"bitwise_and", slots->nb_and, 0},
        {"bitwise_or", slots->nb_or, 0},
        {"bitwise_xor", slots->nb_xor, 0},
        {"left_shift", slots->nb_lshift, 0},
        {"right_shift", slots->nb_rshift, 0},
        {"less", NULL, Py_GT},
        {"less_equal", NULL, Py_GE},
        {"greater", NULL, Py_LT},
        {"greater_equal", NULL, Py_LE},
        {"equal", NULL, Py_EQ},
        {"not_equal", NULL, Py_NE},
    };
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++) {
        if (PyUnicode_CompareWithASCIIString(name, operators[i].name) != 0) continue;
        return operators[i].apply ? operators[i].apply(left, right)
                                  : array_compare(right, left, operators[i].reflected_comparison);
    }
    Py_RETURN_NOTIMPLEMENTED;
}

/* The arguments are the ufunc, its method and the inputs. `n + a` arrives here as numpy.add(n, a). */
static PyObject *try_as_operator(PyObject *self, PyObject *args) {
    PyObject **arg = PySequence_Fast_ITEMS(args);
    if (PyTuple_GET_SIZE(args) != 4 || arg[3] != self || is_handle(arg[2]) || !PyObject_CheckBuffer(arg[2]) ||
        !PyUnicode_Check(arg[1]) || PyUnicode_CompareWithASCIIString(arg[1], "__call__") != 0)
        Py_RETURN_NOTIMPLEMENTED;
    PyObject *name = PyObject_GetAttrString(arg[0], "__name__");
    if (name)
        Py_SETREF(name, PyUnicode_Check(name) ? operate(name, arg[2], self) : Py_NewRef(Py_NotImplemented));
    return name;
}

/* Yielding by __array_priority__ would be simpler, but then `n += a` would leave n's memory as it was. */
static PyObject *apply_ufunc(PyObject *self, PyObject *args, PyObject *keywords) {
    if (!keywords || !PyDict_GET_SIZE(keywords)) {
        PyObject *result = try_as_operator(self, args);
        /* NumPy can add an array to what Frit has no dtype for, such as a date. */
        if (result ? result != Py_NotImplemented : !caught(PyExc_TypeError)) return result;
        Py_XDECREF(result);
    }
    return call_in_module("frit._numpy", "apply_ufunc", "OO", args, keywords ? keywords : Py_None);
}

static PyObject *apply_function(const argument *arg) {
    return call_in_module("frit._numpy", "apply_function", "OOOO", arg[1].object, arg[2].object,
                          arg[3].object, arg[4].object);
}

static const definition methods[] = {
    {"__array_function__", "self: object, func: object, types: object, args: object, kwargs: object, /",
     .call = apply_function, .doc = "Runs a NumPy function on NumPy views, so that it gives NumPy's result."},
    {"__array__", "self: object, /, dtype: object = None, copy: object = None", .call = to_numpy,
     .doc = "A NumPy array, sharing memory where it can. bfloat16 takes its NumPy dtype from ml_dtypes."},
    {0},
};

bool add_numpy_methods(void) {
    static PyGetSetDef interface = {
        "__array_interface__", get_interface, NULL,
        "The shape and type, as NumPy describes them. The memory comes by the buffer protocol.", NULL};
    static PyMethodDef ufunc = {
        "__array_ufunc__", (PyCFunction)(void (*)(void))apply_ufunc, METH_VARARGS | METH_KEYWORDS,
        "__array_ufunc__($self, ufunc, method, /, *inputs, **kwargs)\n--\n\n"
        "Runs a ufunc on NumPy views. An operator with a NumPy array on the left gives a Frit array."};
    return add_methods(&ArrayType, methods) &&
           set_type_attribute(&ArrayType, interface.name, PyDescr_NewGetSet(&ArrayType, &interface)) &&
           set_type_attribute(&ArrayType, ufunc.ml_name, PyDescr_NewMethod(&ArrayType, &ufunc));
}
