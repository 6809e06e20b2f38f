/* All that the planner knows of a device. */
#ifndef FR_KERNEL_DEVICE_H
#define FR_KERNEL_DEVICE_H

#include "kernel/kernel.h"
#include "kernel/routine.h"

struct fr_device {
    const char *name;

    /* Does everything that can run out of memory, and says whether it could. Operands have no addresses yet.
     * This and the next three run under the evaluation lock. */
    bool (*prepare)(fr_launch *launch);

    /* Runs a prepared launch to its end. An index out of range is noted in its fault and read as 0. */
    void (*run)(fr_launch *launch);

    /* Frees what `prepare` left in the kernel. */
    void (*forget)(fr_kernel *kernel);

    /* Runs a routine, and reports its failure. */
    frit_status (*call)(const fr_routine_call *call);

    /* Computes a tiny elementwise node from ready inputs, each row-major and of its size, or of one element;
     * or a tiny random draw or matmul. False if it has no quick way to, or no memory. May be NULL. */
    bool (*compute_now)(frit_array *result, frit_array *const *inputs, int count);
};

/* Defined in src/runtime/, which lists the devices. */
const fr_device *fr_default_device(void);

#endif
