#include "core/buffer.h"

#include <pthread.h>

#include "base/arithmetic.h"
#include "base/counters.h"
#include "base/machine.h"
#include "base/memory.h"
#include "frit/runtime.h"

enum {
    /* Below this, malloc reuses memory well. Above it, fresh pages cost more than most arithmetic. */
    LARGE_BYTES = 64 << 10,
    CLASSES_PER_DOUBLING = 8,
    CLASS_COUNT = 64 * CLASSES_PER_DOUBLING,
    /* Large buffers start at different offsets, so that a kernel's streams fall into different cache sets
     * (the lines) and different banks of memory (the pages). */
    COLOURS = 8,
    COLOUR_LINES = 7,
    COLOUR_PAGES = 34,
    PAGE = 4096,
    DEFAULT_LIMIT_SHARE = 8, /* of usable memory */
};

enum { BY_AGE, BY_CLASS };

static _Atomic size_t active_bytes, peak_bytes, foreign_bytes;

typedef struct foreign_buffer {
    fr_buffer buffer;
    void (*release)(void *);
    void *context;
    struct foreign_buffer *next_due;
} foreign_buffer;

static _Thread_local struct {
    int deferrals;
    foreign_buffer *due;
} callbacks;

static struct {
    pthread_mutex_t lock;
    fr_buffer_link all, classes[CLASS_COUNT]; /* `newer` is a list's oldest entry and `older` its newest */
    size_t bytes, limit;
    bool has_limit;
} cache = {.lock = PTHREAD_MUTEX_INITIALIZER};

void fr_buffer_cache_lock(void) { pthread_mutex_lock(&cache.lock); }
void fr_buffer_cache_unlock(void) { pthread_mutex_unlock(&cache.lock); }

static size_t class_step(size_t bytes) {
    return ((size_t)1 << (fr_ceil_log2((int64_t)bytes) - 1)) / CLASSES_PER_DOUBLING;
}

static fr_buffer_link *class_list(size_t capacity) {
    size_t doubling = (size_t)fr_ceil_log2((int64_t)capacity) - 1;
    return &cache.classes[doubling * CLASSES_PER_DOUBLING +
                          capacity / class_step(capacity) % CLASSES_PER_DOUBLING];
}

static size_t colour_bytes(size_t capacity) {
    int64_t pages =
        fr_min(COLOUR_PAGES, (int64_t)capacity / PAGE / 16 / COLOURS); /* wasting a sixteenth at most */
    return (size_t)(pages * PAGE) + (size_t)COLOUR_LINES * FR_CACHE_LINE;
}

static size_t mapped_bytes(size_t capacity) { return capacity + COLOURS * colour_bytes(capacity); }

static void push(fr_buffer_link *list, fr_buffer *buffer, int order) {
    buffer->links[order] = (fr_buffer_link){NULL, list->older};
    (list->older ? &list->older->links[order] : list)->newer = buffer;
    list->older = buffer;
}

static void cut(fr_buffer_link *list, fr_buffer *buffer, int order) {
    fr_buffer_link link = buffer->links[order];
    (link.newer ? &link.newer->links[order] : list)->older = link.older;
    (link.older ? &link.older->links[order] : list)->newer = link.newer;
}

static void take_from_cache(fr_buffer *buffer) {
    cut(&cache.all, buffer, BY_AGE);
    cut(class_list(buffer->capacity), buffer, BY_CLASS);
    cache.bytes -= buffer->capacity;
}

static void shrink_cache(size_t bytes) {
    while (cache.bytes > bytes) {
        fr_buffer *oldest = cache.all.newer;
        take_from_cache(oldest);
        fr_unmap_pages(oldest, mapped_bytes(oldest->capacity));
    }
}

static size_t cache_limit(void) {
    if (!cache.has_limit) cache.limit = (size_t)fr_usable_memory() / DEFAULT_LIMIT_SHARE;
    cache.has_limit = true;
    return cache.limit;
}

static fr_buffer *new_small(size_t bytes) {
    fr_buffer *buffer = fr_malloc(sizeof *buffer + bytes + FR_CACHE_LINE);
    if (!buffer) return NULL;
    char *start = (char *)(buffer + 1);
    buffer->data = start + -(uintptr_t)start % FR_CACHE_LINE;
    buffer->capacity = 0;
    return buffer;
}

static fr_buffer *new_large(size_t bytes) {
    size_t capacity = (size_t)fr_round_up((int64_t)bytes, (int64_t)class_step(bytes));
    fr_buffer_cache_lock();
    fr_buffer *buffer = class_list(capacity)->older;
    if (buffer) take_from_cache(buffer);
    fr_buffer_cache_unlock();
    if (buffer) return buffer;

    buffer = fr_map_pages(mapped_bytes(capacity));
    if (!buffer) return NULL;
    int64_t colour = atomic_fetch_add(&fr_counters.system_allocations, 1) % COLOURS;
    buffer->data =
        (char *)buffer + fr_round_up(sizeof *buffer, FR_CACHE_LINE) + (size_t)colour * colour_bytes(capacity);
    buffer->capacity = capacity;
    return buffer;
}

static fr_buffer *allocate(size_t bytes) {
    return bytes <= LARGE_BYTES ? new_small(bytes) : new_large(bytes);
}

fr_buffer *fr_buffer_new(const fr_device *device, size_t bytes) {
    if (bytes > INT64_MAX / 2) return NULL;
    fr_buffer *buffer = allocate(bytes);
    if (!buffer) {
        frit_clear_cache();
        buffer = allocate(bytes);
    }
    if (!buffer) return NULL;
    atomic_init(&buffer->references, 1);
    atomic_init(&buffer->exports, 0);
    buffer->foreign = buffer->read_only = false;
    buffer->device = device;
    buffer->bytes = bytes;

    size_t active = atomic_fetch_add_explicit(&active_bytes, bytes, memory_order_relaxed) + bytes;
    size_t peak = atomic_load_explicit(&peak_bytes, memory_order_relaxed);
    while (active > peak && !atomic_compare_exchange_weak(&peak_bytes, &peak, active)) continue;
    return buffer;
}

fr_buffer *fr_buffer_foreign(const fr_device *device, size_t bytes, void (*release)(void *), void *context) {
    foreign_buffer *foreign = fr_malloc(sizeof *foreign);
    if (!foreign) return NULL;
    *foreign = (foreign_buffer){
        {.references = 1, .foreign = true, .device = device, .bytes = bytes}, release, context, NULL};
    atomic_fetch_add_explicit(&foreign_bytes, bytes, memory_order_relaxed);
    return &foreign->buffer;
}

size_t fr_foreign_bytes(void) { return atomic_load(&foreign_bytes); }

void fr_defer_callbacks(void) { callbacks.deferrals++; }

/* Callbacks are still deferred while one runs, so a long chain of owners unwinds without recursion. */
void fr_resume_callbacks(void) {
    while (callbacks.deferrals == 1 && callbacks.due) {
        foreign_buffer *foreign = callbacks.due;
        callbacks.due = foreign->next_due;
        if (foreign->release) foreign->release(foreign->context);
        fr_free(foreign);
    }
    callbacks.deferrals--;
}

static void release_foreign(foreign_buffer *foreign) {
    atomic_fetch_sub_explicit(&foreign_bytes, foreign->buffer.bytes, memory_order_relaxed);
    fr_defer_callbacks();
    foreign->next_due = callbacks.due;
    callbacks.due = foreign;
    fr_resume_callbacks();
}

void fr_buffer_release(fr_buffer *buffer) {
    if (!fr_drop_reference(&buffer->references)) return;
    if (buffer->foreign) {
        release_foreign((foreign_buffer *)buffer);
        return;
    }
    atomic_fetch_sub_explicit(&active_bytes, buffer->bytes, memory_order_relaxed);
    if (!buffer->capacity) {
        fr_free(buffer);
        return;
    }
    fr_buffer_cache_lock();
    if (buffer->capacity > cache_limit()) {
        fr_unmap_pages(buffer, mapped_bytes(buffer->capacity));
    } else {
        push(&cache.all, buffer, BY_AGE);
        push(class_list(buffer->capacity), buffer, BY_CLASS);
        cache.bytes += buffer->capacity;
        shrink_cache(cache.limit);
    }
    fr_buffer_cache_unlock();
}

size_t frit_get_active_memory(void) { return atomic_load(&active_bytes); }
size_t frit_get_peak_memory(void) { return atomic_load(&peak_bytes); }
void frit_reset_peak_memory(void) { atomic_store(&peak_bytes, atomic_load(&active_bytes)); }

size_t frit_get_cache_memory(void) {
    fr_buffer_cache_lock();
    size_t bytes = cache.bytes;
    fr_buffer_cache_unlock();
    return bytes;
}

void frit_clear_cache(void) {
    fr_buffer_cache_lock();
    shrink_cache(0);
    fr_buffer_cache_unlock();
}

size_t frit_set_cache_limit(size_t bytes) {
    fr_buffer_cache_lock();
    size_t previous = cache_limit();
    cache.limit = bytes;
    shrink_cache(bytes);
    fr_buffer_cache_unlock();
    return previous;
}
