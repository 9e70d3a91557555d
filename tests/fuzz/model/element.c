// The ops that only move values, and the way to the others.
#include "model.h"

static sw_scalar joined_element(const chosen_call *call, const snapshot *operands, int ndim,
                                multi_index index) {
  int dim = wrapped_dim(call->ints[0], ndim);
  if (is_among(call->name, "stack")) {
    const snapshot *operand = &operands[index.at[dim]];
    for (int d = dim; d < ndim - 1; d++) index.at[d] = index.at[d + 1];
    return element_of(operand, &index);
  }
  for (int i = 0;; i++) {
    REQUIRE(i < call->count);
    const sw_layout *layout = &operands[i].array.layout;
    int64_t length = layout->ndim == ndim ? layout->shape[dim] : 0;
    if (index.at[dim] < length) return element_of(&operands[i], &index);
    index.at[dim] -= length;
  }
}

static sw_scalar repeated_element(const snapshot *input, int ndim, const multi_index *index) {
  const sw_layout *layout = &input->array.layout;
  multi_index own = {{0}};
  for (int d = 0; d < layout->ndim; d++) {
    own.at[d] = index->at[d + ndim - layout->ndim] % layout->shape[d];
  }
  return element_of(input, &own);
}

static sw_scalar selected_element(const chosen_call *call, const snapshot *operands,
                                  multi_index index) {
  const sw_layout *layout = &operands[0].array.layout;
  int dim = wrapped_dim(call->ints[0], layout->ndim);
  int64_t picked = element_of(&operands[1], &(multi_index){{index.at[dim]}}).i;
  index.at[dim] = picked < 0 ? picked + layout->shape[dim] : picked;
  return element_of(&operands[0], &index);
}

static sw_scalar moved_element(const chosen_call *call, const snapshot *operands, int ndim,
                               const multi_index *index, int64_t position) {
  const char *name = call->name;
  if (is_among(name, "clone contiguous to reshape flatten isolate")) {
    multi_index own = unravel(&operands[0].array.layout, position);
    return element_of(&operands[0], &own);
  }
  if (is_among(name, "copy_ set fill_")) return broadcast_element(&operands[1], index, ndim);
  if (is_among(name, "maskedFill_")) {
    bool masked = broadcast_element(&operands[1], index, ndim).i;
    return broadcast_element(&operands[masked ? 2 : 0], index, ndim);
  }
  if (is_among(name, "zero_ zeros zerosLike")) return SW_INT(0);
  if (is_among(name, "ones onesLike")) return SW_INT(1);
  if (is_among(name, "full fullLike")) return operands[call->count - 1].number;
  if (is_among(name, "eye")) return SW_INT(index->at[0] == index->at[1]);
  if (is_among(name, "cat stack")) return joined_element(call, operands, ndim, *index);
  if (is_among(name, "repeat")) return repeated_element(&operands[0], ndim, index);
  if (is_among(name, "indexSelect")) return selected_element(call, operands, *index);
  return (sw_scalar){0};
}

bool model_element(const chosen_call *call, const snapshot *operands, const sw_array *result,
                   int64_t position, expectation *out) {
  multi_index index = unravel(&result->layout, position);
  *out = (expectation){0};
  switch (call->op->family) {
    case SW_FAMILY_ELEMENTWISE: return model_elementwise(call, operands, result, &index, out);
    case SW_FAMILY_REDUCE:
    case SW_FAMILY_ALONG:
    case SW_FAMILY_MATMUL: return model_fold(call, operands, result, position, out);
    default:
      out->value = moved_element(call, operands, result->layout.ndim, &index, position);
      return out->value.kind != SW_SCALAR_NONE;
  }
}
