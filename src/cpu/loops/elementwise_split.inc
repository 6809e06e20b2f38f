/* The loops of split.def for the type FR_T. Each block runs the easy function on all of its elements, and
 * goes back only if some were hard. */

typedef FR_TYPE FR_FN(function)(FR_TYPE x, FR_TYPE y);
typedef int FR_FN(test)(FR_TYPE x, FR_TYPE y);

/* Mends the hard elements of a block, or computes the few at the end of a row. */
typedef void FR_FN(redo)(FR_TYPE *result, const FR_TYPE *a, const FR_TYPE *b, int64_t n);

FR_INLINE void FR_FN(redo_block)(FR_TYPE *result, const FR_TYPE *a, const FR_TYPE *b, int64_t n,
                                 FR_FN(function) * full, FR_FN(test) * is_hard, int full_is) {
    if (full_is == FULL_IS_VECTOR) {
        FR_MAP_VECTORISE
        for (int64_t i = 0; i < n; i++) result[i] = full(a[i], b[i]);
    } else {
        for (int64_t i = 0; i < n; i++)
            if (is_hard(a[i], b[i])) result[i] = full(a[i], b[i]);
    }
}

FR_INLINE void FR_FN(map_split)(const fr_span *span, int arity, unsigned scalars, FR_FN(function) * easy,
                                FR_FN(test) * is_hard, FR_FN(redo) * redo) {
    fr_map_sizes sizes = {sizeof(FR_TYPE), sizeof(FR_TYPE), arity == 2 ? sizeof(FR_TYPE) : 0, 0};
    fr_map_row row = fr_map_first_row(span, sizes);
    /* The result may overwrite an input before a hard element is noticed. */
    _Alignas(64) FR_TYPE saved_a[BLOCK], saved_b[BLOCK];
    for (int64_t n = span->n, rows = span->rows;; row = fr_map_next_row(row, span, sizes)) {
        FR_TYPE first_a = *(const FR_TYPE *)row.a, first_b = arity == 2 ? *(const FR_TYPE *)row.b : 0;
        for (int64_t start = 0; start < n; start += BLOCK) {
            fr_map_row block = fr_map_skip(row, fr_map_steps(sizes, scalars), start);
            FR_TYPE *result = (FR_TYPE *)block.result;
            int64_t count = fr_map_smaller(n - start, BLOCK);
            FR_WORD hard = 0;
            FR_MAP_VECTORISE
            for (int64_t i = 0; i < count; i++) {
                FR_TYPE x = saved_a[i] = scalars & 1 ? first_a : ((const FR_TYPE *)block.a)[i], y = 0;
                if (arity == 2) y = saved_b[i] = scalars & 2 ? first_b : ((const FR_TYPE *)block.b)[i];
                hard |= FR_FN(mask)(is_hard(x, y));
                result[i] = easy(x, y);
            }
            if (hard) redo(result, saved_a, arity == 2 ? saved_b : saved_a, count);
        }
        if (--rows == 0) return;
    }
}

// clang-format off
#define PART(name, part) FR_PASTE(name##_##part, FR_T)
#define DEFINE_PART(type, name, part, call) FR_INLINE type PART(name, part)(FR_TYPE x, FR_TYPE y) { return call; }
#define FR_SPLIT(ID, name, arity, full) DEFINE_PART(FR_TYPE, name, easy, CALL_##arity(FR_FN(name##_easy))) DEFINE_PART(int, name, is_hard, CALL_##arity(FR_FN(name##_is_hard))) DEFINE_PART(FR_TYPE, name, whole, CALL_##arity(FR_FN(name)))
#include "kernel/scalar/split.def"
#undef FR_SPLIT

#define FR_SPLIT(ID, name, arity, full) FR_OUTLINE void PART(name, redo)(FR_TYPE *result, const FR_TYPE *a, const FR_TYPE *b, int64_t n) { FR_FN(redo_block)(result, a, b, n, PART(name, whole), PART(name, is_hard), FULL_IS_##full); }
#include "kernel/scalar/split.def"
#undef FR_SPLIT

#define FR_SPLIT(ID, name, arity, full) FR_FORMS_##arity(DEFINE_LOOP, name, arity)
#define DEFINE_LOOP(form, name, arity) static void FR_LOOP(name, form)(const fr_span *span) { FR_FN(map_split)(span, arity, form, PART(name, easy), PART(name, is_hard), PART(name, redo)); }
#include "kernel/scalar/split.def"
#undef FR_SPLIT

fr_loop *FR_SPLIT_LOOP(FR_T)(int op, unsigned scalars) {
#define FR_SPLIT(ID, name, arity, full) FR_FORMS_##arity(RETURN_LOOP, FR_OP_##ID, name)
#define RETURN_LOOP(form, id, name) if (op == id && scalars == form) return FR_LOOP(name, form);
#include "kernel/scalar/split.def"
#undef FR_SPLIT
    return NULL;
}
// clang-format on

#undef FR_T
