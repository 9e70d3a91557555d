// Makes a tensor of a .npy file's elements.
#include <string.h>

#include "base/error.h"
#include "io/npy.h"
#include "tensor/tensor.h"

// The width of raw elements, as in "<V2", or 0 for any other kind.
static int raw_width(const char *descr) {
  if (descr[0] && descr[0] != 'V') descr++;
  if (*descr != 'V') return 0;
  int width = 0;
  while (*++descr >= '0' && *descr <= '9' && width <= SW_MAX_ITEM_SIZE) {
    width = 10 * width + (*descr - '0');
  }
  return *descr ? 0 : width;
}

static const char *advice_on(const char *descr) {
  if (raw_width(descr) == 2) return "raw bytes; for bfloat16, pass {dtype: \"bfloat16\"}";
  switch (descr[0] == '[' ? '[' : descr[descr[0] != 0]) {
    case '[': return "records; save each field as an array";
    case 'O': return "pickled Python objects; save numbers instead";
    case 'S':
    case 'U': return "strings; save numbers instead";
    default: return "of no supported dtype; convert them with astype()";
  }
}

sw_status sw_npy_choose_dtype(const sw_npy_header *header, sw_dtype *dtype) {
  if (*dtype == SW_NPY_NO_DTYPE) *dtype = header->dtype;
  if (*dtype == SW_NPY_NO_DTYPE) {
    return SW_FAIL(SW_ERR_DTYPE, "the elements, \"{}\", are {}", header->descr,
                   advice_on(header->descr));
  }
  SW_TRY(sw_dtype_from_int(*dtype, dtype));
  if (*dtype == header->dtype || raw_width(header->descr) == sw_item_size(*dtype)) return SW_OK;
  return SW_FAIL(SW_ERR_DTYPE,
                 "the elements, \"{}\", are not {}; leave the dtype out, then use to() or view()",
                 header->descr, sw_dtype_name(*dtype));
}

sw_status sw_npy_check_size(const sw_npy_header *header, int64_t file_size, sw_dtype dtype,
                            sw_layout *layout) {
  SW_TRY(sw_layout_set_shape(layout, (sw_ints){header->shape, header->ndim}, SW_ERR_FORMAT));
  int64_t needed = sw_saturating_product(sw_layout_numel(layout), sw_item_size(dtype));
  int64_t present = file_size - (int64_t)header->data_offset;
  if (needed <= present) return SW_OK;
  return SW_FAIL(SW_ERR_FORMAT, "{} {} takes {} bytes, but only {} follow: the file is cut short",
                 sw_dtype_name(dtype), sw_shape_of(layout), needed, present);
}

// An uninitialised tensor for the file's elements.
static sw_status allocate(const sw_npy_header *header, int64_t file_size, sw_dtype dtype,
                          sw_tensor **out) {
  sw_layout layout;
  SW_TRY(sw_npy_choose_dtype(header, &dtype));
  SW_TRY(sw_npy_check_size(header, file_size, dtype, &layout));
  sw_layout_make_row_major(&layout);
  int64_t stride = 1;
  for (int d = 0; header->fortran_order && d < layout.ndim; d++) {
    layout.strides[d] = sw_saturate(stride);
    if (layout.shape[d] > 0) stride *= layout.shape[d];
  }
  return sw_tensor_allocate(dtype, &layout, SW_CPU, out);
}

void sw_decode_elements(sw_tensor *tensor, bool big_endian) {
  char *at = tensor->array.storage->data;
  const char *end = at + tensor->array.storage->nbytes;
  int width = sw_item_size(sw_real_dtype(tensor->array.dtype));
  if (tensor->array.dtype == SW_BOOL) {
    for (; at < end; at++) *at = (char)(*at != 0);
  }
  for (; big_endian && end - at >= width; at += width) {
    for (char *low = at, *high = at + width - 1; low < high; low++, high--) {
      char byte = *low;
      *low = *high;
      *high = byte;
    }
  }
}

static sw_status read_file(const uint8_t *data, size_t size, sw_dtype dtype, sw_tensor **out) {
  sw_npy_header header;
  SW_TRY(sw_npy_parse_header(data, size, &header));
  SW_TRY(allocate(&header, (int64_t)size, dtype, out));
  const sw_storage *storage = (*out)->array.storage;
  memcpy(storage->data, data + header.data_offset, (size_t)storage->nbytes);
  sw_decode_elements(*out, header.big_endian);
  return SW_OK;
}

sw_status sw_npy_read(const uint8_t *data, size_t size, sw_dtype dtype, sw_tensor **out) {
  return sw_blame("readNpy", read_file(data, size, dtype, out));
}
