/* The system's files. Calls that may wait let the host's other threads run. */
#ifndef FR_BASE_FILE_H
#define FR_BASE_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* One read or write of the descriptor `*file`. They give the bytes moved, or minus an errno value. */
int64_t fr_read_some(void *file, char *out, int64_t bytes);
int64_t fr_write_some(void *file, const char *data, int64_t bytes);

typedef void fr_repair(char *data, int64_t bytes);

typedef struct {
    char *data;
    int64_t offset, bytes;
    fr_repair *repair; /* may be NULL; gets each piece as it arrives, cut at multiples of 16 bytes */
} fr_file_part;

enum { FR_FILE_ENDED = -1 };

/* Reads parts of a regular file, on several threads if they are large. Gives 0, an errno value or
 * FR_FILE_ENDED. */
int fr_read_parts(int file, const fr_file_part *parts, int64_t count);

/* The first bytes of a file, in memory whose changes stay private. NULL, with errno set, on failure. */
void *fr_map_file(int file, int64_t bytes);

/* replace.c: a file that takes the place of another only once it is complete. */
typedef struct {
    int file;   /* to write to */
    int folder; /* -1 if `file` is the destination itself: a device or a pipe */
    bool has_predecessor;
    char name[NAME_MAX + 1], temporary_name[64];
} fr_replacement;

/* These give 0 or an errno value. Once the first has succeeded, the second must follow. */
int fr_replacement_begin(fr_replacement *replacement, const char *path);
int fr_replacement_end(fr_replacement *replacement, bool complete);

#endif
