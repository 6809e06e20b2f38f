/* Sources and sinks for the paths that C programs give. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/stream.h"

enum { LABEL_BYTES = 400 };

static fr_subject subject_of(const char *name, const char *path, char *label) {
    snprintf(label, LABEL_BYTES, "'%s'", path);
    return (fr_subject){.name = name, .label = label};
}

static frit_status read_open_file(fr_source *source, fr_reader *reader, void *context) {
    struct stat facts;
    if (fstat(source->file, &facts) != 0) return fr_system_failure(&source->subject, errno);
    source->size = S_ISREG(facts.st_mode) ? facts.st_size : -1;
    source->read = S_ISREG(facts.st_mode) ? NULL : fr_read_some;
    source->context = &source->file;
    return reader(source, context);
}

frit_status fr_read_path(const char *name, const char *path, bool map, fr_reader *reader, void *context) {
    if (!path) return fr_report(FRIT_ERROR_VALUE, "%s: the path is NULL", name);
    char label[LABEL_BYTES];
    fr_source source = {.subject = subject_of(name, path, label), .map = map};
    while ((source.file = open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC)) < 0 && errno == EINTR) continue;
    if (source.file < 0) return fr_system_failure(&source.subject, errno);
    frit_status status = read_open_file(&source, reader, context);
    close(source.file);
    return status;
}

frit_status fr_write_path(const char *name, const char *path, fr_writer *writer, void *context) {
    if (!path) return fr_report(FRIT_ERROR_VALUE, "%s: the path is NULL", name);
    char label[LABEL_BYTES];
    fr_replacement replacement;
    fr_sink sink = {subject_of(name, path, label), fr_write_some, &replacement.file};
    int error;
    while ((error = fr_replacement_begin(&replacement, path)) == EINTR) continue;
    if (error) return fr_system_failure(&sink.subject, error);
    frit_status status = writer(&sink, context);
    error = fr_replacement_end(&replacement, status == FRIT_OK);
    return status == FRIT_OK && error ? fr_system_failure(&sink.subject, error) : status;
}
