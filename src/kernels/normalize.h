// Layer normalisation of dense rows. It never allocates or fails.
#ifndef SW_KERNELS_NORMALIZE_H
#define SW_KERNELS_NORMALIZE_H

#include "base/dtype.h"

typedef struct {
  sw_dtype dtype;  // float32 or float64, of everything here
  size_t rows, width;
  const void *weight, *bias;  // one for each column; either may be NULL
  double epsilon;
} sw_normalization;

// out = (in - mean) / sqrt(variance + epsilon) * weight + bias, with each row's mean and variance.
void sw_kernel_normalize(void *out, const void *in, const sw_normalization *how);

#endif
