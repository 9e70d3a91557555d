#include "engine/cast.h"

#include <math.h>
#include <string.h>

// Holds a value of any dtype exactly.
typedef struct {
  enum { SIGNED, UNSIGNED, REAL } kind;
  uint64_t bits;
  double re, im;
} value;

static value from_signed(int64_t x) { return (value){SIGNED, (uint64_t)x, (double)x, 0}; }
static value from_unsigned(uint64_t x) { return (value){UNSIGNED, x, (double)x, 0}; }
static value from_real(double re, double im) { return (value){REAL, 0, re, im}; }

static double decode_half(uint16_t bits, int fraction_bits) {
  int bias = (1 << (14 - fraction_bits)) - 1;
  int exponent = (bits & 0x7fff) >> fraction_bits;
  int fraction = bits & ((1 << fraction_bits) - 1);
  double x = exponent ? ldexp(fraction + (1 << fraction_bits), exponent - bias - fraction_bits)
                      : ldexp(fraction, 1 - bias - fraction_bits);
  if (exponent == 2 * bias + 1) x = fraction ? NAN : INFINITY;
  return bits >> 15 ? -x : x;
}

static uint16_t encode_half(value v, int fraction_bits) {
  double x = v.re;
  if (v.kind != REAL && fabs(x) >= 0x1p53) {
    uint64_t sticky = (v.bits & ~UINT64_C(0xfff)) | (v.bits & 0xfff ? 0x800 : 0);
    x = v.kind == SIGNED ? (double)(int64_t)sticky : (double)sticky;
  }
  int bias = (1 << (14 - fraction_bits)) - 1;
  int infinity = (2 * bias + 1) << fraction_bits;
  int sign = signbit(x) ? 0x8000 : 0;
  if (isnan(x)) return sign | infinity | 1 << (fraction_bits - 1);
  x = fabs(x);
  if (x >= ldexp(1, bias + 1)) return sign | infinity;
  int exponent = x < ldexp(1, 1 - bias) ? 1 - bias : ilogb(x);
  int steps = (int)rint(ldexp(x, fraction_bits - exponent));
  return sign | (((exponent + bias - 1) << fraction_bits) + steps);
}

static value load(const void *in, sw_dtype dtype) {
  const float *floats = in;
  const double *doubles = in;
  switch (dtype) {
    case SW_BOOL: return from_signed(*(const uint8_t *)in != 0);
    case SW_INT8: return from_signed(*(const int8_t *)in);
    case SW_UINT8: return from_signed(*(const uint8_t *)in);
    case SW_INT16: return from_signed(*(const int16_t *)in);
    case SW_UINT16: return from_signed(*(const uint16_t *)in);
    case SW_INT32: return from_signed(*(const int32_t *)in);
    case SW_UINT32: return from_signed(*(const uint32_t *)in);
    case SW_INT64: return from_signed(*(const int64_t *)in);
    case SW_UINT64: return from_unsigned(*(const uint64_t *)in);
    case SW_FLOAT16: return from_real(decode_half(*(const uint16_t *)in, 10), 0);
    case SW_BFLOAT16: return from_real(decode_half(*(const uint16_t *)in, 7), 0);
    case SW_FLOAT32: return from_real(floats[0], 0);
    case SW_FLOAT64: return from_real(doubles[0], 0);
    case SW_COMPLEX64: return from_real(floats[0], floats[1]);
    default: return from_real(doubles[0], doubles[1]);
  }
}

static uint64_t to_integer(value v, sw_dtype dtype) {
  if (v.kind != REAL) return v.bits;
  if (isnan(v.re)) return 0;
  if (dtype == SW_UINT64) return v.re >= 0x1p64 ? UINT64_MAX : (uint64_t)fmax(v.re, 0);
  if (dtype == SW_INT64) return v.re >= 0x1p63 ? INT64_MAX : (int64_t)fmax(v.re, -0x1p63);
  if (dtype == SW_UINT32) return (uint64_t)fmin(fmax(v.re, 0), UINT32_MAX);
  return (int64_t)fmin(fmax(v.re, INT32_MIN), INT32_MAX);
}

static float to_float(value v) {
  if (v.kind == REAL) return (float)v.re;
  return v.kind == SIGNED ? (float)(int64_t)v.bits : (float)v.bits;
}

static void store(void *out, sw_dtype dtype, value v) {
  int size = sw_item_size(dtype);
  if (dtype == SW_BOOL) {
    *(uint8_t *)out = v.re != 0 || v.im != 0;
  } else if (sw_is_half(dtype)) {
    *(uint16_t *)out = encode_half(v, dtype == SW_FLOAT16 ? 10 : 7);
  } else if (sw_real_dtype(dtype) == SW_FLOAT32) {
    memcpy(out, (float[]){to_float(v), (float)v.im}, size);
  } else if (sw_real_dtype(dtype) == SW_FLOAT64) {
    memcpy(out, (double[]){v.re, v.im}, size);
  } else {
    memcpy(out, (uint64_t[]){to_integer(v, dtype)}, size);
  }
}

void sw_engine_cast(void *out, sw_dtype to, const void *in, sw_dtype from, size_t count) {
  for (size_t i = 0; i < count; i++) {
    store((char *)out + i * sw_item_size(to), to,
          load((const char *)in + i * sw_item_size(from), from));
  }
}
