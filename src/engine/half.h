// Between float32 and the two 16-bit floats.
#ifndef SW_ENGINE_HALF_H
#define SW_ENGINE_HALF_H

#include "engine/cast_lanes.h"

// As float32 bits.
enum {
  SW_F32_INFINITY = 0xff << 23,
  SW_F16_REBIAS = (127 - 15) << 23,
  SW_F16_LEAST_NORMAL = (127 - 14) << 23,
  SW_F16_OVERFLOW = (127 + 16) << 23,
};
// How many more bits the significand of a float32 has.
enum { SW_F16_DROPPED_BITS = 13 };

// NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself
SW_TEMPLATE sw_i32x4 sw_is_nan(sw_vector floats) { return (sw_f32x4)floats != (sw_f32x4)floats; }

// Four at a time, each from the low bits of its lane.
SW_TEMPLATE sw_u32x4 sw_decode_float16(sw_u32x4 half) {
  sw_u32x4 magnitude = half & 0x7fff;
  sw_u32x4 sign = (half ^ magnitude) << 16;
  sw_u32x4 normal = (magnitude << SW_F16_DROPPED_BITS) + SW_F16_REBIAS;
  normal |= (sw_u32x4)((sw_i32x4)magnitude > 0x7bff) & SW_F32_INFINITY;
  sw_f32x4 subnormal = __builtin_convertvector((sw_i32x4)magnitude, sw_f32x4) * 0x1p-24F;
  return sw_blend((sw_i32x4)magnitude < 0x400, (sw_u32x4)subnormal, normal) | sign;
}

SW_TEMPLATE sw_u32x4 sw_decode_bfloat16(sw_u32x4 half) { return half << 16; }

// All ones where least <= x < limit, for numbers of 15 bits. The addition carries the large ones
// into the sign.
SW_TEMPLATE sw_u16x8 sw_is_within(sw_u16x8 x, uint16_t least, uint16_t limit) {
  uint16_t shift = (uint16_t)(0x8000 - limit);
  return (sw_u16x8)((sw_i16x8)(x + SW_SPLAT(sw_u16x8, shift)) >
                    SW_SPLAT(sw_i16x8, (int16_t)(least + shift - 1)));
}

// Eight at a time into two vectors. Each is a normal number where `is_normal` is set, or else zero.
SW_TEMPLATE void sw_decode_normal_float16(sw_vector *floats, sw_u16x8 half, sw_u16x8 is_normal) {
  sw_u16x8 high = ((sw_u16x8)((sw_i16x8)half >> 3) & SW_SPLAT(sw_u16x8, 0x8fff)) +
                  (is_normal & SW_SPLAT(sw_u16x8, SW_F16_REBIAS >> 16));
  sw_u16x8 low = half << SW_F16_DROPPED_BITS;
  floats[0] = sw_zip_low((sw_vector)low, (sw_vector)high, 2);
  floats[1] = sw_zip_high((sw_vector)low, (sw_vector)high, 2);
}

// The same with a third of the work of sw_decode_float16. It returns lanes that are nonzero where
// it has failed: for subnormals, infinities and NaN.
SW_TEMPLATE sw_vector sw_decode_ordinary_float16(sw_vector *floats, sw_u16x8 half) {
  sw_u16x8 magnitude = half & SW_SPLAT(sw_u16x8, 0x7fff);
  sw_u16x8 is_normal = sw_is_within(magnitude, 0x400, 0x7c00);
  sw_decode_normal_float16(floats, half, is_normal);
  return (sw_vector)(magnitude & ~is_normal);
}

// The float16 bits of magnitudes, where NaN counts as infinity. It adds a power of two so large
// that the sum's last bit is worth the float16's last bit. The processor then does the rounding, of
// subnormals too, and leaves the significand in the sum's low 16 bits.
SW_TEMPLATE sw_i32x4 sw_round_to_float16(sw_i32x4 magnitude) {
  sw_i32x4 clamped = sw_min_i32(magnitude, SW_SPLAT(sw_i32x4, SW_F16_OVERFLOW));
  sw_i32x4 power = sw_max_i32(clamped & SW_SPLAT(sw_i32x4, SW_F32_INFINITY),
                              SW_SPLAT(sw_i32x4, SW_F16_LEAST_NORMAL));
  sw_f32x4 sum =
      (sw_f32x4)clamped + (sw_f32x4)(power + SW_SPLAT(sw_i32x4, SW_F16_DROPPED_BITS << 23));
  // The exponent moves from bit 7 of the high half to bit 10.
  sw_i32x4 joined = sw_dot_i16((sw_i16x8)sum, SW_HOISTED(((sw_i16x8){1, 8, 1, 8, 1, 8, 1, 8})));
  return joined - SW_SPLAT(sw_i32x4, ((SW_F16_LEAST_NORMAL >> 23) + SW_F16_DROPPED_BITS) << 10);
}

// Eight at a time, to nearest with ties to even.
SW_TEMPLATE sw_vector sw_encode_float16(sw_vector first, sw_vector second) {
  sw_i32x4 a = (sw_i32x4)first & SW_SPLAT(sw_i32x4, INT32_MAX);
  sw_i32x4 b = (sw_i32x4)second & SW_SPLAT(sw_i32x4, INT32_MAX);
  sw_i16x8 magnitude = sw_pack_i16(sw_round_to_float16(a), sw_round_to_float16(b));
  sw_i16x8 is_nan = sw_pack_i16(sw_is_nan(first), sw_is_nan(second));
  sw_i16x8 sign = sw_pack_i16((sw_i32x4)first, (sw_i32x4)second) & SW_SPLAT(sw_i16x8, INT16_MIN);
  return (sw_vector)(magnitude | (is_nan & SW_SPLAT(sw_i16x8, 0x200)) | sign);
}

// The high 16 bits of each lane. For a float32 whose low ones are zero, that is its bfloat16.
SW_TEMPLATE sw_vector sw_high_halves(sw_vector first, sw_vector second) {
  return (sw_vector)sw_pack_i16((sw_i32x4)first >> 16, (sw_i32x4)second >> 16);
}

// Rounds at bit 16, to nearest with ties to even. A carry rightly runs into the exponent.
SW_TEMPLATE sw_vector sw_round_to_bfloat16(sw_vector floats) {
  sw_u32x4 bits = (sw_u32x4)floats;
  return (sw_vector)(bits + SW_SPLAT(sw_u32x4, 0x7fff) + (bits >> 16 & SW_SPLAT(sw_u32x4, 1)));
}

// Sets the quiet bit of each NaN and clears its low half, so that rounding leaves it a NaN.
SW_TEMPLATE sw_vector sw_shorten_nans(sw_vector floats) {
  sw_u32x4 bits = (sw_u32x4)floats;
  return (sw_vector)sw_blend(sw_is_nan(floats), (bits | 1 << 22) & 0xffff0000, bits);
}

#endif
