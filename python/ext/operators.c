/* The array's operators. */
#include "convert.h"

typedef frit_array *unary_function(frit_scope *, frit_array *);
typedef frit_array *binary_function(frit_scope *, frit_array *, frit_array *);

static inline bool takes(PyObject *object) {
    return Py_IS_TYPE(object, &ArrayType) || PyFloat_CheckExact(object) || is_operand(object);
}

static inline frit_array *operand(const char *op, PyObject *object, PyObject *other) {
    if (Py_IS_TYPE(object, &ArrayType)) return hold(object);
    if (PyFloat_CheckExact(object)) return frit_float(NULL, PyFloat_AS_DOUBLE(object));
    return to_operand(op, object, FRIT_AUTO, precision_beside(other));
}

static PyObject *unary(const char *op, unary_function *function, PyObject *self) {
    frit_array *a = hold(self), *result = function(NULL, a);
    frit_release(a);
    return wrap(op, result);
}

static PyObject *binary(PyObject *left, PyObject *right, const char *op, binary_function *function) {
    if (!takes(left) || !takes(right)) Py_RETURN_NOTIMPLEMENTED;
    frit_array *a = operand(op, left, right);
    frit_array *b = a ? operand(op, right, left) : NULL;
    frit_array *result = b ? function(NULL, a, b) : NULL;
    frit_release(a);
    frit_release(b);
    return wrap(op, result);
}

typedef struct {
    binary_function *function;
    frit_array *operand; /* NULL for the array itself */
} operation;

static frit_array *operate(frit_array *current, const void *context) {
    const operation *with = context;
    return with->function(NULL, current, with->operand ? with->operand : current);
}

static PyObject *in_place(PyObject *self, PyObject *other, const char *op, binary_function *function) {
    if (!takes(other)) Py_RETURN_NOTIMPLEMENTED;
    operation with = {function, other == self ? NULL : operand(op, other, self)};
    if (other != self && !with.operand) return NULL;
    bool changed = change_in_place(op, self, operate, &with);
    frit_release(with.operand);
    return changed ? Py_NewRef(self) : NULL;
}

// clang-format off
#define SLOT(slot, apply, name) static PyObject *slot(PyObject *a, PyObject *b) { return apply(a, b, #name, frit_##name); }
#define OPERATOR(name) SLOT(op_##name, binary, name) SLOT(in_place_##name, in_place, name)
OPERATOR(add)
OPERATOR(subtract)
OPERATOR(multiply)
OPERATOR(matmul)
OPERATOR(divide)
OPERATOR(floor_divide)
OPERATOR(remainder)
OPERATOR(power)
OPERATOR(bitwise_and)
OPERATOR(bitwise_or)
OPERATOR(bitwise_xor)
OPERATOR(left_shift)
OPERATOR(right_shift)
// clang-format on

static PyObject *op_negative(PyObject *self) { return unary("negative", frit_negative, self); }
static PyObject *op_positive(PyObject *self) { return unary("positive", frit_positive, self); }
static PyObject *op_abs(PyObject *self) { return unary("abs", frit_abs, self); }
static PyObject *op_invert(PyObject *self) { return unary("bitwise_invert", frit_bitwise_invert, self); }

static PyObject *op_pow(PyObject *a, PyObject *b, PyObject *modulus) {
    return modulus == Py_None ? op_power(a, b) : Py_NewRef(Py_NotImplemented);
}

static PyObject *in_place_pow(PyObject *self, PyObject *other, PyObject *Py_UNUSED(modulus)) {
    return in_place_power(self, other);
}

static PyObject *in_place_true_divide(PyObject *self, PyObject *other) {
    frit_dtype dtype = frit_dtype_of(peek(self));
    if (frit_dtype_kind(dtype) >= FRIT_KIND_FLOAT) return in_place_divide(self, other);
    return raise_error(PyExc_ValueError, "divide", "/= would turn %s into floats; write a = a / b or a //= b",
                       frit_dtype_name(dtype));
}

PyObject *quotient_and_remainder(frit_array *a, frit_array *b) {
    PyObject *quotient = wrap("divmod", frit_floor_divide(NULL, a, b));
    return quotient ? Py_BuildValue("NN", quotient, wrap("divmod", frit_remainder(NULL, a, b))) : NULL;
}

static PyObject *op_divmod(PyObject *left, PyObject *right) {
    if (!takes(left) || !takes(right)) Py_RETURN_NOTIMPLEMENTED;
    frit_array *a = operand("divmod", left, right);
    frit_array *b = a ? operand("divmod", right, left) : NULL;
    PyObject *pair = b ? quotient_and_remainder(a, b) : NULL;
    frit_release(a);
    frit_release(b);
    return pair;
}

PyObject *array_compare(PyObject *self, PyObject *other, int comparison) {
    switch (comparison) {
    case Py_LT: return binary(self, other, "less", frit_less);
    case Py_LE: return binary(self, other, "less_equal", frit_less_equal);
    case Py_GT: return binary(self, other, "greater", frit_greater);
    case Py_GE: return binary(self, other, "greater_equal", frit_greater_equal);
    case Py_EQ: return binary(self, other, "equal", frit_equal);
    default: return binary(self, other, "not_equal", frit_not_equal);
    }
}

static frit_array *any_equal(frit_scope *s, frit_array *a, frit_array *b) {
    frit_array *equal = frit_equal(NULL, a, b), *any = frit_any(s, equal, FRIT_ALL_AXES, false);
    frit_release(equal);
    return any;
}

int array_contains(PyObject *self, PyObject *item) {
    if (!takes(item)) return 0;
    PyObject *found = binary(self, item, "in", any_equal);
    int truth = found ? array_bool(found) : -1;
    Py_XDECREF(found);
    return truth;
}

PyNumberMethods array_number_slots = {
    .nb_add = op_add,
    .nb_subtract = op_subtract,
    .nb_multiply = op_multiply,
    .nb_matrix_multiply = op_matmul,
    .nb_true_divide = op_divide,
    .nb_floor_divide = op_floor_divide,
    .nb_remainder = op_remainder,
    .nb_divmod = op_divmod,
    .nb_power = op_pow,
    .nb_and = op_bitwise_and,
    .nb_or = op_bitwise_or,
    .nb_xor = op_bitwise_xor,
    .nb_lshift = op_left_shift,
    .nb_rshift = op_right_shift,
    .nb_inplace_add = in_place_add,
    .nb_inplace_subtract = in_place_subtract,
    .nb_inplace_multiply = in_place_multiply,
    .nb_inplace_matrix_multiply = in_place_matmul,
    .nb_inplace_true_divide = in_place_true_divide,
    .nb_inplace_floor_divide = in_place_floor_divide,
    .nb_inplace_remainder = in_place_remainder,
    .nb_inplace_power = in_place_pow,
    .nb_inplace_and = in_place_bitwise_and,
    .nb_inplace_or = in_place_bitwise_or,
    .nb_inplace_xor = in_place_bitwise_xor,
    .nb_inplace_lshift = in_place_left_shift,
    .nb_inplace_rshift = in_place_right_shift,
    .nb_negative = op_negative,
    .nb_positive = op_positive,
    .nb_absolute = op_abs,
    .nb_invert = op_invert,
    .nb_bool = array_bool,
    .nb_int = array_int,
    .nb_float = array_float,
    .nb_index = array_index,
};
