/* Convolutions. */
#include "../function.h"

#define ARRAYS "input: array, weight: array, /, "
#define COMMON ARRAYS "stride: shape = 1, padding: shape = 0, dilation: shape = 1, "
#define FORWARD COMMON "groups: int = 1, *, " STREAM
#define TRANSPOSED COMMON "output_padding: shape = 0, groups: int = 1, *, " STREAM

#define SHAPES_DOC(axes)                                                                                     \
    "\n\ninput has shape (N, " axes ", C_in) and weight (C_out, " axes                                       \
    ", C_in / groups). Strides, paddings and dilations are\none int for all spatial axes, or one for each."
#define FORWARD_DOC(axes) "The cross-correlation of neural networks, with channels last." SHAPES_DOC(axes)
#define TRANSPOSED_DOC(axes)                                                                                 \
    "The transposed convolution: each input pixel adds a copy of the kernel, stride from the last.\n\nThen " \
    "padding is cut from both sides, less output_padding at the far one." SHAPES_DOC(axes)

/* Gives the list an entry for each axis. False after raising. */
static bool spread(const char *op, const char *what, shape_argument *list, int32_t axes) {
    if (list->count != 1 && list->count != axes)
        return raise_error(PyExc_ValueError, op, "%s has %d entries for %d spatial axes", what, list->count,
                           axes);
    for (; list->count < axes; list->count++) list->items[list->count] = list->items[0];
    return true;
}

static frit_array *convolution(const char *op, int32_t axes, bool transposed, const argument *arg) {
    static const char *const names[] = {"stride", "padding", "dilation", "output_padding"};
    shape_argument lists[4];
    for (int i = 0; i < 3 + transposed; i++) {
        lists[i] = arg[2 + i].shape;
        if (!spread(op, names[i], &lists[i], axes)) return NULL;
    }
    if (transposed)
        return frit_conv_transpose(NULL, arg[0].array, arg[1].array, axes, lists[0].items, lists[1].items,
                                   lists[2].items, lists[3].items, arg[6].integer);
    return frit_conv(NULL, arg[0].array, arg[1].array, axes, lists[0].items, lists[1].items, lists[2].items,
                     arg[5].integer);
}

static frit_array *conv1d(const argument *arg) { return convolution("conv1d", 1, false, arg); }
static frit_array *conv2d(const argument *arg) { return convolution("conv2d", 2, false, arg); }
static frit_array *conv3d(const argument *arg) { return convolution("conv3d", 3, false, arg); }
static frit_array *transpose1d(const argument *arg) { return convolution("conv_transpose1d", 1, true, arg); }
static frit_array *transpose2d(const argument *arg) { return convolution("conv_transpose2d", 2, true, arg); }
static frit_array *transpose3d(const argument *arg) { return convolution("conv_transpose3d", 3, true, arg); }

static bool is_list(PyObject *object) { return PyList_Check(object) || PyTuple_Check(object); }

/* A pair of lists gives the two sides; anything else is the same for both. */
static bool to_padding(const char *op, PyObject *object, shape_argument *sides) {
    PyObject *pair = is_list(object) ? PySequence_Tuple(object) : PyTuple_New(0);
    if (!pair) return false;
    bool differ = PyTuple_GET_SIZE(pair) == 2 && is_list(PyTuple_GET_ITEM(pair, 0)), ok = true;
    for (int side = 0; side < 2 && ok; side++)
        ok = to_shape(op, "padding", differ ? PyTuple_GET_ITEM(pair, side) : object, &sides[side]);
    Py_DECREF(pair);
    return ok;
}

static frit_array *conv_general(const argument *arg) {
    const char *op = "conv_general";
    static const char *const names[] = {"stride", "kernel_dilation", "input_dilation", "padding", "padding"};
    shape_argument lists[5] = {arg[2].shape, arg[4].shape, arg[5].shape};
    if (!to_padding(op, arg[3].object, &lists[3])) return NULL;
    int32_t axes = frit_ndim(arg[0].array) - 2;
    for (int i = 0; i < 5 && axes > 0; i++)
        if (!spread(op, names[i], &lists[i], axes)) return NULL;
    return frit_conv_general(NULL, arg[0].array, arg[1].array, axes, lists[0].items, lists[3].items,
                             lists[4].items, lists[1].items, lists[2].items, arg[6].integer, arg[7].flag);
}

static frit_array *convolve(const argument *arg) {
    int mode = find_choice("convolve", "mode", &arg[2], (const char *[]){"full", "same", "valid", NULL});
    return mode < 0 ? NULL : frit_convolve(NULL, arg[0].array, arg[1].array, mode);
}

const definition convolution_functions[] = {
    {"conv1d", FORWARD, .record = conv1d, .doc = FORWARD_DOC("L")},
    {"conv2d", FORWARD, .record = conv2d, .doc = FORWARD_DOC("H, W")},
    {"conv3d", FORWARD, .record = conv3d, .doc = FORWARD_DOC("D, H, W")},
    {"conv_transpose1d", TRANSPOSED, .record = transpose1d, .doc = TRANSPOSED_DOC("L")},
    {"conv_transpose2d", TRANSPOSED, .record = transpose2d, .doc = TRANSPOSED_DOC("H, W")},
    {"conv_transpose3d", TRANSPOSED, .record = transpose3d, .doc = TRANSPOSED_DOC("D, H, W")},
    {"conv_general",
     ARRAYS "stride: shape = 1, padding: object = 0, kernel_dilation: shape = 1, input_dilation: shape = 1, "
            "groups: int = 1, flip: bool = False, *, " STREAM,
     .record = conv_general,
     .doc = "Cross-correlation over 1, 2 or 3 spatial axes, or with flip convolution.\n\n"
            "input_dilation sets the input's pixels apart, with zeros between. padding may also be a pair of "
            "lists,\n"
            "for before and after; negative padding crops." SHAPES_DOC("...")},
    {"convolve", "a: array, v: array, /, mode: str = 'full', *, " STREAM, .record = convolve,
     .doc = "The discrete convolution of two vectors.\n\nmode is 'full' for wherever they overlap, 'same' "
            "for the "
            "length of the longer, or 'valid' for\nwherever the shorter lies within the longer."},
    {0},
};
