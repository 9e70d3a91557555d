#include "engine/convert.h"

#include <math.h>
#include <stdbool.h>

#include "engine/half.h"

// ---- Types of up to 32 bits: widen to 32-bit lanes, transform those, narrow ----

// Splits a vector into two whose lanes are twice as wide.
SW_TEMPLATE void widen(sw_vector *halves, sw_vector lanes, size_t width, bool is_signed) {
  sw_vector high = {0};
  if (is_signed && width == 1) high = (sw_vector)((sw_i8x16)lanes < 0);
  if (is_signed && width == 2) high = (sw_vector)((sw_i16x8)lanes < 0);
  halves[0] = sw_zip_low(lanes, high, width);
  halves[1] = sw_zip_high(lanes, high, width);
}

SW_TEMPLATE void load_batch(sw_vector *batch, const char *in, size_t width, bool is_signed) {
  if (width == 4) {
    SW_UNROLLED
    for (size_t i = 0; i < 4; i++) batch[i] = sw_load(in + 16 * i);
    return;
  }
  sw_vector shorts[2] = {sw_load(in), sw_load(width == 2 ? in + 16 : in)};
  if (width == 1) widen(shorts, shorts[0], 1, is_signed);
  widen(batch, shorts[0], 2, is_signed);
  widen(batch + 2, shorts[1], 2, is_signed);
}

SW_TEMPLATE void store_batch(char *out, const sw_vector *batch, size_t width) {
  if (width == 4) {
    SW_UNROLLED
    for (size_t i = 0; i < 4; i++) sw_store(out + 16 * i, batch[i]);
    return;
  }
  sw_vector first = sw_even_lanes(batch[0], batch[1], 2);
  sw_vector second = sw_even_lanes(batch[2], batch[3], 2);
  sw_store(out, width == 1 ? sw_even_lanes(first, second, 1) : first);
  if (width == 2) sw_store(out + 16, second);
}

#define BY_LANES(name, from_type, to_type, function)                                  \
  void name(char *out, const char *in, size_t count) {                                \
    for (size_t i = 0; i < count; i += SW_CONVERT_BATCH) {                            \
      sw_vector batch[4];                                                             \
      load_batch(batch, sw_opaque(in + i * sizeof(from_type)), sizeof(from_type),     \
                 (from_type)-1 < 1);                                                  \
      SW_UNROLLED                                                                     \
      for (int k = 0; k < 4; k++) batch[k] = (sw_vector)function((sw_u32x4)batch[k]); \
      store_batch(sw_opaque(out + i * sizeof(to_type)), batch, sizeof(to_type));      \
    }                                                                                 \
  }

SW_TEMPLATE sw_u32x4 unchanged(sw_u32x4 lanes) { return lanes; }
SW_TEMPLATE sw_i32x4 int_is_nonzero(sw_u32x4 lanes) { return (lanes != 0) & 1; }
SW_TEMPLATE sw_i32x4 float_is_nonzero(sw_u32x4 lanes) { return ((sw_f32x4)lanes != 0) & 1; }

SW_TEMPLATE sw_f32x4 int_to_float(sw_u32x4 lanes) {
  return __builtin_convertvector((sw_i32x4)lanes, sw_f32x4);
}

// Truncates into [least, most]. `most` as a double is exact, or the power of two above it.
#define SATURATE(type, x, least, most) \
  (isnan(x) ? 0 : (x) <= (double)(least) ? (least) : (x) >= (double)(most) ? (most) : (type)(x))

SW_TEMPLATE sw_i32x4 float_to_int(sw_u32x4 lanes) {
#ifdef __wasm_simd128__
  return (sw_i32x4)wasm_i32x4_trunc_sat_f32x4((v128_t)lanes);
#else
  sw_f32x4 floats = (sw_f32x4)lanes;
  sw_i32x4 result = {0};
  for (int i = 0; i < 4; i++) result[i] = SATURATE(int32_t, floats[i], INT32_MIN, INT32_MAX);
  return result;
#endif
}

BY_LANES(sw_i8_to_i32, int8_t, int32_t, unchanged)
BY_LANES(sw_u8_to_i32, uint8_t, int32_t, unchanged)
BY_LANES(sw_i16_to_i32, int16_t, int32_t, unchanged)
BY_LANES(sw_u16_to_i32, uint16_t, int32_t, unchanged)
BY_LANES(sw_low_8_of_32, int32_t, uint8_t, unchanged)
BY_LANES(sw_low_16_of_32, int32_t, uint16_t, unchanged)
BY_LANES(sw_u8_to_f32, uint8_t, float, int_to_float)
BY_LANES(sw_i16_to_f32, int16_t, float, int_to_float)
BY_LANES(sw_i32_to_f32, int32_t, float, int_to_float)
BY_LANES(sw_f32_to_i32, float, int32_t, float_to_int)
BY_LANES(sw_f16_to_f32, uint16_t, float, sw_decode_float16)
BY_LANES(sw_f32_to_f16, float, uint16_t, sw_encode_float16)
BY_LANES(sw_bf16_to_f32, uint16_t, float, sw_decode_bfloat16)
BY_LANES(sw_f32_to_bf16, float, uint16_t, sw_encode_bfloat16)
BY_LANES(sw_32_to_bool, int32_t, uint8_t, int_is_nonzero)
BY_LANES(sw_f32_to_bool, float, uint8_t, float_is_nonzero)

void sw_8_to_bool(char *out, const char *in, size_t count) {
  for (size_t i = 0; i < count; i += 16) sw_store(out + i, (sw_vector)(sw_load(in + i) != 0) & 1);
}

// ---- Between 32-bit and 64-bit lanes ----

// These read or write the low two 32-bit lanes.
#ifdef __wasm_simd128__
SW_TEMPLATE sw_vector promote(sw_vector x) {
  return (sw_vector)wasm_f64x2_promote_low_f32x4((v128_t)x);
}
SW_TEMPLATE sw_vector demote(sw_vector x) {
  return (sw_vector)wasm_f32x4_demote_f64x2_zero((v128_t)x);
}
SW_TEMPLATE sw_vector double_to_int(sw_vector x) {
  // Older compilers split the saturating instruction into slow scalar ones. Adding 1.5 * 2^52 to a
  // whole number leaves it in the low bits.
  v128_t number = wasm_v128_and((v128_t)x, wasm_f64x2_eq((v128_t)x, (v128_t)x));
  v128_t clamped = wasm_f64x2_pmin(wasm_f64x2_pmax(number, wasm_f64x2_splat(INT32_MIN)),
                                   wasm_f64x2_splat(INT32_MAX));
  sw_vector bits = (sw_vector)((sw_f64x2)wasm_f64x2_trunc(clamped) + 0x1.8p52);
  return sw_even_lanes(bits, bits, 4);
}
#else
SW_TEMPLATE sw_vector double_to_int(sw_vector x) {
  sw_i32x4 result = {0};
  for (int i = 0; i < 2; i++) result[i] = SATURATE(int32_t, ((sw_f64x2)x)[i], INT32_MIN, INT32_MAX);
  return (sw_vector)result;
}
SW_TEMPLATE sw_vector promote(sw_vector x) {
  return (sw_vector)(sw_f64x2){((sw_f32x4)x)[0], ((sw_f32x4)x)[1]};
}
SW_TEMPLATE sw_vector demote(sw_vector x) {
  return (sw_vector)(sw_f32x4){(float)((sw_f64x2)x)[0], (float)((sw_f64x2)x)[1]};
}
#endif

SW_TEMPLATE sw_vector zero_extend(sw_vector x) { return sw_zip_low(x, (sw_vector){0}, 4); }
SW_TEMPLATE sw_vector sign_extend(sw_vector x) {
  return sw_zip_low(x, (sw_vector)((sw_i32x4)x < 0), 4);
}
SW_TEMPLATE sw_vector int_to_double(sw_vector x) {
  return (sw_vector)(sw_f64x2){((sw_i32x4)x)[0], ((sw_i32x4)x)[1]};
}

#define WIDENING(name, function)                                             \
  void name(char *out, const char *in, size_t count) {                       \
    for (size_t i = 0; i < count; i += 4) {                                  \
      sw_store(out + 8 * i, function(sw_load_part(in + 4 * i, 8)));          \
      sw_store(out + 8 * i + 16, function(sw_load_part(in + 4 * i + 8, 8))); \
    }                                                                        \
  }

WIDENING(sw_i32_to_i64, sign_extend)
WIDENING(sw_u32_to_i64, zero_extend)
WIDENING(sw_i32_to_f64, int_to_double)
WIDENING(sw_f32_to_f64, promote)

#define NARROWING(name, function)                                                      \
  void name(char *out, const char *in, size_t count) {                                 \
    for (size_t i = 0; i < count; i += 4) {                                            \
      sw_vector first = function(sw_load(in + 8 * i));                                 \
      sw_store(out + 4 * i, sw_zip_low(first, function(sw_load(in + 8 * i + 16)), 8)); \
    }                                                                                  \
  }

NARROWING(sw_f64_to_f32, demote)
NARROWING(sw_f64_to_i32, double_to_int)

void sw_low_32_of_64(char *out, const char *in, size_t count) {
  for (size_t i = 0; i < count; i += 4) {
    sw_store(out + 4 * i, sw_even_lanes(sw_load(in + 8 * i), sw_load(in + 8 * i + 16), 4));
  }
}

void sw_c64_to_c128(char *out, const char *in, size_t count) { sw_f32_to_f64(out, in, 2 * count); }
void sw_c128_to_c64(char *out, const char *in, size_t count) { sw_f64_to_f32(out, in, 2 * count); }

// ---- The rest, for which wasm has no vector instruction ----

#define ONE_BY_ONE(name, from_type, to_type, expression)       \
  void name(char *out, const char *in, size_t count) {         \
    for (size_t i = 0; i < count; i++) {                       \
      from_type x;                                             \
      memcpy(&x, in + i * sizeof x, sizeof x);                 \
      to_type result = (expression);                           \
      memcpy(out + i * sizeof result, &result, sizeof result); \
    }                                                          \
  }

// Beyond 2^53, folds the low 12 bits into one, which leaves a number that a double holds exactly.
static uint64_t fold_low_bits(uint64_t bits, bool is_large) {
  return is_large && (bits & 0xfff) ? (bits & ~UINT64_C(0xfff)) | 0x800 : bits;
}

static uint32_t odd_float_bits(double x) {
  float nearest = (float)x;
  uint32_t bits;
  memcpy(&bits, &nearest, sizeof bits);
  return (bits - (fabs((double)nearest) > fabs(x))) | ((double)nearest != x);
}

#define EXACT_LIMIT (INT64_C(1) << 53)

ONE_BY_ONE(sw_i64_to_f32, int64_t, float, (float)x)
ONE_BY_ONE(sw_u64_to_f32, uint64_t, float, (float)x)
ONE_BY_ONE(sw_i64_to_f64, int64_t, double, (double)x)
ONE_BY_ONE(sw_u64_to_f64, uint64_t, double, (double)x)
ONE_BY_ONE(sw_i64_to_odd_f64, int64_t, double,
           (double)(int64_t)fold_low_bits((uint64_t)x, x > EXACT_LIMIT || x < -EXACT_LIMIT))
ONE_BY_ONE(sw_u64_to_odd_f64, uint64_t, double, (double)fold_low_bits(x, x > EXACT_LIMIT))
ONE_BY_ONE(sw_f64_to_odd_f32, double, uint32_t, odd_float_bits(x))

ONE_BY_ONE(sw_f64_to_u32, double, uint32_t, SATURATE(uint32_t, x, 0, UINT32_MAX))
ONE_BY_ONE(sw_f64_to_i64, double, int64_t, SATURATE(int64_t, x, INT64_MIN, INT64_MAX))
ONE_BY_ONE(sw_f64_to_u64, double, uint64_t, SATURATE(uint64_t, x, 0, UINT64_MAX))
ONE_BY_ONE(sw_64_to_bool, uint64_t, uint8_t, x != 0)
ONE_BY_ONE(sw_f64_to_bool, double, uint8_t, x != 0)
ONE_BY_ONE(sw_c128_to_bool, sw_f64x2, uint8_t, x[0] != 0 || x[1] != 0)
ONE_BY_ONE(sw_f64_to_c128, uint64_t, sw_u64x2, ((sw_u64x2){x, 0}))
ONE_BY_ONE(sw_low_64_of_128, sw_u64x2, uint64_t, x[0])
