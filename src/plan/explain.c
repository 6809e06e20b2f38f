/* A plan as text. */
#include <inttypes.h>

#include "base/text.h"
#include "frit/array.h"
#include "plan/evaluation.h"

typedef struct {
    double read, written;
} traffic;

static fr_mask value_dims(const fr_launch *launch, const fr_instruction *instruction) {
    bool indexed = instruction->op != FR_LOAD && instruction->op != FR_STORE;
    return indexed ? ~(fr_mask)0
                   : fr_varying_dims(launch->operands[instruction->operand].strides, launch->dim_count);
}

static const frit_array *node_of(const fr_evaluation *evaluation, const fr_access *access) {
    return evaluation->graph.vertices[access->vertex].node;
}

static bool is_epilogue(const fr_evaluation *evaluation, int32_t s) {
    return s > 0 && fr_has_epilogue(evaluation, s - 1);
}

static bool does_work(const fr_evaluation *evaluation, int32_t s) {
    return node_of(evaluation, fr_last_access(&evaluation->plan->steps[s]))->op != FR_OP_REINTERPRET ||
           fr_has_kernel(&evaluation->plan->steps[s]);
}

static traffic traffic_of(const fr_evaluation *evaluation, int32_t s) {
    const fr_step *step = &evaluation->plan->steps[s];
    const fr_launch *launch = &evaluation->launches[s];
    traffic bytes = {0, 0};
    for (int32_t i = 0; !fr_has_kernel(step) && i < step->kernel.operand_count; i++)
        *(step->accesses[i].role == FR_ROLE_INPUT ? &bytes.read : &bytes.written) +=
            (double)fr_bytes(node_of(evaluation, &step->accesses[i]));
    int32_t in_cache = is_epilogue(evaluation, s) ? fr_last_access(step - 1)->vertex : -1;
    for (int32_t i = 0; i < launch->kernel->instruction_count; i++) {
        const fr_instruction *instruction = &launch->kernel->instructions[i];
        if (!fr_touches_memory(instruction) ||
            evaluation->graph.vertices[step->accesses[instruction->operand].vertex].base == in_cache)
            continue;
        bool writes = instruction->op == FR_STORE || fr_is_scatter(instruction->op);
        *(writes ? &bytes.written : &bytes.read) +=
            fr_launch_volume(launch, value_dims(launch, instruction)) *
            (double)fr_item_bytes(instruction->dtype);
    }
    return bytes;
}

static void describe_operations(fr_text *text, const fr_step *step) {
    int count = 0;
    for (int32_t i = 0; i < step->kernel.instruction_count; i++) {
        int op = step->kernel.instructions[i].op;
        if (op < FR_OP_COUNT) fr_append(text, "%s%s", count++ ? ", " : "", fr_primitives[op].name);
    }
    if (!count) fr_append(text, step->can_fault ? "check indices" : "copy");
}

static void describe_step(fr_text *text, const fr_evaluation *evaluation, int32_t s, int32_t *number) {
    const fr_step *step = &evaluation->plan->steps[s];
    const fr_launch *launch = &evaluation->launches[s];
    traffic bytes = traffic_of(evaluation, s);
    if (is_epilogue(evaluation, s))
        fr_append(text, "\n  then on each tile: ");
    else
        fr_append(text, "\nkernel %d: ", ++*number);
    if (fr_has_kernel(step)) {
        describe_operations(text, step);
        fr_append(text, "\n    loops %s, ", FR_SHAPE_TEXT(launch->extents, launch->dim_count));
    } else {
        fr_append(text, "%s\n    ", fr_primitives[node_of(evaluation, fr_last_access(step))->op].name);
    }
    fr_append(text, "reads %.0f bytes, writes %.0f bytes", bytes.read, bytes.written);
    for (int32_t i = 0; i < step->kernel.operand_count; i++) {
        fr_role role = step->accesses[i].role;
        const frit_array *a = node_of(evaluation, &step->accesses[i]);
        if (role >= FR_ROLE_RESULT)
            fr_append(text, "\n    gives %s%s %s", role >= FR_ROLE_PIECE ? "part of " : "",
                      frit_dtype_name(a->dtype), FR_SHAPE_TEXT(a->shape, a->ndim));
    }
}

int64_t frit_explain(frit_array *const *arrays, int32_t count, char *text, size_t capacity) {
    fr_text out = {text, capacity, 0};
    fr_evaluation evaluation;
    frit_status status = fr_evaluation_begin(&evaluation, "explain", arrays, count);
    if (status == FRIT_OK) {
        int32_t steps = evaluation.plan ? evaluation.plan->step_count : 0, kernels = 0;
        double total = 0;
        for (int32_t s = 0; s < steps; s++) {
            if (!does_work(&evaluation, s)) continue;
            traffic bytes = traffic_of(&evaluation, s);
            total += bytes.read + bytes.written;
            kernels += !is_epilogue(&evaluation, s);
        }
        fr_append(&out, "%d kernel%s, %.0f bytes moved", kernels, kernels == 1 ? "" : "s", total);
        for (int32_t s = 0, number = 0; s < steps; s++)
            if (does_work(&evaluation, s)) describe_step(&out, &evaluation, s, &number);
    }
    fr_evaluation_end(&evaluation);
    return status == FRIT_OK ? (int64_t)out.length : -1;
}
