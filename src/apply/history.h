// Recording calls in the autograd graph.
#ifndef SW_APPLY_HISTORY_H
#define SW_APPLY_HISTORY_H

#include "apply/op.h"

// Gives `view`, a new handle on the first operand's storage, its place in the graph.
sw_status sw_link_view(const sw_call *call, sw_effect effect, sw_tensor *view);
// Gives a tracked view a node of its own, unless it has one.
sw_status sw_need_view_node(sw_tensor *view);
// Gives the first of `results`, which has a storage of its own, its history if it needs one.
sw_status sw_record_fresh(const sw_call *call, sw_tensor *const *results);
// Refuses a write that autograd cannot allow. If the write must be recorded, sets `history` to what
// the base's history will be once it is done.
sw_status sw_prepare_write(const sw_call *call, const sw_array *destination, sw_node **history);
// A variable for `base` whose gradient goes on to the tracked tensor `source`, at the same indices.
sw_status sw_pass_variable(const char *name, const sw_tensor *source, const sw_array *base,
                           sw_variable **out);

#endif
