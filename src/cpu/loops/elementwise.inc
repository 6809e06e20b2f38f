/* The loops of every primitive of the type FR_T, of the kind FR_KIND, and the function that finds them. */

#define FR_KIND_OF_TYPE FR_PASTE(FRIT_KIND, FR_KIND)

// clang-format off
#define FR_ELEMENTWISE(ID, name, arity, rule, types, ...) FR_IF_IN(types)(FR_DEFINE_ELEMENT(name, arity, rule))
#define FR_DEFINE_ELEMENT(name, arity, rule) FR_INLINE void FR_ELEMENT(name)(FR_MAP_OPERANDS) { *(FR_RESULT_##rule *)result = FR_CALL_##arity(FR_FN(name)); }
#include "core/elementwise.def"
#undef FR_ELEMENTWISE

#define FR_ELEMENTWISE(ID, name, arity, rule, types, cost, ...) FR_IF_IN(types)(FR_FORMS_##arity(FR_DEFINE_LOOP, name, FR_SIZES(arity, rule), fr_style_of(FR_OP_##ID, cost, FR_KIND_OF_TYPE, FR_WIDTH)))
#define FR_DEFINE_LOOP(form, name, sizes, style) static void FR_LOOP(name, form)(const fr_span *span) { fr_map(span, FR_ELEMENT(name), sizes, form, style); }
#include "core/elementwise.def"
#undef FR_ELEMENTWISE

fr_loop *FR_TYPED_LOOP(FR_T)(int op, unsigned scalars) {
    switch (op) {
#define FR_ELEMENTWISE(ID, name, arity, rule, types, cost, ...) FR_IF_IN(types)(case FR_OP_##ID: FR_FORMS_##arity(FR_RETURN_LOOP, FR_OP_##ID, name, cost) return NULL;)
#define FR_RETURN_LOOP(form, op, name, cost) if ((form == 0 || cost <= FR_SCALAR_FORM_COST) && fr_has_own_loop(op, FR_KIND_OF_TYPE) && scalars == form) return FR_LOOP(name, form);
#include "core/elementwise.def"
#undef FR_ELEMENTWISE
    default: return NULL;
    }
}
// clang-format on

#undef FR_T
