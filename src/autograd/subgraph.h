// The part of the graph that a tensor depends on.
#ifndef SW_AUTOGRAD_SUBGRAPH_H
#define SW_AUTOGRAD_SUBGRAPH_H

#include "tensor/tensor.h"

// Latest first, which puts each node before all that it points to.
typedef struct {
  sw_node *root;
  sw_node **nodes;
  int count;
} sw_subgraph;

// Fails with AUTOGRAD unless the tensor requires grad. The subgraph keeps the graph alive.
sw_status sw_subgraph_of(const sw_tensor *tensor, sw_subgraph *subgraph);
void sw_subgraph_release(sw_subgraph *subgraph);
// Where one of its nodes is.
int sw_subgraph_index(const sw_subgraph *subgraph, const sw_node *node);
// One node alone. It borrows from `subgraph`.
static inline sw_subgraph sw_subgraph_node(const sw_subgraph *subgraph, int index) {
  return (sw_subgraph){subgraph->nodes[index], &subgraph->nodes[index], 1};
}

// Calls `visit` for each saved tensor that the graph holds, until one fails.
sw_status sw_subgraph_saved(const sw_subgraph *subgraph,
                            sw_status (*visit)(void *, const sw_saved_tensor *), void *context);

#endif
