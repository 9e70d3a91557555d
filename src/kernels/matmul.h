// Batched matrix multiplication. It never allocates or fails.
#ifndef SW_KERNELS_MATMUL_H
#define SW_KERNELS_MATMUL_H

#include "engine/span.h"
#include "engine/workspace.h"

// out[..., m, n] = a[..., m, k] times b[..., k, n]. All three have one rank, at least 2, and one
// batch shape; a broadcast dim has stride 0. `out` is row-major, of an integer or floating dtype;
// `a` and `b` have any layout and any real dtype, and are cast as they are read.
void sw_kernel_matmul(sw_span out, sw_span a, sw_span b, sw_workspace workspace);

#endif
