#include "cpu/loops/elementwise_rows.h"

#define FR_KIND SIGNED
#define FR_T i8
#include "cpu/loops/elementwise.inc"
#define FR_T i16
#include "cpu/loops/elementwise.inc"
#define FR_T i32
#include "cpu/loops/elementwise.inc"
#define FR_T i64
#include "cpu/loops/elementwise.inc"
