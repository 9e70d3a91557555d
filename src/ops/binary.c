// Elementwise arithmetic and comparisons of two operands.
#include "base/error.h"
#include "kernels/reduce.h"
#include "ops/elementwise.h"
#include "ops/rules.h"
#include "ops/table.h"

static sw_tensor *sub_gradient(sw_backprop *b, int operand) {
  return operand == 0 ? b->grad : sw_op1(b, "neg", b->grad);
}

static sw_tensor *mul_gradient(sw_backprop *b, int operand) {
  return sw_times(b, b->grad, sw_conjugate(b, sw_saved(b, 1 - operand)));
}

static sw_tensor *div_gradient(sw_backprop *b, int operand) {
  sw_tensor *divisor = sw_saved(b, 1);
  if (operand == 0) return sw_op2(b, "div", b->grad, sw_conjugate(b, divisor));
  sw_tensor *slope = sw_op2(b, "div", sw_op2(b, "div", sw_saved(b, 0), divisor), divisor);
  return sw_times(b, sw_op1(b, "neg", b->grad), sw_conjugate(b, slope));
}

static sw_status refuse_zero_divisor(void) {
  return SW_FAIL(
      SW_ERR_ARGUMENT,
      "an integer divisor is 0; replace it with where(), or convert to a floating dtype");
}

static sw_status infer_division(const sw_call *call, sw_outcome *outcome) {
  SW_TRY(sw_infer_elementwise(call, outcome));
  const sw_operand *divisor = &call->operands[1];
  if (divisor->tensor || sw_is_inexact(outcome->common)) return SW_OK;
  return sw_scalar_real(&divisor->number) == 0 ? refuse_zero_divisor() : SW_OK;
}

static sw_status check_divisor(const sw_call *call, const sw_outcome *outcome) {
  if (!call->operands[1].tensor || sw_is_inexact(outcome->common)) return SW_OK;
  if (sw_layout_numel(&outcome->layout) == 0) return SW_OK;
  sw_span divisor = sw_array_span(sw_input(call, 1));
  // Promotion may narrow a divisor of rank 0, which can make it 0.
  sw_element narrowed;
  if (divisor.layout->ndim == 0) {
    divisor = (sw_span){narrowed.bytes, outcome->common, divisor.layout};
    sw_copy_operand(divisor, &call->operands[1]);
  }
  sw_layout single = *divisor.layout;
  for (int d = 0; d < single.ndim; d++) single.shape[d] = single.strides[d] = 1;
  char nonzero;
  sw_kernel_reduce(&sw_reduction_all, (sw_span){&nonzero, SW_BOOL, &single}, divisor,
                   (1U << single.ndim) - 1, sw_kernel_workspace());
  return nonzero ? SW_OK : refuse_zero_divisor();
}

static sw_tensor *remainder_gradient(sw_backprop *b, int operand) {
  if (operand == 0) return b->grad;
  sw_tensor *quotient = sw_op2(b, "floorDivide", sw_saved(b, 0), sw_saved(b, 1));
  return sw_times(b, sw_op1(b, "neg", b->grad), quotient);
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

// A square is common, and a product gives the same result far sooner.
static void run_pow(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  const sw_operand *exponent = &call->operands[1];
  if (exponent->tensor || sw_scalar_real(&exponent->number) != 2) {
    sw_run_elementwise(call, outcome, out);
    return;
  }
  sw_call square = *call;
  square.operands = (sw_operand[]){call->operands[0], call->operands[0]};
  sw_map_operands(sw_kernels_mul, &square, outcome, out);
}

static sw_tensor *in_dtype_of_grad(sw_backprop *b, sw_tensor *x) {
  return sw_op_with(b, "to", x, SW_INTS(b->grad->array.dtype, -1, false));
}

static sw_tensor *pow_gradient(sw_backprop *b, int operand) {
  sw_tensor *base = in_dtype_of_grad(b, sw_saved(b, 0));
  sw_tensor *exponent = in_dtype_of_grad(b, sw_saved(b, 1));
  sw_tensor *zero = sw_constant(b, 0);
  if (operand == 0) {
    const sw_slot *slot = &b->node->slots[1];
    bool square = !slot->is_tensor && sw_scalar_real(&slot->number) == 2;
    sw_tensor *lower = sw_op2(b, "sub", exponent, sw_constant(b, 1));
    sw_tensor *slope = sw_times(b, exponent, square ? base : sw_op2(b, "pow", base, lower));
    return sw_zero_where(b, sw_op2(b, "eq", exponent, zero), sw_times(b, b->grad, slope));
  }
  sw_tensor *flat = sw_times(b, sw_op2(b, "eq", base, zero), sw_op2(b, "ge", exponent, zero));
  sw_tensor *slope = sw_times(b, sw_saved_result(b), sw_op1(b, "log", base));
  return sw_times(b, b->grad, sw_zero_where(b, flat, slope));
}

enum { BOTH = SW_SAVES_0 | SW_SAVES_1 };

#define BINARY(NAME, FLAGS, ...) SW_ELEMENTWISE(#NAME, "TX", FLAGS, sw_kernels_##NAME, __VA_ARGS__)
#define DIVISION(NAME, KERNELS, ...)                                                            \
  SW_ELEMENTWISE_WITH(NAME, "TX", SW_NOT_ALL_BOOL, infer_division, sw_run_elementwise, KERNELS, \
                      .check = check_divisor, __VA_ARGS__)
#define COMPARISON(NAME) BINARY(NAME, SW_COMPARES, .gradient = sw_zero_gradient)

const sw_op sw_binary_ops[] = {
    BINARY(add, 0, .gradient = sw_unchanged_gradient),
    BINARY(sub, SW_NO_BOOL, .gradient = sub_gradient),
    BINARY(mul, 0, .saves = {SW_SAVES_1, SW_SAVES_0}, .gradient = mul_gradient),
    BINARY(div, SW_AS_FLOAT, .saves = {SW_SAVES_1, BOTH}, .gradient = div_gradient),
    DIVISION("floorDivide", sw_kernels_floor_divide, .gradient = sw_zero_gradient),
    DIVISION("remainder", sw_kernels_remainder, .saves = {0, BOTH}, .gradient = remainder_gradient),
    SW_ELEMENTWISE_WITH("pow", "TX", SW_NOT_ALL_BOOL, infer_pow, run_pow, sw_kernels_pow,
                        .saves = {BOTH, BOTH | SW_SAVES_RESULT}, .gradient = pow_gradient),
    COMPARISON(eq),
    COMPARISON(ne),
    COMPARISON(lt),
    COMPARISON(le),
    COMPARISON(gt),
    COMPARISON(ge),
    {0},
};
