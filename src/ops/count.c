// Ops that count how often each value occurs. The size of their results depends on the values.
#include <string.h>

#include "base/error.h"
#include "ops/builder.h"
#include "ops/rules.h"

static const sw_parameter bincount_parameters[] = {SW_SELF,
                                                   SW_OPTION(TENSOR, "weights", .optional = true),
                                                   SW_OPTION(INT, "minLength", SW_DEFAULT(0)),
                                                   {0}};

// ---- The kernel's row, which is not in the table. It takes dense int64, and float64 weights. ----

static sw_status infer_bins(const sw_call *call, sw_outcome *outcome) {
  const sw_array *values = sw_input(call, 0);
  SW_TRY(sw_array_need_data(values));
  const uint64_t *value = (const uint64_t *)sw_array_span(values).data;
  size_t count = (size_t)values->layout.shape[0];
  uint64_t greatest = 0;
  for (size_t i = 0; i < count; i++) greatest = value[i] > greatest ? value[i] : greatest;
  if (greatest >= INT64_MAX) {
    return SW_FAIL(SW_ERR_ARGUMENT,
                   "there is no bin for {}; the values must be small integers from 0 up, or use "
                   "unique()",
                   (int64_t)greatest);
  }
  int64_t bins = sw_int_argument(call, "minLength");
  if (count > 0 && (int64_t)greatest >= bins) bins = (int64_t)greatest + 1;
  outcome->dtype = sw_tensor_argument(call, "weights") ? SW_FLOAT64 : SW_INT64;
  SW_TRY(sw_layout_set_shape(&outcome->layout, SW_INTS(bins), SW_ERR_OUT_OF_MEMORY));
  sw_layout_make_row_major(&outcome->layout);
  return SW_OK;
}

static void run_bins(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  const int64_t *bins = (const int64_t *)sw_array_span(sw_input(call, 0)).data;
  size_t count = (size_t)sw_input(call, 0)->layout.shape[0];
  memset(out.data, 0, (size_t)outcome->layout.shape[0] * sizeof(int64_t));
  if (outcome->dtype == SW_INT64) {
    for (size_t i = 0; i < count; i++) ((int64_t *)out.data)[bins[i]]++;
    return;
  }
  const double *weights = (const double *)sw_array_span(sw_input(call, 1)).data;
  for (size_t i = 0; i < count; i++) ((double *)out.data)[bins[i]] += weights[i];
}

static const sw_op bins = {"bincount", .parameters = bincount_parameters, .family = SW_FAMILY_ORDER,
                           .infer = infer_bins, .run = run_bins};

// ---- The ops ----

static sw_status check_bincount(const sw_array *values, const sw_tensor *weights, int64_t least) {
  if (sw_category_of(values->dtype) != SW_INTEGER) {
    return SW_FAIL(SW_ERR_DTYPE, "cannot count {} values in bins; use to(\"int64\"), or unique()",
                   sw_dtype_name(values->dtype));
  }
  if (values->layout.ndim != 1) {
    return SW_FAIL(SW_ERR_SHAPE, "shape {} is no vector; use flatten() first",
                   sw_shape_of(&values->layout));
  }
  if (least < 0) return SW_FAIL(SW_ERR_ARGUMENT, "minLength is {}; use 0 or more", least);
  if (!weights) return SW_OK;
  const sw_layout *given = sw_layout_of(weights);
  if (given->ndim != 1 || given->shape[0] != values->layout.shape[0]) {
    return SW_FAIL(SW_ERR_SHAPE, "weights has shape {}; give one weight for each of the {} values",
                   sw_shape_of(given), values->layout.shape[0]);
  }
  return sw_is_complex(weights->array.dtype) ? sw_refuse_dtype(weights->array.dtype) : SW_OK;
}

static sw_tensor *bincount(sw_builder *b) {
  sw_tensor *values = b->call->operands[0].tensor;
  sw_tensor *weights = sw_tensor_argument(b->call, "weights");
  SW_BUILD_TRY(b, check_bincount(&values->array, weights, sw_int_argument(b->call, "minLength")));
  sw_operand operands[] = {SW_TENSOR(op_contiguous(b, op_to(b, values, SW_INT64))), {0}};
  if (weights) operands[1] = SW_TENSOR(op_contiguous(b, op_to(b, weights, SW_FLOAT64)));
  sw_tensor *totals = sw_build_call(
      b, (sw_call){.op = &bins, .operands = operands, .count = 2, .ints = b->call->ints}, NULL);
  return weights && weights->array.dtype == SW_FLOAT32 ? op_to(b, totals, SW_FLOAT32) : totals;
}

static sw_tensor *unique(sw_builder *b) {
  sw_tensor *x = b->call->operands[0].tensor;
  SW_BUILD_TRY(b, sw_array_need_data(&x->array));
  int64_t count = sw_layout_numel(sw_layout_of(x));
  sw_tensor *order = NULL;
  sw_tensor *sorted = sw_build_sort(b, op_reshape(b, x, SW_INTS(count)), &order);
  // Whether each element differs from the one before it. So each NaN is a value of its own.
  sw_tensor *starts = sw_build_full(b, SW_INTS(count), SW_BOOL, 1);
  if (count > 1) {
    sw_tensor *differs =
        op_ne(b, op_narrow(b, sorted, 0, 1, count - 1), op_narrow(b, sorted, 0, 0, count - 1));
    sw_build_binary(b, "copy_", op_narrow(b, starts, 0, 1, count - 1), SW_TENSOR(differs));
  }
  sw_tensor *groups = op_sub_(b, op_cumsum(b, starts, 0), 1);
  sw_tensor *inverse = op_scatter_(b, op_clone(b, groups), 0, order, groups);
  b->results[1] = op_reshape(b, inverse, sw_shape_of(sw_layout_of(x)));
  b->results[2] = sw_build(b, "bincount", (sw_operand[]){SW_TENSOR(groups), {0}}, 2, SW_INTS(0));
  return sw_build_binary(b, "maskedSelect", sorted, SW_TENSOR(starts));
}

const sw_op sw_count_ops[] = {
    {"bincount", .parameters = bincount_parameters, .family = SW_FAMILY_ORDER,
     .flags = SW_OP_UNSTABLE | SW_OP_LEAVES_GRAPH, SW_COMPOSITE(bincount)},
    {"unique", .parameters = sw_self_alone, .results = {"values", "inverse", "counts"},
     .family = SW_FAMILY_ORDER, .flags = SW_OP_UNSTABLE | SW_OP_LEAVES_GRAPH, SW_COMPOSITE(unique)},
    {0},
};
