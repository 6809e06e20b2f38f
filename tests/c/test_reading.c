/* Getting elements and text out of an array. */
#include "check.h"

static void read_copies_in_row_major_order(frit_scope *s) {
    frit_array *a = frit_transpose(s, counting(s, FRIT_SHAPE(2, 3), FRIT_INT16), FRIT_ALL_AXES);
    int16_t out[7] = {[6] = -1};
    CHECK(frit_read(a, out, 11) == FRIT_ERROR_VALUE && out[1] == 0);
    CHECK(frit_read(a, out, sizeof out) == FRIT_OK);
    CHECK(memcmp(out, (int16_t[]){0, 3, 1, 4, 2, 5, -1}, sizeof out) == 0);
    CHECK(frit_read(frit_zeros(s, FRIT_SHAPE(0), FRIT_AUTO), NULL, 0) == FRIT_OK);
}

static void data_need_not_be_aligned(frit_scope *s) {
    _Alignas(8) char in[17] = {0}, out[17] = {0};
    memcpy(in + 1, (double[]){1.5, -2}, 16);
    frit_array *a = frit_from_data(s, in + 1, FRIT_SHAPE(2), FRIT_FLOAT64);
    CHECK_VALUES(a, 1.5, -2);
    frit_array *flipped = frit_flip(s, frit_contiguous(s, frit_flip(s, a, FRIT_AXES(0))), FRIT_AXES(0));
    CHECK(frit_read(flipped, out + 1, 16) == FRIT_OK && memcmp(in, out, sizeof in) == 0);
}

static void items_convert(frit_scope *s) {
    double real = 0;
    int64_t whole = 0;
    frit_array *a = frit_full(s, FRIT_SHAPE(1, 1), frit_float(s, -2.75), FRIT_FLOAT16);
    CHECK(frit_item_float(a, &real) == FRIT_OK && real == -2.75);
    CHECK(frit_item_int(a, &whole) == FRIT_OK && whole == -2);
    CHECK(frit_item_int(frit_int(s, INT64_MAX), &whole) == FRIT_OK && whole == INT64_MAX);
    CHECK(frit_item_int(frit_ones(s, FRIT_SHAPE(2), FRIT_AUTO), &whole) == FRIT_ERROR_VALUE);
}

static void the_data_pointer_follows_the_strides(frit_scope *s) {
    frit_array *a = frit_contiguous(s, counting(s, FRIT_SHAPE(40, 50), FRIT_INT32));
    const int32_t *stored = frit_data(a);
    frit_array *view = frit_index(s, a, FRIT_KEY(FRIT_REVERSED, FRIT_RANGE_BY(1, FRIT_END, 2)));
    const int32_t *data = frit_data(view);
    const int64_t *strides = frit_strides(view);
    CHECK(stored && data == stored + 1951 && strides && strides[0] == -50 && strides[1] == 2);
    CHECK(data && strides && data[3 * strides[0] + 4 * strides[1]] == 1809);

    strides = frit_strides(frit_contiguous(s, view));
    CHECK(strides && strides[0] == 25 && strides[1] == 1);
    CHECK(frit_eval(FRIT_ARRAYS(frit_negative(s, a))) == FRIT_OK);
    CHECK(stored && frit_data(a) == stored && stored[7] == 7);
}

static void arrays_print(frit_scope *s) {
    frit_array *a = frit_from_data(s, (float[]){1, 2.5f}, FRIT_SHAPE(2), FRIT_FLOAT32);
    CHECK(prints_as(a, "array([1, 2.5], dtype=float32)"));
    CHECK(prints_as(counting(s, FRIT_SHAPE(5000), FRIT_INT32),
                    "array([0, 1, 2, ..., 4997, 4998, 4999], dtype=int32)"));
    CHECK(frit_print(a) == FRIT_OK);

    char text[9] = "????????";
    CHECK(frit_format(a, NULL, 0) == 30);
    CHECK(frit_format(a, text, 7) == 30 && strcmp(text, "array(") == 0 && text[7] == '?');
}

static void explain_evaluates_nothing(frit_scope *s) {
    frit_array *a = frit_tanh(s, counting(s, FRIT_SHAPE(5000), FRIT_FLOAT32));
    char text[2048];
    int64_t length = frit_explain(FRIT_ARRAYS(a), text, sizeof text);
    CHECK(length > 0 && (size_t)length == strlen(text) && strstr(text, "tanh"));
    CHECK(frit_explain(FRIT_ARRAYS(a), NULL, 0) == length && !frit_is_evaluated(a));
}

int main(void) {
    CHECK(strcmp(frit_version(), FRIT_VERSION) == 0);
    RUN(read_copies_in_row_major_order);
    RUN(data_need_not_be_aligned);
    RUN(items_convert);
    RUN(the_data_pointer_follows_the_strides);
    RUN(arrays_print);
    RUN(explain_evaluates_nothing);
    return report();
}
