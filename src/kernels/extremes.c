// The greatest and least elements, where they stand, and the same for truth values: any and all.
#include "kernels/reduce.h"

#define EXTREME_FOLDS(T, dtype, lowest, highest)                            \
  FOLD_KERNELS(max, T, lowest)                                              \
  FOLD_KERNELS(min, T, highest)                                             \
  static const sw_fold max_of_##T = {FOLD(max, T), (dtype), (dtype), NULL}; \
  static const sw_fold min_of_##T = {FOLD(min, T), (dtype), (dtype), NULL};

EXTREME_FOLDS(u8, SW_UINT8, 0, UINT8_MAX)
EXTREME_FOLDS(i32, SW_INT32, INT32_MIN, INT32_MAX)
EXTREME_FOLDS(i64, SW_INT64, INT64_MIN, INT64_MAX)
EXTREME_FOLDS(u64, SW_UINT64, 0, UINT64_MAX)
EXTREME_FOLDS(f32, SW_FLOAT32, -INFINITY, INFINITY)
EXTREME_FOLDS(f64, SW_FLOAT64, -INFINITY, INFINITY)

// Bool folds as bytes, but in tiles of bool, so that casting to them tests for zero.
static const sw_fold max_of_bool = {FOLD(max, u8), SW_BOOL, SW_BOOL, NULL};
static const sw_fold min_of_bool = {FOLD(min, u8), SW_BOOL, SW_BOOL, NULL};

// Defines op_for, which gives each dtype the fold of a type that holds all its values.
#define FOLD_BY_DTYPE(op)                                                                       \
  static const sw_fold *op##_for(sw_dtype input) {                                              \
    static const sw_fold *const folds[SW_DTYPE_COUNT] = {                                       \
        [SW_BOOL] = &op##_of_bool,   [SW_INT8] = &op##_of_i32,     [SW_UINT8] = &op##_of_u8,    \
        [SW_INT16] = &op##_of_i32,   [SW_UINT16] = &op##_of_i32,   [SW_INT32] = &op##_of_i32,   \
        [SW_UINT32] = &op##_of_i64,  [SW_INT64] = &op##_of_i64,    [SW_UINT64] = &op##_of_u64,  \
        [SW_FLOAT16] = &op##_of_f32, [SW_BFLOAT16] = &op##_of_f32, [SW_FLOAT32] = &op##_of_f32, \
        [SW_FLOAT64] = &op##_of_f64};                                                           \
    return folds[input];                                                                        \
  }
FOLD_BY_DTYPE(max)
FOLD_BY_DTYPE(min)

static const sw_fold *argmax_for(sw_dtype input) {
  return input == SW_BOOL ? NULL : max_for(input);
}
static const sw_fold *argmin_for(sw_dtype input) {
  return input == SW_BOOL ? NULL : min_for(input);
}
static const sw_fold *any_for(sw_dtype input) { return (void)input, &max_of_bool; }
static const sw_fold *all_for(sw_dtype input) { return (void)input, &min_of_bool; }

// ---- Finding an extreme again ----

// The index of the first element of a line that is `*wanted` or NaN; `length` if there is none.
typedef size_t finder(const void *line, ptrdiff_t stride, size_t length, const void *wanted);

#define FINDER(T)                                                                                 \
  static size_t find_##T(const void *line, ptrdiff_t stride, size_t length, const void *wanted) { \
    T y = *(const T *)wanted;                                                                     \
    size_t i = 0;                                                                                 \
    for (; stride == 1 && i + LANES(T) <= length; i += LANES(T)) {                                \
      T##_vec x = load_##T((const T *)line + i);                                                  \
      if (ANY_LANE((x == y) | (x != x))) break;                                                   \
    }                                                                                             \
    for (; i < length; i++) {                                                                     \
      T x = ((const T *)line)[(ptrdiff_t)i * stride];                                             \
      if (x == y || x != x) break;                                                                \
    }                                                                                             \
    return i;                                                                                     \
  }
// NOLINTBEGIN(misc-redundant-expression): only NaN differs from itself
FINDER(u8)
FINDER(u32)
FINDER(u64)
FINDER(f32)
FINDER(f64)
// NOLINTEND(misc-redundant-expression)

static finder *const finders[SW_DTYPE_COUNT] = {
    [SW_UINT8] = find_u8,   [SW_INT32] = find_u32,   [SW_INT64] = find_u64,
    [SW_UINT64] = find_u64, [SW_FLOAT32] = find_f32, [SW_FLOAT64] = find_f64,
};

// A second pass over the group, for the lowest position at which each line holds its extreme.
static void find_positions(sw_folded_group *group) {
  sw_tiling *tiling = group->tiling;
  finder *find = finders[tiling->dtype];
  ptrdiff_t size = sw_item_size(tiling->dtype);
  const char *extremes = (const char *)group->values;
  i64 *positions = group->spare->i64;
  for (size_t line = 0; line < group->lines; line++) positions[line] = INT64_MAX;
  do {
    sw_tile tile = sw_tiling_read(tiling, SW_FROM);
    ptrdiff_t line_stride = tile.lines_are_rows ? tile.row_stride : 1;
    ptrdiff_t element_stride = tile.lines_are_rows ? 1 : tile.row_stride;
    i64 lowest = sw_tiling_position(tiling, 0);
    for (ptrdiff_t line = 0; line < (ptrdiff_t)group->lines; line++) {
      if (positions[line] < lowest) continue;
      size_t index = find(tile.data + line * line_stride * size, element_stride, tiling->length,
                          extremes + line * size);
      if (index == tiling->length) continue;
      positions[line] = sw_smaller(positions[line], sw_tiling_position(tiling, index));
    }
  } while (sw_tiling_next_tile(tiling));
  group->values = group->spare;
  group->dtype = SW_INT64;
}

// ---- The reductions ----

static sw_dtype same_dtype(sw_dtype input) { return input; }
static sw_dtype index_dtype(sw_dtype input) { return (void)input, SW_INT64; }
static sw_dtype truth_dtype(sw_dtype input) { return (void)input, SW_BOOL; }

const sw_reduction sw_reduction_amax = {max_for, NULL, same_dtype, .needs_elements = true};
const sw_reduction sw_reduction_amin = {min_for, NULL, same_dtype, .needs_elements = true};
const sw_reduction sw_reduction_argmax = {argmax_for, find_positions, index_dtype,
                                          .needs_elements = true, .needs_positions = true};
const sw_reduction sw_reduction_argmin = {argmin_for, find_positions, index_dtype,
                                          .needs_elements = true, .needs_positions = true};
const sw_reduction sw_reduction_any = {any_for, .result_dtype = truth_dtype};
const sw_reduction sw_reduction_all = {all_for, .result_dtype = truth_dtype};
