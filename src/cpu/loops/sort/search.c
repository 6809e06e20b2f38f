#include "cpu/loops/sort/search.h"

#include <math.h>

#include "base/arithmetic.h"
#include "cpu/loops/map.h"

enum { TOGETHER = 128 };

FR_INLINE int32_t cell_of(const fr_search *s, double coordinate) {
    double cell = fr_smaller_f64((coordinate - s->origin) * s->scale, s->last_cell); /* the last for NaN */
    return (int32_t)fr_larger_f64(cell, fr_opaque_f64(0));
}

/* From the number of elements in each cell. */
FR_OUTLINE void finish_grid(fr_search *s, uint32_t *starts, int64_t cells) {
    uint32_t fullest = 0;
    for (int64_t cell = 0; cell < cells; cell++) fullest = starts[cell] > fullest ? starts[cell] : fullest;
    for (int64_t cell = 0, before = 0; cell < cells; cell++) {
        int64_t inside = starts[cell];
        starts[cell] = (uint32_t)fr_min(before, s->window - fullest);
        before += inside;
    }
    s->window = fullest;
    s->starts = starts;
}

#define FR_COORDINATE(a) ((double)(a))

#define FR_PRECEDES(a, b) ((a) < (b))
#define FR_T i32
#include "cpu/loops/sort/search.inc"
#define FR_T u32
#include "cpu/loops/sort/search.inc"
#define FR_T i64
#include "cpu/loops/sort/search.inc"
#define FR_T u64
#include "cpu/loops/sort/search.inc"
#undef FR_PRECEDES

/* NaN comes last. */
#define REAL_PRECEDES(a, b) (((a) == (a)) & !((a) >= (b)))
#define FR_PRECEDES REAL_PRECEDES
#define FR_T f32
#include "cpu/loops/sort/search.inc"
#define FR_T f64
#include "cpu/loops/sort/search.inc"
#undef FR_PRECEDES

static int nan_class(fr_c128 z) { return 2 * (z.re != z.re) + (z.im != z.im); }

static bool complex_precedes(fr_c128 a, fr_c128 b) {
    if (nan_class(a) != nan_class(b)) return nan_class(a) < nan_class(b);
    return a.re < b.re || (!(a.re > b.re) && a.im < b.im);
}

#undef FR_COORDINATE
#define FR_COORDINATE(z) (nan_class(z) ? NAN : (z).re)
#define FR_PRECEDES complex_precedes
#define FR_T c128
#include "cpu/loops/sort/search.inc"
#undef FR_PRECEDES

#define LOOPS(type)                                                                                          \
    { fr_lay_grid_##type, fr_find_##type }

const fr_search_loop_table FR_FOR_ISA(fr_search_loops) = {
    [FRIT_INT32] = LOOPS(i32),       [FRIT_UINT32] = LOOPS(u32),  [FRIT_INT64] = LOOPS(i64),
    [FRIT_UINT64] = LOOPS(u64),      [FRIT_FLOAT32] = LOOPS(f32), [FRIT_FLOAT64] = LOOPS(f64),
    [FRIT_COMPLEX128] = LOOPS(c128),
};
