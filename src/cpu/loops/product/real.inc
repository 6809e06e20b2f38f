/* The product loops that compute in ELEMENT, with ADD and MULTIPLY_ADD. Their names end in NAME. */

#define FN(name) FR_PASTE(name, NAME)
#define VECTOR FN(vector)
#define SIZE ((int64_t)sizeof(ELEMENT))
#define LANES (VECTOR_BYTES / SIZE)

typedef ELEMENT VECTOR __attribute__((vector_size(VECTOR_BYTES)));

FR_INLINE VECTOR FN(load)(const char *from) { return (VECTOR) * (const any_vector *)from; }

/* Stores the first `bytes` of a sum, or adds them to what is there. */
FR_INLINE void FN(put)(char *to, VECTOR sum, int64_t bytes, bool accumulates) {
    if (bytes >= VECTOR_BYTES) {
        *(any_vector *)to = (any_vector)(accumulates ? ADD(FN(load)(to), sum) : sum);
        return;
    }
    if (accumulates) sum = ADD((VECTOR)load_first(to, bytes, SIZE), sum);
    store_first(to, (any_vector)sum, bytes, SIZE);
}

FR_INLINE ELEMENT FN(add_lanes)(VECTOR sums) {
    typedef ELEMENT quarter __attribute__((vector_size(16)));
    union {
        VECTOR whole;
        quarter parts[VECTOR_BYTES / 16];
    } split = {sums};
    quarter folded = split.parts[0];
    FR_UNROLL
    for (int i = 1; i < VECTOR_BYTES / 16; i++) folded = ADD(folded, split.parts[i]);
    ELEMENT total = folded[0];
    for (int i = 1; i < 16 / SIZE; i++) total = ADD(total, folded[i]);
    return total;
}

#define SOURCE NAME
#define SOURCE_SIZE SIZE
#define READ FN(load)
#include "cpu/loops/product/source.inc"

#ifdef READS_HALVES
#define SOURCE f16
#define SOURCE_SIZE 2
#define READ widen_f16
#include "cpu/loops/product/source.inc"

#define SOURCE bf16
#define SOURCE_SIZE 2
#define READ widen_bf16
#include "cpu/loops/product/source.inc"
#undef READS_HALVES
#endif

#undef FN
#undef VECTOR
#undef SIZE
#undef LANES
#undef NAME
#undef ELEMENT
#undef ADD
#undef MULTIPLY_ADD
