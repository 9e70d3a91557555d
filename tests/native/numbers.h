// The elements of an operand as numbers: reals as double, and integers as their 64 wrapped bits.
#ifndef SW_TESTS_NUMBERS_H
#define SW_TESTS_NUMBERS_H

#include <math.h>

#include "engine/cast.h"
#include "operand.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define RANDOM_ITEM(array) (array)[random_below(COUNT_OF(array))]

static inline uint64_t random_bits(void) {
  uint64_t bits = 0;
  for (int i = 0; i < 4; i++) bits = bits << 16 | random_below(1U << 16);
  return bits;
}

static inline double random_between(double low, double high) {
  return low + (high - low) * ((double)(random_bits() >> 11) * 0x1p-53);
}

static inline double read_real(const void *from, sw_dtype dtype) {
  double value;
  sw_engine_cast(&value, SW_FLOAT64, from, dtype, 1);
  return value;
}

static inline uint64_t read_integer(const void *from, sw_dtype dtype) {
  uint64_t value;
  sw_engine_cast(&value, SW_UINT64, from, dtype, 1);
  return value;
}

static inline void write_real(void *to, sw_dtype dtype, double value) {
  sw_engine_cast(to, dtype, &value, SW_FLOAT64, 1);
}

static inline double rounded_to(sw_dtype dtype, double value) {
  double item[2];
  write_real(item, dtype, value);
  return read_real(item, dtype);
}

static inline uint64_t wrapped_to(sw_dtype dtype, uint64_t value) {
  uint64_t item;
  sw_engine_cast(&item, dtype, &value, SW_UINT64, 1);
  return read_integer(&item, dtype);
}

static inline bool same_real(double a, double b) { return a == b || (isnan(a) && isnan(b)); }

static inline sw_layout row_major(int ndim, const int64_t *shape) {
  return dense_like(strided((sw_ints){shape, ndim}, (sw_ints){shape, ndim}));
}

static inline operand dense_operand(sw_dtype dtype, int ndim, const int64_t *shape) {
  return new_operand(dtype, row_major(ndim, shape), 0);
}

// Dense half the time. Otherwise any view, with garbage for the strides of size-1 dims.
static inline operand strided_operand(sw_dtype dtype, int ndim, const int64_t *shape) {
  if (random_below(2)) return dense_operand(dtype, ndim, shape);
  operand x = new_operand(dtype, random_strides(row_major(ndim, shape), true), 0);
  for (int d = 0; d < ndim; d++) {
    if (shape[d] == 1) x.layout.strides[d] = INT64_MIN;
  }
  return x;
}

// Sizes on both sides of the kernels' vector, tile and group edges, for at most `limit` elements.
static inline void random_edge_shape(int64_t *shape, int ndim, int64_t limit) {
  static const int64_t sizes[] = {1,  1,  2,  2,  3,  3,   4,    5,    7,   15,
                                  16, 17, 33, 64, 70, 300, 1024, 1030, 8200};
  int64_t count;
  do {
    count = 1;
    for (int d = 0; d < ndim; d++) {
      shape[d] = RANDOM_ITEM(sizes);
      if (count <= limit) count *= shape[d];
    }
  } while (count > limit);
}

static inline int64_t numel(const operand *x) { return sw_layout_numel(&x->layout); }

// How many elements the block has room for.
static inline int64_t capacity(const operand *x) {
  return (int64_t)(x->bytes - TRAILING_GUARD) / sw_item_size(x->dtype);
}

static inline char *stored_item(const operand *x, int64_t position) {
  return x->block + position * sw_item_size(x->dtype);
}

// The element at `index`, counted row-major.
static inline char *item_at(const operand *x, int64_t index) {
  int64_t position = 0;
  for (int d = x->layout.ndim - 1; index > 0; d--) {
    CHECK(d >= 0 && x->layout.shape[d] > 0);
    position += index % x->layout.shape[d] * x->layout.strides[d];
    index /= x->layout.shape[d];
  }
  return stored_item(x, position) + x->origin;
}

static inline double real_at(const operand *x, int64_t index) {
  return read_real(item_at(x, index), x->dtype);
}

static inline uint64_t integer_at(const operand *x, int64_t index) {
  return read_integer(item_at(x, index), x->dtype);
}

// Integers get any bits. Floats get whole numbers within `bound` of 0, whose sums are exact in any
// order.
static inline void fill_randomly(const operand *x, int bound) {
  sw_dtype dtype = sw_real_dtype(x->dtype);
  size_t size = (size_t)sw_item_size(dtype);
  for (char *at = x->block; at < stored_item(x, capacity(x)); at += size) {
    if (sw_is_inexact(dtype)) {
      write_real(at, dtype, (int)random_below(2 * (uint32_t)bound + 1) - bound);
    } else {
      uint64_t bits = dtype == SW_BOOL && random_below(2) ? 0 : random_bits();
      memcpy(at, &bits, size);
    }
  }
}

#endif
