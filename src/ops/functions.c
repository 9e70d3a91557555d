// Elementwise mathematical functions and activations.
#include "base/error.h"
#include "ops/elementwise.h"
#include "ops/table.h"

#define LN_2 0.6931471805599453
#define LN_10 2.302585092994046
#define TWO_OVER_SQRT_PI 1.1283791670955126
#define SQRT_HALF 0.7071067811865476

#define op_call(b, name, x) sw_build_unary(b, name, x, SW_NO_INTS)

// Each defines NAME_gradient from an expression in `grad` and in what the op saved: its input `x`,
// or its result `y`. Half types are widened first, so that only the answer rounds.
#define GRADIENT(NAME, VARIABLE, SAVED, EXPRESSION)               \
  static sw_tensor *NAME##_gradient(sw_builder *b, int operand) { \
    (void)operand;                                                \
    sw_tensor *grad = b->grad;                                    \
    sw_tensor *(VARIABLE) = sw_widened(b, SAVED);                 \
    return EXPRESSION;                                            \
  }
#define FROM_INPUT(NAME, EXPRESSION) GRADIENT(NAME, x, sw_saved(b, 0), EXPRESSION)
#define FROM_RESULT(NAME, EXPRESSION) GRADIENT(NAME, y, sw_saved_result(b), EXPRESSION)

static sw_tensor *square(sw_builder *b, sw_tensor *x) { return op_mul(b, x, x); }

static sw_tensor *asin_slope(sw_builder *b, sw_tensor *x) {
  return op_call(b, "rsqrt", op_mul(b, op_one_minus(b, x), op_add(b, x, 1.0)));
}

static sw_tensor *erf_slope(sw_builder *b, sw_tensor *x) {
  return op_mul(b, op_exp(b, op_neg(b, square(b, x))), TWO_OVER_SQRT_PI);
}

// gelu(x) = x (1 + erf(z)) / 2, for z = x / sqrt(2).
static sw_tensor *exact_gelu_slope(sw_builder *b, sw_tensor *x) {
  sw_tensor *z = op_mul(b, x, SQRT_HALF);
  sw_tensor *sum = op_add_(b, op_mul_(b, erf_slope(b, z), z), op_call(b, "erf", z));
  return op_mul_(b, op_add_(b, sum, 1.0), 0.5);
}

// The slope of x * sigmoid(gate). `growth` is x times the slope of the gate.
static sw_tensor *gated_slope(sw_builder *b, sw_tensor *gate, sw_tensor *growth) {
  sw_tensor *open = op_call(b, "sigmoid", gate);
  return op_mul_(b, op_add_(b, op_mul_(b, op_one_minus(b, open), growth), 1.0), open);
}

static sw_tensor *odd_cubic(sw_builder *b, sw_tensor *x, double linear, double cubic) {
  return op_mul_(b, op_add_(b, op_mul_(b, square(b, x), cubic), linear), x);
}

static sw_tensor *gelu_slope(sw_builder *b, sw_tensor *x) {
  if (!sw_int_argument(b->call, "approximate")) return exact_gelu_slope(b, x);
  return gated_slope(b, odd_cubic(b, x, SW_TANH_GELU_LINEAR, SW_TANH_GELU_CUBIC),
                     odd_cubic(b, x, SW_TANH_GELU_LINEAR, 3 * SW_TANH_GELU_CUBIC));
}

FROM_RESULT(tan, op_mul(b, grad, op_add(b, square(b, y), 1.0)))
FROM_INPUT(asin, op_mul(b, grad, asin_slope(b, x)))
FROM_INPUT(acos, op_mul(b, grad, op_neg(b, asin_slope(b, x))))
FROM_INPUT(atan, op_div(b, grad, op_add(b, square(b, x), 1.0)))
FROM_INPUT(sinh, op_mul(b, grad, op_call(b, "cosh", x)))
FROM_INPUT(cosh, op_mul(b, grad, op_call(b, "sinh", x)))
FROM_INPUT(log2, op_div(b, grad, op_mul(b, x, LN_2)))
FROM_INPUT(log10, op_div(b, grad, op_mul(b, x, LN_10)))
FROM_INPUT(log1p, op_div(b, grad, op_add(b, x, 1.0)))
FROM_RESULT(expm1, op_mul(b, grad, op_add(b, y, 1.0)))
FROM_RESULT(rsqrt, op_mul(b, grad, op_mul(b, square(b, y), op_mul(b, y, -0.5))))
FROM_RESULT(reciprocal, op_mul(b, grad, op_neg(b, square(b, y))))
FROM_INPUT(square, op_mul(b, grad, op_mul(b, sw_conjugate(b, x), 2.0)))
FROM_INPUT(erf, op_mul(b, grad, erf_slope(b, x)))
FROM_INPUT(gelu, op_mul(b, grad, gelu_slope(b, x)))
FROM_INPUT(silu, op_mul(b, grad, gated_slope(b, x, x)))

// At the origin, where there is no slope, it is 0 as in PyTorch.
static sw_tensor *atan2_gradient(sw_builder *b, int operand) {
  sw_dtype dtype = sw_compute_dtype(b->grad->array.dtype);
  sw_tensor *y = op_to(b, sw_saved(b, 0), dtype);
  sw_tensor *x = op_to(b, sw_saved(b, 1), dtype);
  sw_tensor *distance = op_add(b, square(b, x), square(b, y));
  sw_tensor *slope = op_div(b, operand == 0 ? x : op_neg(b, y), distance);
  return op_mul(b, b->grad, op_where(b, op_eq(b, distance, 0.0), 0.0, slope));
}

static const sw_map_kernel *gelu_kernels(const sw_call *call, const sw_outcome *outcome,
                                         unsigned *unread) {
  (void)outcome;
  *unread = 0;
  return sw_int_argument(call, "approximate") ? sw_kernels_tanh_gelu : sw_kernels_gelu;
}

enum { BOTH = SW_SAVES_0 | SW_SAVES_1 };

#define FUNCTION(NAME, FLAGS, SAVES)                                                 \
  SW_ELEMENTWISE(#NAME, sw_self_alone, FLAGS, sw_kernels_##NAME, .saves = {(SAVES)}, \
                 .gradient = NAME##_gradient)

const sw_op sw_function_ops[] = {
    FUNCTION(tan, SW_AS_FLOAT, SW_SAVES_RESULT),
    FUNCTION(asin, SW_AS_FLOAT, SW_SAVES_0),
    FUNCTION(acos, SW_AS_FLOAT, SW_SAVES_0),
    FUNCTION(atan, SW_AS_FLOAT, SW_SAVES_0),
    FUNCTION(sinh, SW_AS_FLOAT, SW_SAVES_0),
    FUNCTION(cosh, SW_AS_FLOAT, SW_SAVES_0),
    FUNCTION(log2, SW_AS_FLOAT, SW_SAVES_0),
    FUNCTION(log10, SW_AS_FLOAT, SW_SAVES_0),
    FUNCTION(log1p, SW_AS_FLOAT, SW_SAVES_0),
    FUNCTION(expm1, SW_AS_FLOAT, SW_SAVES_RESULT),
    FUNCTION(rsqrt, SW_AS_FLOAT, SW_SAVES_RESULT),
    FUNCTION(reciprocal, SW_AS_FLOAT, SW_SAVES_RESULT),
    FUNCTION(erf, SW_AS_FLOAT, SW_SAVES_0),
    FUNCTION(silu, 0, SW_SAVES_0),
    SW_ELEMENTWISE_WITH(
        "gelu", SW_METHOD(SW_OPTION(CHOICE, "approximate", .choices = "none tanh", SW_DEFAULT(0))),
        0, sw_infer_elementwise, sw_kernels_gelu, .choose_kernels = gelu_kernels,
        .saves = {SW_SAVES_0}, .gradient = gelu_gradient),
    SW_ELEMENTWISE("square", sw_self_alone, SW_BOOL_AS_INT, sw_kernels_square,
                   .saves = {SW_SAVES_0}, .gradient = square_gradient),
    SW_ELEMENTWISE("atan2", sw_self_and_other, SW_AS_FLOAT, sw_kernels_atan2, .saves = {BOTH, BOTH},
                   .gradient = atan2_gradient),
    {0},
};
