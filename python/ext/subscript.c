/* a[key], a[key] = values and a.at[key]. */
#include "convert.h"
#include "function.h"

/* No valid key is longer: one item for each axis, one for each new axis, and an ellipsis. */
enum { MAX_KEY_ITEMS = 2 * FRIT_MAX_RANK + 1 };

typedef struct {
    int64_t words[MAX_KEY_ITEMS * FRIT_KEY_WORDS];
    int32_t length;
    array_list picks;
} parsed_key;

static bool push(parsed_key *key, const int64_t *words, int32_t length) {
    memcpy(key->words + key->length, words, length * sizeof *words);
    key->length += length;
    return true;
}

/* Leaves `value` alone for None, and clamps what is past 64 bits. */
static bool slice_part(const char *op, PyObject *part, int64_t *value) {
    if (part == Py_None) return true;
    if (!PyIndex_Check(part)) return raise_wrong_type(op, "each part of a slice", "an int or None", part);
    *value = PyNumber_AsSsize_t(part, NULL);
    return *value != -1 || !PyErr_Occurred();
}

static bool push_slice(const char *op, parsed_key *key, PySliceObject *slice) {
    int64_t step = 1;
    if (!slice_part(op, slice->step, &step)) return false;
    int64_t start = step < 0 ? FRIT_END : 0, stop = step < 0 ? FRIT_BEFORE_START : FRIT_END;
    if (!slice_part(op, slice->start, &start) || !slice_part(op, slice->stop, &stop)) return false;
    return push(key, FRIT_KEY(FRIT_RANGE_BY(start, stop, step)));
}

static bool push_item(const char *op, parsed_key *key, PyObject *item) {
    if (PySlice_Check(item)) return push_slice(op, key, (PySliceObject *)item);
    if (item == Py_None) return push(key, FRIT_KEY(FRIT_NEW_AXIS));
    if (item == Py_Ellipsis) return push(key, FRIT_KEY(FRIT_ELLIPSIS));
    /* A bool is a mask, and one of our own arrays stays lazy. */
    if (PyIndex_Check(item) && !PyBool_Check(item) && !is_handle(item)) {
        int64_t index = PyNumber_AsSsize_t(item, NULL);
        if (index != -1 || !PyErr_Occurred()) return push(key, FRIT_KEY(FRIT_AT(index)));
        /* Every NumPy array has __index__, which fails if it has axes. */
        if (!PyObject_CheckBuffer(item) || !caught(PyExc_TypeError)) return false;
    }
    frit_array *indices = to_indices(op, item);
    if (!indices && caught(PyExc_TypeError))
        raise_error(OutOfRangeError, op,
                    "an index must be an int, a slice, None, ..., integers or a mask, not %s",
                    Py_TYPE(item)->tp_name);
    return array_list_take(&key->picks, indices) && push(key, FRIT_KEY(FRIT_PICK(indices)));
}

/* Whatever the outcome, the caller closes key->picks. */
static bool parse_key(const char *op, PyObject *object, parsed_key *key) {
    key->length = 0;
    array_list_open(&key->picks);
    if (!PyTuple_Check(object)) return push_item(op, key, object);
    Py_ssize_t count = PyTuple_GET_SIZE(object);
    if (count > MAX_KEY_ITEMS) return raise_error(OutOfRangeError, op, "%zd indices are too many", count);
    for (Py_ssize_t i = 0; i < count; i++)
        if (!push_item(op, key, PyTuple_GET_ITEM(object, i))) return false;
    return true;
}

static PyObject *indexed(PyObject *self, const int64_t *key, int32_t length) {
    frit_array *a = hold(self), *result = frit_index(NULL, a, key, length);
    frit_release(a);
    return wrap("index", result);
}

PyObject *array_get_item(PyObject *self, PyObject *subscript) {
    parsed_key key;
    PyObject *result = parse_key("index", subscript, &key) ? indexed(self, key.words, key.length) : NULL;
    array_list_close(&key.picks);
    return result;
}

PyObject *array_get_row(PyObject *self, Py_ssize_t row) {
    /* Python has already added the length to a negative row. */
    if (row < 0) return raise_error(OutOfRangeError, "index", "the row is out of range");
    return indexed(self, FRIT_KEY(FRIT_AT(row)));
}

static frit_array *values_for(const char *op, PyObject *self, PyObject *object) {
    return to_operand(op, object, frit_dtype_of(peek(self)), KEEP_ALL_DOUBLES);
}

typedef struct {
    const parsed_key *key;
    frit_array *values;
} assignment;

/* An index inside an array must fail now, or the handle would be left with a value that cannot be had. */
static frit_array *apply_assignment(frit_array *current, const void *context) {
    const assignment *with = context;
    return fr_index_set_checked(NULL, current, with->key->words, with->key->length, with->values);
}

int array_set_item(PyObject *self, PyObject *subscript, PyObject *values) {
    const char *op = "index_set";
    if (!values) {
        raise_error(PyExc_TypeError, "del", "elements cannot be deleted from an array");
        return -1;
    }
    parsed_key key;
    assignment with = {&key, parse_key(op, subscript, &key) ? values_for(op, self, values) : NULL};
    bool changed = with.values && change_in_place(op, self, apply_assignment, &with);
    frit_release(with.values);
    array_list_close(&key.picks);
    return changed ? 0 : -1;
}

/* a.at, whose key is NULL, and a.at[key]. */
typedef struct {
    PyObject ob_base;
    PyObject *array, *key;
} at_object;

static PyTypeObject AtType;

static PyObject *new_at(PyObject *array, PyObject *key) {
    at_object *self = PyObject_GC_New(at_object, &AtType);
    if (!self) return NULL;
    self->array = Py_NewRef(array);
    self->key = Py_XNewRef(key);
    PyObject_GC_Track(self);
    return (PyObject *)self;
}

PyObject *array_at(PyObject *self, void *Py_UNUSED(closure)) { return new_at(self, NULL); }

static PyObject *at_get_item(PyObject *object, PyObject *key) {
    at_object *self = (at_object *)object;
    if (self->key) return raise_error(PyExc_TypeError, "at", "takes one key, as in a.at[i, j]");
    return new_at(self->array, key);
}

static int at_traverse(PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(((at_object *)self)->array);
    Py_VISIT(((at_object *)self)->key);
    return 0;
}

// clang-format off
static void at_dealloc(PyObject *self) {
    PyObject_GC_UnTrack(self);
    Py_TRASHCAN_BEGIN(self, at_dealloc)
    Py_DECREF(((at_object *)self)->array);
    Py_XDECREF(((at_object *)self)->key);
    PyObject_GC_Del(self);
    Py_TRASHCAN_END
}
// clang-format on

static PyObject *at_update(const char *op, frit_update how, const argument *arg) {
    at_object *self = (at_object *)arg[0].object;
    if (!self->key) return raise_error(PyExc_TypeError, op, "needs a key, as in a.at[i].add(v)");
    parsed_key key;
    frit_array *values = parse_key(op, self->key, &key) ? values_for(op, self->array, arg[1].object) : NULL;
    frit_array *current = values ? hold_unshared(self->array) : NULL;
    frit_array *result =
        current ? frit_index_update(NULL, current, key.words, key.length, values, how) : NULL;
    frit_release(current);
    frit_release(values);
    array_list_close(&key.picks);
    return wrap(op, result);
}

static PyObject *at_set(const argument *arg) { return at_update("at.set", FRIT_UPDATE_SET, arg); }
static PyObject *at_add(const argument *arg) { return at_update("at.add", FRIT_UPDATE_ADD, arg); }
static PyObject *at_subtract(const argument *arg) {
    return at_update("at.subtract", FRIT_UPDATE_SUBTRACT, arg);
}
static PyObject *at_multiply(const argument *arg) {
    return at_update("at.multiply", FRIT_UPDATE_MULTIPLY, arg);
}
static PyObject *at_divide(const argument *arg) { return at_update("at.divide", FRIT_UPDATE_DIVIDE, arg); }
static PyObject *at_maximum(const argument *arg) { return at_update("at.maximum", FRIT_UPDATE_MAXIMUM, arg); }
static PyObject *at_minimum(const argument *arg) { return at_update("at.minimum", FRIT_UPDATE_MINIMUM, arg); }

#define UPDATE "self: object, values: object, /, *, " STREAM
#define REPEATS_DOC " Every repeat of an index counts."

static const definition at_methods[] = {
    {"set", UPDATE, .call = at_set,
     .doc = "A new array with values written at the key. Of repeated indices the last wins."},
    {"add", UPDATE, .call = at_add, .doc = "A new array with values added at the key." REPEATS_DOC},
    {"subtract", UPDATE, .call = at_subtract,
     .doc = "A new array with values subtracted at the key." REPEATS_DOC},
    {"multiply", UPDATE, .call = at_multiply,
     .doc = "A new array with the elements at the key multiplied by values." REPEATS_DOC},
    {"divide", UPDATE, .call = at_divide,
     .doc = "A new array with the elements at the key divided by values." REPEATS_DOC},
    {"maximum", UPDATE, .call = at_maximum,
     .doc = "A new array with the elements at the key raised to at least values." REPEATS_DOC},
    {"minimum", UPDATE, .call = at_minimum,
     .doc = "A new array with the elements at the key lowered to at most values." REPEATS_DOC},
    {0},
};

static PyTypeObject AtType = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "frit._core.ArrayAt",
    .tp_doc = "The type of a.at and a.at[key].",
    .tp_basicsize = sizeof(at_object),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_dealloc = at_dealloc,
    .tp_traverse = at_traverse,
    .tp_as_mapping = &(PyMappingMethods){.mp_subscript = at_get_item},
};

bool add_at_type(PyObject *module) {
    return PyModule_AddType(module, &AtType) == 0 && add_methods(&AtType, at_methods);
}
