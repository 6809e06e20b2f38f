/* The chain loop of type FR_T. SIGNED is the signed integer of its width. */

#define VECTOR FR_FN(vector)
#define SIGNED_VECTOR FR_FN(signed_vector)
#define LANES ((int64_t)(FR_MAP_VECTOR_BYTES / sizeof(FR_TYPE)))
typedef FR_TYPE VECTOR __attribute__((vector_size(FR_MAP_VECTOR_BYTES), aligned(sizeof(FR_TYPE))));
typedef SIGNED SIGNED_VECTOR __attribute__((vector_size(FR_MAP_VECTOR_BYTES)));

#define HERE(T) ((T *)(at->data + done))
#define NARROW(type) ((const fr_##type *)bytes_beside(at, done))
#define SCALAR (*(const FR_TYPE *)at->data)
#define COUNT const int count = SCALAR < FR_WIDTH ? (int)SCALAR : FR_WIDTH - 1
#define SURVIVORS const FR_TYPE survivors FR_MAP_UNUSED = SCALAR < FR_WIDTH ? ~(FR_TYPE)0 : 0

FR_INLINE VECTOR FR_FN(broadcast)(FR_TYPE value) { return value - (VECTOR){0}; /* exact, even for -0 */ }

/* Each link jumps straight to the next, which gives the branch predictor a history for each. */
static void FR_FN(run_strips)(const step *steps, int64_t done, int64_t bytes) {
    // clang-format off
    static const void *const code[] = {
#define BINARY(NAME, value) [FR_LINK_##NAME] = &&DO_##NAME, &&DO_##NAME##_SCALAR,
#define UNARY(NAME, value) [FR_LINK_##NAME] = &&DO_##NAME,
#define SHIFT UNARY
#define WIDEN UNARY
#include "cpu/loops/chain_links.def"
        [FR_LINK_STORE] = &&STORE, [FR_LINK_STREAM] = &&STREAM, [FR_LINK_PREFETCH] = &&PREFETCH,
        [FR_LINK_END] = &&END, &&END,
    };
    VECTOR strip[STRIP] = {{0}}, *out;
    const step *at = steps;
    goto *code[at->op];

#define EACH FR_UNROLL for (int v = 0; v < STRIP; v++)
#define NEXT goto *code[(++at)->op];
#define APPLY(operand, value) EACH { VECTOR a FR_MAP_UNUSED = strip[v], x FR_MAP_UNUSED = operand; strip[v] = value; } NEXT
#define BINARY(NAME, value) DO_##NAME: APPLY(HERE(VECTOR)[v], value) DO_##NAME##_SCALAR: APPLY(FR_FN(broadcast)(SCALAR), value)
#define UNARY(NAME, value) DO_##NAME: APPLY(a, value)
#define SHIFT(NAME, value) DO_##NAME: { COUNT; SURVIVORS; APPLY(a, value) }
#define WIDEN(NAME, type) DO_##NAME: APPLY(a, fr_vector_##type##_to_f32(NARROW(type) + v * LANES))
#define ABS(a) (VECTOR)((SIGNED_VECTOR)(a) & (SIGNED)~FR_SIGN_BIT)
#define SQRT FR_FN(vector_sqrt)
#define SHIFT_SIGNED(a, count) (VECTOR)((SIGNED_VECTOR)(a) >> (count))
#include "cpu/loops/chain_links.def"
STREAM:
    out = HERE(VECTOR);
    if ((uintptr_t)out % FR_MAP_VECTOR_BYTES) goto STORE;
    EACH stream_vector(out + v, (any_vector)strip[v]);
    NEXT
STORE:
    out = HERE(VECTOR);
    EACH out[v] = strip[v];
    NEXT
PREFETCH:
    FR_UNROLL for (int line = 0; line < STRIP_BYTES; line += LINE) __builtin_prefetch(HERE(char) + line, 0, 2);
    NEXT
END:
    done += STRIP_BYTES;
    if (done < bytes) goto *code[(at = steps)->op];
#undef EACH
#undef APPLY
    // clang-format on
}

/* Less than a strip, one link after another. */
static void FR_FN(run_rest)(const step *at, int64_t done, int64_t n) {
    FR_TYPE strip[STRIP * LANES];
    for (;; at++) {
        FR_TYPE *out;
        // clang-format off
        switch (at->op) {
#define EACH FR_MAP_VECTORISE for (int64_t i = 0; i < n; i++)
#define APPLY(operand, value) EACH { FR_TYPE a FR_MAP_UNUSED = strip[i], x FR_MAP_UNUSED = operand; strip[i] = value; } break;
#define BINARY(NAME, value) case FR_LINK_##NAME: APPLY(HERE(FR_TYPE)[i], value) case FR_LINK_##NAME + 1: APPLY(SCALAR, value)
#define UNARY(NAME, value) case FR_LINK_##NAME: APPLY(a, value)
#define SHIFT(NAME, value) case FR_LINK_##NAME: { COUNT; SURVIVORS; APPLY(a, value) }
#define WIDEN(NAME, type) case FR_LINK_##NAME: APPLY(a, NARROW(type)[i])
#define ABS FR_FN(abs)
#define SQRT FR_FN(sqrt)
#define SHIFT_SIGNED(a, count) (FR_TYPE)((SIGNED)(a) >> (count))
#include "cpu/loops/chain_links.def"
        case FR_LINK_PREFETCH: break;
        case FR_LINK_END: case FR_LINK_END_REPEATABLE: return;
        default: out = HERE(FR_TYPE); EACH out[i] = strip[i];
#undef EACH
#undef APPLY
        }
        // clang-format on
    }
}

static void FR_FN(chain)(const fr_span *span) {
    const int64_t size = sizeof(FR_TYPE), bytes = span->n * size;
    step steps[FR_MOST_LINKS];
    for (int64_t r = 0; r < span->rows; r++) {
        row_plan row = plan_row(span, r, steps);
        int64_t head = row.head < bytes ? row.head : bytes, end = bytes - (bytes - head) % STRIP_BYTES;
        if (head) FR_FN(run_rest)(steps, 0, head / size);
        if (end > head) FR_FN(run_strips)(steps, head, end);
        if (end < bytes && row.repeatable && bytes >= STRIP_BYTES)
            FR_FN(run_strips)(steps, bytes - STRIP_BYTES, bytes);
        else if (end < bytes)
            FR_FN(run_rest)(steps, end, (bytes - end) / size);
    }
}

#undef FR_T
#undef SIGNED
