#include "kernels/sort_keys.h"

#include "engine/cast.h"
#include "kernels/lanes.h"

static const u64 SIGN_BIT = (u64)1 << 63;
static const u64 NAN_BITS = (u64)0x7FF8 << 48;

// The bits of a float's magnitude rise with it. Negating them, where flipping them is usual, keeps
// the low bits of a narrow float 0, so that a radix sort can skip those.
SW_TEMPLATE u64_vec as_signed_integer(f64_vec x) {
  u64_vec magnitude = select_u64((u64_mask)is_nan_f64(x), splat_u64(NAN_BITS), (u64_vec)abs_f64(x));
  u64_vec negative = (u64_vec)(x < 0);
  return (magnitude ^ negative) - negative;
}

void sw_make_keys(uint64_t keys[SW_KEY_BLOCK], const void *elements, sw_dtype dtype, size_t count,
                  sw_key_order order) {
  if (count % LANES(u64)) keys[count] = 0;
  sw_engine_cast(keys, order.compared_as, elements, dtype, count);
  u64 flips = (order.compared_as == SW_UINT64 ? 0 : SIGN_BIT) ^ (order.descending ? UINT64_MAX : 0);
  bool floating = order.compared_as == SW_FLOAT64;
  for (size_t i = 0; i < count; i += LANES(u64)) {
    u64_vec key = load_u64(keys + i);
    store_u64(keys + i, (floating ? as_signed_integer((f64_vec)key) : key) ^ flips);
  }
}
