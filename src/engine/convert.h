// The single steps that every cast is chained from.
#ifndef SW_ENGINE_CONVERT_H
#define SW_ENGINE_CONVERT_H

#include <stddef.h>

enum { SW_CONVERT_BATCH = 16 };

// `count` is a multiple of SW_CONVERT_BATCH, so no step needs a loop for leftovers.
typedef void sw_converter(char *out, const char *in, size_t count);

// Exact.
sw_converter sw_i8_to_i16, sw_u8_to_i16, sw_u8_to_i32, sw_i16_to_i32, sw_u16_to_i32;
sw_converter sw_bool_to_i64, sw_u8_to_i64, sw_i16_to_i64, sw_i32_to_i64, sw_u32_to_i64;
sw_converter sw_bool_to_i16, sw_bool_to_i32, sw_bool_to_f16, sw_bool_to_bf16, sw_bool_to_f32;
sw_converter sw_u8_to_f16, sw_u8_to_bf16, sw_u8_to_f32, sw_i16_to_f32;
sw_converter sw_bool_to_f64, sw_u8_to_f64, sw_i16_to_f64, sw_i32_to_f64;
sw_converter sw_f16_to_f32, sw_bf16_to_f32, sw_f32_to_f64, sw_f64_to_c128, sw_c64_to_c128;

// These keep the low bytes of each element: integers wrap, complex keeps its real part.
sw_converter sw_low_8_of_16, sw_low_8_of_32, sw_low_16_of_32, sw_low_8_of_64, sw_low_16_of_64;
sw_converter sw_low_32_of_64, sw_low_64_of_128;

// To nearest, ties to even.
sw_converter sw_i32_to_f32, sw_i64_to_f32, sw_u64_to_f32, sw_i64_to_f64, sw_u64_to_f64;
sw_converter sw_f64_to_f16, sw_f64_to_bf16, sw_f64_to_f32, sw_c128_to_c64;
sw_converter sw_f32_to_f16, sw_f32_to_bf16;
sw_converter sw_i16_to_f16, sw_i16_to_bf16, sw_f16_to_bf16, sw_bf16_to_f16;
sw_converter sw_i32_to_f16, sw_i32_to_bf16, sw_i64_to_f16, sw_i64_to_bf16;

// To odd: an inexact result has the last of its 16 to 24 bits set, so rounding it again to a 16-bit
// float gives what rounding the original would.
sw_converter sw_u64_to_odd_f32;

// Truncating and saturating; NaN gives 0. Targets narrower than int32 then wrap.
sw_converter sw_f16_to_i8, sw_f16_to_i16, sw_f16_to_i32, sw_f16_to_i64;
sw_converter sw_bf16_to_i8, sw_bf16_to_i16, sw_bf16_to_i32;
sw_converter sw_f32_to_i8, sw_f32_to_i16, sw_f32_to_i32, sw_f32_to_i64;
sw_converter sw_f64_to_i8, sw_f64_to_i16, sw_f64_to_i32, sw_f64_to_u32, sw_f64_to_i64,
    sw_f64_to_u64;

// 1 for anything nonzero.
sw_converter sw_8_to_bool, sw_16_to_bool, sw_32_to_bool, sw_64_to_bool;
sw_converter sw_half_to_bool, sw_f32_to_bool, sw_f64_to_bool, sw_c128_to_bool;

#endif
