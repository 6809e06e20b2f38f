/* Views and joining. */
#include "../function.h"

static frit_array *reshape(const argument *arg) {
    frit_array *result = frit_reshape(NULL, arg[0].array, SHAPE_OF(arg[1]));
    return arg[2].flag ? snapshot(result) : result;
}

static frit_array *flatten(const argument *arg) {
    return frit_flatten(NULL, arg[0].array, arg[1].int32, arg[2].int32);
}

static frit_array *ravel(const argument *arg) { return frit_flatten(NULL, arg[0].array, 0, -1); }

static frit_array *unflatten(const argument *arg) {
    return frit_unflatten(NULL, arg[0].array, arg[1].int32, SHAPE_OF(arg[2]));
}

static PyObject *at_least(const char *op, const array_list *arrays, int32_t ndim) {
    if (arrays->count == 1) return wrap(op, frit_at_least(NULL, arrays->items[0], ndim));
    PyObject *list = PyList_New(arrays->count);
    for (int32_t i = 0; list && i < arrays->count; i++) {
        PyObject *item = wrap(op, frit_at_least(NULL, arrays->items[i], ndim));
        PyList_SET_ITEM(list, i, item);
        if (!item) Py_CLEAR(list);
    }
    return list;
}

static PyObject *atleast_1d(const argument *arg) { return at_least("atleast_1d", &arg[0].arrays, 1); }
static PyObject *atleast_2d(const argument *arg) { return at_least("atleast_2d", &arg[0].arrays, 2); }
static PyObject *atleast_3d(const argument *arg) { return at_least("atleast_3d", &arg[0].arrays, 3); }

static frit_array *squeeze(const argument *arg) { return frit_squeeze(NULL, arg[0].array, AXES_OF(arg[1])); }

static frit_array *expand_dims(const argument *arg) {
    return frit_expand_dims(NULL, arg[0].array, AXES_OF(arg[1]));
}

static frit_array *transpose(const argument *arg) {
    return frit_transpose(NULL, arg[0].array, AXES_OF(arg[1]));
}

static frit_array *matrix_transpose(const argument *arg) { return frit_swapaxes(NULL, arg[0].array, -2, -1); }

static frit_array *swapaxes(const argument *arg) {
    return frit_swapaxes(NULL, arg[0].array, arg[1].int32, arg[2].int32);
}

static frit_array *moveaxis(const argument *arg) {
    return frit_moveaxis(NULL, arg[0].array, AXES_OF(arg[1]), AXES_OF(arg[2]));
}

static frit_array *flip(const argument *arg) { return frit_flip(NULL, arg[0].array, AXES_OF(arg[1])); }

static frit_array *unfold(const argument *arg) {
    return frit_unfold(NULL, arg[0].array, arg[1].int32, arg[2].integer, arg[3].integer);
}

static frit_array *as_strided(const argument *arg) {
    frit_array *a = arg[0].array;
    const argument *shape = &arg[1], *strides = &arg[2];
    int32_t ndim = is_none(shape) ? frit_ndim(a) : shape->shape.count;
    if (!is_none(strides) && strides->shape.count != ndim)
        return raise_error(PyExc_ValueError, "as_strided", "%d strides for %d axes", strides->shape.count,
                           ndim);
    return frit_as_strided(NULL, a, is_none(shape) ? frit_shape(a) : shape->shape.items, ndim,
                           is_none(strides) ? NULL : strides->shape.items, arg[3].integer);
}

/* The dtype asked for must not sway the one that the bytes start in, as it would for an array parameter. */
static frit_array *view(const argument *arg) {
    frit_array *a = to_array("view", arg[0].object, FRIT_AUTO, KEEP_FOREIGN_DOUBLES);
    frit_array *result = a ? frit_view(NULL, a, arg[1].dtype) : NULL;
    frit_release(a);
    return result;
}

static frit_array *broadcast_to(const argument *arg) {
    return frit_broadcast_to(NULL, arg[0].array, SHAPE_OF(arg[1]));
}

static PyObject *broadcast_arrays(const argument *arg) {
    int32_t count = arg[0].arrays.count;
    frit_array **results = PyMem_New(frit_array *, count);
    if (!results) return PyErr_NoMemory();
    frit_scope *s = frit_scope_open();
    frit_broadcast_arrays(s, ARRAYS_OF(arg[0]), results); /* a failure shows in each result */
    PyObject *tuple = close_as_tuple("broadcast_arrays", s, results, count);
    PyMem_Free(results);
    return tuple;
}

/* Zeros store one element whatever their shape, so they can stand for it. */
static PyObject *broadcast_shapes(const argument *arg) {
    const char *op = "broadcast_shapes";
    frit_scope *s = frit_scope_open();
    frit_array *common = frit_zeros(s, FRIT_NO_SHAPE, FRIT_BOOL);
    for (Py_ssize_t i = 0; common && i < PyTuple_GET_SIZE(arg[0].object); i++) {
        shape_argument shape;
        frit_array *results[2] = {NULL, NULL};
        if (to_shape(op, "shape", PyTuple_GET_ITEM(arg[0].object, i), &shape))
            frit_broadcast_arrays(s, FRIT_ARRAYS(common, frit_zeros(s, shape.items, shape.count, FRIT_BOOL)),
                                  results);
        common = results[0];
    }
    common = checked(op, common ? frit_keep(NULL, common) : NULL);
    frit_scope_close(s);
    PyObject *result = common ? shape_tuple(common) : NULL;
    frit_release(common);
    return result;
}

static frit_array *concatenate(const argument *arg) {
    if (!is_none(&arg[1])) return frit_concatenate(NULL, ARRAYS_OF(arg[0]), arg[1].int32);
    array_list flat;
    array_list_open(&flat);
    bool ok = true;
    for (int32_t i = 0; ok && i < arg[0].arrays.count; i++)
        ok = array_list_take(&flat, frit_flatten(NULL, arg[0].arrays.items[i], 0, -1));
    frit_array *result = ok ? frit_concatenate(NULL, flat.items, flat.count, 0) : NULL;
    array_list_close(&flat);
    return result;
}

static frit_array *stack(const argument *arg) { return frit_stack(NULL, ARRAYS_OF(arg[0]), arg[1].int32); }
static frit_array *hstack(const argument *arg) { return frit_hstack(NULL, ARRAYS_OF(arg[0])); }
static frit_array *vstack(const argument *arg) { return frit_vstack(NULL, ARRAYS_OF(arg[0])); }

#define AT_LEAST "*arys: arrays, " STREAM
#define AT_LEAST_DOC "\n\nOne array gives an array, and any other number a list."

const definition shape_functions[] = {
    {"reshape", "a: array, /, shape: shape, *, copy: bool = None, " STREAM, .record = reshape,
     .doc = "The same elements, in row-major order, in another shape. One extent may be -1.\n\n"
            "Arrays are values, so copy matters only for exported memory: if true, later writes to that\n"
            "memory cannot reach the result."},
    {"flatten", "a: array, /, start_axis: int32 = 0, end_axis: int32 = -1, *, " STREAM, .record = flatten,
     .method = true,
     .doc = "The array with the axes from start_axis to end_axis, both included, merged into one."},
    {"ravel", "a: array, /, *, " STREAM, .record = ravel, .method = true,
     .doc = "The elements along one axis, in row-major order."},
    {"unflatten", "a: array, /, axis: int32, shape: shape, *, " STREAM, .record = unflatten,
     .doc = "The array with one axis split into several. One extent may be -1."},
    {"atleast_1d", AT_LEAST, .call = atleast_1d, .doc = "Each array, with shape () made (1,)." AT_LEAST_DOC},
    {"atleast_2d", AT_LEAST, .call = atleast_2d,
     .doc = "Each array with at least two axes: (n,) becomes (1, n)." AT_LEAST_DOC},
    {"atleast_3d", AT_LEAST, .call = atleast_3d,
     .doc = "Each array with at least three axes: (n,) becomes (1, n, 1), and (m, n) becomes (m, n, "
            "1)." AT_LEAST_DOC},
    {"squeeze", "a: array, /, axis: axes = None, *, " STREAM, .record = squeeze, .method = true,
     .doc = "The array without these axes, which must have extent 1; by default, without all such."},
    {"expand_dims", "a: array, /, axis: axes = 0, *, " STREAM, .record = expand_dims,
     .doc = "The array with axes of extent 1 at these positions of the result."},
    {"transpose", "a: array, /, axes: axes = None, *, " STREAM, .record = transpose,
     .doc = "A view whose axis i is axis axes[i] of a. By default the axes are reversed."},
    {"matrix_transpose", "a: array, /, *, " STREAM, .record = matrix_transpose,
     .doc = "A view with the last two axes swapped."},
    {"swapaxes", "a: array, /, axis1: int32, axis2: int32, *, " STREAM, .record = swapaxes, .method = true,
     .doc = "A view with two axes swapped."},
    {"moveaxis", "a: array, /, source: axes, destination: axes, *, " STREAM, .record = moveaxis,
     .method = true,
     .doc = "A view with one or more axes moved to new positions. The others keep their order."},
    {"flip", "a: array, /, axis: axes = None, *, " STREAM, .record = flip,
     .doc = "A view with the elements reversed along these axes; by default, along all."},
    {"unfold", "a: array, /, axis: int32, size: int, step: int = 1, *, " STREAM, .record = unfold,
     .doc = "A view of sliding windows along an axis.\n\n"
            "An axis of extent n becomes (n - size) // step + 1 windows, or none if size exceeds n, and a\n"
            "last axis of extent size is added."},
    {"as_strided", "a: array, /, shape: shape = None, strides: shape = None, offset: int = 0, *, " STREAM,
     .record = as_strided,
     .doc = "A view of the elements of a, taken in row-major order, with this shape and these strides.\n\n"
            "Strides and offset count elements, and must not lead outside a. By default the shape is that of "
            "a,\n"
            "and the strides are row-major."},
    {"view", "a: object, /, dtype: dtype, *, " STREAM, .record = view, .method = true,
     .doc = "The same bytes as another dtype. The last axis makes up for a change of size.\n\n"
            "As bool, each nonzero byte becomes 1."},
    {"broadcast_to", "a: array, /, shape: shape, *, " STREAM, .record = broadcast_to,
     .doc = "A view that repeats the array to fill the shape."},
    {"broadcast_arrays", "*arrays: arrays, " STREAM, .call = broadcast_arrays,
     .doc = "A tuple of the arrays, broadcast to their common shape."},
    {"broadcast_shapes", "*shapes: object", .call = broadcast_shapes,
     .doc = "The shape that arrays of these shapes broadcast to."},
    {"concatenate", "arrays: arrays, /, axis: int32? = 0, *, " STREAM, .record = concatenate,
     .doc = "The arrays joined along an existing axis, or flattened first if that is None. Dtypes promote."},
    {"stack", "arrays: arrays, /, axis: int32? = 0, *, " STREAM, .record = stack,
     .doc = "Arrays of one shape joined along a new axis. Dtypes promote."},
    {"hstack", "arrays: arrays, /, *, " STREAM, .record = hstack,
     .doc = "The arrays joined along their second axis; vectors and scalars, end to end."},
    {"vstack", "arrays: arrays, /, *, " STREAM, .record = vstack,
     .doc = "The arrays joined along their first axis; vectors and scalars, as rows."},
    {0},
};
