/* The tables of recent transforms. */
#include <inttypes.h>

#include "base/memory.h"
#include "cpu/fft/fft.h"

enum { MOST_TABLES = 128, MOST_BYTES = 64 << 20 };

typedef struct entry {
    struct entry *older;
    fr_fft_key key;
    int64_t bytes;
} entry;

static entry *newest;
static int64_t held_tables, held_bytes;

static void *table_of(entry *e) {
    char *start = (char *)(e + 1);
    return start + -(uintptr_t)start % FR_CACHE_LINE;
}

static bool same_key(fr_fft_key a, fr_fft_key b) {
    return a.first == b.first && a.kind == b.kind && a.second == b.second && a.loops == b.loops;
}

void *fr_fft_find_table(fr_fft_key key) {
    entry **link = &newest;
    while (*link && !same_key((*link)->key, key)) link = &(*link)->older;
    entry *found = *link;
    if (!found) return NULL;
    *link = found->older;
    found->older = newest;
    newest = found;
    return table_of(found);
}

void *fr_fft_add_table(fr_fft_key key, int64_t bytes) {
    entry *added = fr_malloc(sizeof *added + FR_CACHE_LINE + (size_t)bytes);
    if (!added) {
        fr_report(FRIT_ERROR_MEMORY, "fft: cannot allocate %" PRId64 " bytes of tables", bytes);
        return NULL;
    }
    *added = (entry){newest, key, bytes};
    newest = added;
    held_tables++;
    held_bytes += bytes;
    return table_of(added);
}

static void drop(entry **link) {
    entry *dropped = *link;
    *link = dropped->older;
    held_tables--;
    held_bytes -= dropped->bytes;
    fr_free(dropped);
}

void fr_fft_drop_table(fr_fft_key key) {
    if (fr_fft_find_table(key)) drop(&newest);
}

/* Keeps the newest that fit, so that one vast table does not push out all the others. */
void fr_fft_trim_tables(void) {
    if (held_tables <= MOST_TABLES && held_bytes <= MOST_BYTES) return;
    int64_t tables = 0, bytes = 0;
    for (entry **link = &newest; *link;) {
        if (tables == MOST_TABLES || bytes + (*link)->bytes > MOST_BYTES) {
            drop(link);
            continue;
        }
        tables++;
        bytes += (*link)->bytes;
        link = &(*link)->older;
    }
}
