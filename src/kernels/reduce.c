#include "kernels/reduce.h"

#include "engine/cast.h"
#include "kernels/fold.h"

static sw_fold fold;

// ---- Finding an extreme again ----

// The position of the first element of a line that is `*wanted` or NaN; `depth` if there is none.
typedef size_t (*finder)(const void *line, ptrdiff_t stride, size_t depth, const void *wanted);

#define FINDER(T, matches)                                                                       \
  static size_t find_##T(const void *line, ptrdiff_t stride, size_t depth, const void *wanted) { \
    T y = *(const T *)wanted;                                                                    \
    size_t i = 0;                                                                                \
    SW_ROLLED for (; i < depth; i++) {                                                           \
      T x = ((const T *)line)[(ptrdiff_t)i * stride];                                            \
      if (matches) break;                                                                        \
    }                                                                                            \
    return i;                                                                                    \
  }
FINDER(u8, x == y)
FINDER(u32, x == y)
FINDER(u64, x == y)
FINDER(f32, x == y || isnan(x))
FINDER(f64, x == y || isnan(x))

static size_t find_bool(const void *line, ptrdiff_t stride, size_t depth, const void *wanted) {
  size_t i = 0;
  SW_ROLLED
  while (i < depth && !((const u8 *)line)[(ptrdiff_t)i * stride] != !*(const u8 *)wanted) i++;
  return i;
}

static const finder finders[SW_DTYPE_COUNT] = {
    [SW_BOOL] = find_bool,  [SW_UINT8] = find_u8,    [SW_INT32] = find_u32,   [SW_INT64] = find_u64,
    [SW_UINT64] = find_u64, [SW_FLOAT32] = find_f32, [SW_FLOAT64] = find_f64,
};

// A second pass over the group, for the lowest index at which each line holds its extreme.
static void find_extremes(sw_tiling *tiling, sw_span in, const void *extremes, i64 *indices) {
  ptrdiff_t size = sw_item_size(tiling->dtype);
  SW_ROLLED
  for (size_t line = 0; line < tiling->lines; line++) indices[line] = INT64_MAX;
  do {
    sw_block block = sw_tiling_read(tiling, in);
    ptrdiff_t line_stride = block.lines_are_rows ? block.row_stride : 1;
    ptrdiff_t depth_stride = block.lines_are_rows ? 1 : block.row_stride;
    SW_ROLLED
    for (ptrdiff_t line = 0; line < (ptrdiff_t)tiling->lines; line++) {
      if (indices[line] < tiling->depth_target) continue;
      size_t position = finders[tiling->dtype](block.data + line * line_stride * size, depth_stride,
                                               tiling->depth, (const char *)extremes + line * size);
      if (position == tiling->depth) continue;
      i64 index = sw_tiling_depth_target(tiling, position);
      if (index < indices[line]) indices[line] = index;
    }
  } while (sw_tiling_next_block(tiling));
}

// ---- Reducing ----

static const sw_fold_op fold_ops[] = {
    [SW_REDUCE_SUM] = SW_FOLD_SUM,      [SW_REDUCE_MEAN] = SW_FOLD_SUM,
    [SW_REDUCE_PROD] = SW_FOLD_PRODUCT, [SW_REDUCE_AMAX] = SW_FOLD_MAX,
    [SW_REDUCE_AMIN] = SW_FOLD_MIN,     [SW_REDUCE_ARGMAX] = SW_FOLD_MAX,
    [SW_REDUCE_ARGMIN] = SW_FOLD_MIN,   [SW_REDUCE_ANY] = SW_FOLD_MAX,
    [SW_REDUCE_ALL] = SW_FOLD_MIN,
};

static void fill_with_empty_result(sw_reduction reduction, sw_span out) {
  f64 value = reduction == SW_REDUCE_PROD || reduction == SW_REDUCE_ALL;
  if (reduction == SW_REDUCE_MEAN) value = NAN;
  sw_dtype dtype = sw_real_dtype(out.dtype);
  size_t bytes = (size_t)sw_layout_numel(out.layout) * (size_t)sw_item_size(out.dtype);
  SW_ROLLED
  for (size_t at = 0; at < bytes; at += (size_t)sw_item_size(dtype)) {
    sw_engine_cast(out.data + at, dtype, &value, SW_FLOAT64, 1);
  }
}

void sw_kernel_reduce(sw_reduction reduction, sw_span out, sw_span in, sw_dim_set dims) {
  if (sw_layout_numel(in.layout) == 0) {
    fill_with_empty_result(reduction, out);
    return;
  }
  bool wants_index = reduction == SW_REDUCE_ARGMAX || reduction == SW_REDUCE_ARGMIN;
  bool wants_truth = reduction == SW_REDUCE_ANY || reduction == SW_REDUCE_ALL;

  // The parts of a complex number sum separately, as one more dim that is kept.
  int64_t parts = sw_is_complex(out.dtype) ? 2 : 1;
  if (parts == 2) in.dtype = out.dtype = sw_real_dtype(in.dtype);

  // The target of a kept dim is the result's place in `out`; that of a folded dim, the index.
  sw_tiling tiling;
  sw_tiling_begin(&tiling);
  sw_tiling_add_dim(&tiling, parts, 1, 1, false);
  int64_t results = parts;
  int64_t line_length = 1;
  SW_ROLLED
  for (int d = in.layout->ndim - 1; d >= 0; d--) {
    int64_t size = in.layout->shape[d];
    if (size == 1) continue;
    bool is_folded = dims >> d & 1;
    int64_t target_stride = is_folded ? line_length * wants_index : results;
    sw_tiling_add_dim(&tiling, size, in.layout->strides[d] * parts, target_stride, is_folded);
    *(is_folded ? &line_length : &results) *= size;
  }
  const sw_folder *folder = sw_folder_for(fold_ops[reduction], wants_truth ? SW_BOOL : in.dtype);
  sw_tiling_plan(&tiling, sw_folder_block_dtype(folder), SW_MAX_LINES);

  do {
    sw_fold_begin(&fold, folder, tiling.lines);
    do {
      sw_block block = sw_tiling_read(&tiling, in);
      sw_fold_block(&fold, &block);
    } while (sw_tiling_next_block(&tiling));
    sw_line_values *values = sw_fold_end(&fold);
    if (reduction == SW_REDUCE_MEAN) {
      SW_ROLLED
      for (size_t i = 0; i < tiling.lines; i++) values->f64[i] /= (f64)line_length;
    }
    if (wants_index) {
      // A max or min never carries, which leaves the totals free.
      find_extremes(&tiling, in, values, fold.totals.i64);
      sw_tiling_write_lines(&tiling, out, &fold.totals, SW_INT64);
    } else {
      sw_tiling_write_lines(&tiling, out, values, sw_folder_result_dtype(folder));
    }
  } while (sw_tiling_next_group(&tiling));
}
