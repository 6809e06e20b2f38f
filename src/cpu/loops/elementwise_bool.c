#include "cpu/loops/elementwise_rows.h"

#define FR_KIND BOOL
#define FR_T b8
#include "cpu/loops/elementwise.inc"
