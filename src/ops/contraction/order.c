/* Chooses the order of a contraction by the number of multiplications. A greedy order comes first, and a
 * search over all orders follows if there are few terms and the work to be saved could repay it. */
#include <math.h>

#include "base/memory.h"
#include "ops/contraction/term.h"

enum {
    WINDOW = 32,        /* terms among which the greedy order looks, which keeps its time linear */
    MOST_SEARCHED = 12, /* terms; the search tries 3^count splits */
    SPLIT_COST = 64,    /* multiplications that take as long as trying one */
};

/* Gives the multiplications. It takes pairs that share a label first, and of those the one that frees the
 * most memory. */
static double order_greedily(const fr_contraction *c, fr_label_set *sets, int count, fr_label_set output,
                             int (*steps)[2]) {
    int window[WINDOW], open = 0, waiting = 0, holders[FR_LABELS] = {0};
    for (int term = 0; term < count; term++)
        for (fr_label_set rest = sets[term]; rest; rest &= rest - 1) holders[__builtin_ctzll(rest)]++;
    double total = 0, sizes[WINDOW];
    for (int step = 0; step < count - 1; step++) {
        while (open < WINDOW && waiting < count) window[open++] = waiting++;
        fr_label_set last_pair = 0; /* labels that are summed when their two holders meet */
        for (int label = 0; label < FR_LABELS; label++)
            if (holders[label] == 2) last_pair |= fr_label_bit(label) & ~output;
        for (int i = 0; i < open; i++) sizes[i] = fr_volume(c, sets[window[i]]);
        int first = 0, second = 1;
        double least = INFINITY;
        bool linked = false;
        for (int i = 0; i < open; i++)
            for (int j = i + 1; j < open; j++) {
                fr_label_set a = sets[window[i]], b = sets[window[j]];
                bool shares = a & b || !a || !b;
                if (linked && !shares) continue;
                double growth = fr_volume(c, (a | b) & ~(a & b & last_pair)) - sizes[i] - sizes[j];
                if (growth >= least && shares == linked) continue;
                first = i, second = j, least = growth, linked = shares;
            }
        fr_label_set a = sets[steps[step][0] = window[first]], b = sets[steps[step][1] = window[second]];
        total += fr_volume(c, a | b);
        sets[count + step] = (a | b) & ~(a & b & last_pair);
        for (fr_label_set rest = a & b; rest; rest &= rest - 1) holders[__builtin_ctzll(rest)]--;
        window[first] = count + step;
        window[second] = window[--open];
    }
    return total;
}

/* The best way to multiply a subset of the terms. */
typedef struct {
    fr_label_set held, kept;
    double cost;
    unsigned part; /* the terms of one factor in its last step */
} subset;

static void search(const fr_contraction *c, subset *subsets, const fr_label_set *sets, int count,
                   fr_label_set output) {
    unsigned all = (1u << count) - 1;
    subsets[0].held = 0;
    for (unsigned set = 1; set <= all; set++)
        subsets[set] = (subset){subsets[set & (set - 1)].held | sets[__builtin_ctz(set)], .cost = 0};
    for (unsigned set = 1; set <= all; set++) {
        subset *best = &subsets[set];
        best->kept = best->held & (output | subsets[all ^ set].held);
        unsigned rest = set & (set - 1); /* leaving out the first term meets each split once */
        for (unsigned part = rest; part; part = (part - 1) & rest) {
            const subset *a = &subsets[part], *b = &subsets[set ^ part];
            if (best->part && a->cost + b->cost >= best->cost) continue;
            double cost = a->cost + b->cost + fr_volume(c, a->kept | b->kept);
            if (!best->part || cost < best->cost) best->cost = cost, best->part = part;
        }
    }
}

bool fr_order_terms(const fr_contraction *c, fr_label_set *sets, int count, fr_label_set output,
                    int (*steps)[2]) {
    double greedy = order_greedily(c, sets, count, output, steps);
    if (count < 3 || count > MOST_SEARCHED || greedy < SPLIT_COST * pow(3, count)) return true;
    subset *subsets = fr_malloc(sizeof *subsets << count);
    if (!subsets) return false;
    search(c, subsets, sets, count, output);
    /* Steps are numbered from the last one back, each before its factors. */
    unsigned products[MOST_SEARCHED] = {0};
    int next = count - 2;
    products[next] = (1u << count) - 1;
    for (int step = count - 2; step >= 0; step--) {
        const subset *product = &subsets[products[step]];
        sets[count + step] = product->kept;
        for (int side = 0; side < 2; side++) {
            unsigned factor = side ? product->part : products[step] ^ product->part;
            if (subsets[factor].part) products[--next] = factor;
            steps[step][side] = subsets[factor].part ? count + next : __builtin_ctz(factor);
        }
    }
    fr_free(subsets);
    return true;
}
