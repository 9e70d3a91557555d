// The language of gradient rules. Every tensor that these helpers return is freed with the
// sw_backprop. After a failure they do nothing and return NULL, so a rule needs no checks.
#ifndef SW_OPS_BACKPROP_H
#define SW_OPS_BACKPROP_H

#include "apply/op.h"
#include "base/heap.h"

struct sw_backprop {
  sw_node *node;
  sw_tensor *grad;  // of the node's result
  bool check_versions;
  sw_status status;
  sw_list pool;             // of sw_tensor *
  sw_tensor **all_at_once;  // for a rule that finds every operand's gradient in one go
};

void sw_backprop_finish(sw_backprop *b);
// Takes a call's status and result.
sw_tensor *sw_pooled(sw_backprop *b, sw_status status, sw_tensor *const *tensor);

// What the op saved of an operand. A number comes as a tensor of rank 0.
sw_tensor *sw_saved(sw_backprop *b, int operand);
sw_tensor *sw_saved_result(sw_backprop *b);
// Of rank 0, so that it does not widen a tensor with dims.
sw_tensor *sw_constant(sw_backprop *b, double value);
// Row-major zeros with the dtype of the gradient, on its device.
sw_tensor *sw_zeros_for(sw_backprop *b, sw_ints shape);

sw_tensor *sw_op1(sw_backprop *b, const char *name, sw_tensor *x);
sw_tensor *sw_op2(sw_backprop *b, const char *name, sw_tensor *x, sw_tensor *y);
sw_tensor *sw_op_with(sw_backprop *b, const char *name, sw_tensor *x, sw_ints ints);
sw_tensor *sw_times(sw_backprop *b, sw_tensor *x, sw_tensor *y);
sw_tensor *sw_choose(sw_backprop *b, sw_tensor *condition, sw_tensor *x, sw_tensor *y);
// `x`, but 0 where `condition` holds.
sw_tensor *sw_zero_where(sw_backprop *b, sw_tensor *condition, sw_tensor *x);
// `x` itself unless it is complex.
sw_tensor *sw_conjugate(sw_backprop *b, sw_tensor *x);

// Sums, expands and casts a rule's answer to the shape and dtype of `target`.
sw_tensor *sw_fit_gradient(sw_backprop *b, sw_tensor *gradient, const sw_array *target);

static inline const sw_layout *sw_operand_layout(const sw_backprop *b, int operand) {
  return &b->node->slots[operand].value.layout;
}

sw_gradient_rule sw_unchanged_gradient, sw_zero_gradient;

#endif
