/* QR by Householder's reflections, with LAPACK's signs, and eigenvalues and singular values by Jacobi's
 * rotations, which need no branch that differs between lanes. */

/* A grid of columns from `*room` on. */
FR_INLINE GRID FR_FN(take_grid)(VECTOR **room, int64_t columns, int64_t rows) {
    *room += columns * rows;
    return (GRID){*room - columns * rows, columns, rows, rows};
}

FR_INLINE VECTOR FR_FN(dot_lanes)(const VECTOR *a, const VECTOR *b, int64_t length) {
    VECTOR sum = {0};
    for (int64_t i = 0; i < length; i++) sum += a[i] * b[i];
    return sum;
}

/* Divides by a power of two near the largest magnitude, so that squares stay in range, and gives that power.
 */
FR_OUTLINE VECTOR FR_FN(normalise_lanes)(VECTOR *x, int64_t length) {
    VECTOR unit = FR_FN(lanes_of)(FR_SMALLEST_NORMAL);
    for (int64_t i = 0; i < length; i++) {
        VECTOR power = (VECTOR)((MASK)x[i] & (MASK)FR_FN(lanes_of)(FR_INFINITY));
        unit = FR_FN(choose_lanes)(power > unit, power, unit);
    }
    VECTOR inverse = 1 / unit;
    for (int64_t i = 0; i < length; i++) x[i] *= inverse;
    return unit;
}

/* Applies I - tau v v' to the columns from `first` on, where v is 1 in row j and lies below that in `a`. */
FR_OUTLINE void FR_FN(reflect_lanes)(GRID x, int64_t first, GRID a, int64_t j, VECTOR tau) {
    const VECTOR *v = FR_FN(line)(a, j) + j + 1;
    int64_t length = a.length - j - 1;
    for (int64_t c = first; c < x.lines; c++) {
        VECTOR *column = FR_FN(line)(x, c) + j,
               amount = tau * (*column + FR_FN(dot_lanes)(v, column + 1, length));
        *column -= amount;
        for (int64_t i = 0; i < length; i++) column[1 + i] -= amount * v[i];
    }
}

/* Leaves R in `a`. */
FR_OUTLINE void FR_FN(qr_lanes)(GRID a, GRID q, VECTOR *taus) {
    int64_t k = fr_min(a.lines, a.length);
    for (int64_t j = 0; j < k; j++) {
        VECTOR *x = FR_FN(line)(a, j) + j, kept = *x, one = FR_FN(lanes_of)(1);
        int64_t length = a.length - j;
        VECTOR unit = FR_FN(normalise_lanes)(x, length), tail = FR_FN(dot_lanes)(x + 1, x + 1, length - 1);
        MASK idle = tail == 0;
        VECTOR beta =
            FR_FN(choose_lanes)(idle, one, FR_FN(signed_lanes)(-FR_FN(lane_roots)(*x * *x + tail), *x));
        VECTOR scale = 1 / FR_FN(choose_lanes)(idle, one, *x - beta);
        taus[j] = FR_FN(choose_lanes)(idle, (VECTOR){0}, (beta - *x) / beta);
        *x = FR_FN(choose_lanes)(idle, kept, beta * unit);
        for (int64_t i = 1; i < length; i++) x[i] *= scale;
        FR_FN(reflect_lanes)(a, j + 1, a, j, taus[j]);
    }
    FR_FN(identity_lanes)(q);
    for (int64_t j = k - 1; j >= 0; j--) FR_FN(reflect_lanes)(q, j, a, j, taus[j]);
    FR_FN(finish_triangle)(a, false);
}

static void FR_FN(small_qr)(const fr_small_matrices *group) {
    int64_t k = fr_min(group->m, group->n);
    VECTOR *room = group->room;
    GRID a = FR_FN(take_grid)(&room, group->n, group->m);
    GRID q = FR_FN(take_grid)(&room, fr_vector_count(group->option, k, group->m), group->m);
    FR_FN(load_lanes)(a, &group->a, true, group->count);
    FR_FN(qr_lanes)(a, q, room);
    a.length = fr_max(q.lines, k);
    FR_FN(store_lanes)(group, FR_FN(store_lanes)(group, group->result, q, false), a, false);
}

FR_INLINE void FR_FN(rotate_lanes)(VECTOR *p, VECTOR *q, int64_t length, VECTOR cosine, VECTOR sine) {
    for (int64_t i = 0; i < length; i++) {
        VECTOR first = p[i], second = q[i];
        p[i] = cosine * first - sine * second;
        q[i] = sine * first + cosine * second;
    }
}

/* Rotates pairs of columns of a normalised `a`, and of `v` with them, until `a` is diagonal if it is
 * `symmetric`, or else has orthogonal columns. A lane that has converged turns by exactly nothing. */
FR_OUTLINE void FR_FN(jacobi_lanes)(GRID a, GRID v, bool symmetric) {
    enum { MOST_SWEEPS = 40 }; /* convergence is quadratic, and takes fewer than ten */
    const FR_TYPE relative = FR_PICK(0x1p-44f, 0x1p-102),
                  absolute = FR_PICK(0x1p-112f, 0x1p-260); /* squared */
    FR_FN(identity_lanes)(v);
    bool turned = true;
    for (int sweep = 0; turned && sweep < MOST_SWEEPS; sweep++) {
        turned = false;
        for (int64_t i = 0; i < a.lines; i++)
            for (int64_t j = i + 1; j < a.lines; j++) {
                VECTOR *p = FR_FN(line)(a, i), *q = FR_FN(line)(a, j);
                VECTOR pp = symmetric ? p[i] : FR_FN(dot_lanes)(p, p, a.length);
                VECTOR qq = symmetric ? q[j] : FR_FN(dot_lanes)(q, q, a.length);
                VECTOR pq = symmetric ? p[j] : FR_FN(dot_lanes)(p, q, a.length);
                MASK active = FR_FN(lane_sizes)(pq) >
                              FR_FN(lane_roots)(FR_FN(lane_sizes)(pp * qq) * relative + absolute);
                if (!FR_FN(lane_bits)(active)) continue;
                turned = true;
                pq = FR_FN(choose_lanes)(active, pq, (VECTOR){0});
                VECTOR gap = FR_FN(choose_lanes)(active, (qq - pp) / 2, FR_FN(lanes_of)(1));
                VECTOR tangent =
                    pq / (gap + FR_FN(signed_lanes)(FR_FN(lane_roots)(gap * gap + pq * pq), gap));
                VECTOR cosine = 1 / FR_FN(lane_roots)(1 + tangent * tangent), sine = tangent * cosine;
                FR_FN(rotate_lanes)(p, q, a.length, cosine, sine);
                FR_FN(rotate_lanes)(FR_FN(line)(v, i), FR_FN(line)(v, j), v.length, cosine, sine);
                if (!symmetric) continue;
                p[i] = pp - tangent * pq;
                q[j] = qq + tangent * pq;
                p[j] = q[i] = FR_FN(choose_lanes)(active, (VECTOR){0}, p[j]);
                for (int64_t c = 0; c < a.lines; c++) {
                    FR_FN(line)(a, c)[i] = p[c];
                    FR_FN(line)(a, c)[j] = q[c];
                }
            }
    }
}

/* Sorts ascending, and the columns of both grids with the values. */
FR_OUTLINE void FR_FN(sort_lanes)(VECTOR *values, GRID a, GRID v) {
    for (int64_t end = 1; end < v.lines; end++)
        for (int64_t j = end; j > 0; j--) {
            MASK wrong = values[j] < values[j - 1];
            FR_FN(swap_lanes)(wrong, &values[j - 1], &values[j], 1);
            FR_FN(swap_lanes)(wrong, FR_FN(line)(a, j - 1), FR_FN(line)(a, j), a.length);
            FR_FN(swap_lanes)(wrong, FR_FN(line)(v, j - 1), FR_FN(line)(v, j), v.length);
        }
}

/* Zero, or NaN in the lanes of a normalised matrix that were not finite. */
FR_INLINE VECTOR FR_FN(spoilt_lanes)(GRID a) { return FR_FN(dot_lanes)(a.at, a.at, a.lines * a.length) * 0; }

FR_OUTLINE FR_TYPE *FR_FN(store_spoilt)(const fr_small_matrices *group, FR_TYPE *to, GRID x, bool turned,
                                        VECTOR spoilt) {
    for (int64_t i = 0; i < x.lines * x.length; i++) x.at[i] += spoilt;
    return FR_FN(store_lanes)(group, to, x, turned);
}

static void FR_FN(small_eigh)(const fr_small_matrices *group) {
    int64_t n = group->n;
    VECTOR *room = group->room;
    GRID a = FR_FN(take_grid)(&room, n, n),
         v = FR_FN(take_grid)(&room, n, fr_vector_count(group->option, n, n));
    GRID values = FR_FN(take_grid)(&room, 1, n);
    FR_FN(load_lanes)(a, &group->a, false, group->count);
    FR_FN(finish_triangle)(a, true);
    VECTOR unit = FR_FN(normalise_lanes)(a.at, n * n), spoilt = FR_FN(spoilt_lanes)(a);
    FR_FN(jacobi_lanes)(a, v, true);
    for (int64_t j = 0; j < n; j++) values.at[j] = FR_FN(line)(a, j)[j] * unit;
    a.length = 0;
    FR_FN(sort_lanes)(values.at, a, v);
    FR_FN(store_spoilt)
    (group, FR_FN(store_spoilt)(group, group->result, v, false, spoilt), values, false, spoilt);
}

/* A wide matrix is transposed. Once the columns are orthogonal, their Q is U, even where some are zero. */
static void FR_FN(small_svd)(const fr_small_matrices *group) {
    bool wide = group->m < group->n;
    int64_t k = fr_min(group->m, group->n), side = fr_max(group->m, group->n);
    VECTOR *room = group->room;
    GRID a = FR_FN(take_grid)(&room, k, side),
         v = FR_FN(take_grid)(&room, k, fr_vector_count(group->option, k, k));
    GRID u = FR_FN(take_grid)(&room, fr_vector_count(group->option, k, side), side),
         values = FR_FN(take_grid)(&room, 1, k);
    FR_FN(load_lanes)(a, &group->a, !wide, group->count);
    VECTOR unit = FR_FN(normalise_lanes)(a.at, k * side), spoilt = FR_FN(spoilt_lanes)(a);
    FR_FN(jacobi_lanes)(a, v, false);
    for (int64_t j = 0; j < k; j++)
        values.at[j] = -FR_FN(dot_lanes)(FR_FN(line)(a, j), FR_FN(line)(a, j), side);
    FR_FN(sort_lanes)(values.at, a, v);
    if (u.lines) FR_FN(qr_lanes)(a, u, room);
    for (int64_t j = 0; j < k; j++) {
        values.at[j] = FR_FN(lane_roots)(-values.at[j]) * unit;
        VECTOR *column = FR_FN(line)(v, j);
        for (int64_t i = 0; i < v.length; i++)
            column[i] = FR_FN(signed_lanes)(column[i], FR_FN(line)(a, j)[j]);
    }
    FR_TYPE *next = FR_FN(store_spoilt)(group, group->result, wide ? v : u, false, spoilt);
    next = FR_FN(store_spoilt)(group, next, wide ? u : v, true, spoilt);
    FR_FN(store_spoilt)(group, next, values, false, spoilt);
}
