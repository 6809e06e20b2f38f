#ifndef FR_CPU_DEVICE_H
#define FR_CPU_DEVICE_H

#include "kernel/device.h"

extern const fr_device fr_cpu;

#endif
