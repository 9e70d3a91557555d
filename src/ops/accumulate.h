// Adding one span into another, for gradients that meet.
#ifndef SW_OPS_ACCUMULATE_H
#define SW_OPS_ACCUMULATE_H

#include "engine/span.h"

// `total += part`. The two have one shape and share no byte. Where indices of `total` meet, all
// their parts add up. It never allocates or fails.
void sw_accumulate(sw_span total, sw_span part);

#endif
