// What each dtype is, and which dtype two of them meet in.
#ifndef SW_BASE_DTYPE_H
#define SW_BASE_DTYPE_H

#include "stridewise.h"

// In promotion order: a later category absorbs an earlier one.
typedef enum { SW_BOOLEAN, SW_INTEGER, SW_FLOATING, SW_COMPLEX } sw_category;

typedef struct {
  const char *name;
  uint8_t size;
  uint8_t category;
  bool is_unsigned;
} sw_dtype_info;

extern const sw_dtype_info sw_dtypes[SW_DTYPE_COUNT];

enum { SW_MAX_ITEM_SIZE = 16 };

static inline int sw_item_size(sw_dtype dtype) { return sw_dtypes[dtype].size; }
static inline sw_category sw_category_of(sw_dtype dtype) { return sw_dtypes[dtype].category; }
static inline bool sw_is_complex(sw_dtype dtype) { return dtype >= SW_COMPLEX64; }
static inline bool sw_is_half(sw_dtype dtype) {
  return dtype == SW_FLOAT16 || dtype == SW_BFLOAT16;
}
// Whether a tensor of this dtype can have a gradient.
static inline bool sw_is_inexact(sw_dtype dtype) { return dtype >= SW_FLOAT16; }

// The dtype of a complex number's parts; any other dtype is its own.
static inline sw_dtype sw_real_dtype(sw_dtype dtype) {
  if (!sw_is_complex(dtype)) return dtype;
  return dtype == SW_COMPLEX64 ? SW_FLOAT32 : SW_FLOAT64;
}

// The narrowest complex dtype that holds a floating or complex one.
static inline sw_dtype sw_complex_dtype(sw_dtype dtype) {
  return sw_real_dtype(dtype) == SW_FLOAT64 ? SW_COMPLEX128 : SW_COMPLEX64;
}

// How many bits of precision a floating or complex dtype has.
static inline int sw_significand_bits(sw_dtype dtype) {
  if (sw_is_half(dtype)) return dtype == SW_FLOAT16 ? 11 : 8;
  return sw_real_dtype(dtype) == SW_FLOAT32 ? 24 : 53;
}

// The dtype that kernels work in: float32 for the half types, uint8 for bool.
static inline sw_dtype sw_compute_dtype(sw_dtype dtype) {
  if (dtype == SW_BOOL) return SW_UINT8;
  return sw_is_half(dtype) ? SW_FLOAT32 : dtype;
}

// The dtype of a sum or a product of many: integers widen to 64 bits.
static inline sw_dtype sw_total_dtype(sw_dtype dtype) {
  return dtype < SW_INT64 ? SW_INT64 : dtype;
}

const char *sw_device_name(sw_device device);

// Turn an integer from outside into a dtype or a device, or fail with ARGUMENT.
sw_status sw_dtype_from_int(int64_t value, sw_dtype *out);
sw_status sw_device_from_int(int64_t value, sw_device *out);
// Fails with DTYPE unless a tensor of this dtype can have a gradient.
sw_status sw_check_differentiable(sw_dtype dtype);
// Fails with DTYPE for uint64 with a signed integer, which no dtype holds.
sw_status sw_promote(sw_dtype a, sw_dtype b, sw_dtype *out);

#endif
