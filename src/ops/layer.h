// What the layers and losses of stridewise/nn share. Like the builder's own helpers, those that
// take a builder do nothing after a failure.
#ifndef SW_OPS_LAYER_H
#define SW_OPS_LAYER_H

#include "base/error.h"
#include "ops/gradient.h"

// A row of stridewise/nn. What follows COMPOSE are more fields of sw_op.
#define SW_LAYER(NAME, PARAMETERS, COMPOSE, ...) \
  { NAME, .parameters = (PARAMETERS), .family = SW_FAMILY_NN, SW_COMPOSITE(COMPOSE), __VA_ARGS__ }
#define SW_TENSOR_PARAMETER(NAME) SW_PARAMETER(TENSOR, NAME)
#define SW_OPTIONAL_TENSOR(NAME) SW_PARAMETER(TENSOR, NAME, .optional = true)
#define SW_TENSOR_OPTION(NAME) SW_OPTION(TENSOR, NAME, .optional = true)

// Returns from a formula with an error, worded as for SW_FAIL.
#define SW_BUILD_FAIL(b, ...) (sw_builder_try(b, SW_FAIL(__VA_ARGS__)), (sw_tensor *)NULL)

static inline void *sw_elements_of(const sw_tensor *x) { return sw_array_span(&x->array).data; }
static inline sw_ints sw_shape_of_tensor(const sw_tensor *x) {
  return sw_shape_of(sw_layout_of(x));
}

// These check the operand called `name`, and pass one that was left out.
sw_status sw_check_floating(const sw_call *call, const char *name);
// It must compute in the same dtype as the first operand, so the half types mix with float32.
sw_status sw_check_precision(const sw_call *call, const char *name);
// That, and it must have this shape.
sw_status sw_check_weights(const sw_call *call, const char *name, sw_ints shape);
// The number called `name` must be from `low` to `high`.
sw_status sw_check_between(const sw_call *call, const char *name, double low, double high);

// Whether all is well so far and `x` is no meta tensor, so that a kernel may use its bytes.
bool sw_has_bytes(const sw_builder *b, const sw_tensor *x);
// Finds the least and the greatest element. Returns false if there is none to read.
bool sw_find_range(sw_builder *b, sw_tensor *x, sw_scalar *least, sw_scalar *greatest);
// Fails with INDEX unless every element is from 0 to count - 1. `what` names one, for the message.
bool sw_check_indices(sw_builder *b, sw_tensor *indices, int64_t count, const char *what);

// As sw_widened(), and row-major.
sw_tensor *sw_widened_dense(sw_builder *b, sw_tensor *x);
// In a gradient rule: a saved operand by its name, or NULL if it was left out.
sw_tensor *sw_saved_argument(sw_builder *b, const char *name);
// In a gradient rule: `size` bytes that start as zeros and last from one operand to the next, or
// NULL.
void *sw_shared_work(sw_builder *b, size_t size);

#define op_copy_(b, x, y) sw_build_binary(b, "copy_", x, SW_OPERAND(y))
#define op_maximum(b, x, y) sw_build_binary(b, "maximum", x, SW_OPERAND(y))
#define op_mean(b, x, dims, keep_dim) sw_build_reduction(b, "mean", x, dims, keep_dim)
#define op_amax(b, x, dims, keep_dim) sw_build_reduction(b, "amax", x, dims, keep_dim)
#define op_to_dense(b, x, dtype) sw_build_unary(b, "to", x, SW_INTS(dtype, -1, true))

// An op such as "gather" or "indexAdd_": along a dim, on the operands that follow.
#define op_along(b, name, dim, ...)              \
  sw_build(b, name, (sw_operand[]){__VA_ARGS__}, \
           sizeof((sw_operand[]){__VA_ARGS__}) / sizeof(sw_operand), SW_INTS(dim))

#endif
