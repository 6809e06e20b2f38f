/* frit.ShapedArray, and the flat view of its memory. */
#include "dtype.h"
#include "interchange.h"

typedef struct {
    PyObject ob_base;
    frit_shaped *value;
    int64_t byte_strides[FRIT_MAX_RANK];
} shaped_object;

static PyTypeObject ElementsType;

static frit_shaped *value_of(PyObject *self) { return ((shaped_object *)self)->value; }
static frit_dtype dtype_of(PyObject *self) { return frit_shaped_dtype(value_of(self)); }

static bool done(const char *op, frit_status status) {
    if (status != FRIT_OK) raise_status(op, status, frit_message(NULL));
    return status == FRIT_OK;
}

/* Takes over `*made`, which the call that gave `status` has set. */
static PyObject *new_object(PyTypeObject *type, const char *op, frit_status status, frit_shaped **made) {
    shaped_object *self = done(op, status) ? PyObject_New(shaped_object, type) : NULL;
    if (!self) {
        frit_shaped_free(*made);
        return NULL;
    }
    self->value = *made;
    int64_t stride = frit_dtype_size(frit_shaped_dtype(*made));
    for (int32_t axis = frit_shaped_ndim(*made) - 1; axis >= 0; axis--) {
        self->byte_strides[axis] = stride;
        stride *= frit_shaped_shape(*made)[axis];
    }
    return (PyObject *)self;
}

static void shaped_dealloc(PyObject *self) {
    frit_shaped_free(value_of(self));
    PyObject_Free(self);
}

static PyObject *construct(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    const char *op = "ShapedArray";
    PyObject *data, *extents;
    shape_argument shape;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "OO:ShapedArray", (char *[]){"data", "shape", NULL},
                                     &data, &extents) ||
        !to_shape(op, "shape", extents, &shape))
        return NULL;
    if (!PyObject_CheckBuffer(data)) return raise_wrong_type(op, "data", "a writable buffer", data);
    foreign_buffer *buffer = open_buffer(op, data);
    if (!buffer) return NULL;
    const Py_buffer *view = &buffer->view;
    const char *fault = view->readonly                      ? "read-only"
                        : buffer->elements.swapped          ? "in the other byte order"
                        : !PyBuffer_IsContiguous(view, 'C') ? "not contiguous"
                                                            : NULL;
    if (fault) {
        close_buffer(buffer);
        return raise_error(PyExc_ValueError, op, "the buffer is %s", fault);
    }
    frit_shaped *made;
    return new_object(type, op,
                      frit_shaped_wrap(view->buf, (size_t)view->len, shape.items, shape.count,
                                       buffer->elements.dtype, close_buffer, buffer, &made),
                      &made);
}

static PyObject *from_array(PyObject *Py_UNUSED(type), PyObject *object) {
    frit_array *a = to_array("from_array", object, FRIT_AUTO, KEEP_FOREIGN_DOUBLES);
    if (!a) return NULL;
    frit_shaped *made;
    PyObject *self = new_object(&ShapedArrayType, NULL, frit_shaped_from_array(a, &made), &made);
    frit_release(a);
    return self;
}

static PyObject *copy(const argument *arg) {
    frit_shaped *made;
    return new_object(&ShapedArrayType, "copy", frit_shaped_copy(value_of(arg[0].object), &made), &made);
}

static PyObject *with_shape(const argument *arg) {
    frit_shaped *made;
    return new_object(&ShapedArrayType, "with_shape",
                      frit_shaped_with_shape(value_of(arg[0].object), SHAPE_OF(arg[1]), &made), &made);
}

static PyObject *transposed(const argument *arg) {
    frit_shaped *made;
    return new_object(&ShapedArrayType, "transposed",
                      frit_shaped_transposed(value_of(arg[0].object), arg[1].int32, arg[2].int32, &made),
                      &made);
}

static PyObject *load_at(PyObject *self, const int64_t *index, int32_t count) {
    double element[2];
    if (!done("load", frit_shaped_load(value_of(self), index, count, element))) return NULL;
    return from_number(fr_number_load(element, dtype_of(self)));
}

/* NumPy's scalars and arrays of one element stand for the number that they hold. */
static PyObject *as_number(PyObject *value) {
    if (is_number(value)) return Py_NewRef(value);
    PyObject *array = wrap("store", to_array("store", value, FRIT_AUTO, KEEP_ALL_DOUBLES));
    if (!array) return NULL;
    Py_SETREF(array, frit_size(peek(array)) == 1
                         ? array_item(array, NULL)
                         : raise_error(PyExc_ValueError, "store", "takes one element, not %zd",
                                       frit_size(peek(array))));
    return array;
}

static bool store_at(PyObject *self, const int64_t *index, int32_t count, PyObject *value) {
    PyObject *number = as_number(value);
    if (!number) return false;
    double element[2];
    bool fits = store_number("store", number, dtype_of(self), element);
    Py_DECREF(number);
    return fits && done("store", frit_shaped_store(value_of(self), index, count, element));
}

static PyObject *load(const argument *arg) { return load_at(arg[0].object, SHAPE_OF(arg[1])); }

static PyObject *store(const argument *arg) {
    return store_at(arg[0].object, SHAPE_OF(arg[1]), arg[2].object) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *offset(const argument *arg) {
    int64_t position;
    if (!done("offset", frit_shaped_offset(value_of(arg[0].object), SHAPE_OF(arg[1]), &position)))
        return NULL;
    return PyLong_FromLongLong(position);
}

static PyObject *index_at(PyObject *self, PyObject *position) {
    int64_t at, index[FRIT_MAX_RANK];
    if (!to_int("indices", "the offset", position, &at) ||
        !done("indices", frit_shaped_index(value_of(self), at, index)))
        return NULL;
    return int_tuple(index, frit_shaped_ndim(value_of(self)));
}

static PyObject *indices(const argument *arg) {
    static PyMethodDef lookup = {"index_at", index_at, METH_O, NULL};
    PyObject *offsets =
        PyObject_CallFunction((PyObject *)&PyRange_Type, "n", frit_shaped_size(value_of(arg[0].object)));
    return offsets ? PyObject_CallFunction((PyObject *)&PyMap_Type, "NN",
                                           PyCFunction_New(&lookup, arg[0].object), offsets)
                   : NULL;
}

static int64_t write_shaped(void *a, char *text, size_t capacity) {
    return frit_shaped_format(a, text, capacity);
}
static PyObject *shaped_text(PyObject *self) { return written_text(write_shaped, value_of(self)); }

static PyObject *shaped_repr(PyObject *self) {
    return PyUnicode_FromFormat("ShapedArray(%S, dtype=%s)", self, frit_dtype_name(dtype_of(self)));
}

static PyObject *shaped_compare(PyObject *self, PyObject *other, int comparison) {
    /* Another kind of array would answer with an array of bools. */
    if ((comparison != Py_EQ && comparison != Py_NE) || !PyObject_CheckBuffer(other))
        Py_RETURN_NOTIMPLEMENTED;
    bool equal = Py_IS_TYPE(other, &ShapedArrayType) && frit_shaped_equal(value_of(self), value_of(other));
    return PyBool_FromLong(equal == (comparison == Py_EQ));
}

static PyObject *reduce(PyObject *self, PyObject *Py_UNUSED(none)) {
    PyObject *array = wrap("pickle", frit_shaped_to_array(NULL, value_of(self)));
    return array ? Py_BuildValue("N(N)", PyObject_GetAttrString((PyObject *)&ShapedArrayType, "from_array"),
                                 array)
                 : NULL;
}

static int get_buffer(PyObject *self, Py_buffer *view, int flags) {
    const frit_shaped *a = value_of(self);
    describe_buffer(view, frit_shaped_data(a), frit_shaped_dtype(a), frit_shaped_ndim(a),
                    frit_shaped_shape(a), ((shaped_object *)self)->byte_strides);
    if (!suits_request(view, flags)) {
        raise_error(PyExc_BufferError, "buffer", "a ShapedArray is not in column-major order");
        return -1;
    }
    hand_over_buffer(view, self, flags);
    return 0;
}

static void drop_now(void *owner) { Py_DECREF((PyObject *)owner); }
static void drop_owner(void *owner) { release_with_python(drop_now, owner); }

static PyObject *flat_view(PyObject *self) {
    const frit_shaped *a = value_of(self);
    int64_t size = frit_shaped_size(a);
    frit_shaped *made;
    return new_object(&ElementsType, "data_ptr",
                      frit_shaped_wrap(frit_shaped_data(a), (size_t)size * frit_dtype_size(dtype_of(self)),
                                       &size, 1, dtype_of(self), drop_owner, Py_NewRef(self), &made),
                      &made);
}

static PyObject *get_data(PyObject *self, void *Py_UNUSED(closure)) {
    PyObject *flat = flat_view(self);
    if (flat) Py_SETREF(flat, PySequence_List(flat));
    return flat;
}

static PyObject *get_data_ptr(PyObject *self, void *Py_UNUSED(closure)) {
    PyObject *flat = flat_view(self);
    frit_dtype dtype = dtype_of(self);
    bool memoryview_can_index = dtype <= FRIT_UINT64 || dtype == FRIT_FLOAT32 || dtype == FRIT_FLOAT64;
    if (flat && memoryview_can_index) Py_SETREF(flat, PyMemoryView_FromObject(flat));
    return flat;
}

static PyObject *get_element_type(PyObject *self, void *Py_UNUSED(closure)) {
    return dtype_object(dtype_of(self));
}
static Py_ssize_t count_elements(PyObject *self) { return frit_shaped_size(value_of(self)); }
static PyObject *get_size(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromSsize_t(count_elements(self));
}

static PyObject *get_shape(PyObject *self, void *Py_UNUSED(closure)) {
    PyObject *shape = int_tuple(frit_shaped_shape(value_of(self)), frit_shaped_ndim(value_of(self)));
    if (shape) Py_SETREF(shape, PySequence_List(shape));
    return shape;
}

static PyObject *get_element(PyObject *self, Py_ssize_t position) {
    return load_at(self, FRIT_SHAPE(position));
}

static int set_element(PyObject *self, Py_ssize_t position, PyObject *value) {
    if (!value) raise_error(PyExc_TypeError, "data_ptr", "elements cannot be deleted");
    return value && store_at(self, FRIT_SHAPE(position), value) ? 0 : -1;
}

static PyBufferProcs buffer_slots = {get_buffer, NULL};

static PyTypeObject ElementsType = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "frit._core.Elements",
    .tp_doc = "The live, flat memory of a ShapedArray whose dtype a memoryview cannot index.",
    .tp_basicsize = sizeof(shaped_object),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_dealloc = shaped_dealloc,
    .tp_as_buffer = &buffer_slots,
    .tp_as_sequence =
        &(PySequenceMethods){.sq_length = count_elements, .sq_item = get_element, .sq_ass_item = set_element},
};

static PyGetSetDef attributes[] = {
    {"element_type", get_element_type, NULL, "The dtype of the elements.", NULL},
    {"shape", get_shape, NULL, "The extent of each axis, in a new list.", NULL},
    {"size", get_size, NULL, "The number of elements.", NULL},
    {"data", get_data, NULL, "The elements in row-major order, in a new flat list.", NULL},
    {"data_ptr", get_data_ptr, NULL, "The live, flat memory: a buffer whose items can be read and assigned.",
     NULL},
    {0},
};

static PyMethodDef type_methods[] = {
    {"from_array", from_array, METH_O | METH_CLASS,
     "from_array($type, x, /)\n--\n\nA copy of an array, or of anything that asarray takes, with its dtype."},
    {"__reduce__", reduce, METH_NOARGS, "__reduce__($self, /)\n--\n\nPickles the elements, as an array."},
    {0},
};

static const definition methods[] = {
    {"offset", "self: object, /, index: shape", .call = offset,
     .doc = "The position in data of the element at index."},
    {"load", "self: object, /, index: shape", .call = load,
     .doc = "The element at index, as a Python number."},
    {"store", "self: object, /, index: shape, value: object", .call = store,
     .doc = "Sets the element at index, converting as assignment to an array does."},
    {"indices", "self: object, /", .call = indices,
     .doc = "An iterator over every index, in row-major order."},
    {"copy", "self: object, /", .call = copy, .doc = "The same elements in storage of their own."},
    {"with_shape", "self: object, /, shape|new_shape: shape", .call = with_shape,
     .doc = "A copy in another shape of the same size."},
    {"transposed", "self: object, /, d0|dim0: int32, d1|dim1: int32", .call = transposed,
     .doc = "A copy with two axes swapped."},
    {0},
};

PyTypeObject ShapedArrayType = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "frit.ShapedArray",
    .tp_doc =
        "ShapedArray(data, shape)\n--\n\n"
        "A mutable view of a buffer, read and written an element at a time, as IR interpreters need.\n\n"
        "data is a writable, contiguous, typed buffer with just the elements of the shape. An index has\n"
        "an int for each axis, from 0 up to its extent. Two are equal if they have the same dtype, shape\n"
        "and bytes. format gives nested brackets on one line. frit.array and from_array convert.",
    .tp_basicsize = sizeof(shaped_object),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = construct,
    .tp_dealloc = shaped_dealloc,
    .tp_repr = shaped_repr,
    .tp_str = shaped_text,
    .tp_hash = PyObject_HashNotImplemented,
    .tp_richcompare = shaped_compare,
    .tp_as_buffer = &buffer_slots,
    .tp_getset = attributes,
    .tp_methods = type_methods,
};

bool add_shaped_type(PyObject *module) {
    return PyModule_AddType(module, &ElementsType) == 0 && PyModule_AddType(module, &ShapedArrayType) == 0 &&
           add_methods(&ShapedArrayType, methods);
}
