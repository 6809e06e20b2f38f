/* Tells a file's format by its first bytes, whatever its name. */
#include <inttypes.h>
#include <string.h>

#include "io/formats.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "lengths and elements go to files as they lie");

const char *const fr_format_names[FR_FORMAT_ANY + 1] = {"npy", "npz", "safetensors", NULL};

#define PICKLE "a pickle, which Frit never loads, since that can run any code"

static const struct {
    const char *start, *what;
} strangers[] = {
    {"version https://git-lfs", "a Git LFS pointer; `git lfs pull` fetches the file itself"},
    {"\x80\x02", PICKLE},
    {"\x80\x03", PICKLE},
    {"\x80\x04", PICKLE},
    {"\x80\x05", PICKLE},
    {"\x1f\x8b", "compressed by gzip; decompress it first"},
    {"\x89HDF", "in HDF5 format, which Frit does not read"},
    {"GGUF", "in GGUF format, which Frit does not read"},
    {"<!DOCTYPE", "a web page, perhaps from a failed download"},
    {"<!doctype", "a web page, perhaps from a failed download"},
    {"<html", "a web page, perhaps from a failed download"},
};

static bool starts_with(const char *bytes, const char *start) { return !memcmp(bytes, start, strlen(start)); }

static fr_format format_of(const fr_opening *opening) {
    if (starts_with(opening->bytes, "\x93NUMPY")) return FR_FORMAT_NPY;
    if (opening->json_bytes >= sizeof "{}" - 1 && opening->json_bytes <= FR_LONGEST_JSON)
        return FR_FORMAT_SAFETENSORS;
    bool is_zip = starts_with(opening->bytes, "PK\3\4") || starts_with(opening->bytes, "PK\5\6");
    return is_zip ? FR_FORMAT_NPZ : FR_FORMAT_ANY;
}

static frit_status refuse_stranger(fr_source *source, const fr_opening *opening) {
    char start[32] = {0}, *rest = start + sizeof opening->bytes;
    memcpy(start, opening->bytes, sizeof opening->bytes);
    frit_status status = fr_read_up_to(source, rest, start + sizeof start - rest);
    if (status != FRIT_OK) return status;
    if (starts_with(rest, "{\""))
        return fr_refuse_file(&source->subject,
                              "claims a header of %" PRIu64 " bytes; safetensors allows 2 to %d",
                              opening->json_bytes, FR_LONGEST_JSON);
    for (size_t i = 0; i < sizeof strangers / sizeof *strangers; i++)
        if (starts_with(start, strangers[i].start))
            return fr_refuse_file(&source->subject, "is %s", strangers[i].what);
    return fr_refuse_file(&source->subject, "is not in npy, npz or safetensors format");
}

frit_status fr_read_opening(fr_source *source, fr_format wanted, fr_opening *opening) {
    *opening = (fr_opening){0};
    frit_status status = fr_read_up_to(source, opening->bytes, sizeof opening->bytes);
    if (status != FRIT_OK) return status;
    if (source->position == 0) return fr_refuse_file(&source->subject, "is empty");
    if (source->position < (int64_t)sizeof opening->bytes)
        return fr_refuse_file(&source->subject, "is truncated: it has only %" PRId64 " bytes",
                              source->position);
    opening->format = format_of(opening);
    if (opening->format == FR_FORMAT_ANY) return refuse_stranger(source, opening);
    if (wanted == FR_FORMAT_ANY || wanted == opening->format) return FRIT_OK;
    return fr_refuse_file(&source->subject, "is in %s format, not %s", fr_format_names[opening->format],
                          fr_format_names[wanted]);
}
