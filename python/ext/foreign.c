/* Copying or sharing the arrays of other libraries. */
#include "dtype.h"
#include "interchange.h"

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

void release_with_python(void (*release)(void *), void *context) {
    if (!Py_IsInitialized()) return;
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    release(context);
    PyErr_Restore(type, value, traceback);
    PyGILState_Release(gil);
}

static void close_now(void *context) {
    foreign_buffer *buffer = context;
    PyBuffer_Release(&buffer->view);
    PyMem_Free(buffer);
}

void close_buffer(void *buffer) { release_with_python(close_now, buffer); }

/* NumPy has no format for the types of ml_dtypes, but lends their memory if none is asked for. */
static bool get_bfloat16_view(const char *op, PyObject *object, Py_buffer *view) {
    PyObject *described = PyObject_GetAttrString(object, "dtype");
    PyObject *name = described ? PyObject_Str(described) : NULL;
    Py_XDECREF(described);
    if (!name) return false;
    bool is_bfloat16 = PyUnicode_CompareWithASCIIString(name, "bfloat16") == 0;
    if (!is_bfloat16) raise_error(PyExc_TypeError, op, "no dtype matches %U", name);
    Py_DECREF(name);
    return is_bfloat16 && PyObject_GetBuffer(object, view, PyBUF_STRIDES) == 0;
}

static bool get_view(const char *op, PyObject *object, Py_buffer *view) {
    if (!PyObject_CheckBuffer(object))
        return raise_error(PyExc_TypeError, op, "cannot make an array from %s", Py_TYPE(object)->tp_name);
    if (PyObject_GetBuffer(object, view, PyBUF_RECORDS_RO) == 0) return true;
    bool from_numpy = !strcmp(Py_TYPE(object)->tp_name, "numpy.ndarray");
    return from_numpy && caught(PyExc_ValueError) && get_bfloat16_view(op, object, view);
}

foreign_buffer *open_buffer(const char *op, PyObject *object) {
    foreign_buffer *buffer = PyMem_Malloc(sizeof *buffer);
    if (!buffer) PyErr_NoMemory();
    if (!buffer || !get_view(op, object, &buffer->view)) {
        PyMem_Free(buffer);
        return NULL;
    }
    const Py_buffer *view = &buffer->view;
    buffer->elements = (fr_foreign){.data = view->buf,
                                    .dtype = format_dtype(view->format, view->itemsize),
                                    .ndim = view->ndim,
                                    .shape = (const int64_t *)view->shape,
                                    .byte_strides = (const int64_t *)view->strides,
                                    .swapped = is_swapped(view->format) && view->itemsize > 1};
    if (buffer->elements.dtype != FRIT_AUTO) return buffer;
    raise_error(PyExc_TypeError, op, "no dtype matches the buffer format '%s'",
                view->format ? view->format : "B");
    close_now(buffer);
    return NULL;
}

foreign_buffer *open_bytes(const char *op, PyObject *object) {
    if (!PyObject_CheckBuffer(object)) return raise_wrong_type(op, "the data", "a buffer", object);
    foreign_buffer *buffer = PyMem_Malloc(sizeof *buffer);
    if (!buffer) PyErr_NoMemory();
    if (buffer && PyObject_GetBuffer(object, &buffer->view, PyBUF_SIMPLE) == 0) return buffer;
    PyMem_Free(buffer);
    return NULL;
}

frit_array *copy_buffer(const char *op, foreign_buffer *buffer, frit_dtype dtype) {
    frit_array *a = fr_import(NULL, &buffer->elements, dtype);
    close_now(buffer);
    return checked(op, a);
}

frit_array *share_buffer(const char *op, foreign_buffer *buffer) {
    const fr_foreign *e = &buffer->elements;
    if (e->swapped) {
        close_now(buffer);
        return raise_error(PyExc_ValueError, op, "memory in the other byte order needs a copy");
    }
    frit_wrap_flags flags = buffer->view.readonly ? FRIT_WRAP_READ_ONLY : FRIT_WRAP_WRITABLE;
    return checked(op, frit_wrap(NULL, e->data, e->shape, e->ndim, e->byte_strides, e->dtype, flags,
                                 close_buffer, buffer));
}

static bool offers(PyObject *object, const char *protocol) {
    return !PyType_Check(object) && PyObject_HasAttrString(object, protocol);
}

/* A NumPy scalar that has no format poses as a row of bytes. Its __array__ tells the truth. */
static bool poses_as_bytes(PyObject *object, const foreign_buffer *buffer) {
    return buffer->elements.dtype == FRIT_UINT8 && buffer->view.ndim == 1 && !PySequence_Check(object) &&
           offers(object, "__array__");
}

/* What the object gives as its array, or else the object. */
static PyObject *unwrapped(PyObject *object) {
    if (offers(object, "__mlx_array__")) return PyObject_CallMethod(object, "__mlx_array__", NULL);
    if (offers(object, "__array__")) return PyObject_CallMethod(object, "__array__", NULL);
    /* The type is asked first, since Pillow copies a whole image whenever this is read. */
    if (PyObject_HasAttrString((PyObject *)Py_TYPE(object), "__array_interface__") ||
        offers(object, "__array_interface__"))
        return call_in_module("numpy", "asarray", "(O)", object);
    return Py_NewRef(object);
}

static frit_dtype result_dtype(frit_dtype stored, frit_dtype dtype, precision doubles) {
    return dtype == FRIT_AUTO ? foreign_dtype(stored, doubles) : dtype;
}

static frit_array *copy_by_dlpack(const char *op, PyObject *object, frit_dtype dtype, precision doubles) {
    frit_array *shared = from_dlpack(op, object, FRIT_WRAP_MAY_COPY, false);
    if (!shared) return NULL;
    frit_scope *s = frit_scope_open();
    frit_array *copy = frit_copy(s, shared);
    frit_release(shared);
    return checked(op,
                   close_keeping(s, frit_astype(s, copy, result_dtype(frit_dtype_of(copy), dtype, doubles))));
}

static frit_array *copy_unwrapped(const char *op, PyObject *inner, frit_dtype dtype, precision doubles) {
    if (is_handle(inner)) return to_array(op, inner, dtype, doubles);
    foreign_buffer *buffer = open_buffer(op, inner);
    return buffer ? copy_buffer(op, buffer, result_dtype(buffer->elements.dtype, dtype, doubles)) : NULL;
}

frit_array *from_foreign(const char *op, PyObject *object, frit_dtype dtype, precision doubles) {
    bool has_buffer = PyObject_CheckBuffer(object);
    if (has_buffer) {
        foreign_buffer *buffer = open_buffer(op, object);
        /* A ShapedArray has a dtype of Frit's, which is not narrowed. */
        if (Py_IS_TYPE(object, &ShapedArrayType)) doubles = KEEP_FOREIGN_DOUBLES;
        if (buffer && !poses_as_bytes(object, buffer))
            return copy_buffer(op, buffer, result_dtype(buffer->elements.dtype, dtype, doubles));
        if (buffer) close_now(buffer);
        if (!buffer && !caught(PyExc_Exception)) return NULL;
    }
    PyObject *inner = unwrapped(object);
    frit_array *a = inner ? copy_unwrapped(op, inner, dtype, doubles) : NULL;
    Py_XDECREF(inner);
    /* DLPack comes last, since PyTorch's export ignores a pending negation. Only it carries PyTorch's
     * bfloat16. */
    if (a || has_buffer || !PyErr_ExceptionMatches(PyExc_TypeError)) return a;
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    bool has_dlpack = offers(object, "__dlpack__");
    PyErr_Restore(type, value, traceback);
    return has_dlpack && caught(PyExc_TypeError) ? copy_by_dlpack(op, object, dtype, doubles) : NULL;
}

static void *needs_copy(const char *op, PyObject *object) {
    return raise_error(PyExc_ValueError, op, "copy=False, but %s needs a copy", Py_TYPE(object)->tp_name);
}

static frit_array *share_own_buffer(const char *op, PyObject *object) {
    foreign_buffer *buffer = open_buffer(op, object);
    if (!buffer || !poses_as_bytes(object, buffer)) return buffer ? share_buffer(op, buffer) : NULL;
    close_now(buffer);
    return needs_copy(op, object);
}

frit_array *share_foreign(const char *op, PyObject *object) {
    if (PyObject_CheckBuffer(object)) return share_own_buffer(op, object);
    if (offers(object, "__dlpack__")) return from_dlpack(op, object, 0, false);
    if (!offers(object, "__array__")) return needs_copy(op, object);
    PyObject *inner = call_in_module("frit._numpy", "without_copy", "(O)", object);
    frit_array *a = inner ? share_own_buffer(op, inner) : NULL;
    Py_XDECREF(inner);
    return a;
}
