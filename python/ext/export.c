/* Lending an array's memory through the buffer protocol. */
#include "convert.h"
#include "dtype.h"

static const char *const formats[DTYPE_COUNT] = {
    [FRIT_BOOL] = "?",
    [FRIT_INT8] = "b",
    [FRIT_UINT8] = "B",
    [FRIT_INT16] = "h",
    [FRIT_UINT16] = "H",
    [FRIT_INT32] = "i",
    [FRIT_UINT32] = "I",
    /* NumPy's int64 is long where that has 64 bits, and long long would be a distinct scalar type. */
    [FRIT_INT64] = sizeof(long) == 8 ? "l" : "q",
    [FRIT_UINT64] = sizeof(long) == 8 ? "L" : "Q",
    [FRIT_FLOAT16] = "e",
    [FRIT_BFLOAT16] = "B",
    [FRIT_FLOAT32] = "f",
    [FRIT_FLOAT64] = "d",
    [FRIT_COMPLEX64] = "Zf",
    [FRIT_COMPLEX128] = "Zd",
};

typedef struct {
    frit_array *array;
    Py_ssize_t shape[FRIT_MAX_RANK], strides[FRIT_MAX_RANK];
} shared_memory;

/* fr_share_begin copies an array that has a second reference, so it must run on the handle's own. That one
 * is borrowed meanwhile, in case another thread assigns to the handle. */
static frit_array *begin_sharing(PyObject *object) {
    handle *self = (handle *)object;
    frit_array *a = self->value;
    bool borrowed = !self->loan;
    if (borrowed)
        self->loan = &borrowed;
    else
        frit_keep(NULL, a);
    frit_array *shared = checked(NULL, fr_share_begin(a));
    if (borrowed) self->loan = NULL;
    if (shared && self->value == a) assign(NULL, object, frit_keep(NULL, shared));
    if (!borrowed) frit_release(a);
    return shared;
}

static void release_buffer(PyObject *Py_UNUSED(self), Py_buffer *view) {
    shared_memory *memory = view->internal;
    fr_share_end(memory->array);
    PyMem_Free(memory);
}

static bool share(PyObject *self, Py_buffer *view) {
    shared_memory *memory = PyMem_Malloc(sizeof *memory);
    if (!memory) PyErr_NoMemory();
    frit_array *a = memory ? begin_sharing(self) : NULL;
    if (!a) {
        PyMem_Free(memory);
        return false;
    }
    memory->array = a;
    int32_t ndim = frit_ndim(a), itemsize = frit_dtype_size(frit_dtype_of(a));
    const int64_t *shape = frit_shape(a), *strides = frit_strides(a);
    for (int32_t axis = 0; axis < ndim; axis++) {
        memory->shape[axis] = shape[axis];
        memory->strides[axis] = (Py_ssize_t)((size_t)strides[axis] * itemsize);
    }
    *view = (Py_buffer){.buf = (void *)frit_data(a),
                        .len = frit_size(a) * itemsize,
                        .itemsize = itemsize,
                        .readonly = fr_is_read_only(a),
                        .format = (char *)formats[frit_dtype_of(a)],
                        .ndim = ndim,
                        .shape = ndim ? memory->shape : NULL,
                        .strides = ndim ? memory->strides : NULL,
                        .internal = memory};
    return true;
}

static bool asks(int flags, int request) { return (flags & request) == request; }

/* As PyBuffer_IsContiguous names it, or 0 for any strides. */
static char requested_order(int flags) {
    if (asks(flags, PyBUF_C_CONTIGUOUS) || !asks(flags, PyBUF_STRIDES)) return 'C';
    if (asks(flags, PyBUF_F_CONTIGUOUS)) return 'F';
    return asks(flags, PyBUF_ANY_CONTIGUOUS) ? 'A' : 0;
}

static bool rearrange(PyObject *self, char order) {
    frit_scope *s = frit_scope_open();
    frit_array *a = frit_keep(s, peek(self));
    if (order == 'F')
        a = frit_transpose(s, frit_contiguous(s, frit_transpose(s, a, FRIT_ALL_AXES)), FRIT_ALL_AXES);
    else
        a = frit_contiguous(s, a);
    frit_keep(NULL, a);
    frit_scope_close(s);
    return assign(NULL, self, a);
}

static int get_buffer(PyObject *self, Py_buffer *view, int flags) {
    char order = requested_order(flags);
    view->obj = NULL;
    if (asks(flags, PyBUF_WRITABLE) && fr_is_read_only(peek(self))) {
        raise_error(PyExc_BufferError, "buffer", "the array lies in read-only memory");
        return -1;
    }
    for (bool rearranged = false;; rearranged = true) {
        if (!share(self, view)) return -1;
        if (!order || PyBuffer_IsContiguous(view, order)) break;
        release_buffer(self, view);
        if (rearranged) {
            raise_error(PyExc_BufferError, "buffer", "the array changed while it was made contiguous");
            return -1;
        }
        if (!rearrange(self, order)) return -1;
    }
    if (!asks(flags, PyBUF_FORMAT)) view->format = NULL;
    if (!asks(flags, PyBUF_STRIDES)) view->strides = NULL;
    if (!asks(flags, PyBUF_ND)) {
        view->ndim = 1;
        view->shape = NULL;
    }
    view->obj = Py_NewRef(self);
    return 0;
}

PyBufferProcs array_buffer_slots = {get_buffer, release_buffer};

/* NumPy prefers the buffer protocol, but drops its errors and then comes here, where they surface. */
PyObject *array_to_numpy(PyObject *self, PyObject *args, PyObject *keywords) {
    static char *names[] = {"dtype", "copy", NULL};
    PyObject *dtype = Py_None, *copy = Py_None;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|OO:__array__", names, &dtype, &copy)) return NULL;
    PyObject *numpy = PyImport_ImportModule("numpy");
    PyObject *view = numpy ? PyMemoryView_FromObject(self) : NULL;
    PyObject *shared = view ? PyObject_CallMethod(numpy, "asarray", "OO", view, dtype) : NULL;
    Py_XDECREF(view);
    Py_XDECREF(numpy);
    if (shared && copy == Py_True) Py_SETREF(shared, PyObject_CallMethod(shared, "copy", NULL));
    return shared;
}
