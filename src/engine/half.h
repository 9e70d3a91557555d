// Between float32 and the two 16-bit floats, four at a time. A half sits in the low bits of its
// lane.
#ifndef SW_ENGINE_HALF_H
#define SW_ENGINE_HALF_H

#include "engine/simd.h"

// As float32 bits.
enum {
  SW_F32_INFINITY = 0xff << 23,
  SW_F16_REBIAS = (127 - 15) << 23,
  SW_F16_LEAST_NORMAL = (127 - 14) << 23,
  SW_F16_OVERFLOW = (127 + 16) << 23,
  SW_F32_ONE_HALF = (127 - 1) << 23,
};

SW_TEMPLATE sw_u32x4 sw_decode_float16(sw_u32x4 half) {
  sw_u32x4 magnitude = half & 0x7fff;
  sw_u32x4 normal = (magnitude << 13) + SW_F16_REBIAS;
  normal |= (sw_u32x4)((sw_i32x4)magnitude > 0x7bff) & SW_F32_INFINITY;
  sw_f32x4 subnormal = __builtin_convertvector((sw_i32x4)magnitude, sw_f32x4) * 0x1p-24F;
  return sw_blend((sw_i32x4)magnitude < 0x400, (sw_u32x4)subnormal, normal) | (half ^ magnitude)
                                                                                  << 16;
}

// Drops `count` low bits, to nearest with ties to even. A carry rightly runs into the exponent.
SW_TEMPLATE sw_u32x4 sw_round_off(sw_u32x4 bits, int count) {
  return (bits + ((1U << (count - 1)) - 1) + (bits >> count & 1)) >> count;
}

SW_TEMPLATE sw_u32x4 sw_encode_float16(sw_u32x4 bits) {
  sw_i32x4 magnitude = (sw_i32x4)(bits & 0x7fffffff);
  sw_u32x4 normal = sw_round_off((sw_u32x4)magnitude - SW_F16_REBIAS, 13);
  // Floats just above 0.5 lie 2^-24 apart, as the subnormal halves do, so the addition rounds.
  sw_u32x4 subnormal = (sw_u32x4)((sw_f32x4)magnitude + 0.5F) - SW_F32_ONE_HALF;
  sw_u32x4 not_finite = ((sw_u32x4)(magnitude > SW_F32_INFINITY) & 0x200) | 0x7c00;
  sw_u32x4 finite = sw_blend(magnitude < SW_F16_LEAST_NORMAL, subnormal, normal);
  return sw_blend(magnitude < SW_F16_OVERFLOW, finite, not_finite) | (bits >> 16 & 0x8000);
}

SW_TEMPLATE sw_u32x4 sw_decode_bfloat16(sw_u32x4 half) { return half << 16; }

SW_TEMPLATE sw_u32x4 sw_encode_bfloat16(sw_u32x4 bits) {
  sw_i32x4 is_nan = (sw_i32x4)(bits & 0x7fffffff) > SW_F32_INFINITY;
  return sw_blend(is_nan, bits >> 16 | 0x40, sw_round_off(bits, 16));
}

#endif
