// einops' rearrange, repeat and reduce, in the steps that layout/einops.h plans.
#include <string.h>

#include "layout/einops.h"
#include "ops/builder.h"
#include "ops/table.h"

static sw_status plan_call(const sw_call *call, sw_einops_kind kind, sw_einops_plan *plan) {
  char pattern[SW_MAX_INTS + 1];
  char sizes[SW_MAX_INTS + 1];
  return sw_plan_einops(kind, sw_text_argument(call, "pattern", pattern),
                        sw_text_argument(call, "sizes", sizes),
                        sw_shape_of(&sw_input(call, 0)->layout), plan);
}

// A step with nothing to do is left out, so that a plain permutation has the strides of permute().
static sw_tensor *change_shape(sw_builder *b, const char *op, sw_tensor *x, sw_ints shape) {
  if (!x || sw_same_ints(sw_shape_of(sw_layout_of(x)), shape)) return x;
  return sw_build_unary(b, op, x, shape);
}

// A view with one dim for each axis, in the order of the result.
static sw_tensor *ordered_axes(sw_builder *b, const sw_einops_plan *plan) {
  int count = plan->axis_count;
  sw_tensor *x =
      change_shape(b, "view", b->call->operands[0].tensor, (sw_ints){plan->split, count});
  bool in_order = true;
  for (int i = 0; i < count; i++) in_order &= plan->permutation[i] == i;
  if (!in_order) x = op_permute(b, x, ((sw_ints){plan->permutation, count}));
  return change_shape(b, "expand", x, (sw_ints){plan->sizes, count});
}

static sw_tensor *rearrange(sw_builder *b) {
  sw_einops_plan plan;
  SW_BUILD_TRY(b, plan_call(b->call, SW_EINOPS_REARRANGE, &plan));
  return change_shape(b, "reshape", ordered_axes(b, &plan), (sw_ints){plan.shape, plan.ndim});
}

#define REDUCTIONS "sum mean max min prod any all"
static const char *const reducing_ops[] = {"sum", "mean", "amax", "amin", "prod", "any", "all"};

static sw_status check_something_to_pick(const sw_call *call, const sw_einops_plan *plan) {
  for (int i = plan->axis_count - plan->reduced_count; i < plan->axis_count; i++) {
    if (plan->sizes[i] > 0) continue;
    return SW_FAIL(SW_ERR_SHAPE,
                   "an axis of dim {} of shape {} is empty, so there is nothing to pick; keep that "
                   "axis, or check numel first",
                   plan->axes[i].from, sw_shape_of(&sw_input(call, 0)->layout));
  }
  return SW_OK;
}

static sw_tensor *reduce(sw_builder *b) {
  sw_einops_plan plan;
  SW_BUILD_TRY(b, plan_call(b->call, SW_EINOPS_REDUCE, &plan));
  sw_tensor *x = ordered_axes(b, &plan);
  const char *op = reducing_ops[sw_int_argument(b->call, "reduction")];
  // The reduction's own message would speak of the axes, a shape that the caller never saw.
  if (strcmp(op, "amax") == 0 || strcmp(op, "amin") == 0) {
    SW_BUILD_TRY(b, check_something_to_pick(b->call, &plan));
  }
  int64_t dims[SW_MAX_RANK];
  for (int i = 0; i < plan.reduced_count; i++) dims[i] = -1 - i;
  if (plan.reduced_count > 0)
    x = sw_build_reduction(b, op, x, (sw_ints){dims, plan.reduced_count}, false);
  return change_shape(b, "reshape", x, (sw_ints){plan.shape, plan.ndim});
}

#define PATTERN SW_PARAMETER(TEXT, "pattern")
#define AXIS_SIZES SW_PARAMETER(SIZES, "sizes", .optional = true)

const sw_op sw_rearrange_ops[] = {
    {"rearrange", .parameters = SW_METHOD(PATTERN, AXIS_SIZES), .family = SW_FAMILY_COPY,
     SW_COMPOSITE(rearrange)},
    {"reduce",
     .parameters =
         SW_METHOD(PATTERN, SW_PARAMETER(CHOICE, "reduction", .choices = REDUCTIONS), AXIS_SIZES),
     .family = SW_FAMILY_REDUCE, SW_COMPOSITE(reduce)},
    {0},
};
