// Exports that make tensors for a file's elements, whatever its format. None of them is an op, so
// a trace records none.
#include "io/float8.h"
#include "io/npy.h"
#include "tensor/tensor.h"
#include "wasm/boundary.h"

void SW_IMPORT(storage_freed)(double id);

// The integers are the offset, the shape and the strides.
static sw_status view(sw_storage *storage, sw_dtype dtype, int rank, sw_tensor **out) {
  SW_TRY(sw_check_rank(rank));
  int64_t ints[SW_MAX_INTS];
  sw_take_ints(sw_scratch.ints, 1 + 2 * rank, ints);
  sw_array array = {.storage = storage, .dtype = dtype, .layout = {.offset = ints[0]}};
  SW_TRY(sw_layout_set_shape(&array.layout, (sw_ints){ints + 1, rank}, SW_ERR_FORMAT));
  for (int d = 0; d < rank; d++) array.layout.strides[d] = sw_saturate(ints[1 + rank + d]);
  SW_TRY(sw_array_check_bounds(&array, &array.layout));
  return sw_tensor_wrap(&array, out);
}

// A tensor on a storage that watch_storage() gave, and that has not been freed since.
uintptr_t SW_EXPORT(view_storage)(sw_storage *storage, sw_dtype dtype, int rank) {
  sw_tensor *tensor = NULL;
  sw_status status = view(storage, dtype, rank, &tensor);
  return sw_answer(sw_blame("read", status), tensor);
}

// A tensor on a new, uninitialised storage.
uintptr_t SW_EXPORT(view_new_storage)(double nbytes, sw_device device, sw_dtype dtype, int rank) {
  sw_storage *storage = NULL;
  sw_status status = sw_storage_new((int64_t)nbytes, SW_UINT8, device, &storage);
  if (status != SW_OK) return sw_failure(sw_blame("read", status));
  uintptr_t answer = js_view_storage(storage, dtype, rank);
  sw_storage_release(storage);
  return answer;
}

char *SW_EXPORT(storage_data)(const sw_tensor *tensor) { return tensor->array.storage->data; }

static void report_freed(int64_t id) { host_storage_freed((double)id); }

// A weak reference: JavaScript hears when the storage is freed.
sw_storage *SW_EXPORT(watch_storage)(const sw_tensor *tensor) {
  tensor->array.storage->on_free = report_freed;
  return tensor->array.storage;
}

void SW_EXPORT(decode_elements)(sw_tensor *tensor, bool big_endian) {
  sw_decode_elements(tensor, big_endian);
}

// The storage starts with one byte for each of its elements.
void SW_EXPORT(widen_float8)(const sw_tensor *tensor, sw_float8_format format) {
  const sw_array *array = &tensor->array;
  size_t count = (size_t)(array->storage->nbytes / sw_item_size(array->dtype));
  sw_widen_float8(array->storage->data, count, format, array->dtype);
}
