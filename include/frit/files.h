/* Reading and writing NumPy's .npy files and safetensors files. Paths are used as they are given.
 *
 * A file that is not what it should be gives FRIT_ERROR_VALUE, and a refusal by the system FRIT_ERROR_IO.
 *
 * A save evaluates, writes a new file beside the path and renames it, so a failure leaves the old file whole.
 * It follows symbolic links and keeps permissions. Devices and pipes are written directly.
 *
 * With `map`, elements stay in the file and are fetched as they are used. They are read all the same if they
 * are bool, misaligned, big-endian or in a pipe. While such an array lives, its file may be removed or saved
 * over by these functions, but if it is cut short in place, the system ends the process. */
#ifndef FRIT_FILES_H
#define FRIT_FILES_H

#include "frit/common.h"

/* Takes versions 1 to 3, in either byte order. Fortran order gives a column-major array. */
FRIT_API frit_array *frit_load_npy(frit_scope *s, const char *path, bool map);
FRIT_API frit_status frit_save_npy(const char *path, frit_array *a);

/* The named arrays and the metadata of a safetensors file. Any thread may use it. */
typedef struct frit_tensors frit_tensors;

/* These two give FRIT_ERROR_UNAVAILABLE if Frit was built without the JSON library Jansson. Names and
 * metadata are UTF-8. The format has no complex128. After a failure `*tensors` is NULL. */
FRIT_API frit_status frit_load_safetensors(const char *path, bool map, frit_tensors **tensors);
FRIT_API frit_status frit_save_safetensors(const char *path, const char *const *names,
                                           frit_array *const *arrays, int32_t count,
                                           const char *const *metadata_keys,
                                           const char *const *metadata_values, int32_t metadata_count);

/* The array of that name, which may outlive `tensors`, or an error array. */
FRIT_API frit_array *frit_tensors_get(frit_scope *s, const frit_tensors *tensors, const char *name);

/* Names in the order of strcmp, keys in the order of the file, and the value of a key. NULL past the last, or
 * if there is none. The text is valid while `tensors` lives. */
FRIT_API const char *frit_tensors_name(const frit_tensors *tensors, int64_t position);
FRIT_API const char *frit_tensors_metadata_key(const frit_tensors *tensors, int64_t position);
FRIT_API const char *frit_tensors_metadata(const frit_tensors *tensors, const char *key);

/* NULL is ignored. */
FRIT_API void frit_tensors_free(frit_tensors *tensors);

#endif
