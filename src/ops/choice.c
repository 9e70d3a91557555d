// Elementwise ops whose result is one of their operands.
#include <math.h>

#include "base/error.h"
#include "ops/elementwise.h"
#include "ops/table.h"

static sw_tensor *halved_where(sw_builder *b, sw_tensor *tie) {
  return op_where(b, tie, op_mul(b, b->grad, 0.5), b->grad);
}

// The operand loses where it compares as `loses` with the other. A tie shares the gradient.
static sw_tensor *contest_gradient(sw_builder *b, int operand, int rival, const char *loses) {
  sw_tensor *own = sw_saved(b, operand);
  sw_tensor *other = sw_saved(b, rival);
  return op_where(b, sw_build_binary(b, loses, own, SW_TENSOR(other)), 0.0,
                  halved_where(b, op_eq(b, own, other)));
}

static sw_tensor *maximum_gradient(sw_builder *b, int operand) {
  return contest_gradient(b, operand, 1 - operand, "lt");
}

static sw_tensor *minimum_gradient(sw_builder *b, int operand) {
  return contest_gradient(b, operand, 1 - operand, "gt");
}

static bool is_given(const sw_operand *bound) {
  return bound->tensor || bound->number.kind != SW_SCALAR_NONE;
}

static sw_status infer_clamp(const sw_call *call, sw_outcome *outcome) {
  if (!is_given(&call->operands[1]) && !is_given(&call->operands[2])) {
    return SW_FAIL(SW_ERR_ARGUMENT, "both bounds are missing; give a min, a max or both");
  }
  return sw_infer_elementwise(call, outcome);
}

static const sw_map_kernel *clamp_kernels(const sw_call *call, const sw_outcome *outcome,
                                          unsigned *unread) {
  (void)outcome;
  bool has_min = is_given(&call->operands[1]);
  if (has_min && is_given(&call->operands[2])) return sw_kernels_clamp;
  *unread = has_min ? 1U << 2 : 1U << 1;
  return has_min ? sw_kernels_maximum : sw_kernels_minimum;
}

static bool has_bound(const sw_builder *b, int operand) {
  const sw_slot *slot = &b->node->slots[operand];
  return slot->is_tensor || slot->number.kind != SW_SCALAR_NONE;
}

static sw_tensor *saved_bound(sw_builder *b, int operand, double if_missing) {
  return has_bound(b, operand) ? sw_saved(b, operand) : sw_build_number(b, &SW_FLOAT(if_missing));
}

// As in PyTorch 2.14: on a bound that is a number, the gradient is 0; a tensor shares it.
static sw_tensor *clamp_gradient(sw_builder *b, int operand) {
  sw_tensor *x = sw_saved(b, 0);
  sw_tensor *min = saved_bound(b, 1, -INFINITY);
  sw_tensor *max = saved_bound(b, 2, INFINITY);
  if (!b->node->slots[1].is_tensor && !b->node->slots[2].is_tensor) {
    sw_tensor *over_min = sw_build_binary(b, has_bound(b, 1) ? "gt" : "ge", x, SW_TENSOR(min));
    sw_tensor *under_max = sw_build_binary(b, has_bound(b, 2) ? "lt" : "le", x, SW_TENSOR(max));
    return op_where(b, op_mul(b, over_min, under_max), b->grad, 0.0);
  }
  if (!has_bound(b, 2)) return contest_gradient(b, operand, 1 - operand, "lt");
  if (!has_bound(b, 1)) return contest_gradient(b, operand, 2 - operand, "gt");
  sw_tensor *ordered = op_lt(b, min, max);
  sw_tensor *on_min = op_mul(b, op_eq(b, x, min), ordered);
  sw_tensor *on_max = op_mul(b, op_eq(b, x, max), ordered);
  sw_tensor *shared = halved_where(b, op_add(b, on_min, on_max));
  sw_tensor *below = op_lt(b, x, min);
  sw_tensor *above = op_gt(b, x, max);
  if (operand == 0) return op_where(b, op_add(b, below, above), 0.0, shared);
  sw_tensor *wins =
      operand == 1 ? op_mul(b, below, op_le(b, min, max)) : op_add(b, above, op_lt(b, max, min));
  return op_where(b, op_add(b, wins, operand == 1 ? on_min : on_max), shared, 0.0);
}

static sw_tensor *where_gradient(sw_builder *b, int operand) {
  if (operand == 2) return op_where(b, sw_saved(b, 0), 0.0, b->grad);
  return op_where(b, sw_saved(b, 0), b->grad, 0.0);
}

enum { BOTH = SW_SAVES_0 | SW_SAVES_1, ALL = SW_SAVES_ALL };

#define BOUND(NAME) SW_PARAMETER(OPERAND, NAME, .optional = true)

const sw_op sw_choice_ops[] = {
    SW_ELEMENTWISE("maximum", sw_self_and_other, 0, sw_kernels_maximum, .saves = {BOTH, BOTH},
                   .gradient = maximum_gradient),
    SW_ELEMENTWISE("minimum", sw_self_and_other, 0, sw_kernels_minimum, .saves = {BOTH, BOTH},
                   .gradient = minimum_gradient),
    SW_ELEMENTWISE_WITH("clamp", SW_METHOD(BOUND("min"), BOUND("max")), SW_NOT_ALL_BOOL,
                        infer_clamp, sw_kernels_clamp, .choose_kernels = clamp_kernels,
                        .saves = {ALL, ALL, ALL}, .gradient = clamp_gradient),
    {"where",
     .parameters = SW_PARAMETERS(SW_PARAMETER(TENSOR, "condition"), SW_PARAMETER(OPERAND, "a"),
                                 SW_PARAMETER(OPERAND, "b")),
     .family = SW_FAMILY_ELEMENTWISE, .flags = SW_TAKES_CONDITION,
     .saves = {0, SW_SAVES_0, SW_SAVES_0}, .infer = sw_infer_elementwise, .run = sw_run_elementwise,
     .gradient = where_gradient, .kernels = sw_kernels_where},
    {0},
};
