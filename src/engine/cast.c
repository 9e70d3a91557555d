// Chains a cast from single steps, by way of int32, float32, int64 and float64. Every step before
// the last is exact or rounds to odd, so the chain rounds once.
#include "engine/cast.h"

#include "engine/convert.h"
#include "engine/move.h"

enum { BLOCK_LENGTH = 256, MAX_HOPS = 4 };

typedef struct {
  sw_converter *convert;
  sw_dtype result;
} hop;

// Whether the bytes of one dtype already are the cast to the other.
static bool same_bits(sw_dtype from, sw_dtype to) {
  return from == to || (sw_category_of(from) == SW_INTEGER && sw_category_of(to) == SW_INTEGER &&
                        sw_item_size(from) == sw_item_size(to));
}

static hop hop_from_32_bit_integer(sw_dtype from, sw_dtype to) {
  if (to == SW_BOOL) return (hop){sw_32_to_bool, to};
  if (to <= SW_UINT8) return (hop){sw_low_8_of_32, to};
  if (to <= SW_UINT16) return (hop){sw_low_16_of_32, to};
  if (from == SW_UINT32) return (hop){sw_u32_to_i64, SW_INT64};
  if (to <= SW_UINT64) return (hop){sw_i32_to_i64, SW_INT64};
  if (sw_real_dtype(to) == SW_FLOAT32) return (hop){sw_i32_to_f32, SW_FLOAT32};
  return (hop){sw_i32_to_f64, SW_FLOAT64};
}

static hop hop_from_64_bit_integer(sw_dtype from, sw_dtype to) {
  bool is_signed = from == SW_INT64;
  if (to == SW_BOOL) return (hop){sw_64_to_bool, to};
  if (to <= SW_UINT32) return (hop){sw_low_32_of_64, SW_INT32};
  if (sw_is_half(to)) return (hop){is_signed ? sw_i64_to_odd_f64 : sw_u64_to_odd_f64, SW_FLOAT64};
  if (sw_real_dtype(to) == SW_FLOAT32) {
    return (hop){is_signed ? sw_i64_to_f32 : sw_u64_to_f32, SW_FLOAT32};
  }
  return (hop){is_signed ? sw_i64_to_f64 : sw_u64_to_f64, SW_FLOAT64};
}

static hop hop_from_float32(sw_dtype to) {
  if (to == SW_BOOL) return (hop){sw_f32_to_bool, to};
  if (to <= SW_INT32) return (hop){sw_f32_to_i32, SW_INT32};
  if (to == SW_FLOAT16) return (hop){sw_f32_to_f16, to};
  if (to == SW_BFLOAT16) return (hop){sw_f32_to_bf16, to};
  if (to == SW_COMPLEX64) return (hop){sw_u32_to_i64, to};  // zero bits are an imaginary part of 0
  return (hop){sw_f32_to_f64, SW_FLOAT64};
}

static hop hop_from_float64(sw_dtype to) {
  if (to == SW_BOOL) return (hop){sw_f64_to_bool, to};
  if (to <= SW_INT32) return (hop){sw_f64_to_i32, SW_INT32};
  if (to == SW_UINT32) return (hop){sw_f64_to_u32, to};
  if (to == SW_INT64) return (hop){sw_f64_to_i64, to};
  if (to == SW_UINT64) return (hop){sw_f64_to_u64, to};
  if (to == SW_COMPLEX128) return (hop){sw_f64_to_c128, to};
  return (hop){sw_is_half(to) ? sw_f64_to_odd_f32 : sw_f64_to_f32, SW_FLOAT32};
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
  bool via_float32 = sw_compute_dtype(to) == SW_FLOAT32;
  if (from == SW_BOOL) return (hop){sw_8_to_bool, to == SW_BOOL ? to : SW_UINT8};
  if (from <= SW_UINT8 && to == SW_BOOL) return (hop){sw_8_to_bool, to};
  switch (from) {
    case SW_INT8: return (hop){sw_i8_to_i32, SW_INT32};
    case SW_UINT8:
      return via_float32 ? (hop){sw_u8_to_f32, SW_FLOAT32} : (hop){sw_u8_to_i32, SW_INT32};
    case SW_INT16:
      return via_float32 ? (hop){sw_i16_to_f32, SW_FLOAT32} : (hop){sw_i16_to_i32, SW_INT32};
    case SW_UINT16: return (hop){sw_u16_to_i32, SW_INT32};
    case SW_INT32:
    case SW_UINT32: return hop_from_32_bit_integer(from, to);
    case SW_INT64:
    case SW_UINT64: return hop_from_64_bit_integer(from, to);
    case SW_FLOAT16: return (hop){sw_f16_to_f32, SW_FLOAT32};
    case SW_BFLOAT16: return (hop){sw_bf16_to_f32, SW_FLOAT32};
    case SW_FLOAT32: return hop_from_float32(to);
    case SW_FLOAT64: return hop_from_float64(to);
    default: return hop_from_complex(from, to);
  }
}

typedef struct {
  sw_converter *steps[MAX_HOPS];
  int count;
} chain;

static void run_chain(const chain *chain, char *out, const char *in, size_t count) {
  _Alignas(SW_VECTOR_BYTES) char between[2][BLOCK_LENGTH * SW_MAX_ITEM_SIZE];
  for (int i = 0; i < chain->count; i++) {
    char *result = i == chain->count - 1 ? out : between[i % 2];
    chain->steps[i](result, in, count);
    in = result;
  }
}

void sw_engine_cast(void *out, sw_dtype to, const void *in, sw_dtype from, size_t count) {
  size_t out_size = (size_t)sw_item_size(to);
  size_t in_size = (size_t)sw_item_size(from);
  if (from != SW_BOOL && same_bits(from, to)) {
    sw_move_run(out, in, count * out_size);
    return;
  }
  chain chain = {.count = 0};
  do {
    hop next = next_hop(from, to);
    chain.steps[chain.count++] = next.convert;
    from = next.result;
  } while (!same_bits(from, to));

  size_t whole = count - count % SW_CONVERT_BATCH;
  size_t limit = chain.count == 1 ? whole : BLOCK_LENGTH;
  for (size_t start = 0; start < whole; start += limit) {
    run_chain(&chain, (char *)out + start * out_size, (const char *)in + start * in_size,
              whole - start < limit ? whole - start : limit);
  }
  if (whole == count) return;
  char padded_in[SW_CONVERT_BATCH * SW_MAX_ITEM_SIZE];
  char padded_out[SW_CONVERT_BATCH * SW_MAX_ITEM_SIZE];
  sw_move_run(padded_in, (const char *)in + whole * in_size, (count - whole) * in_size);
  run_chain(&chain, padded_out, padded_in, SW_CONVERT_BATCH);
  sw_move_run((char *)out + whole * out_size, padded_out, (count - whole) * out_size);
}
