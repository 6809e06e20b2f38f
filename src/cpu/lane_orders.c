#include "cpu/lane_orders.h"

uint8_t fr_lane_orders[256][8];

__attribute__((constructor)) static void fill_lane_orders(void) {
    for (int mask = 0; mask < 256; mask++) {
        int next[] = {0, 8 - __builtin_popcount(mask)};
        for (uint8_t lane = 0; lane < 8; lane++) fr_lane_orders[mask][next[mask >> lane & 1]++] = lane;
    }
}
