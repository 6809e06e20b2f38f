#include "cpu/loops/product/copy.h"

#include "cpu/loops/product/simd.h"

void FR_FOR_ISA(fr_copy_short_rows)(const fr_span *span) {
    const int64_t bytes = span->n * span->step[0], rest = bytes % VECTOR_BYTES, whole = bytes - rest;
    const int64_t rows = span->rows, to_pitch = span->pitch[0], from_pitch = span->pitch[1];
    char *const first_to = span->data[0], *const first_from = span->data[1];
    for (int64_t row = 0; row < rows; row++) {
        char *to = first_to + row * to_pitch;
        const char *from = first_from + row * from_pitch;
        for (int64_t at = 0; at < whole; at += VECTOR_BYTES) {
            any_vector value = *(const any_vector *)(from + at);
            KEEP_IN_REGISTER(value); /* or the loop becomes a call of memcpy */
            *(any_vector *)(to + at) = value;
        }
        if (rest) store_first(to + whole, load_first(from + whole, rest, 4), rest, 4);
    }
}
