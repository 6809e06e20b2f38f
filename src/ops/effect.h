/* Calls that read or change the world outside the graph, and what stands in for values while they are traced.
 */
#ifndef FR_OPS_EFFECT_H
#define FR_OPS_EFFECT_H

#include "core/tape.h"

/* An array without values, which is on no tape yet. */
frit_array *fr_placeholder(frit_scope *s, const int64_t *shape, int ndim, frit_dtype dtype);

/* Makes the hook's call, whose result has this shape and dtype. While a function is being compiled, or if
 * `input` has no values, it only notes the call, for the compiled function to make each time. */
frit_array *fr_effect(frit_scope *s, const char *name, fr_hook *hook, frit_array *input, const int64_t *shape,
                      int ndim, frit_dtype dtype);

#endif
