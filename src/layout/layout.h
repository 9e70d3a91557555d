// A layout maps indices to elements of a storage: offset + sum(index[d] * strides[d]).
//
// Every layout keeps one invariant: the product of its sizes, a 0 counting as 1, fits in int64.
// Strides that address no element (on a dim of size 1, or in an empty layout) may be anything.
#ifndef SW_LAYOUT_LAYOUT_H
#define SW_LAYOUT_LAYOUT_H

#include "stridewise.h"

typedef struct {
  int ndim;
  int64_t offset;
  int64_t shape[SW_MAX_RANK];
  int64_t strides[SW_MAX_RANK];
} sw_layout;

// A set of dims: bit d stands for dim d.
typedef uint32_t sw_dim_set;

static inline sw_ints sw_shape_of(const sw_layout *layout) {
  return (sw_ints){layout->shape, layout->ndim};
}

static inline sw_ints sw_strides_of(const sw_layout *layout) {
  return (sw_ints){layout->strides, layout->ndim};
}

static inline int64_t sw_layout_numel(const sw_layout *layout) {
  int64_t count = 1;
  for (int d = 0; d < layout->ndim; d++) count *= layout->shape[d];
  return count;
}

#endif
