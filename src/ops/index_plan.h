// Which elements an indexing op reaches. Each way of indexing comes down to one kind of plan.
//
// Some dims of the indexed tensor are taken whole, and the others are picked from by index tensors,
// which broadcast to one shape. The selection has the outer dims, then that shape, then the inner
// dims. For x[:, rows, columns, 1:], dim 0 is outer and the rest of dim 3 is inner.
#ifndef SW_OPS_INDEX_PLAN_H
#define SW_OPS_INDEX_PLAN_H

#include "apply/parameters.h"

// One index tensor or mask.
typedef struct {
  sw_array indices;  // borrowed
  sw_layout dims;    // that it picks from: one for integers, and for a mask as many as it has
  int first_dim;     // where those are in the indexed tensor, for a message
  int64_t count;     // of a mask: how often it holds
} sw_index_term;

typedef struct {
  sw_layout outer, inner;  // the offset of `outer` is where the picks count from
  // The broadcast shape. Its strides are 0, but in gather(), where a pick's own position moves it.
  sw_layout picks;
  sw_index_term terms[SW_MAX_RANK];
  int term_count;
  bool is_size_unknown;  // a mask is a meta tensor, and counts as holding once
  sw_layout selected;    // the shape of the selection, row-major
} sw_index_plan;

// Plans `call` on a tensor that has the shape of its first operand, and the layout `indexed`.
typedef sw_status sw_index_planner(const sw_call *call, const sw_layout *indexed,
                                   sw_index_plan *plan);

sw_index_planner sw_plan_by_parts;    // NumPy's x[...], from the argument "parts"
sw_index_planner sw_plan_by_vector;   // slices of "dim", by the vector "index"
sw_index_planner sw_plan_by_element;  // each element of "index" picks along "dim", as in gather()
sw_index_planner sw_plan_by_mask;     // where "mask" holds, after the two have been broadcast

// How often a bool tensor that has data holds.
int64_t sw_count_true(const sw_array *mask);

#endif
