/* Vectors of complex numbers, held as a vector of each part. */

#if defined(__AVX512F__)
#define LANES (64 / REAL_BYTES)
#elif defined(__AVX2__)
#define LANES (32 / REAL_BYTES)
#else
#define LANES (16 / REAL_BYTES)
#endif

typedef REAL real;
typedef real vector __attribute__((vector_size(LANES * REAL_BYTES)));
typedef real loose_vector __attribute__((vector_size(LANES * REAL_BYTES), aligned(REAL_BYTES)));
typedef REAL_BITS lane_bits __attribute__((vector_size(LANES * REAL_BYTES)));

typedef struct {
    real re, im;
} number;

typedef struct {
    vector re, im;
} numbers;

#define LANES_2(f, i, arg) f((i), arg), f((i) + 1, arg)
#define LANES_4(f, i, arg) LANES_2(f, i, arg), LANES_2(f, (i) + 2, arg)
#define LANES_8(f, i, arg) LANES_4(f, i, arg), LANES_4(f, (i) + 4, arg)
#if LANES == 16
#define EACH_LANE(f, arg) LANES_8(f, 0, arg), LANES_8(f, 8, arg)
#elif LANES == 8
#define EACH_LANE(f, arg) LANES_8(f, 0, arg)
#elif LANES == 4
#define EACH_LANE(f, arg) LANES_4(f, 0, arg)
#else
#define EACH_LANE(f, arg) LANES_2(f, 0, arg)
#endif

/* Lane i of the result is lane f(i, arg) of a and b laid end to end. */
#ifdef __clang__
#define SHUFFLE(a, b, f, arg) __builtin_shufflevector(a, b, EACH_LANE(f, arg))
#else
#define SHUFFLE(a, b, f, arg) __builtin_shuffle(a, b, (lane_bits){EACH_LANE(f, arg)})
#endif
#define COUNTING(i, first) ((first) + (i))
#define BACKWARD(i, last) ((last) - (i))
#define ALTERNATE(i, first) (2 * (i) + (first))
#define RIFFLED(i, half) ((i) / 2 + (i) % 2 * LANES + (half)*LANES / 2)

#define NAMED_INTRINSIC(name) FR_INTRINSIC(name)
#define INTRINSIC(name) NAMED_INTRINSIC(FR_PASTE(name, REAL_SUFFIX))

FR_INLINE vector splat(real value) { return value - (vector){0}; }

FR_INLINE vector multiply_add(vector a, vector b, vector c) {
#ifdef __AVX2__
    return INTRINSIC(fmadd)(a, b, c);
#else
    return a * b + c;
#endif
}

/* These touch only the first `count` lanes' memory, which may be none, or all if there are fewer lanes. */
#if defined(__AVX512F__)
FR_INLINE unsigned first_lanes(int64_t count) { return (1u << fr_min(fr_max(count, 0), LANES)) - 1; }
FR_INLINE vector load_few(const real *from, int64_t count) {
    return INTRINSIC(maskz_loadu)(first_lanes(count), from);
}
FR_INLINE void store_few(real *to, vector v, int64_t count) {
    INTRINSIC(mask_storeu)(to, first_lanes(count), v);
}
#elif defined(__AVX2__)
FR_INLINE __m256i first_lanes(int64_t count) {
    return (__m256i)((lane_bits){EACH_LANE(COUNTING, 0)} < (REAL_BITS)count);
}
FR_INLINE vector load_few(const real *from, int64_t count) {
    return INTRINSIC(maskload)(from, first_lanes(count));
}
FR_INLINE void store_few(real *to, vector v, int64_t count) {
    INTRINSIC(maskstore)(to, first_lanes(count), v);
}
#else
FR_INLINE vector load_few(const real *from, int64_t count) {
    vector v = {0};
    FR_UNROLL
    for (int i = 0; i < LANES; i++) v[i] = i < count ? from[i] : 0;
    return v;
}
FR_INLINE void store_few(real *to, vector v, int64_t count) {
    FR_UNROLL
    for (int i = 0; i < LANES; i++)
        if (i < count) to[i] = v[i];
}
#endif

FR_INLINE vector load(const void *from, int64_t count) {
    return __builtin_constant_p(count) && count >= LANES ? *(const loose_vector *)from
                                                         : load_few(from, count);
}

FR_INLINE void store(void *to, vector v, int64_t count) {
    if (__builtin_constant_p(count) && count >= LANES)
        *(loose_vector *)to = v;
    else
        store_few(to, v, count);
}

FR_INLINE numbers load_numbers(const void *from, int64_t count) {
    vector low = load(from, 2 * count), high = load((const real *)from + LANES, 2 * count - LANES);
    return (numbers){SHUFFLE(low, high, ALTERNATE, 0), SHUFFLE(low, high, ALTERNATE, 1)};
}

FR_INLINE void store_numbers(void *to, numbers z, int64_t count) {
    store(to, SHUFFLE(z.re, z.im, RIFFLED, 0), 2 * count);
    store((real *)to + LANES, SHUFFLE(z.re, z.im, RIFFLED, 1), 2 * count - LANES);
}

FR_INLINE numbers reversed(numbers z) {
    return (numbers){SHUFFLE(z.re, z.re, BACKWARD, LANES - 1), SHUFFLE(z.im, z.im, BACKWARD, LANES - 1)};
}

FR_INLINE numbers spread(number z) { return (numbers){splat(z.re), splat(z.im)}; }
FR_INLINE numbers conjugate(numbers z) { return (numbers){z.re, -z.im}; }
FR_INLINE numbers add(numbers a, numbers b) { return (numbers){a.re + b.re, a.im + b.im}; }
FR_INLINE numbers subtract(numbers a, numbers b) { return (numbers){a.re - b.re, a.im - b.im}; }
FR_INLINE numbers add_turned(numbers a, numbers b) {
    return (numbers){a.re - b.im, a.im + b.re};
} /* a + ib */
FR_INLINE numbers subtract_turned(numbers a, numbers b) { return (numbers){a.re + b.im, a.im - b.re}; }

FR_INLINE numbers multiply(numbers a, numbers b) {
    return (numbers){multiply_add(a.re, b.re, -(a.im * b.im)), multiply_add(a.re, b.im, a.im * b.re)};
}

FR_INLINE numbers scale_add(numbers a, real factor, numbers b) {
    return (numbers){multiply_add(a.re, splat(factor), b.re), multiply_add(a.im, splat(factor), b.im)};
}

/* A factor for each part, which may conjugate as well as scale. */
FR_INLINE numbers factors_of(double scale, bool conjugates) {
    return spread((number){(real)scale, (real)(conjugates ? -scale : scale)});
}

/* Adding zero keeps a conjugation from leaving negative zeros, which print and have another angle. */
FR_INLINE numbers scaled(numbers z, numbers factors) {
    return (numbers){multiply_add(z.re, factors.re, splat(0)), multiply_add(z.im, factors.im, splat(0))};
}

/* Takes bins k and length - k of paired samples to twice those of the real line, and the conjugates of the
 * latter to the conjugates of the former. */
FR_INLINE void fold(numbers *low, numbers *high, numbers twiddle) {
    numbers sum = {low->re + high->re, low->im - high->im};
    numbers turned = multiply((numbers){low->re - high->re, low->im + high->im}, twiddle);
    *low = add(sum, turned);
    *high = (numbers){sum.re - turned.re, turned.im - sum.im};
}
