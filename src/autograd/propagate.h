// Carrying a gradient from a tensor back to the leaves. Nothing that outlives the pass changes.
#ifndef SW_AUTOGRAD_PROPAGATE_H
#define SW_AUTOGRAD_PROPAGATE_H

#include "autograd/subgraph.h"

typedef struct {
  sw_subgraph subgraph;
  sw_array *accumulators;  // by the subgraph's index; at the end, only leaves have one
  bool check_versions;
} sw_pass;

// `gradient` may be NULL for a tensor with one element. After success, release the pass.
sw_status sw_propagate(sw_tensor *tensor, sw_tensor *gradient, bool check_versions, sw_pass *pass);
void sw_pass_release(sw_pass *pass);

#endif
