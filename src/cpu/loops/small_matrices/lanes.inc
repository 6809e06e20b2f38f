/* Included once for each real type. Lanes never mix, so a matrix has the same bits wherever it sits. */
typedef FR_TYPE VECTOR __attribute__((vector_size(FR_MAP_VECTOR_BYTES)));
typedef FR_SIGNED_WORD MASK __attribute__((vector_size(FR_MAP_VECTOR_BYTES)));

/* A matrix of vectors. Its lines are rows in systems.inc, and columns in orthogonal.inc. */
typedef struct {
    VECTOR *at;
    int64_t lines, length, pitch;
} GRID;

FR_INLINE VECTOR *FR_FN(line)(GRID grid, int64_t line) { return grid.at + line * grid.pitch; }
FR_INLINE VECTOR FR_FN(lanes_of)(FR_TYPE value) { return value - (VECTOR){0}; }
FR_INLINE MASK FR_FN(lane_signs)(VECTOR x) { return (MASK)x & (MASK)FR_FN(lanes_of)(-0.0f); }
FR_INLINE VECTOR FR_FN(lane_sizes)(VECTOR x) { return (VECTOR)((MASK)x ^ FR_FN(lane_signs)(x)); }

/* `x`, negated where `by` has its sign bit set. */
FR_INLINE VECTOR FR_FN(signed_lanes)(VECTOR x, VECTOR by) {
    return (VECTOR)((MASK)x ^ FR_FN(lane_signs)(by));
}

FR_INLINE VECTOR FR_FN(choose_lanes)(MASK mask, VECTOR yes, VECTOR no) {
    return (VECTOR)((mask & (MASK)yes) | (~mask & (MASK)no));
}

FR_INLINE VECTOR FR_FN(lane_roots)(VECTOR x) {
    FR_MAP_VECTORISE
    for (int lane = 0; lane < LANES; lane++) x[lane] = FR_NATIVE(sqrt)(x[lane]);
    return x;
}

FR_INLINE uint32_t FR_FN(lane_bits)(MASK mask) {
    uint32_t bits = 0;
    for (int lane = 0; lane < LANES; lane++) bits |= (uint32_t)mask[lane] & 1u << lane;
    return bits;
}

FR_INLINE void FR_FN(swap_lanes)(MASK mask, VECTOR *a, VECTOR *b, int64_t length) {
    for (int64_t i = 0; i < length; i++) {
        VECTOR first = a[i], second = b[i];
        a[i] = FR_FN(choose_lanes)(mask, second, first);
        b[i] = FR_FN(choose_lanes)(mask, first, second);
    }
}

/* The lines are the input's rows, or if `turned` its columns. Idle lanes repeat the first matrix. */
static void FR_FN(load_lanes)(GRID to, const fr_small_input *from, bool turned, int count) {
    int64_t pitch = turned ? from->column_step : from->row_step,
            step = turned ? from->row_step : from->column_step;
    for (int64_t i = 0; i < to.lines; i++)
        for (int64_t j = 0; j < to.length; j++) {
            int64_t offset = i * pitch + j * step;
            VECTOR *x = FR_FN(line)(to, i) + j;
            *x = FR_FN(lanes_of)(*(const FR_TYPE *)(from->data[0] + offset));
#pragma GCC unroll 4
            for (int lane = 1; lane < count; lane++)
                (*x)[lane] = *(const FR_TYPE *)(from->data[lane] + offset);
        }
}

/* Writes line after line from `to` on, or if `turned` the transpose, and gives the place after them. */
static FR_TYPE *FR_FN(store_lanes)(const fr_small_matrices *group, FR_TYPE *to, GRID from, bool turned) {
    int64_t apart = group->result_items;
    for (int64_t i = 0; i < from.lines; i++)
        for (int64_t j = 0; j < from.length; j++) {
            const FR_TYPE *x = (const FR_TYPE *)(FR_FN(line)(from, i) + j);
            FR_TYPE *first = to + (turned ? j * from.lines + i : i * from.length + j);
#pragma GCC unroll 4
            for (int lane = 0, count = group->count; lane < count; lane++) first[lane * apart] = x[lane];
        }
    return to + from.lines * from.length;
}

FR_OUTLINE void FR_FN(identity_lanes)(GRID x) {
    for (int64_t i = 0; i < x.lines; i++)
        for (int64_t j = 0; j < x.length; j++) FR_FN(line)(x, i)[j] = FR_FN(lanes_of)(i == j);
}

/* Past the diagonal of each line go zeros, or the mirror image of what lies before the diagonals. */
FR_OUTLINE void FR_FN(finish_triangle)(GRID x, bool mirrored) {
    for (int64_t i = 0; i < x.lines; i++)
        for (int64_t j = i + 1; j < x.length; j++)
            FR_FN(line)(x, i)[j] = mirrored ? FR_FN(line)(x, j)[i] : (VECTOR){0};
}

#include "cpu/loops/small_matrices/orthogonal.inc"
#include "cpu/loops/small_matrices/systems.inc"

static uint32_t FR_FN(run_small)(const fr_small_matrices *group) {
    switch (group->kind) {
    case FR_LINALG_QR: FR_FN(small_qr)(group); return 0;
    case FR_LINALG_EIGH: FR_FN(small_eigh)(group); return 0;
    case FR_LINALG_SVD: FR_FN(small_svd)(group); return 0;
    default: return FR_FN(lane_bits)(FR_FN(small_system)(group)) & fr_first_bits(group->count);
    }
}
