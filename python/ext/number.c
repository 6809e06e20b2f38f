/* Between Python's numbers and fr_number. */
#include "convert.h"

bool is_number(PyObject *object) {
    if (PyFloat_CheckExact(object) || PyLong_Check(object)) return true;
    return !PyObject_CheckBuffer(object) && (PyFloat_Check(object) || PyComplex_Check(object));
}

static fr_number from_int(PyObject *integer) {
    int overflow;
    int64_t value = PyLong_AsLongLongAndOverflow(integer, &overflow);
    if (!overflow) return (fr_number){.kind = FR_NUMBER_INT, .i = value};
    uint64_t unsigned_value = PyLong_AsUnsignedLongLong(integer);
    if (!PyErr_Occurred()) return (fr_number){.kind = FR_NUMBER_UINT, .u = unsigned_value};
    PyErr_Clear();
    double rounded = PyLong_AsDouble(integer);
    if (PyErr_Occurred()) rounded = overflow * HUGE_VAL;
    PyErr_Clear();
    return (fr_number){.kind = FR_NUMBER_HUGE, .real = rounded};
}

fr_number to_number(PyObject *number) {
    if (PyBool_Check(number)) return (fr_number){.kind = FR_NUMBER_BOOL, .i = number == Py_True};
    if (PyLong_Check(number)) return from_int(number);
    if (PyFloat_Check(number)) return (fr_number){.kind = FR_NUMBER_FLOAT, .real = PyFloat_AS_DOUBLE(number)};
    Py_complex value = PyComplex_AsCComplex(number);
    return (fr_number){.kind = FR_NUMBER_COMPLEX, .real = value.real, .imag = value.imag};
}

PyObject *from_number(fr_number number) {
    switch (number.kind) {
    case FR_NUMBER_BOOL: return PyBool_FromLong(number.i != 0);
    case FR_NUMBER_INT: return PyLong_FromLongLong(number.i);
    case FR_NUMBER_UINT: return PyLong_FromUnsignedLongLong(number.u);
    case FR_NUMBER_COMPLEX: return PyComplex_FromDoubles(number.real, number.imag);
    default: return PyFloat_FromDouble(number.real);
    }
}

bool store_number(const char *op, PyObject *object, frit_dtype dtype, void *element) {
    fr_number number = to_number(object);
    if (fr_number_store(element, dtype, number)) return true;
    if (number.kind == FR_NUMBER_HUGE) /* perhaps too long for Python to print */
        raise_error(ScalarOverflowError, op, "an integer of more than 64 bits does not fit %s",
                    frit_dtype_name(dtype));
    else
        raise_error(ScalarOverflowError, op, "%R does not fit %s", object, frit_dtype_name(dtype));
    return false;
}
