// Most steps load a batch of 16 elements into an array of vectors, change it in place, and store
// it. A batch of elements of `width` bytes fills `width` vectors.
#include "engine/convert.h"

#include <float.h>

#include "engine/half.h"

// Runs the statements on one batch `v`, and moves `in` and `out` on to the next.
#define CONVERT_BATCH(from_width, to_width, ...)                   \
  sw_vector v[8];                                                  \
  SW_EACH(i, from_width) v[i] = sw_load(in + i * SW_VECTOR_BYTES); \
  __VA_ARGS__;                                                     \
  SW_EACH(i, to_width) sw_store(out + i * SW_VECTOR_BYTES, v[i]);  \
  in = sw_opaque(in + (size_t)(from_width)*SW_CONVERT_BATCH);      \
  out = sw_opaque(out + (size_t)(to_width)*SW_CONVERT_BATCH)

#define STEP(name, from_width, to_width, ...)           \
  void name(char *out, const char *in, size_t count) {  \
    for (; count > 0; count -= SW_CONVERT_BATCH) {      \
      CONVERT_BATCH(from_width, to_width, __VA_ARGS__); \
    }                                                   \
  }

// Makes `count` vectors, each from one vector or from two neighbours.
#define MAP(v, count, function) \
  SW_EACH(k, count) (v)[k] = (sw_vector)function((v)[k])
#define JOIN(v, count, function) \
  SW_EACH(k, count) (v)[k] = (sw_vector)function((v)[2 * k], (v)[2 * k + 1])

// For what wasm has no vector instruction, and for the rare batch that a shortcut cannot take.
#define ONE_BY_ONE(name, from_type, to_type, expression)       \
  void name(char *out, const char *in, size_t count) {         \
    for (size_t i = 0; i < count; i++) {                       \
      from_type x;                                             \
      memcpy(&x, in + i * sizeof x, sizeof x);                 \
      to_type result = (expression);                           \
      memcpy(out + i * sizeof result, &result, sizeof result); \
    }                                                          \
  }

// A shortcut is a faster step for ordinary values. It stops at the first batch that it gets wrong,
// and returns how many elements are left. Its loop calls nothing, so constants stay in registers.
typedef size_t shortcut(char *out, const char *in, size_t count);

// The most elements that go the general way before the shortcut is tried again.
enum { LONGEST_DETOUR = 256 };

static __attribute__((noinline)) void convert_by_shortcut(char *out, const char *in, size_t count,
                                                          size_t from_width, size_t to_width,
                                                          shortcut *fast, sw_converter *general) {
  for (size_t done = 0, detour; done < count; done += detour) {
    size_t left = fast(out + done * to_width, in + done * from_width, count - done);
    if (left == 0) return;
    // A shortcut that fails at once is likely to go on failing.
    bool failed_at_once = left == count - done;
    detour = !failed_at_once ? SW_CONVERT_BATCH : left < LONGEST_DETOUR ? left : LONGEST_DETOUR;
    done = count - left;
    general(out + done * to_width, in + done * from_width, detour);
  }
}

// `attempt` is an expression that changes the batch `v`, and says whether the result is right.
#define STEP_WITH_SHORTCUT(name, from_width, to_width, attempt, general)                 \
  static size_t name##_shortcut(char *out, const char *in, size_t count) {               \
    for (; count > 0; count -= SW_CONVERT_BATCH) {                                       \
      CONVERT_BATCH(from_width, to_width, bool is_right = (attempt));                    \
      if (!is_right) break;                                                              \
    }                                                                                    \
    return count;                                                                        \
  }                                                                                      \
  void name(char *out, const char *in, size_t count) {                                   \
    convert_by_shortcut(out, in, count, from_width, to_width, name##_shortcut, general); \
  }

// The general way, as two other steps with elements of 4 bytes between them.
#define IN_TWO_STEPS(name, first, second)                     \
  static void name(char *out, const char *in, size_t count) { \
    char between[LONGEST_DETOUR * 4];                         \
    first(between, in, count);                                \
    second(out, between, count);                              \
  }

// ---- Between integers ----

typedef enum { UNSIGNED, SIGNED } signedness;

SW_TEMPLATE sw_vector sign_of(sw_vector x, size_t width) {
  if (width == 1) return (sw_vector)((sw_i8x16)x < 0);
  return width == 2 ? (sw_vector)((sw_i16x8)x >> 15) : (sw_vector)((sw_i32x4)x >> 31);
}

// Doubles the width.
SW_TEMPLATE void widen(sw_vector *v, size_t width, signedness kind) {
  SW_EACH_UP_TO(4, k, width) {
    size_t i = width - 1 - k;
    sw_vector high = kind == SIGNED ? sign_of(v[i], width) : (sw_vector){0};
    v[2 * i + 1] = sw_zip_high(v[i], high, width);
    v[2 * i] = sw_zip_low(v[i], high, width);
  }
}

SW_TEMPLATE void widen_to_32(sw_vector *v, size_t width, signedness kind) {
  if (width == 1) widen(v, 1, kind);
  widen(v, 2, kind);
}

SW_TEMPLATE sw_vector low_8(sw_vector a, sw_vector b) {
  return sw_pack_u8((sw_i16x8)a & SW_SPLAT(sw_i16x8, 0xff), (sw_i16x8)b & SW_SPLAT(sw_i16x8, 0xff));
}
SW_TEMPLATE sw_u16x8 low_16(sw_vector a, sw_vector b) {
  return sw_pack_u16((sw_i32x4)a & SW_SPLAT(sw_i32x4, 0xffff),
                     (sw_i32x4)b & SW_SPLAT(sw_i32x4, 0xffff));
}
SW_TEMPLATE sw_vector low_32(sw_vector a, sw_vector b) { return sw_even_lanes(a, b, 4); }
SW_TEMPLATE sw_vector high_32(sw_vector a, sw_vector b) {
  return SW_SHUFFLE(sw_u32x4, a, b, 1, 3, 5, 7);
}

// Makes int32s into integers of `width` bytes.
SW_TEMPLATE void resize_ints(sw_vector *v, size_t width) {
  if (width == 8) widen(v, 4, SIGNED);
  if (width <= 2) JOIN(v, 2, low_16);
  if (width == 1) JOIN(v, 1, low_8);
}

STEP(sw_i8_to_i16, 1, 2, widen(v, 1, SIGNED))
STEP(sw_u8_to_i16, 1, 2, widen(v, 1, UNSIGNED))
STEP(sw_u8_to_i32, 1, 4, widen_to_32(v, 1, UNSIGNED))
STEP(sw_u8_to_i64, 1, 8, widen_to_32(v, 1, UNSIGNED); widen(v, 4, UNSIGNED))
STEP(sw_i16_to_i64, 2, 8, widen(v, 2, SIGNED); widen(v, 4, SIGNED))
STEP(sw_i16_to_i32, 2, 4, widen(v, 2, SIGNED))
STEP(sw_u16_to_i32, 2, 4, widen(v, 2, UNSIGNED))
STEP(sw_i32_to_i64, 4, 8, widen(v, 4, SIGNED))
STEP(sw_u32_to_i64, 4, 8, widen(v, 4, UNSIGNED))
STEP(sw_low_8_of_16, 2, 1, JOIN(v, 1, low_8))
STEP(sw_low_8_of_32, 4, 1, resize_ints(v, 1))
STEP(sw_low_16_of_32, 4, 2, resize_ints(v, 2))
STEP(sw_low_8_of_64, 8, 1, JOIN(v, 4, low_32); resize_ints(v, 1))
STEP(sw_low_16_of_64, 8, 2, JOIN(v, 4, low_32); resize_ints(v, 2))
STEP(sw_low_32_of_64, 8, 4, JOIN(v, 4, low_32))

// ---- To and from bool ----

SW_TEMPLATE sw_vector one_if_nonzero(sw_vector x) { return sw_min_u8(x, SW_SPLAT(sw_vector, 1)); }

// These halve the width, and keep each nonzero element nonzero.
SW_TEMPLATE sw_i8x16 squeeze_16(sw_vector a, sw_vector b) {
  return sw_pack_i8((sw_i16x8)a, (sw_i16x8)b);
}
SW_TEMPLATE sw_i16x8 squeeze_32(sw_vector a, sw_vector b) {
  return sw_pack_i16((sw_i32x4)a, (sw_i32x4)b);
}

// An element is true if it has any of the bits of `mask`, which repeats every 8 bytes.
SW_TEMPLATE void to_bool(sw_vector *v, size_t width, uint64_t mask) {
  SW_EACH(i, width) v[i] &= (sw_vector)(sw_u64x2){mask, mask};
  if (width >= 8) JOIN(v, 4, squeeze_32);
  if (width >= 4) JOIN(v, 2, squeeze_32);
  if (width >= 2) JOIN(v, 1, squeeze_16);
  v[0] = one_if_nonzero(v[0]);
}

SW_TEMPLATE void bool_to_half(sw_vector *v, uint16_t one) {
  v[0] = one_if_nonzero(v[0]);
  widen(v, 1, UNSIGNED);
  SW_EACH(i, 2) v[i] = (sw_vector)((sw_u16x8)v[i] * SW_SPLAT(sw_u16x8, one));
}

STEP(sw_8_to_bool, 1, 1, to_bool(v, 1, UINT64_MAX))
STEP(sw_16_to_bool, 2, 1, to_bool(v, 2, UINT64_MAX))
STEP(sw_32_to_bool, 4, 1, to_bool(v, 4, UINT64_MAX))
STEP(sw_64_to_bool, 8, 1, to_bool(v, 8, UINT64_MAX))
STEP(sw_half_to_bool, 2, 1, to_bool(v, 2, 0x7fff7fff7fff7fff))
STEP(sw_f32_to_bool, 4, 1, to_bool(v, 4, 0x7fffffff7fffffff))
STEP(sw_f64_to_bool, 8, 1, to_bool(v, 8, INT64_MAX))
STEP(sw_bool_to_i16, 1, 2, MAP(v, 1, one_if_nonzero); widen(v, 1, UNSIGNED))
STEP(sw_bool_to_i32, 1, 4, MAP(v, 1, one_if_nonzero); widen_to_32(v, 1, UNSIGNED))
STEP(sw_bool_to_i64, 1, 8, MAP(v, 1, one_if_nonzero); widen_to_32(v, 1, UNSIGNED);
     widen(v, 4, UNSIGNED))
STEP(sw_bool_to_f16, 1, 2, bool_to_half(v, 0x3c00))
STEP(sw_bool_to_bf16, 1, 2, bool_to_half(v, 0x3f80))

// ---- Between float32 and integers ----

SW_TEMPLATE sw_f32x4 int_to_float(sw_vector x) {
  return __builtin_convertvector((sw_i32x4)x, sw_f32x4);
}
SW_TEMPLATE sw_i32x4 float_to_int(sw_vector x) { return sw_truncate_to_i32((sw_f32x4)x); }

// Rounds to odd: clears the bits of `low`, and sets the next one if any of them was set.
#define FOLD_BITS(x, low) (((x) | (((x) & (low)) + (low))) & ~(low))

// Beyond 2^24, folding the low 8 bits leaves a number that a float holds exactly.
SW_TEMPLATE sw_f32x4 int_to_odd_float(sw_vector x) {
  sw_u32x4 bits = (sw_u32x4)x;
  sw_u32x4 low = (sw_u32x4)(((sw_i32x4)(x ^ sign_of(x, 4))) > 0xffffff) & 0xff;
  return int_to_float((sw_vector)FOLD_BITS(bits, low));
}

STEP(sw_u8_to_f32, 1, 4, widen_to_32(v, 1, UNSIGNED); MAP(v, 4, int_to_float))
STEP(sw_bool_to_f32, 1, 4, MAP(v, 1, one_if_nonzero); widen_to_32(v, 1, UNSIGNED);
     MAP(v, 4, int_to_float))
STEP(sw_i16_to_f32, 2, 4, widen(v, 2, SIGNED); MAP(v, 4, int_to_float))
STEP(sw_i32_to_f32, 4, 4, MAP(v, 4, int_to_float))
static sw_converter i32_to_odd_f32;
STEP(i32_to_odd_f32, 4, 4, MAP(v, 4, int_to_odd_float))
STEP(sw_f32_to_i32, 4, 4, MAP(v, 4, float_to_int))
STEP(sw_f32_to_i16, 4, 2, MAP(v, 4, float_to_int); resize_ints(v, 2))
STEP(sw_f32_to_i8, 4, 1, MAP(v, 4, float_to_int); resize_ints(v, 1))

// ---- The 16-bit floats ----

SW_TEMPLATE sw_u32x4 decode_float16(sw_vector x) { return sw_decode_float16((sw_u32x4)x); }

SW_TEMPLATE bool decode_if_ordinary(sw_vector *v) {
  sw_vector failed = sw_decode_ordinary_float16(v + 2, (sw_u16x8)v[1]);
  return !sw_any_bit(failed | sw_decode_ordinary_float16(v, (sw_u16x8)v[0]));
}

SW_TEMPLATE void decode_bfloat16(sw_vector *v) {
  SW_EACH(k, 2) {
    size_t i = 1 - k;
    v[2 * i + 1] = sw_zip_high((sw_vector){0}, v[i], 2);
    v[2 * i] = sw_zip_low((sw_vector){0}, v[i], 2);
  }
}

// For floats that are not NaN.
SW_TEMPLATE void round_to_bfloat16(sw_vector *v) {
  MAP(v, 4, sw_round_to_bfloat16);
  JOIN(v, 2, sw_high_halves);
}

SW_TEMPLATE bool round_if_no_nan(sw_vector *v) {
  sw_i32x4 is_nan = {0};
  SW_EACH(i, 4) is_nan |= sw_is_nan(v[i]);
  round_to_bfloat16(v);
  return !sw_any_bit((sw_vector)is_nan);
}

// Both 16-bit floats hold every byte, so nothing is rounded. Packing clamps the rebiased 0 to 0.
SW_TEMPLATE sw_u16x8 exact_float16(sw_vector a, sw_vector b) {
  return sw_pack_u16(((sw_i32x4)a - SW_F16_REBIAS) >> SW_F16_DROPPED_BITS,
                     ((sw_i32x4)b - SW_F16_REBIAS) >> SW_F16_DROPPED_BITS);
}

// For int32s that a float32 holds exactly.
SW_TEMPLATE void ints_to_bfloat16(sw_vector *v) {
  MAP(v, 4, int_to_float);
  round_to_bfloat16(v);
}

// Rounds a whole number that a float16 can reach, and gives the bits of that float16. `large` is
// the number times 2^13, so adding the number itself rounds it 13 bits early. With a factor of
// 2^-112 on top, the exponent has the bias of a float16.
#define LARGE_FLOAT16_SCALE 0x1p-99F
SW_TEMPLATE sw_i32x4 whole_to_float16(sw_f32x4 large) {
  return (sw_i32x4)(large * SW_SPLAT(sw_f32x4, 1 + 0x1p-13F) - large) >> SW_F16_DROPPED_BITS;
}

// Each magnitude becomes the low half of a float whose last bit is worth LARGE_FLOAT16_SCALE.
SW_TEMPLATE sw_vector shorts_to_float16(sw_vector shorts) {
  sw_f32x4 power = SW_SPLAT(sw_f32x4, 0x1p23F * LARGE_FLOAT16_SCALE);
  sw_vector high = (sw_vector)((sw_u32x4)power | (sw_u32x4)power >> 16);
  sw_vector low = (sw_vector)sw_magnitude_i16((sw_i16x8)shorts);
  sw_i16x8 magnitude = sw_pack_i16(whole_to_float16((sw_f32x4)sw_zip_low(low, high, 2) - power),
                                   whole_to_float16((sw_f32x4)sw_zip_high(low, high, 2) - power));
  return (sw_vector)(magnitude | ((sw_i16x8)shorts & SW_SPLAT(sw_i16x8, INT16_MIN)));
}

SW_TEMPLATE sw_i32x4 int_to_float16_magnitude(sw_vector x) {
  return whole_to_float16((sw_f32x4)((sw_u32x4)int_to_float(x) & SW_SPLAT(sw_u32x4, INT32_MAX)) *
                          SW_SPLAT(sw_f32x4, LARGE_FLOAT16_SCALE));
}

// Nothing is rounded twice: an int32 that a float32 has to round is infinite as a float16.
SW_TEMPLATE sw_u16x8 int_pair_to_float16(sw_vector a, sw_vector b) {
  sw_u16x8 magnitude = sw_pack_u16(int_to_float16_magnitude(a), int_to_float16_magnitude(b));
  return sw_min_u16(magnitude, SW_SPLAT(sw_u16x8, 0x7c00)) |
         ((sw_u16x8)squeeze_32(a, b) & SW_SPLAT(sw_u16x8, 0x8000));
}

// Whether every int32 of a batch is within 2^24 of zero, so that a float32 holds it.
SW_TEMPLATE bool fit_float32(const sw_vector *v) {
  sw_u32x4 shifted = {0};
  SW_EACH(i, 4) shifted |= (sw_u32x4)v[i] + SW_SPLAT(sw_u32x4, 1 << FLT_MANT_DIG);
  return !sw_any_bit((sw_vector)(shifted >> (FLT_MANT_DIG + 1)));
}

SW_TEMPLATE bool small_ints_to_bfloat16(sw_vector *v) {
  bool are_small = fit_float32(v);
  ints_to_bfloat16(v);
  return are_small;
}

// Adding 1.5 * 2^23 to a whole number of up to 22 bits leaves it in the low bits.
SW_TEMPLATE sw_u32x4 small_float_to_int(sw_vector x) {
  sw_f32x4 bias = SW_SPLAT(sw_f32x4, 0x1.8p23F);
  return (sw_u32x4)(sw_truncate_f32((sw_f32x4)x) + bias) - (sw_u32x4)bias;
}

// To integers of `width` bytes. A subnormal is decoded wrongly, but still to less than 1.
SW_TEMPLATE bool truncate_if_finite(sw_vector *v, size_t width) {
  sw_u16x8 lowest = sw_min_u16(~(sw_u16x8)v[0] & SW_SPLAT(sw_u16x8, 0x7c00),
                               ~(sw_u16x8)v[1] & SW_SPLAT(sw_u16x8, 0x7c00));
  sw_decode_normal_float16(v + 2, (sw_u16x8)v[1], ~(sw_u16x8){0});
  sw_decode_normal_float16(v, (sw_u16x8)v[0], ~(sw_u16x8){0});
  MAP(v, 4, small_float_to_int);
  resize_ints(v, width);
  return !sw_any_bit((sw_vector)(lowest == 0));
}

// The difference between the exponents of equal numbers, in the place that a bfloat16 gives it.
enum { HALF_REBIAS = SW_F16_REBIAS >> 16 };

// A float16 has three more significand bits. These two take only zeros and normal float16s.
SW_TEMPLATE bool shorten_if_ordinary(sw_vector *v) {
  sw_u16x8 failed = {0};
  SW_EACH(i, 2) {
    sw_u16x8 magnitude = (sw_u16x8)v[i] & SW_SPLAT(sw_u16x8, 0x7fff);
    sw_u16x8 is_normal = sw_is_within(magnitude, 0x400, 0x7c00);
    sw_u16x8 rounded = (magnitude + 3 + (magnitude >> 3 & 1)) >> 3;
    v[i] = (sw_vector)(((sw_u16x8)v[i] ^ magnitude) | ((rounded + HALF_REBIAS) & is_normal));
    failed |= magnitude & ~is_normal;
  }
  return !sw_any_bit((sw_vector)failed);
}

SW_TEMPLATE bool lengthen_if_ordinary(sw_vector *v) {
  sw_u16x8 failed = {0};
  SW_EACH(i, 2) {
    sw_u16x8 magnitude = (sw_u16x8)v[i] & SW_SPLAT(sw_u16x8, 0x7fff);
    sw_u16x8 is_normal = sw_is_within(magnitude, SW_F16_LEAST_NORMAL >> 16, SW_F16_OVERFLOW >> 16);
    v[i] = (sw_vector)(((sw_u16x8)v[i] ^ magnitude) | ((magnitude - HALF_REBIAS) << 3 & is_normal));
    failed |= magnitude & ~is_normal;
  }
  return !sw_any_bit((sw_vector)failed);
}

static sw_converter any_f16_to_f32, any_f32_to_bf16;
STEP(any_f16_to_f32, 2, 4, widen(v, 2, UNSIGNED); MAP(v, 4, decode_float16))
STEP(any_f32_to_bf16, 4, 2, MAP(v, 4, sw_shorten_nans); round_to_bfloat16(v))

STEP_WITH_SHORTCUT(sw_f16_to_f32, 2, 4, decode_if_ordinary(v), any_f16_to_f32)
STEP_WITH_SHORTCUT(sw_f32_to_bf16, 4, 2, round_if_no_nan(v), any_f32_to_bf16)
STEP(sw_i16_to_f16, 2, 2, MAP(v, 2, shorts_to_float16))
STEP(sw_i32_to_f16, 4, 2, JOIN(v, 2, int_pair_to_float16))
STEP(sw_i16_to_bf16, 2, 2, widen(v, 2, SIGNED); ints_to_bfloat16(v))
STEP(sw_f32_to_f16, 4, 2, JOIN(v, 2, sw_encode_float16))
STEP(sw_bf16_to_f32, 2, 4, decode_bfloat16(v))
STEP(sw_bf16_to_i8, 2, 1, decode_bfloat16(v); MAP(v, 4, float_to_int); resize_ints(v, 1))
STEP(sw_bf16_to_i16, 2, 2, decode_bfloat16(v); MAP(v, 4, float_to_int); resize_ints(v, 2))
STEP(sw_bf16_to_i32, 2, 4, decode_bfloat16(v); MAP(v, 4, float_to_int))
STEP(sw_u8_to_f16, 1, 2, widen_to_32(v, 1, UNSIGNED); MAP(v, 4, int_to_float);
     JOIN(v, 2, exact_float16))
STEP(sw_u8_to_bf16, 1, 2, widen_to_32(v, 1, UNSIGNED); MAP(v, 4, int_to_float);
     JOIN(v, 2, sw_high_halves))

IN_TWO_STEPS(any_f16_to_i8, any_f16_to_f32, sw_f32_to_i8)
IN_TWO_STEPS(any_f16_to_i16, any_f16_to_f32, sw_f32_to_i16)
IN_TWO_STEPS(any_f16_to_i32, any_f16_to_f32, sw_f32_to_i32)
IN_TWO_STEPS(any_f16_to_i64, any_f16_to_f32, sw_f32_to_i64)
IN_TWO_STEPS(any_f16_to_bf16, any_f16_to_f32, any_f32_to_bf16)
IN_TWO_STEPS(any_bf16_to_f16, sw_bf16_to_f32, sw_f32_to_f16)
IN_TWO_STEPS(any_i32_to_bf16, i32_to_odd_f32, any_f32_to_bf16)
STEP_WITH_SHORTCUT(sw_i32_to_bf16, 4, 2, small_ints_to_bfloat16(v), any_i32_to_bf16)
STEP_WITH_SHORTCUT(sw_f16_to_i8, 2, 1, truncate_if_finite(v, 1), any_f16_to_i8)
STEP_WITH_SHORTCUT(sw_f16_to_i16, 2, 2, truncate_if_finite(v, 2), any_f16_to_i16)
STEP_WITH_SHORTCUT(sw_f16_to_i32, 2, 4, truncate_if_finite(v, 4), any_f16_to_i32)
STEP_WITH_SHORTCUT(sw_f16_to_i64, 2, 8, truncate_if_finite(v, 8), any_f16_to_i64)
STEP_WITH_SHORTCUT(sw_f16_to_bf16, 2, 2, shorten_if_ordinary(v), any_f16_to_bf16)
STEP_WITH_SHORTCUT(sw_bf16_to_f16, 2, 2, lengthen_if_ordinary(v), any_bf16_to_f16)

// ---- float64 ----

// The instructions read the low half of a vector, so each half is loaded by itself.
#define TO_DOUBLES(in, type, function) \
  SW_EACH(k, 8) v[k] = (sw_vector)function((type)sw_load_part((in) + k * 8, 8))

SW_TEMPLATE sw_vector demote(sw_vector a, sw_vector b) {
  // LLVM 14 would merge these with the zip, and then convert one lane at a time.
  return sw_zip_low(sw_opaque_vector((sw_vector)sw_demote_low((sw_f64x2)a)),
                    sw_opaque_vector((sw_vector)sw_demote_low((sw_f64x2)b)), 8);
}

// Keeps 16 significant bits, which a float32 holds wherever a 16-bit float is not zero.
SW_TEMPLATE sw_u64x2 round_to_odd(sw_vector x) {
  return FOLD_BITS((sw_u64x2)x, (UINT64_C(1) << (53 - 16)) - 1);
}

// Makes doubles of unsigned integers of `width` bytes, less `offset`. Each becomes the low half of
// 2^52, whose last bit is worth 1.
SW_TEMPLATE void unsigned_to_doubles(sw_vector *v, size_t width, double offset) {
  sw_vector high = (sw_vector)((sw_u32x4){0} + 0x43300000);
  widen_to_32(v, width, UNSIGNED);
  SW_EACH(k, 4) {
    size_t i = 3 - k;
    v[2 * i + 1] = (sw_vector)((sw_f64x2)sw_zip_high(v[i], high, 4) - (0x1p52 + offset));
    v[2 * i] = (sw_vector)((sw_f64x2)sw_zip_low(v[i], high, 4) - (0x1p52 + offset));
  }
}

SW_TEMPLATE sw_u16x8 add_0x8000(sw_vector shorts) { return (sw_u16x8)shorts ^ 0x8000; }

STEP(sw_bool_to_f64, 1, 8, MAP(v, 1, one_if_nonzero); unsigned_to_doubles(v, 1, 0))
STEP(sw_u8_to_f64, 1, 8, unsigned_to_doubles(v, 1, 0))
STEP(sw_i16_to_f64, 2, 8, MAP(v, 2, add_0x8000); unsigned_to_doubles(v, 2, 0x8000))
STEP(sw_i32_to_f64, 4, 8, TO_DOUBLES(in, sw_i32x4, sw_convert_low))
STEP(sw_f32_to_f64, 4, 8, TO_DOUBLES(in, sw_f32x4, sw_promote_low))
STEP(sw_f64_to_f32, 8, 4, JOIN(v, 4, demote))
static sw_converter f64_to_odd_f32;
STEP(f64_to_odd_f32, 8, 4, MAP(v, 8, round_to_odd); JOIN(v, 4, demote))

// To the 16-bit float that stores `digits` bits of its significand, for its zeros and normal
// numbers. It rounds the high half of each double, whose last bit stands in for the low half.
SW_TEMPLATE bool doubles_to_halves(sw_vector *v, int digits) {
  enum { DOUBLE_BIAS = 1023, HIGH_DIGITS = 20, TOP_DIGITS = HIGH_DIGITS - 16 };
  int bias = (1 << (14 - digits)) - 1;
  int dropped = HIGH_DIGITS - digits;
  uint32_t addend = (1U << (dropped - 1)) - 1 - ((uint32_t)(DOUBLE_BIAS - bias) << HIGH_DIGITS);
  sw_vector highs[4];
  SW_EACH(i, 4) {
    highs[i] = high_32(v[2 * i], v[2 * i + 1]);
    sw_u32x4 is_inexact =
        sw_min_u32((sw_u32x4)low_32(v[2 * i], v[2 * i + 1]), SW_SPLAT(sw_u32x4, 1));
    sw_u32x4 bits = ((sw_u32x4)highs[i] & SW_SPLAT(sw_u32x4, INT32_MAX)) | is_inexact;
    v[i] = (sw_vector)((sw_i32x4)(bits + SW_SPLAT(sw_u32x4, addend) +
                                  (bits >> dropped & SW_SPLAT(sw_u32x4, 1))) >>
                       dropped);
  }
  sw_u16x8 failed = {0};
  SW_EACH(i, 2) {
    sw_u16x8 top = (sw_u16x8)sw_high_halves(highs[2 * i], highs[2 * i + 1]);
    sw_u16x8 magnitude = top & SW_SPLAT(sw_u16x8, 0x7fff);
    failed |=
        magnitude & ~sw_is_within(magnitude, (uint16_t)((DOUBLE_BIAS + 1 - bias) << TOP_DIGITS),
                                  (uint16_t)((DOUBLE_BIAS + 1 + bias) << TOP_DIGITS));
    v[i] = (sw_vector)(sw_pack_u16((sw_i32x4)v[2 * i], (sw_i32x4)v[2 * i + 1]) | (top ^ magnitude));
  }
  return !sw_any_bit((sw_vector)failed);
}

IN_TWO_STEPS(any_f64_to_f16, f64_to_odd_f32, sw_f32_to_f16)
IN_TWO_STEPS(any_f64_to_bf16, f64_to_odd_f32, any_f32_to_bf16)
STEP_WITH_SHORTCUT(sw_f64_to_f16, 8, 2, doubles_to_halves(v, 10), any_f64_to_f16)
STEP_WITH_SHORTCUT(sw_f64_to_bf16, 8, 2, doubles_to_halves(v, 7), any_f64_to_bf16)

// ---- Between floats and 64-bit lanes, by a shortcut for numbers that int32 holds ----

// Adding 1.5 * 2^52 to a whole number leaves it in the low 32 bits. The high ones are those of the
// constant, less one if the number is negative.
#define WHOLE_NUMBER_BIAS 0x1.8p52

SW_TEMPLATE bool narrow_if_small(sw_vector *v, uint32_t high_bias) {
  sw_vector lost = {0};
  SW_EACH(i, 4) {
    sw_vector high = (sw_vector)((sw_u32x4)high_32(v[2 * i], v[2 * i + 1]) - high_bias);
    v[i] = low_32(v[2 * i], v[2 * i + 1]);
    lost |= high ^ sign_of(v[i], 4);
  }
  return !sw_any_bit(lost);
}

SW_TEMPLATE bool small_doubles_to_ints(sw_vector *v, size_t width) {
  SW_EACH(i, 8)
    v[i] = (sw_vector)(sw_truncate_f64((sw_f64x2)v[i]) + SW_SPLAT(sw_f64x2, WHOLE_NUMBER_BIAS));
  bool are_small = narrow_if_small(v, 0x43380000);
  resize_ints(v, width);
  return are_small;
}

SW_TEMPLATE bool small_floats_to_i64(sw_vector *v) {
  sw_i32x4 largest = {0};
  SW_EACH(i, 4) largest = sw_max_i32(largest, (sw_i32x4)v[i] & INT32_MAX);
  MAP(v, 4, float_to_int);
  widen(v, 4, SIGNED);
  return !sw_any_bit((sw_vector)(largest >= (127 + 31) << 23));
}

SW_TEMPLATE bool small_longs_to_f32(sw_vector *v) {
  bool are_small = narrow_if_small(v, 0);
  MAP(v, 4, int_to_float);
  return are_small;
}

SW_TEMPLATE bool small_longs_to_f16(sw_vector *v) {
  bool are_small = narrow_if_small(v, 0);
  JOIN(v, 2, int_pair_to_float16);
  return are_small;
}

SW_TEMPLATE bool small_longs_to_bf16(sw_vector *v) {
  bool are_small = narrow_if_small(v, 0);
  return small_ints_to_bfloat16(v) & are_small;
}

// Beyond 2^24, folds all but the leading 24 bits.
static float odd_float(uint64_t x) {
  return (float)FOLD_BITS(x, x >> 24 ? UINT64_MAX >> (__builtin_clzll(x) + 24) : 0);
}

static sw_converter any_f64_to_i32, any_f64_to_i64, any_f32_to_i64, any_i64_to_f32,
    any_i64_to_odd_f32;
ONE_BY_ONE(any_f64_to_i32, double, int32_t, SW_SATURATE(int32_t, x, INT32_MIN, INT32_MAX))
ONE_BY_ONE(any_f64_to_i64, double, int64_t, SW_SATURATE(int64_t, x, INT64_MIN, INT64_MAX))
ONE_BY_ONE(any_f32_to_i64, float, int64_t, SW_SATURATE(int64_t, x, INT64_MIN, INT64_MAX))
ONE_BY_ONE(any_i64_to_f32, int64_t, float, (float)x)
ONE_BY_ONE(any_i64_to_odd_f32, int64_t, float,
           x < 0 ? -odd_float(-(uint64_t)x) : odd_float((uint64_t)x))

IN_TWO_STEPS(any_f64_to_i8, any_f64_to_i32, sw_low_8_of_32)
IN_TWO_STEPS(any_f64_to_i16, any_f64_to_i32, sw_low_16_of_32)
STEP_WITH_SHORTCUT(sw_f64_to_i8, 8, 1, small_doubles_to_ints(v, 1), any_f64_to_i8)
STEP_WITH_SHORTCUT(sw_f64_to_i16, 8, 2, small_doubles_to_ints(v, 2), any_f64_to_i16)
STEP_WITH_SHORTCUT(sw_f64_to_i32, 8, 4, small_doubles_to_ints(v, 4), any_f64_to_i32)
STEP_WITH_SHORTCUT(sw_f64_to_i64, 8, 8, small_doubles_to_ints(v, 8), any_f64_to_i64)
STEP_WITH_SHORTCUT(sw_f32_to_i64, 4, 8, small_floats_to_i64(v), any_f32_to_i64)
STEP_WITH_SHORTCUT(sw_i64_to_f32, 8, 4, small_longs_to_f32(v), any_i64_to_f32)
IN_TWO_STEPS(any_i64_to_f16, any_i64_to_f32, sw_f32_to_f16)
IN_TWO_STEPS(any_i64_to_bf16, any_i64_to_odd_f32, any_f32_to_bf16)
STEP_WITH_SHORTCUT(sw_i64_to_f16, 8, 2, small_longs_to_f16(v), any_i64_to_f16)
STEP_WITH_SHORTCUT(sw_i64_to_bf16, 8, 2, small_longs_to_bf16(v), any_i64_to_bf16)

// Each half becomes the significand of a double, and only their sum is rounded.
SW_TEMPLATE sw_f64x2 long_to_double(sw_vector x) {
  sw_u64x2 low = ((sw_u64x2)x & UINT32_MAX) | 0x4330000000000000;  // 2^52 + low
  sw_u64x2 high = ((sw_u64x2)x >> 32) ^ 0x4530000080000000;        // 2^84 + 2^63 + high * 2^32
  return ((sw_f64x2)high - (0x1p84 + 0x1p63 + 0x1p52)) + (sw_f64x2)low;
}

STEP(sw_i64_to_f64, 8, 8, MAP(v, 8, long_to_double))

// ---- Unsigned and complex ----

ONE_BY_ONE(sw_u64_to_f32, uint64_t, float, (float)x)
ONE_BY_ONE(sw_u64_to_odd_f32, uint64_t, float, odd_float(x))
ONE_BY_ONE(sw_u64_to_f64, uint64_t, double, (double)x)
ONE_BY_ONE(sw_f64_to_u32, double, uint32_t, SW_SATURATE(uint32_t, x, 0, UINT32_MAX))
ONE_BY_ONE(sw_f64_to_u64, double, uint64_t, SW_SATURATE(uint64_t, x, 0, UINT64_MAX))
ONE_BY_ONE(sw_c128_to_bool, sw_f64x2, uint8_t, x[0] != 0 || x[1] != 0)
ONE_BY_ONE(sw_f64_to_c128, uint64_t, sw_u64x2, ((sw_u64x2){x, 0}))
ONE_BY_ONE(sw_low_64_of_128, sw_u64x2, uint64_t, x[0])

void sw_c64_to_c128(char *out, const char *in, size_t count) { sw_f32_to_f64(out, in, 2 * count); }
void sw_c128_to_c64(char *out, const char *in, size_t count) { sw_f64_to_f32(out, in, 2 * count); }
