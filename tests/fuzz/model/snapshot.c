#include "model.h"

void take_snapshot(sw_operand operand, snapshot *out) {
  *out = (snapshot){.number = operand.number};
  if (!operand.tensor) return;
  sw_array_share(&out->array, &operand.tensor->array);
  const sw_storage *storage = out->array.storage;
  out->version = storage->version;
  out->requires_grad = sw_requires_grad(operand.tensor);
  if (!storage->data) return;
  out->bytes = malloc((size_t)storage->nbytes + 1);
  REQUIRE(out->bytes);
  memcpy(out->bytes, storage->data, (size_t)storage->nbytes);
}

void release_snapshot(snapshot *taken) {
  sw_array_release(&taken->array);
  free(taken->bytes);
}

bool is_bound_as(const sw_tensor *tensor, const snapshot *taken) {
  return tensor->array.storage == taken->array.storage &&
         tensor->array.dtype == taken->array.dtype &&
         sw_layout_equal(sw_layout_of(tensor), &taken->array.layout);
}

multi_index unravel(const sw_layout *layout, int64_t position) {
  multi_index index = {{0}};
  for (int d = layout->ndim - 1; d >= 0; d--) {
    index.at[d] = position % layout->shape[d];
    position /= layout->shape[d];
  }
  return index;
}

int64_t address_of(const sw_array *array, const multi_index *index) {
  int64_t element = array->layout.offset;
  for (int d = 0; d < array->layout.ndim; d++) {
    REQUIRE(index->at[d] >= 0 && index->at[d] < array->layout.shape[d]);
    element += index->at[d] * array->layout.strides[d];
  }
  return element * sw_item_size(array->dtype);
}

sw_scalar element_of(const snapshot *operand, const multi_index *index) {
  if (!operand->array.storage) return operand->number;
  return sw_scalar_load(operand->bytes + address_of(&operand->array, index), operand->array.dtype);
}

sw_scalar broadcast_element(const snapshot *operand, const multi_index *index, int ndim) {
  const sw_layout *layout = &operand->array.layout;
  multi_index own = {{0}};
  for (int d = 0; d < layout->ndim; d++) {
    if (layout->shape[d] == 1) continue;
    REQUIRE(d + ndim >= layout->ndim);
    own.at[d] = index->at[d + ndim - layout->ndim];
  }
  return element_of(operand, &own);
}

sw_scalar converted(sw_scalar value, sw_dtype dtype) {
  sw_element element;
  sw_scalar_store(&value, dtype, element.bytes);
  return sw_scalar_load(element.bytes, dtype);
}

long double real_of(sw_scalar value) {
  if (value.kind == SW_SCALAR_UINT) return (long double)value.u;
  return value.kind <= SW_SCALAR_INT ? (long double)value.i : value.re;
}

long double epsilon_of(sw_dtype dtype) {
  switch (sw_real_dtype(dtype)) {
    case SW_FLOAT16: return 0x1p-10;
    case SW_BFLOAT16: return 0x1p-7;
    case SW_FLOAT32: return 0x1p-23;
    case SW_FLOAT64: return 0x1p-52;
    default: return 0;
  }
}
