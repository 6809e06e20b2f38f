/* The loops of split.def for the type FR_T. */

/* Stores the easy result of one element, and tells whether it was hard. */
typedef int FR_FN(attempt)(FR_TYPE *result, const FR_TYPE *a, const FR_TYPE *b);

/* A block's inputs are copied as it goes, since the result may overwrite them before a hard one is noticed.
 */
typedef struct {
    _Alignas(FR_MAP_VECTOR_BYTES) FR_TYPE a[BLOCK], b[BLOCK];
} FR_FN(copies);

FR_INLINE FR_WORD FR_FN(attempt_at)(FR_FN(attempt) * attempt, fr_map_row block, fr_map_sizes steps, int arity,
                                    FR_FN(copies) * copies, int64_t i) {
    fr_map_row at = fr_map_skip(block, steps, i);
    FR_TYPE a = *(const FR_TYPE *)at.a, b = arity == 2 ? *(const FR_TYPE *)at.b : 0;
    copies->a[i] = a;
    if (arity == 2) copies->b[i] = b;
    return FR_FN(mask)(attempt((FR_TYPE *)at.result, &a, &b));
}

/* True if any element was hard. */
FR_INLINE bool FR_FN(attempt_block)(FR_FN(attempt) * attempt, fr_map_row block, fr_map_sizes steps, int arity,
                                    FR_FN(copies) * copies, int64_t n) {
    int64_t long_end = n & -(int64_t)(FR_MAP_VECTOR_BYTES / sizeof(FR_TYPE) * 4);
    int64_t short_length = (n - long_end) & -fr_map_short_run(sizeof(FR_TYPE));
    uint16_t counts[BLOCK];
    fr_map_count count = {0, 0};
    FR_WORD hard = 0;
    FR_MAP_INTERLEAVE
    for (int64_t i = 0; i != long_end; i++) {
        fr_map_keep_pace(counts, i, &count, sizeof(FR_TYPE));
        hard |= FR_FN(attempt_at)(attempt, block, steps, arity, copies, i);
    }
    FR_MAP_PRETEND_TO_READ(counts);
    FR_MAP_VECTORISE
    for (int64_t i = 0; i != short_length; i++)
        hard |= FR_FN(attempt_at)(attempt, block, steps, arity, copies, long_end + i);
    FR_MAP_KEEP_ROLLED
    for (int64_t i = long_end + short_length; i < n; i++) {
        FR_MAP_KEEP_SCALAR;
        hard |= FR_FN(attempt_at)(attempt, block, steps, arity, copies, i);
    }
    return hard != 0;
}

FR_INLINE void FR_FN(map_split)(const fr_span *span, FR_FN(attempt) * attempt, fr_loop *redo, bool redoes_all,
                                int arity, unsigned scalars) {
    fr_map_sizes sizes = {sizeof(FR_TYPE), sizeof(FR_TYPE), arity == 2 ? sizeof(FR_TYPE) : 0, 0};
    fr_map_sizes steps = fr_map_steps(sizes, scalars);
    fr_map_row row = fr_map_first_row(span, sizes);
    FR_FN(copies) copies;
    /* Hard arguments come in crowds, such as the -inf of a mask, so after one there is no point in attempts.
     */
    bool gave_up = false;
    for (int64_t n = span->n, rows = span->rows;; row = fr_map_next_row(row, span, sizes)) {
        FR_TYPE a, b;
        fr_map_row held = {row.result, fr_map_hold(row.a, sizes.a, scalars & 1, &a),
                           fr_map_hold(row.b, sizes.b, scalars & 2, &b), row.c};
        for (int64_t start = 0; start < n; start += BLOCK) {
            fr_map_row block = fr_map_skip(held, steps, start);
            int64_t length = fr_map_smaller(n - start, BLOCK);
            if (gave_up) {
                redo(&(fr_span){
                    .data = {block.result, (char *)block.a, (char *)block.b}, .n = length, .rows = 1});
            } else if (FR_FN(attempt_block)(attempt, block, steps, arity, &copies, length)) {
                redo(&(fr_span){
                    .data = {block.result, (char *)copies.a, (char *)copies.b}, .n = length, .rows = 1});
                gave_up = redoes_all && !scalars;
            }
        }
        if (--rows == 0) return;
    }
}

// clang-format off
#define PART(name, part) FR_PASTE(name##_##part, FR_T)

#define FR_SPLIT(ID, name, arity, full) FR_INLINE int PART(name, attempt)(FR_TYPE *result, const FR_TYPE *a, FR_MAP_UNUSED const FR_TYPE *b) { *result = FR_CALL_##arity(FR_FN(name##_easy)); return FR_CALL_##arity(FR_FN(name##_is_hard)); }
#include "kernel/scalar/split.def"
#undef FR_SPLIT

#define FR_SPLIT(ID, name, arity, full) FR_INLINE void FR_ELEMENT(name)(FR_MAP_OPERANDS) { if (REDOES_ALL_##full || FR_CALL_##arity(FR_FN(name##_is_hard))) *(FR_TYPE *)result = FR_CALL_##arity(FR_FN(name)); }
#include "kernel/scalar/split.def"
#undef FR_SPLIT

#define FR_SPLIT(ID, name, arity, full) FR_OUTLINE void PART(name, redo)(const fr_span *span) { fr_map(span, FR_ELEMENT(name), FR_SIZES(arity, SAME), 0, REDOES_ALL_##full ? FR_MAP_INTERLEAVED : FR_MAP_SCALAR); }
#include "kernel/scalar/split.def"
#undef FR_SPLIT

#define FR_SPLIT(ID, name, arity, full) FR_FORMS_##arity(DEFINE_LOOP, name, arity, full)
#define DEFINE_LOOP(form, name, arity, full) static void FR_LOOP(name, form)(const fr_span *span) { FR_FN(map_split)(span, PART(name, attempt), PART(name, redo), REDOES_ALL_##full, arity, form); }
#include "kernel/scalar/split.def"
#undef FR_SPLIT

fr_loop *FR_SPLIT_LOOP(FR_T)(int op, unsigned scalars) {
#define FR_SPLIT(ID, name, arity, full) FR_FORMS_##arity(RETURN_LOOP, FR_OP_##ID, name)
#define RETURN_LOOP(form, id, name) if ((form == 0 || id != FR_OP_POWER) && op == id && scalars == form) return FR_LOOP(name, form);
#include "kernel/scalar/split.def"
#undef FR_SPLIT
    return NULL;
}
// clang-format on

#undef FR_T
