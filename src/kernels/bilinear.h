// Bilinear resizing of dense images. It never allocates or fails.
#ifndef SW_KERNELS_BILINEAR_H
#define SW_KERNELS_BILINEAR_H

#include "base/dtype.h"

// Along one axis, place i of the result blends the source's places lower[i] and upper[i].
typedef struct {
  size_t source_size, size;
  const int64_t *lower, *upper;
  const void *fractions;  // the share of the upper one
} sw_resampled_axis;

// Images are [count, height, width, channels], so planes are images with one channel.
typedef struct {
  sw_dtype dtype;  // float32 or float64, of the images and the fractions
  size_t count, channels;
  sw_resampled_axis rows, columns;
  void *spare_row;  // room for one row of the source
} sw_resizing;

void sw_kernel_bilinear(void *out, const void *in, const sw_resizing *how);

#endif
