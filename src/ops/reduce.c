// Reductions. Their integers are whether to keep the dims, then the dims; none means all.
#include "kernels/reduce.h"

#include "base/error.h"
#include "ops/gradient.h"
#include "ops/rules.h"
#include "ops/table.h"

static sw_status reduced_dims(sw_ints ints, int ndim, sw_dim_set *out) {
  sw_dim_set all = (1U << ndim) - 1;
  SW_TRY(sw_wrap_dims((sw_ints){ints.values + 1, ints.count - 1}, ndim, out));
  *out = ints.count > 1 ? *out & all : all;
  return SW_OK;
}

// The row-major result with every dim kept. Returns the reduced dims of an inferred call.
static sw_dim_set kept_layout(const sw_layout *input, sw_ints ints, sw_layout *out) {
  sw_dim_set dims = 0;
  (void)reduced_dims(ints, input->ndim, &dims);
  sw_layout_assign(out, input);
  for (int d = 0; d < out->ndim; d++) {
    if (dims >> d & 1) out->shape[d] = 1;
  }
  sw_layout_make_row_major(out);
  return dims;
}

static sw_status infer_reduce(const sw_call *call, sw_outcome *outcome) {
  const sw_layout *input = &sw_input(call, 0)->layout;
  const sw_reduction *reduction = call->op->reduction;
  sw_dim_set dims;
  SW_TRY(reduced_dims(call->ints, input->ndim, &dims));
  if (!reduction->fold_for(outcome->dtype)) return sw_refuse_dtype(outcome->dtype);
  outcome->dtype = reduction->result_dtype(outcome->dtype);
  kept_layout(input, call->ints, &outcome->layout);
  for (int d = input->ndim - 1; d >= 0; d--) {
    if (!(dims >> d & 1)) continue;
    if (reduction->needs_elements && input->shape[d] == 0) {
      return SW_FAIL(SW_ERR_SHAPE,
                     "dim {} of shape {} is empty, so there is nothing to pick; reduce other dims, "
                     "or check numel first",
                     d, sw_shape_of(input));
    }
    if (call->ints.values[0] == 0) sw_layout_remove_dim(&outcome->layout, d);
  }
  return SW_OK;
}

static void run_reduce(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  (void)outcome;
  const sw_array *input = sw_input(call, 0);
  sw_layout kept;
  sw_dim_set dims = kept_layout(&input->layout, call->ints, &kept);
  sw_kernel_reduce(call->op->reduction, sw_subspan(out, &kept), sw_array_span(input), dims,
                   sw_kernel_workspace());
}

// A tensor of the result's shape, with the reduced dims back so that it broadcasts to the input.
static sw_tensor *with_dims(sw_builder *b, sw_tensor *reduced) {
  sw_layout kept;
  kept_layout(sw_operand_layout(b, 0), b->call->ints, &kept);
  return op_reshape(b, reduced, sw_shape_of(&kept));
}

// Reduces `x` over the node's dims, and keeps them.
static sw_tensor *over_dims(sw_builder *b, const char *name, sw_tensor *x) {
  return sw_build_reduction(b, name, x, sw_ints_argument(b->call, "dims"), true);
}

static sw_tensor *sum_gradient(sw_builder *b, int operand) {
  (void)operand;
  return with_dims(b, b->grad);
}

static sw_tensor *mean_gradient(sw_builder *b, int operand) {
  double inputs = (double)sw_layout_numel(sw_operand_layout(b, operand));
  double results = (double)sw_layout_numel(sw_layout_of(b->grad));
  return op_div(b, with_dims(b, b->grad), inputs / results);
}

// The product of the other elements, found without dividing by a zero.
static sw_tensor *prod_gradient(sw_builder *b, int operand) {
  sw_tensor *x = sw_saved(b, operand);
  sw_tensor *is_zero = op_eq(b, x, 0.0);
  sw_tensor *nonzero = op_where(b, is_zero, 1.0, x);
  sw_tensor *others = op_div(b, over_dims(b, "prod", nonzero), nonzero);
  sw_tensor *other_is_zero = op_gt(b, over_dims(b, "sum", is_zero), is_zero);
  return op_mul(b, with_dims(b, b->grad), op_where(b, other_is_zero, 0.0, others));
}

// Ties share the gradient evenly.
static sw_tensor *extreme_gradient(sw_builder *b, int operand) {
  sw_tensor *ties = op_eq(b, sw_saved(b, operand), with_dims(b, sw_saved_result(b)));
  return op_mul(b, op_div(b, with_dims(b, b->grad), over_dims(b, "sum", ties)), ties);
}

static const sw_parameter parameters[] = {SW_SELF, SW_REDUCED_DIMS, SW_KEEP_DIM, {0}};

#define REDUCE(NAME, REDUCTION, SAVES, RULE)                                                      \
  {                                                                                               \
    NAME, .parameters = parameters, .family = SW_FAMILY_REDUCE, .saves = {(SAVES)},               \
          .infer = infer_reduce, .run = run_reduce, .gradient = (RULE), .reduction = &(REDUCTION) \
  }

const sw_op sw_reduce_ops[] = {
    REDUCE("sum", sw_reduction_sum, 0, sum_gradient),
    REDUCE("mean", sw_reduction_mean, 0, mean_gradient),
    REDUCE("prod", sw_reduction_prod, SW_SAVES_0 | SW_SAVES_RESULT, prod_gradient),
    REDUCE("amax", sw_reduction_amax, SW_SAVES_0 | SW_SAVES_RESULT, extreme_gradient),
    REDUCE("amin", sw_reduction_amin, SW_SAVES_0 | SW_SAVES_RESULT, extreme_gradient),
    REDUCE("argmax", sw_reduction_argmax, 0, NULL),
    REDUCE("argmin", sw_reduction_argmin, 0, NULL),
    REDUCE("any", sw_reduction_any, 0, NULL),
    REDUCE("all", sw_reduction_all, 0, NULL),
    {0},
};
