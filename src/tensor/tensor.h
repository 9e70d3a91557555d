// A tensor handle: an array, and its place in the autograd graph.
#ifndef SW_TENSOR_TENSOR_H
#define SW_TENSOR_TENSOR_H

#include "graph/graph.h"

struct sw_tensor {
  sw_array array;
  int references;
  sw_variable *variable;  // shared with its base and views; made when first needed
  const char *view_op;    // the op that made this view; NULL for a base
  // A view may have a node, through which its gradient and those of its own views then pass. That
  // holds until a write moves the base's history on from `view_history`.
  sw_node *view_node;
  const sw_node *view_history;
  bool muted;  // a view taken under noGrad of a base that requires grad
  bool held;   // a program owns it, and no caller does
  bool kept;   // it was made inside a recording, and outlives that
  // The recording in which the handle stands for a value, and which value.
  int64_t recording;
  int value;
};

// A handle outside the graph. It becomes one more user of `storage`.
sw_status sw_tensor_new(sw_storage *storage, sw_dtype dtype, const sw_layout *layout,
                        sw_tensor **out);
// The same for a new, uninitialised storage that `layout` fills.
sw_status sw_tensor_allocate(sw_dtype dtype, const sw_layout *layout, sw_device device,
                             sw_tensor **out);
int64_t sw_tensor_count(void);

static inline sw_status sw_tensor_wrap(const sw_array *array, sw_tensor **out) {
  return sw_tensor_new(array->storage, array->dtype, &array->layout, out);
}

static inline const sw_layout *sw_layout_of(const sw_tensor *tensor) {
  return &tensor->array.layout;
}

static inline bool sw_is_tracked(const sw_tensor *tensor) {
  return tensor->variable && tensor->variable->history && !tensor->muted;
}

static inline bool sw_has_view_node(const sw_tensor *tensor) {
  return tensor->view_node && tensor->view_history == tensor->variable->history;
}

sw_status sw_tensor_need_variable(sw_tensor *tensor);
// Gives `tensor` the place that `other` has in the graph. `other` must have its variable already,
// if its dtype can have a gradient.
void sw_tensor_join(sw_tensor *tensor, const sw_tensor *other);
// Makes `tensor` the base of `variable`, and takes over that reference.
void sw_tensor_rebase(sw_tensor *tensor, sw_variable *variable);
// Takes over the reference to `node`, which may be NULL.
void sw_tensor_set_view_node(sw_tensor *view, sw_node *node);
// The edge to a tracked tensor, or to `layout` in its storage if that is not NULL.
sw_status sw_tensor_edge(const sw_tensor *tensor, const sw_layout *layout, sw_edge *out);
// The recorded op that made the tensor, or NULL for a leaf.
const char *sw_tensor_maker(const sw_tensor *tensor);
// The node that holds the tensor's `grad`, if it has one.
sw_node *sw_tensor_leaf(const sw_tensor *tensor);
// Makes that node. A view of a base that requires no grad becomes a base of its own.
sw_status sw_tensor_need_leaf(sw_tensor *tensor);
// Makes a new handle require grad, with a history that backward cannot enter.
sw_status sw_tensor_assume_history(sw_tensor *tensor);

// Fails with NO_DATA on a meta tensor, and tells a running recompute() of the read.
sw_status sw_tensor_begin_read(const sw_tensor *tensor);

#endif
