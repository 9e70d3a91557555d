// .npy files: any bytes are read or refused, and what is read survives a round trip.
#include "fuzz.h"
#include "stridewise_npy.h"

static void check_round_trip(const sw_tensor *tensor) {
  sw_bytes first;
  sw_bytes second;
  sw_tensor *again;
  REQUIRE(sw_npy_write(tensor, &first) == SW_OK);
  REQUIRE(sw_npy_read(first.data, first.size, sw_dtype_of(tensor), &again) == SW_OK);
  REQUIRE(sw_npy_write(again, &second) == SW_OK);
  REQUIRE(first.size == second.size && memcmp(first.data, second.data, first.size) == 0);
  sw_release_bytes(first);
  sw_release_bytes(second);
  sw_release(again);
}

static void check_read(const uint8_t *data, size_t size, const sw_npy_header *header,
                       sw_dtype dtype) {
  sw_tensor *tensor = NULL;
  sw_status status = sw_npy_read(data, size, dtype, &tensor);
  REQUIRE((status == SW_OK) == (tensor != NULL));
  if (!tensor) return;
  sw_ints shape = sw_shape(tensor);
  REQUIRE(header && shape.count == header->ndim);
  for (int d = 0; d < shape.count; d++) REQUIRE(shape.values[d] == header->shape[d]);
  REQUIRE((uint64_t)sw_storage_nbytes(tensor) <= size - header->data_offset);
  check_round_trip(tensor);
  sw_release(tensor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  sw_set_memory_limit(MEMORY_LIMIT);
  sw_npy_header header;
  size_t header_size;
  bool sized = sw_npy_header_size(data, size, &header_size) == SW_OK;
  bool parsed = sw_npy_parse_header(data, size, &header) == SW_OK;
  if (parsed) {
    REQUIRE(sized && header.data_offset == header_size && header_size <= size);
    REQUIRE(memchr(header.descr, 0, sizeof header.descr));
  }
  check_read(data, size, parsed ? &header : NULL, SW_NPY_NO_DTYPE);
  check_read(data, size, parsed ? &header : NULL, (sw_dtype)(size % SW_DTYPE_COUNT));
  REQUIRE(sw_heap_live_blocks() == 0);
  return 0;
}
