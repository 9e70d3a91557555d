// The steps of reading and writing a .npy file, for callers that move the elements themselves.
#ifndef SW_IO_NPY_H
#define SW_IO_NPY_H

#include "layout/layout.h"
#include "stridewise_npy.h"

#define SW_NPY_MAGIC "\x93NUMPY"
enum { SW_NPY_MAGIC_BYTES = 6, SW_NPY_WRITTEN_HEADER_CAPACITY = 256 };

// NumPy's letter for each dtype's kind. With the item size, it names the dtype.
#define SW_NPY_KINDS "biuiuiuiufVffcc"

// Checks the dtype that was asked for, or replaces SW_NPY_NO_DTYPE with the file's own.
sw_status sw_npy_choose_dtype(const sw_npy_header *header, sw_dtype *dtype);
// Fails with FORMAT unless the file is long enough for its elements. `layout` gets their shape.
sw_status sw_npy_check_size(const sw_npy_header *header, int64_t file_size, sw_dtype dtype,
                            sw_layout *layout);
// Turns a file's bytes, which fill the tensor's storage, into elements: little-endian, and 0 or 1
// for bool.
void sw_decode_elements(sw_tensor *tensor, bool big_endian);
// Returns the size, which is a multiple of 64.
size_t sw_npy_format_header(const sw_tensor *tensor, char out[SW_NPY_WRITTEN_HEADER_CAPACITY]);

#endif
