/* Sharing memory through DLPack, both ways. */
#include "dlpack.h"

#include "dtype.h"
#include "interchange.h"

static PyObject *method_name, *own_version, *cpu_device;

static uint8_t type_code(frit_dtype dtype) {
    static const uint8_t codes[] = {[FRIT_KIND_BOOL] = DLPACK_BOOL,
                                    [FRIT_KIND_SIGNED] = DLPACK_SIGNED,
                                    [FRIT_KIND_UNSIGNED] = DLPACK_UNSIGNED,
                                    [FRIT_KIND_FLOAT] = DLPACK_FLOAT,
                                    [FRIT_KIND_COMPLEX] = DLPACK_COMPLEX};
    return dtype == FRIT_BFLOAT16 ? DLPACK_BFLOAT : codes[frit_dtype_kind(dtype)];
}

/* Export. The tensor holds no Python object, so the consumer may release it without the GIL. */

static void end_legacy_export(dlpack_legacy *managed) {
    fr_share_end(managed->context);
    PyMem_RawFree(managed);
}

static void end_versioned_export(dlpack_versioned *managed) {
    fr_share_end(managed->context);
    PyMem_RawFree(managed);
}

static void destroy_capsule(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, DLPACK_VERSIONED_NAME))
        end_versioned_export(PyCapsule_GetPointer(capsule, DLPACK_VERSIONED_NAME));
    else if (PyCapsule_IsValid(capsule, DLPACK_LEGACY_NAME))
        end_legacy_export(PyCapsule_GetPointer(capsule, DLPACK_LEGACY_NAME));
}

static dlpack_tensor describe_tensor(frit_array *a) {
    return (dlpack_tensor){.data = frit_size(a) ? (void *)frit_data(a) : NULL,
                           .device_type = DLPACK_CPU,
                           .ndim = frit_ndim(a),
                           .type_code = type_code(frit_dtype_of(a)),
                           .bits = (uint8_t)(8 * frit_dtype_size(frit_dtype_of(a))),
                           .lanes = 1,
                           .shape = frit_shape(a),
                           .strides = frit_strides(a)};
}

static PyObject *to_capsule(PyObject *self, bool versioned, uint64_t flags) {
    frit_array *a = begin_sharing(self);
    if (!a) return NULL;
    if (fr_is_read_only(a)) flags |= DLPACK_READ_ONLY;
    void *managed = PyMem_RawMalloc(versioned ? sizeof(dlpack_versioned) : sizeof(dlpack_legacy));
    if (managed && versioned)
        *(dlpack_versioned *)managed = (dlpack_versioned){
            DLPACK_MAJOR, DLPACK_MINOR, a, end_versioned_export, flags, describe_tensor(a)};
    else if (managed)
        *(dlpack_legacy *)managed = (dlpack_legacy){describe_tensor(a), a, end_legacy_export};
    PyObject *capsule =
        managed
            ? PyCapsule_New(managed, versioned ? DLPACK_VERSIONED_NAME : DLPACK_LEGACY_NAME, destroy_capsule)
            : PyErr_NoMemory();
    if (capsule) return capsule;
    PyMem_RawFree(managed);
    fr_share_end(a);
    return NULL;
}

/* PyTorch takes no negative strides, so they are shown only where a copy would end some sharing. */
static bool face_forward(PyObject *self) {
    frit_array *a = hold(self);
    bool evaluated = succeeded(frit_eval(&a, 1)), backward = false;
    for (int32_t axis = 0; evaluated && axis < frit_ndim(a); axis++)
        backward |= frit_strides(a)[axis] < 0 && frit_extent(a, axis) > 1;
    frit_release(a);
    return evaluated && (!backward || must_stay(self) || rearrange(self, 'C'));
}

static bool read_pair(const char *what, PyObject *object, int64_t *pair) {
    if (!PyTuple_Check(object) || PyTuple_GET_SIZE(object) != 2)
        return raise_wrong_type("__dlpack__", what, "a tuple of two ints", object);
    return to_int("__dlpack__", what, PyTuple_GET_ITEM(object, 0), &pair[0]) &&
           to_int("__dlpack__", what, PyTuple_GET_ITEM(object, 1), &pair[1]);
}

static PyObject *export_tensor(const argument *arg) {
    const char *op = "__dlpack__";
    PyObject *self = arg[0].object;
    const argument *stream = &arg[1], *max_version = &arg[2], *dl_device = &arg[3], *copy = &arg[4];
    int64_t version[2] = {0, 0}, device[2] = {DLPACK_CPU, 0};
    if (!is_none(max_version) && !read_pair("max_version", max_version->object, version)) return NULL;
    if (!is_none(dl_device) && !read_pair("dl_device", dl_device->object, device)) return NULL;
    if (device[0] != DLPACK_CPU || device[1] != 0)
        return raise_error(PyExc_BufferError, op, "cannot export to the device %R", dl_device->object);
    if (!is_none(stream))
        return raise_error(PyExc_ValueError, op, "the CPU has no streams, so stream must be None");

    bool versioned = version[0] >= DLPACK_MAJOR, unsayable = !versioned && fr_is_read_only(peek(self));
    if (!copy->flag && !unsayable) return face_forward(self) ? to_capsule(self, versioned, 0) : NULL;
    if (must_share(copy))
        return raise_error(PyExc_BufferError, op, "read-only memory needs a copy before DLPack 1.0");
    frit_array *a = hold(self);
    PyObject *other = wrap(op, frit_copy(NULL, a));
    frit_release(a);
    /* Exporting gives it memory of its own, if it has none yet. */
    PyObject *capsule = other && face_forward(other) ? to_capsule(other, versioned, DLPACK_COPIED) : NULL;
    Py_XDECREF(other);
    return capsule;
}

static PyObject *export_device(const argument *Py_UNUSED(arg)) { return Py_NewRef(cpu_device); }

/* Import. */

static void release_legacy(void *managed) {
    dlpack_legacy *legacy = managed;
    if (legacy->release) legacy->release(legacy);
}

static void release_versioned(void *managed) {
    dlpack_versioned *versioned = managed;
    if (versioned->release) versioned->release(versioned);
}

static void end_legacy_import(void *managed) { release_with_python(release_legacy, managed); }
static void end_versioned_import(void *managed) { release_with_python(release_versioned, managed); }

static bool is_usable(const char *op, const dlpack_tensor *t, frit_dtype *dtype, int64_t *byte_strides) {
    if (t->device_type != DLPACK_CPU && t->device_type != DLPACK_CUDA_PINNED &&
        t->device_type != DLPACK_ROCM_PINNED)
        return raise_error(PyExc_BufferError, op, "the memory is on the device (%d, %d), not the CPU",
                           t->device_type, t->device_number);
    for (*dtype = 0; *dtype < DTYPE_COUNT; ++*dtype)
        if (8 * frit_dtype_size(*dtype) == t->bits && type_code(*dtype) == t->type_code) break;
    if (*dtype == DTYPE_COUNT || t->lanes != 1)
        return raise_error(PyExc_BufferError, op,
                           "no dtype matches the type code %d with %d bits and %d lanes", t->type_code,
                           t->bits, t->lanes);
    /* A stride that overflows is one that frit_wrap ignores or refuses. */
    for (int32_t axis = 0; t->strides && axis < t->ndim && axis < FRIT_MAX_RANK; axis++)
        if (__builtin_mul_overflow(t->strides[axis], t->bits / 8, &byte_strides[axis]))
            byte_strides[axis] = INT64_MAX;
    return true;
}

static frit_array *wrap_tensor(const char *op, const dlpack_tensor *t, frit_wrap_flags flags,
                               void (*release)(void *), void *managed) {
    frit_dtype dtype = FRIT_AUTO;
    int64_t byte_strides[FRIT_MAX_RANK];
    if (!is_usable(op, t, &dtype, byte_strides)) {
        release(managed);
        return NULL;
    }
    const char *first = t->data ? (const char *)t->data + t->byte_offset : NULL;
    return checked(op, frit_wrap(NULL, first, t->shape, t->ndim, t->strides ? byte_strides : NULL, dtype,
                                 flags, release, managed));
}

static frit_array *take_capsule(const char *op, PyObject *capsule, frit_wrap_flags flags) {
    if (PyCapsule_IsValid(capsule, DLPACK_LEGACY_NAME)) {
        dlpack_legacy *managed = PyCapsule_GetPointer(capsule, DLPACK_LEGACY_NAME);
        PyCapsule_SetName(capsule, DLPACK_TAKEN(DLPACK_LEGACY_NAME));
        return wrap_tensor(op, &managed->tensor, flags | FRIT_WRAP_WRITABLE, end_legacy_import, managed);
    }
    if (!PyCapsule_IsValid(capsule, DLPACK_VERSIONED_NAME))
        return raise_error(PyExc_ValueError, op, "%R is no DLPack capsule, or one that has been used",
                           capsule);
    dlpack_versioned *managed = PyCapsule_GetPointer(capsule, DLPACK_VERSIONED_NAME);
    PyCapsule_SetName(capsule, DLPACK_TAKEN(DLPACK_VERSIONED_NAME));
    if (managed->major != DLPACK_MAJOR) {
        raise_error(PyExc_BufferError, op, "DLPack %u.%u is not supported", managed->major, managed->minor);
        end_versioned_import(managed);
        return NULL;
    }
    if (!(managed->flags & DLPACK_READ_ONLY)) flags |= FRIT_WRAP_WRITABLE;
    return wrap_tensor(op, &managed->tensor, flags, end_versioned_import, managed);
}

static PyObject *ask_for_capsule(PyObject *method, bool may_copy, bool to_cpu) {
    static PyObject *keywords;
    if (!keywords && !(keywords = Py_BuildValue("NNN", PyUnicode_InternFromString("max_version"),
                                                PyUnicode_InternFromString("dl_device"),
                                                PyUnicode_InternFromString("copy"))))
        return NULL;
    PyObject *values[] = {own_version, to_cpu ? cpu_device : Py_None, may_copy ? Py_None : Py_False};
    PyObject *capsule = PyObject_Vectorcall(method, values, 0, keywords);
    /* Before DLPack 1.0 there were no such keywords. */
    return capsule || !caught(PyExc_TypeError) ? capsule : PyObject_CallNoArgs(method);
}

frit_array *from_dlpack(const char *op, PyObject *object, frit_wrap_flags flags, bool to_cpu) {
    if (PyCapsule_CheckExact(object)) return take_capsule(op, object, flags);
    PyObject *method = PyObject_GetAttr(object, method_name);
    if (!method && caught(PyExc_AttributeError))
        raise_error(PyExc_AttributeError, op, "%s has no __dlpack__", Py_TYPE(object)->tp_name);
    PyObject *capsule = method ? ask_for_capsule(method, flags & FRIT_WRAP_MAY_COPY, to_cpu) : NULL;
    frit_array *a = capsule ? take_capsule(op, capsule, flags) : NULL;
    Py_XDECREF(capsule);
    Py_XDECREF(method);
    return a;
}

static const definition methods[] = {
    {"__dlpack__",
     "self: object, /, *, stream: object = None, max_version: object = None, dl_device: object = None, copy: "
     "bool = None",
     .call = export_tensor,
     .doc =
         "Evaluates the array and gives a DLPack capsule that shares its memory, or a copy if copy is true."},
    {"__dlpack_device__", "self: object, /", .call = export_device,
     .doc = "The DLPack type and number of the array's device."},
    {0},
};

bool add_dlpack_methods(void) {
    return (method_name = PyUnicode_InternFromString("__dlpack__")) &&
           (own_version = Py_BuildValue("ii", DLPACK_MAJOR, DLPACK_MINOR)) &&
           (cpu_device = Py_BuildValue("ii", DLPACK_CPU, 0)) && add_methods(&ArrayType, methods);
}
