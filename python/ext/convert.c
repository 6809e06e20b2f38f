#include "convert.h"

frit_array *to_array(const char *op, PyObject *object, frit_dtype dtype, precision doubles) {
    if (is_handle(object)) {
        frit_array *a = hold(object);
        if (dtype == FRIT_AUTO) return a;
        frit_array *cast = frit_astype(NULL, a, dtype);
        frit_release(a);
        return checked(op, cast);
    }
    if (is_number(object) || PyList_Check(object) || PyTuple_Check(object))
        return from_nested(op, object, dtype, doubles);
    if (!PyRange_Check(object)) return from_foreign(op, object, dtype, doubles);
    PyObject *list = PySequence_List(object);
    frit_array *a = list ? from_nested(op, list, dtype, doubles) : NULL;
    Py_XDECREF(list);
    return a;
}

frit_array *to_operand(const char *op, PyObject *object, frit_dtype dtype, precision doubles) {
    if (is_number(object)) return checked(op, fr_weak(NULL, to_number(object)));
    return to_array(op, object, dtype, doubles);
}

frit_array *to_indices(const char *op, PyObject *object) {
    frit_array *a = to_array(op, object, FRIT_AUTO, NARROW_DOUBLES);
    if (!a || frit_size(a) > 0 || is_handle(object) || PyObject_CheckBuffer(object)) return a;
    frit_array *integers = frit_astype(NULL, a, FRIT_INT64);
    frit_release(a);
    return checked(op, integers);
}

bool is_operand(PyObject *object) {
    if (is_number(object) || is_handle(object) || PyList_Check(object) || PyTuple_Check(object)) return true;
    if (object == Py_None || PyUnicode_Check(object) || PyBytes_Check(object)) return false;
    /* The name spares NumPy's own types the slower lookup below. */
    if (PyObject_CheckBuffer(object) && strncmp(Py_TYPE(object)->tp_name, "numpy.", 6) == 0) return true;
    /* Containers such as a pandas Series or a masked array have NumPy's protocols too, but operators of their
     * own that know better. */
    PyObject *type = (PyObject *)Py_TYPE(object);
    if (!PyObject_CheckBuffer(object)) return PyObject_HasAttrString(type, "__mlx_array__");
    return PyObject_HasAttrString(type, "__array_interface__") && !PyObject_HasAttrString(type, "mask");
}

precision precision_beside(PyObject *object) {
    frit_dtype dtype = is_handle(object) ? frit_dtype_of(peek(object)) : FRIT_AUTO;
    return dtype == FRIT_FLOAT64 || dtype == FRIT_COMPLEX128 ? KEEP_ALL_DOUBLES : NARROW_DOUBLES;
}

frit_dtype foreign_dtype(frit_dtype dtype, precision doubles) {
    if (doubles != NARROW_DOUBLES) return dtype;
    if (dtype == FRIT_FLOAT64) return frit_default_float();
    return dtype == FRIT_COMPLEX128 ? frit_default_complex() : dtype;
}

void array_list_open(array_list *list) {
    list->items = list->first_items;
    list->count = 0;
    list->capacity = INLINE_ARRAYS;
}

static bool array_list_grow(array_list *list) {
    if (list->capacity > INT32_MAX / 2) return false;
    frit_array **items = PyMem_New(frit_array *, 2 * (size_t)list->capacity);
    if (!items) return false;
    memcpy(items, list->items, list->count * sizeof(frit_array *));
    if (list->items != list->first_items) PyMem_Free(list->items);
    list->items = items;
    list->capacity *= 2;
    return true;
}

bool array_list_take(array_list *list, frit_array *a) {
    if (!a) return false;
    if (list->count == list->capacity && !array_list_grow(list)) {
        frit_release(a);
        PyErr_NoMemory();
        return false;
    }
    list->items[list->count++] = a;
    return true;
}

void array_list_close(array_list *list) {
    for (int32_t i = 0; i < list->count; i++) frit_release(list->items[i]);
    if (list->items != list->first_items) PyMem_Free(list->items);
}
