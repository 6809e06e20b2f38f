/* LU and Cholesky. Each row has the columns of A, and then those of the right-hand sides. */

/* Brings the largest element of column j, from the diagonal down, to the diagonal. Gives the lanes that
 * moved. */
FR_INLINE MASK FR_FN(pivot_lanes)(GRID s, int64_t j) {
    VECTOR *top = FR_FN(line)(s, j) + j, largest = FR_FN(lane_sizes)(*top), chosen = {0};
    for (int64_t below = 1; below < s.lines - j; below++) {
        VECTOR size = FR_FN(lane_sizes)(top[below * s.pitch]);
        MASK larger = size > largest;
        largest = FR_FN(choose_lanes)(larger, size, largest);
        chosen = FR_FN(choose_lanes)(larger, FR_FN(lanes_of)((FR_TYPE)below), chosen);
    }
    uint32_t wanted = 0;
    for (int lane = 0; lane < LANES; lane++) wanted |= 1u << (int)chosen[lane];
    for (wanted &= ~1u; wanted; wanted &= wanted - 1) {
        int below = __builtin_ctz(wanted);
        FR_FN(swap_lanes)(chosen == (FR_TYPE)below, top, top + below * s.pitch, s.length - j);
    }
    return chosen != 0;
}

/* Gives the lanes with an odd number of swaps. */
static MASK FR_FN(eliminate_lanes)(GRID s) {
    MASK odd = {0};
    for (int64_t j = 0; j + 1 < s.lines; j++) {
        odd ^= FR_FN(pivot_lanes)(s, j);
        const VECTOR *top = FR_FN(line)(s, j);
        VECTOR pivot = FR_FN(choose_lanes)(top[j] == 0, FR_FN(lanes_of)(1), top[j]);
        for (int64_t i = j + 1; i < s.lines; i++) {
            VECTOR *row = FR_FN(line)(s, i), factor = row[j] / pivot;
#pragma GCC unroll 2
            for (int64_t c = j + 1; c < s.length; c++) row[c] -= factor * top[c];
        }
    }
    return odd;
}

/* Solves with one triangle of A, or of its transpose. Gives the singular lanes. */
FR_OUTLINE MASK FR_FN(substitute_lanes)(GRID s, bool upper, bool turned) {
    MASK singular = {0};
    int64_t n = s.lines, along = turned ? s.pitch : 1;
    for (int64_t done = 0; done < n; done++) {
        int64_t i = upper ? n - 1 - done : done, first = upper ? i + 1 : 0;
        const VECTOR *a = s.at + i * (turned ? 1 : s.pitch);
        singular |= a[i * along] == 0;
        for (int64_t c = n; c < s.length; c++) {
            VECTOR *x = s.at + c, rest = x[i * s.pitch];
            for (int64_t j = first; j < first + done; j++) rest -= a[j * along] * x[j * s.pitch];
            x[i * s.pitch] = rest / a[i * along];
        }
    }
    return singular;
}

/* Gives the lanes that are not positive definite. */
static MASK FR_FN(cholesky_lanes)(GRID s) {
    MASK positive = ~(MASK){0};
    for (int64_t j = 0; j < s.lines; j++) {
        const VECTOR *top = FR_FN(line)(s, j);
        for (int64_t i = j; i < s.lines; i++) {
            VECTOR *row = FR_FN(line)(s, i), rest = row[j];
            for (int64_t c = 0; c < j; c++) rest -= row[c] * top[c];
            row[j] = i == j ? FR_FN(lane_roots)(rest) : rest / top[j];
        }
        positive &= top[j] > 0;
    }
    return ~positive;
}

static MASK FR_FN(small_system)(const fr_small_matrices *group) {
    fr_linalg_kind kind = group->kind;
    bool alone = kind >= FR_LINALG_DETERMINANT || kind == FR_LINALG_CHOLESKY;
    int64_t n = group->n, sides = alone ? 0 : group->r ? group->r : n;
    int64_t pitch = (n + sides) | 1; /* odd, to spread a column over the sets of the cache */
    GRID s = {group->room, n, n + sides, pitch}, a = {s.at, n, n, pitch}, x = {s.at + n, n, sides, pitch};
    FR_FN(load_lanes)(a, &group->a, false, group->count);
    if (group->r)
        FR_FN(load_lanes)(x, &group->b, false, group->count);
    else
        FR_FN(identity_lanes)(x);

    MASK flags;
    if (kind >= FR_LINALG_DETERMINANT) {
        flags = FR_FN(eliminate_lanes)(s);
        for (int64_t j = 1; j < n; j++) s.at[j] = FR_FN(line)(s, j)[j];
        return flags;
    }
    bool general = kind == FR_LINALG_SOLVE || kind == FR_LINALG_INVERSE;
    if (general) FR_FN(eliminate_lanes)(s);
    flags =
        alone ? FR_FN(cholesky_lanes)(x = a) : FR_FN(substitute_lanes)(s, general || group->option, false);
    if (kind == FR_LINALG_CHOLESKY_INVERSE) FR_FN(substitute_lanes)(s, true, true);
    if (kind >= FR_LINALG_TRIANGULAR_INVERSE) FR_FN(finish_triangle)(x, kind == FR_LINALG_CHOLESKY_INVERSE);
    FR_FN(store_lanes)(group, group->result, x, false);
    return flags;
}
