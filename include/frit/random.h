/* Random numbers, from Threefry-2x32. A key is two uint32. The same key gives the same draw for any number of
 * threads; docs/random.md defines it. With a NULL key a call takes a fresh one from the global state, which
 * any thread may do, and which starts from the system's entropy.
 *
 * Parameters broadcast to the shape. With FRIT_NO_SHAPE the result has the shape that they broadcast to. A
 * dtype of FRIT_AUTO is the default float unless noted. */
#ifndef FRIT_RANDOM_H
#define FRIT_RANDOM_H

#include "frit/common.h"
#include "frit/dtype.h"

/* The high half of the seed, then the low half. */
FRIT_API frit_array *frit_random_key(frit_scope *s, uint64_t seed);

/* `count` new keys, of shape (count, 2). Keys of shape (..., 2) each split, into (..., count, 2). */
FRIT_API frit_array *frit_random_split(frit_scope *s, frit_array *key, int64_t count);

/* The global state is one key. Setting it evaluates the key. */
FRIT_API void frit_random_seed(uint64_t seed);
FRIT_API frit_array *frit_random_state(frit_scope *s);
FRIT_API frit_status frit_random_set_state(frit_array *key);

/* From `low` up to but never `high`. */
FRIT_API frit_array *frit_random_uniform(frit_scope *s, frit_array *low, frit_array *high,
                                         const int64_t *shape, int32_t ndim, frit_dtype dtype,
                                         frit_array *key);

/* Standard draws are finite. A NULL `loc` is 0 and a NULL `scale` 1. Each part of a complex normal has half
 * of the variance. */
FRIT_API frit_array *frit_random_normal(frit_scope *s, const int64_t *shape, int32_t ndim, frit_dtype dtype,
                                        frit_array *loc, frit_array *scale, frit_array *key);
FRIT_API frit_array *frit_random_laplace(frit_scope *s, const int64_t *shape, int32_t ndim, frit_dtype dtype,
                                         frit_array *loc, frit_array *scale, frit_array *key);
FRIT_API frit_array *frit_random_gumbel(frit_scope *s, const int64_t *shape, int32_t ndim, frit_dtype dtype,
                                        frit_array *key);

/* Standard normals strictly between the bounds, which may be infinite or far out in a tail. Where `upper` is
 * not above `lower`, the result is `lower`. */
FRIT_API frit_array *frit_random_truncated_normal(frit_scope *s, frit_array *lower, frit_array *upper,
                                                  const int64_t *shape, int32_t ndim, frit_dtype dtype,
                                                  frit_array *key);

/* Normal vectors along a last axis. `covariance` is positive semi-definite, and only its lower triangle is
 * read. The other axes of both and the shape broadcast together. This needs LAPACK, as frit_eigh does. */
FRIT_API frit_array *frit_random_multivariate_normal(frit_scope *s, frit_array *mean, frit_array *covariance,
                                                     const int64_t *shape, int32_t ndim, frit_dtype dtype,
                                                     frit_array *key);

/* Each integer from `low` up to but without `high` with exactly the same chance; `low` if there are none.
 * Bounds are truncated to integers. Weak ones must keep the range within the dtype, and others are clamped to
 * it. FRIT_AUTO is the default integer, or a wider one if the bounds need it. */
FRIT_API frit_array *frit_random_randint(frit_scope *s, frit_array *low, frit_array *high,
                                         const int64_t *shape, int32_t ndim, frit_dtype dtype,
                                         frit_array *key);

/* True with probability `p`. */
FRIT_API frit_array *frit_random_bernoulli(frit_scope *s, frit_array *p, const int64_t *shape, int32_t ndim,
                                           frit_array *key);

/* uint32 positions along `axis`, with chances in proportion to exp(logits). The other axes broadcast to the
 * shape; or, in the second form, get a last axis of `count` samples. */
FRIT_API frit_array *frit_random_categorical(frit_scope *s, frit_array *logits, int32_t axis,
                                             const int64_t *shape, int32_t ndim, frit_array *key);
FRIT_API frit_array *frit_random_categorical_samples(frit_scope *s, frit_array *logits, int32_t axis,
                                                     int64_t count, frit_array *key);

/* The uint32 from 0 up to `count`, which is at most 2^32, in random order; and `a` in that order along
 * `axis`.
 */
FRIT_API frit_array *frit_random_permutation(frit_scope *s, int64_t count, frit_array *key);
FRIT_API frit_array *frit_random_permute(frit_scope *s, frit_array *a, int32_t axis, frit_array *key);

#endif
