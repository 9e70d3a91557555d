// Random draws by the probabilities in a tensor.
#include <float.h>

#include "apply/apply.h"
#include "base/error.h"
#include "engine/copy.h"
#include "kernels/weighted_draw.h"
#include "ops/gradient.h"
#include "ops/rules.h"
#include "ops/table.h"

static sw_status check_floating(sw_dtype dtype) {
  return sw_category_of(dtype) == SW_FLOATING ? SW_OK : sw_refuse_dtype(dtype);
}

static sw_status infer_multinomial(const sw_call *call, sw_outcome *outcome) {
  const sw_layout *weights = &sw_input(call, 0)->layout;
  int64_t count = sw_int_argument(call, "count");
  SW_TRY(check_floating(outcome->dtype));
  int last = weights->ndim - 1;
  if (last < 0 || last > 1 || weights->shape[last] == 0) {
    return SW_FAIL(SW_ERR_SHAPE,
                   "cannot draw from shape {}; give a vector of one weight or more, or a matrix "
                   "with such a vector in each row",
                   sw_shape_of(weights));
  }
  if (count < 1) return SW_FAIL(SW_ERR_ARGUMENT, "cannot draw {} times; ask for 1 or more", count);
  if (count > weights->shape[last] && !sw_int_argument(call, "replacement")) {
    return SW_FAIL(SW_ERR_ARGUMENT,
                   "cannot draw {} different indices out of {}; ask for fewer, or pass "
                   "{replacement: true}",
                   count, weights->shape[last]);
  }
  sw_layout drawn = *weights;
  drawn.shape[last] = count;
  outcome->dtype = SW_INT64;
  SW_TRY(sw_layout_set_shape(&outcome->layout, sw_shape_of(&drawn), SW_ERR_OUT_OF_MEMORY));
  sw_layout_make_row_major(&outcome->layout);
  return SW_OK;
}

static int64_t row_count(const sw_array *weights) {
  return weights->layout.ndim == 2 ? weights->layout.shape[0] : 1;
}

static int64_t row_length(const sw_array *weights) {
  return weights->layout.shape[weights->layout.ndim - 1];
}

// Copies a row to where sw_kernel_weighted_draw() wants it, and returns that place.
static const double *load_row(const sw_array *weights, int64_t row, double *tree) {
  sw_layout from = weights->layout;
  if (from.ndim == 2) sw_layout_take(&from, 0, row, 1, 1);
  sw_layout to = from;
  sw_layout_make_row_major(&to);
  double *leaves = tree + row_length(weights);
  sw_engine_copy((sw_span){(char *)leaves, SW_FLOAT64, &to}, sw_array_span_at(weights, &from));
  return leaves;
}

static sw_status check_row(const double *weights, int64_t length, int64_t row, int64_t needed) {
  int64_t positive = 0;
  for (int64_t i = 0; i < length; i++) {
    positive += weights[i] > 0;
    if (weights[i] >= 0 && weights[i] <= DBL_MAX) continue;
    return SW_FAIL(SW_ERR_ARGUMENT,
                   "weight {} of row {} is {}; weights must be finite and not negative, so turn "
                   "logits into them with softmax()",
                   i, row, &SW_FLOAT(weights[i]));
  }
  if (positive >= needed) return SW_OK;
  if (positive == 0) {
    return SW_FAIL(SW_ERR_ARGUMENT, "every weight of row {} is 0; make one or more positive", row);
  }
  return SW_FAIL(SW_ERR_ARGUMENT,
                 "cannot draw {} different indices from row {}, whose positive weights number {}; "
                 "ask for fewer, or pass {replacement: true}",
                 needed, row, positive);
}

static sw_status prepare_multinomial(const sw_call *call, const sw_outcome *outcome, void **block) {
  (void)outcome;
  const sw_array *weights = sw_input(call, 0);
  if (row_count(weights) == 0) return SW_OK;
  *block = sw_heap_alloc((uint64_t)sw_saturating_product(row_length(weights), 2) * sizeof(double));
  if (!*block) return SW_ERR_OUT_OF_MEMORY;
  int64_t needed = sw_int_argument(call, "replacement") ? 1 : sw_int_argument(call, "count");
  for (int64_t row = 0; row < row_count(weights); row++) {
    SW_TRY(check_row(load_row(weights, row, *block), row_length(weights), row, needed));
  }
  return SW_OK;
}

static void run_multinomial(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  (void)outcome;
  const sw_array *weights = sw_input(call, 0);
  int64_t count = sw_int_argument(call, "count");
  bool replacement = sw_int_argument(call, "replacement");
  for (int64_t row = 0; row < row_count(weights); row++) {
    load_row(weights, row, call->prepared);
    sw_kernel_weighted_draw((int64_t *)out.data + row * count, (size_t)count, call->prepared,
                            (size_t)row_length(weights), replacement);
  }
}

// `extreme` is the least or the greatest of the probabilities, or NaN if any is.
static sw_status check_probability(const sw_tensor *extreme) {
  if (sw_array_is_meta(&extreme->array)) return SW_OK;
  sw_scalar value = sw_scalar_load(sw_array_span(&extreme->array).data, extreme->array.dtype);
  if (value.re >= 0 && value.re <= 1) return SW_OK;
  return SW_FAIL(SW_ERR_ARGUMENT,
                 "{} is no probability; bring the values between 0 and 1, as "
                 "with sigmoid() or clamp(0, 1)",
                 &value);
}

static sw_tensor *bernoulli(sw_builder *b) {
  sw_tensor *p = b->call->operands[0].tensor;
  sw_dtype dtype = p->array.dtype;
  SW_BUILD_TRY(b, check_floating(dtype));
  // Half types have too few values to draw a small probability with.
  sw_tensor *uniform =
      sw_build_by_name(b, "rand",
                       SW_ARGUMENTS({"shape", .ints = sw_shape_of(sw_layout_of(p))},
                                    {"dtype", .number = SW_INT(sw_compute_dtype(dtype))},
                                    {"device", .number = SW_INT(sw_common_device(b->call))}));
  // Checking second keeps the refusal of a huge expanded tensor quick.
  if (sw_layout_numel(sw_layout_of(p)) > 0) {
    sw_tensor *least = sw_build_reduction(b, "amin", p, SW_NO_INTS, false);
    sw_tensor *greatest = sw_build_reduction(b, "amax", p, SW_NO_INTS, false);
    SW_BUILD_TRY(b, check_probability(least));
    SW_BUILD_TRY(b, check_probability(greatest));
  }
  return op_to(b, op_lt(b, uniform, p), dtype);
}

const sw_op sw_sampling_ops[] = {
    {"multinomial",
     .parameters =
         SW_METHOD(SW_PARAMETER(INT, "count"), SW_OPTION(FLAG, "replacement", SW_DEFAULT(false))),
     .family = SW_FAMILY_RANDOM, .infer = infer_multinomial, .prepare = prepare_multinomial,
     .run = run_multinomial},
    {"bernoulli", .parameters = sw_self_alone, .family = SW_FAMILY_RANDOM, SW_COMPOSITE(bernoulli),
     .gradient = sw_zero_gradient},
    {0},
};
