#include "cpu/loops/elementwise_rows.h"

#define FR_KIND FLOAT
#define FR_T f32
#include "cpu/loops/elementwise.inc"
#define FR_T f64
#include "cpu/loops/elementwise.inc"
