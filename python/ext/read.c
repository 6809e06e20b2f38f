/* Arrays as Python numbers, lists and text. All of these evaluate. */
#include "convert.h"

static PyObject *only_element(const char *op, PyObject *self) {
    frit_array *a = hold(self);
    PyObject *number = NULL;
    double element[2];
    if (frit_size(a) != 1) {
        PyObject *shape = shape_tuple(a);
        if (shape) raise_error(PyExc_ValueError, op, "needs an array of one element, not of shape %R", shape);
        Py_XDECREF(shape);
    } else if (succeeded(frit_read(a, element, sizeof element))) {
        number = from_number(fr_number_load(element, frit_dtype_of(a)));
    }
    frit_release(a);
    return number;
}

static PyObject *element_as(const char *op, PyObject *self, PyTypeObject *type) {
    PyObject *number = only_element(op, self);
    if (!number || Py_IS_TYPE(number, type)) return number;
    PyObject *converted = PyComplex_Check(number) && type != &PyBool_Type
                              ? raise_error(PyExc_TypeError, op, "the array is complex; take its real part")
                              : PyObject_CallOneArg((PyObject *)type, number);
    Py_DECREF(number);
    return converted;
}

PyObject *array_item(PyObject *self, PyObject *Py_UNUSED(none)) { return only_element("item", self); }
PyObject *array_int(PyObject *self) { return element_as("int", self, &PyLong_Type); }
PyObject *array_float(PyObject *self) { return element_as("float", self, &PyFloat_Type); }

PyObject *array_complex(PyObject *self, PyObject *Py_UNUSED(none)) {
    return element_as("complex", self, &PyComplex_Type);
}

int array_bool(PyObject *self) {
    PyObject *truth = element_as("bool", self, &PyBool_Type);
    int result = truth ? truth == Py_True : -1;
    Py_XDECREF(truth);
    return result;
}

PyObject *array_index(PyObject *self) {
    frit_kind kind = frit_dtype_kind(frit_dtype_of(peek(self)));
    if (frit_ndim(peek(self)) == 0 && (kind == FRIT_KIND_SIGNED || kind == FRIT_KIND_UNSIGNED))
        return only_element("index", self);
    return raise_error(PyExc_TypeError, "index", "only an integer array without axes can stand for an int");
}

/* Reads row-major elements from `*next` on, and moves it past them. */
static PyObject *nested_list(const char **next, frit_dtype dtype, const int64_t *shape, int32_t ndim) {
    if (ndim == 0) {
        fr_number number = fr_number_load(*next, dtype);
        *next += frit_dtype_size(dtype);
        return from_number(number);
    }
    PyObject *list = PyList_New(shape[0]);
    for (int64_t i = 0; list && i < shape[0]; i++) {
        PyObject *item = nested_list(next, dtype, shape + 1, ndim - 1);
        PyList_SET_ITEM(list, i, item);
        if (!item) Py_CLEAR(list);
    }
    return list;
}

PyObject *array_tolist(PyObject *self, PyObject *Py_UNUSED(none)) {
    frit_array *a = hold(self);
    size_t size = frit_size(a), itemsize = frit_dtype_size(frit_dtype_of(a));
    char *elements = PyMem_Calloc(size, itemsize);
    const char *next = elements;
    PyObject *list = NULL;
    if (!elements)
        raise_error(PyExc_MemoryError, "tolist", "no memory for %zu elements", size);
    else if (succeeded(frit_read(a, elements, size * itemsize)))
        list = nested_list(&next, frit_dtype_of(a), frit_shape(a), frit_ndim(a));
    PyMem_Free(elements);
    frit_release(a);
    return list;
}

PyObject *written_text(text_writer *write, void *subject) {
    for (size_t capacity = 4096;;) {
        char *text = PyMem_Malloc(capacity);
        if (!text) return PyErr_NoMemory();
        int64_t length = write(subject, text, capacity);
        bool fits = length >= 0 && (size_t)length < capacity;
        PyObject *result = fits ? PyUnicode_FromStringAndSize(text, length) : NULL;
        PyMem_Free(text);
        if (fits) return result;
        if (length < 0) return raise_status(NULL, FRIT_ERROR_MEMORY, frit_message(NULL));
        capacity = length + 1;
    }
}

static int64_t write_array(void *a, char *text, size_t capacity) { return frit_format(a, text, capacity); }

PyObject *array_repr(PyObject *self) {
    frit_array *a = hold(self);
    PyObject *text = succeeded(frit_eval(&a, 1)) ? written_text(write_array, a) : NULL;
    frit_release(a);
    return text;
}

PyObject *array_format(PyObject *self, PyObject *spec) {
    if (!PyUnicode_Check(spec)) return raise_wrong_type("format", "the specification", "a str", spec);
    if (frit_ndim(peek(self)) > 0) {
        if (PyUnicode_GET_LENGTH(spec) == 0) return PyObject_Str(self);
        return raise_error(PyExc_TypeError, "format", "%R needs an array without axes", spec);
    }
    PyObject *number = only_element("format", self);
    PyObject *text = number ? PyObject_Format(number, spec) : NULL;
    Py_XDECREF(number);
    return text;
}
