// Chains a cast from single steps, by way of int32, float32, int64 and float64. Every step before
// the last is exact or rounds to odd, so the chain rounds once.
#include "engine/cast.h"

#include "engine/move.h"

enum { BLOCK_LENGTH = 256 };

typedef struct {
  sw_converter *convert;
  sw_dtype result;
} hop;

// Whether the bytes of one dtype already are the cast to the other.
static bool same_bits(sw_dtype from, sw_dtype to) {
  return from == to || (sw_category_of(from) == SW_INTEGER && sw_category_of(to) == SW_INTEGER &&
                        sw_item_size(from) == sw_item_size(to));
}

static bool is_long(sw_dtype dtype) { return dtype == SW_INT64 || dtype == SW_UINT64; }

static hop hop_from_bool(sw_dtype to) {
  if (sw_is_half(to)) return (hop){to == SW_FLOAT16 ? sw_bool_to_f16 : sw_bool_to_bf16, to};
  if (to == SW_FLOAT32) return (hop){sw_bool_to_f32, to};
  if (to <= SW_UINT8) return (hop){sw_8_to_bool, to};
  if (is_long(to)) return (hop){sw_bool_to_i64, to};
  if (to == SW_FLOAT64) return (hop){sw_bool_to_f64, to};
  return to <= SW_UINT16 ? (hop){sw_bool_to_i16, to} : (hop){sw_bool_to_i32, SW_INT32};
}

static hop hop_from_8_bit_integer(sw_dtype from, sw_dtype to) {
  if (to == SW_BOOL) return (hop){sw_8_to_bool, to};
  if (from == SW_INT8) return (hop){sw_i8_to_i16, SW_INT16};
  if (to <= SW_UINT16) return (hop){sw_u8_to_i16, to};
  if (is_long(to)) return (hop){sw_u8_to_i64, to};
  if (to == SW_FLOAT64) return (hop){sw_u8_to_f64, to};
  if (sw_is_half(to)) return (hop){to == SW_FLOAT16 ? sw_u8_to_f16 : sw_u8_to_bf16, to};
  return to == SW_FLOAT32 ? (hop){sw_u8_to_f32, to} : (hop){sw_u8_to_i32, SW_INT32};
}

static hop hop_from_16_bit_integer(sw_dtype from, sw_dtype to) {
  if (to == SW_BOOL) return (hop){sw_16_to_bool, to};
  if (to <= SW_UINT8) return (hop){sw_low_8_of_16, to};
  if (from == SW_UINT16) return (hop){sw_u16_to_i32, SW_INT32};
  if (is_long(to)) return (hop){sw_i16_to_i64, to};
  if (to == SW_FLOAT64) return (hop){sw_i16_to_f64, to};
  if (sw_is_half(to)) return (hop){to == SW_FLOAT16 ? sw_i16_to_f16 : sw_i16_to_bf16, to};
  if (to == SW_FLOAT32) return (hop){sw_i16_to_f32, to};
  return (hop){sw_i16_to_i32, SW_INT32};
}

static hop hop_from_32_bit_integer(sw_dtype from, sw_dtype to) {
  if (to == SW_BOOL) return (hop){sw_32_to_bool, to};
  if (to <= SW_UINT8) return (hop){sw_low_8_of_32, to};
  if (to <= SW_UINT16) return (hop){sw_low_16_of_32, to};
  if (from == SW_UINT32) return (hop){sw_u32_to_i64, SW_INT64};
  if (to <= SW_UINT64) return (hop){sw_i32_to_i64, SW_INT64};
  if (sw_is_half(to)) return (hop){to == SW_FLOAT16 ? sw_i32_to_f16 : sw_i32_to_bf16, to};
  if (sw_real_dtype(to) == SW_FLOAT32) return (hop){sw_i32_to_f32, SW_FLOAT32};
  return (hop){sw_i32_to_f64, SW_FLOAT64};
}

static hop hop_from_64_bit_integer(sw_dtype from, sw_dtype to) {
  bool is_signed = from == SW_INT64;
  if (to == SW_BOOL) return (hop){sw_64_to_bool, to};
  if (to <= SW_UINT8) return (hop){sw_low_8_of_64, to};
  if (to <= SW_UINT16) return (hop){sw_low_16_of_64, to};
  if (to <= SW_UINT32) return (hop){sw_low_32_of_64, SW_INT32};
  if (sw_is_half(to)) {
    if (!is_signed) return (hop){sw_u64_to_odd_f32, SW_FLOAT32};
    return (hop){to == SW_FLOAT16 ? sw_i64_to_f16 : sw_i64_to_bf16, to};
  }
  if (sw_real_dtype(to) == SW_FLOAT32) {
    return (hop){is_signed ? sw_i64_to_f32 : sw_u64_to_f32, SW_FLOAT32};
  }
  return (hop){is_signed ? sw_i64_to_f64 : sw_u64_to_f64, SW_FLOAT64};
}

static hop hop_from_half(sw_dtype from, sw_dtype to) {
  if (to == SW_BOOL) return (hop){sw_half_to_bool, to};
  if (sw_is_half(to)) return (hop){to == SW_FLOAT16 ? sw_bf16_to_f16 : sw_f16_to_bf16, to};
  bool is_f16 = from == SW_FLOAT16;
  if (to <= SW_UINT8) return (hop){is_f16 ? sw_f16_to_i8 : sw_bf16_to_i8, to};
  if (to <= SW_UINT16) return (hop){is_f16 ? sw_f16_to_i16 : sw_bf16_to_i16, to};
  if (to == SW_INT32) return (hop){is_f16 ? sw_f16_to_i32 : sw_bf16_to_i32, to};
  if (to == SW_INT64 && is_f16) return (hop){sw_f16_to_i64, to};
  return (hop){is_f16 ? sw_f16_to_f32 : sw_bf16_to_f32, SW_FLOAT32};
}

static hop hop_from_float32(sw_dtype to) {
  if (to == SW_BOOL) return (hop){sw_f32_to_bool, to};
  if (to <= SW_UINT8) return (hop){sw_f32_to_i8, to};
  if (to <= SW_UINT16) return (hop){sw_f32_to_i16, to};
  if (to == SW_INT32) return (hop){sw_f32_to_i32, to};
  if (to == SW_INT64) return (hop){sw_f32_to_i64, to};
  if (to == SW_FLOAT16) return (hop){sw_f32_to_f16, to};
  if (to == SW_BFLOAT16) return (hop){sw_f32_to_bf16, to};
  if (to == SW_COMPLEX64) return (hop){sw_u32_to_i64, to};  // zero bits are an imaginary part of 0
  return (hop){sw_f32_to_f64, SW_FLOAT64};
}

static hop hop_from_float64(sw_dtype to) {
  if (to == SW_BOOL) return (hop){sw_f64_to_bool, to};
  if (to <= SW_UINT8) return (hop){sw_f64_to_i8, to};
  if (to <= SW_UINT16) return (hop){sw_f64_to_i16, to};
  if (to == SW_INT32) return (hop){sw_f64_to_i32, to};
  if (to == SW_UINT32) return (hop){sw_f64_to_u32, to};
  if (to == SW_INT64) return (hop){sw_f64_to_i64, to};
  if (to == SW_UINT64) return (hop){sw_f64_to_u64, to};
  if (to == SW_COMPLEX128) return (hop){sw_f64_to_c128, to};
  if (sw_is_half(to)) return (hop){to == SW_FLOAT16 ? sw_f64_to_f16 : sw_f64_to_bf16, to};
  return (hop){sw_f64_to_f32, SW_FLOAT32};
}

static hop hop_from_complex(sw_dtype from, sw_dtype to) {
  if (from == SW_COMPLEX64) {
    if (to == SW_BOOL || to == SW_COMPLEX128) return (hop){sw_c64_to_c128, SW_COMPLEX128};
    return (hop){sw_low_32_of_64, SW_FLOAT32};
  }
  if (to == SW_BOOL) return (hop){sw_c128_to_bool, to};
  if (to == SW_COMPLEX64) return (hop){sw_c128_to_c64, to};
  return (hop){sw_low_64_of_128, SW_FLOAT64};
}

static hop next_hop(sw_dtype from, sw_dtype to) {
  switch (from) {
    case SW_BOOL: return hop_from_bool(to);
    case SW_INT8:
    case SW_UINT8: return hop_from_8_bit_integer(from, to);
    case SW_INT16:
    case SW_UINT16: return hop_from_16_bit_integer(from, to);
    case SW_INT32:
    case SW_UINT32: return hop_from_32_bit_integer(from, to);
    case SW_INT64:
    case SW_UINT64: return hop_from_64_bit_integer(from, to);
    case SW_FLOAT16:
    case SW_BFLOAT16: return hop_from_half(from, to);
    case SW_FLOAT32: return hop_from_float32(to);
    case SW_FLOAT64: return hop_from_float64(to);
    default: return hop_from_complex(from, to);
  }
}

void sw_plan_cast(sw_cast_chain *chain, sw_dtype to, sw_dtype from) {
  chain->out_size = (size_t)sw_item_size(to);
  chain->in_size = (size_t)sw_item_size(from);
  chain->count = 0;
  while (!same_bits(from, to) || (from == SW_BOOL && chain->count == 0)) {
    hop next = next_hop(from, to);
    chain->steps[chain->count++] = next.convert;
    from = next.result;
  }
}

// `count` is whole batches, and at most BLOCK_LENGTH if there are several steps.
SW_TEMPLATE void run_steps(const sw_cast_chain *chain, char *out, const char *in, size_t count) {
  _Alignas(SW_VECTOR_BYTES) char between[2][BLOCK_LENGTH * SW_MAX_ITEM_SIZE];
  int last = chain->count - 1;
  for (int i = 0; i < last; i++) {
    chain->steps[i](between[i & 1], in, count);
    in = between[i & 1];
  }
  chain->steps[last](out, in, count);
}

static void run_padded(const sw_cast_chain *chain, char *out, const char *in, size_t count) {
  char padded_in[SW_CONVERT_BATCH * SW_MAX_ITEM_SIZE];
  char padded_out[SW_CONVERT_BATCH * SW_MAX_ITEM_SIZE];
  for (size_t i = 0; i < chain->in_size; i++) {
    sw_store(sw_opaque(padded_in + i * SW_CONVERT_BATCH), (sw_vector){0});
  }
  sw_move_run(padded_in, in, count * chain->in_size);
  run_steps(chain, padded_out, padded_in, SW_CONVERT_BATCH);
  sw_move_run(out, padded_out, count * chain->out_size);
}

void sw_run_cast(const sw_cast_chain *chain, void *out, const void *in, size_t count) {
  if (chain->count == 0) {
    sw_move_run(out, in, count * chain->out_size);
  } else if (count < SW_CONVERT_BATCH) {
    run_padded(chain, out, in, count);
  } else {
    size_t limit = chain->count == 1 ? SW_LONGEST_CALL : BLOCK_LENGTH;
    for (size_t start = 0, length; start < count; start += length) {
      // The last batch moves back to overlap the one before it.
      if (count - start < SW_CONVERT_BATCH) start = count - SW_CONVERT_BATCH;
      length = (count - start < limit ? count - start : limit) & -(size_t)SW_CONVERT_BATCH;
      run_steps(chain, (char *)out + start * chain->out_size,
                (const char *)in + start * chain->in_size, length);
    }
  }
}

void sw_engine_cast(void *out, sw_dtype to, const void *in, sw_dtype from, size_t count) {
  sw_cast_chain chain;
  sw_plan_cast(&chain, to, from);
  sw_run_cast(&chain, out, in, count);
}
