#include "kernels/gemm.h"

#include "kernels/lanes.h"

// A patch of 4 rows by 2 vectors keeps 8 sums in registers: enough to hide the latency of addition,
// with room left for the operands among the 15 registers that V8 has on x64.
enum { PATCH_ROWS = 4 };

// One element of 4 or 8 bytes in every lane. Clang 14 would load it and then spread it, and the
// second instruction competes with the arithmetic. The "m" operand declares the read.
SW_TEMPLATE sw_vector load_splat(const void *from, size_t width) {
  sw_vector lanes;
#ifdef __wasm_simd128__
  if (width == 4)
    __asm__("local.get %1\nv128.load32_splat 0\nlocal.set %0"
            : "=r"(lanes)
            : "r"(from), "m"(*(const char(*)[4])from));
  if (width == 8)
    __asm__("local.get %1\nv128.load64_splat 0\nlocal.set %0"
            : "=r"(lanes)
            : "r"(from), "m"(*(const char(*)[8])from));
#else
  for (size_t at = 0; at < sizeof lanes; at += width) memcpy((char *)&lanes + at, from, width);
#endif
  return lanes;
}

// A patch that hangs over the last row reads that row again, and stores nothing for it.
// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define MULTIPLY_KERNEL(T)                                                                         \
  SW_TEMPLATE void sum_patch_##T(T##_vec sums[PATCH_ROWS][2], const char *const *a, const char *b, \
                                 ptrdiff_t b_row_stride, size_t depth) {                           \
    T##_vec left[PATCH_ROWS] = {0};                                                                \
    T##_vec right[PATCH_ROWS] = {0};                                                               \
    for (size_t k = 0; k < depth; k++, b += b_row_stride) {                                        \
      const char *b_row = sw_opaque(b);                                                            \
      SW_UNROLLED for (int i = 0; i < PATCH_ROWS; i++) {                                           \
        T##_vec x = (T##_vec)load_splat((const T *)a[i] + k, sizeof(T));                           \
        left[i] += x * load_##T(b_row);                                                            \
        right[i] += x * load_##T(b_row + SW_VECTOR_BYTES);                                         \
      }                                                                                            \
    }                                                                                              \
    SW_UNROLLED for (int i = 0; i < PATCH_ROWS; i++) {                                             \
      sums[i][0] = left[i];                                                                        \
      sums[i][1] = right[i];                                                                       \
    }                                                                                              \
  }                                                                                                \
  SW_TEMPLATE void store_sums_##T(T *c, const T##_vec *sums, size_t count, bool accumulates) {     \
    if (count >= 2 * LANES(T)) {                                                                   \
      store_##T(c, accumulates ? load_##T(c) + sums[0] : sums[0]);                                 \
      store_##T(c + LANES(T), accumulates ? load_##T(c + LANES(T)) + sums[1] : sums[1]);           \
      return;                                                                                      \
    }                                                                                              \
    for (size_t j = 0; j < count; j++) c[j] = (accumulates ? c[j] : 0) + ((const T *)sums)[j];     \
  }                                                                                                \
  static void multiply_##T(const sw_gemm_block *p) {                                               \
    for (size_t row = 0; row < p->rows; row += PATCH_ROWS) {                                       \
      size_t rows = p->rows - row < PATCH_ROWS ? p->rows - row : PATCH_ROWS;                       \
      const char *a[PATCH_ROWS];                                                                   \
      SW_UNROLLED for (size_t i = 0; i < PATCH_ROWS; i++) {                                        \
        a[i] = p->a + (ptrdiff_t)(row + (i < rows ? i : rows - 1)) * p->a_row_stride;              \
      }                                                                                            \
      for (size_t column = 0; column < p->columns; column += 2 * LANES(T)) {                       \
        const char *b = p->b + (ptrdiff_t)(column / (2 * LANES(T))) * p->b_panel_stride;           \
        T##_vec sums[PATCH_ROWS][2];                                                               \
        sum_patch_##T(sums, a, b, p->b_row_stride, p->depth);                                      \
        for (size_t i = 0; i < rows; i++) {                                                        \
          T *c = (T *)(p->c + (ptrdiff_t)(row + i) * p->c_row_stride) + column;                    \
          store_sums_##T(c, sums[i], p->columns - column, p->accumulates);                         \
        }                                                                                          \
      }                                                                                            \
    }                                                                                              \
  }

// Rows go through dot_rows several at a time, so that they share each load of the vector and their
// additions do not wait for each other. A row's sum is the same in any company.
#define DOT_KERNEL(T)                                                                            \
  SW_TEMPLATE void dot_rows_##T(T *sums, const T *x, ptrdiff_t row_stride, const T *y,           \
                                size_t count, size_t rows) {                                     \
    T##_vec lanes[PATCH_ROWS] = {0};                                                             \
    size_t whole = count & -(2 * LANES(T));                                                      \
    for (size_t i = 0; i < whole; i += 2 * LANES(T)) {                                           \
      const T *factors = (const T *)sw_opaque((const char *)(y + i));                            \
      SW_EACH(row, rows) {                                                                       \
        const T *at = (const T *)sw_opaque((const char *)(x + (ptrdiff_t)row * row_stride + i)); \
        lanes[row] += load_##T(at) * load_##T(factors) +                                         \
                      load_##T(at + LANES(T)) * load_##T(factors + LANES(T));                    \
      }                                                                                          \
    }                                                                                            \
    SW_EACH(row, rows) {                                                                         \
      T sum = 0;                                                                                 \
      SW_UNROLLED for (size_t lane = 0; lane < LANES(T); lane++) sum += lanes[row][lane];        \
      const T *line = x + (ptrdiff_t)row * row_stride;                                           \
      for (size_t i = whole; i < count; i++) sum += line[i] * y[i];                              \
      sums[row] += sum;                                                                          \
    }                                                                                            \
  }                                                                                              \
  SW_TEMPLATE void add_multiple_##T(T *sums, const T *x, T factor, size_t count) {               \
    size_t i = 0;                                                                                \
    for (; i + LANES(T) <= count; i += LANES(T)) {                                               \
      store_##T(sums + i, load_##T(sums + i) + load_##T(x + i) * factor);                        \
    }                                                                                            \
    for (; i < count; i++) sums[i] += x[i] * factor;                                             \
  }                                                                                              \
  static void dot_lines_##T(void *sums, const sw_tile *block, const void *vector) {              \
    for (size_t row = 0; row < block->rows; row++) {                                             \
      const T *x = (const T *)block->data + (ptrdiff_t)row * block->row_stride;                  \
      if (!block->lines_are_rows) {                                                              \
        add_multiple_##T(sums, x, ((const T *)vector)[row], block->columns);                     \
      } else if (row + PATCH_ROWS <= block->rows) {                                              \
        dot_rows_##T((T *)sums + row, x, block->row_stride, vector, block->columns, PATCH_ROWS); \
        row += PATCH_ROWS - 1;                                                                   \
      } else {                                                                                   \
        dot_rows_##T((T *)sums + row, x, 0, vector, block->columns, 1);                          \
      }                                                                                          \
    }                                                                                            \
  }

#define CARRY_KERNEL(T)                                             \
  static void carry_##T(double *totals, void *sums, size_t count) { \
    for (size_t i = 0; i < count; i++) totals[i] += ((T *)sums)[i]; \
    memset(sums, 0, count * sizeof(T));                             \
  }
// NOLINTEND(bugprone-macro-parentheses)

#define GEMM_KERNELS(T, dtype, carry) \
  MULTIPLY_KERNEL(T)                  \
  DOT_KERNEL(T)                       \
  static const sw_gemm_kernels kernels_##T = {dtype, multiply_##T, dot_lines_##T, carry};

CARRY_KERNEL(f32)
CARRY_KERNEL(f64)
GEMM_KERNELS(f32, SW_FLOAT32, carry_f32)
GEMM_KERNELS(f64, SW_FLOAT64, carry_f64)
// Integers compute unsigned, so that they wrap; the low bits are right for every narrower type.
GEMM_KERNELS(u32, SW_INT32, NULL)
GEMM_KERNELS(u64, SW_INT64, NULL)

const sw_gemm_kernels *sw_gemm_kernels_for(sw_dtype dtype) {
  bool is_wide = sw_item_size(dtype) == 8;
  if (sw_is_inexact(dtype)) return is_wide ? &kernels_f64 : &kernels_f32;
  return is_wide ? &kernels_u64 : &kernels_u32;
}
