// Ops that run along one dim. `out` is row-major with the shape of `in`, whose rank is at least 1.
// They never allocate or fail.
#ifndef SW_KERNELS_ALONG_H
#define SW_KERNELS_ALONG_H

#include "engine/span.h"

// Floats, into the input's dtype.
void sw_kernel_softmax(sw_span out, sw_span in, int dim);
void sw_kernel_log_softmax(sw_span out, sw_span in, int dim);
// Into int64 or uint64 from bool and integers, into the input's dtype from floats.
void sw_kernel_cumsum(sw_span out, sw_span in, int dim);

#endif
