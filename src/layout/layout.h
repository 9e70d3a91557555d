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

// Copies only the dims in use, which is much cheaper than assigning the struct.
static inline void sw_layout_assign(sw_layout *to, const sw_layout *from) {
  to->ndim = from->ndim;
  to->offset = from->offset;
  for (int d = 0; d < from->ndim; d++) {
    to->shape[d] = from->shape[d];
    to->strides[d] = from->strides[d];
  }
}

// No storage is this long, so strides and offsets saturate here: a saturated one addresses no
// element, or fails the bounds check. JavaScript numbers hold the whole range exactly.
#define SW_MAX_EXTENT ((INT64_C(1) << 53) - 1)

static inline int64_t sw_saturate(int64_t value) {
  if (value > SW_MAX_EXTENT) return SW_MAX_EXTENT;
  return value < -SW_MAX_EXTENT ? -SW_MAX_EXTENT : value;
}

static inline int64_t sw_saturating_product(int64_t a, int64_t b) {
  double estimate = (double)a * (double)b;
  if (estimate > (double)SW_MAX_EXTENT) return SW_MAX_EXTENT;
  return estimate < (double)-SW_MAX_EXTENT ? -SW_MAX_EXTENT : a * b;
}

static inline int64_t sw_magnitude(int64_t stride) { return stride < 0 ? -stride : stride; }

// Resolves a dim counted from either end. Like PyTorch, rank 0 accepts 0 and -1.
sw_status sw_wrap_dim(int64_t dim, int ndim, int *out);
sw_status sw_wrap_dims(sw_ints dims, int ndim, sw_dim_set *out);

sw_status sw_check_rank(int ndim);
// Whether the invariant above holds for a shape with no negative size.
bool sw_shape_is_countable(sw_ints shape);
bool sw_same_ints(sw_ints a, sw_ints b);
bool sw_layout_equal(const sw_layout *a, const sw_layout *b);

// Whether they have the same shape and strides, whatever their offsets.
static inline bool sw_layout_congruent(const sw_layout *a, const sw_layout *b) {
  bool same = a->ndim == b->ndim;
  for (int d = 0; same && d < a->ndim; d++) {
    same = a->shape[d] == b->shape[d] && a->strides[d] == b->strides[d];
  }
  return same;
}

// Takes a shape from outside. `overflow` is the status for one with too many elements.
sw_status sw_layout_set_shape(sw_layout *layout, sw_ints shape, sw_status overflow);
sw_status sw_layout_insert_dim(sw_layout *layout, int dim, int64_t size, int64_t stride);
void sw_layout_remove_dim(sw_layout *layout, int dim);

// These keep the shape, and give it positive strides without gaps at offset 0: in row-major order,
// or in the order that the dims have now. A layout that repeats elements by stride 0 has no order.
void sw_layout_make_row_major(sw_layout *layout);
void sw_layout_make_dense(sw_layout *layout);

// The layout of a clone: as sw_layout_make_dense, but strides that have no gap are kept exactly.
void sw_layout_make_like(sw_layout *layout);

// Lists the dims from the smallest absolute stride to the largest.
void sw_layout_order(const sw_layout *layout, int *order);

bool sw_layout_is_contiguous(const sw_layout *layout);
// Whether it covers one range of elements, each exactly once, in any order and direction.
bool sw_layout_is_dense(const sw_layout *layout);
// Whether a dim larger than 1 has stride 0.
bool sw_layout_is_expanded(const sw_layout *layout);
// Shrinks those dims to size 1: the same elements, without the repeats.
void sw_layout_collapse(sw_layout *layout);

// The lowest and highest element that a non-empty layout addresses.
typedef struct {
  int64_t low, high;
} sw_reach;
sw_reach sw_layout_reach(const sw_layout *layout);

// Grows the shape of `result` so that `shape` broadcasts to it. Its strides are left unset.
sw_status sw_broadcast_shapes(sw_layout *result, sw_ints shape);
// Fails with SHAPE unless `from` broadcasts to exactly `to`. Extra leading dims of size 1 may go.
sw_status sw_check_broadcast(sw_ints from, sw_ints to);
// `from` seen at a shape that passes that check.
void sw_layout_broadcast(const sw_layout *from, sw_ints to, sw_layout *out);

#endif
