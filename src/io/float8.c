#include "io/float8.h"

#include <math.h>
#include <string.h>

#include "engine/cast.h"

enum { PATTERNS = 256, SIGN = 0x80 };

static double finite_value(int bits, int mantissa_bits, int bias) {
  int exponent = (bits & ~SIGN) >> mantissa_bits;
  int mantissa = bits & ((1 << mantissa_bits) - 1);
  double magnitude = exponent == 0
                         ? ldexp(mantissa, 1 - bias - mantissa_bits)
                         : ldexp(mantissa + (1 << mantissa_bits), exponent - bias - mantissa_bits);
  return bits & SIGN ? -magnitude : magnitude;
}

static double value_of(int bits, sw_float8_format format) {
  int magnitude = bits & ~SIGN;
  switch (format) {
    case SW_FLOAT8_E4M3FN: return magnitude == 0x7f ? NAN : finite_value(bits, 3, 7);
    case SW_FLOAT8_E4M3FNUZ: return bits == SIGN ? NAN : finite_value(bits, 3, 8);
    case SW_FLOAT8_E5M2FNUZ: return bits == SIGN ? NAN : finite_value(bits, 2, 16);
    case SW_FLOAT8_E8M0FNU: return bits == 0xff ? NAN : ldexp(1, bits - 127);
    case SW_FLOAT8_E5M2: break;
  }
  if (magnitude == 0x7c) return bits & SIGN ? -INFINITY : INFINITY;
  return magnitude > 0x7c ? NAN : finite_value(bits, 2, 15);
}

// From the end, so that no byte is overwritten before it is read.
static inline void look_up(char *data, size_t count, const char *table, size_t size) {
  for (size_t i = count; i-- > 0;) memcpy(data + i * size, table + (uint8_t)data[i] * size, size);
}

void sw_widen_float8(char *data, size_t count, sw_float8_format format, sw_dtype dtype) {
  double values[PATTERNS];
  _Alignas(double) char table[sizeof values];
  for (int bits = 0; bits < PATTERNS; bits++) values[bits] = value_of(bits, format);
  sw_engine_cast(table, dtype, values, SW_FLOAT64, PATTERNS);
  // A constant size makes each copy one instruction.
  switch (sw_item_size(dtype)) {
    case 2: look_up(data, count, table, 2); break;
    case 4: look_up(data, count, table, 4); break;
    default: look_up(data, count, table, 8);
  }
}
