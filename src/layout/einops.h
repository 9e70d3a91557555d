// What an einops pattern does to a shape. Every pattern comes down to the same steps:
//   1. split the tensor's dims into axes, and add a dim of size 1 for each new axis
//   2. permute the axes into the order of the result, with any that are reduced last
//   3. expand the new axes, or reduce the last ones
//   4. merge the axes into the dims of the result
// Only the last step can need a copy.
#ifndef SW_LAYOUT_EINOPS_H
#define SW_LAYOUT_EINOPS_H

#include "layout/layout.h"
#include "layout/notation.h"

typedef enum {
  SW_EINOPS_REARRANGE,  // the right side may have new axes, along which the tensor repeats
  SW_EINOPS_REDUCE,     // the right side may lack axes
} sw_einops_kind;

typedef struct {
  sw_token token;
  bool in_ellipsis;
  int from;  // the dim of the tensor that it is part of, or -1 if it is new
  int to;    // the dim of the result, or -1 if it is reduced
} sw_einops_axis;

typedef struct {
  int axis_count, reduced_count, ndim;
  int64_t split[SW_MAX_RANK];        // the shape after step 1
  int64_t permutation[SW_MAX_RANK];  // of step 2
  int64_t sizes[SW_MAX_RANK];        // of the axes in that order, with the new ones expanded
  sw_einops_axis axes[SW_MAX_RANK];  // in that order too; their tokens point into the pattern
  int64_t shape[SW_MAX_RANK];        // of the result
} sw_einops_plan;

// `sizes` is text such as "h=2 w=3". A pattern that no shape could satisfy is ARGUMENT, and one
// that does not go with this shape is SHAPE.
sw_status sw_plan_einops(sw_einops_kind kind, const char *pattern, const char *sizes, sw_ints shape,
                         sw_einops_plan *out);

// Its name, or "dim 2" for one of the dims that "..." stands for.
sw_spelling sw_spell_axis(const sw_einops_axis *axis);

#endif
