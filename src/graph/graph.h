// The autograd graph: passive records of ops.
//
// Views have no nodes. A base tensor and all its views share one variable, which points to the
// base's history; an edge from a view carries the window through which it sees the base. So a
// write through any view replaces one pointer, and every other view follows. (A view gets a node
// only on request, when its own gradient is wanted: see `view_node` in tensor/tensor.h.)
#ifndef SW_GRAPH_GRAPH_H
#define SW_GRAPH_GRAPH_H

#include "storage/array.h"

typedef struct sw_node sw_node;
typedef struct sw_region sw_region;

// Where a view and its base lie in their storage. Neither holds the storage.
typedef struct {
  sw_array base, view;
} sw_window;

// The way that a gradient takes. No target: it is not needed. No window: it is for the whole base.
typedef struct {
  sw_node *target;
  sw_window *window;
} sw_edge;

// An operand or the result of a recorded op.
typedef struct {
  sw_edge edge;
  bool is_tensor;
  bool saved;        // backward reads it, from `value` or else from a rerun of the node's region
  int rerun_index;   // which of that rerun's saves it is
  int64_t version;   // of the storage, when it was saved
  sw_scalar number;  // if it is no tensor
  sw_array value;    // its storage is held only while it is saved here
} sw_slot;

typedef enum {
  SW_NODE_OP,
  SW_NODE_LEAF,       // collects a gradient, in the value of its one operand
  SW_NODE_PASS,       // hands its gradient on unchanged
  SW_NODE_OVERWRITE,  // the first operand is the old base; the second filled `window`
  SW_NODE_GRAFT,      // has no rule; whoever steps through backward gives its gradients
  SW_NODE_UNKNOWN,    // stands for the history of an input to a trace or a rerun
} sw_node_kind;

struct sw_node {
  int references;
  sw_node_kind kind;
  int64_t id;  // rises with each node, so every edge points to a lower one
  const char *name;
  const sw_op *op;
  sw_ints ints;
  sw_window *window;
  sw_region *region;   // the recompute() that it was recorded in
  bool spent;          // backward has freed what it needs
  int64_t reached_by;  // the latest walk of the graph that came here
  bool replaces;       // of a leaf, during backward: its new grad takes the place of the old
  bool collects;       // of a leaf: whether it requires grad now
  sw_device device;    // of a leaf
  sw_node *next_dead;
  int count, slot_count;
  sw_slot slots[];  // `count` operands, then the results
};

// These return NULL as sw_heap_alloc does. The node of an op has its own copy of `ints`.
sw_node *sw_node_new(sw_node_kind kind, const char *name, int count);
sw_node *sw_node_new_op(const char *name, int count, int result_count, sw_ints ints);
// Frees whole chains without recursion.
void sw_node_release(sw_node *node);
// Frees what only backward needed.
void sw_node_spend(sw_node *node);

static inline sw_node *sw_node_retain(sw_node *node) {
  if (node) node->references++;
  return node;
}

static inline sw_slot *sw_node_result(sw_node *node) { return &node->slots[node->count]; }
static inline sw_array *sw_leaf_grad(sw_node *leaf) { return &leaf->slots[0].value; }

// Returns NULL as sw_heap_alloc does.
sw_window *sw_window_new(const sw_array *base, sw_dtype dtype, const sw_layout *layout);

typedef struct {
  int references;
  sw_node *history;   // NULL while the base requires no grad
  sw_node *leaf;      // holds its `grad`, and is also the history of a leaf that requires one
  bool aliases_leaf;  // it has its own history, yet shares bytes with a leaf
  bool overlapping;   // a leaf, or such an alias, in which indices meet
  sw_array base;      // without the storage
} sw_variable;

// Returns NULL as sw_heap_alloc does.
sw_variable *sw_variable_new(const sw_array *base);
void sw_variable_release(sw_variable *variable);

// Whether writing to its bytes would change a leaf that requires grad.
static inline bool sw_variable_guards_leaf(const sw_variable *variable) {
  return variable->history && (variable->history == variable->leaf || variable->aliases_leaf);
}

#endif
