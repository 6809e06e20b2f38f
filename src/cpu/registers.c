/* Gives registers their places in scratch memory, reusing those that are free so as to stay in cache. */
#include "cpu/program.h"

typedef struct {
    const fr_call *last_use; /* NULL if a later phase reads it, since that phase runs many times */
    fr_phase phase;
    bool seen, placed;
} lifetime;

typedef struct {
    int64_t offset, bytes;
    bool taken;
} place;

typedef struct {
    fr_program *program;
    lifetime *lifetimes;
    place *places;
    int32_t place_count;
} allocator;

static void find_lifetimes(allocator *a) {
    for (fr_phase phase = 0; phase < FR_PHASE_COUNT; phase++) {
        for (int32_t c = 0; c < a->program->call_counts[phase]; c++) {
            const fr_call *call = &a->program->calls[phase][c];
            for (int t = 0; t < call->operand_count; t++) {
                lifetime *life = &a->lifetimes[call->slots[t]];
                if (!life->seen) *life = (lifetime){.phase = phase, .seen = true};
                life->last_use = life->phase == phase ? call : NULL;
            }
        }
    }
}

static int64_t padded(int64_t bytes) { return fr_round_up(bytes, FR_CACHE_LINE); }

static void take_place(allocator *a, fr_slot *slot) {
    place *best = NULL;
    for (place *p = a->places; p < a->places + a->place_count; p++)
        if (!p->taken && p->bytes >= slot->bytes && (!best || p->bytes < best->bytes)) best = p;
    if (!best) {
        /* The extra line keeps tiles of 4 KiB from lying exactly a page apart, which stalls loads. */
        *(best = &a->places[a->place_count++]) =
            (place){a->program->register_bytes, padded(slot->bytes), false};
        a->program->register_bytes += best->bytes + FR_CACHE_LINE;
    }
    best->taken = true;
    slot->offset = best->offset;
}

static void set_taken(allocator *a, const fr_slot *slot, bool taken) {
    for (place *p = a->places; p < a->places + a->place_count; p++)
        if (p->offset == slot->offset) p->taken = taken;
}

static bool dies_at(const allocator *a, int32_t slot, const fr_call *call) {
    return a->program->slots[slot].kind == FR_SLOT_REGISTER && a->lifetimes[slot].last_use == call;
}

static void place_call(allocator *a, const fr_call *call) {
    fr_slot *slots = a->program->slots;
    int32_t result = call->slots[0];
    for (int t = 1; t < call->operand_count; t++) {
        if (slots[result].kind != FR_SLOT_REGISTER || !fr_has(call->may_overwrite, t)) continue;
        if (!dies_at(a, call->slots[t], call)) continue;
        slots[result].offset = slots[call->slots[t]].offset;
        a->lifetimes[result].placed = true;
    }
    for (int t = 0; t < call->operand_count; t++) {
        lifetime *life = &a->lifetimes[call->slots[t]];
        if (slots[call->slots[t]].kind == FR_SLOT_REGISTER && !life->placed)
            take_place(a, &slots[call->slots[t]]);
        life->placed = true;
    }
    for (int t = 0; t < call->operand_count; t++)
        if (dies_at(a, call->slots[t], call)) set_taken(a, &slots[call->slots[t]], false);
    if (slots[result].kind == FR_SLOT_REGISTER && !dies_at(a, result, call))
        set_taken(a, &slots[result], true);
}

void fr_place_registers(fr_program *program, fr_arena *arena) {
    allocator a = {program, FR_NEW(arena, lifetime, program->slot_count),
                   FR_NEW(arena, place, program->slot_count), 0};
    find_lifetimes(&a);
    for (fr_phase phase = 0; phase < FR_PHASE_COUNT; phase++)
        for (int32_t c = 0; c < program->call_counts[phase]; c++) place_call(&a, &program->calls[phase][c]);
    for (fr_slot *slot = program->slots; slot < program->slots + program->slot_count; slot++) {
        if (slot->kind != FR_SLOT_TOTAL) continue;
        slot->offset = program->frame_bytes;
        program->frame_bytes += padded(slot->bytes);
    }
}
