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

#endif
