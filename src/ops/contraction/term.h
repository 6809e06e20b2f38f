/* Arrays whose axes carry labels, and the product of two of them. Every contraction is made of these. */
#ifndef FR_OPS_CONTRACTION_TERM_H
#define FR_OPS_CONTRACTION_TERM_H

#include "ops/ops.h"

enum { FR_LABELS = 64, FR_MOST_TERMS = 1024 };

typedef uint64_t fr_label_set;

static inline fr_label_set fr_label_bit(int label) { return (fr_label_set)1 << label; }

typedef struct {
    frit_array *array; /* may be an error; unused in a term that only names the axes of a result */
    int ndim;
    uint8_t labels[FR_LABELS];
} fr_term;

typedef struct {
    const char *name;
    frit_scope *t;
    frit_dtype dtype;
    int64_t extents[FR_LABELS]; /* an axis may also have extent 1, and then broadcasts */
} fr_contraction;

static inline void fr_add_label(fr_term *term, int label) { term->labels[term->ndim++] = (uint8_t)label; }
fr_label_set fr_labels_of(const fr_term *term);

/* The labels of an operand's axes, but for those of extent 1. */
fr_label_set fr_long_labels(const fr_term *term);

/* The product of their extents. */
double fr_volume(const fr_contraction *c, fr_label_set labels);

/* Brings an operand to the form that the next two take: the contraction's dtype, no axis of extent 1, no
 * label twice, and summed over the labels that are not `kept`. */
void fr_prepare_term(const fr_contraction *c, fr_term *term, fr_label_set kept);

/* Sums the product over the labels that are not `kept`. If it can, the result lies in the order of `hint`. */
fr_term fr_multiply_terms(const fr_contraction *c, fr_term a, fr_term b, fr_label_set kept,
                          const fr_term *hint);

/* The array, with the axes of `output` in that order, reshaped. */
frit_array *fr_finish_term(const fr_contraction *c, const fr_term *term, const fr_term *output,
                           const int64_t *shape, int ndim);

/* order.c: a cheap order in which to multiply `count` terms. Step i takes terms steps[i][0] and steps[i][1]
 * and makes term count + i, whose labels it appends to `sets`. False if memory is short. */
bool fr_order_terms(const fr_contraction *c, fr_label_set *sets, int count, fr_label_set output,
                    int (*steps)[2]);

#endif
