/* Python objects as arrays. Results are new references, and NULL means that an exception is set. */
#ifndef FRIT_PYTHON_CONVERT_H
#define FRIT_PYTHON_CONVERT_H

#include "array.h"
#include "runtime/hooks.h"

/* What becomes of double precision when no dtype is asked for. */
typedef enum {
    NARROW_DOUBLES,       /* to the default float or complex dtype */
    KEEP_FOREIGN_DOUBLES, /* buffers keep their dtype, but Python floats take the default */
    KEEP_ALL_DOUBLES,     /* for values bound for a result that has double precision anyway */
} precision;

/* convert.c */

/* Copies foreign data; `dtype` may be FRIT_AUTO. The result is never weak. */
frit_array *to_array(const char *op, PyObject *object, frit_dtype dtype, precision doubles);

/* Likewise, but a Python number becomes a weak scalar. */
frit_array *to_operand(const char *op, PyObject *object, frit_dtype dtype, precision doubles);

/* As to_array, but an empty list counts as integers. */
frit_array *to_indices(const char *op, PyObject *object);

/* Whether an operator should convert the object, or leave the operation to the object's own type. */
bool is_operand(PyObject *object);

/* The precision for other operands of the operation in which `object` takes part. */
precision precision_beside(PyObject *object);

frit_dtype foreign_dtype(frit_dtype dtype, precision doubles);

enum { INLINE_ARRAYS = 16 };

/* A growing list of references. It points into itself, so it must not be moved. */
typedef struct {
    frit_array **items;
    int32_t count, capacity;
    frit_array *first_items[INLINE_ARRAYS];
} array_list;

void array_list_open(array_list *list);
bool array_list_take(array_list *list, frit_array *a); /* takes over `a`; false if that is NULL */
void array_list_close(array_list *list);

/* number.c */

/* A Python bool, int, float or complex. NumPy's scalars are not, though two of them subclass these. */
bool is_number(PyObject *object);
fr_number to_number(PyObject *number); /* runs no Python code */
PyObject *from_number(fr_number number);
bool store_number(const char *op, PyObject *object, frit_dtype dtype, void *element); /* or raises */

/* nested.c: numbers, and lists and tuples of anything that to_array takes */
frit_array *from_nested(const char *op, PyObject *object, frit_dtype dtype, precision doubles);

/* foreign.c: buffers, and objects with one of the array protocols. The first copies and the second never
 * does. */
frit_array *from_foreign(const char *op, PyObject *object, frit_dtype dtype, precision doubles);
frit_array *share_foreign(const char *op, PyObject *object);

#endif
