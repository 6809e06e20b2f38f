/* The pass whose values are batches. */
#include "transform/batch.h"

static frit_status batch(frit_scope *t, const fr_entry *entry, frit_array **inputs, frit_array **results,
                         const void *context) {
    int64_t size = *(const int64_t *)context;
    if (entry->kind == FR_ENTRY_CUSTOM) return fr_batch_custom(t, entry, inputs, results, size);
    if (entry->kind == FR_ENTRY_EFFECT)
        return fr_report(FRIT_ERROR_VALUE, "vmap: cannot batch a call that has effects");
    for (int32_t i = 0; i < entry->input_count + 1; i++)
        if (entry->inputs[i]->ndim == FRIT_MAX_RANK) return fr_check_shape(FR_VMAP, NULL, FRIT_MAX_RANK + 1);
    results[0] = entry->kind == FR_ENTRY_STOP ? frit_stop_gradient(t, inputs[0])
                                              : fr_batch_primitive(t, entry, inputs, size);
    return FRIT_OK;
}

/* A function with a rule of its own need not be one that could be batched otherwise. */
static bool carries_batch(const fr_entry *entry, int32_t input) {
    return entry->kind != FR_ENTRY_CUSTOM || !entry->hook->vmap || input < fr_argument_count(entry);
}

static frit_array *stacked(frit_scope *t, frit_array *batch, frit_array *output, int64_t size, int32_t axis) {
    if (axis == FRIT_UNMAPPED)
        return batch
                   ? fr_fail(t, FRIT_ERROR_VALUE, "vmap: an output without an axis depends on a mapped input")
                   : output;
    frit_status status = fr_check_axis(FR_VMAP, &axis, output->ndim + 1);
    if (status != FRIT_OK) return fr_reported(t, status);
    if (batch) batch = fr_snapshot(t, batch); /* as for compile: the function may have asked for a copy */
    return frit_moveaxis(t, fr_full_batch(t, batch, output, size), FRIT_AXES(0), FRIT_AXES(axis));
}

frit_status fr_trace_vmap(const fr_trace *trace, frit_scope *s, frit_array *const *outputs, int32_t count,
                          const int32_t *axes, frit_array **results) {
    frit_scope inner, *t = fr_scope_begin(&inner, s);
    fr_script *script;
    frit_status status = fr_script_new(trace, outputs, count, carries_batch, false, &script);
    if (status == FRIT_OK)
        status = fr_script_run(script, t, trace->batches, batch, &trace->batch_size, results);
    for (int32_t i = 0; i < count && status == FRIT_OK; i++) {
        results[i] =
            frit_keep(s, stacked(t, results[i], script->outputs[i], trace->batch_size, axes ? axes[i] : 0));
        status = fr_check_arrays(trace->name, results + i, 1);
    }
    fr_script_free(script);
    fr_scope_clear(t);
    return status;
}
