// Where values belong in a sorted tensor.
#include "kernels/search.h"

#include "base/error.h"
#include "ops/builder.h"
#include "ops/rules.h"

// ---- The kernel's row, which is not in the table. Both of its operands are contiguous. ----

static sw_status check_shapes(const sw_layout *sorted, const sw_layout *values) {
  bool agree = sorted->ndim == 1 || (sorted->ndim > 1 && sorted->ndim == values->ndim);
  for (int d = 0; agree && d < sorted->ndim - 1; d++) agree = sorted->shape[d] == values->shape[d];
  if (agree) return SW_OK;
  return SW_FAIL(SW_ERR_SHAPE,
                 "cannot look for values of shape {} in shape {}; search a vector, or give both "
                 "the same dims before the last",
                 sw_shape_of(values), sw_shape_of(sorted));
}

static sw_status infer_places(const sw_call *call, sw_outcome *outcome) {
  SW_TRY(check_shapes(&sw_input(call, 0)->layout, &sw_input(call, 1)->layout));
  outcome->dtype = SW_INT64;
  sw_layout_assign(&outcome->layout, &sw_input(call, 1)->layout);
  sw_layout_make_row_major(&outcome->layout);
  return SW_OK;
}

// Line `index` of `count`.
static sw_search_line line_of(const sw_array *array, int64_t index, int64_t count) {
  int64_t length = sw_layout_numel(&array->layout) / count;
  const char *data = sw_array_span(array).data;
  if (length > 0) data += index * length * sw_item_size(array->dtype);
  return (sw_search_line){data, array->dtype, (size_t)length};
}

static void run_places(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  (void)outcome;
  const sw_array *sorted = sw_input(call, 0);
  const sw_array *values = sw_input(call, 1);
  // The later dtype is the floating one, or else uint64 if either is.
  sw_key_order order = sw_order_of(sorted->dtype > values->dtype ? sorted->dtype : values->dtype);
  int64_t lines = 1;
  for (int d = 0; d < sorted->layout.ndim - 1; d++) lines *= sorted->layout.shape[d];
  for (int64_t i = 0; i < lines; i++) {
    sw_search_line sought = line_of(values, i, lines);
    sw_kernel_search((int64_t *)out.data + (size_t)i * sought.length, line_of(sorted, i, lines),
                     sought, order, sw_int_argument(call, "right"), sw_kernel_workspace());
  }
}

static const sw_parameter parameters[] = {SW_PARAMETER(TENSOR, "sorted"),
                                          SW_PARAMETER(OPERAND, "values"),
                                          SW_OPTION(FLAG, "right", SW_DEFAULT(false)),
                                          {0}};

static const sw_op places = {"searchsorted", .parameters = parameters, .family = SW_FAMILY_ORDER,
                             .infer = infer_places, .run = run_places};

// ---- The op ----

// Beside floats, a value is rounded as it would be in a comparison, so that 0.1 finds the float32
// of that name. Beside integers it stays exact.
static sw_tensor *sought_values(sw_builder *b, sw_dtype sorted) {
  const sw_operand *values = &b->call->operands[1];
  sw_dtype common;
  SW_BUILD_TRY(b, sw_promote_operands(b->call, 0, &common));
  if (sw_is_complex(common)) SW_BUILD_TRY(b, sw_refuse_dtype(common));
  if (sw_is_inexact(sorted) && values->tensor) return op_to(b, values->tensor, common);
  if (values->tensor) {
    SW_BUILD_TRY(b, sw_promote(sorted, values->tensor->array.dtype, &common));
    return values->tensor;
  }
  sw_dtype dtype = sw_is_inexact(sorted) ? common : sw_order_of(common).compared_as;
  return sw_build(b, "full", values, 1, SW_INTS(dtype, SW_CPU));
}

static sw_tensor *searchsorted(sw_builder *b) {
  sw_tensor *sorted = b->call->operands[0].tensor;
  sw_tensor *values = op_contiguous(b, sought_values(b, sorted->array.dtype));
  sw_operand operands[] = {SW_TENSOR(op_contiguous(b, sorted)), SW_TENSOR(values)};
  return sw_build_call(
      b, (sw_call){.op = &places, .operands = operands, .count = 2, .ints = b->call->ints}, NULL);
}

const sw_op sw_search_ops[] = {
    {"searchsorted", .parameters = parameters, .family = SW_FAMILY_ORDER,
     .flags = SW_OP_LEAVES_GRAPH, SW_COMPOSITE(searchsorted)},
    {0},
};
