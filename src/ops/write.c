// Writes that replace values.
#include "base/error.h"
#include "kernels/elementwise.h"
#include "layout/index.h"
#include "ops/gradient.h"
#include "ops/narrowing.h"
#include "ops/rules.h"
#include "ops/table.h"

static sw_status infer_write(const sw_call *call, sw_outcome *outcome) {
  outcome->effect = SW_EFFECT_WRITE;
  sw_layout_assign(&outcome->layout, &sw_input(call, 0)->layout);
  const sw_operand *value = &call->operands[call->count - 1];
  return value->tensor ? SW_OK : sw_scalar_check_fits(&value->number, outcome->dtype);
}

static sw_status infer_copy(const sw_call *call, sw_outcome *outcome) {
  SW_TRY(infer_write(call, outcome));
  if (!call->operands[1].tensor) return SW_OK;
  return sw_check_source(&sw_input(call, 1)->layout, &outcome->layout);
}

// As in NumPy, the value may have extra leading dims of size 1.
static sw_status infer_set(const sw_call *call, sw_outcome *outcome) {
  SW_TRY(infer_write(call, outcome));
  SW_TRY(sw_layout_slice(&outcome->layout, call->ints));
  if (!call->operands[1].tensor) return SW_OK;
  return sw_check_broadcast(sw_shape_of(&sw_input(call, 1)->layout), sw_shape_of(&outcome->layout));
}

static sw_status infer_fill(const sw_call *call, sw_outcome *outcome) {
  const sw_tensor *value = call->operands[call->count - 1].tensor;
  if (value && sw_layout_of(value)->ndim > 0) {
    return SW_FAIL(SW_ERR_SHAPE,
                   "the value has shape {}, but must be a number or of rank 0; copy_() and where() "
                   "take tensors",
                   sw_shape_of(sw_layout_of(value)));
  }
  return infer_write(call, outcome);
}

// Two dims that cover one stretch many times over, as those of windows do, become one that covers
// it once. A fill then takes time by the elements that it reaches, not by its indices.
static void merge_windows(sw_layout *layout) {
  int order[SW_MAX_RANK];
  sw_layout_order(layout, order);
  for (int i = 0; i < layout->ndim; i++) {
    int64_t *size = &layout->shape[order[i]];
    int64_t stride = layout->strides[order[i]];
    for (int j = i + 1; j<layout->ndim && * size> 1; j++) {
      int64_t *outer_size = &layout->shape[order[j]];
      int64_t steps = layout->strides[order[j]] / stride;
      if (layout->strides[order[j]] % stride != 0 || sw_magnitude(steps) >= *size) continue;
      *size += sw_magnitude(steps) * (*outer_size - 1);
      if (steps < 0) layout->offset += layout->strides[order[j]] * (*outer_size - 1);
      *outer_size = 1;
    }
  }
}

static void write_operand(sw_span out, const sw_operand *value) {
  sw_layout distinct;
  sw_layout_assign(&distinct, out.layout);
  distinct.offset = 0;
  sw_layout_collapse(&distinct);
  merge_windows(&distinct);
  sw_copy_operand(sw_subspan(out, &distinct), value);
}

static void run_write(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  (void)outcome;
  write_operand(out, call->count > 1 ? &call->operands[1] : &SW_NUMBER(SW_INT(0)));
}

// What was overwritten keeps its history, with a gradient of 0.
static sw_tensor *write_gradient(sw_builder *b, int operand) {
  return operand == 0 ? sw_zero_gradient(b, operand) : b->grad;
}

static sw_status infer_masked(const sw_call *call, sw_outcome *outcome) {
  SW_TRY(sw_check_mask(sw_input(call, 1)));
  if (call->operands[2].tensor) outcome->check_values = sw_check_fill_value;
  return infer_fill(call, outcome);
}

static sw_status infer_masked_fill(const sw_call *call, sw_outcome *outcome) {
  SW_TRY(infer_masked(call, outcome));
  return sw_check_source(&sw_input(call, 1)->layout, &outcome->layout);
}

// The copy has the shape that the tensor and the mask broadcast to.
static sw_status infer_masked_copy(const sw_call *call, sw_outcome *outcome) {
  SW_TRY(infer_masked(call, outcome));
  outcome->effect = SW_EFFECT_FRESH;
  SW_TRY(sw_broadcast_shapes(&outcome->layout, sw_shape_of(&sw_input(call, 1)->layout)));
  sw_layout_make_row_major(&outcome->layout);
  return SW_OK;
}

// Chooses among raw bits, so that the elements that stay are not so much as recast.
static void run_masked_fill(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  static const uint8_t same_width[SW_MAX_ITEM_SIZE + 1] = {
      [1] = SW_UINT8, [2] = SW_UINT16, [4] = SW_UINT32, [8] = SW_UINT64, [16] = SW_COMPLEX128};
  sw_dtype bits = same_width[sw_item_size(out.dtype)];
  sw_ints shape = sw_shape_of(&outcome->layout);
  sw_span_space mask;
  sw_span_space value;
  sw_span_space self;
  static const sw_layout rank_0;
  sw_copy_operand((sw_span){value.element.bytes, out.dtype, &rank_0}, &call->operands[2]);
  sw_layout_broadcast(&rank_0, shape, &value.layout);
  sw_map_operand in[] = {{sw_operand_span(&call->operands[1], SW_BOOL, shape, &mask), SW_BOOL},
                         {{value.element.bytes, bits, &value.layout}, bits},
                         {sw_operand_span(&call->operands[0], bits, shape, &self), bits}};
  in[2].span.dtype = bits;
  sw_map_operand result = {{out.data, bits, out.layout}, bits};
  sw_engine_map(sw_kernels_where[bits], NULL, &result, in, 3);
}

static sw_tensor *masked_fill_gradient(sw_builder *b, int operand) {
  if (operand == 0) return op_where(b, sw_saved(b, 1), 0.0, b->grad);
  return op_where(b, sw_saved(b, 1), b->grad, 0.0);
}

#define WRITE(NAME, PARAMETERS, FLAGS, INFER)                                      \
  {                                                                                \
    NAME, .parameters = (PARAMETERS), .family = SW_FAMILY_WRITE,                   \
          .flags = (FLAGS) | SW_OP_PLAIN_COPY, .infer = (INFER), .run = run_write, \
          .gradient = write_gradient                                               \
  }
#define VALUE SW_PARAMETER(OPERAND, "value")
#define MASKED_FILL(NAME, FAMILY, INFER)                                                    \
  {                                                                                         \
    NAME, .parameters = SW_METHOD(SW_PARAMETER(TENSOR, "mask"), VALUE), .family = (FAMILY), \
          .saves = {SW_SAVES_1, 0, SW_SAVES_1}, .infer = (INFER), .run = run_masked_fill,   \
          .gradient = masked_fill_gradient                                                  \
  }

const sw_op sw_write_ops[] = {
    WRITE("copy_", SW_METHOD(SW_PARAMETER(OPERAND, "source")), SW_OP_MAY_FILL, infer_copy),
    WRITE("set", SW_METHOD(SW_PARAMETER(SLICE, "index"), VALUE), SW_OP_MAY_FILL, infer_set),
    WRITE("fill_", SW_METHOD(VALUE), SW_OP_FILLS, infer_fill),
    WRITE("zero_", sw_self_alone, SW_OP_FILLS, infer_write),
    MASKED_FILL("maskedFill_", SW_FAMILY_WRITE, infer_masked_fill),
    MASKED_FILL("maskedFill", SW_FAMILY_COPY, infer_masked_copy),
    {0},
};
