/* Scans. */
#include "../function.h"

/* The first argument, flattened if the axis is None, which reads as 0. */
static frit_array *rows(frit_scope *s, const argument *arg) {
    return is_none(&arg[1]) ? frit_flatten(s, arg[0].array, 0, -1) : arg[0].array;
}

#define SCAN_OF(s, arg) s, rows(s, arg), (arg)[1].int32, (arg)[2].flag, (arg)[3].flag

typedef frit_array *plain_scan(frit_scope *, frit_array *, int32_t, bool, bool);
typedef frit_array *typed_scan(frit_scope *, frit_array *, int32_t, bool, bool, frit_dtype);
typedef frit_array *standard_scan(frit_scope *, frit_array *, int32_t, bool, frit_dtype);

static frit_array *plain(plain_scan *function, const argument *arg) {
    frit_scope *s = frit_scope_open();
    return close_keeping(s, function(SCAN_OF(s, arg)));
}

static frit_array *typed(typed_scan *function, const argument *arg) {
    frit_scope *s = frit_scope_open();
    return close_keeping(s, function(SCAN_OF(s, arg), arg[4].dtype));
}

static frit_array *standard(const char *op, standard_scan *function, const argument *arg) {
    if (is_none(&arg[1]) && frit_ndim(arg[0].array) > 1)
        return raise_error(PyExc_ValueError, op, "an array of rank %d needs an axis",
                           frit_ndim(arg[0].array));
    frit_scope *s = frit_scope_open();
    return close_keeping(s, function(s, rows(s, arg), arg[1].int32, arg[3].flag, arg[2].dtype));
}

static frit_array *cumsum(const argument *arg) { return typed(frit_cumsum, arg); }
static frit_array *cumprod(const argument *arg) { return typed(frit_cumprod, arg); }
static frit_array *cummin(const argument *arg) { return plain(frit_cummin, arg); }
static frit_array *cummax(const argument *arg) { return plain(frit_cummax, arg); }
static frit_array *logcumsumexp(const argument *arg) { return plain(frit_logcumsumexp, arg); }

static frit_array *cumulative_sum(const argument *arg) {
    return standard("cumulative_sum", frit_cumulative_sum, arg);
}

static frit_array *cumulative_prod(const argument *arg) {
    return standard("cumulative_prod", frit_cumulative_prod, arg);
}

#define SCAN "a: array, /, axis: int32 = None, *, reverse: bool = False, inclusive: bool = True, "
#define PLAIN SCAN STREAM
#define TYPED SCAN "dtype: dtype = None, " STREAM
#define STANDARD                                                                                             \
    "a: array, /, *, axis: int32 = None, dtype: dtype = None, include_initial: bool = False, " STREAM
#define SCAN_DOC                                                                                             \
    "\n\nWith axis=None the array is flattened first. With reverse the scan runs from the end. Without\n"    \
    "inclusive each result leaves out its own element."
#define STANDARD_DOC                                                                                         \
    "\n\nBy default, bool and small integers widen to the default integer's size. include_initial puts "     \
    "the\n"                                                                                                  \
    "identity in front."

const definition scan_functions[] = {
    {"cumsum", TYPED, .record = cumsum, .method = true,
     .doc = "Running sums, by default in the array's dtype; for bool, in int32." SCAN_DOC},
    {"cumprod", TYPED, .record = cumprod, .method = true,
     .doc = "Running products, by default in the array's dtype." SCAN_DOC},
    {"cummin", PLAIN, .record = cummin, .method = true, .doc = "Running minima. NaN propagates." SCAN_DOC},
    {"cummax", PLAIN, .record = cummax, .method = true, .doc = "Running maxima. NaN propagates." SCAN_DOC},
    {"logcumsumexp", PLAIN, .record = logcumsumexp, .method = true,
     .doc = "log(cumsum(exp(a))), without overflow on the way." SCAN_DOC},
    {"cumulative_sum", STANDARD, .record = cumulative_sum, .doc = "Running sums along an axis." STANDARD_DOC},
    {"cumulative_prod", STANDARD, .record = cumulative_prod,
     .doc = "Running products along an axis." STANDARD_DOC},
    {0},
};
