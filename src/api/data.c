// Elements on their way into and out of tensors.
#include <string.h>

#include "base/error.h"
#include "engine/copy.h"
#include "layout/views.h"
#include "storage/scalar.h"
#include "tensor/tensor.h"

static sw_status check_size(const sw_layout *layout, sw_dtype dtype, size_t nbytes) {
  SW_TRY(sw_dtype_from_int(dtype, &dtype));
  int64_t needed = sw_saturating_product(sw_layout_numel(layout), sw_item_size(dtype));
  if ((uint64_t)needed == nbytes) return SW_OK;
  return SW_FAIL(SW_ERR_SHAPE, "{} {} takes {} bytes, but the buffer has {}", sw_dtype_name(dtype),
                 sw_shape_of(layout), needed, nbytes);
}

static sw_status from_data(const void *data, size_t nbytes, sw_ints shape, sw_dtype dtype,
                           sw_tensor **out) {
  sw_layout layout;
  SW_TRY(sw_layout_set_shape(&layout, shape, SW_ERR_OUT_OF_MEMORY));
  sw_layout_make_row_major(&layout);
  SW_TRY(check_size(&layout, dtype, nbytes));
  SW_TRY(sw_tensor_allocate(dtype, &layout, SW_CPU, out));
  if (nbytes > 0) memcpy((*out)->array.storage->data, data, nbytes);
  return SW_OK;
}

sw_status sw_from_data(const void *data, size_t nbytes, sw_ints shape, sw_dtype dtype,
                       sw_tensor **out) {
  return sw_blame("tensor", from_data(data, nbytes, shape, dtype, out));
}

static sw_scalar element_at(const sw_array *array, int64_t position) {
  return sw_scalar_load(array->storage->data + position * sw_item_size(array->dtype), array->dtype);
}

static sw_status get(const sw_tensor *tensor, sw_ints indices, sw_scalar *out) {
  const sw_layout *layout = sw_layout_of(tensor);
  SW_TRY(sw_tensor_begin_read(tensor));
  if (indices.count != layout->ndim) {
    return SW_FAIL(SW_ERR_INDEX, "{} does not index shape {}; give one index a dim, or use slice()",
                   indices, sw_shape_of(layout));
  }
  int64_t position = layout->offset;
  for (int d = 0; d < layout->ndim; d++) {
    int64_t index;
    SW_TRY(sw_wrap_index(indices.values[d], layout->shape[d], d, &index));
    position += sw_saturating_product(index, layout->strides[d]);
  }
  *out = element_at(&tensor->array, position);
  return SW_OK;
}

sw_status sw_get(const sw_tensor *tensor, sw_ints indices, sw_scalar *out) {
  return sw_blame("get", get(tensor, indices, out));
}

sw_status sw_item(const sw_tensor *tensor, sw_scalar *out) {
  SW_TRY(sw_blame("item", sw_tensor_begin_read(tensor)));
  if (sw_numel(tensor) != 1) {
    return sw_blame(
        "item", SW_FAIL(SW_ERR_SHAPE, "shape {} has {} elements, not one; use get() or toArray()",
                        sw_shape(tensor), sw_numel(tensor)));
  }
  *out = element_at(&tensor->array, sw_offset(tensor));
  return SW_OK;
}

sw_status sw_read(const sw_tensor *tensor, sw_dtype dtype, void *out, size_t nbytes) {
  sw_layout row_major = *sw_layout_of(tensor);
  sw_layout_make_row_major(&row_major);
  SW_TRY(sw_blame("read", sw_tensor_begin_read(tensor)));
  SW_TRY(sw_blame("read", check_size(&row_major, dtype, nbytes)));
  sw_engine_copy((sw_span){out, dtype, &row_major}, sw_array_span(&tensor->array));
  return SW_OK;
}

sw_status sw_data(const sw_tensor *tensor, void **out) {
  SW_TRY(sw_blame("dataPtr", sw_tensor_begin_read(tensor)));
  *out = sw_array_span(&tensor->array).data;
  return SW_OK;
}
