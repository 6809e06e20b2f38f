/* The loops of every primitive of the type FR_T, of the kind FR_KIND, and the function that finds them. */

/* Unrolling pays only while a loop does little but load and store. */
FR_INLINE int FR_FN(vectors_at_a_time)(int op, int cost) {
    bool is_integer = FR_IF_IN(INTEGER)(true ||) false, is_complex = FR_IF_IN(COMPLEX)(true ||) false;
    if (is_integer && (op == FR_OP_POWER || (FR_WIDTH == 64 && cost > 1))) return 0;
    if (is_complex) return cost > 3 ? 0 : 2;
    return cost > 1 ? 1 : 4;
}

/* False where fr_elementwise_loop looks elsewhere. The compiler drops the loops that are never returned. */
FR_INLINE bool FR_FN(has_own_loop)(int op) {
    FR_IF_IN(INTEGER)
    (if (!FR_IS_SIGNED && fr_ignores_signedness(op)) return false;) return FR_IF_IN(FLOAT)(
        !fr_is_split(op) &&) op < FR_ELEMENTWISE_COUNT;
}

// clang-format off
#define FR_ELEMENTWISE(ID, name, arity, rule, types, ...) FR_IF_IN(types)(FR_DEFINE_ELEMENT(name, arity, rule))
#define FR_DEFINE_ELEMENT(name, arity, rule) FR_INLINE void FR_ELEMENT(name)(FR_MAP_OPERANDS) { *(FR_RESULT_##rule *)result = FR_CALL_##arity(FR_FN(name)); }
#include "core/elementwise.def"
#undef FR_ELEMENTWISE

#define FR_ELEMENTWISE(ID, name, arity, rule, types, cost, ...) FR_IF_IN(types)(FR_FORMS_##arity(FR_DEFINE_LOOP, name, FR_SIZES(arity, rule), FR_FN(vectors_at_a_time)(FR_OP_##ID, cost)))
#define FR_DEFINE_LOOP(form, name, sizes, vectors) static void FR_LOOP(name, form)(const fr_span *span) { fr_map(span, FR_ELEMENT(name), sizes, form, vectors); }
#include "core/elementwise.def"
#undef FR_ELEMENTWISE

fr_loop *FR_TYPED_LOOP(FR_T)(int op, unsigned scalars) {
    switch (op) {
#define FR_ELEMENTWISE(ID, name, arity, rule, types, cost, ...) FR_IF_IN(types)(case FR_OP_##ID: FR_FORMS_##arity(FR_RETURN_LOOP, FR_OP_##ID, name, cost) return NULL;)
#define FR_RETURN_LOOP(form, op, name, cost) if ((form == 0 || cost <= FR_SCALAR_FORM_COST) && FR_FN(has_own_loop)(op) && scalars == form) return FR_LOOP(name, form);
#include "core/elementwise.def"
#undef FR_ELEMENTWISE
    default: return NULL;
    }
}
// clang-format on

#undef FR_T
