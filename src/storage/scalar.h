// Single numbers on their way into and out of elements.
#ifndef SW_STORAGE_SCALAR_H
#define SW_STORAGE_SCALAR_H

#include "base/dtype.h"

// Room for one element of any dtype.
typedef struct {
  _Alignas(8) char bytes[SW_MAX_ITEM_SIZE];
} sw_element;

// The dtype that a number has in promotion: bool, int64, float32 or complex64.
sw_dtype sw_scalar_dtype(const sw_scalar *scalar);
// Refuses a value that its kind rules out, such as a whole 0.5.
sw_status sw_scalar_check_kind(const sw_scalar *scalar);
bool sw_scalar_fits_integer(const sw_scalar *scalar, sw_dtype integer);
// Refuses a number outside an integer dtype's range, and an imaginary part that would be lost.
sw_status sw_scalar_check_fits(const sw_scalar *scalar, sw_dtype dtype);
void sw_scalar_store(const sw_scalar *scalar, sw_dtype dtype, void *out);
// Stores it `count` times, and on to the end of the last sw_element that those touch.
void sw_scalar_repeat(const sw_scalar *scalar, sw_dtype dtype, size_t count, sw_element *out);
sw_scalar sw_scalar_load(const void *element, sw_dtype dtype);
double sw_scalar_real(const sw_scalar *scalar);
// Bit for bit, so NaN equals NaN and 0 differs from -0.
bool sw_scalar_same(const sw_scalar *a, const sw_scalar *b);

#endif
