/* Frit: N-dimensional arrays that are recorded lazily, fused, and run on vector units and threads.
 *
 *     frit_scope *s = frit_scope_open();
 *     frit_array *y = frit_tanh(s, frit_add(s, frit_multiply(s, a, b), frit_float(s, 0.5)));
 *     if (frit_read(y, out, sizeof out) != FRIT_OK) puts(frit_message(y));
 *     frit_scope_close(s);
 *
 * Arguments are borrowed and results belong to the scope. A call that fails returns an error array, which
 * later calls pass on, so one check at the end is enough. No call returns a NULL array or ends the process.
 * Any thread may use any array; a scope serves one thread at a time. */
#ifndef FRIT_FRIT_H
#define FRIT_FRIT_H

#include "frit/array.h"
#include "frit/common.h"
#include "frit/create.h"
#include "frit/dtype.h"
#include "frit/elementwise.h"
#include "frit/index.h"
#include "frit/reduce.h"
#include "frit/runtime.h"
#include "frit/scope.h"
#include "frit/shape.h"

#endif
