// Sums of squares over any dims of any layout: variances, standard deviations and Euclidean norms.
#ifndef SW_KERNELS_SQUARES_H
#define SW_KERNELS_SQUARES_H

#include "kernels/tiling.h"

// The result for a line is its sum of squares over `divisor`, or the square root of that.
typedef struct {
  bool centered;  // whether to square each element's distance from the line's mean
  bool rooted;
  double divisor;
} sw_squares;

// For floats. `out` is as for sw_kernel_reduce, and not empty. An empty line has no mean, so
// centering it gives NaN.
void sw_kernel_squares(sw_squares wanted, sw_span out, sw_span in, sw_dim_set dims,
                       sw_workspace workspace);

#endif
