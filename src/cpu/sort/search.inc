/* Binary searches among elements of type FR_T. FR_PRECEDES is their order. */

/* The searches advance together, without branches, so that their loads overlap. */
FR_INLINE void FR_FN(search_together)(int64_t *found, const FR_TYPE *values, int count,
                                      const fr_tensor *sorted, bool right) {
    const FR_TYPE *table = (const FR_TYPE *)sorted->data;
    int64_t at[TOGETHER] = {0};
    for (int64_t length = sorted->size, half; length; length -= half) {
        half = length > 1 ? length / 2 : 1;
        FR_UNROLL
        for (int i = 0; i < count; i++) {
            FR_TYPE element = table[at[i] + half - 1];
            at[i] +=
                half & -(int64_t)(right ? !FR_PRECEDES(values[i], element) : FR_PRECEDES(element, values[i]));
        }
    }
    for (int i = 0; i < count; i++) found[i] = at[i];
}

static void FR_FN(search)(void *context, int64_t begin, int64_t end, int thread) {
    (void)thread;
    const fr_routine_call *call = context;
    const FR_TYPE *values = (const FR_TYPE *)call->inputs[1].data;
    int64_t *found = (int64_t *)call->result.data;
    for (; begin + TOGETHER <= end; begin += TOGETHER)
        if (call->params[0])
            FR_FN(search_together)(found + begin, values + begin, TOGETHER, &call->inputs[0], true);
        else
            FR_FN(search_together)(found + begin, values + begin, TOGETHER, &call->inputs[0], false);
    for (; begin < end; begin++)
        FR_FN(search_together)(found + begin, values + begin, 1, &call->inputs[0], call->params[0]);
}

#undef FR_T
