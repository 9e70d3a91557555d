// Zeroing one side of a diagonal. It never allocates or fails.
#ifndef SW_KERNELS_TRIANGLE_H
#define SW_KERNELS_TRIANGLE_H

#include "engine/span.h"

// In each matrix of the last two dims, keeps the elements on a diagonal and above it (or below it),
// and zeroes the rest. Diagonal k is where column - row = k. The span is not empty.
void sw_kernel_keep_triangle(sw_span matrices, int64_t diagonal, bool upper);

#endif
