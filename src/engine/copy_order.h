#ifndef SW_ENGINE_COPY_ORDER_H
#define SW_ENGINE_COPY_ORDER_H

#include "engine/copy.h"
#include "engine/schedule.h"

// Lists the first `most` items that a schedule moves, each once, and returns how many there are.
// Positions count items from each operand's `data`.
int64_t sw_list_visits(const sw_schedule *schedule, int64_t item_size, sw_copy_visit *visits,
                       int64_t most);

#endif
