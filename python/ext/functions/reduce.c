/* Reductions. */
#include "reduction.h"

static frit_array *sum(const argument *arg) { return frit_sum(NULL, REDUCTION_OF(arg), arg[3].dtype); }
static frit_array *prod(const argument *arg) { return frit_prod(NULL, REDUCTION_OF(arg), arg[3].dtype); }
static frit_array *mean(const argument *arg) { return frit_mean(NULL, REDUCTION_OF(arg), arg[3].dtype); }
static frit_array *min(const argument *arg) { return frit_min(NULL, REDUCTION_OF(arg)); }
static frit_array *max(const argument *arg) { return frit_max(NULL, REDUCTION_OF(arg)); }
static frit_array *all(const argument *arg) { return frit_all(NULL, REDUCTION_OF(arg)); }
static frit_array *any(const argument *arg) { return frit_any(NULL, REDUCTION_OF(arg)); }
static frit_array *argmin(const argument *arg) { return frit_argmin(NULL, REDUCTION_OF(arg)); }
static frit_array *argmax(const argument *arg) { return frit_argmax(NULL, REDUCTION_OF(arg)); }
static frit_array *count_nonzero(const argument *arg) { return frit_count_nonzero(NULL, REDUCTION_OF(arg)); }
static frit_array *logsumexp(const argument *arg) { return frit_logsumexp(NULL, REDUCTION_OF(arg)); }

static PyObject *minmax(const argument *arg) {
    frit_scope *s = frit_scope_open();
    return close_as_tuple("minmax", s,
                          FRIT_ARRAYS(frit_min(s, REDUCTION_OF(arg)), frit_max(s, REDUCTION_OF(arg))));
}

frit_array *record_spread(const char *op, spread_function *function, const argument *arg) {
    const argument *ddof = &arg[3], *correction = &arg[4], *dtype = &arg[5];
    if (ddof->real != 0 && !is_none(correction))
        return raise_error(PyExc_ValueError, op, "takes ddof or correction, but not both");
    frit_array *cast = is_none(dtype) ? NULL : frit_astype(NULL, arg[0].array, dtype->dtype);
    frit_array *result = function(NULL, cast ? cast : arg[0].array, AXES_OF(arg[1]), arg[2].flag,
                                  ddof->real + correction->real);
    frit_release(cast);
    return result;
}

static frit_array *var(const argument *arg) { return record_spread("var", frit_var, arg); }
static frit_array *std(const argument *arg) { return record_spread("std", frit_std, arg); }

const definition reduction_functions[] = {
    {"sum", TYPED_REDUCTION, .record = sum, .method = true,
     .doc = "The sum, as accurate as pairwise summation." AXES_DOC WIDENING_DOC},
    {"prod", TYPED_REDUCTION, .record = prod, .method = true, .doc = "The product." AXES_DOC WIDENING_DOC},
    {"mean", TYPED_REDUCTION, .record = mean, .method = true,
     .doc =
         "The mean. Integers give the default float; an integer dtype truncates a wide sum's mean." AXES_DOC},
    {"var", SPREAD_REDUCTION, .record = var, .method = true, .doc = "The variance." AXES_DOC SPREAD_DOC},
    {"std", SPREAD_REDUCTION, .record = std, .method = true,
     .doc = "The standard deviation." AXES_DOC SPREAD_DOC},
    {"min", PLAIN_REDUCTION, .record = min, .method = true,
     .doc = "The smallest element. NaN propagates." AXES_DOC},
    {"max", PLAIN_REDUCTION, .record = max, .method = true,
     .doc = "The largest element. NaN propagates." AXES_DOC},
    {"minmax", PLAIN_REDUCTION, .call = minmax, .doc = "The pair of min and max." AXES_DOC},
    {"logsumexp", PLAIN_REDUCTION, .record = logsumexp, .method = true,
     .doc = "log(sum(exp(a))), without overflow on the way." AXES_DOC},
    {"count_nonzero", PLAIN_REDUCTION, .record = count_nonzero,
     .doc = "How many elements are nonzero, as int64." AXES_DOC},
    {"all", PLAIN_REDUCTION, .record = all, .method = true,
     .doc = "Whether every element is nonzero." AXES_DOC},
    {"any", PLAIN_REDUCTION, .record = any, .method = true,
     .doc = "Whether some element is nonzero." AXES_DOC},
    {"argmin", PLAIN_REDUCTION, .record = argmin, .method = true,
     .doc = "The int64 position of the first smallest element or first NaN, in row-major order." AXES_DOC},
    {"argmax", PLAIN_REDUCTION, .record = argmax, .method = true,
     .doc = "The int64 position of the first largest element or first NaN, in row-major order." AXES_DOC},
    {0},
};
