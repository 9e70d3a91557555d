// Drawing indices in proportion to their weights. It never allocates or fails.
#ifndef SW_KERNELS_WEIGHTED_DRAW_H
#define SW_KERNELS_WEIGHTED_DRAW_H

#include "stridewise.h"

// Draws `count` indices below `length`. `tree` has room for 2 * length numbers, and its second half
// holds the weights, which are spent. They are finite and not negative, and enough are positive:
// one with replacement, else `count`. It takes time for length + count * log(length) steps.
void sw_kernel_weighted_draw(int64_t *out, size_t count, double *tree, size_t length,
                             bool replacement);

#endif
