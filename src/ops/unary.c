// Elementwise ops of one operand.
#include "ops/elementwise.h"
#include "ops/table.h"

// Defines NAME_gradient from an expression in `b`.
#define GRADIENT(NAME, EXPRESSION)                                 \
  static sw_tensor *NAME##_gradient(sw_backprop *b, int operand) { \
    (void)operand;                                                 \
    return EXPRESSION;                                             \
  }

static sw_tensor *one_minus(sw_backprop *b, sw_tensor *x) {
  return sw_op2(b, "sub", sw_constant(b, 1), x);
}

static sw_tensor *direction(sw_backprop *b, sw_tensor *x) {
  if (!x || !sw_is_complex(x->array.dtype)) return sw_op1(b, "sign", x);
  sw_tensor *length = sw_op1(b, "abs", x);
  return sw_zero_where(b, sw_op2(b, "eq", length, sw_constant(b, 0)), sw_op2(b, "div", x, length));
}

static sw_tensor *tanh_slope(sw_backprop *b, sw_tensor *y) {
  return one_minus(b, sw_times(b, y, y));
}
static sw_tensor *sigmoid_slope(sw_backprop *b, sw_tensor *y) {
  return sw_times(b, y, one_minus(b, y));
}

GRADIENT(neg, sw_op1(b, "neg", b->grad))
GRADIENT(conj, sw_conjugate(b, b->grad))
GRADIENT(abs, sw_times(b, b->grad, direction(b, sw_saved(b, 0))))
GRADIENT(exp, sw_times(b, b->grad, sw_saved_result(b)))
GRADIENT(log, sw_op2(b, "div", b->grad, sw_saved(b, 0)))
GRADIENT(sqrt, sw_op2(b, "div", b->grad, sw_times(b, sw_saved_result(b), sw_constant(b, 2))))
GRADIENT(sin, sw_times(b, b->grad, sw_op1(b, "cos", sw_saved(b, 0))))
GRADIENT(cos, sw_times(b, b->grad, sw_op1(b, "neg", sw_op1(b, "sin", sw_saved(b, 0)))))
GRADIENT(tanh, sw_times(b, b->grad, tanh_slope(b, sw_saved_result(b))))
GRADIENT(sigmoid, sw_times(b, b->grad, sigmoid_slope(b, sw_saved_result(b))))
GRADIENT(relu, sw_zero_where(b, sw_op2(b, "le", sw_saved_result(b), sw_constant(b, 0)), b->grad))

#define UNARY(NAME, FLAGS, SAVES, RULE) \
  SW_ELEMENTWISE(#NAME, "T", FLAGS, sw_kernels_##NAME, .saves = {(SAVES)}, .gradient = (RULE))

const sw_op sw_unary_ops[] = {
    UNARY(neg, SW_NO_BOOL, 0, neg_gradient),
    UNARY(abs, SW_NO_BOOL | SW_GIVES_REAL, SW_SAVES_0, abs_gradient),
    UNARY(sign, 0, 0, sw_zero_gradient),
    UNARY(exp, SW_AS_FLOAT, SW_SAVES_RESULT, exp_gradient),
    UNARY(log, SW_AS_FLOAT, SW_SAVES_0, log_gradient),
    UNARY(sqrt, SW_AS_FLOAT, SW_SAVES_RESULT, sqrt_gradient),
    UNARY(sin, SW_AS_FLOAT, SW_SAVES_0, sin_gradient),
    UNARY(cos, SW_AS_FLOAT, SW_SAVES_0, cos_gradient),
    UNARY(tanh, SW_AS_FLOAT, SW_SAVES_RESULT, tanh_gradient),
    UNARY(sigmoid, SW_AS_FLOAT, SW_SAVES_RESULT, sigmoid_gradient),
    UNARY(relu, SW_NO_BOOL, SW_SAVES_RESULT, relu_gradient),
    UNARY(floor, SW_NO_BOOL, 0, sw_zero_gradient),
    UNARY(ceil, SW_NO_BOOL, 0, sw_zero_gradient),
    UNARY(round, SW_NO_BOOL, 0, sw_zero_gradient),
    UNARY(conj, 0, 0, conj_gradient),
    {0},
};
