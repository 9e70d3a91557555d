// An array is a storage seen through a dtype and a layout: a tensor without autograd or a handle.
#ifndef SW_STORAGE_ARRAY_H
#define SW_STORAGE_ARRAY_H

#include "engine/span.h"
#include "storage/storage.h"

// With no storage, it only describes a place.
typedef struct {
  sw_storage *storage;
  sw_dtype dtype;
  sw_layout layout;
} sw_array;

static inline void sw_array_describe(sw_array *to, sw_dtype dtype, const sw_layout *layout) {
  to->storage = NULL;
  to->dtype = dtype;
  sw_layout_assign(&to->layout, layout);
}

// Makes `to` one more user of the storage of `from`.
static inline void sw_array_share(sw_array *to, const sw_array *from) {
  sw_array_describe(to, from->dtype, &from->layout);
  to->storage = sw_storage_retain(from->storage);
}

static inline void sw_array_release(sw_array *array) {
  sw_storage *storage = array->storage;
  array->storage = NULL;
  sw_storage_release(storage);
}

static inline bool sw_array_is_meta(const sw_array *array) {
  return array->storage->device == SW_META;
}

// The bytes of `array`, which is not meta, at another layout of the same storage.
static inline sw_span sw_array_span_at(const sw_array *array, const sw_layout *layout) {
  char *data = array->storage->data;
  // The offset of an empty layout may lie anywhere.
  if (sw_layout_numel(layout) > 0) data += layout->offset * sw_item_size(array->dtype);
  return (sw_span){data, array->dtype, layout};
}

static inline sw_span sw_array_span(const sw_array *array) {
  return sw_array_span_at(array, &array->layout);
}

// Fails with NO_DATA on the meta device.
sw_status sw_array_need_data(const sw_array *array);
// Fails with OUT_OF_BOUNDS unless `layout` stays inside the storage of `array`.
sw_status sw_array_check_bounds(const sw_array *array, const sw_layout *layout);
// Gives a description `count` uninitialised elements on the device of `neighbour`.
sw_status sw_array_allocate_beside(sw_array *array, int64_t count, const sw_storage *neighbour);
// The same, filled with zeros.
sw_status sw_array_zeros_beside(sw_array *array, int64_t count, const sw_storage *neighbour);
// Replaces `array` with a copy in `dtype`, unless it has that one. Dims that repeat still do.
sw_status sw_array_convert(sw_array *array, sw_dtype dtype);
// A private copy with the same shape. Dims that repeat by stride 0 still do.
sw_status sw_array_snapshot(const sw_array *array, sw_array *out);

#endif
