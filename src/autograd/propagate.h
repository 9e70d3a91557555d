// Carrying a gradient from a tensor back to the leaves. Nothing that outlives the pass changes.
#ifndef SW_AUTOGRAD_PROPAGATE_H
#define SW_AUTOGRAD_PROPAGATE_H

#include "apply/op.h"
#include "autograd/subgraph.h"

typedef struct {
  sw_subgraph subgraph;
  sw_array *accumulators;  // by the subgraph's index; at the end, only leaves have one
  bool check_versions;
  sw_region *rerun;  // the recompute() whose saved tensors it has made again
} sw_pass;

// `gradient` may be NULL for a tensor with one element. After success, release the pass.
sw_status sw_propagate(sw_tensor *tensor, sw_tensor *gradient, bool check_versions, sw_pass *pass);
void sw_pass_release(sw_pass *pass);

// ---- The parts of sw_propagate() ----

// Finds the subgraph, and gives its root the gradient. After success, release the pass.
sw_status sw_pass_begin(sw_tensor *tensor, sw_tensor *gradient, sw_pass *pass);
// These fail if the node's rule cannot run, and if anything saved has been written to since.
sw_status sw_check_runnable(const sw_node *node);
sw_status sw_check_versions(const sw_subgraph *subgraph);
// Passes one node's gradient on to the nodes of its operands. Call it in sw_suspend_mode().
sw_status sw_pass_visit(sw_pass *pass, int index);
// Adds `gradient`, fitted to `operand`, to the accumulator at the far end of `edge`.
void sw_pass_send(sw_pass *pass, sw_builder *b, const sw_edge *edge, const sw_array *operand,
                  sw_tensor *gradient);

#endif
