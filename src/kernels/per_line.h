// Arithmetic between a tile of floats and one value for each of its lines.
#ifndef SW_KERNELS_PER_LINE_H
#define SW_KERNELS_PER_LINE_H

#include "kernels/tiling.h"

// `out` has the shape of `in`, and may be the same tile. All three hold float32, or all float64.
typedef void sw_per_line_kernel(const sw_tile *out, const sw_tile *in, const void *values,
                                sw_dtype dtype);

sw_per_line_kernel sw_subtract_per_line, sw_divide_per_line;

#endif
