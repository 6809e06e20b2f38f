#include "rules.h"

static const char OP[] = "custom_function";

PyObject *handle_list(const char *op, frit_array *const *arrays, int32_t count) {
    PyObject *list = PyList_New(count);
    for (int32_t i = 0; list && i < count; i++) {
        PyObject *item = arrays[i] ? wrap(op, frit_keep(NULL, arrays[i])) : Py_NewRef(Py_None);
        PyList_SET_ITEM(list, i, item);
        if (!item) Py_CLEAR(list);
    }
    return list;
}

/* Takes over a sequence, or NULL, and gives a tuple of `count` items, or of any number if that is negative.
 */
static PyObject *as_tuple(const char *op, PyObject *sequence, Py_ssize_t count) {
    if (sequence) Py_SETREF(sequence, PySequence_Tuple(sequence));
    if (!sequence || count < 0 || PyTuple_GET_SIZE(sequence) == count) return sequence;
    raise_error(PyExc_ValueError, op, "expected %zd results, but got %zd", count, PyTuple_GET_SIZE(sequence));
    Py_DECREF(sequence);
    return NULL;
}

static frit_array *array_of(const char *op, PyObject *item) {
    return is_handle(item) ? hold(item) : raise_wrong_type(op, "each result", "an array", item);
}

bool take_arrays(const char *op, PyObject *sequence, array_list *list) {
    PyObject *items = as_tuple(op, sequence, -1);
    bool ok = items != NULL;
    for (Py_ssize_t i = 0; ok && i < PyTuple_GET_SIZE(items); i++)
        ok = array_list_take(list, array_of(op, PyTuple_GET_ITEM(items, i)));
    Py_XDECREF(items);
    return ok;
}

bool read_axes(const char *op, PyObject *sequence, int32_t count, int32_t *axes) {
    PyObject *items = as_tuple(op, Py_NewRef(sequence), count);
    bool ok = items != NULL;
    for (int32_t i = 0; ok && i < count; i++) {
        PyObject *item = PyTuple_GET_ITEM(items, i);
        axes[i] = FRIT_UNMAPPED;
        if (item != Py_None && (ok = to_int32(op, "an axis", item, &axes[i])) && axes[i] == FRIT_UNMAPPED)
            axes[i]++;
    }
    Py_XDECREF(items);
    return ok;
}

/* Stops a pass, for the binding to raise the pending exception. */
static frit_array *interruption(frit_scope *s) { return frit_keep(s, NULL); }

/* Takes over what a rule returned, and puts its arrays into `results`. */
static void read_results(frit_scope *s, PyObject *returned, frit_array **results, int32_t count) {
    PyObject *items = as_tuple(OP, returned, count);
    for (int32_t i = 0; items && i < count && !PyErr_Occurred(); i++) {
        PyObject *item = PyTuple_GET_ITEM(items, i);
        frit_array *a = item == Py_None ? NULL : array_of(OP, item);
        results[i] = a ? frit_keep(s, a) : NULL;
        frit_release(a);
    }
    if (PyErr_Occurred()) results[0] = interruption(s);
    Py_XDECREF(items);
}

/* The context of a custom function is a tuple of these. */
enum { VJP, JVP, VMAP, INPUT_COUNT, OUTPUT_COUNT };

static int32_t count_of(void *context, int which) {
    return (int32_t)PyLong_AsLong(PyTuple_GET_ITEM(context, which));
}

static void call_derivative(frit_scope *s, void *context, int rule, frit_array *const *inputs,
                            frit_array *const *outputs, frit_array *const *given, frit_array **results) {
    int32_t n = count_of(context, INPUT_COUNT), m = count_of(context, OUTPUT_COUNT);
    PyObject *returned =
        PyObject_CallFunction(PyTuple_GET_ITEM(context, rule), "NNN", handle_list(OP, inputs, n),
                              handle_list(OP, outputs, m), handle_list(OP, given, rule == VJP ? m : n));
    read_results(s, returned, results, rule == VJP ? n : m);
}

static void call_vjp(frit_scope *s, frit_array *const *inputs, frit_array *const *outputs,
                     frit_array *const *cotangents, frit_array **results, void *context) {
    call_derivative(s, context, VJP, inputs, outputs, cotangents, results);
}

static void call_jvp(frit_scope *s, frit_array *const *inputs, frit_array *const *outputs,
                     frit_array *const *tangents, frit_array **results, void *context) {
    call_derivative(s, context, JVP, inputs, outputs, tangents, results);
}

static PyObject *axis_list(const int32_t *axes, int32_t count) {
    PyObject *list = PyList_New(count);
    for (int32_t i = 0; list && i < count; i++) {
        PyObject *item = axes[i] == FRIT_UNMAPPED ? Py_NewRef(Py_None) : PyLong_FromLong(axes[i]);
        PyList_SET_ITEM(list, i, item);
        if (!item) Py_CLEAR(list);
    }
    return list;
}

static void call_vmap(frit_scope *s, frit_array *const *inputs, const int32_t *axes, frit_array **results,
                      int32_t *result_axes, void *context) {
    int32_t n = count_of(context, INPUT_COUNT), m = count_of(context, OUTPUT_COUNT);
    PyObject *pair = as_tuple(OP,
                              PyObject_CallFunction(PyTuple_GET_ITEM(context, VMAP), "NN",
                                                    handle_list(OP, inputs, n), axis_list(axes, n)),
                              2);
    bool ok = pair && read_axes(OP, PyTuple_GET_ITEM(pair, 1), m, result_axes);
    read_results(s, ok ? Py_NewRef(PyTuple_GET_ITEM(pair, 0)) : NULL, results, m);
    Py_XDECREF(pair);
}

/* Hooks go when a trace closes or a script is freed, both with the GIL held. */
static void drop_object(void *object) { Py_DECREF((PyObject *)object); }

/* Takes over the context, which may be NULL after an exception. */
static fr_hook *new_hook(fr_hook pattern, PyObject *context) {
    pattern.context = context;
    pattern.release = drop_object;
    fr_hook *hook = context ? fr_hook_new(pattern) : NULL;
    if (context && !hook) PyErr_NoMemory();
    return hook;
}

PyObject *attach_rules(const argument *arg) {
    const argument *vjp = &arg[2], *jvp = &arg[3], *vmap = &arg[4];
    array_list inputs, outputs;
    array_list_open(&inputs), array_list_open(&outputs);
    bool ok = take_arrays(OP, Py_NewRef(arg[0].object), &inputs) &&
              take_arrays(OP, Py_NewRef(arg[1].object), &outputs);
    fr_hook pattern = {.vjp = is_none(vjp) ? NULL : call_vjp,
                       .jvp = is_none(jvp) ? NULL : call_jvp,
                       .vmap = is_none(vmap) ? NULL : call_vmap};
    fr_hook *hook = new_hook(pattern, ok ? Py_BuildValue("OOOii", vjp->object, jvp->object, vmap->object,
                                                         inputs.count, outputs.count)
                                         : NULL);
    frit_scope *s = frit_scope_open();
    frit_array **results = hook ? PyMem_New(frit_array *, outputs.count) : NULL;
    if (hook && !results) PyErr_NoMemory();
    for (int32_t i = 0; results && i < outputs.count; i++) results[i] = outputs.items[i];
    ok = results && succeeded(fr_attach_rules(s, hook, inputs.items, inputs.count, results, outputs.count));
    PyObject *list = ok ? handle_list(OP, results, outputs.count) : NULL;
    PyMem_Free(results);
    frit_scope_close(s);
    fr_hook_release(hook);
    array_list_close(&inputs), array_list_close(&outputs);
    return list;
}

static frit_array *call_effect(frit_scope *s, frit_array *input, void *function) {
    PyObject *made = PyObject_CallFunction(
        function, "(N)", input ? wrap("compile", frit_keep(NULL, input)) : Py_NewRef(Py_None));
    frit_array *a = made ? array_of("compile", made) : NULL, *result = a ? frit_keep(s, a) : interruption(s);
    frit_release(a);
    Py_XDECREF(made);
    return result;
}

frit_array *effect(const argument *arg) {
    frit_array *like = checked("compile", frit_zeros(NULL, SHAPE_OF(arg[2]), arg[3].dtype));
    fr_hook *hook = like ? new_hook((fr_hook){.call = call_effect}, Py_NewRef(arg[0].object)) : NULL;
    frit_array *result =
        hook ? fr_effect(NULL, "compile", hook, arg[1].array, SHAPE_OF(arg[2]), frit_dtype_of(like)) : NULL;
    fr_hook_release(hook);
    frit_release(like);
    if (!PyErr_Occurred()) return result;
    frit_release(result);
    return NULL;
}
