/* What the environment variables say, read once at first use. */
#ifndef FR_BASE_SETTINGS_H
#define FR_BASE_SETTINGS_H

#include <stdbool.h>

#include "base/machine.h"

enum { FR_MAX_THREADS = 256 };

typedef struct {
    fr_isa isa;  /* FRIT_ISA */
    int threads; /* FRIT_THREADS, or 0 */
    bool fuse;   /* FRIT_FUSE */
    bool eager;  /* FRIT_EAGER */
} fr_setting_values;

const fr_setting_values *fr_settings(void);

#endif
