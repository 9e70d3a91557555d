// stridewise: NumPy's .npy files, versions 1 to 3. The conventions of stridewise.h hold here too.
#ifndef STRIDEWISE_NPY_H
#define STRIDEWISE_NPY_H

#include "stridewise.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SW_NPY_NO_DTYPE SW_DTYPE_COUNT
#define SW_NPY_PREFIX_BYTES 12
#define SW_NPY_MAX_HEADER_BYTES (1 << 20)

typedef struct {
  char descr[48];  // the file's name for its elements, such as "<f4", cut to fit
  sw_dtype dtype;  // SW_NPY_NO_DTYPE for strings, objects, records, dates and raw bytes
  bool big_endian;
  bool fortran_order;
  int ndim;
  int64_t shape[SW_MAX_RANK];
  size_t data_offset;
} sw_npy_header;

// How many bytes come before the elements, from the file's first SW_NPY_PREFIX_BYTES.
sw_status sw_npy_header_size(const uint8_t *data, size_t size, size_t *out);
// `data` need hold only those bytes.
sw_status sw_npy_parse_header(const uint8_t *data, size_t size, sw_npy_header *out);

// Copies a file's array into a new tensor, which is column-major if the file is in Fortran order.
// `dtype` says what raw elements ("<V2") are. For any other file it is SW_NPY_NO_DTYPE, or else
// must be the file's own.
sw_status sw_npy_read(const uint8_t *data, size_t size, sw_dtype dtype, sw_tensor **out);
// The file that numpy.save() writes for the same values in C order; bfloat16 goes as "<V2". The
// caller frees it with sw_release_bytes().
sw_status sw_npy_write(const sw_tensor *tensor, sw_bytes *out);

#ifdef __cplusplus
}
#endif

#endif
