#include "cpu/loops/sort/sort.h"
#include "kernel/scalar/scalar.h"

#define FR_T i32
#include "cpu/loops/sort/keys.inc"
#define FR_T i64
#include "cpu/loops/sort/keys.inc"

static void pack(int64_t *keys, int64_t count, int64_t first_position, fr_packing packing) {
    for (int64_t i = 0; i < count; i++)
        keys[i] = fr_packed(((uint64_t)keys[i] - (uint64_t)packing.low) >> packing.dropped,
                            first_position + i, packing.position_bits);
}

static void unpack(int64_t *keys, int64_t count, int position_bits) {
    for (int64_t i = 0; i < count; i++) keys[i] &= ((int64_t)1 << position_bits) - 1;
}

const fr_key_loops FR_FOR_ISA(fr_key_loops)[2] = {
    {fr_encode_i32, fr_decode_i32, fr_rank_i32, pack, unpack},
    {fr_encode_i64, fr_decode_i64, fr_rank_i64, pack, unpack},
};
