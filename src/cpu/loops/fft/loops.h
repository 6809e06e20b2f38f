/* The vector loops of the Fourier transform. Each lane of a vector holds a line of its own, so butterflies
 * need no shuffles and serve every length alike. Only the forward transform exists: the inverse is the
 * conjugate of the transform of the conjugate. Tables hold complex numbers in the precision of the data. */
#ifndef FR_CPU_LOOPS_FFT_LOOPS_H
#define FR_CPU_LOOPS_FFT_LOOPS_H

#include <stdbool.h>

#include "cpu/loops/span.h"

enum { FR_FFT_MAX_LANES = 16, FR_FFT_MAX_RADIX = 61, FR_FFT_MAX_PASSES = 24, FR_FFT_L1_BYTES = 32 << 10 };

/* One decimation in frequency, in place, of each block of `radix` parts. */
typedef struct {
    int radix;
    int64_t part;
    const void *roots;    /* of order `radix` */
    const void *twiddles; /* radix - 1 for each position in a part */
} fr_fft_pass;

/* A complex transform of a length with no prime factor above FR_FFT_MAX_RADIX. */
typedef struct {
    int64_t length;
    int count;
    fr_fft_pass passes[FR_FFT_MAX_PASSES];
    const int32_t *places; /* where the passes leave each bin */
} fr_fft_passes;

/* Bluestein's algorithm writes any transform as a circular convolution with a chirp, of a convenient length.
 */
typedef struct {
    const void *chirp;  /* exp(-i pi k^2 / length) */
    const void *filter; /* the transform of its conjugate, over the longer length */
} fr_fft_chirp;

typedef struct {
    int64_t n;
    int64_t length; /* of the complex transform: n / 2 if a real line's even and odd samples are paired */
    const fr_fft_passes *passes;
    const fr_fft_chirp *chirp; /* if the passes are longer than `length` */
    const void *folds;         /* -i exp(-2 pi i k / n) up to n / 4, if samples are paired */
} fr_fft_plan;

/* The lines that a vector is loaded from or stored to. Distances are in bytes. */
typedef struct {
    char *data;
    int64_t offsets[FR_FFT_MAX_LANES];
    int64_t step, items; /* of each line; loading makes up the rest with zeros */
    int64_t ahead;       /* from each item to the one that is prefetched with it */
    bool streams;        /* whole vectors are aligned, and may be written past the caches */
    bool is_real;
    bool adjacent; /* the lines start at successive items */
} fr_fft_side;

/* An input is conjugated, or a result, and a result is scaled. */
typedef struct {
    bool conjugate_from, conjugate_to;
    double scale;
} fr_fft_signs;

typedef struct {
    const fr_fft_plan *plan;
    fr_fft_side from, to; /* they may be the same */
    int lines;
    fr_fft_signs signs;
    /* If set, bin k is multiplied by coarse[k] and, lane by lane, by the split vector fine[k]. */
    const void *coarse, *fine;
} fr_fft_group;

/* A step on a dense complex line, for positions from `begin` up to `end`. `to` may be `from`. */
typedef struct {
    char *to;
    const char *from;
    const void *table;
    int64_t length;
    fr_fft_signs signs;
} fr_fft_sweep;
typedef void fr_fft_sweep_loop(const fr_fft_sweep *sweep, int64_t begin, int64_t end);

typedef struct {
    int lanes, real_bytes;
    /* `scratch` is aligned, and holds fr_fft_scratch_vectors pairs of vectors. */
    void (*transform)(const fr_fft_group *group, void *scratch);
    fr_fft_sweep_loop *multiply; /* by the table */
    fr_fft_sweep_loop *mirror;   /* to[length - 1 - k] is from[1 + k] */
    /* Between the transform of `length` paired samples and twice the length + 1 bins of the real line.
     * Position k serves bins k + 1 and length - 1 - k, and the first also the two ends. */
    fr_fft_sweep_loop *to_bins, *from_bins;
} fr_fft_loops;

static inline int64_t fr_fft_scratch_vectors(const fr_fft_plan *plan) {
    return plan->n + 1 + (plan->chirp ? 2 * plan->passes->length : plan->n % 2 * (plan->n / 2 + 1));
}

extern const fr_fft_loops FR_EVERY_ISA(fr_fft_f32), FR_EVERY_ISA(fr_fft_f64);

#endif
