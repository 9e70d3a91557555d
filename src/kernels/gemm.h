// The inner loops of general matrix multiplication (GEMM), for each dtype that it computes in.
#ifndef SW_KERNELS_GEMM_H
#define SW_KERNELS_GEMM_H

#include "kernels/tiling.h"

// The right operand is read in panels of this many bytes per row: two vectors.
enum { SW_PANEL_BYTES = 32 };

// c[rows, columns] = a[rows, depth] times b[depth, columns], or with `accumulates`, plus that.
// Rows are dense and strides count bytes. All of b's last panel must be readable.
typedef struct {
  const char *a, *b;
  char *c;
  size_t rows, columns, depth;
  ptrdiff_t a_row_stride, b_row_stride, b_panel_stride, c_row_stride;
  bool accumulates;
} sw_gemm_block;

typedef struct {
  sw_dtype dtype;
  void (*multiply)(const sw_gemm_block *product);
  // Adds to each line's sum the dot product of that line with `vector`.
  void (*dot_lines)(void *sums, const sw_tile *block, const void *vector);
  // Adds `count` sums to their totals, and zeroes them. NULL for integers, which lose nothing.
  void (*carry)(double *totals, void *sums, size_t count);
} sw_gemm_kernels;

// The kernels that give results of an integer or floating dtype, once cast to it.
const sw_gemm_kernels *sw_gemm_kernels_for(sw_dtype dtype);

#endif
