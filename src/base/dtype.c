#include "base/dtype.h"

#include "base/error.h"

const sw_dtype_info sw_dtypes[SW_DTYPE_COUNT] = {
    [SW_BOOL] = {"bool", 1, SW_BOOLEAN, true},
    [SW_INT8] = {"int8", 1, SW_INTEGER, false},
    [SW_UINT8] = {"uint8", 1, SW_INTEGER, true},
    [SW_INT16] = {"int16", 2, SW_INTEGER, false},
    [SW_UINT16] = {"uint16", 2, SW_INTEGER, true},
    [SW_INT32] = {"int32", 4, SW_INTEGER, false},
    [SW_UINT32] = {"uint32", 4, SW_INTEGER, true},
    [SW_INT64] = {"int64", 8, SW_INTEGER, false},
    [SW_UINT64] = {"uint64", 8, SW_INTEGER, true},
    [SW_FLOAT16] = {"float16", 2, SW_FLOATING, false},
    [SW_BFLOAT16] = {"bfloat16", 2, SW_FLOATING, false},
    [SW_FLOAT32] = {"float32", 4, SW_FLOATING, false},
    [SW_FLOAT64] = {"float64", 8, SW_FLOATING, false},
    [SW_COMPLEX64] = {"complex64", 8, SW_COMPLEX, false},
    [SW_COMPLEX128] = {"complex128", 16, SW_COMPLEX, false},
};

const char *sw_dtype_name(sw_dtype dtype) {
  return (unsigned)dtype < SW_DTYPE_COUNT ? sw_dtypes[dtype].name : NULL;
}

int sw_dtype_size(sw_dtype dtype) {
  return (unsigned)dtype < SW_DTYPE_COUNT ? sw_item_size(dtype) : 0;
}

const char *sw_device_name(sw_device device) {
  static const char *const names[SW_DEVICE_COUNT] = {"cpu", "meta", "custom"};
  return names[device];
}

sw_status sw_dtype_from_int(int64_t value, sw_dtype *out) {
  if (value < 0 || value >= SW_DTYPE_COUNT) {
    return SW_FAIL(SW_ERR_ARGUMENT, "{} is not a dtype; pass one of the sw_dtype values", value);
  }
  *out = (sw_dtype)value;
  return SW_OK;
}

sw_status sw_device_from_int(int64_t value, sw_device *out) {
  if (value < 0 || value >= SW_DEVICE_COUNT) {
    return SW_FAIL(SW_ERR_ARGUMENT, "{} is not a device; pass one of the sw_device values", value);
  }
  *out = (sw_device)value;
  return SW_OK;
}

sw_status sw_check_differentiable(sw_dtype dtype) {
  if (sw_is_inexact(dtype)) return SW_OK;
  return SW_FAIL(SW_ERR_DTYPE,
                 "a tensor of {} can have no gradient; convert it with to(\"float32\")",
                 sw_dtype_name(dtype));
}

sw_status sw_promote(sw_dtype a, sw_dtype b, sw_dtype *out) {
  sw_dtype low = a < b ? a : b;
  sw_dtype high = a < b ? b : a;
  *out = high;
  if (low == SW_FLOAT16 && high == SW_BFLOAT16) *out = SW_FLOAT32;
  if (low == SW_FLOAT64 && high == SW_COMPLEX64) *out = SW_COMPLEX128;
  bool mixed_signs = sw_category_of(high) == SW_INTEGER && sw_dtypes[high].is_unsigned &&
                     !sw_dtypes[low].is_unsigned;
  if (!mixed_signs) return SW_OK;
  if (high == SW_UINT64) {
    return SW_FAIL(SW_ERR_DTYPE, "no dtype holds both uint64 and {}; convert one of them with to()",
                   sw_dtype_name(low));
  }
  *out = (sw_dtype)(high + 1);  // each unsigned dtype is followed by the next wider signed one
  return SW_OK;
}
