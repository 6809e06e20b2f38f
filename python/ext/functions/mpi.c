/* The end of an MPI process. Python's own exit handlers cannot see the exit status. */
#include "../function.h"

#include <dlfcn.h>

static int (*mpi_finalize)(void), (*mpi_finalized)(int *flag);

/* A process that leaves without MPI_Finalize makes the launcher end the job. With it, it would wait for ranks
 * that may be waiting for it. */
static void finalize_on_success(int status, void *Py_UNUSED(context)) {
    int finalized = true;
    if (status == 0) mpi_finalized(&finalized);
    if (!finalized) mpi_finalize();
}

#ifndef __GLIBC__
static void finalize_always(void) { finalize_on_success(0, NULL); }
#define on_exit(handler, context) atexit(finalize_always) /* other C libraries do not tell the status */
#endif

static PyObject *finalize_mpi_on_success(const argument *arg) {
    const char *path = PyBytes_AsString(arg[0].object);
    if (!path) return NULL;
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    mpi_finalize = library ? dlsym(library, "MPI_Finalize") : NULL;
    mpi_finalized = library ? dlsym(library, "MPI_Finalized") : NULL;
    if (!mpi_finalize || !mpi_finalized)
        return raise_error(PyExc_RuntimeError, "distributed.init", "%s has no MPI_Finalize", path);
    return on_exit(finalize_on_success, NULL) ? PyErr_NoMemory() : Py_NewRef(Py_None);
}

const definition mpi_functions[] = {
    {"_finalize_mpi_on_success", "module: object, /", .call = finalize_mpi_on_success,
     .doc = "If the process exits with status 0, finalizes the MPI that this loaded module uses."},
    {0},
};
