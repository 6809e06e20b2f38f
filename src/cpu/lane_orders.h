/* The shuffles that part eight lanes by a mask. */
#ifndef FR_CPU_LANE_ORDERS_H
#define FR_CPU_LANE_ORDERS_H

#include <stdint.h>

/* For each mask: the lanes whose bits are clear, then those whose bits are set, both ascending. */
extern uint8_t fr_lane_orders[256][8];

#endif
