/* The loops of the float primitives that have an easy part. */
#include "cpu/loops/elementwise_rows.h"

/* Elements between checks for hard arguments: enough to hide the check, few enough to redo cheaply. */
enum { BLOCK = 256 };

/* By arity: the call of a scalar function on the values x and y. */
#define CALL_1(f) ((void)y, f(x))
#define CALL_2(f) f(x, y)

enum { FULL_IS_SCALAR, FULL_IS_VECTOR };

#define FR_T f32
#include "cpu/loops/elementwise_split.inc"
#define FR_T f64
#include "cpu/loops/elementwise_split.inc"
