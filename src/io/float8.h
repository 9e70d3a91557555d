// The 8-bit floats that model files hold. No tensor has such a dtype, so reading widens them.
#ifndef SW_IO_FLOAT8_H
#define SW_IO_FLOAT8_H

#include "base/dtype.h"

// E counts the bits of the exponent, and M those of the mantissa. FN has no infinity, UZ no -0,
// and U no sign. web/io/float8.js lists them in the same order.
typedef enum {
  SW_FLOAT8_E4M3FN,
  SW_FLOAT8_E5M2,
  SW_FLOAT8_E4M3FNUZ,
  SW_FLOAT8_E5M2FNUZ,
  SW_FLOAT8_E8M0FNU,
} sw_float8_format;

// Turns the first `count` bytes of `data` into as many elements of a floating dtype, in place.
void sw_widen_float8(char *data, size_t count, sw_float8_format format, sw_dtype dtype);

#endif
