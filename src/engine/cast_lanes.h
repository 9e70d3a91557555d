// The vector instructions that casts need and that C has no operator for. Beside each stands what
// it does to lane `i`, which is the code that other targets run.
#ifndef SW_ENGINE_CAST_LANES_H
#define SW_ENGINE_CAST_LANES_H

#include <math.h>

#include "engine/simd.h"

// Truncates into [least, most]. `most` as a double is exact, or the power of two above it.
#define SW_SATURATE(type, x, least, most) \
  (isnan(x) ? 0 : (x) <= (double)(least) ? (least) : (x) >= (double)(most) ? (most) : (type)(x))

#ifdef __wasm_simd128__
#define SW_RETURN_LANES(type, instruction, lane) return (type)(instruction)
#else
#define SW_RETURN_LANES(type, instruction, lane)                                    \
  type result = {0};                                                                \
  for (size_t i = 0; i < sizeof result / sizeof result[0]; i++) result[i] = (lane); \
  return result
#endif

static inline int32_t sw_clamp_lane(int32_t x, int32_t least, int32_t most) {
  return x < least ? least : x > most ? most : x;
}

// The lanes of `a` and then of `b`, each clamped to fit a lane half as wide.
SW_TEMPLATE sw_i16x8 sw_pack_i16(sw_i32x4 a, sw_i32x4 b) {
  SW_RETURN_LANES(sw_i16x8, wasm_i16x8_narrow_i32x4((v128_t)a, (v128_t)b),
                  (int16_t)sw_clamp_lane(i < 4 ? a[i % 4] : b[i % 4], INT16_MIN, INT16_MAX));
}
SW_TEMPLATE sw_u16x8 sw_pack_u16(sw_i32x4 a, sw_i32x4 b) {
  SW_RETURN_LANES(sw_u16x8, wasm_u16x8_narrow_i32x4((v128_t)a, (v128_t)b),
                  (uint16_t)sw_clamp_lane(i < 4 ? a[i % 4] : b[i % 4], 0, UINT16_MAX));
}
SW_TEMPLATE sw_i8x16 sw_pack_i8(sw_i16x8 a, sw_i16x8 b) {
  SW_RETURN_LANES(sw_i8x16, wasm_i8x16_narrow_i16x8((v128_t)a, (v128_t)b),
                  (int8_t)sw_clamp_lane(i < 8 ? a[i % 8] : b[i % 8], INT8_MIN, INT8_MAX));
}
SW_TEMPLATE sw_u8x16 sw_pack_u8(sw_i16x8 a, sw_i16x8 b) {
  SW_RETURN_LANES(sw_u8x16, wasm_u8x16_narrow_i16x8((v128_t)a, (v128_t)b),
                  (uint8_t)sw_clamp_lane(i < 8 ? a[i % 8] : b[i % 8], 0, UINT8_MAX));
}

SW_TEMPLATE sw_u8x16 sw_min_u8(sw_u8x16 a, sw_u8x16 b) {
  SW_RETURN_LANES(sw_u8x16, wasm_u8x16_min((v128_t)a, (v128_t)b), a[i] < b[i] ? a[i] : b[i]);
}
SW_TEMPLATE sw_u16x8 sw_min_u16(sw_u16x8 a, sw_u16x8 b) {
  SW_RETURN_LANES(sw_u16x8, wasm_u16x8_min((v128_t)a, (v128_t)b), a[i] < b[i] ? a[i] : b[i]);
}
SW_TEMPLATE sw_u32x4 sw_min_u32(sw_u32x4 a, sw_u32x4 b) {
  SW_RETURN_LANES(sw_u32x4, wasm_u32x4_min((v128_t)a, (v128_t)b), a[i] < b[i] ? a[i] : b[i]);
}
SW_TEMPLATE sw_i32x4 sw_min_i32(sw_i32x4 a, sw_i32x4 b) {
  SW_RETURN_LANES(sw_i32x4, wasm_i32x4_min((v128_t)a, (v128_t)b), a[i] < b[i] ? a[i] : b[i]);
}
SW_TEMPLATE sw_i32x4 sw_max_i32(sw_i32x4 a, sw_i32x4 b) {
  SW_RETURN_LANES(sw_i32x4, wasm_i32x4_max((v128_t)a, (v128_t)b), a[i] > b[i] ? a[i] : b[i]);
}

SW_TEMPLATE sw_u16x8 sw_magnitude_i16(sw_i16x8 x) {
  SW_RETURN_LANES(sw_u16x8, wasm_i16x8_abs((v128_t)x), (uint16_t)(x[i] < 0 ? -x[i] : x[i]));
}

// Multiplies the lanes, and adds the products in pairs.
SW_TEMPLATE sw_i32x4 sw_dot_i16(sw_i16x8 a, sw_i16x8 b) {
  SW_RETURN_LANES(sw_i32x4, wasm_i32x4_dot_i16x8((v128_t)a, (v128_t)b),
                  a[2 * i] * b[2 * i] + a[2 * i + 1] * b[2 * i + 1]);
}

SW_TEMPLATE sw_i32x4 sw_truncate_to_i32(sw_f32x4 x) {
  SW_RETURN_LANES(sw_i32x4, wasm_i32x4_trunc_sat_f32x4((v128_t)x),
                  SW_SATURATE(int32_t, x[i], INT32_MIN, INT32_MAX));
}
SW_TEMPLATE sw_f32x4 sw_truncate_f32(sw_f32x4 x) {
  SW_RETURN_LANES(sw_f32x4, wasm_f32x4_trunc((v128_t)x), truncf(x[i]));
}
SW_TEMPLATE sw_f64x2 sw_truncate_f64(sw_f64x2 x) {
  SW_RETURN_LANES(sw_f64x2, wasm_f64x2_trunc((v128_t)x), trunc(x[i]));
}

// These read or write the low two 32-bit lanes.
SW_TEMPLATE sw_f64x2 sw_promote_low(sw_f32x4 x) {
  SW_RETURN_LANES(sw_f64x2, wasm_f64x2_promote_low_f32x4((v128_t)x), x[i]);
}
SW_TEMPLATE sw_f64x2 sw_convert_low(sw_i32x4 x) {
  SW_RETURN_LANES(sw_f64x2, wasm_f64x2_convert_low_i32x4((v128_t)x), x[i]);
}
SW_TEMPLATE sw_f32x4 sw_demote_low(sw_f64x2 x) {
  SW_RETURN_LANES(sw_f32x4, wasm_f32x4_demote_f64x2_zero((v128_t)x), i < 2 ? (float)x[i % 2] : 0);
}

SW_TEMPLATE bool sw_any_bit(sw_vector x) {
#ifdef __wasm_simd128__
  return wasm_v128_any_true((v128_t)x);
#else
  return (((sw_u64x2)x)[0] | ((sw_u64x2)x)[1]) != 0;
#endif
}

#endif
