// 128-bit vectors. They are wasm SIMD in the shipped build, and the same code runs natively under
// the sanitizers. Lanes are little-endian, and no access needs alignment.
#ifndef SW_ENGINE_SIMD_H
#define SW_ENGINE_SIMD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __wasm_simd128__
#include <wasm_simd128.h>
#endif

// Marks a function that each caller specialises by passing constants, or that a hot loop calls.
// Emscripten does not inline a plain `inline` function when it optimises for size.
#define SW_TEMPLATE static inline __attribute__((always_inline))

// Before a loop with a constant count, to keep an array of vectors in registers.
#ifdef __clang__
#define SW_UNROLLED _Pragma("clang loop unroll(full)")
#else
#define SW_UNROLLED
#endif

enum { SW_VECTOR_BYTES = 16, SW_MAX_VECTORS = 16 };
// The most elements in one call of a kernel. A wasm engine starts a function as unoptimised code,
// and can switch to the optimised code only between calls.
enum { SW_LONGEST_CALL = 1 << 15 };
// The shape of a common first-level cache.
enum { SW_CACHE_BYTES = 32768, SW_CACHE_WAYS = 8, SW_CACHE_LINE = 64 };

// Unrolled loops, whose count is a constant once their template is specialised. With that count as
// the bound, LLVM may unroll them too late to keep an array of vectors in registers. Where they
// nest, `most` must be tight, or it gives up.
// NOLINTBEGIN(bugprone-macro-parentheses): i is a name
#define SW_EACH_UP_TO(most, i, count) \
  SW_UNROLLED for (size_t i = 0; i < (most); i++) if (i < (count))
#define SW_EACH(i, count) SW_EACH_UP_TO(8, i, count)
// NOLINTEND(bugprone-macro-parentheses)

typedef uint8_t sw_u8x16 __attribute__((vector_size(16)));
typedef int8_t sw_i8x16 __attribute__((vector_size(16)));
typedef uint16_t sw_u16x8 __attribute__((vector_size(16)));
typedef int16_t sw_i16x8 __attribute__((vector_size(16)));
typedef uint32_t sw_u32x4 __attribute__((vector_size(16)));
typedef int32_t sw_i32x4 __attribute__((vector_size(16)));
typedef uint64_t sw_u64x2 __attribute__((vector_size(16)));
typedef float sw_f32x4 __attribute__((vector_size(16)));
typedef double sw_f64x2 __attribute__((vector_size(16)));

// Sixteen bytes whose lane type does not matter.
typedef sw_u8x16 sw_vector;

// Hides where a pointer comes from. In a loop, this stops LLVM from turning each `pointer +
// constant` into an addition of its own, so that the constant stays in the wasm load or store.
SW_TEMPLATE char *sw_opaque(const char *pointer) {
  __asm__("" : "+r"(pointer));
  return (char *)pointer;
}

// Hides where a vector comes from. This stops LLVM from merging shuffles that are one instruction
// each into a general one, which takes an engine ten.
SW_TEMPLATE sw_vector sw_opaque_vector(sw_vector value) {
#ifdef __wasm_simd128__
  __asm__("" : "+r"(value));
#endif
  return value;
}

// A vector that a loop uses in every turn. LLVM would write a constant out at each use, and a new
// V8 then builds it there, in up to four instructions. Once hidden, it is made before the loop.
#define SW_HOISTED(vector) ((__typeof__(vector))sw_opaque_vector((sw_vector)(vector)))

// The same for a vector of `type` with `value` in every lane.
#define SW_SPLAT(type, value) SW_HOISTED((type){0} + (value))

// A table from one entry on, for lookups at constant distances.
SW_TEMPLATE const ptrdiff_t *sw_entries(const ptrdiff_t *table, size_t first) {
  return (const ptrdiff_t *)sw_opaque((const char *)(table + first));
}

// The block after the one at `start`. The last block moves back to overlap the one before it.
SW_TEMPLATE size_t sw_next_block(size_t start, size_t size, size_t last) {
  return start + size < last ? start + size : last;
}

SW_TEMPLATE sw_vector sw_load(const void *from) {
  sw_vector value;
  memcpy(&value, from, sizeof value);
  return value;
}

// 4, 8 or 16 bytes into the low lanes; the others are zero.
SW_TEMPLATE sw_vector sw_load_part(const void *from, size_t bytes) {
  if (bytes == SW_VECTOR_BYTES) return sw_load(from);
#ifdef __wasm_simd128__
  return (sw_vector)(bytes == 8 ? wasm_v128_load64_zero(from) : wasm_v128_load32_zero(from));
#else
  sw_vector value = {0};
  memcpy(&value, from, bytes);
  return value;
#endif
}

// Stores one lane of 4 or 8 bytes.
SW_TEMPLATE void sw_store_lane(void *to, sw_vector value, size_t lane, size_t bytes) {
  if (bytes == 8) {
    memcpy(to, &(uint64_t){((sw_u64x2)value)[lane]}, 8);
  } else {
    memcpy(to, &(uint32_t){((sw_u32x4)value)[lane]}, 4);
  }
}

SW_TEMPLATE void sw_store(void *to, sw_vector value) { memcpy(to, &value, sizeof value); }

// Each lane of `yes` where `mask` is all ones, and of `no` where it is zero.
SW_TEMPLATE sw_u32x4 sw_blend(sw_i32x4 mask, sw_u32x4 yes, sw_u32x4 no) {
  return (yes & (sw_u32x4)mask) | (no & ~(sw_u32x4)mask);
}

// Byte i is bytes[picks[i]], or 0 where the pick is 16 or more.
SW_TEMPLATE sw_vector sw_swizzle(sw_vector bytes, sw_vector picks) {
#ifdef __wasm_simd128__
  return (sw_vector)wasm_i8x16_swizzle((v128_t)bytes, (v128_t)SW_HOISTED(picks));
#else
  sw_vector result = {0};
  for (int i = 0; i < SW_VECTOR_BYTES; i++) result[i] = picks[i] < 16 ? bytes[picks[i]] : 0;
  return result;
#endif
}

// Picks lanes of `a` and `b`, seen as the integer vector `type`. gcc 11 has only its own builtin.
#ifdef __clang__
#define SW_SHUFFLE(type, a, b, ...) \
  ((sw_vector)__builtin_shufflevector((type)(a), (type)(b), __VA_ARGS__))
#else
#define SW_SHUFFLE(type, a, b, ...) \
  ((sw_vector)__builtin_shuffle((type)(a), (type)(b), (type){__VA_ARGS__}))
#endif

// a0 b0 a1 b1 ... from the low halves, in lanes of 1, 2, 4 or 8 bytes.
SW_TEMPLATE sw_vector sw_zip_low(sw_vector a, sw_vector b, size_t width) {
  switch (width) {
    case 1:
      return SW_SHUFFLE(sw_u8x16, a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    case 2: return SW_SHUFFLE(sw_u16x8, a, b, 0, 8, 1, 9, 2, 10, 3, 11);
    case 4: return SW_SHUFFLE(sw_u32x4, a, b, 0, 4, 1, 5);
    default: return SW_SHUFFLE(sw_u64x2, a, b, 0, 2);
  }
}

// The same from the high halves.
SW_TEMPLATE sw_vector sw_zip_high(sw_vector a, sw_vector b, size_t width) {
  switch (width) {
    case 1:
      return SW_SHUFFLE(sw_u8x16, a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15,
                        31);
    case 2: return SW_SHUFFLE(sw_u16x8, a, b, 4, 12, 5, 13, 6, 14, 7, 15);
    case 4: return SW_SHUFFLE(sw_u32x4, a, b, 2, 6, 3, 7);
    default: return SW_SHUFFLE(sw_u64x2, a, b, 1, 3);
  }
}

// Transposes a matrix of `rows` rows, a power of two, that fills an even `count` of up to 8
// vectors. Zipping the first half of n lanes with the second doubles each lane's index modulo n -
// 1, and a transpose multiplies it by `rows`.
SW_TEMPLATE void sw_transpose_lanes(sw_vector *vectors, size_t count, size_t width, size_t rows) {
  SW_UNROLLED
  for (size_t factor = 1; factor < rows; factor *= 2) {
    sw_vector zipped[8];
    SW_EACH_UP_TO(4, i, count / 2) {
      zipped[2 * i] = sw_zip_low(vectors[i], vectors[i + count / 2], width);
      zipped[2 * i + 1] = sw_zip_high(vectors[i], vectors[i + count / 2], width);
    }
    SW_EACH(i, count) vectors[i] = sw_opaque_vector(zipped[i]);
  }
}

// a0 a2 ... b0 b2 ..., in lanes of 1, 2, 4 or 8 bytes: the low half of each lane twice as wide.
SW_TEMPLATE sw_vector sw_even_lanes(sw_vector a, sw_vector b, size_t width) {
  switch (width) {
    case 1:
      return SW_SHUFFLE(sw_u8x16, a, b, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    case 2: return SW_SHUFFLE(sw_u16x8, a, b, 0, 2, 4, 6, 8, 10, 12, 14);
    case 4: return SW_SHUFFLE(sw_u32x4, a, b, 0, 2, 4, 6);
    default: return SW_SHUFFLE(sw_u64x2, a, b, 0, 2);
  }
}

// Moves the first three of every four lanes, of 1, 2 or 4 bytes, into the low 12 bytes.
SW_TEMPLATE sw_vector sw_three_of_four(sw_vector v, size_t width) {
  switch (width) {
    case 1: return sw_swizzle(v, (sw_vector){0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14});
    case 2: return sw_swizzle(v, (sw_vector){0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13});
    default: return v;
  }
}

SW_TEMPLATE void sw_store_twelve(char *to, sw_vector value) {
  sw_store_lane(to, value, 0, 8);
  sw_store_lane(to + 8, value, 2, 4);
}

// Stores four vectors without every fourth lane: exactly 48 bytes.
SW_TEMPLATE void sw_store_three_of_four(char *to, const sw_vector *vectors, size_t width) {
  SW_UNROLLED
  for (size_t i = 0; i < 3; i++) sw_store(to + 12 * i, sw_three_of_four(vectors[i], width));
  sw_store_twelve(to + 36, sw_three_of_four(vectors[3], width));
}

#endif
