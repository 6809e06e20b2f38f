/* Included once for each real type. Lanes never mix, so a matrix has the same bits wherever it sits. */
#define LANES ((int)(FR_MAP_VECTOR_BYTES / sizeof(FR_TYPE)))
#define VECTOR FR_FN(lanes)
#define MASK FR_FN(lane_mask)
#define SYSTEM FR_FN(system)

typedef FR_TYPE VECTOR __attribute__((vector_size(FR_MAP_VECTOR_BYTES)));
typedef FR_SIGNED_WORD MASK __attribute__((vector_size(FR_MAP_VECTOR_BYTES)));

/* Each row has the n columns of A, then the right-hand sides up to `width`. */
typedef struct {
    VECTOR *rows;
    int64_t n, width, pitch;
    MASK faulty, negated;
} SYSTEM;

FR_INLINE VECTOR FR_FN(lanes_of)(FR_TYPE value) { return value - (VECTOR){0}; }

FR_INLINE VECTOR FR_FN(choose_lanes)(MASK mask, VECTOR yes, VECTOR no) {
    return (VECTOR)((mask & (MASK)yes) | (~mask & (MASK)no));
}

FR_INLINE VECTOR FR_FN(lane_sizes)(VECTOR x) { return (VECTOR)((MASK)x & ~(MASK)FR_FN(lanes_of)(-0.0f)); }

/* Idle lanes repeat the first matrix. */
static void FR_FN(load_lanes)(const SYSTEM *s, int64_t first, int64_t columns, const char *const *matrices,
                              const int64_t *steps, int count) {
    for (int64_t i = 0; i < s->n; i++)
        for (int64_t j = 0; j < columns; j++) {
            int64_t offset = i * steps[0] + j * steps[1];
            VECTOR *to = &s->rows[i * s->pitch + first + j];
            *to = FR_FN(lanes_of)(*(const FR_TYPE *)(matrices[0] + offset));
#pragma GCC unroll 4
            for (int lane = 1; lane < count; lane++)
                (*to)[lane] = *(const FR_TYPE *)(matrices[lane] + offset);
        }
}

static void FR_FN(store_lanes)(const SYSTEM *s, int64_t first, int64_t columns, FR_TYPE *to, int count) {
    for (int64_t i = 0; i < s->n; i++)
        for (int64_t j = 0; j < columns; j++, to++) {
            const FR_TYPE *from = (const FR_TYPE *)&s->rows[i * s->pitch + first + j];
#pragma GCC unroll 4
            for (int lane = 0; lane < count; lane++) to[lane * s->n * columns] = from[lane];
        }
}

/* Brings the largest element of column j, from the diagonal down, to the diagonal. */
FR_INLINE void FR_FN(pivot_lanes)(SYSTEM *s, int64_t j) {
    VECTOR *top = s->rows + j * s->pitch, largest = FR_FN(lane_sizes)(top[j]), chosen = {0};
    for (int64_t below = 1; below < s->n - j; below++) {
        VECTOR size = FR_FN(lane_sizes)(top[below * s->pitch + j]);
        MASK larger = size > largest;
        largest = FR_FN(choose_lanes)(larger, size, largest);
        chosen = FR_FN(choose_lanes)(larger, FR_FN(lanes_of)((FR_TYPE)below), chosen);
    }
    s->negated ^= chosen != 0;
    uint32_t wanted = 0;
    for (int lane = 0; lane < LANES; lane++) wanted |= 1u << (int)chosen[lane];
    for (wanted &= ~1u; wanted; wanted &= wanted - 1) {
        int below = __builtin_ctz(wanted);
        VECTOR *row = top + below * s->pitch;
        MASK swapped = chosen == (FR_TYPE)below;
        for (int64_t c = j, end = s->width; c < end; c++) {
            VECTOR upper = top[c], lower = row[c];
            top[c] = FR_FN(choose_lanes)(swapped, lower, upper);
            row[c] = FR_FN(choose_lanes)(swapped, upper, lower);
        }
    }
}

static void FR_FN(eliminate_lanes)(SYSTEM *s) {
    for (int64_t j = 0; j + 1 < s->n; j++) {
        FR_FN(pivot_lanes)(s, j);
        const VECTOR *top = s->rows + j * s->pitch;
        VECTOR pivot = FR_FN(choose_lanes)(top[j] == 0, FR_FN(lanes_of)(1), top[j]);
        for (int64_t i = j + 1; i < s->n; i++) {
            VECTOR *row = s->rows + i * s->pitch, factor = row[j] / pivot;
#pragma GCC unroll 2
            for (int64_t c = j + 1, end = s->width; c < end; c++) row[c] -= factor * top[c];
        }
    }
}

/* Solves with one triangle of A, or of its transpose. */
static void FR_FN(substitute_lanes)(SYSTEM *s, bool upper, bool turned) {
    int64_t n = s->n, pitch = s->pitch, width = s->width, along = turned ? pitch : 1;
    for (int64_t done = 0; done < n; done++) {
        int64_t i = upper ? n - 1 - done : done, first = upper ? i + 1 : 0;
        const VECTOR *a = s->rows + i * (turned ? 1 : pitch);
        s->faulty |= a[i * along] == 0;
        for (int64_t c = n; c < width; c++) {
            VECTOR *x = s->rows + c, rest = x[i * pitch];
            for (int64_t j = first; j < first + done; j++) rest -= a[j * along] * x[j * pitch];
            x[i * pitch] = rest / a[i * along];
        }
    }
}

static void FR_FN(cholesky_lanes)(SYSTEM *s) {
    for (int64_t j = 0; j < s->n; j++) {
        VECTOR *top = s->rows + j * s->pitch;
        for (int64_t i = j; i < s->n; i++) {
            VECTOR *row = s->rows + i * s->pitch, rest = row[j];
            for (int64_t c = 0; c < j; c++) rest -= row[c] * top[c];
            if (i > j) {
                row[j] = rest / top[j];
                continue;
            }
            s->faulty |= ~(rest > 0);
            for (int lane = 0; lane < LANES; lane++) top[j][lane] = FR_NATIVE(sqrt)(rest[lane]);
        }
    }
}

/* Above the diagonal of the result go zeros, or the mirror image of what is below. */
static void FR_FN(finish_triangle)(const SYSTEM *s, int64_t first, bool mirrored) {
    VECTOR *x = s->rows + first;
    for (int64_t i = 0; i < s->n; i++)
        for (int64_t j = i + 1; j < s->n; j++)
            x[i * s->pitch + j] = mirrored ? x[j * s->pitch + i] : (VECTOR){0};
}

static uint32_t FR_FN(run_small)(const fr_small_matrices *group) {
    fr_linalg_kind kind = group->kind;
    bool determinant = kind >= FR_LINALG_DETERMINANT, cholesky = kind == FR_LINALG_CHOLESKY;
    bool triangular = kind >= FR_LINALG_TRIANGULAR_INVERSE && !determinant;
    bool factors = determinant || kind == FR_LINALG_SOLVE || kind == FR_LINALG_INVERSE;
    int64_t n = group->n, columns = group->r ? group->r : n, first = determinant || cholesky ? 0 : n;
    /* An odd pitch spreads a column over the sets of the cache. */
    SYSTEM s = {group->room, n, first + columns, .pitch = (first + columns) | 1};
    FR_FN(load_lanes)(&s, 0, n, group->a, group->a_steps, group->count);
    if (group->r) FR_FN(load_lanes)(&s, n, columns, group->b, group->b_steps, group->count);
    for (int64_t i = 0; first && !group->r && i < n; i++)
        for (int64_t j = 0; j < n; j++) s.rows[i * s.pitch + n + j] = FR_FN(lanes_of)(i == j);

    if (factors) FR_FN(eliminate_lanes)(&s);
    if (cholesky) FR_FN(cholesky_lanes)(&s);
    if (first) FR_FN(substitute_lanes)(&s, factors || group->upper, false);
    if (kind == FR_LINALG_CHOLESKY_INVERSE) FR_FN(substitute_lanes)(&s, true, true);
    if (triangular) FR_FN(finish_triangle)(&s, first, kind == FR_LINALG_CHOLESKY_INVERSE);

    if (determinant)
        for (int64_t j = 1; j < n; j++) s.rows[j] = s.rows[j * s.pitch + j];
    else
        FR_FN(store_lanes)(&s, first, columns, group->result, group->count);
    MASK flags = determinant ? s.negated : s.faulty;
    uint32_t bits = 0;
    for (int lane = 0; lane < group->count; lane++) bits |= (uint32_t)(flags[lane] & 1) << lane;
    return bits;
}

#undef LANES
#undef VECTOR
#undef MASK
#undef SYSTEM
