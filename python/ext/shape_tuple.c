/* The type of array.shape: a tuple that also equals the same list. */
#include "array.h"

static PyObject *plain_tuple(PyObject *self) { return PyTuple_GetSlice(self, 0, PyTuple_GET_SIZE(self)); }

static PyObject *shape_compare(PyObject *self, PyObject *other, int comparison) {
    if (!PyList_Check(other) || (comparison != Py_EQ && comparison != Py_NE))
        return PyTuple_Type.tp_richcompare(self, other, comparison);
    PyObject *tuple = PyList_AsTuple(other);
    PyObject *result = tuple ? PyTuple_Type.tp_richcompare(self, tuple, comparison) : NULL;
    Py_XDECREF(tuple);
    return result;
}

/* From Python 3.14 a tuple caches its hash in a field that only its own constructors set. */
static Py_hash_t shape_hash(PyObject *self) {
    PyObject *tuple = plain_tuple(self);
    Py_hash_t hash = tuple ? PyObject_Hash(tuple) : -1;
    Py_XDECREF(tuple);
    return hash;
}

static PyObject *shape_reduce(PyObject *self, PyObject *Py_UNUSED(none)) {
    return Py_BuildValue("O(N)", &PyTuple_Type, plain_tuple(self));
}

static PyMethodDef shape_methods[] = {
    {"__reduce__", shape_reduce, METH_NOARGS, "__reduce__($self, /)\n--\n\nPickles as a plain tuple."},
    {0},
};

static PyTypeObject ShapeType = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "frit._core.Shape",
    .tp_doc = "A tuple that also equals the same list.",
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_richcompare = shape_compare,
    .tp_hash = shape_hash,
    .tp_methods = shape_methods,
};

static PyObject *filled(PyObject *tuple, const int64_t *items) {
    for (Py_ssize_t i = 0; tuple && i < PyTuple_GET_SIZE(tuple); i++) {
        PyObject *item = PyLong_FromLongLong(items[i]);
        PyTuple_SET_ITEM(tuple, i, item);
        if (!item) Py_CLEAR(tuple);
    }
    return tuple;
}

PyObject *shape_tuple(const frit_array *a) {
    return filled(ShapeType.tp_alloc(&ShapeType, frit_ndim(a)), frit_shape(a));
}
PyObject *int_tuple(const int64_t *items, int32_t count) { return filled(PyTuple_New(count), items); }

bool add_shape_type(PyObject *module) {
    ShapeType.tp_base = &PyTuple_Type;
    return PyModule_AddType(module, &ShapeType) == 0;
}
