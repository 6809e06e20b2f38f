#include "base/memory.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HUGE_PAGE = 2 << 20,
    FIRST_CHUNK = 2048,
    KEPT_CHUNK = 1 << 20,
    FIRST_LIST = 4,
};

void *fr_malloc(size_t bytes) { return malloc(bytes); }
void *fr_realloc(void *memory, size_t bytes) { return realloc(memory, bytes); }
void fr_free(void *memory) { free(memory); }

void *fr_map_pages(size_t bytes) {
    size_t page = (size_t)getpagesize(), slack = bytes >= HUGE_PAGE ? HUGE_PAGE : 0;
    bytes = (bytes + page - 1) / page * page;
    char *mapped = mmap(NULL, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return NULL;
    if (!slack) return mapped;
    size_t lead = -(uintptr_t)mapped % HUGE_PAGE;
    if (lead) munmap(mapped, lead);
    munmap(mapped + lead + bytes, slack - lead);
    madvise(mapped + lead, bytes, MADV_HUGEPAGE);
    return mapped + lead;
}

void fr_unmap_pages(void *memory, size_t bytes) { munmap(memory, bytes); }

struct fr_arena_chunk {
    fr_arena_chunk *previous;
    size_t bytes;
    alignas(max_align_t) char data[];
};

static void add_chunk(fr_arena *arena, size_t least) {
    size_t bytes = arena->total ? arena->total : FIRST_CHUNK;
    if (bytes < least) bytes = least;
    fr_arena_chunk *chunk = fr_malloc(sizeof *chunk + bytes);
    if (!chunk) longjmp(*arena->escape, 1);
    *chunk = (fr_arena_chunk){arena->chunk, bytes};
    *arena = (fr_arena){chunk, chunk->data, bytes, arena->total + bytes, arena->escape};
}

void *fr_arena_take(fr_arena *arena, size_t bytes) {
    bytes = (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (!arena->chunk || bytes > arena->room) add_chunk(arena, bytes);
    char *memory = arena->next;
    arena->next += bytes;
    arena->room -= bytes;
    return memset(memory, 0, bytes);
}

void *fr_arena_grow(fr_arena *arena, void *items, size_t count, size_t item_bytes) {
    if (count == 0) return fr_arena_take(arena, FIRST_LIST * item_bytes);
    bool full = count >= FIRST_LIST && (count & (count - 1)) == 0;
    return full ? memcpy(fr_arena_take(arena, 2 * count * item_bytes), items, count * item_bytes) : items;
}

static void free_chunks(fr_arena_chunk *chunk) {
    while (chunk) {
        fr_arena_chunk *previous = chunk->previous;
        fr_free(chunk);
        chunk = previous;
    }
}

void fr_arena_free(fr_arena *arena) {
    free_chunks(arena->chunk);
    *arena = (fr_arena){.escape = arena->escape};
}

void fr_arena_reset(fr_arena *arena) {
    fr_arena_chunk *kept = arena->chunk;
    if (!kept || kept->bytes > KEPT_CHUNK) {
        fr_arena_free(arena);
        return;
    }
    free_chunks(kept->previous);
    kept->previous = NULL;
    *arena = (fr_arena){kept, kept->data, kept->bytes, kept->bytes, arena->escape};
}

bool fr_arena_guard(fr_arena *arena, void (*work)(void *), void *context) {
    jmp_buf escape;
    arena->escape = &escape;
    if (setjmp(escape)) {
        arena->escape = NULL;
        return false;
    }
    work(context);
    arena->escape = NULL;
    return true;
}
