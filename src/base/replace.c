/* Replacing a file by renaming a complete new one over it. */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/blocking.h"
#include "base/file.h"

enum { MOST_LINKS = 40, PERMISSIONS = 0777 };

/* Moves `folder` and `name` along a path, which is cut in two on the way. */
static int follow(fr_replacement *r, char *path) {
    char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (!*name) return slash ? EISDIR : ENOENT;
    if (snprintf(r->name, sizeof r->name, "%s", name) >= (int)sizeof r->name) return ENAMETOOLONG;
    *name = '\0';
    int folder = openat(r->folder < 0 ? AT_FDCWD : r->folder, slash ? path : ".", O_PATH | O_CLOEXEC);
    if (folder < 0) return errno;
    if (r->folder >= 0) close(r->folder);
    r->folder = folder;
    return 0;
}

/* Unlike realpath, this follows a link to a file that does not exist yet. */
static int find_destination(fr_replacement *r, const char *path) {
    char text[PATH_MAX];
    if (snprintf(text, sizeof text, "%s", path) >= (int)sizeof text) return ENAMETOOLONG;
    for (int links = 0; links <= MOST_LINKS; links++) {
        int error = follow(r, text);
        if (error) return error;
        ssize_t length = readlinkat(r->folder, r->name, text, sizeof text - 1);
        if (length < 0) return errno == EINVAL || errno == ENOENT ? 0 : errno;
        text[length] = '\0';
    }
    return ELOOP;
}

static int create_temporary(fr_replacement *r, mode_t mode) {
    static atomic_uint serial;
    do {
        snprintf(r->temporary_name, sizeof r->temporary_name, ".frit-%d-%u.tmp", (int)getpid(),
                 atomic_fetch_add(&serial, 1));
        r->file = openat(r->folder, r->temporary_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (r->file < 0 && errno == EEXIST);
    return r->file < 0 ? errno : 0;
}

/* As far as the user's rights and the file system go. What the old group could do, no other group gets. */
static void inherit_access(int file, const struct stat *old) {
    bool same_group = fchown(file, old->st_uid, old->st_gid) == 0 || fchown(file, -1, old->st_gid) == 0;
    fchmod(file, old->st_mode & (same_group ? PERMISSIONS : PERMISSIONS & ~S_IRWXG));
}

static int begin(fr_replacement *r, const char *path) {
    struct stat old;
    r->has_predecessor = stat(path, &old) == 0;
    if (!r->has_predecessor && errno != ENOENT) return errno;
    /* A file without a name, such as /dev/fd can lead to, cannot be renamed over either. */
    if (r->has_predecessor && (!S_ISREG(old.st_mode) || old.st_nlink == 0)) {
        r->file = open(path, O_WRONLY | O_TRUNC | O_NOCTTY | O_CLOEXEC);
        return r->file < 0 ? errno : 0;
    }
    if (r->has_predecessor && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0) return errno;
    int error = find_destination(r, path);
    if (!error) error = create_temporary(r, r->has_predecessor ? 0600 : 0666);
    if (!error && r->has_predecessor) inherit_access(r->file, &old);
    return error;
}

int fr_replacement_begin(fr_replacement *replacement, const char *path) {
    replacement->folder = -1;
    void *token = fr_begin_blocking();
    int error = begin(replacement, path);
    if (error && replacement->folder >= 0) close(replacement->folder);
    fr_end_blocking(token);
    return error;
}

static int end(const fr_replacement *r, bool complete) {
    if (r->folder < 0) return close(r->file) == 0 ? 0 : errno;
    /* Waiting for the disk pays only where a power cut could take the old contents with it. */
    int error = complete && r->has_predecessor && fsync(r->file) != 0 && errno != EINVAL ? errno : 0;
    if (close(r->file) != 0 && !error) error = errno;
    if (complete && !error && renameat(r->folder, r->temporary_name, r->folder, r->name) != 0) error = errno;
    if (!complete || error) unlinkat(r->folder, r->temporary_name, 0);
    close(r->folder);
    return error;
}

int fr_replacement_end(fr_replacement *replacement, bool complete) {
    void *token = fr_begin_blocking();
    int error = end(replacement, complete);
    fr_end_blocking(token);
    return error;
}
