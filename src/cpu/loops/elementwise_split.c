/* The loops of the float primitives that have an easy part. Each block of a row runs the easy function on all
 * its elements, and goes back only if some were hard. */
#include "cpu/loops/elementwise_rows.h"

/* Elements between checks for hard arguments: enough to hide the check, few enough to redo cheaply. */
enum { BLOCK = 512 };

/* By the `full` column: whether redoing a block computes every element, or picks out the hard ones. */
enum { REDOES_ALL_SCALAR = false, REDOES_ALL_VECTOR = true };

#define FR_T f32
#include "cpu/loops/elementwise_split.inc"
#define FR_T f64
#include "cpu/loops/elementwise_split.inc"
