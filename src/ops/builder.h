// Writing a formula over other ops, for a composite op or a gradient rule:
//
//   return op_mul(b, b->grad, op_cos(b, sw_saved(b, 0)));
//
// The builder owns every tensor that comes back, and frees them all at its end. After a failure the
// helpers do nothing and return NULL, so a formula needs no checks until it looks inside a tensor.
#ifndef SW_OPS_BUILDER_H
#define SW_OPS_BUILDER_H

#include "apply/parameters.h"
#include "base/heap.h"

struct sw_builder {
  // The call that is being composed or differentiated. In a gradient rule it has no operands.
  const sw_call *call;
  sw_status status;
  sw_list owned;  // of sw_tensor *

  // A composite op with several results returns the first, and puts the others here.
  sw_tensor *results[SW_MAX_RESULTS];

  // These are for a gradient rule; see ops/gradient.h.
  sw_node *node;
  sw_tensor *grad;  // of the node's result
  sw_array *sum;    // of the operand's gradients so far, or NULL if it is a view
  bool check_versions;
  bool widens;   // `grad` and what was saved come as float32 in place of a half type
  void *shared;  // a heap block in which a rule keeps work from one operand to the next
};

// The fields of a row that is written over other ops. A trace records it as one step. Its parts
// record their own gradients, unless the row has a rule, which then stands for them all.
#define SW_COMPOSITE(COMPOSE) .compose = (COMPOSE), .perform = sw_perform_composite
sw_status sw_perform_composite(const sw_call *call, sw_tensor **out);

void sw_builder_finish(sw_builder *b);
// Takes over the status and the result of a call.
sw_tensor *sw_adopt(sw_builder *b, sw_status status, sw_tensor *const *tensor);
// Notes a status, and returns whether all is still well.
static inline bool sw_builder_try(sw_builder *b, sw_status status) {
  if (b->status == SW_OK) b->status = status;
  return b->status == SW_OK;
}
// Returns from a formula if `CALL`, or anything before it, has failed.
#define SW_BUILD_TRY(b, CALL) \
  if ((b)->status != SW_OK || !sw_builder_try(b, CALL)) return NULL

// Runs a row, which need not be in the table. A write gives its first operand. `others` gets the
// further results of an op with several, and may be NULL.
sw_tensor *sw_build_call(sw_builder *b, sw_call call, sw_tensor **others);
// Runs an op of the table, on arguments that are laid out as for sw_apply().
sw_tensor *sw_build(sw_builder *b, const char *name, const sw_operand *operands, int count,
                    sw_ints ints);
// The same for an op with one result, on arguments by name, as for sw_invoke().
sw_tensor *sw_build_by_name(sw_builder *b, const char *name, sw_arguments arguments);

// New tensors, on the device of the call or of its gradient.
sw_tensor *sw_build_full(sw_builder *b, sw_ints shape, sw_dtype dtype, double value);
sw_tensor *sw_build_empty(sw_builder *b, sw_ints shape, sw_dtype dtype);
sw_tensor *sw_build_arange(sw_builder *b, int64_t count);  // of int64
// A float64 or complex128 of rank 0, so that it does not widen a floating tensor with dims.
sw_tensor *sw_build_number(sw_builder *b, const sw_scalar *number);

// `x` as float32 if it is of a half type, else as it is. NULL stays NULL.
sw_tensor *sw_widened(sw_builder *b, sw_tensor *x);
// `x` or a copy, with row-major strides on its dims of size 1 too.
sw_tensor *sw_row_major(sw_builder *b, sw_tensor *x);
// Sorts the last dim upwards. `indices` may be NULL.
sw_tensor *sw_build_sort(sw_builder *b, sw_tensor *x, sw_tensor **indices);

static inline sw_operand sw_tensor_operand(sw_tensor *tensor) { return SW_TENSOR(tensor); }
static inline sw_operand sw_float_operand(double value) { return SW_NUMBER(SW_FLOAT(value)); }
static inline sw_operand sw_int_operand(int64_t value) { return SW_NUMBER(SW_INT(value)); }
// A tensor, a double or an integer as an operand.
// clang-format off
#define SW_OPERAND(x) _Generic((x), \
    sw_tensor *: sw_tensor_operand, double: sw_float_operand, default: sw_int_operand)(x)
// clang-format on

static inline sw_tensor *sw_build_unary(sw_builder *b, const char *name, sw_tensor *x,
                                        sw_ints ints) {
  return sw_build(b, name, &SW_TENSOR(x), 1, ints);
}

sw_tensor *sw_build_binary(sw_builder *b, const char *name, sw_tensor *x, sw_operand y);
sw_tensor *sw_build_reduction(sw_builder *b, const char *name, sw_tensor *x, sw_ints dims,
                              bool keep_dim);

// The ops that formulas are mostly made of. A `y` or a `z` is a tensor or a number.
#define op_neg(b, x) sw_build_unary(b, "neg", x, SW_NO_INTS)
#define op_abs(b, x) sw_build_unary(b, "abs", x, SW_NO_INTS)
#define op_sign(b, x) sw_build_unary(b, "sign", x, SW_NO_INTS)
#define op_exp(b, x) sw_build_unary(b, "exp", x, SW_NO_INTS)
#define op_log(b, x) sw_build_unary(b, "log", x, SW_NO_INTS)
#define op_sqrt(b, x) sw_build_unary(b, "sqrt", x, SW_NO_INTS)
#define op_sin(b, x) sw_build_unary(b, "sin", x, SW_NO_INTS)
#define op_cos(b, x) sw_build_unary(b, "cos", x, SW_NO_INTS)
#define op_clone(b, x) sw_build_unary(b, "clone", x, SW_NO_INTS)
#define op_contiguous(b, x) sw_build_unary(b, "contiguous", x, SW_NO_INTS)
#define op_detach(b, x) sw_build_unary(b, "detach", x, SW_NO_INTS)

#define op_add(b, x, y) sw_build_binary(b, "add", x, SW_OPERAND(y))
#define op_sub(b, x, y) sw_build_binary(b, "sub", x, SW_OPERAND(y))
#define op_mul(b, x, y) sw_build_binary(b, "mul", x, SW_OPERAND(y))
#define op_div(b, x, y) sw_build_binary(b, "div", x, SW_OPERAND(y))
#define op_floor_divide(b, x, y) sw_build_binary(b, "floorDivide", x, SW_OPERAND(y))
#define op_pow(b, x, y) sw_build_binary(b, "pow", x, SW_OPERAND(y))
#define op_eq(b, x, y) sw_build_binary(b, "eq", x, SW_OPERAND(y))
#define op_ne(b, x, y) sw_build_binary(b, "ne", x, SW_OPERAND(y))
#define op_lt(b, x, y) sw_build_binary(b, "lt", x, SW_OPERAND(y))
#define op_le(b, x, y) sw_build_binary(b, "le", x, SW_OPERAND(y))
#define op_gt(b, x, y) sw_build_binary(b, "gt", x, SW_OPERAND(y))
#define op_ge(b, x, y) sw_build_binary(b, "ge", x, SW_OPERAND(y))
#define op_and(b, x, y) sw_build_binary(b, "logicalAnd", x, SW_OPERAND(y))
#define op_or(b, x, y) sw_build_binary(b, "logicalOr", x, SW_OPERAND(y))
#define op_matmul(b, x, y) sw_build_binary(b, "matmul", x, SW_TENSOR(y))
#define op_where(b, condition, y, z)                                                          \
  sw_build(b, "where", (sw_operand[]){SW_TENSOR(condition), SW_OPERAND(y), SW_OPERAND(z)}, 3, \
           SW_NO_INTS)

#define op_one_minus(b, x) op_sub(b, sw_build_number(b, &SW_FLOAT(1)), x)

// These write to `x`, so it must be the formula's own.
#define op_add_(b, x, y) sw_build_binary(b, "add_", x, SW_OPERAND(y))
#define op_sub_(b, x, y) sw_build_binary(b, "sub_", x, SW_OPERAND(y))
#define op_mul_(b, x, y) sw_build_binary(b, "mul_", x, SW_OPERAND(y))
#define op_scatter_(b, x, dim, index, source)                                                    \
  sw_build(b, "scatter_", (sw_operand[]){SW_TENSOR(x), SW_TENSOR(index), SW_OPERAND(source)}, 3, \
           SW_INTS(dim))

#define op_to(b, x, dtype) sw_build_unary(b, "to", x, SW_INTS(dtype, -1, false))
#define op_reshape(b, x, shape) sw_build_unary(b, "reshape", x, shape)
#define op_expand(b, x, shape) sw_build_unary(b, "expand", x, shape)
#define op_permute(b, x, dims) sw_build_unary(b, "permute", x, dims)
#define op_squeeze(b, x, dims) sw_build_unary(b, "squeeze", x, dims)
#define op_unsqueeze(b, x, dim) sw_build_unary(b, "unsqueeze", x, SW_INTS(dim))
#define op_flip(b, x, dim) sw_build_unary(b, "flip", x, SW_INTS(dim))
#define op_cumsum(b, x, dim) sw_build_unary(b, "cumsum", x, SW_INTS(dim))
#define op_transpose(b, x, dim0, dim1) sw_build_unary(b, "transpose", x, SW_INTS(dim0, dim1))
#define op_movedim(b, x, from, to) sw_build_unary(b, "movedim", x, SW_INTS(1, from, to))
#define op_flatten(b, x, start, end) sw_build_unary(b, "flatten", x, SW_INTS(start, end))
#define op_select(b, x, dim, index) sw_build_unary(b, "select", x, SW_INTS(dim, index))
#define op_narrow(b, x, dim, start, length) \
  sw_build_unary(b, "narrow", x, SW_INTS(dim, start, length))
#define op_gather(b, x, dim, index) \
  sw_build(b, "gather", (sw_operand[]){SW_TENSOR(x), SW_TENSOR(index)}, 2, SW_INTS(dim))
#define op_sum(b, x, dims, keep_dim) sw_build_reduction(b, "sum", x, dims, keep_dim)

#endif
