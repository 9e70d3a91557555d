// Reductions over any dims of any layout. They never allocate or fail.
#ifndef SW_KERNELS_REDUCE_H
#define SW_KERNELS_REDUCE_H

#include "engine/span.h"

typedef enum {
  SW_REDUCE_SUM,     // into int64 or uint64 from bool and integers, else into the input's dtype
  SW_REDUCE_MEAN,    // floats and complex, into the input's dtype; NaN over no element
  SW_REDUCE_PROD,    // as SUM, without complex
  SW_REDUCE_AMAX,    // into the input's dtype; no complex, never over no element; NaN wins
  SW_REDUCE_AMIN,    // as AMAX
  SW_REDUCE_ARGMAX,  // as AMAX, into int64: the first NaN, else the first tie, counted row-major
  SW_REDUCE_ARGMIN,  // over the reduced dims
  SW_REDUCE_ANY,     // any dtype, into bool
  SW_REDUCE_ALL,
} sw_reduction;

// `out` is row-major, with the shape of `in` except for size 1 on each of `dims`.
void sw_kernel_reduce(sw_reduction reduction, sw_span out, sw_span in, sw_dim_set dims);

#endif
