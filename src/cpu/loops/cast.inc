/* The loops of casts to the type FR_T, whose dtype is TARGET. */

// clang-format off
#define CAST_ELEMENT(type) FR_PASTE(type##_element_to, FR_T)
#define CAST_TYPE(dtype, type) FR_INLINE void CAST_ELEMENT(type)(FR_MAP_OPERANDS) { *(FR_TYPE *)result = FR_CAST_FROM(type)(*(const fr_##type *)a); }
#include "cpu/loops/cast_types.def"
#undef CAST_TYPE

#define CAST_LOOP(type) FR_PASTE(type##_loop_to, FR_T)
#define CAST_TYPE(dtype, type) static void CAST_LOOP(type)(const fr_span *span) { fr_map(span, CAST_ELEMENT(type), (fr_map_sizes){sizeof(FR_TYPE), sizeof(fr_##type), 0, 0}, 0, style_of(dtype, TARGET)); }
#include "cpu/loops/cast_types.def"
#undef CAST_TYPE

/* The compiler drops the loops that are never returned. */
static fr_loop *FR_PASTE(find_cast_to, FR_T)(frit_dtype from) {
#define CAST_TYPE(dtype, type) if (has_own_loop(dtype, TARGET) && from == dtype) return CAST_LOOP(type);
#include "cpu/loops/cast_types.def"
#undef CAST_TYPE
    return NULL;
}
// clang-format on

#undef FR_T
#undef TARGET
