// Writes .npy files, byte for byte as NumPy does.
#include <string.h>

#include "base/error.h"
#include "base/heap.h"
#include "io/npy.h"
#include "tensor/tensor.h"

// NumPy leaves room for the first size to grow to GROWTH_DIGITS, so that a file can be appended to.
enum { ALIGNMENT = 64, GROWTH_DIGITS = 21, DICT_OFFSET = 10 };

size_t sw_npy_format_header(const sw_tensor *tensor, char out[SW_NPY_WRITTEN_HEADER_CAPACITY]) {
  const sw_layout *layout = sw_layout_of(tensor);
  sw_dtype dtype = tensor->array.dtype;
  const char kind[] = {sw_item_size(dtype) == 1 ? '|' : '<', SW_NPY_KINDS[dtype], 0};
  sw_text text = {out, SW_NPY_WRITTEN_HEADER_CAPACITY, 0};
  SW_WRITE(&text, SW_NPY_MAGIC "\1...{'descr': '{}{}', 'fortran_order': False, 'shape': (", kind,
           sw_item_size(dtype));
  size_t spare = 0;
  for (int d = 0; d < layout->ndim; d++) {
    size_t start = text.length;
    SW_WRITE(&text, d > 0 ? ", {}" : "{}", layout->shape[d]);
    if (d == 0) spare = GROWTH_DIGITS - (text.length - start);
  }
  SW_WRITE(&text, layout->ndim == 1 ? ",), }" : "), }");
  size_t size = (text.length + spare + 1) / ALIGNMENT * ALIGNMENT + ALIGNMENT;
  memset(out + text.length, ' ', size - text.length);
  out[size - 1] = '\n';
  out[7] = out[9] = 0;
  out[8] = (char)(size - DICT_OFFSET);
  return size;
}

static sw_status write_file(const sw_tensor *tensor, sw_bytes *out) {
  SW_TRY(sw_tensor_begin_read(tensor));
  char header[SW_NPY_WRITTEN_HEADER_CAPACITY];
  size_t offset = sw_npy_format_header(tensor, header);
  sw_dtype dtype = tensor->array.dtype;
  uint64_t nbytes = (uint64_t)sw_saturating_product(sw_numel(tensor), sw_item_size(dtype));
  uint8_t *file = sw_heap_alloc(offset + nbytes);
  if (!file) return SW_ERR_OUT_OF_MEMORY;
  memcpy(file, header, offset);
  sw_status status = sw_read(tensor, dtype, file + offset, (size_t)nbytes);
  if (status == SW_OK) {
    *out = (sw_bytes){file, offset + (size_t)nbytes};
  } else {
    sw_heap_free(file);
  }
  return status;
}

sw_status sw_npy_write(const sw_tensor *tensor, sw_bytes *out) {
  return sw_blame("writeNpy", write_file(tensor, out));
}
