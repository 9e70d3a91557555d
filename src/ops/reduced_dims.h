// For ops that reduce over a list of dims. Their integers are `keepDim`, then those dims; none
// means all.
#ifndef SW_OPS_REDUCED_DIMS_H
#define SW_OPS_REDUCED_DIMS_H

#include "ops/builder.h"

// Checks the dims, and gives the layout of the result.
sw_status sw_infer_reduced(const sw_call *call, const sw_layout *input, sw_layout *out);
// For a call that has passed that check: the row-major result with every dim kept, and the dims
// that it reduces.
sw_dim_set sw_kept_layout(const sw_call *call, const sw_layout *input, sw_layout *out);
// How many elements go into each result.
int64_t sw_reduced_count(const sw_call *call, const sw_layout *input);

// Reduces `x` by the op `name` over the call's dims, and keeps them.
sw_tensor *sw_over_dims(sw_builder *b, const char *name, sw_tensor *x);
// For a gradient rule: a tensor of the result's shape, with the reduced dims back so that it
// broadcasts to the input.
sw_tensor *sw_with_dims(sw_builder *b, sw_tensor *reduced);

#endif
