/* Statistics. */
#include "reduction.h"

#define QUANTILE                                                                                             \
    "a: array, /, q: object, axis: axes = None, keepdims: bool = False, *, method: str = 'linear', " STREAM
#define BINNED "a: object, /, bins: object = 10, range: object = None, "

#define QUANTILE_DOC                                                                                         \
    "\n\nThe axes of q come first in the result. method is any of NumPy's. Those that pick an element keep " \
    "the\ndtype; for the others integers give the default float." AXES_DOC
#define BINS_DOC                                                                                             \
    "\n\nbins is a sequence of edges, or a number of equal bins over range, a pair. That is by default "     \
    "from "                                                                                                  \
    "the\nleast value to the greatest, and then the edges are NaN if a value is not finite."

static frit_array *nansum(const argument *arg) { return frit_nansum(NULL, REDUCTION_OF(arg), arg[3].dtype); }
static frit_array *nanprod(const argument *arg) {
    return frit_nanprod(NULL, REDUCTION_OF(arg), arg[3].dtype);
}
static frit_array *nanmean(const argument *arg) {
    return frit_nanmean(NULL, REDUCTION_OF(arg), arg[3].dtype);
}
static frit_array *nanvar(const argument *arg) { return record_spread("nanvar", frit_nanvar, arg); }
static frit_array *nanstd(const argument *arg) { return record_spread("nanstd", frit_nanstd, arg); }
static frit_array *nanmin(const argument *arg) { return frit_nanmin(NULL, REDUCTION_OF(arg)); }
static frit_array *nanmax(const argument *arg) { return frit_nanmax(NULL, REDUCTION_OF(arg)); }
static frit_array *nanargmin(const argument *arg) { return frit_nanargmin(NULL, REDUCTION_OF(arg)); }
static frit_array *nanargmax(const argument *arg) { return frit_nanargmax(NULL, REDUCTION_OF(arg)); }
static frit_array *median(const argument *arg) { return frit_median(NULL, REDUCTION_OF(arg)); }
static frit_array *nanmedian(const argument *arg) { return frit_nanmedian(NULL, REDUCTION_OF(arg)); }
static frit_array *ptp(const argument *arg) { return frit_ptp(NULL, REDUCTION_OF(arg)); }

static frit_array *nancumsum(const argument *arg) {
    frit_scope *s = frit_scope_open();
    frit_array *a = is_none(&arg[1]) ? frit_flatten(s, arg[0].array, 0, -1) : arg[0].array;
    return close_keeping(s, frit_nancumsum(s, a, arg[1].int32));
}

/* Narrowing a double could move it across an edge, or to the next element. */
static frit_array *unrounded(const char *op, const argument *arg) {
    return to_array(op, arg->object, FRIT_AUTO, KEEP_ALL_DOUBLES);
}

typedef frit_array *quantile_function(frit_scope *, frit_array *, frit_array *, const int32_t *, int32_t,
                                      bool, frit_quantile_method);

static frit_array *record_quantile(const char *op, quantile_function *function, const argument *arg) {
    static const char *const methods[] = {"linear",
                                          "lower",
                                          "higher",
                                          "nearest",
                                          "midpoint",
                                          "inverted_cdf",
                                          "averaged_inverted_cdf",
                                          "closest_observation",
                                          "interpolated_inverted_cdf",
                                          "hazen",
                                          "weibull",
                                          "median_unbiased",
                                          "normal_unbiased",
                                          NULL};
    int method = find_choice(op, "method", &arg[4], methods);
    frit_array *q = method < 0 ? NULL : unrounded(op, &arg[1]);
    frit_array *result = q ? function(NULL, arg[0].array, q, AXES_OF(arg[2]), arg[3].flag, method) : NULL;
    frit_release(q);
    return result;
}

static frit_array *quantile(const argument *arg) { return record_quantile("quantile", frit_quantile, arg); }
static frit_array *percentile(const argument *arg) {
    return record_quantile("percentile", frit_percentile, arg);
}
static frit_array *nanquantile(const argument *arg) {
    return record_quantile("nanquantile", frit_nanquantile, arg);
}
static frit_array *nanpercentile(const argument *arg) {
    return record_quantile("nanpercentile", frit_nanpercentile, arg);
}

static PyObject *average(const argument *arg) {
    frit_scope *s = frit_scope_open();
    frit_array *results[2];
    results[0] = frit_average(s, arg[0].array, AXES_OF(arg[1]), arg[4].flag, arg[2].array,
                              arg[3].flag ? &results[1] : NULL);
    return arg[3].flag ? close_as_tuple("average", s, results, 2)
                       : wrap("average", close_keeping(s, results[0]));
}

static bool to_range(const char *op, PyObject *object, double *range) {
    frit_array *pair = to_array(op, object, FRIT_FLOAT64, KEEP_ALL_DOUBLES);
    if (!pair) return false;
    bool ok = frit_size(pair) == 2
                  ? succeeded(frit_read(pair, range, 2 * sizeof *range))
                  : raise_error(PyExc_ValueError, op, "range must be a pair, not %R", object) != NULL;
    frit_release(pair);
    return ok;
}

static frit_array *edges_for(const char *op, frit_array *a, const argument *arg) {
    frit_array *edges = unrounded(op, &arg[1]);
    if (!edges || frit_ndim(edges)) return edges;
    frit_release(edges);
    int64_t bins = 0;
    double range[2];
    if (!to_int(op, "bins", arg[1].object, &bins) ||
        (!is_none(&arg[2]) && !to_range(op, arg[2].object, range)))
        return NULL;
    return frit_histogram_bin_edges(NULL, a, bins, is_none(&arg[2]) ? NULL : range);
}

static frit_array *histogram_bin_edges(const argument *arg) {
    frit_array *a = unrounded("histogram_bin_edges", &arg[0]);
    frit_array *edges = a ? edges_for("histogram_bin_edges", a, arg) : NULL;
    frit_release(a);
    return edges;
}

static PyObject *histogram(const argument *arg) {
    frit_array *a = unrounded("histogram", &arg[0]), *edges = a ? edges_for("histogram", a, arg) : NULL;
    PyObject *pair = NULL;
    if (edges) {
        frit_scope *s = frit_scope_open();
        frit_array *results[] = {frit_histogram(s, a, edges, arg[4].array, arg[3].flag), edges};
        pair = close_as_tuple("histogram", s, results, 2);
    }
    frit_release(a);
    frit_release(edges);
    return pair;
}

static frit_array *digitize(const argument *arg) {
    frit_array *a = unrounded("digitize", &arg[0]), *edges = a ? unrounded("digitize", &arg[1]) : NULL;
    frit_array *bins = edges ? frit_digitize(NULL, a, edges, arg[2].flag) : NULL;
    frit_release(a);
    frit_release(edges);
    return bins;
}

static frit_array *interp(const argument *arg) {
    if (is_none(&arg[5]))
        return frit_interp(NULL, arg[0].array, arg[1].array, arg[2].array, arg[3].array, arg[4].array);
    return frit_interp_periodic(NULL, arg[0].array, arg[1].array, arg[2].array, arg[5].real);
}

const definition statistics_functions[] = {
    {"nansum", TYPED_REDUCTION, .record = nansum, .doc = "The sum, with NaN as 0." AXES_DOC WIDENING_DOC},
    {"nanprod", TYPED_REDUCTION, .record = nanprod,
     .doc = "The product, with NaN as 1." AXES_DOC WIDENING_DOC},
    {"nanmean", TYPED_REDUCTION, .record = nanmean,
     .doc = "The mean of the elements that are not NaN." AXES_DOC},
    {"nanvar", SPREAD_REDUCTION, .record = nanvar,
     .doc = "The variance of the elements that are not NaN." AXES_DOC SPREAD_DOC},
    {"nanstd", SPREAD_REDUCTION, .record = nanstd,
     .doc = "The standard deviation of the elements that are not NaN." AXES_DOC SPREAD_DOC},
    {"nanmin", PLAIN_REDUCTION, .record = nanmin,
     .doc = "The smallest element; NaN only if all are." AXES_DOC},
    {"nanmax", PLAIN_REDUCTION, .record = nanmax,
     .doc = "The largest element; NaN only if all are." AXES_DOC},
    {"nanargmin", PLAIN_REDUCTION, .record = nanargmin,
     .doc = "The int64 position of the first smallest element that is not NaN; -1 if all are." AXES_DOC},
    {"nanargmax", PLAIN_REDUCTION, .record = nanargmax,
     .doc = "The int64 position of the first largest element that is not NaN; -1 if all are." AXES_DOC},
    {"nancumsum", "a: array, /, axis: int32 = None, *, " STREAM, .record = nancumsum,
     .doc =
         "The running sum along the axis, or of the flattened array, with NaN as 0. It widens as sum does."},
    {"median", PLAIN_REDUCTION, .record = median,
     .doc = "The middle value, or the mean of two. NaN propagates, and integers give the default "
            "float." AXES_DOC},
    {"nanmedian", PLAIN_REDUCTION, .record = nanmedian,
     .doc = "The median of the elements that are not NaN." AXES_DOC},
    {"quantile", QUANTILE, .record = quantile,
     .doc = "The value that a share q of the elements lies below. NaN propagates." QUANTILE_DOC},
    {"percentile", QUANTILE, .record = percentile,
     .doc = "The value that q percent of the elements lie below. NaN propagates." QUANTILE_DOC},
    {"nanquantile", QUANTILE, .record = nanquantile,
     .doc = "The quantile of the elements that are not NaN." QUANTILE_DOC},
    {"nanpercentile", QUANTILE, .record = nanpercentile,
     .doc = "The percentile of the elements that are not NaN." QUANTILE_DOC},
    {"ptp", PLAIN_REDUCTION, .record = ptp, .doc = "The largest element less the smallest." AXES_DOC},
    {"average",
     "a: array, /, axis: axes = None, weights: array = None, returned: bool = False, *, "
     "keepdims: bool = False, " STREAM,
     .call = average,
     .doc = "The mean with weights, which have the shape of a or of the given axes.\n\n"
            "With returned, the pair of that and the sum of the weights." AXES_DOC},
    {"histogram", BINNED "density: bool = None, weights: array = None, *, " STREAM, .call = histogram,
     .doc = "The pair of the number of elements in each bin, or the sum of their weights, and the edges.\n\n"
            "A bin holds its left edge, and the last its right one too. With density the result integrates "
            "to 1." BINS_DOC},
    {"histogram_bin_edges", BINNED "*, " STREAM, .record = histogram_bin_edges,
     .doc = "The edges that histogram uses." BINS_DOC},
    {"digitize", "x: object, bins: object, right: bool = False, *, " STREAM, .record = digitize,
     .doc = "The int64 i for which bins[i - 1] <= x < bins[i], or with right bins[i - 1] < x <= bins[i].\n\n"
            "For bins that fall, the same mirrored."},
    {"interp",
     "x: operand, xp: array, fp: array, left: operand = None, right: operand = None, "
     "period: float = None, *, " STREAM,
     .record = interp,
     .doc = "At x, the broken line through the points (xp, fp), where xp rises.\n\n"
            "Beyond its ends the result is left and right, by default the nearest fp. With a period, xp may "
            "have\n"
            "any order, and the line repeats."},
    {0},
};
