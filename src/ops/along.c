// Ops that run along one dim, and keep the shape.
#include "kernels/along.h"

#include "base/error.h"
#include "ops/gradient.h"
#include "ops/rules.h"
#include "ops/table.h"

enum { SOFTMAX, LOG_SOFTMAX, CUMSUM, CUMPROD };

static sw_status infer_along(const sw_call *call, sw_outcome *outcome) {
  sw_layout_assign(&outcome->layout, &sw_input(call, 0)->layout);
  sw_layout_make_row_major(&outcome->layout);
  int dim;
  SW_TRY(sw_wrap_dim(call->ints.values[0], outcome->layout.ndim, &dim));
  sw_dtype dtype = outcome->dtype;
  bool accumulates = call->op->variant == CUMSUM || call->op->variant == CUMPROD;
  bool supported = accumulates ? !sw_is_complex(dtype) : sw_category_of(dtype) == SW_FLOATING;
  outcome->dtype = sw_total_dtype(dtype);
  return supported ? SW_OK : sw_refuse_dtype(dtype);
}

static void run_along(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  static sw_along_kernel *const kernels[] = {[SOFTMAX] = sw_kernel_softmax,
                                             [LOG_SOFTMAX] = sw_kernel_log_softmax,
                                             [CUMSUM] = sw_kernel_cumsum,
                                             [CUMPROD] = sw_kernel_cumprod};
  static const sw_layout one_element = {.ndim = 1, .shape = {1}, .strides = {1}};
  sw_span in = sw_array_span(sw_input(call, 0));
  if (outcome->layout.ndim == 0) in.layout = out.layout = &one_element;
  int ndim = out.layout->ndim;
  kernels[call->op->variant](out, in, (int)((call->ints.values[0] + ndim) % ndim),
                             sw_kernel_workspace());
}

static sw_tensor *total_along(sw_builder *b, sw_tensor *x) {
  return op_sum(b, x, SW_INTS(sw_int_argument(b->call, "dim")), true);
}

static sw_tensor *softmax_gradient(sw_builder *b, int operand) {
  (void)operand;
  sw_tensor *y = sw_saved_result(b);
  return op_mul(b, y, op_sub(b, b->grad, total_along(b, op_mul(b, b->grad, y))));
}

static sw_tensor *log_softmax_gradient(sw_builder *b, int operand) {
  (void)operand;
  sw_tensor *y = sw_saved_result(b);
  // Once rounded to a half type, the exponentials of a line no longer sum to 1.
  sw_tensor *softmax = sw_is_half(sw_node_result(b->node)->value.dtype)
                           ? sw_build_unary(b, "softmax", y, b->call->ints)
                           : op_exp(b, y);
  return op_sub(b, b->grad, op_mul(b, softmax, total_along(b, b->grad)));
}

// Each element, plus those after it.
static sw_tensor *sums_to_end(sw_builder *b, sw_tensor *x) {
  int64_t dim = sw_int_argument(b->call, "dim");
  return op_flip(b, op_cumsum(b, op_flip(b, x, dim), dim), dim);
}

static sw_tensor *cumsum_gradient(sw_builder *b, int operand) {
  (void)operand;
  return sums_to_end(b, b->grad);
}

// Before a line's first zero, an element divides out of every product from its own on. That zero's
// slope comes from the products with 1 in its place, and the elements after it have none.
static sw_tensor *cumprod_gradient(sw_builder *b, int operand) {
  sw_tensor *x = sw_saved(b, operand);
  sw_tensor *is_zero = op_eq(b, x, 0.0);
  sw_tensor *zeros_so_far = op_cumsum(b, is_zero, sw_int_argument(b->call, "dim"));
  sw_tensor *is_first_zero = op_and(b, is_zero, op_eq(b, zeros_so_far, 1));
  sw_tensor *lifted =
      sw_build_unary(b, "cumprod", op_where(b, is_first_zero, 1.0, x), b->call->ints);
  // A product that has a further zero counts for nothing, even if an infinity made it NaN.
  lifted = op_where(b, op_eq(b, zeros_so_far, 1), lifted, 0.0);
  sw_tensor *is_before = op_eq(b, zeros_so_far, 0);
  sw_tensor *products = op_where(b, is_before, sw_saved_result(b), 0.0);
  sw_tensor *at_zero = op_where(b, is_first_zero, sums_to_end(b, op_mul(b, b->grad, lifted)), 0.0);
  sw_tensor *before = op_div(b, sums_to_end(b, op_mul(b, b->grad, products)), x);
  return op_where(b, is_before, before, at_zero);
}

#define ALONG(NAME, VARIANT, SAVES, RULE)                                                  \
  {                                                                                        \
    NAME, .parameters = sw_self_and_dim, .family = SW_FAMILY_ALONG, .saves = {(SAVES)},    \
          .infer = infer_along, .run = run_along, .gradient = (RULE), .variant = (VARIANT) \
  }

const sw_op sw_along_ops[] = {
    ALONG("softmax", SOFTMAX, SW_SAVES_RESULT, softmax_gradient),
    ALONG("logSoftmax", LOG_SOFTMAX, SW_SAVES_RESULT, log_softmax_gradient),
    ALONG("cumsum", CUMSUM, 0, cumsum_gradient),
    ALONG("cumprod", CUMPROD, SW_SAVES_0 | SW_SAVES_RESULT, cumprod_gradient),
    {0},
};
