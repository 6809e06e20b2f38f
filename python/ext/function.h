/* The module's functions and the methods made from them, each from one row of a table. To add one, write its
 * row in functions/ and its stub in frit/__init__.pyi. */
#ifndef FRIT_PYTHON_FUNCTION_H
#define FRIT_PYTHON_FUNCTION_H

#include "signature.h"

/* Parameters that many functions end with. */
#define DEVICE "device: none = None, "
#define STREAM "stream: none = None"

/* A table of these ends with a row of zeros. */
typedef struct {
    const char *name;
    const char *parameters; /* see signature.h */
    /* One of these is the body. The first two get an argument for each parameter, in order. */
    frit_array *(*record)(const argument *arg); /* a new reference, an error array, or NULL after raising */
    PyObject *(*call)(const argument *arg);
    const fr_function *elementwise;
    const char *doc;
} definition;

extern const definition creation_functions[], dtype_functions[], elementwise_functions[], index_functions[],
    reduction_functions[], runtime_functions[], shape_functions[];

/* Functions last as long as the process. */
PyObject *new_function(const definition *d);
bool add_function(PyObject *module, const definition *d);
bool add_functions(PyObject *module, const definition *table);
bool add_methods(PyTypeObject *type, const definition *table);

/* Makes a function a method as well, whose first parameter is self. `keywords` are further parameters that
 * its body never reads, or NULL. */
bool add_function_as_method(PyTypeObject *type, const char *name, PyObject *source, const char *keywords);

/* The function's signature and docstring, in the form that CPython reads from tp_doc. */
const char *builtin_doc(PyObject *source);

/* Takes over `value`, which may be NULL after an exception. */
bool set_type_attribute(PyTypeObject *type, const char *name, PyObject *value);

/* For bodies that compose calls: closes the scope and gives a reference to `result` that outlives it. */
static inline frit_array *close_keeping(frit_scope *s, frit_array *result) {
    frit_keep(NULL, result);
    frit_scope_close(s);
    return result;
}

bool ready_function_types(void);
bool add_simple_elementwise_functions(PyObject *module); /* functions/elementwise.c */
bool add_evaluation(PyObject *module);                   /* functions/evaluate.c */
bool add_array_methods(PyObject *module);                /* methods.c */

#endif
