#include "cpu/linalg/worker.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/pool.h"
#include "cpu/isa.h"

enum { BAND = 32 }; /* columns that are copied together, so that a transposed source uses up its lines */

void *fr_take_room(fr_linalg_worker *w, fr_room room, int64_t bytes) {
    fr_buffer **buffer = &w->rooms[room];
    if (*buffer && (*buffer)->bytes >= (size_t)bytes) return (*buffer)->data;
    if (*buffer) fr_buffer_release(*buffer);
    *buffer = fr_buffer_new(w->call->device, (size_t)fr_max(bytes, FR_MAX_ITEM_BYTES));
    if (!*buffer) longjmp(w->out_of_memory, 1);
    return (*buffer)->data;
}

int fr_worker_call(fr_linalg_worker *w, fr_lapack_routine routine, void *const *arguments, int count) {
    void *list[FR_LAPACK_ARGUMENTS], **work = NULL;
    int length = 0, *items = &w->work_items[routine];
    for (int i = 0; i < count; i++) {
        if (arguments[i] == FR_WORK) work = &list[length++];
        if (arguments[i] != FR_ABSENT) list[length++] = arguments[i] == FR_WORK ? items : arguments[i];
    }
    if (work && !*items) {
        *work = fr_take_room(w, FR_ROOM_WORK, w->item_bytes);
        *items = -1;
        fr_call_lapack(routine, w->dtype, list, length);
        /* The answer comes as a float, which may have been rounded down. */
        *items = (int)fmin(fmax(fr_get_float(w->dtype, *work, 0) * (1 + 2 * FLT_EPSILON), 1), INT_MAX);
    }
    if (work) *work = fr_take_room(w, FR_ROOM_WORK, *items * w->item_bytes);
    return fr_call_lapack(routine, w->dtype, list, length);
}

typedef struct {
    fr_loop *copy;
    fr_panel to, from;
} copy_job;

static void copy_bands(void *context, int64_t begin, int64_t end, int thread) {
    (void)thread;
    const copy_job *job = context;
    fr_span span;
    span.n = job->to.rows;
    span.step = (const int64_t[]){job->to.row_step, job->from.row_step};
    span.pitch = (const int64_t[]){job->to.column_step, job->from.column_step};
    for (int64_t column = begin * BAND; column < end * BAND; column += BAND) {
        span.data[0] = fr_panel_at(job->to, 0, column);
        span.data[1] = fr_panel_at(job->from, 0, column);
        span.rows = fr_min(BAND, job->to.columns - column);
        job->copy(&span);
    }
}

void fr_copy_panel(const fr_linalg_worker *w, fr_panel to, fr_panel from) {
    to.rows = fr_min(to.rows, from.rows);
    to.columns = fr_min(to.columns, from.columns);
    if (!to.rows || !to.columns) return;
    bool turn = to.row_step != w->item_bytes;
    copy_job job = {fr_loops()->move(w->item_bytes).copy, turn ? fr_turned_panel(to) : to,
                    turn ? fr_turned_panel(from) : from};
    int threads = (int)fr_min(w->threads, fr_threads_for((double)to.rows * (double)to.columns));
    fr_parallel_for(fr_ceil_div(job.to.columns, BAND), 1, threads, copy_bands, &job);
}

fr_panel fr_load_panel_at(const fr_linalg_worker *w, char *data, fr_panel from) {
    fr_panel to = fr_by_columns(w, data, from.rows, from.columns);
    fr_copy_panel(w, to, from);
    return to;
}

fr_panel fr_load_panel(fr_linalg_worker *w, fr_room room, fr_panel from) {
    return fr_load_panel_at(w, fr_take_room(w, room, from.rows * from.columns * w->item_bytes), from);
}

void fr_clear_below_diagonal(fr_panel a) {
    for (int64_t j = 0; j < fr_min(a.columns, a.rows - 1); j++)
        memset(fr_panel_at(a, j + 1, j), 0, (size_t)((a.rows - j - 1) * a.row_step));
}

void fr_set_identity(const fr_linalg_worker *w, fr_panel a) {
    memset(a.data, 0, (size_t)(a.columns * a.column_step));
    for (int64_t j = 0; j < fr_min(a.rows, a.columns); j++)
        fr_put_float(w->dtype, fr_panel_at(a, j, j), 0, 1);
}
