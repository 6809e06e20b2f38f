/* Gathering, scattering and finding positions. An axis of None, which reads as 0, means the flattened array.
 */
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
    static const char *const updates[] = {"set",    "add",     "subtract", "multiply",
                                          "divide", "maximum", "minimum",  NULL};
    frit_update how =
        is_none(&arg[4]) ? FRIT_UPDATE_SET : find_choice("put_along_axis", "reduce", &arg[4], updates);
    if (how < 0) return NULL;
    frit_scope *s = frit_scope_open();
    frit_array *a = arg[0].array, *target = is_none(&arg[3]) ? frit_flatten(s, a, 0, -1) : a;
    frit_array *result = frit_update_along_axis(s, target, arg[1].array, arg[2].array, arg[3].int32, how);
    if (is_none(&arg[3])) result = frit_reshape(s, result, frit_shape(a), frit_ndim(a));
    return close_keeping(s, result);
}

static frit_array *slice(const argument *arg) {
    return frit_dynamic_slice(NULL, arg[0].array, arg[1].array, AXES_OF(arg[2]), SHAPE_OF(arg[3]));
}

static frit_array *slice_update(const argument *arg) {
    return frit_slice_update(NULL, arg[0].array, arg[1].array, arg[2].array, AXES_OF(arg[3]));
}

static PyObject *nonzero(const argument *arg) {
    frit_scope *s = frit_scope_open();
    frit_array *results[FRIT_MAX_RANK];
    if (succeeded(frit_nonzero(s, arg[0].array, results)))
        return close_as_tuple("nonzero", s, results, frit_ndim(arg[0].array));
    frit_scope_close(s);
    return NULL;
}

static frit_array *argwhere(const argument *arg) { return frit_argwhere(NULL, arg[0].array); }
static frit_array *flatnonzero(const argument *arg) { return frit_flatnonzero(NULL, arg[0].array); }

#define NONZERO "a: array, /, *, " STREAM
#define NONZERO_DOC "\n\nThey are int64, in row-major order. This evaluates the array."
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
     "a: array, /, indices: indices, values: operand, axis: int32 = None, reduce: str = None, *, " STREAM,
     .record = put_along_axis,
     .doc = "A new array with values written where take_along_axis would read.\n\n"
            "Of repeated indices the last wins; with reduce='add', or another method of array.at, the values "
            "are\n"
            "combined so, and every repeat counts. With axis=None the indices count through the flattened "
            "array." RANGE_DOC},
    {"slice", "a: array, start_indices: indices, axes: axes, slice_size: shape, *, " STREAM, .record = slice,
     .doc = "The part of shape slice_size that begins at start_indices along these axes, and at 0 along "
            "others." RANGE_DOC},
    {"slice_update", "a: array, update: operand, start_indices: indices, axes: axes, *, " STREAM,
     .record = slice_update,
     .doc = "A new array with update written from start_indices along these axes, and from 0 along "
            "others." RANGE_DOC},
    {"nonzero", NONZERO, .call = nonzero,
     .doc = "The positions of the nonzero elements, as an array for each axis." NONZERO_DOC},
    {"argwhere", NONZERO, .record = argwhere,
     .doc = "The positions of the nonzero elements, as a row for each." NONZERO_DOC},
    {"flatnonzero", NONZERO, .record = flatnonzero,
     .doc = "The positions of the nonzero elements in the flattened array." NONZERO_DOC},
    {0},
};
