/* Finds each point's nearest centre. Build it against the installed library with CMake or with
 *
 *     cc nearest.c $(pkg-config --cflags --libs frit) */
#include <frit/frit.h>

int main(void) {
    const float point_data[5][2] = {{0, 1}, {9, 8}, {1, 0}, {4, 6}, {10, 10}};
    const float centre_data[3][2] = {{0, 0}, {5, 5}, {10, 10}};

    frit_scope *s = frit_scope_open();
    frit_array *points = frit_from_data(s, point_data, FRIT_SHAPE(5, 2), FRIT_FLOAT32);
    frit_array *centres = frit_from_data(s, centre_data, FRIT_SHAPE(3, 2), FRIT_FLOAT32);

    /* With many points these calls fuse into one pass, and the differences are never stored. */
    frit_array *differences = frit_subtract(s, frit_expand_dims(s, points, FRIT_AXES(1)), centres);
    frit_array *distances = frit_sum(s, frit_square(s, differences), FRIT_AXES(-1), false, FRIT_AUTO);
    frit_array *nearest = frit_argmin(s, distances, FRIT_AXES(1), false);

    /* An error in any call above would be passed on, and printed here. */
    frit_status status = frit_print(nearest);
    frit_scope_close(s);
    return status != FRIT_OK;
}
