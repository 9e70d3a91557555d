#include "kernels/fold.h"

// A float sum loses bits with every addition to a growing value, so no chain of them is long. A row
// is summed in stretches of this many vectors, four at a time...
enum { STRETCH_VECTORS = 64 };
// ...and partial sums are carried into the totals once they hold this many elements.
enum { CARRY_DEPTH = 32 };

typedef void (*fold_kernel)(void *partials, const sw_block *block);

struct sw_folder {
  sw_dtype block_dtype, result_dtype;
  fold_kernel fold_rows, fold_columns;
  void (*carry)(sw_fold *fold);  // NULL if the partials are the results
  void (*fill_with_identity)(void *partials, size_t lines);
};

// Moves the upper half of the low 2 * `bytes` bytes to the bottom.
SW_TEMPLATE u64_vec upper_half(u64_vec x, size_t bytes) {
  return bytes == 8 ? __builtin_shufflevector(x, x, 1, 0) : x >> (8 * bytes);
}

// Defines the kernels of one fold. With `fours`, they take four vectors per step where they can.
// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define FOLD_KERNELS(op, T, identity, fours)                                                       \
  SW_TEMPLATE T##_vec op##_of_four_##T(const T *x, ptrdiff_t stride) {                             \
    return op##_##T(op##_##T(load_##T(x), load_##T(x + stride)),                                   \
                    op##_##T(load_##T(x + 2 * stride), load_##T(x + 3 * stride)));                 \
  }                                                                                                \
  static void op##_rows_##T(void *partials, const sw_block *block) {                               \
    size_t width = block->width;                                                                   \
    SW_ROLLED for (size_t row = 0; row < block->rows; row++) {                                     \
      const T *x = (const T *)block->data + (ptrdiff_t)row * block->row_stride;                    \
      T##_vec all = splat_##T(identity);                                                           \
      size_t i = 0;                                                                                \
      SW_ROLLED while ((fours) && i + 4 * LANES(T) <= width) {                                     \
        size_t end =                                                                               \
            i + STRETCH_VECTORS * LANES(T) < width ? i + STRETCH_VECTORS * LANES(T) : width;       \
        T##_vec stretch = splat_##T(identity);                                                     \
        SW_ROLLED for (; i + 4 * LANES(T) <= end; i += 4 * LANES(T)) {                             \
          stretch = op##_##T(stretch, op##_of_four_##T(x + i, LANES(T)));                          \
        }                                                                                          \
        all = op##_##T(all, stretch);                                                              \
      }                                                                                            \
      SW_ROLLED for (; i + LANES(T) <= width; i += LANES(T)) all = op##_##T(all, load_##T(x + i)); \
      SW_UNROLLED for (size_t bytes = 8; bytes >= sizeof(T); bytes /= 2) {                         \
        all = op##_##T(all, (T##_vec)upper_half((u64_vec)all, bytes));                             \
      }                                                                                            \
      SW_ROLLED for (; i < width; i++) all = op##_##T(all, splat_##T(x[i]));                       \
      T *partial = (T *)partials + row;                                                            \
      *partial = op##_##T(all, splat_##T(*partial))[0];                                            \
    }                                                                                              \
  }                                                                                                \
  static void op##_columns_##T(void *partials, const sw_block *block) {                            \
    T *all = partials;                                                                             \
    const T *first = (const T *)block->data;                                                       \
    ptrdiff_t stride = block->row_stride;                                                          \
    size_t rows = block->rows;                                                                     \
    size_t width = block->width;                                                                   \
    size_t whole = width / LANES(T) * LANES(T);                                                    \
    size_t row = 0;                                                                                \
    SW_ROLLED for (; (fours) && row + 4 <= rows; row += 4) {                                       \
      const T *x = first + (ptrdiff_t)row * stride;                                                \
      SW_ROLLED for (size_t i = 0; i < whole; i += LANES(T)) {                                     \
        store_##T(all + i, op##_##T(load_##T(all + i), op##_of_four_##T(x + i, stride)));          \
      }                                                                                            \
    }                                                                                              \
    SW_ROLLED for (; row < rows; row++) {                                                          \
      const T *x = first + (ptrdiff_t)row * stride;                                                \
      SW_ROLLED for (size_t i = 0; i < whole; i += LANES(T)) {                                     \
        store_##T(all + i, op##_##T(load_##T(all + i), load_##T(x + i)));                          \
      }                                                                                            \
    }                                                                                              \
    SW_ROLLED for (size_t i = whole; i < width; i++) {                                             \
      const T *x = first + i;                                                                      \
      SW_ROLLED for (row = 0; row < rows; row++) {                                                 \
        all[i] = op##_##T(splat_##T(all[i]), splat_##T(x[(ptrdiff_t)row * stride]))[0];            \
      }                                                                                            \
    }                                                                                              \
  }                                                                                                \
  static void op##_identity_##T(void *partials, size_t lines) {                                    \
    SW_ROLLED for (size_t i = 0; i < lines; i += LANES(T)) {                                       \
      store_##T((T *)partials + i, splat_##T(identity));                                           \
    }                                                                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

#define SUM(T) \
  SW_TEMPLATE T##_vec sum_##T(T##_vec x, T##_vec y) { return x + y; }
#define PRODUCT(T) \
  SW_TEMPLATE T##_vec product_##T(T##_vec x, T##_vec y) { return x * y; }
SUM(u32)
SUM(u64)
SUM(f32)
SUM(f64)
PRODUCT(u64)
PRODUCT(f64)

// A block's worth of 16-bit integers cannot overflow 32 bits.
static void carry_i32(sw_fold *fold) {
  SW_ROLLED
  for (size_t i = 0; i < fold->lines; i++) {
    fold->totals.u64[i] += (u64)fold->partials.i32[i];
    fold->partials.i32[i] = 0;
  }
}

static void carry_f32(sw_fold *fold) {
  SW_ROLLED
  for (size_t i = 0; i < fold->lines; i += LANES(f32)) {
    f32_vec x = load_f32(fold->partials.f32 + i);
    f64 *total = fold->totals.f64 + i;
    store_f64(total, load_f64(total) + widen_low(x));
    store_f64(total + 2, load_f64(total + 2) + widen_high(x));
    store_f32(fold->partials.f32 + i, splat_f32(0));
  }
}

// Nothing is wider than a double, so what the total rounds away stays in the partial, as in Kahan's
// summation.
static void carry_f64(sw_fold *fold) {
  SW_ROLLED
  for (size_t i = 0; i < fold->lines; i += LANES(f64)) {
    f64_vec partial = load_f64(fold->partials.f64 + i);
    f64_vec before = load_f64(fold->totals.f64 + i);
    f64_vec after = before + partial;
    f64_vec lost = partial - (after - before);
    store_f64(fold->totals.f64 + i, after);
    store_f64(fold->partials.f64 + i,
              select_f64(abs_f64(lost) < (f64)INFINITY, lost, splat_f64(0)));
  }
}

#define FOLDER(op, T, identity, fours, block_dtype, result_dtype, carry)                   \
  FOLD_KERNELS(op, T, identity, fours)                                                     \
  static const sw_folder op##_folder_##T = {block_dtype,      result_dtype, op##_rows_##T, \
                                            op##_columns_##T, carry,        op##_identity_##T};
#define EXTREME_FOLDERS(T, dtype, lowest, highest, fours) \
  FOLDER(max, T, lowest, fours, dtype, dtype, NULL)       \
  FOLDER(min, T, highest, fours, dtype, dtype, NULL)

FOLDER(sum, u32, 0, false, SW_INT32, SW_INT64, carry_i32)
FOLDER(sum, u64, 0, false, SW_INT64, SW_INT64, NULL)
FOLDER(sum, f32, 0, true, SW_FLOAT32, SW_FLOAT64, carry_f32)
FOLDER(sum, f64, 0, true, SW_FLOAT64, SW_FLOAT64, carry_f64)
FOLDER(product, u64, 1, false, SW_INT64, SW_INT64, NULL)
FOLDER(product, f64, 1, false, SW_FLOAT64, SW_FLOAT64, NULL)
EXTREME_FOLDERS(u8, SW_UINT8, 0, UINT8_MAX, false)
EXTREME_FOLDERS(i32, SW_INT32, INT32_MIN, INT32_MAX, false)
EXTREME_FOLDERS(i64, SW_INT64, INT64_MIN, INT64_MAX, false)
EXTREME_FOLDERS(u64, SW_UINT64, 0, UINT64_MAX, false)
EXTREME_FOLDERS(f32, SW_FLOAT32, -INFINITY, INFINITY, true)
EXTREME_FOLDERS(f64, SW_FLOAT64, -INFINITY, INFINITY, false)

// Bool folds as bytes, but in blocks of bool, so that casting to them tests for zero.
static const sw_folder any_folder = {SW_BOOL,        SW_BOOL, max_rows_u8,
                                     max_columns_u8, NULL,    max_identity_u8};
static const sw_folder all_folder = {SW_BOOL,        SW_BOOL, min_rows_u8,
                                     min_columns_u8, NULL,    min_identity_u8};

const sw_folder *sw_folder_for(sw_fold_op op, sw_dtype dtype) {
  bool is_float = sw_is_inexact(dtype);
  if (op == SW_FOLD_PRODUCT) return is_float ? &product_folder_f64 : &product_folder_u64;
  if (op == SW_FOLD_SUM) {
    if (is_float) return dtype == SW_FLOAT64 ? &sum_folder_f64 : &sum_folder_f32;
    return sw_item_size(dtype) <= 2 ? &sum_folder_u32 : &sum_folder_u64;
  }
  bool is_max = op == SW_FOLD_MAX;
  switch (dtype) {
    case SW_BOOL: return is_max ? &any_folder : &all_folder;
    case SW_UINT8: return is_max ? &max_folder_u8 : &min_folder_u8;
    case SW_UINT32:
    case SW_INT64: return is_max ? &max_folder_i64 : &min_folder_i64;
    case SW_UINT64: return is_max ? &max_folder_u64 : &min_folder_u64;
    case SW_FLOAT16:
    case SW_BFLOAT16:
    case SW_FLOAT32: return is_max ? &max_folder_f32 : &min_folder_f32;
    case SW_FLOAT64: return is_max ? &max_folder_f64 : &min_folder_f64;
    default: return is_max ? &max_folder_i32 : &min_folder_i32;
  }
}

sw_dtype sw_folder_block_dtype(const sw_folder *folder) { return folder->block_dtype; }
sw_dtype sw_folder_result_dtype(const sw_folder *folder) { return folder->result_dtype; }

void sw_fold_begin(sw_fold *fold, const sw_folder *folder, size_t lines) {
  fold->folder = folder;
  fold->lines = lines;
  fold->uncarried_depth = 0;
  folder->fill_with_identity(&fold->partials, lines);
  if (folder->carry) sum_identity_u64(&fold->totals, (lines + 3) / 4 * 4);
}

static void fold_piece(sw_fold *fold, fold_kernel kernel, const sw_block *piece, size_t depth) {
  if (fold->uncarried_depth >= CARRY_DEPTH) {
    if (fold->folder->carry) fold->folder->carry(fold);
    fold->uncarried_depth = 0;
  }
  kernel(&fold->partials, piece);
  fold->uncarried_depth += depth;
}

void sw_fold_block(sw_fold *fold, const sw_block *block) {
  const sw_folder *folder = fold->folder;
  if (block->lines_are_rows) {
    fold_piece(fold, folder->fold_rows, block, block->width);
    return;
  }
  sw_block piece = *block;
  SW_ROLLED
  for (size_t row = 0; row < block->rows; row += piece.rows) {
    piece.data =
        block->data + (ptrdiff_t)row * block->row_stride * sw_item_size(folder->block_dtype);
    piece.rows = block->rows - row < CARRY_DEPTH ? block->rows - row : CARRY_DEPTH;
    fold_piece(fold, folder->fold_columns, &piece, piece.rows);
  }
}

sw_line_values *sw_fold_end(sw_fold *fold) {
  if (!fold->folder->carry) return &fold->partials;
  fold->folder->carry(fold);
  return &fold->totals;
}
