/* The CPU's Fourier transform. A batch of lines is transformed a vector's worth at a time (batch.c). A line
 * that is long or has few neighbours is first made a matrix, whose columns are such a batch (long.c). The
 * choice (route.c) depends only on shapes and strides, so that the bits do not depend on the threads. */
#ifndef FR_CPU_FFT_FFT_H
#define FR_CPU_FFT_FFT_H

#include "cpu/loops/fft/loops.h"
#include "cpu/routines.h"

/* Transforms of length n along one axis. The input has no more items along it than are used. */
typedef struct {
    const fr_routine_call *call;
    const fr_fft_loops *loops;
    fr_tensor from, to;
    int axis;
    int64_t n, length; /* as in fr_fft_plan */
    int64_t lines;
    fr_fft_signs signs;
} fr_fft_job;

static inline int64_t fr_fft_number_bytes(const fr_fft_loops *loops) {
    return 2 * (int64_t)loops->real_bytes;
}
static inline int64_t fr_fft_vector_bytes(const fr_fft_loops *loops) {
    return loops->lanes * fr_fft_number_bytes(loops);
}

static inline frit_dtype fr_fft_complex_dtype(const fr_fft_loops *loops) {
    return loops->real_bytes == sizeof(float) ? FRIT_COMPLEX64 : FRIT_COMPLEX128;
}

/* Functions that give a pointer or a bool report FRIT_ERROR_MEMORY when they give NULL or false. */

/* fft.c */
bool fr_fft_run(const fr_fft_job *job);

/* batch.c: a side's `step` is along a line and its `pitch` from one to the next, both in items. */
fr_fft_side fr_fft_side_of(const fr_fft_loops *loops, frit_dtype dtype, int64_t items, int64_t step,
                           int64_t pitch);
int64_t fr_fft_group_count(const fr_fft_job *job);
bool fr_fft_run_batch(const fr_fft_job *job, int threads);

/* How a long line is transformed: as a matrix, which is larger than the line for Bluestein's algorithm. */
typedef struct {
    int64_t rows, columns;
    double cost, group_cost; /* in cycles: of one line this way, and of a vector's worth as a batch */
} fr_fft_route;

/* long.c */
bool fr_fft_run_long(const fr_fft_job *job, const fr_fft_route *route, int threads);

/* route.c */
int fr_fft_radices(int64_t length, int *radices); /* their count, or -1 if a factor is too large */
const fr_fft_route *fr_fft_route_of(const fr_fft_loops *loops, int64_t length);
int64_t fr_fft_passes_length(int64_t length); /* itself, or the length of its convolution */

/* tables.c */
typedef struct {
    const char *coarse; /* `rows` numbers for each vector's worth of columns */
    const char *fine;
} fr_fft_twiddles;

bool fr_fft_make_plan(const fr_fft_job *job, int64_t n, int64_t length, fr_fft_plan *plan);
const void *fr_fft_folds(const fr_fft_loops *loops, int64_t n);
const fr_fft_twiddles *fr_fft_matrix_twiddles(const fr_fft_loops *loops, int64_t rows, int64_t columns);
const fr_fft_chirp *fr_fft_chirp_of(const fr_fft_job *job, int64_t length, int64_t padded);

/* cache.c: tables stay put until fr_fft_trim_tables. The evaluation lock guards them. */
typedef struct {
    enum { FR_FFT_ROUTE, FR_FFT_PASSES, FR_FFT_FOLDS, FR_FFT_TWIDDLES, FR_FFT_CHIRP } kind;
    const fr_fft_loops *loops;
    int64_t first, second;
} fr_fft_key;

void *fr_fft_find_table(fr_fft_key key);               /* NULL, with no report, if there is none */
void *fr_fft_add_table(fr_fft_key key, int64_t bytes); /* uninitialised, and aligned to a cache line */
void fr_fft_drop_table(fr_fft_key key);
void fr_fft_trim_tables(void);

#endif
