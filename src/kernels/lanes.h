// Vectors of each element type, and the operations on them that C has no operator for.
//
// Templates paste a type's short name into identifiers: f32 has f32_vec, load_f32 and so on.
#ifndef SW_KERNELS_LANES_H
#define SW_KERNELS_LANES_H

#include <math.h>
#include <stdbool.h>

#include "engine/simd.h"

#define LANES(T) (SW_VECTOR_BYTES / sizeof(T))

// Declares constants that a loop is to load. V8 would rebuild a vector literal at every use, in
// three instructions.
#define LOADED static const volatile
#define LIKELY(condition) __builtin_expect(condition, 1)
#define OUT_OF_LINE __attribute__((noinline))

// Hides how a vector was made, where clang 14 would rewrite that into slower instructions.
SW_TEMPLATE sw_vector sealed(sw_vector x) {
#ifdef __wasm_simd128__
  __asm__("" : "+r"(x));
#endif
  return x;
}

// T_mask is what comparing two T_vec gives: all ones in the lanes where the comparison holds.
#define DEFINE_LANES(T, scalar)                                                     \
  typedef scalar T;                                                                 \
  typedef T T##_vec __attribute__((vector_size(SW_VECTOR_BYTES)));                  \
  typedef __typeof__(((T##_vec){0} < (T##_vec){0})[0]) T##_mask                     \
      __attribute__((vector_size(SW_VECTOR_BYTES)));                                \
  SW_TEMPLATE T##_vec load_##T(const void *from) { return (T##_vec)sw_load(from); } \
  SW_TEMPLATE void store_##T(void *to, T##_vec x) { sw_store(to, (sw_vector)x); }   \
  SW_TEMPLATE T##_vec splat_##T(T x) { return x - (T##_vec){0}; }                   \
  SW_TEMPLATE T##_vec select_##T(T##_mask mask, T##_vec yes, T##_vec no) {          \
    return (T##_vec)((mask & (T##_mask)yes) | (~mask & (T##_mask)no));              \
  }

DEFINE_LANES(i8, int8_t)
DEFINE_LANES(u8, uint8_t)
DEFINE_LANES(i16, int16_t)
DEFINE_LANES(u16, uint16_t)
DEFINE_LANES(i32, int32_t)
DEFINE_LANES(u32, uint32_t)
DEFINE_LANES(i64, int64_t)
DEFINE_LANES(u64, uint64_t)
DEFINE_LANES(f32, float)
DEFINE_LANES(f64, double)

// Each applies a template to a family of types.
#define EACH_SIGNED(TEMPLATE) TEMPLATE(i8) TEMPLATE(i16) TEMPLATE(i32) TEMPLATE(i64)
#define EACH_UNSIGNED(TEMPLATE) TEMPLATE(u8) TEMPLATE(u16) TEMPLATE(u32) TEMPLATE(u64)
#define EACH_INTEGER(TEMPLATE) EACH_SIGNED(TEMPLATE) EACH_UNSIGNED(TEMPLATE)
#define EACH_FLOAT(TEMPLATE) TEMPLATE(f32) TEMPLATE(f64)

#define DEFINE_INTEGER_EXTREMES(T)                                                      \
  SW_TEMPLATE T##_vec max_##T(T##_vec x, T##_vec y) { return select_##T(x < y, y, x); } \
  SW_TEMPLATE T##_vec min_##T(T##_vec x, T##_vec y) { return select_##T(y < x, y, x); }
EACH_INTEGER(DEFINE_INTEGER_EXTREMES)

// at_least and at_most keep a NaN in `x` and ignore one in `bound`.
#ifdef __wasm_simd128__
#define ANY_LANE(mask) wasm_v128_any_true((v128_t)(mask))
#define ALL_LANES(mask) (wasm_i32x4_bitmask((v128_t)(mask)) == 0xF)  // of floats
#define DEFINE_FLOAT_INSTRUCTIONS(T, shape)                                                     \
  SW_TEMPLATE T##_vec at_least_##T(T##_vec x, T##_vec bound) {                                  \
    return (T##_vec)wasm_##shape##_pmax((v128_t)x, (v128_t)bound);                              \
  }                                                                                             \
  SW_TEMPLATE T##_vec at_most_##T(T##_vec x, T##_vec bound) {                                   \
    return (T##_vec)wasm_##shape##_pmin((v128_t)x, (v128_t)bound);                              \
  }                                                                                             \
  SW_TEMPLATE T##_vec sqrt_##T(T##_vec x) { return (T##_vec)wasm_##shape##_sqrt((v128_t)x); }   \
  SW_TEMPLATE T##_vec floor_##T(T##_vec x) { return (T##_vec)wasm_##shape##_floor((v128_t)x); } \
  SW_TEMPLATE T##_vec ceil_##T(T##_vec x) { return (T##_vec)wasm_##shape##_ceil((v128_t)x); }   \
  SW_TEMPLATE T##_vec rint_##T(T##_vec x) { return (T##_vec)wasm_##shape##_nearest((v128_t)x); }
#else
#define ANY_LANE(mask) any_bit((u64_vec)(mask))
#define ALL_LANES(mask) (!ANY_LANE(~(mask)))
SW_TEMPLATE bool any_bit(u64_vec bits) { return (bits[0] | bits[1]) != 0; }
#define DEFINE_LANE_BY_LANE(function, T)                                 \
  SW_TEMPLATE T##_vec function##_##T(T##_vec x) {                        \
    for (size_t i = 0; i < LANES(T); i++) x[i] = (T)function((f64)x[i]); \
    return x;                                                            \
  }
#define DEFINE_FLOAT_INSTRUCTIONS(T, shape)                    \
  SW_TEMPLATE T##_vec at_least_##T(T##_vec x, T##_vec bound) { \
    return select_##T(x < bound, bound, x);                    \
  }                                                            \
  SW_TEMPLATE T##_vec at_most_##T(T##_vec x, T##_vec bound) {  \
    return select_##T(bound < x, bound, x);                    \
  }                                                            \
  DEFINE_LANE_BY_LANE(sqrt, T)                                 \
  DEFINE_LANE_BY_LANE(floor, T)                                \
  DEFINE_LANE_BY_LANE(ceil, T)                                 \
  DEFINE_LANE_BY_LANE(rint, T)
#endif
DEFINE_FLOAT_INSTRUCTIONS(f32, f32x4)
DEFINE_FLOAT_INSTRUCTIONS(f64, f64x2)

// A NaN on either side wins max and min: a mask of all ones is itself a NaN. On x64 this takes
// three instructions, where wasm's own max takes eight to order the zeros as well.
#define DEFINE_FLOAT_HELPERS(T)                                                                \
  SW_TEMPLATE T##_mask is_nan_##T(T##_vec x) { return (T##_mask)sealed((sw_vector)(x != x)); } \
  SW_TEMPLATE T##_vec max_##T(T##_vec x, T##_vec y) {                                          \
    return (T##_vec)((T##_mask)at_least_##T(x, y) | is_nan_##T(y));                            \
  }                                                                                            \
  SW_TEMPLATE T##_vec min_##T(T##_vec x, T##_vec y) {                                          \
    return (T##_vec)((T##_mask)at_most_##T(x, y) | is_nan_##T(y));                             \
  }                                                                                            \
  SW_TEMPLATE T##_mask sign_bit_##T(T##_vec x) {                                               \
    return (T##_mask)x & (T##_mask)splat_##T((T)-0.0);                                         \
  }                                                                                            \
  SW_TEMPLATE T##_vec abs_##T(T##_vec x) { return (T##_vec)((T##_mask)x ^ sign_bit_##T(x)); }  \
  SW_TEMPLATE T##_vec with_sign_##T(T##_vec x, T##_vec sign) {                                 \
    return (T##_vec)((T##_mask)abs_##T(x) | sign_bit_##T(sign));                               \
  }
EACH_FLOAT(DEFINE_FLOAT_HELPERS)

// The leading half of the significant bits. The product of two such numbers is exact.
SW_TEMPLATE f32_vec leading_half_f32(f32_vec x) {
  return (f32_vec)((u32_vec)x & (UINT32_MAX << 12));
}
SW_TEMPLATE f64_vec leading_half_f64(f64_vec x) {
  return (f64_vec)((u64_vec)x & (UINT64_MAX << 27));
}

// Horner's rule on pairs of terms, which halves the chain of operations that wait for each other.
// `series` is an array of coefficients, lowest power first.
#define POLYNOMIAL(T, series, x)                                                 \
  __extension__({                                                                \
    enum { COUNT = sizeof(series) / sizeof(T) };                                 \
    T##_vec at = (x);                                                            \
    T##_vec sum = splat_##T((series)[COUNT - 1]);                                \
    if (COUNT % 2 == 0) sum = sum * at + (series)[COUNT - 2];                    \
    SW_UNROLLED for (int term = (COUNT - 1) / 2 * 2 - 2; term >= 0; term -= 2) { \
      sum = sum * (at * at) + ((series)[term + 1] * at + (series)[term]);        \
    }                                                                            \
    sum;                                                                         \
  })

// Between one vector of float32 and two of float64.
SW_TEMPLATE f64_vec widen_low(f32_vec x) { return (f64_vec){x[0], x[1]}; }
SW_TEMPLATE f64_vec widen_high(f32_vec x) {
  return widen_low((f32_vec)SW_SHUFFLE(sw_u32x4, x, x, 2, 3, 2, 3));
}
SW_TEMPLATE f32_vec narrow(f64_vec low, f64_vec high) {
#ifdef __wasm_simd128__
  sw_vector first = sealed((sw_vector)wasm_f32x4_demote_f64x2_zero((v128_t)low));
  sw_vector second = sealed((sw_vector)wasm_f32x4_demote_f64x2_zero((v128_t)high));
  return (f32_vec)sw_zip_low(first, second, sizeof(f64));
#else
  return (f32_vec){(f32)low[0], (f32)low[1], (f32)high[0], (f32)high[1]};
#endif
}

#endif
