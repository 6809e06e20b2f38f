/* Runs a product's tiles on the pool. */
#include "base/memory.h"
#include "base/pool.h"
#include "base/settings.h"
#include "cpu/epilogue.h"
#include "cpu/product/product.h"
#include "cpu/routines.h"

enum { GRAINS_PER_THREAD = 32, FETCHED_ELEMENTS = 32 << 10 };

/* What lies in a thread's room for b. */
typedef struct {
    const char *source;
    int64_t depth, columns, step, pitch;
} packed_slab;

typedef struct {
    const fr_product *p;
    fr_strategy s;
    fr_epilogue epilogue;
    /* Each thread has room for a group of a, a slab of b, and tiles of sums. Pieces have a copy of c each. */
    char *rooms, *partial_sums;
    int64_t room_bytes, a_bytes, b_bytes, tile_bytes;
    int64_t a_pitch;
    packed_slab packed[FR_MAX_THREADS];
} job;

typedef struct {
    const fr_product *p;
    const fr_strategy *s;
    job *job;
    char *room;
    fr_progress progress;

    /* The present tile. The matrices are those of its batch, from their first elements. */
    fr_matrix a, b, c;
    int64_t row, column, rows, columns;
} worker;

/* The outer loop reads whole vectors, which may run into the next row of b but not past the last. */
static bool can_read_b(const fr_strategy *s, fr_matrix b, int64_t depth, int64_t columns) {
    int64_t reach = fr_max(0, (depth - 1) * b.pitch) + (((columns - 1) | (s->lanes - 1)) + 1) * b.step;
    return !s->packs_b && (s->dots || reach <= s->b_end - b.data);
}

static void point_at_b(const fr_strategy *s, fr_matrix b, fr_block *block) {
    block->b = b.data;
    block->b_step = b.pitch;
    block->b_pitch = s->dots ? b.step : s->panel * b.step;
}

/* Gives the loop that takes it. */
static fr_block_loop *fetch_b(worker *w, int64_t first, int64_t depth, fr_block *block) {
    fr_matrix b = fr_matrix_at(w->b, first, w->column);
    if (can_read_b(w->s, b, depth, w->columns)) {
        point_at_b(w->s, b, block);
        return w->s->loop;
    }
    packed_slab *slab = &w->job->packed[w->progress.thread];
    char *room = w->room + w->job->a_bytes;
    if (slab->source != b.data || slab->depth != depth || slab->columns != w->columns) {
        fr_pack(w->s, b, depth, w->columns, room, block);
        *slab = (packed_slab){b.data, depth, w->columns, block->b_step, block->b_pitch};
    }
    block->b = room, block->b_step = slab->step, block->b_pitch = slab->pitch;
    return w->s->packed_loop;
}

static void point_at_a(const fr_strategy *s, fr_matrix a, fr_block *block) {
    block->a = a.data;
    block->a_pitch = a.pitch;
    block->a_step = s->parts > 1 ? s->size / 2 : a.step;
}

static fr_matrix fetch_a(const worker *w, int64_t row, int64_t rows, int64_t first, int64_t depth) {
    if (!w->s->stages_a) return fr_matrix_at(w->a, row, first);
    fr_matrix room = {w->room, w->s->dtype, w->job->a_pitch, w->s->size};
    if (w->p->windows)
        fr_stage_windows(room, w->p->windows, w->a.data, row, rows, first, depth);
    else
        fr_stage(room, fr_matrix_at(w->a, row, first), rows, depth);
    return room;
}

static void deliver(worker *w, fr_matrix to, fr_matrix sums, int64_t rows, int64_t columns) {
    if (sums.data != to.data) fr_stage(to, sums, rows, columns);
    fr_note_progress(&w->progress, to.data, rows, columns, to.pitch);
}

/* These rows of the tile have their totals in `sums`. */
static void finish_rows(worker *w, int64_t first, int64_t rows, fr_matrix sums) {
    if (!w->p->windows || !w->p->windows->scatters) {
        fr_matrix to = fr_matrix_at(w->c, w->row + first, w->column);
        if (fr_has_dense_rows(to))
            deliver(w, to, sums, rows, w->columns);
        else
            deliver(w, fr_turned(to), fr_turned(sums), w->columns, rows);
        return;
    }
    for (int64_t done = 0, run; done < rows; done += run) {
        fr_line line = fr_find_line(w->p->windows, w->row + first + done);
        fr_matrix to = fr_matrix_at(w->c, 0, w->column);
        to.data += line.result_offset;
        deliver(w, to, fr_matrix_at(sums, done, 0), run = fr_min(line.pixels, rows - done), w->columns);
    }
}

/* The part of a matrix that starts `offset` bytes from it, if either its rows or its columns are dense. */
static fr_ahead ahead_of(fr_matrix m, int64_t offset, int64_t rows, int64_t columns) {
    bool turned = !fr_has_dense_rows(m);
    if (turned) m = fr_turned(m);
    int64_t runs = turned ? columns : rows, bytes = (turned ? rows : columns) * m.step;
    if (m.pitch == bytes) bytes *= runs, runs = 1;
    return (fr_ahead){(uintptr_t)m.data + (uintptr_t)offset, fr_has_dense_rows(m) ? runs : 0, bytes, m.pitch,
                      0};
}

/* The b that follows this one in a batch of small matrices. */
static fr_ahead next_matrix(const fr_product *p, fr_matrix b) {
    int64_t stride = p->batch[p->batch_ndim - 1].b;
    bool small = stride && p->depth * p->columns <= FETCHED_ELEMENTS;
    return small ? ahead_of(b, stride, p->depth, p->columns) : (fr_ahead){0};
}

/* What to fetch of b while the slab that ends here is in use. */
static fr_ahead next_slab(const worker *w, int64_t end) {
    if (end == w->p->depth) return w->row + w->rows == w->p->rows ? next_matrix(w->p, w->b) : (fr_ahead){0};
    int64_t depth = w->s->packs_b ? 0 : fr_min(w->s->slab, w->p->depth - end);
    return depth ? ahead_of(fr_matrix_at(w->b, end, w->column), 0, depth, w->columns) : (fr_ahead){0};
}

/* The rows of a that will be staged after these. */
static fr_ahead next_group(const worker *w, int64_t row, int64_t first, int64_t depth) {
    int64_t rows = fr_min(w->s->group, w->p->rows - row - w->s->group);
    return rows > 0 ? ahead_of(fr_matrix_at(w->a, row + w->s->group, first), 0, rows, depth) : (fr_ahead){0};
}

/* Sums at most a span of the depth. If that is all of it, it `finishes` each group of rows at once. */
static void sum_span(worker *w, int64_t begin, int64_t end, fr_matrix sums, bool finishes) {
    const fr_strategy *s = w->s;
    fr_block block = {.columns = w->columns * s->parts, .c_pitch = sums.pitch};
    for (int64_t slab = begin; slab < end; slab += s->slab) {
        int64_t slab_end = fr_min(slab + s->slab, end);
        fr_block_loop *loop = fetch_b(w, slab, slab_end - slab, &block);
        block.ahead = next_slab(w, slab_end);
        const char *b = block.b;
        for (int64_t row = 0; row < w->rows; row += s->group) {
            block.rows = fr_min(s->group, w->rows - row);
            block.c = sums.data + row * sums.pitch;
            for (int64_t first = slab; first < slab_end; first += s->chunk) {
                int64_t depth = fr_min(s->chunk, slab_end - first);
                point_at_a(s, fetch_a(w, w->row + row, block.rows, first, depth), &block);
                block.b = b + (first - slab) * s->parts * block.b_step;
                block.depth = depth * s->parts;
                block.accumulates = first > begin;
                if (s->stages_a && !w->p->windows) block.ahead = next_group(w, w->row + row, first, depth);
                loop(&block);
            }
            if (finishes && slab_end == end) finish_rows(w, row, block.rows, fr_matrix_at(sums, row, 0));
        }
    }
}

static fr_matrix spare_tile(const worker *w, int number) {
    const job *j = w->job;
    return fr_dense_matrix(w->room + j->a_bytes + j->b_bytes + number * j->tile_bytes, w->s->dtype,
                           w->columns);
}

static int pairwise_levels(int64_t depth) { return fr_ceil_log2(fr_ceil_div(depth, FR_SPAN_DEPTH)); }

/* The first half is a power of two of spans. Tiles from number `spare` on are free. */
static void sum_pairwise(worker *w, int64_t begin, int64_t end, fr_matrix sums, int spare) {
    int levels = pairwise_levels(end - begin);
    if (!levels) {
        sum_span(w, begin, end, sums, false);
        return;
    }
    int64_t middle = begin + ((int64_t)FR_SPAN_DEPTH << (levels - 1));
    sum_pairwise(w, begin, middle, sums, spare);
    sum_pairwise(w, middle, end, spare_tile(w, spare), spare + 1);
    fr_add_into(sums, spare_tile(w, spare), w->rows, w->columns);
}

static void run_tile(worker *w) {
    fr_matrix sums = w->s->stages_c ? spare_tile(w, 0) : fr_matrix_at(w->c, w->row, w->column);
    bool by_groups = w->p->depth <= FR_SPAN_DEPTH && fr_has_dense_rows(w->c);
    if (by_groups) {
        sum_span(w, 0, w->p->depth, sums, true);
        return;
    }
    sum_pairwise(w, 0, w->p->depth, sums, w->s->stages_c);
    finish_rows(w, 0, w->rows, sums);
}

/* Takes the last digit, in base `count`, off a number. */
static int64_t take_digit(int64_t *number, int64_t count) {
    if (count == 1) return 0;
    int64_t digit = *number % count;
    *number /= count;
    return digit;
}

/* Gives the number of the tile's batch. */
static int64_t go_to_tile(worker *w, int64_t tile) {
    const fr_product *p = w->p;
    w->row = take_digit(&tile, w->s->row_tiles) * w->s->tile_rows;
    w->column = take_digit(&tile, w->s->column_tiles) * w->s->tile_columns;
    w->rows = fr_min(w->s->tile_rows, p->rows - w->row);
    w->columns = fr_min(w->s->tile_columns, p->columns - w->column);
    w->a = p->a, w->b = p->b, w->c = p->c;
    for (int64_t axis = p->batch_ndim - 1, rest = tile; axis >= 0; axis--) {
        int64_t position = take_digit(&rest, p->batch[axis].extent);
        w->a.data += position * p->batch[axis].a;
        w->b.data += position * p->batch[axis].b;
        w->c.data += position * p->batch[axis].c;
    }
    return tile;
}

/* Small matrices that need no copy take one call each. Gives how many it did, from the present batch on. */
static int64_t run_whole_matrices(worker *w, int64_t batch, int64_t most) {
    const fr_strategy *s = w->s;
    const fr_batch_axis *axis = &w->p->batch[w->p->batch_ndim - 1];
    int64_t count = fr_min(most, axis->extent - batch % axis->extent), done = 0;
    fr_block block = {.rows = w->rows, .columns = w->columns, .depth = w->p->depth, .c_pitch = w->c.pitch};
    point_at_a(s, w->a, &block);
    point_at_b(s, w->b, &block);
    for (fr_matrix b = w->b; done < count; done++) {
        b.data = w->b.data + done * axis->b;
        if (!can_read_b(s, b, block.depth, block.columns)) break;
        block.a = w->a.data + done * axis->a, block.b = b.data, block.c = w->c.data + done * axis->c;
        if (block.rows >= FR_STRIP_ROWS) block.ahead = next_matrix(w->p, b);
        s->loop(&block);
        fr_note_progress(&w->progress, block.c, block.rows, block.columns, block.c_pitch);
    }
    return done;
}

static worker start_worker(job *j, int thread) {
    char *room = j->rooms ? j->rooms + thread * j->room_bytes : NULL;
    return (worker){j->p, &j->s, j, room, .progress = {&j->epilogue, .thread = thread}};
}

static void run_tiles(void *context, int64_t begin, int64_t end, int thread) {
    worker w = start_worker(context, thread);
    const fr_strategy *s = w.s;
    bool whole = s->row_tiles * s->column_tiles == 1 && w.p->rows <= s->group && w.p->depth <= s->chunk &&
                 !s->stages_a && !s->packs_b && !s->stages_c;
    for (int64_t tile = begin, done; tile < end; tile += fr_max(done, 1)) {
        int64_t batch = go_to_tile(&w, tile);
        done = whole ? run_whole_matrices(&w, batch, end - tile) : 0;
        if (!done) run_tile(&w);
    }
    fr_flush_progress(&w.progress);
}

static fr_matrix partial_tile(const worker *w, int64_t piece, int64_t batch) {
    const fr_product *p = w->p;
    fr_matrix all = fr_dense_matrix(w->job->partial_sums, w->s->dtype, p->columns);
    return fr_matrix_at(all, (piece * w->s->batches + batch) * p->rows + w->row, w->column);
}

static void run_pieces(void *context, int64_t begin, int64_t end, int thread) {
    worker w = start_worker(context, thread);
    for (int64_t task = begin; task < end; task++) {
        int64_t tile = task, piece = take_digit(&tile, w.s->pieces), batch = go_to_tile(&w, tile);
        int64_t first = piece * w.s->piece;
        sum_pairwise(&w, first, fr_min(first + w.s->piece, w.p->depth), partial_tile(&w, piece, batch), 0);
    }
}

static void join_pieces(void *context, int64_t begin, int64_t end, int thread) {
    worker w = start_worker(context, thread);
    for (int64_t tile = begin; tile < end; tile++) {
        int64_t batch = go_to_tile(&w, tile);
        for (int64_t gap = 1; gap < w.s->pieces; gap *= 2)
            for (int64_t piece = 0; piece + gap < w.s->pieces; piece += 2 * gap)
                fr_add_into(partial_tile(&w, piece, batch), partial_tile(&w, piece + gap, batch), w.rows,
                            w.columns);
        finish_rows(&w, 0, w.rows, partial_tile(&w, 0, batch));
    }
    fr_flush_progress(&w.progress);
}

/* Gives the bytes of working memory in all. */
static int64_t measure_rooms(job *j) {
    const fr_product *p = j->p;
    const fr_strategy *s = &j->s;
    j->a_pitch = s->chunk * s->size;
    /* An odd number of lines spreads the rows over the sets of the cache. */
    if (j->a_pitch > FR_CACHE_LINE) j->a_pitch = fr_round_up(j->a_pitch, FR_CACHE_LINE) | FR_CACHE_LINE;
    j->a_bytes = s->stages_a ? fr_round_up(s->group * j->a_pitch, FR_CACHE_LINE) : 0;
    bool may_pack = s->packs_b || (!s->dots && p->columns % s->lanes);
    j->b_bytes = may_pack ? fr_round_up(fr_packed_bytes(s, s->slab, s->tile_columns), FR_CACHE_LINE) : 0;
    j->tile_bytes = fr_round_up(s->tile_rows * s->tile_columns * s->size, FR_CACHE_LINE);
    j->room_bytes = j->a_bytes + j->b_bytes + (pairwise_levels(s->piece) + s->stages_c) * j->tile_bytes;
    return s->threads * j->room_bytes +
           (s->pieces > 1 ? s->pieces * s->batches * p->rows * p->columns * s->size : 0);
}

frit_status fr_multiply(const fr_routine_call *call, fr_product *p) {
    job j; /* too large to clear for a tiny product */
    fr_strategy *s = &j.s;
    j.p = p;
    fr_choose_method(p, s);
    fr_choose_tiles(call, p, s);
    int64_t bytes = measure_rooms(&j);
    bool whole_rows = s->column_tiles == 1 && fr_has_dense_rows(p->c);
    frit_status status = fr_open_epilogue(&j.epilogue, call, whole_rows ? p->columns : 1, s->threads);
    if (status != FRIT_OK) return status;
    fr_buffer *scratch = bytes ? fr_routine_scratch(call, bytes) : NULL;
    if (bytes && !scratch) return FRIT_ERROR_MEMORY;
    j.rooms = scratch ? scratch->data : NULL;
    for (int thread = 0; thread < s->threads; thread++) j.packed[thread].source = NULL;

    int64_t tiles = s->batches * s->row_tiles * s->column_tiles;
    if (s->pieces > 1) {
        j.partial_sums = j.rooms + s->threads * j.room_bytes;
        fr_parallel_for(tiles * s->pieces, 1, s->threads, run_pieces, &j);
    }
    int64_t grain = fr_max(1, tiles / s->threads / GRAINS_PER_THREAD);
    fr_parallel_for(tiles, grain, s->threads, s->pieces > 1 ? join_pieces : run_tiles, &j);
    if (scratch) fr_buffer_release(scratch);
    fr_close_epilogue(&j.epilogue);
    return FRIT_OK;
}
