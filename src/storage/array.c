#include "storage/array.h"

#include <string.h>

#include "base/error.h"
#include "engine/copy.h"

sw_status sw_array_need_data(const sw_array *array) {
  if (!sw_array_is_meta(array)) return SW_OK;
  return SW_FAIL(SW_ERR_NO_DATA,
                 "the tensor of shape {} is on the meta device, so it has no bytes; use a real "
                 "tensor, or inside trace() move the code that needs values into a customOp()",
                 sw_shape_of(&array->layout));
}

sw_status sw_array_check_bounds(const sw_array *array, const sw_layout *layout) {
  if (sw_layout_numel(layout) == 0) return SW_OK;
  sw_reach reach = sw_layout_reach(layout);
  int64_t length = array->storage->nbytes / sw_item_size(array->dtype);
  if (reach.low >= 0 && reach.high < length) return SW_OK;
  return SW_FAIL(SW_ERR_OUT_OF_BOUNDS,
                 "shape {} with strides {} at offset {} reaches elements {} to {}, but the storage "
                 "has {}; keep both ends inside it",
                 sw_shape_of(layout), sw_strides_of(layout), layout->offset, reach.low, reach.high,
                 length);
}

sw_status sw_array_allocate_beside(sw_array *array, int64_t count, const sw_storage *neighbour) {
  SW_TRY(sw_storage_new(count, array->dtype, neighbour->device, &array->storage));
  array->storage->stands_for = neighbour->stands_for;
  return SW_OK;
}

sw_status sw_array_zeros_beside(sw_array *array, int64_t count, const sw_storage *neighbour) {
  SW_TRY(sw_array_allocate_beside(array, count, neighbour));
  if (array->storage->data) memset(array->storage->data, 0, (size_t)array->storage->nbytes);
  return SW_OK;
}

static sw_status copy_distinct(const sw_array *array, sw_dtype dtype, sw_device device,
                               sw_array *out) {
  sw_layout distinct;
  sw_layout_assign(&distinct, &array->layout);
  sw_layout_collapse(&distinct);
  sw_layout packed;
  sw_layout_assign(&packed, &distinct);
  sw_layout_make_dense(&packed);
  out->dtype = dtype;
  SW_TRY(sw_storage_new(sw_layout_numel(&packed), dtype, device, &out->storage));
  if (device == SW_META) {
    out->storage->stands_for = array->storage->stands_for;
  } else {
    sw_engine_copy(sw_array_span_at(out, &packed), sw_array_span_at(array, &distinct));
  }
  sw_layout_broadcast(&packed, sw_shape_of(&array->layout), &out->layout);
  return SW_OK;
}

sw_status sw_array_snapshot(const sw_array *array, sw_array *out) {
  return copy_distinct(array, array->dtype, sw_array_is_meta(array) ? SW_META : SW_CPU, out);
}

sw_status sw_array_convert(sw_array *array, sw_dtype dtype) {
  if (array->dtype == dtype) return SW_OK;
  sw_array converted;
  SW_TRY(copy_distinct(array, dtype, array->storage->device, &converted));
  sw_array_release(array);
  *array = converted;
  return SW_OK;
}
