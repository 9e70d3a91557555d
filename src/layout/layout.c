#include "layout/layout.h"

#include "base/error.h"

sw_status sw_wrap_dim(int64_t dim, int ndim, int *out) {
  int count = ndim > 0 ? ndim : 1;
  if (dim < -count || dim >= count) {
    return SW_FAIL(SW_ERR_INDEX, "dim {} is out of range; use one from {} to {}", dim, -count,
                   count - 1);
  }
  *out = (int)(dim < 0 ? dim + count : dim);
  return SW_OK;
}

sw_status sw_wrap_dims(sw_ints dims, int ndim, sw_dim_set *out) {
  *out = 0;
  for (int i = 0; i < dims.count; i++) {
    int dim;
    SW_TRY(sw_wrap_dim(dims.values[i], ndim, &dim));
    if (*out >> dim & 1) {
      return SW_FAIL(SW_ERR_ARGUMENT, "{} names dim {} twice; list each dim once", dims, dim);
    }
    *out |= 1U << dim;
  }
  return SW_OK;
}

sw_status sw_check_rank(int ndim) {
  if (ndim <= SW_MAX_RANK) return sw_check_count(ndim);
  return SW_FAIL(SW_ERR_SHAPE, "{} dims are more than the {} a tensor can have; merge some first",
                 ndim, SW_MAX_RANK);
}

bool sw_shape_is_countable(sw_ints shape) {
  int64_t count = 1;
  for (int d = 0; d < shape.count; d++) {
    int64_t size = shape.values[d] > 0 ? shape.values[d] : 1;
    if ((count | size) >> 31 != 0 && count > INT64_MAX / size) return false;
    count *= size;
  }
  return true;
}

bool sw_same_ints(sw_ints a, sw_ints b) {
  if (a.count != b.count) return false;
  for (int i = 0; i < a.count; i++) {
    if (a.values[i] != b.values[i]) return false;
  }
  return true;
}

bool sw_layout_equal(const sw_layout *a, const sw_layout *b) {
  return a->offset == b->offset && sw_layout_congruent(a, b);
}

sw_status sw_layout_set_shape(sw_layout *layout, sw_ints shape, sw_status overflow) {
  SW_TRY(sw_check_rank(shape.count));
  for (int d = 0; d < shape.count; d++) {
    if (shape.values[d] < 0) {
      return SW_FAIL(SW_ERR_SHAPE, "shape {} has a negative size; sizes start at 0", shape);
    }
  }
  if (!sw_shape_is_countable(shape)) {
    return SW_FAIL(overflow, "shape {} has more elements than 64 bits can count; use a smaller one",
                   shape);
  }
  layout->ndim = shape.count;
  for (int d = 0; d < shape.count; d++) layout->shape[d] = shape.values[d];
  return SW_OK;
}

sw_status sw_layout_insert_dim(sw_layout *layout, int dim, int64_t size, int64_t stride) {
  SW_TRY(sw_check_rank(layout->ndim + 1));
  for (int d = layout->ndim++; d > dim; d--) {
    layout->shape[d] = layout->shape[d - 1];
    layout->strides[d] = layout->strides[d - 1];
  }
  layout->shape[dim] = size;
  layout->strides[dim] = stride;
  return SW_OK;
}

void sw_layout_remove_dim(sw_layout *layout, int dim) {
  layout->ndim--;
  for (int d = dim; d < layout->ndim; d++) {
    layout->shape[d] = layout->shape[d + 1];
    layout->strides[d] = layout->strides[d + 1];
  }
}

// Gives `dim` the stride `stride`, and returns that of the next dim outwards.
static int64_t pack_dim(sw_layout *layout, int dim, int64_t stride) {
  layout->strides[dim] = stride;
  return layout->shape[dim] > 1 ? sw_saturating_product(stride, layout->shape[dim]) : stride;
}

void sw_layout_make_row_major(sw_layout *layout) {
  int64_t stride = 1;
  for (int d = layout->ndim - 1; d >= 0; d--) stride = pack_dim(layout, d, stride);
  layout->offset = 0;
}

// Of two dims with one stride, the shorter lies inside, as in PyTorch.
static bool lies_inside(const sw_layout *layout, int a, int b) {
  int64_t difference = sw_magnitude(layout->strides[a]) - sw_magnitude(layout->strides[b]);
  return difference != 0 ? difference < 0 : layout->shape[a] < layout->shape[b];
}

void sw_layout_order(const sw_layout *layout, int *order) {
  for (int placed = 0; placed < layout->ndim; placed++) {
    int dim = layout->ndim - 1 - placed;
    int at = placed;
    for (; at > 0 && lies_inside(layout, dim, order[at - 1]); at--) order[at] = order[at - 1];
    order[at] = dim;
  }
}

void sw_layout_make_dense(sw_layout *layout) {
  if (sw_layout_is_expanded(layout)) {
    sw_layout_make_row_major(layout);
    return;
  }
  int order[SW_MAX_RANK];
  sw_layout_order(layout, order);
  int64_t stride = 1;
  for (int i = 0; i < layout->ndim; i++) stride = pack_dim(layout, order[i], stride);
  layout->offset = 0;
}

void sw_layout_make_like(sw_layout *layout) {
  bool ascending = true;
  for (int d = 0; d < layout->ndim; d++) ascending &= layout->strides[d] > 0;
  if (!ascending || !sw_layout_is_dense(layout)) sw_layout_make_dense(layout);
  layout->offset = 0;
}

bool sw_layout_is_contiguous(const sw_layout *layout) {
  int64_t expected = 1;
  bool row_major = true;
  for (int d = layout->ndim - 1; d >= 0; d--) {
    if (layout->shape[d] != 1 && layout->strides[d] != expected) row_major = false;
    expected *= layout->shape[d];
  }
  return row_major || expected == 0;
}

bool sw_layout_is_dense(const sw_layout *layout) {
  if (sw_layout_is_contiguous(layout)) return true;
  int order[SW_MAX_RANK];
  sw_layout_order(layout, order);
  int64_t expected = 1;
  for (int i = 0; i < layout->ndim; i++) {
    int d = order[i];
    if (layout->shape[d] != 1 && sw_magnitude(layout->strides[d]) != expected) return false;
    expected *= layout->shape[d];
  }
  return true;
}

bool sw_layout_is_expanded(const sw_layout *layout) {
  for (int d = 0; d < layout->ndim; d++) {
    if (layout->shape[d] > 1 && layout->strides[d] == 0) return true;
  }
  return false;
}

void sw_layout_collapse(sw_layout *layout) {
  for (int d = 0; d < layout->ndim; d++) {
    if (layout->shape[d] > 1 && layout->strides[d] == 0) layout->shape[d] = 1;
  }
}

sw_reach sw_layout_reach(const sw_layout *layout) {
  sw_reach reach = {layout->offset, layout->offset};
  for (int d = 0; d < layout->ndim; d++) {
    int64_t travel = sw_saturating_product(layout->shape[d] - 1, layout->strides[d]);
    *(travel < 0 ? &reach.low : &reach.high) += travel;
  }
  return reach;
}
