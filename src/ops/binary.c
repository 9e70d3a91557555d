// Elementwise arithmetic and comparisons of two operands.
#include "base/error.h"
#include "kernels/reduce.h"
#include "ops/elementwise.h"
#include "ops/narrowing.h"
#include "ops/rules.h"
#include "ops/table.h"

static sw_tensor *sub_gradient(sw_builder *b, int operand) {
  return operand == 0 ? b->grad : op_neg(b, b->grad);
}

static sw_tensor *mul_gradient(sw_builder *b, int operand) {
  return op_mul(b, b->grad, sw_conjugate(b, sw_saved(b, 1 - operand)));
}

static sw_tensor *div_gradient(sw_builder *b, int operand) {
  sw_tensor *divisor = sw_saved(b, 1);
  if (operand == 0) return op_div(b, b->grad, sw_conjugate(b, divisor));
  sw_tensor *slope = op_div(b, op_div(b, sw_saved(b, 0), divisor), divisor);
  return op_mul(b, op_neg(b, b->grad), sw_conjugate(b, slope));
}

static sw_status refuse_zero_divisor(void) {
  return SW_FAIL(
      SW_ERR_ARGUMENT,
      "an integer divisor is 0; replace it with where(), or convert to a floating dtype");
}

static sw_status check_divisor(const sw_call *call, const sw_outcome *outcome) {
  if (sw_narrows(call, outcome->common)) SW_TRY(sw_check_narrowed(call, outcome));
  if (sw_layout_numel(&outcome->layout) == 0) return SW_OK;
  sw_span divisor = sw_array_span(sw_input(call, 1));
  sw_layout single = *divisor.layout;
  for (int d = 0; d < single.ndim; d++) single.shape[d] = single.strides[d] = 1;
  char nonzero;
  sw_kernel_reduce(&sw_reduction_all, (sw_span){&nonzero, SW_BOOL, &single}, divisor,
                   (1U << single.ndim) - 1, sw_kernel_workspace());
  return nonzero ? SW_OK : refuse_zero_divisor();
}

static sw_status infer_division(const sw_call *call, sw_outcome *outcome) {
  SW_TRY(sw_infer_elementwise(call, outcome));
  if (sw_is_inexact(outcome->common)) return SW_OK;
  const sw_operand *divisor = &call->operands[1];
  if (divisor->tensor) outcome->check_values = check_divisor;
  return !divisor->tensor && sw_scalar_real(&divisor->number) == 0 ? refuse_zero_divisor() : SW_OK;
}

static sw_tensor *remainder_gradient(sw_builder *b, int operand) {
  if (operand == 0) return b->grad;
  sw_tensor *quotient = op_floor_divide(b, sw_saved(b, 0), sw_saved(b, 1));
  return op_mul(b, op_neg(b, b->grad), quotient);
}

static sw_status infer_pow(const sw_call *call, sw_outcome *outcome) {
  SW_TRY(sw_infer_elementwise(call, outcome));
  const sw_operand *exponent = &call->operands[1];
  if (exponent->tensor || sw_is_inexact(outcome->common) ||
      sw_scalar_real(&exponent->number) >= 0) {
    return SW_OK;
  }
  return SW_FAIL(SW_ERR_ARGUMENT,
                 "{} to the power {} is no integer; convert to a floating dtype first",
                 sw_dtype_name(outcome->common), &exponent->number);
}

// The commonest exponents have kernels that give the same results far sooner.
static const sw_map_kernel *pow_kernels(const sw_call *call, const sw_outcome *outcome,
                                        unsigned *unread) {
  (void)outcome;
  if (call->operands[1].tensor) return sw_kernels_pow;
  double exponent = sw_scalar_real(&call->operands[1].number);
  if (exponent != 2 && exponent != 3 && exponent != -1) return sw_kernels_pow;
  *unread = 1U << 1;
  return exponent == 2 ? sw_kernels_square
                       : (exponent == 3 ? sw_kernels_cube : sw_kernels_reciprocal);
}

static sw_tensor *in_dtype_of_grad(sw_builder *b, sw_tensor *x) {
  return op_to(b, x, b->grad->array.dtype);
}

static sw_tensor *pow_gradient(sw_builder *b, int operand) {
  sw_tensor *base = in_dtype_of_grad(b, sw_saved(b, 0));
  sw_tensor *exponent = in_dtype_of_grad(b, sw_saved(b, 1));
  if (operand == 0) {
    const sw_slot *slot = &b->node->slots[1];
    bool square = !slot->is_tensor && sw_scalar_real(&slot->number) == 2;
    sw_tensor *lower = op_sub(b, exponent, 1.0);
    sw_tensor *slope = op_mul(b, exponent, square ? base : op_pow(b, base, lower));
    return op_where(b, op_eq(b, exponent, 0.0), 0.0, op_mul(b, b->grad, slope));
  }
  sw_tensor *flat = op_mul(b, op_eq(b, base, 0.0), op_ge(b, exponent, 0.0));
  sw_tensor *slope = op_mul(b, sw_saved_result(b), op_log(b, base));
  return op_mul(b, b->grad, op_where(b, flat, 0.0, slope));
}

enum { BOTH = SW_SAVES_0 | SW_SAVES_1 };

#define BINARY(NAME, FLAGS, ...) \
  SW_ELEMENTWISE(#NAME, sw_self_and_other, FLAGS, sw_kernels_##NAME, __VA_ARGS__)
#define DIVISION(NAME, KERNELS, ...)                                                     \
  SW_ELEMENTWISE_WITH(NAME, sw_self_and_other, SW_NOT_ALL_BOOL, infer_division, KERNELS, \
                      __VA_ARGS__)
#define COMPARISON(NAME) BINARY(NAME, SW_COMPARES, .gradient = sw_zero_gradient)

const sw_op sw_binary_ops[] = {
    BINARY(add, 0, .gradient = sw_unchanged_gradient),
    BINARY(sub, SW_NO_BOOL, .gradient = sub_gradient),
    BINARY(mul, 0, .saves = {SW_SAVES_1, SW_SAVES_0}, .gradient = mul_gradient),
    BINARY(div, SW_AS_FLOAT, .saves = {SW_SAVES_1, BOTH}, .gradient = div_gradient),
    DIVISION("floorDivide", sw_kernels_floor_divide, .gradient = sw_zero_gradient),
    DIVISION("remainder", sw_kernels_remainder, .saves = {0, BOTH}, .gradient = remainder_gradient),
    SW_ELEMENTWISE_WITH("pow", sw_self_and_other, SW_NOT_ALL_BOOL, infer_pow, sw_kernels_pow,
                        .choose_kernels = pow_kernels, .saves = {BOTH, BOTH | SW_SAVES_RESULT},
                        .gradient = pow_gradient),
    COMPARISON(eq),
    COMPARISON(ne),
    COMPARISON(lt),
    COMPARISON(le),
    COMPARISON(gt),
    COMPARISON(ge),
    {0},
};
