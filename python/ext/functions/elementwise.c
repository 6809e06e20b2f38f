/* Operations on each element. Those that take just one or two arrays come from the library's own table. */
#include "../function.h"

bool add_simple_elementwise_functions(PyObject *module) {
    const fr_function *f;
    for (int32_t position = 0; (f = fr_elementwise_function(position)); position++) {
        const char *parameters =
            f->unary ? "a: operand, /, *, " STREAM : "a: operand, b: operand, /, *, " STREAM;
        if (!add_function(module, &(definition){f->name, parameters, .elementwise = f, .doc = f->doc}))
            return false;
    }
    return true;
}

static frit_array *where(const argument *arg) {
    return frit_where(NULL, arg[0].array, arg[1].array, arg[2].array);
}

static frit_array *clip(const argument *arg) {
    return frit_clip(NULL, arg[0].array, arg[1].array, arg[2].array);
}

static frit_array *round_to(const argument *arg) { return frit_round(NULL, arg[0].array, arg[1].int32); }
static PyObject *divmod(const argument *arg) { return quotient_and_remainder(arg[0].array, arg[1].array); }

const definition elementwise_functions[] = {
    {"where", "condition: operand, x: operand, y: operand, /, *, " STREAM, .record = where,
     .doc = "x where the condition is nonzero, else y."},
    {"clip", "a: operand, /, min|a_min: operand = None, max|a_max: operand = None, *, " STREAM,
     .record = clip,
     .doc = "a limited to the range from min to max, where None is no limit.\n\n"
            "The three promote together, and NaN propagates. MLX's keywords a_min and a_max work too."},
    {"round", "a: operand, /, decimals: int32 = 0, *, " STREAM, .record = round_to, .method = true,
     .doc = "The nearest value with this many decimals, which may be negative. Halves go to the even one."},
    {"divmod", "a: operand, b: operand, /, *, " STREAM, .call = divmod, .doc = "The pair (a // b, a % b)."},
    {0},
};
