/* Factoring lengths, and estimating in cycles what each way to transform one costs. */
#include <math.h>

#include "cpu/fft/fft.h"

enum {
    LONGEST_PASSES = 1 << 25, /* so that FR_FFT_MAX_PASSES and 32-bit places suffice */
    L2_BYTES = 512 << 10,
    /* For each vector of complex numbers. */
    MOVE_COST = 14,
    MULTIPLY_COST = 4,
    L2_COST = 8,
    MEMORY_COST = 60,
    /* For each call. */
    GROUP_COST = 100,
    LINE_COST = 100,
};

int fr_fft_radices(int64_t length, int *radices) {
    if (length > LONGEST_PASSES) return -1;
    int twos = __builtin_ctzll((uint64_t)length), count = 0;
    uint32_t rest = (uint32_t)(length >> twos);
    if (twos == 1) radices[count++] = 2, twos--;
    for (; twos % 3; twos -= 2) radices[count++] = 4;
    for (int odd = 3; odd <= FR_FFT_MAX_RADIX && rest > 1; odd += 2)
        for (; rest % odd == 0; rest /= odd) radices[count++] = odd;
    for (; twos; twos -= 3) radices[count++] = 8;
    return rest == 1 ? count : -1;
}

/* For each vector. */
static double passes_cost(int64_t length) {
    static const double costs[] = {[2] = 3, [3] = 4, [4] = 4, [5] = 5.5, [7] = 7, [8] = 5.5};
    int radices[FR_FFT_MAX_PASSES], count = fr_fft_radices(length, radices);
    double cost = count < 0 ? INFINITY : 0;
    for (int i = 0; i < count; i++) cost += radices[i] <= 8 ? costs[radices[i]] : 4 + 0.8 * radices[i];
    return cost;
}

/* The cheapest length from `least` up. */
static int64_t cheap_length(int64_t least) {
    static const int odd_parts[] = {1, 3, 5, 7, 9, 15, 25, 27, 35, 45};
    int64_t best = 0;
    double best_cost = INFINITY;
    for (size_t i = 0; i < sizeof odd_parts / sizeof *odd_parts; i++) {
        int64_t length = (int64_t)odd_parts[i] << fr_ceil_log2(fr_ceil_div(least, odd_parts[i]));
        double cost = (double)length * (MOVE_COST + passes_cost(length));
        if (!best || cost < best_cost) best = length, best_cost = cost;
    }
    return best;
}

int64_t fr_fft_passes_length(int64_t length) {
    int radices[FR_FFT_MAX_PASSES];
    return fr_fft_radices(length, radices) >= 0 ? length : cheap_length(2 * length - 1);
}

static double scratch_cost(int64_t bytes) {
    return bytes > L2_BYTES ? MEMORY_COST : bytes > FR_FFT_L1_BYTES ? L2_COST : 0;
}

static double group_cost(const fr_fft_loops *loops, int64_t length) {
    int64_t padded = fr_fft_passes_length(length), rounds = padded == length ? 1 : 2;
    if (padded > LONGEST_PASSES) return INFINITY;
    int64_t bytes = rounds * padded * fr_fft_vector_bytes(loops);
    double each = passes_cost(padded) + (rounds > 1 ? MULTIPLY_COST : 0) + scratch_cost(bytes);
    return GROUP_COST + (double)length * MOVE_COST + (double)(rounds * padded) * each;
}

static double matrix_cost(const fr_fft_loops *loops, int64_t rows, int64_t columns) {
    return LINE_COST +
           (double)fr_ceil_div(columns, loops->lanes) *
               (group_cost(loops, rows) + (double)rows * MULTIPLY_COST) +
           (double)fr_ceil_div(rows, loops->lanes) * group_cost(loops, columns);
}

static void consider(fr_fft_route *best, int64_t rows, int64_t columns, double cost) {
    if (cost < best->cost) *best = (fr_fft_route){rows, columns, cost, best->group_cost};
}

const fr_fft_route *fr_fft_route_of(const fr_fft_loops *loops, int64_t length) {
    fr_fft_key key = {FR_FFT_ROUTE, loops, length, 0};
    fr_fft_route *route = fr_fft_find_table(key);
    if (route || !(route = fr_fft_add_table(key, sizeof *route))) return route;
    *route = (fr_fft_route){.cost = INFINITY, .group_cost = group_cost(loops, length)};
    int64_t side = (int64_t)sqrt((double)length);
    for (int64_t rows = side; rows > 1; rows--)
        if (length % rows == 0) consider(route, rows, length / rows, matrix_cost(loops, rows, length / rows));
    if (side < 2) return route;

    for (int64_t rows = fr_max(loops->lanes, (int64_t)1 << fr_ceil_log2(side / 2)); rows <= 4 * side;
         rows *= 2) {
        int64_t columns = loops->lanes * cheap_length(fr_ceil_div(2 * length - 1, rows * loops->lanes));
        double sweeps = (double)(rows * columns + 2 * length) / loops->lanes * MOVE_COST;
        consider(route, rows, columns, 2 * matrix_cost(loops, rows, columns) + sweeps);
    }
    return route;
}
