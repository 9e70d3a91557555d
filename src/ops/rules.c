#include "ops/rules.h"

#include "base/error.h"
#include "engine/copy.h"

sw_status sw_infer_placement(const sw_call *call, sw_outcome *outcome) {
  int64_t dtype = call->ints.values[0];
  int64_t device = call->ints.values[1];
  if (dtype != -1) SW_TRY(sw_dtype_from_int(dtype, &outcome->dtype));
  return device != -1 ? sw_device_from_int(device, &outcome->device) : SW_OK;
}

sw_status sw_promote_operands(const sw_call *call, int first, sw_dtype *out) {
  enum { WITH_DIMS, RANK_0, NUMBER, TIERS };
  const sw_dtype none = SW_DTYPE_COUNT;
  sw_dtype tiers[TIERS] = {none, none, none};
  for (int i = first; i < call->count; i++) {
    const sw_tensor *tensor = call->operands[i].tensor;
    if (!tensor && call->operands[i].number.kind == SW_SCALAR_NONE) continue;
    sw_dtype dtype = tensor ? tensor->array.dtype : sw_scalar_dtype(&call->operands[i].number);
    sw_dtype *tier = &tiers[tensor ? sw_layout_of(tensor)->ndim == 0 : NUMBER];
    if (*tier != none && *tier != dtype) SW_TRY(sw_promote(*tier, dtype, &dtype));
    *tier = dtype;
  }
  sw_dtype lower = tiers[NUMBER];
  for (int t = RANK_0; t >= WITH_DIMS; t--) {
    sw_dtype higher = tiers[t];
    if (higher == none) continue;
    if (lower == none || sw_category_of(lower) <= sw_category_of(higher)) {
      lower = higher;
    } else if (sw_category_of(higher) == SW_FLOATING) {
      lower = sw_complex_dtype(higher);
    }
  }
  *out = lower;
  return SW_OK;
}

sw_status sw_refuse_dtype(sw_dtype dtype) {
  return SW_FAIL(SW_ERR_DTYPE, "{} is not supported here; {}", sw_dtype_name(dtype),
                 sw_is_complex(dtype) ? "work on real() and imag(), or on abs()"
                                      : "convert it first, as with to(\"float32\")");
}

sw_status sw_check_mask(const sw_array *mask) {
  if (mask->dtype == SW_BOOL) return SW_OK;
  return SW_FAIL(SW_ERR_DTYPE, "the mask is {}, but must be bool; make one with ne(0)",
                 sw_dtype_name(mask->dtype));
}

sw_status sw_check_source(const sw_layout *source, const sw_layout *destination) {
  if (source->ndim > destination->ndim) {
    return SW_FAIL(SW_ERR_SHAPE,
                   "shape {} has more dims than the destination's {}, which a write cannot change; "
                   "drop them with squeeze(), or use the op that makes a new tensor",
                   sw_shape_of(source), sw_shape_of(destination));
  }
  return sw_check_broadcast(sw_shape_of(source), sw_shape_of(destination));
}

sw_span sw_operand_span(const sw_operand *operand, sw_dtype number_dtype, sw_ints shape,
                        sw_span_space *space) {
  static const sw_layout rank_0;
  if (operand->tensor) {
    sw_layout_broadcast(sw_layout_of(operand->tensor), shape, &space->layout);
    return sw_array_span_at(&operand->tensor->array, &space->layout);
  }
  sw_layout_broadcast(&rank_0, shape, &space->layout);
  sw_scalar_store(&operand->number, number_dtype, space->element.bytes);
  return (sw_span){space->element.bytes, number_dtype, &space->layout};
}

void sw_copy_operand(sw_span out, const sw_operand *operand) {
  sw_span_space space;
  sw_engine_copy(out, sw_operand_span(operand, out.dtype, sw_shape_of(out.layout), &space));
}

sw_span sw_subspan(sw_span span, const sw_layout *layout) {
  return (sw_span){span.data + layout->offset * sw_item_size(span.dtype), span.dtype, layout};
}
