// Ops that run along one dim. `out` is row-major with the shape of `in`, whose rank is at least 1.
// They never allocate or fail.
#ifndef SW_KERNELS_ALONG_H
#define SW_KERNELS_ALONG_H

#include "kernels/tiling.h"

typedef void sw_along_kernel(sw_span out, sw_span in, int dim, sw_workspace workspace);

// softmax.c. Floats, into the input's dtype.
sw_along_kernel sw_kernel_softmax, sw_kernel_log_softmax;

// scan.c. Into int64 or uint64 from bool and integers, into the input's dtype from floats.
sw_along_kernel sw_kernel_cumsum, sw_kernel_cumprod;

// Lines along `dim`, in groups small enough for a tile to hold them whole where possible.
static inline sw_tiling_request sw_lines_along(sw_span in, int dim, sw_dtype dtype) {
  // Fewer lines side by side would use too little of each stretch of memory that they touch.
  enum { LEAST_LINES = 64 };
  int lines = SW_MAX_LINES;
  int room = SW_TILE_BYTES / sw_item_size(dtype);
  while (lines > LEAST_LINES && in.layout->shape[dim] > room / lines) lines /= 2;
  return (sw_tiling_request){1U << dim, dtype, lines, true};
}

#endif
