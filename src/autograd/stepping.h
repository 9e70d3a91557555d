// Backward a node at a time, for callers that look at gradients on their way, or change them.
// An `index` is a node's place in the subgraph of the pass.
#ifndef SW_AUTOGRAD_STEPPING_H
#define SW_AUTOGRAD_STEPPING_H

#include "autograd/propagate.h"

// The node that now receives the tensor's gradient. A view is given one.
sw_status sw_node_id(sw_tensor *tensor, int64_t *id);
// A handle on the bytes of `value`, whose node leads to `inputs` and has no rule.
sw_status sw_graft(sw_tensor *value, sw_tensor *const *inputs, int count, sw_tensor **out);

sw_status sw_step_open(sw_tensor *tensor, sw_tensor *gradient, sw_pass **out);
void sw_step_close(sw_pass *pass);
// What has reached the node so far, or NULL. Other gradients may share its bytes.
sw_status sw_step_gradient(sw_pass *pass, int index, sw_tensor **out);
// `gradient` may be NULL.
sw_status sw_step_replace(sw_pass *pass, int index, sw_tensor *gradient);
// Adds to the gradient of one of the node's operands, which must have an edge.
sw_status sw_step_send(sw_pass *pass, int index, int operand, sw_tensor *gradient);
// Runs the node's rule, or adds to a leaf's `grad`.
sw_status sw_step_run(sw_pass *pass, int index, bool check_versions);

#endif
