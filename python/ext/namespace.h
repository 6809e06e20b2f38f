/* What ties an array to its library and its device. frit/_device.py makes the devices and hands them over. */
#ifndef FRIT_PYTHON_NAMESPACE_H
#define FRIT_PYTHON_NAMESPACE_H

#include "errors.h"

/* Raises unless the object names a device that exists, or a stream on one. */
bool check_device(const char *op, const char *what, PyObject *object);

bool add_namespace(PyObject *module);

#endif
