// What a gradient rule has beside the formulas of ops/builder.h: the tensors that its op saved.
#ifndef SW_OPS_GRADIENT_H
#define SW_OPS_GRADIENT_H

#include "ops/builder.h"

// Outside the elementwise and matmul families, a rule never meets a half type: `b->grad` and the
// saved tensors are then float32, and so is every sum that it takes.

// What the op saved of an operand. A number comes as a tensor of rank 0.
sw_tensor *sw_saved(sw_builder *b, int operand);
sw_tensor *sw_saved_result(sw_builder *b);
// The op's second result.
sw_tensor *sw_saved_indices(sw_builder *b);
// The argument of a parameter that is a number. Numbers are always kept.
double sw_saved_number(const sw_builder *b, const char *name);

// The layout that an operand had, whether or not it was saved.
static inline const sw_layout *sw_operand_layout(const sw_builder *b, int operand) {
  return &b->node->slots[operand].value.layout;
}

// Row-major zeros with the dtype of the gradient, on its device.
sw_tensor *sw_zeros_for(sw_builder *b, sw_ints shape);
// These let a rule that touches a few elements of a large operand cost only those few.
// What to add the operand's gradient into, and return: its sum so far if that can be taken over,
// and else zeros.
sw_tensor *sw_running_sum(sw_builder *b, int operand);
// `b->grad` itself if nothing else sees its bytes, and else a copy. It may be written to, so read
// all that is needed of `b->grad` first.
sw_tensor *sw_writable_grad(sw_builder *b);

// `x` itself unless it is complex.
sw_tensor *sw_conjugate(sw_builder *b, sw_tensor *x);
// Sums, expands and casts a rule's answer to the shape and dtype of `target`.
sw_tensor *sw_fit_gradient(sw_builder *b, sw_tensor *gradient, const sw_array *target);

sw_gradient_rule sw_unchanged_gradient, sw_zero_gradient;

#endif
