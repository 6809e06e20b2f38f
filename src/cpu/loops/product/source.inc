/* The loops for one type of their large operand: READ gives a vector from elements of SOURCE_SIZE bytes.
 * Their names end in SOURCE. */

#define FROM(name) FR_PASTE(name, SOURCE)

/* The first `count` elements, then zeros. */
FR_INLINE VECTOR FROM(read_first)(const char *from, int64_t count) {
    if (count >= LANES) return READ(from);
    any_vector first = load_first(from, count * SOURCE_SIZE, SOURCE_SIZE);
    return READ((const char *)&first);
}

#include "cpu/loops/product/dot.inc"
#include "cpu/loops/product/filter.inc"
#include "cpu/loops/product/outer.inc"

static const fr_product_loops FROM(loops) = {VECTOR_BYTES, PANEL_BYTES, FROM(outer), FROM(dot), FROM(filter)};

#undef FROM
#undef SOURCE
#undef SOURCE_SIZE
#undef READ
