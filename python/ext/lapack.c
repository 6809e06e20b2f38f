/* SciPy's LAPACK, from the table that it keeps for Cython modules. */
#include "errors.h"
#include "runtime/hooks.h"

static void *find_in_scipy(const char *name) {
    PyObject *module = PyImport_ImportModule("scipy.linalg.cython_lapack");
    PyObject *table = module ? PyObject_GetAttrString(module, "__pyx_capi__") : NULL;
    PyObject *capsule = table ? PyMapping_GetItemString(table, name) : NULL;
    const char *type = capsule ? PyCapsule_GetName(capsule) : NULL;
    /* The name is the C type, which ends with INFO. A SciPy built for 64-bit integers is passed over. */
    void *address = type && strstr(type, ", int *)") ? PyCapsule_GetPointer(capsule, type) : NULL;
    if (caught(PyExc_KeyboardInterrupt)) PyErr_SetInterrupt();
    PyErr_Clear();
    Py_XDECREF(capsule);
    Py_XDECREF(table);
    Py_XDECREF(module);
    return address;
}

__attribute__((constructor)) static void offer_scipy_lapack(void) { fr_host_lapack = find_in_scipy; }
