/* The one allocator. Every function gives NULL on failure. */
#ifndef FR_BASE_MEMORY_H
#define FR_BASE_MEMORY_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>

enum { FR_CACHE_LINE = 64 };

void *fr_malloc(size_t bytes);
void *fr_realloc(void *memory, size_t bytes);
void fr_free(void *memory);

/* Zeroed pages straight from the system, huge ones where they fit. */
void *fr_map_pages(size_t bytes);
void fr_unmap_pages(void *memory, size_t bytes);

/* Many small zeroed allocations with one lifetime. Running out jumps to `escape`, so that the code that
 * builds plans and programs needs no check of its own. */
typedef struct fr_arena_chunk fr_arena_chunk;
typedef struct {
    fr_arena_chunk *chunk;
    char *next;
    size_t room, total;
    jmp_buf *escape;
} fr_arena;

void *fr_arena_take(fr_arena *arena, size_t bytes);
#define FR_NEW(arena, T, count) ((T *)fr_arena_take(arena, sizeof(T) * (size_t)(count)))

/* Returns `items`, moved if need be so that items[count] exists. For lists that grow from empty by one. */
void *fr_arena_grow(fr_arena *arena, void *items, size_t count, size_t item_bytes);
#define FR_GROW(arena, items, count) ((items) = fr_arena_grow(arena, items, (size_t)(count), sizeof *(items)))

/* Forgets the allocations; a reset keeps one modest chunk for the next use. */
void fr_arena_reset(fr_arena *arena);
void fr_arena_free(fr_arena *arena);

/* Runs `work`, in which the arena may be used. False if memory ran out. */
bool fr_arena_guard(fr_arena *arena, void (*work)(void *), void *context);

#endif
