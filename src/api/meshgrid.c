// Coordinate grids, as views that repeat each vector by stride 0.
#include "base/error.h"
#include "base/heap.h"
#include "tensor/tensor.h"

// The dim of the grids along which vector `index` runs.
static int dim_of(int index, int count, bool xy) {
  return xy && count > 1 && index < 2 ? 1 - index : index;
}

static sw_status find_shape(sw_tensor *const *vectors, int count, bool xy, int64_t *shape) {
  SW_TRY(sw_check_rank(count));
  if (count == 0) return SW_FAIL(SW_ERR_ARGUMENT, "the list is empty; give at least one vector");
  for (int i = 0; i < count; i++) {
    if (!vectors[i]) return SW_FAIL(SW_ERR_ARGUMENT, "vector {} is NULL; pass a handle", i);
    const sw_layout *layout = sw_layout_of(vectors[i]);
    if (layout->ndim > 1) {
      return SW_FAIL(SW_ERR_SHAPE,
                     "the tensor at index {} has shape {}; flatten() it into a vector", i,
                     sw_shape_of(layout));
    }
    shape[dim_of(i, count, xy)] = sw_layout_numel(layout);
  }
  return SW_OK;
}

static sw_status spread_along(sw_tensor *vector, int dim, sw_ints shape, sw_tensor **out) {
  int64_t upright[SW_MAX_RANK];
  for (int d = 0; d < shape.count; d++) upright[d] = d == dim ? -1 : 1;
  sw_tensor *line;
  SW_TRY(sw_view(vector, (sw_ints){upright, shape.count}, &line));
  sw_status status = sw_expand(line, shape, out);
  sw_release(line);
  return status;
}

static sw_status meshgrid(sw_tensor *const *vectors, int count, bool xy, sw_tensor_list *out) {
  int64_t shape[SW_MAX_RANK];
  SW_TRY(find_shape(vectors, count, xy, shape));
  sw_tensor_list grids = {sw_heap_alloc((uint64_t)count * sizeof(sw_tensor *)), 0};
  if (!grids.items) return SW_ERR_OUT_OF_MEMORY;
  for (int i = 0; i < count; i++, grids.count++) {
    sw_status status =
        spread_along(vectors[i], dim_of(i, count, xy), (sw_ints){shape, count}, &grids.items[i]);
    if (status == SW_OK) continue;
    sw_release_list(grids);
    return status;
  }
  *out = grids;
  return SW_OK;
}

sw_status sw_meshgrid(sw_tensor *const *vectors, int count, bool xy, sw_tensor_list *out) {
  return sw_blame("meshgrid", meshgrid(vectors, count, xy, out));
}
