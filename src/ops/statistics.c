// Variances, norms and logsumexp. None overflows on the way to a result that fits.
#include <math.h>

#include "base/error.h"
#include "kernels/squares.h"
#include "ops/gradient.h"
#include "ops/reduced_dims.h"
#include "ops/rules.h"

enum { VARIANCE, DEVIATION, NORM };

// Both "correction" and "p" follow "self".
static sw_tensor *self_of(const sw_builder *b) { return b->call->operands[0].tensor; }
static double number_of(const sw_call *call) { return sw_scalar_real(&call->operands[1].number); }

static double degrees_of_freedom(const sw_call *call, const sw_layout *input, double correction) {
  double degrees = (double)sw_reduced_count(call, input) - correction;
  return degrees < 0 ? 0 : degrees;
}

// ---- The kernel's rows, which are not in the table ----

static sw_status infer_squares(const sw_call *call, sw_outcome *outcome) {
  if (sw_category_of(outcome->dtype) != SW_FLOATING) return sw_refuse_dtype(outcome->dtype);
  return sw_infer_reduced(call, &sw_input(call, 0)->layout, &outcome->layout);
}

static void run_squares(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  (void)outcome;
  const sw_array *input = sw_input(call, 0);
  int variant = call->op->variant;
  sw_squares wanted = {.centered = variant != NORM, .rooted = variant != VARIANCE, .divisor = 1};
  if (wanted.centered) wanted.divisor = degrees_of_freedom(call, &input->layout, number_of(call));
  sw_layout kept;
  sw_dim_set dims = sw_kept_layout(call, &input->layout, &kept);
  sw_kernel_squares(wanted, sw_subspan(out, &kept), sw_array_span(input), dims,
                    sw_kernel_workspace());
}

// Runs the kernel on `x`, with the other arguments of the call.
static sw_tensor *squares(sw_builder *b, sw_tensor *x, int variant) {
  const sw_op row = {b->call->op->name,          .parameters = b->call->op->parameters,
                     .family = SW_FAMILY_REDUCE, .infer = infer_squares,
                     .run = run_squares,         .variant = variant};
  sw_operand operands[] = {SW_TENSOR(x), b->call->operands[1]};
  return sw_build_call(
      b, (sw_call){.op = &row, .operands = operands, .count = 2, .ints = b->call->ints}, NULL);
}

// ---- Variance ----

static sw_tensor *spread(sw_builder *b) {
  sw_tensor *x = self_of(b);
  int variant = b->call->op->variant;
  if (!sw_is_complex(x->array.dtype)) return squares(b, x, variant);
  sw_tensor *parts[] = {squares(b, sw_build_unary(b, "real", x, SW_NO_INTS), variant),
                        squares(b, sw_build_unary(b, "imag", x, SW_NO_INTS), variant)};
  if (variant == VARIANCE) return op_add(b, parts[0], parts[1]);
  // The magnitude of a complex number is the root of its parts' squares, with no overflow.
  sw_tensor *pairs = sw_build_by_name(
      b, "stack", SW_ARGUMENTS({"tensors", .tensors = {parts, 2}}, {"dim", .number = SW_INT(-1)}));
  return op_abs(b, sw_build_unary(b, "viewAsComplex", pairs, SW_NO_INTS));
}

// Each element's distance from the mean, over the degrees of freedom. A large mean is rounded
// coarsely, so what is left of it is taken out again.
static sw_tensor *deviations(sw_builder *b) {
  sw_tensor *x = sw_saved(b, 0);
  for (int pass = 0; pass < 2; pass++) x = op_sub(b, x, sw_over_dims(b, "mean", x));
  return op_div(
      b, x, degrees_of_freedom(b->call, sw_operand_layout(b, 0), sw_saved_number(b, "correction")));
}

static sw_tensor *variance_gradient(sw_builder *b, int operand) {
  (void)operand;
  return op_mul(b, deviations(b), op_mul(b, sw_with_dims(b, b->grad), 2.0));
}

// `x` over the saved result. Where that is 0 the op has a kink, and PyTorch picks the slope 0.
static sw_tensor *over_result(sw_builder *b, sw_tensor *x) {
  sw_tensor *result = sw_with_dims(b, sw_saved_result(b));
  return op_div(b, x, op_where(b, op_eq(b, result, 0.0), (double)INFINITY, result));
}

static sw_tensor *deviation_gradient(sw_builder *b, int operand) {
  (void)operand;
  return op_mul(b, over_result(b, deviations(b)), sw_with_dims(b, b->grad));
}

// ---- Norms ----

// The call's result, from one that has every dim kept.
static sw_tensor *as_result(sw_builder *b, sw_tensor *kept, sw_dtype dtype) {
  sw_layout result;
  SW_BUILD_TRY(b, sw_infer_reduced(b->call, sw_layout_of(self_of(b)), &result));
  return op_to(b, op_reshape(b, kept, sw_shape_of(&result)), dtype);
}

// The extreme of each line, to measure its elements against; `otherwise` where that is not finite.
static sw_tensor *finite_extreme(sw_builder *b, const char *name, sw_tensor *x, double otherwise) {
  if (b->status != SW_OK) return NULL;
  if (sw_layout_numel(sw_layout_of(x)) == 0)
    return sw_build_full(b, SW_NO_INTS, x->array.dtype, otherwise);
  sw_tensor *extreme = sw_over_dims(b, name, x);
  return op_where(b, sw_build_unary(b, "isfinite", extreme, SW_NO_INTS), extreme, otherwise);
}

static sw_tensor *norm_of_magnitudes(sw_builder *b, sw_tensor *magnitudes, double p) {
  const char *extreme = p > 0 ? "amax" : "amin";
  if (p == 0) return sw_over_dims(b, "sum", op_ne(b, magnitudes, 0.0));
  if (p == 1) return sw_over_dims(b, "sum", magnitudes);
  if (isinf(p)) return sw_over_dims(b, extreme, magnitudes);
  sw_tensor *scale = finite_extreme(b, extreme, magnitudes, 1);
  scale = op_where(b, op_eq(b, scale, 0.0), 1.0, scale);
  sw_tensor *powers = op_pow(b, op_div(b, magnitudes, scale), p);
  return op_mul(b, op_pow(b, sw_over_dims(b, "sum", powers), 1 / p), scale);
}

static sw_tensor *norm(sw_builder *b) {
  sw_tensor *x = self_of(b);
  sw_dtype dtype = x->array.dtype;
  double p = number_of(b->call);
  if (!sw_is_inexact(dtype)) SW_BUILD_TRY(b, sw_refuse_dtype(dtype));
  if (isnan(p))
    SW_BUILD_TRY(b, SW_FAIL(SW_ERR_ARGUMENT, "p is NaN; use a number such as 1, 2 or Infinity"));
  if (p == 2) return squares(b, sw_is_complex(dtype) ? op_abs(b, x) : x, NORM);
  return as_result(b, norm_of_magnitudes(b, op_abs(b, sw_widened(b, x)), p), sw_real_dtype(dtype));
}

static sw_tensor *norm_gradient(sw_builder *b, int operand) {
  double p = sw_saved_number(b, "p");
  if (p == 0) return sw_zero_gradient(b, operand);
  sw_tensor *x = sw_saved(b, operand);
  sw_tensor *grad = sw_with_dims(b, b->grad);
  if (p == 2) return op_mul(b, over_result(b, x), grad);
  sw_tensor *magnitudes = op_abs(b, x);
  sw_tensor *is_zero = op_eq(b, magnitudes, 0.0);
  if (isinf(p)) {
    sw_tensor *ties = op_eq(b, magnitudes, sw_with_dims(b, sw_saved_result(b)));
    grad = op_mul(b, op_div(b, grad, sw_over_dims(b, "sum", ties)), ties);
  } else if (p != 1) {
    sw_tensor *shares = over_result(b, magnitudes);
    grad = op_mul(b, grad, op_where(b, op_eq(b, shares, 0.0), 0.0, op_pow(b, shares, p - 1)));
  }
  sw_tensor *directions = x && sw_is_complex(x->array.dtype)
                              ? op_div(b, x, op_where(b, is_zero, 1.0, magnitudes))
                              : op_sign(b, x);
  return op_mul(b, directions, grad);
}

// ---- logsumexp ----

static sw_tensor *log_sum_exp_kept(sw_builder *b, sw_tensor *x) {
  sw_tensor *greatest = finite_extreme(b, "amax", x, 0);
  sw_tensor *exponentials = sw_build_unary(b, "exp_", op_sub(b, x, greatest), SW_NO_INTS);
  return op_add(b, op_log(b, sw_over_dims(b, "sum", exponentials)), greatest);
}

static sw_tensor *log_sum_exp(sw_builder *b) {
  sw_dtype dtype = self_of(b)->array.dtype;
  if (sw_is_complex(dtype)) SW_BUILD_TRY(b, sw_refuse_dtype(dtype));
  if (!sw_is_inexact(dtype)) dtype = SW_FLOAT32;
  return as_result(b, log_sum_exp_kept(b, op_to(b, self_of(b), sw_compute_dtype(dtype))), dtype);
}

// The softmax of the input. A large result is rounded coarsely, so the shares are made to sum to 1.
static sw_tensor *log_sum_exp_gradient(sw_builder *b, int operand) {
  sw_tensor *shares =
      op_exp(b, op_sub(b, sw_saved(b, operand), sw_with_dims(b, sw_saved_result(b))));
  sw_tensor *total = sw_over_dims(b, "sum", shares);
  // The share of an infinite element is NaN, and the others keep their 0.
  total = op_where(b, sw_build_unary(b, "isnan", total, SW_NO_INTS), 1.0, total);
  return op_mul(b, shares, op_div(b, sw_with_dims(b, b->grad), total));
}

static const sw_parameter spread_parameters[] = {
    SW_SELF, SW_REDUCED_DIMS, SW_OPTION(NUMBER, "correction", SW_DEFAULT(1)), SW_KEEP_DIM, {0}};

const sw_op sw_statistics_ops[] = {
    {"var", .parameters = spread_parameters, .family = SW_FAMILY_REDUCE, SW_COMPOSITE(spread),
     .variant = VARIANCE, .gradient = variance_gradient, .saves = {SW_SAVES_0}},
    {"std", .parameters = spread_parameters, .family = SW_FAMILY_REDUCE, SW_COMPOSITE(spread),
     .variant = DEVIATION, .gradient = deviation_gradient, .saves = {SW_SAVES_0 | SW_SAVES_RESULT}},
    {"norm",
     .parameters = SW_METHOD(SW_REDUCED_DIMS, SW_OPTION(NUMBER, "p", SW_DEFAULT(2)), SW_KEEP_DIM),
     .family = SW_FAMILY_REDUCE, SW_COMPOSITE(norm), .gradient = norm_gradient,
     .saves = {SW_SAVES_0 | SW_SAVES_RESULT}},
    {"logsumexp", .parameters = SW_METHOD(SW_REDUCED_DIMS, SW_KEEP_DIM), .family = SW_FAMILY_REDUCE,
     SW_COMPOSITE(log_sum_exp), .gradient = log_sum_exp_gradient,
     .saves = {SW_SAVES_0 | SW_SAVES_RESULT}},
    {0},
};
