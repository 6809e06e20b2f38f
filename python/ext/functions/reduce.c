/* Reductions. */
#include "../function.h"

#define REDUCTION "a: array, /, axis: axes = None, keepdims: bool = False, "
#define PLAIN REDUCTION "*, " STREAM
#define TYPED REDUCTION "*, dtype: dtype = None, " STREAM
#define SPREAD REDUCTION "ddof: float = 0, *, correction: float = None, dtype: dtype = None, " STREAM
#define REDUCTION_OF(arg) (arg)[0].array, AXES_OF((arg)[1]), (arg)[2].flag

#define AXES_DOC                                                                                             \
    "\n\naxis is an int, a sequence of them, or None for all. With keepdims those axes stay, with extent 1."
#define WIDENING_DOC                                                                                         \
    "\n\nElements are cast to dtype first. By default, bool and small integers widen to the default "        \
    "integer's size."
#define SPREAD_DOC                                                                                           \
    "\n\nSquared deviations are divided by their number less ddof, which the Array API calls "               \
    "correction.\nElements are cast to dtype first."

static frit_array *sum(const argument *arg) { return frit_sum(NULL, REDUCTION_OF(arg), arg[3].dtype); }
static frit_array *prod(const argument *arg) { return frit_prod(NULL, REDUCTION_OF(arg), arg[3].dtype); }
static frit_array *mean(const argument *arg) { return frit_mean(NULL, REDUCTION_OF(arg), arg[3].dtype); }
static frit_array *min(const argument *arg) { return frit_min(NULL, REDUCTION_OF(arg)); }
static frit_array *max(const argument *arg) { return frit_max(NULL, REDUCTION_OF(arg)); }
static frit_array *all(const argument *arg) { return frit_all(NULL, REDUCTION_OF(arg)); }
static frit_array *any(const argument *arg) { return frit_any(NULL, REDUCTION_OF(arg)); }
static frit_array *argmin(const argument *arg) { return frit_argmin(NULL, REDUCTION_OF(arg)); }
static frit_array *argmax(const argument *arg) { return frit_argmax(NULL, REDUCTION_OF(arg)); }

typedef frit_array *spread_function(frit_scope *, frit_array *, const int32_t *, int32_t, bool, double);

static frit_array *spread(const char *op, spread_function *function, const argument *arg) {
    const argument *ddof = &arg[3], *correction = &arg[4], *dtype = &arg[5];
    if (ddof->real != 0 && !is_none(correction))
        return raise_error(PyExc_ValueError, op, "takes ddof or correction, but not both");
    frit_array *cast = is_none(dtype) ? NULL : frit_astype(NULL, arg[0].array, dtype->dtype);
    frit_array *result = function(NULL, cast ? cast : arg[0].array, AXES_OF(arg[1]), arg[2].flag,
                                  ddof->real + correction->real);
    frit_release(cast);
    return result;
}

static frit_array *var(const argument *arg) { return spread("var", frit_var, arg); }
static frit_array *std(const argument *arg) { return spread("std", frit_std, arg); }

const definition reduction_functions[] = {
    {"sum", TYPED, .record = sum, .method = METHOD_WITH_OUT,
     .doc = "The sum, as accurate as pairwise summation." AXES_DOC WIDENING_DOC},
    {"prod", TYPED, .record = prod, .method = METHOD_WITH_OUT, .doc = "The product." AXES_DOC WIDENING_DOC},
    {"mean", TYPED, .record = mean, .method = METHOD_WITH_OUT,
     .doc =
         "The mean. Integers give the default float; an integer dtype truncates a wide sum's mean." AXES_DOC},
    {"var", SPREAD, .record = var, .method = METHOD_WITH_OUT, .doc = "The variance." AXES_DOC SPREAD_DOC},
    {"std", SPREAD, .record = std, .method = METHOD_WITH_OUT,
     .doc = "The standard deviation." AXES_DOC SPREAD_DOC},
    {"min", PLAIN, .record = min, .method = METHOD_WITH_OUT,
     .doc = "The smallest element. NaN propagates." AXES_DOC},
    {"max", PLAIN, .record = max, .method = METHOD_WITH_OUT,
     .doc = "The largest element. NaN propagates." AXES_DOC},
    {"all", PLAIN, .record = all, .method = METHOD_WITH_OUT,
     .doc = "Whether every element is nonzero." AXES_DOC},
    {"any", PLAIN, .record = any, .method = METHOD_WITH_OUT,
     .doc = "Whether some element is nonzero." AXES_DOC},
    {"argmin", PLAIN, .record = argmin, .method = METHOD_WITH_OUT,
     .doc = "The int64 position of the first smallest element or first NaN, in row-major order." AXES_DOC},
    {"argmax", PLAIN, .record = argmax, .method = METHOD_WITH_OUT,
     .doc = "The int64 position of the first largest element or first NaN, in row-major order." AXES_DOC},
    {0},
};
