/* Derivatives of the elementwise primitives. */
#include <math.h>

#include "transform/derivative.h"

#define ADD(a, b) frit_add(t, a, b)
#define SUB(a, b) frit_subtract(t, a, b)
#define MUL(a, b) frit_multiply(t, a, b)
#define DIV(a, b) frit_divide(t, a, b)
#define NEG(a) frit_negative(t, a)
#define REAL(number) frit_float(t, number)
#define ONE frit_int(t, 1)

static frit_array *one_less_square(frit_scope *t, frit_array *a) { return MUL(SUB(ONE, a), ADD(ONE, a)); }

/* `g` times the derivative, for what is holomorphic if it takes complex numbers at all. NULL for the rest. */
static frit_array *chain(const fr_pull *p, int32_t input, frit_array *g) {
    frit_scope *t = p->t;
    frit_array *y = p->y, *a = p->x[0], *b = p->x[p->count - 1], *own = p->x[input], *other = input ? a : b;
    switch (p->node->op) {
    case FR_OP_MULTIPLY: return MUL(g, other);
    case FR_OP_DIVIDE: return input ? NEG(MUL(DIV(g, b), y)) : DIV(g, b);
    case FR_OP_REMAINDER: return input ? NEG(MUL(g, frit_floor_divide(t, a, b))) : g;
    case FR_OP_FMOD: return input ? NEG(MUL(g, frit_trunc_divide(t, a, b))) : g;
    case FR_OP_POWER:
        if (input) return MUL(g, MUL(y, frit_log(t, fr_without_zeros(t, a))));
        /* At 0 to the 0, zero times the reciprocal would be NaN. */
        return MUL(g, MUL(b, frit_power(t, frit_where(t, frit_logical_or(t, a, b), a, ONE), SUB(b, ONE))));
    case FR_OP_SQRT: return DIV(g, ADD(y, y));
    case FR_OP_RSQRT: return MUL(g, DIV(MUL(y, REAL(-0.5)), a));
    case FR_OP_EXP: return MUL(g, y);
    case FR_OP_EXPM1: return MUL(g, frit_exp(t, a));
    case FR_OP_LOG: return DIV(g, a);
    case FR_OP_LOG1P: return DIV(g, ADD(a, ONE));
    case FR_OP_LOG2: return DIV(MUL(g, REAL(M_LOG2E)), a);
    case FR_OP_LOG10: return DIV(MUL(g, REAL(M_LOG10E)), a);
    case FR_OP_SIN: return MUL(g, frit_cos(t, a));
    case FR_OP_COS: return NEG(MUL(g, frit_sin(t, a)));
    case FR_OP_TAN: return MUL(g, ADD(MUL(y, y), ONE));
    case FR_OP_ARCSIN: return MUL(g, frit_rsqrt(t, one_less_square(t, a)));
    case FR_OP_ARCCOS: return NEG(MUL(g, frit_rsqrt(t, one_less_square(t, a))));
    case FR_OP_ARCTAN: return DIV(g, ADD(MUL(a, a), ONE));
    case FR_OP_SINH: return MUL(g, frit_cosh(t, a));
    case FR_OP_COSH: return MUL(g, frit_sinh(t, a));
    case FR_OP_TANH: return MUL(g, one_less_square(t, y));
    case FR_OP_ARCSINH:
        return DIV(g, fr_is_complex(a->dtype) ? frit_sqrt(t, ADD(MUL(a, a), ONE)) : frit_hypot(t, a, ONE));
    case FR_OP_ARCCOSH: return MUL(g, MUL(frit_rsqrt(t, SUB(a, ONE)), frit_rsqrt(t, ADD(a, ONE))));
    case FR_OP_ARCTANH: return DIV(g, one_less_square(t, a));
    case FR_OP_ERF: return MUL(g, MUL(frit_exp(t, NEG(MUL(a, a))), REAL(M_2_SQRTPI)));
    case FR_OP_ERFINV: return MUL(g, MUL(frit_exp(t, MUL(y, y)), REAL(1 / M_2_SQRTPI)));
    case FR_OP_SIGMOID: return MUL(g, MUL(y, SUB(ONE, y)));
    case FR_OP_ARCTAN2: {
        frit_array *radius = fr_without_zeros(t, frit_hypot(t, a, b));
        return MUL(g, DIV(DIV(input ? NEG(a) : b, radius), radius));
    }
    case FR_OP_HYPOT: return MUL(g, DIV(own, fr_without_zeros(t, y)));
    case FR_OP_LOGADDEXP: {
        frit_array *has_difference = frit_bitwise_or(t, frit_not_equal(t, a, b), frit_isfinite(t, a));
        return MUL(g, frit_sigmoid(t, fr_only_where(t, has_difference, SUB(own, other))));
    }
    default: return NULL;
    }
}

/* A complex sign turns with its argument but does not grow with it. */
static frit_array *pull_direction(frit_scope *t, frit_array *g, frit_array *a, frit_array *y) {
    frit_array *outward = MUL(y, frit_real(t, MUL(frit_conjugate(t, y), g)));
    return fr_only_where(t, a, DIV(SUB(g, outward), fr_without_zeros(t, frit_abs(t, a))));
}

/* At a tie, the second operand of maximum or minimum has the derivative. So that of relu(0) is 0. */
static frit_array *pull_choice(frit_scope *t, frit_array *g, frit_array *takes_first, bool is_first) {
    return is_first ? fr_only_where(t, takes_first, g) : frit_where(t, takes_first, frit_int(t, 0), g);
}

/* The result beats the second operand just where the first does. Against a mere bound, asking the result
 * spares keeping both it and the first operand. */
static frit_array *contender(const fr_pull *p) { return p->x[1]->size < p->y->size ? p->y : p->x[0]; }

static frit_array *pull(const fr_pull *p, int32_t input) {
    frit_scope *t = p->t;
    frit_array *g = p->g, *a = p->x[0], *b = p->x[p->count - 1];
    bool is_complex = fr_is_complex(a->dtype);
    switch (p->node->op) {
    case FR_OP_ADD:
    case FR_OP_REAL: return g;
    case FR_OP_SUBTRACT: return input ? NEG(g) : g;
    case FR_OP_NEGATIVE: return NEG(g);
    case FR_OP_MAXIMUM: return pull_choice(t, g, frit_greater(t, contender(p), b), input == 0);
    case FR_OP_MINIMUM: return pull_choice(t, g, frit_less(t, contender(p), b), input == 0);
    case FR_OP_WHERE: return input ? pull_choice(t, g, a, input == 1) : NULL;
    case FR_OP_ABS: return MUL(g, frit_sign(t, a));
    case FR_OP_SIGN: return is_complex ? pull_direction(t, g, a, p->y) : NULL;
    case FR_OP_COPYSIGN: return input ? NULL : MUL(g, MUL(frit_sign(t, a), frit_sign(t, p->y)));
    case FR_OP_NEXTAFTER: return input ? NULL : g;
    case FR_OP_IMAG: return MUL(g, frit_complex(t, 0, 1));
    case FR_OP_CONJUGATE: return frit_conjugate(t, g);
    default: break;
    }
    frit_array *part = chain(p, input, is_complex ? frit_conjugate(t, g) : g);
    if (!part) return fr_fail(t, FRIT_ERROR_VALUE, "%s: has no derivative", fr_primitives[p->node->op].name);
    return is_complex ? frit_conjugate(t, part) : part;
}

void fr_pull_elementwise(const fr_pull *p) {
    if (p->node->op == FR_OP_MULTIPLY && p->x[0] == p->x[1]) { /* a square needs only one product */
        frit_array *half = pull(p, 0);
        fr_give(p, 0, frit_add(p->t, half, half));
        return;
    }
    for (int32_t input = 0; input < p->count; input++)
        if (fr_wants(p, input)) fr_give(p, input, pull(p, input));
}
