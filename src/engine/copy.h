// The copy engine: moves elements between two layouts of one shape. It never allocates or fails.
#ifndef SW_ENGINE_COPY_H
#define SW_ENGINE_COPY_H

#include "engine/span.h"

// Copies `source` into `destination`, casting if their dtypes differ. The two share no byte,
// though their ranges may interleave. The source may repeat elements (stride 0, windows); the
// destination may only if the indices that meet there all bring the same value.
void sw_engine_copy(sw_span destination, sw_span source);

// The same by a plain loop over the indices: the reference for tests.
void sw_engine_copy_scalar(sw_span destination, sw_span source);

// What sw_engine_copy would do. It reads neither `data`, so it serves meta tensors of any size.
void sw_engine_plan_copy(sw_span destination, sw_span source, sw_copy_plan *plan);

// The storage positions, layouts' offsets included, between which one element moves.
typedef struct {
  int64_t source, destination;
} sw_copy_visit;

// Lists the first `most` elements in the order in which that plan's kernel moves them, each once,
// and returns how many there are. It reads neither `data`. Each layout's bytes fit an int64.
int64_t sw_engine_copy_order(sw_span destination, sw_span source, sw_copy_visit *visits,
                             int64_t most);

#endif
