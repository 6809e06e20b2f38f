#include "cpu/loops/elementwise_rows.h"

#define FR_KIND UNSIGNED
#define FR_T u8
#include "cpu/loops/elementwise.inc"
#define FR_T u16
#include "cpu/loops/elementwise.inc"
#define FR_T u32
#include "cpu/loops/elementwise.inc"
#define FR_T u64
#include "cpu/loops/elementwise.inc"
