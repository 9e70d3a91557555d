// The value below which a given share of a line's elements lie.
#include <float.h>

#include "base/error.h"
#include "ops/builder.h"
#include "ops/rules.h"

// What to give where the share falls between two elements.
enum { LINEAR, LOWER, HIGHER, MIDPOINT, NEAREST };
#define INTERPOLATIONS "linear lower higher midpoint nearest"

static sw_status check_operands(const sw_array *x, const sw_operand *q) {
  if (sw_category_of(x->dtype) != SW_FLOATING) return sw_refuse_dtype(x->dtype);
  if (sw_layout_numel(&x->layout) == 0) {
    return SW_FAIL(SW_ERR_SHAPE, "shape {} is empty, so it has no quantile; check numel first",
                   sw_shape_of(&x->layout));
  }
  sw_dtype dtype = q->tensor ? q->tensor->array.dtype : sw_scalar_dtype(&q->number);
  if (sw_is_complex(dtype)) return sw_refuse_dtype(dtype);
  if (!q->tensor || sw_layout_of(q->tensor)->ndim <= 1) return SW_OK;
  return SW_FAIL(SW_ERR_SHAPE, "q has shape {}; give a number or a vector",
                 sw_shape_of(sw_layout_of(q->tensor)));
}

static sw_status check_share(double q) {
  if (q >= 0 && q <= 1) return SW_OK;
  return SW_FAIL(SW_ERR_ARGUMENT, "q is {}; use a share from 0 to 1, such as 0.5 for the median",
                 &SW_FLOAT(q));
}

// `q` as a vector of float64.
static sw_tensor *checked_shares(sw_builder *b, const sw_operand *q) {
  if (!q->tensor) {
    SW_BUILD_TRY(b, check_share(sw_scalar_real(&q->number)));
    return sw_build_full(b, SW_INTS(1), SW_FLOAT64, sw_scalar_real(&q->number));
  }
  sw_tensor *shares = op_contiguous(b, op_flatten(b, op_to(b, q->tensor, SW_FLOAT64), 0, -1));
  if (!shares || sw_array_is_meta(&shares->array)) return shares;
  const double *share = (const double *)sw_array_span(&shares->array).data;
  for (int64_t i = 0; i < sw_layout_of(shares)->shape[0]; i++)
    SW_BUILD_TRY(b, check_share(share[i]));
  return shares;
}

// Exact at both ends. Where the distance is not finite, the ends are weighted one by one.
static sw_tensor *between(sw_builder *b, sw_tensor *low, sw_tensor *high, sw_tensor *weight) {
  sw_tensor *distance = op_sub(b, high, low);
  sw_tensor *rest = op_one_minus(b, weight);
  sw_tensor *stepped =
      op_where(b, op_lt(b, weight, 0.5), op_add(b, low, op_mul(b, distance, weight)),
               op_sub(b, high, op_mul(b, distance, rest)));
  sw_tensor *weighted = op_where(b, op_eq(b, weight, 0.0), low,
                                 op_add(b, op_mul(b, low, rest), op_mul(b, high, weight)));
  return op_where(b, sw_build_unary(b, "isfinite", distance, SW_NO_INTS), stepped, weighted);
}

// `rounding` is the op that makes the ranks whole.
static sw_tensor *at_ranks(sw_builder *b, sw_tensor *sorted, sw_tensor *ranks,
                           const char *rounding) {
  sw_tensor *indices = op_to(b, sw_build_unary(b, rounding, ranks, SW_NO_INTS), SW_INT64);
  return op_to(b, op_gather(b, sorted, -1, indices), SW_FLOAT64);
}

// Where the shares fall among the places 0 to `last`. Unless both operands are float64 they are
// rounded as in PyTorch, so that the float32 nearest 0.7 falls on place 7 of 10 and not short of
// it.
static sw_tensor *ranks_of(sw_builder *b, sw_tensor *shares, int64_t last) {
  const sw_tensor *q = b->call->operands[1].tensor;
  bool wide = sw_input(b->call, 0)->dtype == SW_FLOAT64 && (!q || q->array.dtype == SW_FLOAT64);
  bool float32_holds_places = last <= INT64_C(1) << FLT_MANT_DIG;
  if (!wide && float32_holds_places) shares = op_to(b, shares, SW_FLOAT32);
  return op_to(b, op_mul(b, shares, (double)last), SW_FLOAT64);
}

// The quantiles of each row, in its place.
static sw_tensor *of_rows(sw_builder *b, sw_tensor *rows, sw_tensor *shares) {
  sw_tensor *sorted = sw_build_sort(b, rows, NULL);
  if (!sorted) return NULL;
  int64_t last = sw_layout_of(sorted)->shape[sw_layout_of(sorted)->ndim - 1] - 1;
  // A NaN is sorted last, and a row that has one gives it for every share.
  sw_tensor *has_nan = sw_build_unary(b, "isnan", op_narrow(b, sorted, -1, last, 1), SW_NO_INTS);
  sw_tensor *ranks = op_where(b, has_nan, (double)last, ranks_of(b, shares, last));
  int64_t interpolation = sw_int_argument(b->call, "interpolation");
  if (interpolation == HIGHER) return at_ranks(b, sorted, ranks, "ceil");
  if (interpolation == NEAREST) return at_ranks(b, sorted, ranks, "round");
  sw_tensor *low = at_ranks(b, sorted, ranks, "floor");
  if (interpolation == LOWER) return low;
  sw_tensor *weight = interpolation == MIDPOINT
                          ? sw_build_number(b, &SW_FLOAT(0.5))
                          : op_sub(b, ranks, sw_build_unary(b, "floor", ranks, SW_NO_INTS));
  return between(b, low, at_ranks(b, sorted, ranks, "ceil"), weight);
}

static sw_tensor *quantile(sw_builder *b) {
  sw_tensor *x = b->call->operands[0].tensor;
  const sw_operand *q = &b->call->operands[1];
  SW_BUILD_TRY(b, check_operands(&x->array, q));
  sw_ints dims = sw_ints_argument(b->call, "dim");
  int ndim = sw_layout_of(x)->ndim;
  int dim;
  SW_BUILD_TRY(b, sw_wrap_dim(dims.count ? dims.values[0] : 0, ndim, &dim));
  bool whole = dims.count == 0 || ndim == 0;
  sw_tensor *shares = checked_shares(b, q);
  sw_tensor *rows = whole ? op_flatten(b, x, 0, -1) : op_movedim(b, x, dim, -1);
  sw_tensor *quantiles = op_movedim(b, of_rows(b, rows, shares), -1, 0);
  if (!quantiles) return NULL;

  // A vector of shares makes the first dim of the result.
  int64_t shape[1 + SW_MAX_RANK] = {sw_layout_of(shares)->shape[0]};
  int count = q->tensor ? sw_layout_of(q->tensor)->ndim : 0;
  for (int d = 0; d < ndim; d++) {
    bool reduced = whole || d == dim;
    if (!reduced) shape[count++] = sw_layout_of(x)->shape[d];
    if (reduced && sw_int_argument(b->call, "keepDim")) shape[count++] = 1;
  }
  sw_tensor *result = op_reshape(b, op_to(b, quantiles, x->array.dtype), ((sw_ints){shape, count}));
  return sw_row_major(b, result);
}

const sw_op sw_quantile_ops[] = {
    {"quantile",
     .parameters = SW_METHOD(
         SW_PARAMETER(OPERAND, "q"), SW_PARAMETER(INT, "dim", .optional = true), SW_KEEP_DIM,
         SW_OPTION(CHOICE, "interpolation", .choices = INTERPOLATIONS, SW_DEFAULT(LINEAR))),
     .family = SW_FAMILY_ORDER, SW_COMPOSITE(quantile)},
    {0},
};
