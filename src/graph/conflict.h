// Describing saved tensors, and the VERSION error for one that has changed.
#ifndef SW_GRAPH_CONFLICT_H
#define SW_GRAPH_CONFLICT_H

#include "graph/graph.h"

// What slot `index` of `node` is to its op: "input", "second operand", "output" and so on.
const char *sw_slot_role(const sw_node *node, int index);
sw_saved_tensor sw_describe_saved(const char *op, int64_t node_id, const char *role,
                                  const sw_array *value, int64_t version);
// Fails with VERSION, and sets sw_last_conflict(), if the version has moved.
sw_status sw_check_saved(const sw_saved_tensor *saved);
// Sets sw_last_conflict() for a VERSION error that has a message of its own.
void sw_set_conflict(const sw_saved_tensor *saved);

#endif
