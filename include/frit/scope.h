/* Who owns an array. */
#ifndef FRIT_SCOPE_H
#define FRIT_SCOPE_H

#include "frit/common.h"

/* Never NULL: without memory it gives a scope in which every result is an error array. */
FRIT_API frit_scope *frit_scope_open(void);

/* Releases every array that the scope owns. Closing before evaluating lets Frit reuse the memory of inputs
 * that nothing else holds. */
FRIT_API void frit_scope_close(frit_scope *scope);

/* Adds a reference, owned by `scope` or, if that is NULL, by the caller. This is how a result outlives the
 * scope that made it. */
FRIT_API frit_array *frit_keep(frit_scope *scope, frit_array *a);

/* Drops a reference that the caller owns. NULL is ignored. */
FRIT_API void frit_release(frit_array *a);

#endif
