#include "base/pool.h"
#include "cpu/routines.h"
#include "kernel/scalar/scalar.h"

enum { TOGETHER = 8, GRAIN = 2048, STEP_COST = 4 };

#define FR_PRECEDES(a, b) ((a) < (b))
#define FR_T i32
#include "cpu/sort/search.inc"
#define FR_T u32
#include "cpu/sort/search.inc"
#define FR_T i64
#include "cpu/sort/search.inc"
#define FR_T u64
#include "cpu/sort/search.inc"
#undef FR_PRECEDES

/* NaN comes last. */
#define REAL_PRECEDES(a, b) (((a) == (a)) & !((a) >= (b)))
#define FR_PRECEDES REAL_PRECEDES
#define FR_T f32
#include "cpu/sort/search.inc"
#define FR_T f64
#include "cpu/sort/search.inc"
#undef FR_PRECEDES

static int nan_class(fr_c128 z) { return 2 * (z.re != z.re) + (z.im != z.im); }

static bool complex_precedes(fr_c128 a, fr_c128 b) {
    if (nan_class(a) != nan_class(b)) return nan_class(a) < nan_class(b);
    return a.re < b.re || (!(a.re > b.re) && a.im < b.im);
}

#define FR_PRECEDES complex_precedes
#define FR_T c128
#include "cpu/sort/search.inc"
#undef FR_PRECEDES

frit_status fr_cpu_searchsorted(const fr_routine_call *call) {
    static fr_range_work *const searches[FR_DTYPE_COUNT] = {
        [FRIT_INT32] = fr_search_i32,       [FRIT_UINT32] = fr_search_u32,  [FRIT_INT64] = fr_search_i64,
        [FRIT_UINT64] = fr_search_u64,      [FRIT_FLOAT32] = fr_search_f32, [FRIT_FLOAT64] = fr_search_f64,
        [FRIT_COMPLEX128] = fr_search_c128,
    };
    double work = (double)call->result.size * (1 + fr_ceil_log2(call->inputs[0].size)) * STEP_COST;
    fr_parallel_for(call->result.size, GRAIN, fr_threads_for(work), searches[call->inputs[0].dtype],
                    (void *)call);
    return FRIT_OK;
}
