/* How elementwise.inc reads the rows of elementwise.def, for the type FR_T of the kind FR_KIND. */
#ifndef FR_CPU_LOOPS_ELEMENTWISE_ROWS_H
#define FR_CPU_LOOPS_ELEMENTWISE_ROWS_H

#include "cpu/loops/elementwise_types.h"
#include "cpu/loops/map.h"

/* FR_IF_IN(types)(text) keeps the text if FR_KIND is among the types. */
#define FR_IF_IN(types) FR_APPLY(FR_PASTE(FR_COLUMN, FR_KIND), FR_KINDS_##types)
#define FR_APPLY(macro, ...) macro(__VA_ARGS__)
#define FR_KEEP(...) __VA_ARGS__
#define FR_DROP(...)
#define FR_COLUMN_BOOL(boolean, integer, floating, complex) boolean
#define FR_COLUMN_SIGNED(boolean, integer, floating, complex) integer
#define FR_COLUMN_UNSIGNED(boolean, integer, floating, complex) integer
#define FR_COLUMN_FLOAT(boolean, integer, floating, complex) floating
#define FR_COLUMN_COMPLEX(boolean, integer, floating, complex) complex
#define FR_KINDS_ALL FR_KEEP, FR_KEEP, FR_KEEP, FR_KEEP
#define FR_KINDS_NUMBER FR_DROP, FR_KEEP, FR_KEEP, FR_KEEP
#define FR_KINDS_REAL FR_DROP, FR_KEEP, FR_KEEP, FR_DROP
#define FR_KINDS_BITS FR_KEEP, FR_KEEP, FR_DROP, FR_DROP
#define FR_KINDS_INTEGER FR_DROP, FR_KEEP, FR_DROP, FR_DROP
#define FR_KINDS_FLOAT FR_DROP, FR_DROP, FR_KEEP, FR_DROP
#define FR_KINDS_INEXACT FR_DROP, FR_DROP, FR_KEEP, FR_KEEP
#define FR_KINDS_COMPLEX FR_DROP, FR_DROP, FR_DROP, FR_KEEP

/* By arity: the call of a scalar function on the operands a, b and c, and the sizes of its inputs. */
#define FR_CALL_1(f) f(*(const FR_TYPE *)a)
#define FR_CALL_2(f) f(*(const FR_TYPE *)a, *(const FR_TYPE *)b)
#define FR_CALL_3(f) f(*(const fr_b8 *)a, *(const FR_TYPE *)b, *(const FR_TYPE *)c)
#define FR_INPUT_SIZES_1 sizeof(FR_TYPE), 0, 0
#define FR_INPUT_SIZES_2 sizeof(FR_TYPE), sizeof(FR_TYPE), 0
#define FR_INPUT_SIZES_3 sizeof(fr_b8), sizeof(FR_TYPE), sizeof(FR_TYPE)

/* By arity: each value of `scalars` that gets a loop. */
#define FR_FORMS_1(each, ...) each(0, __VA_ARGS__)
#define FR_FORMS_2(each, ...) each(0, __VA_ARGS__) each(1, __VA_ARGS__) each(2, __VA_ARGS__)
#define FR_FORMS_3(each, ...)                                                                                \
    each(0, __VA_ARGS__) each(2, __VA_ARGS__) each(4, __VA_ARGS__) each(6, __VA_ARGS__)

/* By rule: the type of the result. */
#define FR_RESULT_SAME FR_TYPE
#define FR_RESULT_FLOATING FR_TYPE
#define FR_RESULT_ROUNDING FR_TYPE
#define FR_RESULT_SELECT FR_TYPE
#define FR_RESULT_TEST fr_b8
#define FR_RESULT_PART __typeof__(FR_FN(abs)((FR_TYPE){0}))

#define FR_ELEMENT(name) FR_PASTE(name##_element, FR_T)
#define FR_LOOP(name, scalars) FR_PASTE(name##_loop_##scalars, FR_T)
#define FR_SIZES(arity, rule) ((fr_map_sizes){sizeof(FR_RESULT_##rule), FR_INPUT_SIZES_##arity})

/* Spreading a scalar out costs little beside a primitive that is dearer than this. */
enum { FR_SCALAR_FORM_COST = 12 };

/* False where fr_elementwise_loop looks elsewhere. The compiler drops the loops that are never returned. */
FR_INLINE bool fr_has_own_loop(int op, frit_kind kind) {
    if (kind == FRIT_KIND_BOOL) return !fr_treats_bool_as_integer(op);
    if (kind == FRIT_KIND_UNSIGNED) return !fr_ignores_signedness(op);
    return kind != FRIT_KIND_FLOAT || !fr_is_split(op);
}

FR_INLINE fr_map_style fr_style_of(int op, int cost, frit_kind kind, int width) {
    bool orders = op == FR_OP_LESS || op == FR_OP_LESS_EQUAL || op == FR_OP_MAXIMUM || op == FR_OP_MINIMUM;
    if (kind == FRIT_KIND_COMPLEX)
        return cost > 3 || orders || op == FR_OP_SIGN ? FR_MAP_SCALAR : FR_MAP_PAIRS;
    if (cost == 1) return FR_MAP_UNROLLED;
    if (kind != FRIT_KIND_FLOAT) return op == FR_OP_POWER || width == 64 ? FR_MAP_SCALAR : FR_MAP_SINGLE;
    return cost < 8 || op == FR_OP_TRUNC_DIVIDE ? FR_MAP_SINGLE : FR_MAP_INTERLEAVED;
}

#endif
