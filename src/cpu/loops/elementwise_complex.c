#include "cpu/loops/elementwise_rows.h"

#define FR_KIND COMPLEX
#define FR_T c64
#include "cpu/loops/elementwise.inc"
#define FR_T c128
#include "cpu/loops/elementwise.inc"
