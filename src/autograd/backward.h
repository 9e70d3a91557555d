// The last step of backward.
#ifndef SW_AUTOGRAD_BACKWARD_H
#define SW_AUTOGRAD_BACKWARD_H

#include "graph/graph.h"

// Moves what the accumulator holds into the leaf's `grad`, if the leaf still requires one.
sw_status sw_collect_gradient(sw_node *leaf, sw_array *accumulator);

#endif
