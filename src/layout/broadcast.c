#include "base/error.h"
#include "layout/layout.h"

// The size of the dim that is `place` from the right; a missing dim has size 1.
static int64_t size_from_right(sw_ints shape, int place) {
  return place < shape.count ? shape.values[shape.count - 1 - place] : 1;
}

sw_status sw_broadcast_shapes(sw_layout *result, sw_ints shape) {
  sw_ints so_far = sw_shape_of(result);
  int ndim = shape.count > so_far.count ? shape.count : so_far.count;
  int64_t sizes[SW_MAX_RANK];
  for (int place = 0; place < ndim; place++) {
    int64_t a = size_from_right(so_far, place);
    int64_t b = size_from_right(shape, place);
    if (a != b && a != 1 && b != 1) {
      return SW_FAIL(SW_ERR_SHAPE,
                     "shapes {} and {} do not broadcast: dim {} has sizes {} and {}; make them "
                     "equal, or one of them 1 with unsqueeze()",
                     so_far, shape, -1 - place, a, b);
    }
    sizes[ndim - 1 - place] = a == 1 ? b : a;
  }
  return sw_layout_set_shape(result, (sw_ints){sizes, ndim}, SW_ERR_OUT_OF_MEMORY);
}

sw_status sw_check_broadcast(sw_ints from, sw_ints to) {
  for (int place = 0; place < from.count; place++) {
    int64_t size = size_from_right(from, place);
    if (size != 1 && size != size_from_right(to, place)) {
      return SW_FAIL(SW_ERR_SHAPE,
                     "shape {} does not broadcast to {}: dim {} has size {}; counted from the "
                     "right, each size must match or be 1",
                     from, to, -1 - place, size);
    }
  }
  return SW_OK;
}

void sw_layout_broadcast(const sw_layout *from, sw_ints to, sw_layout *out) {
  out->ndim = to.count;
  out->offset = from->offset;
  for (int d = 0; d < to.count; d++) {
    int old = d - to.count + from->ndim;
    out->shape[d] = to.values[d];
    out->strides[d] = old >= 0 && from->shape[old] == to.values[d] ? from->strides[old] : 0;
  }
}
