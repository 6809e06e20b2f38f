#include "base/settings.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/blocking.h"
#include "base/counters.h"

fr_blocking_hooks fr_blocking;
fr_counter_set fr_counters;

static fr_setting_values values;
static atomic_bool loaded;

static int read_number(const char *name, int fallback, int most) {
    const char *text = getenv(name);
    if (!text || !*text) return fallback;
    char *end;
    long number = strtol(text, &end, 10);
    if (!*end && number >= 0 && number <= most) return (int)number;
    fprintf(stderr, "frit: ignoring %s=%s, which must be a number from 0 to %d\n", name, text, most);
    return fallback;
}

static fr_isa read_isa(void) {
    const char *text = getenv("FRIT_ISA");
    fr_isa best = fr_best_isa();
    if (!text || !*text) return best;
    for (fr_isa isa = FR_ISA_BASELINE; isa <= best; isa++)
        if (strcmp(text, fr_isa_names[isa]) == 0) return isa;
    fprintf(stderr, "frit: ignoring FRIT_ISA=%s; this CPU runs", text);
    for (fr_isa isa = FR_ISA_BASELINE; isa <= best; isa++) fprintf(stderr, " %s", fr_isa_names[isa]);
    fputc('\n', stderr);
    return best;
}

static void load(void) {
    values.isa = read_isa();
    values.threads = read_number("FRIT_THREADS", 0, FR_MAX_THREADS);
    values.fuse = read_number("FRIT_FUSE", 1, 1);
    values.eager = read_number("FRIT_EAGER", 1, 1);
    atomic_store_explicit(&loaded, true, memory_order_release);
}

const fr_setting_values *fr_settings(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!atomic_load_explicit(&loaded, memory_order_acquire)) pthread_once(&once, load);
    return &values;
}
