/* Sorting, searching and counting. */
#include "../function.h"

/* The first argument, flattened if the axis is None, which reads as 0. */
static frit_array *rows(frit_scope *s, const argument *arg, int axis) {
    return is_none(&arg[axis]) ? frit_flatten(s, arg[0].array, 0, -1) : arg[0].array;
}

static frit_array *sort(const argument *arg) {
    frit_scope *s = frit_scope_open();
    return close_keeping(s, frit_sort(s, rows(s, arg, 1), arg[1].int32, arg[2].flag));
}

static frit_array *argsort(const argument *arg) {
    frit_scope *s = frit_scope_open();
    return close_keeping(s, frit_argsort(s, rows(s, arg, 1), arg[1].int32, arg[2].flag));
}

typedef frit_array *selection(frit_scope *, frit_array *, int64_t, int32_t);

static frit_array *select_with(selection *function, const argument *arg) {
    frit_scope *s = frit_scope_open();
    return close_keeping(s, function(s, rows(s, arg, 2), arg[1].integer, arg[2].int32));
}

static frit_array *partition(const argument *arg) { return select_with(frit_partition, arg); }
static frit_array *argpartition(const argument *arg) { return select_with(frit_argpartition, arg); }
static frit_array *topk(const argument *arg) { return select_with(frit_topk, arg); }

static frit_array *searchsorted(const argument *arg) {
    int side = find_choice("searchsorted", "side", &arg[2], (const char *[]){"left", "right", NULL});
    if (side < 0) return NULL;
    frit_scope *s = frit_scope_open();
    frit_array *sorted = is_none(&arg[3]) ? arg[0].array : frit_take(s, arg[0].array, arg[3].array, 0);
    return close_keeping(s, frit_searchsorted(s, sorted, arg[1].array, side));
}

static frit_array *isin(const argument *arg) {
    frit_scope *s = frit_scope_open();
    frit_array *found = frit_isin(s, arg[0].array, arg[1].array);
    return close_keeping(s, arg[2].flag ? frit_logical_not(s, found) : found);
}

static frit_array *bincount(const argument *arg) {
    return frit_bincount(NULL, arg[0].array, arg[1].array, arg[2].integer);
}

static PyObject *unique(const argument *arg) {
    const char *op = "unique";
    const argument *size = &arg[1], *fill = &arg[5], *axis = &arg[6], *equal_nan = &arg[7];
    if (PyBool_Check(size->object))
        return raise_error(PyExc_TypeError, op, "the second argument is size; pass return_index by keyword");
    if (is_none(size) ? !is_none(fill) : !is_none(axis))
        return raise_error(PyExc_ValueError, op, "size goes with fill_value, and not with axis");
    frit_array *a = arg[0].array, *results[4], **wanted[3];
    int32_t count = 1;
    for (int i = 0; i < 3; i++) wanted[i] = arg[2 + i].flag ? &results[count++] : NULL;
    bool merge = is_none(equal_nan) ? is_none(size) : equal_nan->flag;
    frit_scope *s = frit_scope_open();
    if (!is_none(size))
        results[0] =
            frit_unique_sized(s, a, size->integer, fill->array, merge, wanted[0], wanted[1], wanted[2]);
    else if (!is_none(axis))
        results[0] = frit_unique_along(s, a, axis->int32, merge, wanted[0], wanted[1], wanted[2]);
    else
        results[0] = frit_unique(s, a, merge, wanted[0], wanted[1], wanted[2]);
    return count == 1 ? wrap(op, close_keeping(s, results[0])) : close_as_tuple(op, s, results, count);
}

static frit_array *unique_values(const argument *arg) {
    return frit_unique(NULL, arg[0].array, false, NULL, NULL, NULL);
}

static PyObject *unique_all(const argument *arg) {
    frit_scope *s = frit_scope_open();
    frit_array *results[4];
    results[0] = frit_unique(s, arg[0].array, false, &results[1], &results[2], &results[3]);
    return as_named_tuple("UniqueAllResult", close_as_tuple("unique_all", s, results, 4));
}

static PyObject *unique_counts(const argument *arg) {
    frit_scope *s = frit_scope_open();
    frit_array *results[2];
    results[0] = frit_unique(s, arg[0].array, false, NULL, NULL, &results[1]);
    return as_named_tuple("UniqueCountsResult", close_as_tuple("unique_counts", s, results, 2));
}

static PyObject *unique_inverse(const argument *arg) {
    frit_scope *s = frit_scope_open();
    frit_array *results[2];
    results[0] = frit_unique(s, arg[0].array, false, NULL, &results[1], NULL);
    return as_named_tuple("UniqueInverseResult", close_as_tuple("unique_inverse", s, results, 2));
}

#define SORT "a: array, /, axis: int32? = -1, *, descending: bool = False, stable: bool = True, " STREAM
#define PARTITION "a: array, /, kth: int, axis: int32? = -1, *, " STREAM
#define UNIQUE "a: array, /, *, " STREAM
#define FLAT_DOC " With axis=None the array is flattened first."
#define SORT_DOC "\n\nIt is always stable, and puts NaN last, descending too." FLAT_DOC
#define UNIQUE_DOC "\n\nThis evaluates the array. Each NaN is distinct."

const definition order_functions[] = {
    {"sort", SORT, .record = sort, .doc = "A copy, sorted along an axis." SORT_DOC},
    {"argsort", SORT, .record = argsort,
     .doc = "The int64 positions that sort the array along an axis." SORT_DOC},
    {"partition", PARTITION, .record = partition,
     .doc = "A copy in which position kth holds what a sort would put there, with nothing greater before it\n"
            "and nothing less after it." FLAT_DOC},
    {"argpartition", PARTITION, .record = argpartition,
     .doc = "The int64 positions that partition the array around kth." FLAT_DOC},
    {"topk", "a: array, /, k: int, axis: int32? = -1, *, " STREAM, .record = topk,
     .doc = "The k greatest elements along an axis, ascending. NaN counts as greatest." FLAT_DOC},
    {"searchsorted",
     "sorted_sequence: array, values: operand, /, side: str = 'left', *, sorter: indices = None, " STREAM,
     .record = searchsorted,
     .doc = "The int64 positions at which the values would keep the sequence ascending: before its equal\n"
            "elements, or with side='right' after them.\n\n"
            "sorter gives the positions that sort a sequence which is not in order yet."},
    {"isin", "a: operand, members: operand, /, *, invert: bool = False, " STREAM, .record = isin,
     .doc = "Whether each element equals one of the members; with invert, whether it equals none."},
    {"bincount", "a: indices, /, weights: array = None, minlength: int = 0, *, " STREAM, .record = bincount,
     .doc = "How often each of 0, 1, 2, ... occurs, as int64, or the sum of the weights of each.\n\n"
            "This evaluates the array, which has one axis and no negative value."},
    {"unique",
     "a: array, /, size: int = None, return_index: bool = False, return_inverse: bool = False, "
     "return_counts: bool = False, fill_value: operand = None, *, axis: int32 = None, equal_nan: bool = "
     "None, " STREAM,
     .call = unique,
     .doc =
         "The distinct elements, or slices along an axis, ascending.\n\n"
         "A tuple adds what is asked for: the position of each one's first occurrence, the position in the\n"
         "result of each element, and the counts.\n\n"
         "Without size this evaluates the array, and NaNs count as one unless equal_nan is False. With size\n"
         "it stays lazy, and NaNs are distinct unless equal_nan is True; the result is cut to that size, or\n"
         "padded with fill_value, by default the least element, whose count is 0."},
    {"unique_values", UNIQUE, .record = unique_values, .doc = "The distinct elements, ascending." UNIQUE_DOC},
    {"unique_counts", UNIQUE, .call = unique_counts,
     .doc = "(values, counts): the distinct elements, ascending, and how often each occurs." UNIQUE_DOC},
    {"unique_inverse", UNIQUE, .call = unique_inverse,
     .doc = "(values, inverse_indices), such that values[inverse_indices] is the array." UNIQUE_DOC},
    {"unique_all", UNIQUE, .call = unique_all,
     .doc = "(values, indices, inverse_indices, counts), where indices are those of first "
            "occurrences." UNIQUE_DOC},
    {0},
};
