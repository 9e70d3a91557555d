// A fold combines the elements of a line into one value, starting from an identity. Its operation
// is associative and commutative, since elements are combined in whatever order suits the memory.
#ifndef SW_KERNELS_FOLD_H
#define SW_KERNELS_FOLD_H

#include "kernels/lanes.h"
#include "kernels/tiling.h"

// One value for each line of a group.
typedef union {
  i32 i32[SW_MAX_LINES];
  i64 i64[SW_MAX_LINES];
  u64 u64[SW_MAX_LINES];
  f32 f32[SW_MAX_LINES];
  f64 f64[SW_MAX_LINES];
} sw_line_values;

typedef struct sw_accumulators sw_accumulators;

typedef struct {
  void (*fill_with_identity)(void *partials, size_t lines);
  // Each folds a tile into the partials: one whose lines are its rows, or its columns.
  void (*fold_rows)(void *partials, const sw_tile *tile);
  void (*fold_columns)(void *partials, const sw_tile *tile);
  sw_dtype tile_dtype, result_dtype;
  // Optional. Moves the partials into wider totals, before they can overflow or lose bits.
  void (*carry)(sw_accumulators *accumulators);
} sw_fold;

// The state of a fold over one group of lines.
struct sw_accumulators {
  sw_line_values partials, totals;
  const sw_fold *fold;
  size_t lines;
  size_t uncarried;  // how many elements each partial has taken since the last carry
};

void sw_fold_begin(sw_accumulators *accumulators, const sw_fold *fold, size_t lines);
void sw_fold_tile(sw_accumulators *accumulators, const sw_tile *tile);
// The results, which lie inside `accumulators`.
sw_line_values *sw_fold_end(sw_accumulators *accumulators);

// All three, over the tiling's current group.
sw_line_values *sw_fold_group(sw_accumulators *accumulators, const sw_fold *fold,
                              sw_tiling *tiling);

// ---- Defining a fold ----

// A float sum loses bits with every addition to a growing value, so a row is folded in stretches of
// this many vectors.
enum { STRETCH_VECTORS = 64 };

// Moves the upper half of the low 2 * `bytes` bytes to the bottom.
SW_TEMPLATE u64_vec upper_half(u64_vec x, size_t bytes) {
  return bytes == 8 ? (u64_vec)SW_SHUFFLE(sw_u64x2, x, x, 1, 0) : x >> (8 * bytes);
}

// The first three fields of a sw_fold, once FOLD_KERNELS has defined them.
#define FOLD(op, T) op##_identity_##T, op##_rows_##T, op##_columns_##T

// Defines the kernels of a fold from `op_T`, a function of two vectors of T, and its identity.
// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define FOLD_KERNELS(op, T, identity)                                                             \
  static void op##_identity_##T(void *partials, size_t lines) {                                   \
    for (size_t i = 0; i < lines; i += LANES(T)) {                                                \
      store_##T((T *)partials + i, splat_##T(identity));                                          \
    }                                                                                             \
  }                                                                                               \
  SW_TEMPLATE T##_vec op##_of_four_##T(const T *x, ptrdiff_t stride) {                            \
    x = (const T *)sw_opaque((const char *)x);                                                    \
    return op##_##T(op##_##T(load_##T(x), load_##T(x + stride)),                                  \
                    op##_##T(load_##T(x + 2 * stride), load_##T(x + 3 * stride)));                \
  }                                                                                               \
  SW_TEMPLATE T##_vec op##_of_row_##T(const T *x, size_t count) {                                 \
    T##_vec all = splat_##T(identity);                                                            \
    size_t i = 0;                                                                                 \
    while (i + 4 * LANES(T) <= count) {                                                           \
      size_t end =                                                                                \
          count - i > STRETCH_VECTORS * LANES(T) ? i + STRETCH_VECTORS * LANES(T) : count;        \
      T##_vec stretch = splat_##T(identity);                                                      \
      for (; i + 4 * LANES(T) <= end; i += 4 * LANES(T)) {                                        \
        stretch = op##_##T(stretch, op##_of_four_##T(x + i, LANES(T)));                           \
      }                                                                                           \
      all = op##_##T(all, stretch);                                                               \
    }                                                                                             \
    for (; i + LANES(T) <= count; i += LANES(T)) all = op##_##T(all, load_##T(x + i));            \
    SW_UNROLLED for (size_t bytes = 8; bytes >= sizeof(T); bytes /= 2) {                          \
      all = op##_##T(all, (T##_vec)upper_half((u64_vec)all, bytes));                              \
    }                                                                                             \
    for (; i < count; i++) all = op##_##T(all, splat_##T(x[i]));                                  \
    return all;                                                                                   \
  }                                                                                               \
  static void op##_rows_##T(void *partials, const sw_tile *tile) {                                \
    for (size_t row = 0; row < tile->rows; row++) {                                               \
      const T *x = (const T *)tile->data + (ptrdiff_t)row * tile->row_stride;                     \
      T *partial = (T *)partials + row;                                                           \
      *partial = op##_##T(op##_of_row_##T(x, tile->columns), splat_##T(*partial))[0];             \
    }                                                                                             \
  }                                                                                               \
  static void op##_columns_##T(void *partials, const sw_tile *tile) {                             \
    T *all = partials;                                                                            \
    const T *first = (const T *)tile->data;                                                       \
    ptrdiff_t stride = tile->row_stride;                                                          \
    size_t rows = tile->rows;                                                                     \
    size_t columns = tile->columns;                                                               \
    size_t whole = columns / LANES(T) * LANES(T);                                                 \
    size_t row = 0;                                                                               \
    for (; row + 4 <= rows; row += 4) {                                                           \
      const T *x = first + (ptrdiff_t)row * stride;                                               \
      for (size_t i = 0; i < whole; i += LANES(T)) {                                              \
        store_##T(all + i, op##_##T(load_##T(all + i), op##_of_four_##T(x + i, stride)));         \
      }                                                                                           \
    }                                                                                             \
    for (; row < rows; row++) {                                                                   \
      const T *x = first + (ptrdiff_t)row * stride;                                               \
      for (size_t i = 0; i < whole; i += LANES(T)) {                                              \
        store_##T(all + i, op##_##T(load_##T(all + i), load_##T(x + i)));                         \
      }                                                                                           \
    }                                                                                             \
    for (size_t i = whole; i < columns; i++) {                                                    \
      for (row = 0; row < rows; row++) {                                                          \
        all[i] = op##_##T(splat_##T(all[i]), splat_##T((first + i)[(ptrdiff_t)row * stride]))[0]; \
      }                                                                                           \
    }                                                                                             \
  }
// NOLINTEND(bugprone-macro-parentheses)

#endif
