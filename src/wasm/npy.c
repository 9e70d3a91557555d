// Exports for .npy files. The glue moves the elements, so that a whole file is never in the heap.
#include "io/npy.h"

#include "wasm/boundary.h"

// The header that was parsed last.
static sw_npy_header header;

// The size goes by the scratch area, since it may be odd.
uintptr_t SW_EXPORT(npy_header_size)(const uint8_t *data, size_t size) {
  size_t header_size = 0;
  sw_status status = sw_npy_header_size(data, size, &header_size);
  sw_scratch.ints[0] = (double)header_size;
  return sw_answer(status, NULL);
}

uintptr_t SW_EXPORT(npy_parse)(const uint8_t *data, size_t size, double file_size) {
  sw_layout layout;
  sw_status status = sw_npy_parse_header(data, size, &header);
  if (status == SW_OK && header.dtype != SW_NPY_NO_DTYPE) {
    status = sw_npy_check_size(&header, (int64_t)file_size, header.dtype, &layout);
  }
  if (status != SW_OK) return sw_failure(status);
  sw_ints shape = {header.shape, header.ndim};
  SW_EMIT("[{},{},{},{},{}]", (uintptr_t)header.descr, header.dtype, shape, header.fortran_order,
          header.big_endian);
  return 0;
}

// The dtype to read the header that was parsed last as. It goes by the scratch area.
uintptr_t SW_EXPORT(npy_choose_dtype)(double file_size, sw_dtype dtype) {
  sw_layout layout;
  sw_status status = sw_npy_choose_dtype(&header, &dtype);
  if (status == SW_OK) status = sw_npy_check_size(&header, (int64_t)file_size, dtype, &layout);
  sw_scratch.ints[0] = dtype;
  return sw_answer(status, NULL);
}

// Writes it to the scratch bytes, and returns its size.
size_t SW_EXPORT(npy_format_header)(const sw_tensor *tensor) {
  return sw_npy_format_header(tensor, sw_scratch.bytes);
}
