// Sorting and searching compare keys, not elements: unsigned integers that stand in the order of
// the values. So one kernel serves every dtype and both directions, and NaN needs no case of its
// own.
#ifndef SW_KERNELS_SORT_KEYS_H
#define SW_KERNELS_SORT_KEYS_H

#include "base/dtype.h"

// How many keys a kernel makes at a time.
enum { SW_KEY_BLOCK = 256 };

typedef struct {
  sw_dtype compared_as;  // float64, int64 or uint64
  bool descending;
} sw_key_order;

// The rising order of a dtype that is not complex.
static inline sw_key_order sw_order_of(sw_dtype dtype) {
  sw_dtype wide = sw_total_dtype(dtype);
  return (sw_key_order){sw_is_inexact(wide) ? SW_FLOAT64 : wide, false};
}

// The keys of a dense run of at most SW_KEY_BLOCK elements. -0 and 0 have the same key. So has
// every NaN, which counts as greater than infinity.
void sw_make_keys(uint64_t keys[SW_KEY_BLOCK], const void *elements, sw_dtype dtype, size_t count,
                  sw_key_order order);

#endif
