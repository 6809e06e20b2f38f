#include "namespace.h"

#include "function.h"

/* The newest first. */
static const char *const api_versions[] = {"2025.12", "2024.12", "2023.12", "2022.12", "2021.12", NULL};

static PyObject *cpu_device;
static PyObject *resolver; /* (op, the parameter's name, anything that names a device) -> a Device */

bool check_device(const char *op, const char *what, PyObject *object) {
    if (object == cpu_device) return true;
    PyObject *device = PyObject_CallFunction(resolver, "ssO", op, what, object);
    Py_XDECREF(device);
    return device != NULL;
}

static PyObject *adopt_devices(const argument *arg) {
    Py_XSETREF(cpu_device, Py_NewRef(arg[0].object));
    Py_XSETREF(resolver, Py_NewRef(arg[1].object));
    Py_RETURN_NONE;
}

static PyObject *get_device(PyObject *Py_UNUSED(self), void *Py_UNUSED(closure)) {
    return Py_NewRef(cpu_device);
}

static PyObject *to_device(const argument *arg) { return Py_NewRef(arg[0].object); }

static PyObject *array_namespace(const argument *arg) {
    if (!is_none(&arg[1]) && find_choice("__array_namespace__", "api_version", &arg[1], api_versions) < 0)
        return NULL;
    return PyImport_ImportModule("frit");
}

static const definition adoption = {
    "_adopt_devices", "cpu: object, resolve: object, /", .call = adopt_devices,
    .doc = "Registers the CPU's Device, and a function that finds a device by another name."};

static const definition methods[] = {
    {"to_device", "self: object, device: device, /, *, " STREAM, .call = to_device,
     .doc = "The array on that device: itself, if it is there already."},
    {"__array_namespace__", "self: object, /, *, api_version: str = None", .call = array_namespace,
     .doc = "The frit module, which serves each version of the Array API standard up to 2025.12."},
    {0},
};

static PyGetSetDef device_attribute = {"device", get_device, NULL, "The Device that holds the array.", NULL};

bool add_namespace(PyObject *module) {
    return add_function(module, &adoption) && add_methods(&ArrayType, methods) &&
           set_type_attribute(&ArrayType, "device", PyDescr_NewGetSet(&ArrayType, &device_attribute)) &&
           PyModule_AddStringConstant(module, "__array_api_version__", api_versions[0]) == 0 &&
           PyModule_AddIntConstant(module, "_MAX_RANK", FRIT_MAX_RANK) == 0;
}
