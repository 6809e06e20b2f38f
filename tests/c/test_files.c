/* Files from C. The Python tests check the formats against other libraries. */
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "check.h"

#define TEXTS(...) ((const char *const[]){__VA_ARGS__})

static bool says(frit_status got, frit_status status, const char *words) {
    if (got == status && strstr(frit_message(NULL), words)) return true;
    fprintf(stderr, "got status %d: %s\n", (int)got, frit_message(NULL));
    return false;
}

static bool is(const char *got, const char *want) { return got && !strcmp(got, want); }

static void npy_comes_back(frit_scope *s) {
    frit_array *a = counting(s, FRIT_SHAPE(2, 3), FRIT_INT16);
    CHECK(frit_save_npy("a", frit_transpose(s, a, FRIT_ALL_AXES)) == FRIT_OK);
    frit_array *read = frit_load_npy(s, "a", false), *mapped = frit_load_npy(s, "a", true);
    CHECK(frit_save_npy("a", frit_flip(s, mapped, FRIT_ALL_AXES)) == FRIT_OK);
    CHECK(frit_dtype_of(read) == FRIT_INT16);
    CHECK_SHAPE(read, 3, 2);
    CHECK_VALUES(read, 0, 3, 1, 4, 2, 5);
    CHECK_VALUES(mapped, 0, 3, 1, 4, 2, 5);
    CHECK_VALUES(frit_load_npy(s, "a", false), 5, 2, 4, 1, 3, 0);
    CHECK(frit_save_npy("a", frit_float(s, 0.5)) == FRIT_OK);
    CHECK(prints_as(frit_load_npy(s, "a", true), "array(0.5, dtype=float32)"));
}

static void npy_goes_through_a_pipe(frit_scope *s) {
    int ends[2];
    char path[32];
    CHECK(pipe(ends) == 0);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
    CHECK(frit_save_npy(path, counting(s, FRIT_SHAPE(3), FRIT_FLOAT64)) == FRIT_OK);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    CHECK_VALUES(frit_load_npy(s, path, true), 0, 1, 2);
    close(ends[0]);
    close(ends[1]);
}

static void npy_errors_name_the_cause(frit_scope *s) {
    CHECK_ERROR(frit_load_npy(s, NULL, false), FRIT_ERROR_VALUE, "load_npy: the path is NULL");
    CHECK_ERROR(frit_load_npy(s, "none", false), FRIT_ERROR_IO, "load_npy: 'none': No such file");
    CHECK_ERROR(frit_load_npy(s, ".", false), FRIT_ERROR_IO, "Is a directory");
    CHECK(says(frit_save_npy("a", NULL), FRIT_ERROR_VALUE, "save_npy: an array is NULL"));
    CHECK(says(frit_save_npy("a", frit_zeros(s, FRIT_SHAPE(-1), FRIT_AUTO)), FRIT_ERROR_VALUE, "zeros: "));
    CHECK(says(frit_save_npy(NULL, frit_int(s, 1)), FRIT_ERROR_VALUE, "the path is NULL"));
    CHECK(says(frit_save_npy("", frit_int(s, 1)), FRIT_ERROR_IO, "No such file"));
    CHECK(frit_save_npy("a", frit_int(s, 1)) == FRIT_OK && truncate("a", 66) == 0);
    CHECK_ERROR(frit_load_npy(s, "a", true), FRIT_ERROR_VALUE, "'a' is truncated");
}

static void a_full_disk_loses_nothing(frit_scope *s) {
    CHECK(frit_save_npy("a", frit_int(s, 7)) == FRIT_OK);
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, before.rlim_max});
    frit_status status = frit_save_npy("a", frit_zeros(s, FRIT_SHAPE(1000), FRIT_AUTO));
    setrlimit(RLIMIT_FSIZE, &before);
    CHECK(says(status, FRIT_ERROR_IO, "too large"));
    CHECK_VALUES(frit_load_npy(s, "a", false), 7);
}

static void tensors_come_back(frit_scope *s) {
    frit_array *odd = counting(s, FRIT_SHAPE(3), FRIT_UINT8),
               *wide = counting(s, FRIT_SHAPE(1, 2), FRIT_FLOAT64);
    CHECK(frit_save_safetensors("a", TEXTS("z\"é", "b"), FRIT_ARRAYS(odd, wide), TEXTS("k", "j"),
                                TEXTS("v", ""), 2) == FRIT_OK);
    for (int map = 0; map < 2; map++) {
        frit_tensors *tensors;
        CHECK(frit_load_safetensors("a", map, &tensors) == FRIT_OK);
        CHECK(is(frit_tensors_name(tensors, 0), "b") && is(frit_tensors_name(tensors, 1), "z\"é"));
        CHECK(!frit_tensors_name(tensors, 2) && !frit_tensors_name(tensors, -1));
        CHECK(is(frit_tensors_metadata_key(tensors, 1), "j") && !frit_tensors_metadata_key(tensors, 2));
        CHECK(is(frit_tensors_metadata(tensors, "k"), "v") && !frit_tensors_metadata(tensors, "v"));
        CHECK_VALUES(frit_tensors_get(s, tensors, "z\"é"), 0, 1, 2);
        CHECK_ERROR(frit_tensors_get(s, tensors, "c"), FRIT_ERROR_VALUE, "no tensor is named 'c'");
        frit_array *b = frit_tensors_get(s, tensors, "b");
        frit_tensors_free(tensors);
        CHECK_SHAPE(b, 1, 2);
        CHECK_VALUES(b, 0, 1);
    }
    CHECK_ERROR(frit_load_npy(s, "a", false), FRIT_ERROR_VALUE, "is in safetensors format, not npy");
}

static frit_status load_header(const char *header) {
    FILE *file = fopen("a", "wb");
    if (!file) return FRIT_ERROR_IO;
    fwrite(&(uint64_t){strlen(header)}, sizeof(uint64_t), 1, file);
    fputs(header, file);
    fclose(file);
    frit_tensors *tensors;
    frit_status status = frit_load_safetensors("a", false, &tensors);
    CHECK((status == FRIT_OK) == (tensors != NULL));
    CHECK(!frit_tensors_name(tensors, 0) && !frit_tensors_metadata_key(tensors, 0));
    frit_tensors_free(tensors);
    return status;
}

static void bad_tensors_are_refused(frit_scope *s) {
    CHECK(load_header("{\"__metadata__\":null}") == FRIT_OK);
    CHECK(says(load_header("{\"a\":"), FRIT_ERROR_VALUE, "no valid safetensors header"));
    CHECK(says(load_header("{\"a\":1,\"a\":1}"), FRIT_ERROR_VALUE, "duplicate"));
    CHECK(says(load_header("{\"a\\u0000\":1}"), FRIT_ERROR_VALUE, "NUL"));
    CHECK(says(load_header("{\"a\":{\"dtype\":\"U8\",\"shape\":[2],\"data_offsets\":[0,2]}}"),
               FRIT_ERROR_VALUE, "load_safetensors: 'a' is truncated"));
    CHECK(frit_load_safetensors("a", false, NULL) == FRIT_ERROR_VALUE);
    CHECK_ERROR(frit_tensors_get(s, NULL, "a"), FRIT_ERROR_VALUE, "NULL");

    frit_array *one = frit_int(s, 1);
    CHECK(says(frit_save_safetensors("b", TEXTS("a", "a"), FRIT_ARRAYS(one, one), NULL, NULL, 0),
               FRIT_ERROR_VALUE, "'a' is given twice"));
    CHECK(says(frit_save_safetensors("b", TEXTS("\xff"), &one, 1, NULL, NULL, 0), FRIT_ERROR_VALUE, "UTF-8"));
    CHECK(says(frit_save_safetensors("b", NULL, NULL, 0, TEXTS("k"), TEXTS("\xff"), 1), FRIT_ERROR_VALUE,
               "UTF-8"));
    CHECK(says(frit_save_safetensors("b", NULL, &one, 1, NULL, NULL, 0), FRIT_ERROR_VALUE, "NULL"));
    CHECK(says(frit_save_safetensors("b", TEXTS("a"), FRIT_ARRAYS(NULL), NULL, NULL, 0), FRIT_ERROR_VALUE,
               "NULL"));
}

int main(void) {
    char folder[] = "files-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0) return 1;
    RUN(npy_comes_back);
    RUN(npy_goes_through_a_pipe);
    RUN(npy_errors_name_the_cause);
    RUN(a_full_disk_loses_nothing);
    frit_status status = frit_save_safetensors("a", NULL, NULL, 0, NULL, NULL, 0);
    if (status == FRIT_ERROR_UNAVAILABLE) {
        CHECK(says(status, FRIT_ERROR_UNAVAILABLE, "libjansson-dev"));
        CHECK(says(load_header("{}"), FRIT_ERROR_UNAVAILABLE, "libjansson-dev"));
    } else {
        RUN(tensors_come_back);
        RUN(bad_tensors_are_refused);
    }
    CHECK(unlink("a") == 0 && chdir("..") == 0 && rmdir(folder) == 0); /* so nothing else was left there */
    return report();
}
