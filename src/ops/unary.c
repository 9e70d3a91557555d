// Elementwise ops of one operand.
#include "ops/elementwise.h"
#include "ops/table.h"

// Defines NAME_gradient from an expression in `b`.
#define GRADIENT(NAME, EXPRESSION)                                \
  static sw_tensor *NAME##_gradient(sw_builder *b, int operand) { \
    (void)operand;                                                \
    return EXPRESSION;                                            \
  }

static sw_tensor *direction(sw_builder *b, sw_tensor *x) {
  if (!x || !sw_is_complex(x->array.dtype)) return op_sign(b, x);
  sw_tensor *length = op_abs(b, x);
  return op_where(b, op_eq(b, length, 0.0), 0.0, op_div(b, x, length));
}

static sw_tensor *tanh_slope(sw_builder *b, sw_tensor *y) {
  return op_one_minus(b, op_mul(b, y, y));
}
static sw_tensor *sigmoid_slope(sw_builder *b, sw_tensor *y) {
  return op_mul(b, y, op_one_minus(b, y));
}

GRADIENT(neg, op_neg(b, b->grad))
GRADIENT(conj, sw_conjugate(b, b->grad))
GRADIENT(abs, op_mul(b, b->grad, direction(b, sw_saved(b, 0))))
GRADIENT(exp, op_mul(b, b->grad, sw_saved_result(b)))
GRADIENT(log, op_div(b, b->grad, sw_saved(b, 0)))
GRADIENT(sqrt, op_div(b, b->grad, op_mul(b, sw_saved_result(b), 2.0)))
GRADIENT(sin, op_mul(b, b->grad, op_cos(b, sw_saved(b, 0))))
GRADIENT(cos, op_mul(b, b->grad, op_neg(b, op_sin(b, sw_saved(b, 0)))))
GRADIENT(tanh, op_mul(b, b->grad, tanh_slope(b, sw_saved_result(b))))
GRADIENT(sigmoid, op_mul(b, b->grad, sigmoid_slope(b, sw_saved_result(b))))
GRADIENT(relu, op_where(b, op_le(b, sw_saved_result(b), 0.0), 0.0, b->grad))

#define UNARY(NAME, FLAGS, SAVES, RULE)                                              \
  SW_ELEMENTWISE(#NAME, sw_self_alone, FLAGS, sw_kernels_##NAME, .saves = {(SAVES)}, \
                 .gradient = (RULE))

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
    UNARY(trunc, SW_NO_BOOL, 0, sw_zero_gradient),
    UNARY(conj, 0, 0, conj_gradient),
    {0},
};
