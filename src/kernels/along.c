#include "kernels/along.h"

#include "engine/cast.h"
#include "kernels/elementwise.h"
#include "kernels/fold.h"

// Fewer lines side by side than this would use too little of each stretch of memory they touch.
enum { MIN_LINES = 64 };

static sw_fold fold;
// Per line: the max of a softmax, or the running sum of a cumsum.
static sw_line_values line_state;

// Tiles `in` with lines along `dim` and targets in `out`, in groups few enough to hold whole lines
// where possible. Returns false if there is no element.
OUT_OF_LINE static bool plan(sw_tiling *tiling, sw_span out, sw_span in, int dim, sw_dtype dtype) {
  if (sw_layout_numel(in.layout) == 0) return false;
  sw_tiling_begin(tiling);
  SW_ROLLED
  for (int d = in.layout->ndim - 1; d >= 0; d--) {
    sw_tiling_add_dim(tiling, in.layout->shape[d], in.layout->strides[d], out.layout->strides[d],
                      d == dim);
  }
  int lines = SW_MAX_LINES;
  SW_ROLLED
  while (lines > MIN_LINES && in.layout->shape[dim] > SW_TILE_BYTES / sw_item_size(dtype) / lines)
    lines /= 2;
  sw_tiling_plan(tiling, dtype, lines);
  return true;
}

// Writes `in` to the dense block `out`, which may be the same, with a value for each line.
typedef void (*line_kernel)(void *out, const sw_block *in, void *line_values);

// ---- Softmax ----

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define LINE_KERNEL(name, T, operator)                                                        \
  static void name##_##T(void *out, const sw_block *in, void *line_values) {                  \
    const T *values = line_values;                                                            \
    size_t width = in->width;                                                                 \
    bool lines_are_rows = in->lines_are_rows;                                                 \
    SW_ROLLED for (size_t row = 0; row < in->rows; row++) {                                   \
      const T *x = (const T *)in->data + (ptrdiff_t)row * in->row_stride;                     \
      T *y = (T *)out + row * width;                                                          \
      size_t i = 0;                                                                           \
      SW_ROLLED for (; i + LANES(T) <= width; i += LANES(T)) {                                \
        T##_vec value = lines_are_rows ? splat_##T(values[row]) : load_##T(values + i);       \
        store_##T(y + i, load_##T(x + i) operator value);                                     \
      }                                                                                       \
      SW_ROLLED for (; i < width; i++) y[i] = x[i] operator values[lines_are_rows ? row : i]; \
    }                                                                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define SOFTMAX_KERNELS(T) LINE_KERNEL(subtract, T, -) LINE_KERNEL(divide, T, /)
EACH_FLOAT(SOFTMAX_KERNELS)

static void apply_in_place(const sw_kernel_set kernels, sw_dtype dtype, void *run, size_t count) {
  kernels[dtype](run, (const void *[]){run}, count);
}

static void find_maxima(sw_tiling *tiling, sw_span in) {
  sw_fold_begin(&fold, sw_folder_for(SW_FOLD_MAX, tiling->dtype), tiling->lines);
  do {
    sw_block block = sw_tiling_read(tiling, in);
    sw_fold_block(&fold, &block);
  } while (sw_tiling_next_block(tiling));
  sw_engine_cast(&line_state, tiling->dtype, sw_fold_end(&fold), tiling->dtype, tiling->lines);
}

// Leaves x - max in the scratch tile, or e to that power.
OUT_OF_LINE static sw_block shift_block(const sw_tiling *tiling, sw_span in, bool exponentiate) {
  sw_block block = sw_tiling_read(tiling, in);
  sw_block tile = sw_tiling_scratch(tiling);
  (tiling->dtype == SW_FLOAT32 ? subtract_f32 : subtract_f64)(tile.data, &block, &line_state);
  if (exponentiate)
    apply_in_place(sw_kernels_exp, tiling->dtype, tile.data, tile.rows * tile.width);
  return tile;
}

static void *sum_exponentials(sw_tiling *tiling, sw_span in) {
  sw_fold_begin(&fold, sw_folder_for(SW_FOLD_SUM, tiling->dtype), tiling->lines);
  do {
    sw_block tile = shift_block(tiling, in, true);
    sw_fold_block(&fold, &tile);
  } while (sw_tiling_next_block(tiling));
  sw_engine_cast(&fold.partials, tiling->dtype, sw_fold_end(&fold), SW_FLOAT64, tiling->lines);
  return &fold.partials;
}

// A line whose max is infinite or NaN comes out all NaN, as in PyTorch.
OUT_OF_LINE static void softmax(sw_span out, sw_span in, int dim, bool wants_log) {
  sw_dtype dtype = sw_compute_dtype(in.dtype);
  sw_tiling tiling;
  if (!plan(&tiling, out, in, dim, dtype)) return;
  line_kernel normalize = dtype == SW_FLOAT32 ? divide_f32 : divide_f64;
  if (wants_log) normalize = dtype == SW_FLOAT32 ? subtract_f32 : subtract_f64;
  bool reuses_tile = tiling.has_whole_lines && !wants_log;
  do {
    find_maxima(&tiling, in);
    void *sums = sum_exponentials(&tiling, in);
    if (wants_log) apply_in_place(sw_kernels_log, dtype, sums, tiling.lines);
    do {
      sw_block tile =
          reuses_tile ? sw_tiling_scratch(&tiling) : shift_block(&tiling, in, !wants_log);
      normalize(tile.data, &tile, sums);
      sw_tiling_write(&tiling, out);
    } while (sw_tiling_next_block(&tiling));
  } while (sw_tiling_next_group(&tiling));
}

void sw_kernel_softmax(sw_span out, sw_span in, int dim) { softmax(out, in, dim, false); }
void sw_kernel_log_softmax(sw_span out, sw_span in, int dim) { softmax(out, in, dim, true); }

// ---- Cumulative sums ----

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SCAN_KERNEL(T)                                                       \
  static void scan_##T(void *out, const sw_block *in, void *line_values) {   \
    T *sums = line_values;                                                   \
    size_t width = in->width;                                                \
    SW_ROLLED for (size_t row = 0; row < in->rows; row++) {                  \
      const T *x = (const T *)in->data + (ptrdiff_t)row * in->row_stride;    \
      T *y = (T *)out + row * width;                                         \
      if (in->lines_are_rows) {                                              \
        T sum = sums[row];                                                   \
        SW_ROLLED for (size_t i = 0; i < width; i++) y[i] = sum += x[i];     \
        sums[row] = sum;                                                     \
      } else {                                                               \
        SW_ROLLED for (size_t i = 0; i < width; i++) y[i] = sums[i] += x[i]; \
      }                                                                      \
    }                                                                        \
  }
// NOLINTEND(bugprone-macro-parentheses)
SCAN_KERNEL(u64)
SCAN_KERNEL(f64)

void sw_kernel_cumsum(sw_span out, sw_span in, int dim) {
  bool is_float = sw_is_inexact(in.dtype);
  sw_tiling tiling;
  if (!plan(&tiling, out, in, dim, is_float ? SW_FLOAT64 : out.dtype)) return;
  line_kernel scan = is_float ? scan_f64 : scan_u64;
  do {
    memset(&line_state, 0, tiling.lines * sizeof(u64));
    do {
      sw_block block = sw_tiling_read(&tiling, in);
      scan(sw_tiling_scratch(&tiling).data, &block, &line_state);
      sw_tiling_write(&tiling, out);
    } while (sw_tiling_next_block(&tiling));
  } while (sw_tiling_next_group(&tiling));
}
