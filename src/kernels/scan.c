// Cumulative sums and products. The running value has 64 bits, whatever the elements have.
#include "kernels/along.h"
#include "kernels/fold.h"

// `out` may be the same tile as `in`. `running` holds each line's value so far.
typedef void scan_kernel(sw_tile out, sw_tile in, sw_line_values *running);

typedef struct {
  int identity;
  scan_kernel *of_u64, *of_f32, *of_f64;
} scan;

// NOLINTBEGIN(bugprone-macro-parentheses): T and Wide are types
#define SCAN_KERNEL(name, T, Wide, update)                                                \
  static void name##_##T(sw_tile out, sw_tile in, sw_line_values *running) {              \
    for (size_t row = 0; row < in.rows; row++) {                                          \
      const T *x = (const T *)in.data + (ptrdiff_t)row * in.row_stride;                   \
      T *y = (T *)out.data + (ptrdiff_t)row * out.row_stride;                             \
      if (in.lines_are_rows) {                                                            \
        Wide value = running->Wide[row];                                                  \
        for (size_t i = 0; i < in.columns; i++) y[i] = (T)(value update x[i]);            \
        running->Wide[row] = value;                                                       \
      } else {                                                                            \
        for (size_t i = 0; i < in.columns; i++) y[i] = (T)(running->Wide[i] update x[i]); \
      }                                                                                   \
    }                                                                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)

#define SCAN(name, update, identity)  \
  SCAN_KERNEL(name, u64, u64, update) \
  SCAN_KERNEL(name, f32, f64, update) \
  SCAN_KERNEL(name, f64, f64, update) \
  static const scan name = {identity, name##_u64, name##_f32, name##_f64};

SCAN(sums, +=, 0)
SCAN(products, *=, 1)

static void run_scan(const scan *scan, sw_span out, sw_span in, int dim, sw_workspace workspace) {
  if (sw_layout_numel(in.layout) == 0) return;
  // The half types go through float64, so that their results round once.
  sw_dtype dtype = sw_is_half(out.dtype) ? SW_FLOAT64 : out.dtype;
  bool is_float = sw_is_inexact(dtype);
  scan_kernel *kernel = !is_float             ? scan->of_u64
                        : dtype == SW_FLOAT32 ? scan->of_f32
                                              : scan->of_f64;
  sw_line_values *running = sw_workspace_take(&workspace, sizeof *running);
  sw_tiling tiling;
  sw_tiling_start(&tiling, out, in, sw_lines_along(in, dim, dtype), &workspace);
  do {
    for (size_t i = 0; i < tiling.lines; i++) {
      if (is_float) running->f64[i] = scan->identity;
      if (!is_float) running->i64[i] = scan->identity;
    }
    do {
      sw_tile results = sw_tiling_destination(&tiling);
      kernel(results, sw_tiling_read(&tiling, SW_FROM), running);
      sw_tiling_write(&tiling, &results);
    } while (sw_tiling_next_tile(&tiling));
  } while (sw_tiling_next_group(&tiling));
}

void sw_kernel_cumsum(sw_span out, sw_span in, int dim, sw_workspace workspace) {
  run_scan(&sums, out, in, dim, workspace);
}

void sw_kernel_cumprod(sw_span out, sw_span in, int dim, sw_workspace workspace) {
  run_scan(&products, out, in, dim, workspace);
}
