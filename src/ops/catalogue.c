/* The elementwise functions, listed for bindings. */
#include "ops/ops.h"

#define ENTRY_1(name, doc) {#name, doc, frit_##name, NULL},
#define ENTRY_2(name, doc) {#name, doc, NULL, frit_##name},
#define ENTRY_3(name, doc)

static const fr_function functions[] = {
#define FR_ELEMENTWISE(ID, name, arity, rule, types, cost, entry, doc) ENTRY_##arity(name, doc)
#include "core/elementwise.def"
#undef FR_ELEMENTWISE
    // clang-format off
    ENTRY_1(positive, "The same values, +a.")
    ENTRY_1(square, "The product a * a.")
    ENTRY_1(reciprocal, "The quotient 1 / a.")
    ENTRY_1(degrees, "An angle in radians, converted to degrees.")
    ENTRY_1(radians, "An angle in degrees, converted to radians.")
    ENTRY_2(greater, "Whether a > b.")
    ENTRY_2(greater_equal, "Whether a >= b.")
    ENTRY_1(isnan, "Whether a is NaN.")
    ENTRY_1(isinf, "Whether a is infinite.")
    ENTRY_1(isfinite, "Whether a is neither infinite nor NaN.")
    ENTRY_1(isposinf, "Whether a is positive infinity.")
    ENTRY_1(isneginf, "Whether a is negative infinity.")
    ENTRY_2(logical_and, "Whether a and b are both nonzero.")
    ENTRY_2(logical_or, "Whether a or b is nonzero.")
    ENTRY_2(logical_xor, "Whether just one of a and b is nonzero.")
    ENTRY_1(logical_not, "Whether a is zero.")
    // clang-format on
};

const fr_function *fr_elementwise_function(int32_t position) {
    return position >= 0 && (size_t)position < sizeof functions / sizeof *functions ? &functions[position]
                                                                                    : NULL;
}
