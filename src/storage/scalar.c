#include "storage/scalar.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "engine/cast.h"

// What the bytes from `i` on hold, by kind.
static const uint8_t held_as[] = {
    [SW_SCALAR_NONE] = SW_INT64,         [SW_SCALAR_BOOL] = SW_INT64,
    [SW_SCALAR_INT] = SW_INT64,          [SW_SCALAR_UINT] = SW_UINT64,
    [SW_SCALAR_WHOLE] = SW_FLOAT64,      [SW_SCALAR_FLOAT] = SW_FLOAT64,
    [SW_SCALAR_COMPLEX] = SW_COMPLEX128,
};

static size_t value_offset(void) { return offsetof(sw_scalar, i); }

sw_dtype sw_scalar_dtype(const sw_scalar *scalar) {
  switch (scalar->kind) {
    case SW_SCALAR_BOOL: return SW_BOOL;
    case SW_SCALAR_FLOAT: return SW_FLOAT32;
    case SW_SCALAR_COMPLEX: return SW_COMPLEX64;
    default: return SW_INT64;
  }
}

sw_status sw_scalar_check_kind(const sw_scalar *scalar) {
  if ((scalar->kind == SW_SCALAR_WHOLE && scalar->re - trunc(scalar->re) != 0) ||
      (scalar->kind == SW_SCALAR_BOOL && scalar->u > 1)) {
    return SW_FAIL(SW_ERR_ARGUMENT, "a number is not of its kind; use SW_INT() or SW_FLOAT()");
  }
  return SW_OK;
}

static bool lies_within(const sw_scalar *scalar, int64_t low, uint64_t high) {
  switch (held_as[scalar->kind]) {
    case SW_INT64: return scalar->i >= low && (scalar->i < 0 || scalar->u <= high);
    case SW_UINT64: return scalar->u <= high;
    // high + 1 is a power of two, which a double holds even where it cannot hold `high`.
    default: return trunc(scalar->re) >= (double)low && scalar->re < 2 * (double)((high >> 1) + 1);
  }
}

static uint64_t highest_of(sw_dtype integer) {
  return UINT64_MAX >> (64 - 8 * sw_item_size(integer) + !sw_dtypes[integer].is_unsigned);
}

static int64_t lowest_of(sw_dtype integer) {
  return sw_dtypes[integer].is_unsigned ? 0 : -(int64_t)highest_of(integer) - 1;
}

bool sw_scalar_fits_integer(const sw_scalar *scalar, sw_dtype integer) {
  return lies_within(scalar, lowest_of(integer), highest_of(integer));
}

sw_status sw_scalar_check_fits(const sw_scalar *scalar, sw_dtype dtype) {
  if (scalar->kind == SW_SCALAR_COMPLEX && scalar->im != 0 && !sw_is_complex(dtype)) {
    return SW_FAIL(SW_ERR_DTYPE, "{} does not fit {}; take its real part, or use a complex dtype",
                   scalar, sw_dtype_name(dtype));
  }
  if (sw_category_of(dtype) != SW_INTEGER || sw_scalar_fits_integer(scalar, dtype)) return SW_OK;
  sw_scalar highest = {.kind = SW_SCALAR_UINT, .u = highest_of(dtype)};
  return SW_FAIL(SW_ERR_ARGUMENT,
                 "{} does not fit {}, which holds {} to {}; use to() for a dtype that holds it",
                 scalar, sw_dtype_name(dtype), lowest_of(dtype), &highest);
}

void sw_scalar_repeat(const sw_scalar *scalar, sw_dtype dtype, size_t count, sw_element *out) {
  size_t size = (size_t)sw_item_size(dtype);
  uint64_t words[2] = {0};
  sw_scalar_store(scalar, dtype, words);
  for (size_t filled = size; filled < sizeof *words; filled *= 2)
    words[0] |= words[0] << 8 * filled;
  if (size < sizeof words) words[1] = words[0];
  for (size_t i = 0; i * sizeof *out < count * size; i++) memcpy(&out[i], words, sizeof words);
}

void sw_scalar_store(const sw_scalar *scalar, sw_dtype dtype, void *out) {
  // By far the most common case, and much quicker than a general cast.
  if (dtype == SW_FLOAT32 && held_as[scalar->kind] == SW_FLOAT64) {
    memcpy(out, &(float){(float)scalar->re}, sizeof(float));
    return;
  }
  sw_engine_cast(out, dtype, (const char *)scalar + value_offset(), held_as[scalar->kind], 1);
}

sw_scalar sw_scalar_load(const void *element, sw_dtype dtype) {
  static const uint8_t kinds[] = {[SW_BOOLEAN] = SW_SCALAR_BOOL,
                                  [SW_INTEGER] = SW_SCALAR_INT,
                                  [SW_FLOATING] = SW_SCALAR_FLOAT,
                                  [SW_COMPLEX] = SW_SCALAR_COMPLEX};
  sw_scalar scalar = {.kind = dtype == SW_UINT64 ? SW_SCALAR_UINT : kinds[sw_category_of(dtype)]};
  sw_engine_cast((char *)&scalar + value_offset(), held_as[scalar.kind], element, dtype, 1);
  return scalar;
}

double sw_scalar_real(const sw_scalar *scalar) {
  double value;
  sw_scalar_store(scalar, SW_FLOAT64, &value);
  return value;
}

bool sw_scalar_same(const sw_scalar *a, const sw_scalar *b) {
  size_t size = a->kind == SW_SCALAR_NONE ? 0 : sw_item_size(held_as[a->kind]);
  return a->kind == b->kind &&
         memcmp((const char *)a + value_offset(), (const char *)b + value_offset(), size) == 0;
}
