/* The bounded cache of plans. Only for use under the evaluation lock. */
#ifndef FR_PLAN_CACHE_H
#define FR_PLAN_CACHE_H

#include "plan/plan.h"

fr_plan *fr_find_plan(const fr_key *key);

/* Takes over a plan that owns its arena, in place of any with the same key. Older plans may be freed. */
void fr_keep_plan(fr_plan *plan);

/* Weighs the plan that was just used, with what its device has added, and frees plans, oldest first, until
 * the cache is within its bound. */
void fr_trim_plans(fr_plan *used);

#endif
