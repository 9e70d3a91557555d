// Elementwise operations on bits and on truth values.
#include "kernels/template.h"

// These treat every bit alike, so the kernel for bytes serves the wider integers.
#define AS_BYTES(op, T) \
  MAP_KERNEL(op##_##T##_kernel) { op##_u8_kernel(out, in, count * sizeof(T), context); }
#define ANY_WIDTH(op) AS_BYTES(op, u16) AS_BYTES(op, u32) AS_BYTES(op, u64)

BINARY(bit_and, u8, (x & y))
BINARY(bit_or, u8, x | y)
BINARY(bit_xor, u8, x ^ y)
UNARY(bit_not, u8, ~x)
ANY_WIDTH(bit_and)
ANY_WIDTH(bit_or)
ANY_WIDTH(bit_xor)
ANY_WIDTH(bit_not)

// A true comparison is -1 in its lane.
BINARY(logical_and, u8, -(u8_vec)((x != 0) & (y != 0)))
BINARY(logical_or, u8, -(u8_vec)((x | y) != 0))
BINARY(logical_xor, u8, -(u8_vec)((x != 0) ^ (y != 0)))
UNARY(logical_not, u8, -(u8_vec)(x == 0))

// wasm shifts all lanes by one count. So each bit of the counts takes a step of its own, in the
// lanes that have it. A count that is negative, or the width or more, shifts every bit out.
#define SHIFT(op, T, operator)                                     \
  SW_TEMPLATE T##_vec op##_##T(T##_vec x, T##_vec counts) {        \
    enum { WIDTH = 8 * sizeof(T) };                                \
    SW_UNROLLED for (int step = 1; step < WIDTH; step *= 2) {      \
      x = select_##T((counts & (T)step) == 0, x, x operator step); \
    }                                                              \
    return select_##T((counts & (T)-WIDTH) == 0, x, splat_##T(0)); \
  }                                                                \
  BINARY(op, T, op##_##T(x, y))
#define UNSIGNED_SHIFTS(T) SHIFT(shift_left, T, <<) SHIFT(shift_right, T, >>)
EACH_UNSIGNED(UNSIGNED_SHIFTS)

// Flipping a negative number's bits before and after makes the bits that come in ones.
#define SIGNED_SHIFT(T, Unsigned)                                                                  \
  BINARY(                                                                                          \
      shift_right, T,                                                                              \
      (T##_vec)shift_right_##Unsigned((Unsigned##_vec)(x ^ (T##_vec)(x < 0)), (Unsigned##_vec)y) ^ \
          (T##_vec)(x < 0))
SIGNED_SHIFT(i8, u8)
SIGNED_SHIFT(i16, u16)
SIGNED_SHIFT(i32, u32)
SIGNED_SHIFT(i64, u64)

const sw_kernel_set sw_kernels_bitwise_and = {WRAPPING(bit_and)};
const sw_kernel_set sw_kernels_bitwise_or = {WRAPPING(bit_or)};
const sw_kernel_set sw_kernels_bitwise_xor = {WRAPPING(bit_xor)};
const sw_kernel_set sw_kernels_bitwise_not = {WRAPPING(bit_not)};
const sw_kernel_set sw_kernels_shift_left = {WRAPPING(shift_left)};
const sw_kernel_set sw_kernels_shift_right = {INTEGERS(shift_right)};
const sw_kernel_set sw_kernels_logical_and = {[SW_UINT8] = logical_and_u8_kernel};
const sw_kernel_set sw_kernels_logical_or = {[SW_UINT8] = logical_or_u8_kernel};
const sw_kernel_set sw_kernels_logical_xor = {[SW_UINT8] = logical_xor_u8_kernel};
const sw_kernel_set sw_kernels_logical_not = {[SW_UINT8] = logical_not_u8_kernel};
