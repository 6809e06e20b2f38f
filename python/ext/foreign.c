/* Copying from other libraries, by way of the buffer protocol. */
#include "convert.h"
#include "dtype.h"

_Static_assert(sizeof(Py_ssize_t) == sizeof(int64_t), "shapes and strides pass to Python as they are");

static frit_dtype sized_dtype(frit_kind kind, Py_ssize_t size) {
    for (frit_dtype dtype = 0; dtype < DTYPE_COUNT; dtype++)
        if (frit_dtype_kind(dtype) == kind && frit_dtype_size(dtype) == size) return dtype;
    return FRIT_AUTO;
}

static bool is_swapped(const char *format) {
    return format && (PY_LITTLE_ENDIAN ? format[0] == '>' || format[0] == '!' : format[0] == '<');
}

/* The item size decides the width, since that of a letter such as 'l' varies with the prefix. */
static frit_dtype format_dtype(const char *format, Py_ssize_t size) {
    if (!format) format = "B";
    if (format[0] && strchr("@=<>!^", format[0])) format++;
    if (!strcmp(format, "Zf") || !strcmp(format, "Zd")) return sized_dtype(FRIT_KIND_COMPLEX, size);
    if (strlen(format) != 1) return FRIT_AUTO;
    if (format[0] == 'B' && size == 2) return FRIT_BFLOAT16; /* as Frit and MLX export it */
    if (format[0] == '?') return sized_dtype(FRIT_KIND_BOOL, size);
    if (strchr("bhilqn", format[0])) return sized_dtype(FRIT_KIND_SIGNED, size);
    if (strchr("BHILQN", format[0])) return sized_dtype(FRIT_KIND_UNSIGNED, size);
    if (strchr("efd", format[0])) return sized_dtype(FRIT_KIND_FLOAT, size);
    return strchr("FD", format[0]) ? sized_dtype(FRIT_KIND_COMPLEX, size) : FRIT_AUTO;
}

/* Releases the view. */
static frit_array *copy_view(const char *op, Py_buffer *view, frit_dtype stored, frit_dtype dtype,
                             precision doubles) {
    fr_foreign source = {.data = view->buf,
                         .dtype = stored,
                         .ndim = view->ndim,
                         .shape = (const int64_t *)view->shape,
                         .byte_strides = (const int64_t *)view->strides,
                         .swapped = is_swapped(view->format)};
    frit_array *a = NULL;
    if (stored == FRIT_AUTO)
        raise_error(PyExc_TypeError, op, "no dtype matches the buffer format '%s'",
                    view->format ? view->format : "B");
    else
        a = checked(op,
                    fr_import(NULL, &source, dtype == FRIT_AUTO ? foreign_dtype(stored, doubles) : dtype));
    PyBuffer_Release(view);
    return a;
}

/* NumPy has no format for the types of ml_dtypes, but lends their memory if none is asked for. */
static frit_array *from_unformatted(const char *op, PyObject *object, frit_dtype dtype, precision doubles) {
    PyObject *described = PyObject_GetAttrString(object, "dtype");
    PyObject *name = described ? PyObject_Str(described) : NULL;
    Py_XDECREF(described);
    if (!name) return NULL;
    bool is_bfloat16 = PyUnicode_CompareWithASCIIString(name, "bfloat16") == 0;
    if (!is_bfloat16) raise_error(PyExc_TypeError, op, "no dtype matches %U", name);
    Py_DECREF(name);
    Py_buffer view;
    if (!is_bfloat16 || PyObject_GetBuffer(object, &view, PyBUF_STRIDES) < 0) return NULL;
    return copy_view(op, &view, view.itemsize == 2 ? FRIT_BFLOAT16 : FRIT_AUTO, dtype, doubles);
}

static frit_array *from_buffer(const char *op, PyObject *object, frit_dtype dtype, precision doubles) {
    if (!PyObject_CheckBuffer(object))
        return raise_error(PyExc_TypeError, op, "cannot make an array from %s", Py_TYPE(object)->tp_name);
    Py_buffer view;
    if (PyObject_GetBuffer(object, &view, PyBUF_RECORDS_RO) == 0)
        return copy_view(op, &view, format_dtype(view.format, view.itemsize), dtype, doubles);
    bool from_numpy = !strcmp(Py_TYPE(object)->tp_name, "numpy.ndarray");
    return from_numpy && caught(PyExc_ValueError) ? from_unformatted(op, object, dtype, doubles) : NULL;
}

/* What the object gives as its array, or else the object. */
static PyObject *unwrapped(PyObject *object) {
    static const char *const hooks[] = {"__mlx_array__", "__array__"};
    for (size_t i = 0; i < sizeof hooks / sizeof *hooks && !PyType_Check(object); i++) {
        PyObject *hook = PyObject_GetAttrString(object, hooks[i]);
        if (!hook && caught(PyExc_AttributeError)) continue;
        PyObject *inner = hook ? PyObject_CallNoArgs(hook) : NULL;
        Py_XDECREF(hook);
        return inner;
    }
    return Py_NewRef(object);
}

frit_array *from_foreign(const char *op, PyObject *object, frit_dtype dtype, precision doubles) {
    if (PyObject_CheckBuffer(object)) {
        Py_buffer view;
        if (PyObject_GetBuffer(object, &view, PyBUF_RECORDS_RO) == 0) {
            frit_dtype stored = format_dtype(view.format, view.itemsize);
            /* A NumPy scalar that has no format poses as a row of bytes. Its __array__ tells the truth. */
            if (stored != FRIT_UINT8 || view.ndim != 1) return copy_view(op, &view, stored, dtype, doubles);
            PyBuffer_Release(&view);
        } else if (!caught(PyExc_Exception)) {
            return NULL;
        }
    }
    PyObject *inner = unwrapped(object);
    if (!inner) return NULL;
    frit_array *a = (is_handle(inner) ? to_array : from_buffer)(op, inner, dtype, doubles);
    Py_DECREF(inner);
    return a;
}
