/* Gathering and scattering along an axis. An axis of None, which reads as 0, means the flattened array. */
#include "../function.h"

typedef frit_array *gather_function(frit_scope *, frit_array *, frit_array *, int32_t);

static frit_array *gather(gather_function *function, const argument *arg) {
    if (!is_none(&arg[2])) return function(NULL, arg[0].array, arg[1].array, arg[2].int32);
    frit_scope *s = frit_scope_open();
    return close_keeping(s, function(s, frit_flatten(s, arg[0].array, 0, -1), arg[1].array, 0));
}

static frit_array *take(const argument *arg) { return gather(frit_take, arg); }
static frit_array *take_along_axis(const argument *arg) { return gather(frit_take_along_axis, arg); }

static frit_array *put_along_axis(const argument *arg) {
    PyObject *reduce = arg[4].object;
    bool adds = PyUnicode_Check(reduce) && PyUnicode_CompareWithASCIIString(reduce, "add") == 0;
    if (!adds && reduce != Py_None)
        return raise_error(PyExc_ValueError, "put_along_axis", "reduce must be None or 'add', not %R",
                           reduce);
    frit_scope *s = frit_scope_open();
    frit_array *a = arg[0].array, *target = is_none(&arg[3]) ? frit_flatten(s, a, 0, -1) : a;
    frit_array *result = (adds ? frit_add_along_axis : frit_put_along_axis)(s, target, arg[1].array,
                                                                            arg[2].array, arg[3].int32);
    if (is_none(&arg[3])) result = frit_reshape(s, result, frit_shape(a), frit_ndim(a));
    return close_keeping(s, result);
}

#define RANGE_DOC "\n\nNegative indices count from the end. One out of range raises IndexError on evaluation."

const definition index_functions[] = {
    {"take", "a: array, /, indices: indices, axis: int32 = None, *, " STREAM, .record = take,
     .doc = "The elements at these positions along an axis, which the axes of indices replace.\n"
            "With axis=None the array is flattened first." RANGE_DOC},
    {"take_along_axis", "a: array, /, indices: indices, axis: int32? = -1, *, " STREAM,
     .record = take_along_axis,
     .doc =
         "The element that each index picks along an axis. On the other axes, indices broadcasts against a.\n"
         "With axis=None the array is flattened first." RANGE_DOC},
    {"put_along_axis",
     "a: array, /, indices: indices, values: operand, axis: int32 = None, reduce: object = None, *, " STREAM,
     .record = put_along_axis,
     .doc = "A new array with values written where take_along_axis would read.\n\n"
            "Of repeated indices the last wins; with reduce='add' the values are added, and every repeat\n"
            "counts. With axis=None the indices count through the flattened array." RANGE_DOC},
    {0},
};
