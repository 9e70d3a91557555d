// Reductions that are a fold and a finish: see kernels/reduce.h.
#include "kernels/reduce.h"

#include "base/error.h"
#include "ops/gradient.h"
#include "ops/reduced_dims.h"
#include "ops/rules.h"
#include "ops/table.h"

static sw_status infer_reduce(const sw_call *call, sw_outcome *outcome) {
  const sw_layout *input = &sw_input(call, 0)->layout;
  const sw_reduction *reduction = call->op->reduction;
  SW_TRY(sw_infer_reduced(call, input, &outcome->layout));
  if (!reduction->fold_for(outcome->dtype)) return sw_refuse_dtype(outcome->dtype);
  outcome->dtype = reduction->result_dtype(outcome->dtype);
  for (int d = input->ndim - 1; d >= 0 && reduction->needs_elements; d--) {
    sw_layout kept;
    if (input->shape[d] > 0 || !(sw_kept_layout(call, input, &kept) >> d & 1)) continue;
    return SW_FAIL(SW_ERR_SHAPE,
                   "dim {} of shape {} is empty, so there is nothing to pick; reduce other dims, "
                   "or check numel first",
                   d, sw_shape_of(input));
  }
  return SW_OK;
}

static void run_reduce(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  (void)outcome;
  const sw_array *input = sw_input(call, 0);
  sw_layout kept;
  sw_dim_set dims = sw_kept_layout(call, &input->layout, &kept);
  sw_kernel_reduce(call->op->reduction, sw_subspan(out, &kept), sw_array_span(input), dims,
                   sw_kernel_workspace());
}

static sw_tensor *sum_gradient(sw_builder *b, int operand) {
  (void)operand;
  return sw_with_dims(b, b->grad);
}

static sw_tensor *mean_gradient(sw_builder *b, int operand) {
  double inputs = (double)sw_layout_numel(sw_operand_layout(b, operand));
  double results = (double)sw_layout_numel(sw_layout_of(b->grad));
  return op_div(b, sw_with_dims(b, b->grad), inputs / results);
}

// The product of the other elements, found without dividing by a zero.
static sw_tensor *prod_gradient(sw_builder *b, int operand) {
  sw_tensor *x = sw_saved(b, operand);
  sw_tensor *is_zero = op_eq(b, x, 0.0);
  sw_tensor *nonzero = op_where(b, is_zero, 1.0, x);
  sw_tensor *others = op_div(b, sw_over_dims(b, "prod", nonzero), nonzero);
  sw_tensor *other_is_zero = op_gt(b, sw_over_dims(b, "sum", is_zero), is_zero);
  return op_mul(b, sw_with_dims(b, b->grad), op_where(b, other_is_zero, 0.0, others));
}

// Ties share the gradient evenly.
static sw_tensor *extreme_gradient(sw_builder *b, int operand) {
  sw_tensor *ties = op_eq(b, sw_saved(b, operand), sw_with_dims(b, sw_saved_result(b)));
  return op_mul(b, op_div(b, sw_with_dims(b, b->grad), sw_over_dims(b, "sum", ties)), ties);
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
