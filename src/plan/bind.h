/* Gives a plan the extents and strides of one graph: loop order, merged axes and the layout of each result.
 */
#ifndef FR_PLAN_BIND_H
#define FR_PLAN_BIND_H

#include "plan/plan.h"

/* A launch for each step, complete but for addresses. NULL if some reshape did not fold: those vertices are
 * then marked `copies`, and the graph needs a new plan. */
fr_launch *fr_bind(fr_plan *plan, fr_graph *graph);

#endif
