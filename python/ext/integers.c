/* Integer arguments: counts, axes and shapes. */
#include "signature.h"

/* Sets `overflow` to the sign of what is past 64 bits. */
static bool read_int(const char *op, const char *what, PyObject *object, int64_t *value, int *overflow) {
    if (!PyLong_Check(object) && !PyIndex_Check(object))
        return raise_error(PyExc_TypeError, op, "%s takes integers, not %s", what, Py_TYPE(object)->tp_name);
    *value = PyLong_AsLongLongAndOverflow(object, overflow);
    return *value != -1 || !PyErr_Occurred();
}

bool to_int(const char *op, const char *what, PyObject *object, int64_t *value) {
    int overflow = 0;
    if (!read_int(op, what, object, value, &overflow)) return false;
    if (overflow) raise_error(ScalarOverflowError, op, "%s does not fit 64 bits", what);
    return !overflow;
}

bool to_offset(const char *op, const char *what, PyObject *object, int64_t *clamped) {
    int overflow = 0;
    if (!read_int(op, what, object, clamped, &overflow)) return false;
    if (overflow) *clamped = overflow * INT64_MAX;
    return true;
}

bool to_int32(const char *op, const char *what, PyObject *object, int32_t *clamped) {
    int64_t value = 0;
    if (!to_offset(op, what, object, &value)) return false;
    *clamped = (int32_t)Py_MAX(-INT32_MAX, Py_MIN(value, INT32_MAX));
    return true;
}

static bool fits_rank(const char *op, const char *what, Py_ssize_t count) {
    if (count > FRIT_MAX_RANK)
        raise_error(PyExc_ValueError, op, "%s has %zd entries, but arrays have at most %d axes", what, count,
                    FRIT_MAX_RANK);
    return count <= FRIT_MAX_RANK;
}

/* The entries of a sequence, or a lone object, in a tuple, where no __index__ can change them. */
static PyObject *entries(const char *op, const char *what, PyObject *object) {
    if (!PySequence_Check(object)) return PyTuple_Pack(1, object);
    Py_ssize_t count = PySequence_Size(object);
    /* An array without axes has no length, and stands for an int. */
    if (count < 0) return caught(PyExc_TypeError) ? PyTuple_Pack(1, object) : NULL;
    PyObject *tuple = fits_rank(op, what, count) ? PySequence_Tuple(object) : NULL;
    if (tuple && !fits_rank(op, what, PyTuple_GET_SIZE(tuple))) Py_CLEAR(tuple);
    return tuple;
}

bool to_shape(const char *op, const char *what, PyObject *object, shape_argument *shape) {
    shape->count = 1;
    if (PyLong_Check(object)) return to_int(op, what, object, shape->items);
    PyObject *tuple = entries(op, what, object);
    if (!tuple) return false;
    shape->count = (int32_t)PyTuple_GET_SIZE(tuple);
    bool ok = true;
    for (int32_t i = 0; ok && i < shape->count; i++)
        ok = to_int(op, what, PyTuple_GET_ITEM(tuple, i), &shape->items[i]);
    Py_DECREF(tuple);
    return ok;
}

bool to_axes(const char *op, const char *what, PyObject *object, axes_argument *axes) {
    axes->count = 1;
    if (PyLong_Check(object)) return to_int32(op, what, object, axes->items);
    PyObject *tuple = entries(op, what, object);
    if (!tuple) return false;
    axes->count = (int32_t)PyTuple_GET_SIZE(tuple);
    bool ok = true;
    for (int32_t i = 0; ok && i < axes->count; i++)
        ok = to_int32(op, what, PyTuple_GET_ITEM(tuple, i), &axes->items[i]);
    Py_DECREF(tuple);
    return ok;
}
