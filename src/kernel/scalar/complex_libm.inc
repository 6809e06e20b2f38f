/* Complex transcendentals from C's maths library, always in double precision. Like dialect.h, this is C only.
 */

FR_INLINE double _Complex FR_FN(to_libm)(FR_TYPE a) { return __builtin_complex((double)a.re, (double)a.im); }

FR_INLINE FR_TYPE FR_FN(from_libm)(double _Complex z) {
    return FR_FN(make)((FR_PART)__builtin_creal(z), (FR_PART)__builtin_cimag(z));
}

#define FR_THROUGH_LIBM(name, a) FR_FN(from_libm)(__builtin_##name(FR_FN(to_libm)(a)))
FR_INLINE FR_TYPE FR_FN(sqrt)(FR_TYPE a) { return FR_THROUGH_LIBM(csqrt, a); }
FR_INLINE FR_TYPE FR_FN(exp)(FR_TYPE a) { return FR_THROUGH_LIBM(cexp, a); }
FR_INLINE FR_TYPE FR_FN(log)(FR_TYPE a) { return FR_THROUGH_LIBM(clog, a); }
FR_INLINE FR_TYPE FR_FN(sin)(FR_TYPE a) { return FR_THROUGH_LIBM(csin, a); }
FR_INLINE FR_TYPE FR_FN(cos)(FR_TYPE a) { return FR_THROUGH_LIBM(ccos, a); }
FR_INLINE FR_TYPE FR_FN(arcsin)(FR_TYPE a) { return FR_THROUGH_LIBM(casin, a); }
FR_INLINE FR_TYPE FR_FN(arccos)(FR_TYPE a) { return FR_THROUGH_LIBM(cacos, a); }
FR_INLINE FR_TYPE FR_FN(arctan)(FR_TYPE a) { return FR_THROUGH_LIBM(catan, a); }
FR_INLINE FR_TYPE FR_FN(sinh)(FR_TYPE a) { return FR_THROUGH_LIBM(csinh, a); }
FR_INLINE FR_TYPE FR_FN(cosh)(FR_TYPE a) { return FR_THROUGH_LIBM(ccosh, a); }
FR_INLINE FR_TYPE FR_FN(arcsinh)(FR_TYPE a) { return FR_THROUGH_LIBM(casinh, a); }
FR_INLINE FR_TYPE FR_FN(arccosh)(FR_TYPE a) { return FR_THROUGH_LIBM(cacosh, a); }
FR_INLINE FR_TYPE FR_FN(arctanh)(FR_TYPE a) { return FR_THROUGH_LIBM(catanh, a); }

/* At infinity C gives the zero the sign of sin(2 y), and the Array API standard that of y. */
FR_INLINE FR_TYPE FR_FN(tanh)(FR_TYPE a) {
    FR_TYPE result = FR_THROUGH_LIBM(ctanh, a);
    if (FR_PART_FN(abs)(a.re) == FR_INFINITY) result.im = FR_PART_FN(copysign)(0, a.im);
    return result;
}

FR_INLINE FR_TYPE FR_FN(tan)(FR_TYPE a) {
    FR_TYPE turned = FR_FN(tanh)(FR_FN(make)(-a.im, a.re));
    return FR_FN(make)(turned.im, -turned.re);
}
#undef FR_THROUGH_LIBM

FR_INLINE FR_TYPE FR_FN(rsqrt)(FR_TYPE a) { return FR_FN(divide)(FR_FN(make)(1, 0), FR_FN(sqrt)(a)); }

FR_INLINE FR_TYPE FR_FN(log2)(FR_TYPE a) {
    return FR_FN(from_libm)(__builtin_clog(FR_FN(to_libm)(a)) * 1.4426950408889634);
}

FR_INLINE FR_TYPE FR_FN(log10)(FR_TYPE a) {
    return FR_FN(from_libm)(__builtin_clog(FR_FN(to_libm)(a)) * 0.4342944819032518);
}

/* exp(x) cos(y) - 1 = expm1(x) cos(y) - 2 sin(y / 2)^2, which does not cancel near zero. */
FR_OUTLINE FR_TYPE FR_FN(expm1)(FR_TYPE a) {
    double x = a.re, y = a.im;
    double _Complex power = __builtin_cexp(FR_FN(to_libm)(a));
    if (!(__builtin_fabs(x) < 1)) return FR_FN(from_libm)(power - 1);
    double half_sine = __builtin_sin(y / 2);
    double re = __builtin_expm1(x) * __builtin_cos(y) - 2 * half_sine * half_sine;
    return FR_FN(make)((FR_PART)(re + 0), (FR_PART)__builtin_cimag(power));
}

/* |1 + a|^2 - 1 = x (2 + x) + y^2, which keeps the bits that forming 1 + a would lose. */
FR_OUTLINE FR_TYPE FR_FN(log1p)(FR_TYPE a) {
    double x = a.re, y = a.im;
    if (!(__builtin_fabs(x) < 0.5 && __builtin_fabs(y) < 1))
        return FR_FN(from_libm)(__builtin_clog(__builtin_complex(1 + x, y)));
    return FR_FN(make)((FR_PART)(__builtin_log1p(x * (2 + x) + y * y) / 2),
                       (FR_PART)__builtin_atan2(y, 1 + x));
}

/* As in NumPy, small whole exponents multiply, which keeps results such as 1j ** 2 exact. */
FR_OUTLINE FR_TYPE FR_FN(power)(FR_TYPE a, FR_TYPE b) {
    if (b.re == 0 && b.im == 0) return FR_FN(make)(1, 0);
    if (a.re == 0 && a.im == 0) return b.re > 0 ? FR_FN(make)(0, 0) : FR_FN(make)(FR_NAN, FR_NAN);
    double _Complex square = FR_FN(to_libm)(a), result = 1;
    if (b.im != 0 || !(FR_PART_FN(abs)(b.re) < 100) || b.re != FR_PART_FN(trunc)(b.re))
        return FR_FN(from_libm)(__builtin_cpow(square, FR_FN(to_libm)(b)));
    if (b.re == 1) return a;
    for (int bits = (int)FR_PART_FN(abs)(b.re); bits; bits >>= 1) {
        if (bits & 1) result *= square;
        square *= square;
    }
    return FR_FN(from_libm)(b.re < 0 ? 1 / result : result);
}
