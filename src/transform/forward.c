/* The forward pass, whose values are tangents. */
#include "transform/derivative.h"

/* The primitive itself, once for each input, with the tangent in that input's place. */
static frit_status push_multilinear(frit_scope *t, const fr_entry *entry, frit_array *const *tangents,
                                    frit_array **result) {
    for (int32_t i = 0; i < entry->input_count; i++) {
        if (!tangents[i]) continue;
        frit_array *inputs[FRIT_MAX_RANK + 1];
        for (int32_t other = 0; other < entry->input_count; other++)
            inputs[other] = other == i ? tangents[i] : entry->inputs[other];
        frit_array *part = fr_record_again(t, fr_recipe_of(entry, inputs), inputs);
        *result = *result ? frit_add(t, *result, part) : part;
    }
    return FRIT_OK;
}

/* The primitive itself, on the tangents of its first `count` inputs, which it only moves or adds. */
static frit_status push_linear(frit_scope *t, const fr_entry *entry, frit_array **tangents, int32_t count,
                               frit_array **result) {
    for (int32_t i = 0; i < entry->input_count; i++)
        if (!tangents[i]) tangents[i] = i < count ? fr_zeros_like(t, entry->inputs[i]) : entry->inputs[i];
    *result = fr_record_again(t, fr_recipe_of(entry, tangents), tangents);
    return FRIT_OK;
}

/* The reverse rule is a linear function of its cotangent, whose own reverse derivative is the forward rule.
 * So it is traced on a placeholder, and is never computed. */
static frit_status push_by_transposing(frit_scope *t, const fr_entry *entry, frit_array **tangents,
                                       frit_array **result) {
    int32_t count = entry->input_count, reached = 0;
    frit_array **totals = fr_new_list("jvp", 2 * (int64_t)count);
    if (!totals) return FRIT_ERROR_MEMORY;
    int32_t *sources = (int32_t *)(totals + count);
    for (int32_t i = 0; i < count; i++) sources[i] = tangents[i] ? i : -1;
    fr_trace trace;
    frit_status status = fr_trace_shapes(&trace, "jvp", entry->results, 1);
    if (status == FRIT_OK)
        fr_pull_primitive(&(fr_pull){&trace.scope, entry->results[0], entry->results[0], entry->inputs,
                                     trace.variables[0], count, sources, totals});
    for (int32_t i = 0; i < count; i++)
        if (totals[i]) tangents[reached] = tangents[i], totals[reached++] = fr_own(&trace.scope, totals[i]);
    if (reached) status = fr_trace_vjp(&trace, t, totals, reached, tangents, result);
    fr_trace_close(&trace);
    fr_free(totals);
    return status;
}

static frit_status push_custom(frit_scope *t, const fr_entry *entry, frit_array *const *tangents,
                               frit_array **results) {
    const fr_hook *hook = entry->hook;
    if (hook->jvp) hook->jvp(t, entry->inputs, entry->results, tangents, results, hook->context);
    for (int32_t i = 0; i < entry->result_count; i++)
        results[i] = hook->jvp
                         ? fr_fit_derivative(t, "custom_function", "tangent", results[i], entry->results[i])
                         : tangents[fr_argument_count(entry) + i];
    return FRIT_OK;
}

static frit_status push(frit_scope *t, const fr_entry *entry, frit_array **tangents, frit_array **results,
                        const void *context) {
    (void)context;
    bool varies = false;
    for (int32_t i = 0; i < entry->input_count; i++) varies |= tangents[i] != NULL;
    if (!varies) return FRIT_OK;
    if (entry->kind == FR_ENTRY_CUSTOM) return push_custom(t, entry, tangents, results);
    fr_op op = entry->results[0]->op;
    if (op == FR_OP_CONCATENATE) return push_linear(t, entry, tangents, entry->input_count, results);
    if (op == FR_OP_SLICE_UPDATE || op == FR_OP_SCATTER || op == FR_OP_SCATTER_ADD)
        return push_linear(t, entry, tangents, 2, results);
    return fr_is_multilinear(op) ? push_multilinear(t, entry, tangents, results)
                                 : push_by_transposing(t, entry, tangents, results);
}

frit_status fr_trace_jvp(const fr_trace *trace, frit_scope *s, frit_array *const *outputs, int32_t count,
                         frit_array *const *tangents, frit_array **results) {
    frit_array **fitted = fr_new_list(trace->name, trace->count);
    if (!fitted) return FRIT_ERROR_MEMORY;
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    fr_script *script;
    frit_status status = fr_script_new(trace, outputs, count, fr_carries_tangent, false, &script);
    for (int32_t v = 0; v < trace->count && status == FRIT_OK; v++) {
        fitted[v] = fr_fit_derivative(t, trace->name, "tangent", tangents[v], trace->variables[v]);
        if (fitted[v]) status = fr_check_arrays(trace->name, fitted + v, 1);
    }
    if (status == FRIT_OK) status = fr_script_run(script, s, fitted, push, NULL, results);
    for (int32_t i = 0; i < count && status == FRIT_OK; i++)
        if (!results[i]) results[i] = fr_zeros_like(s, outputs[i]);
    fr_script_free(script);
    fr_scope_clear(t);
    fr_free(fitted);
    return status == FRIT_OK ? fr_check_arrays(trace->name, results, count) : status;
}
