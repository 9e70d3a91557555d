#include "layout/reshape.h"

#include "base/error.h"

sw_status sw_resolve_shape(const sw_layout *layout, sw_ints request, sw_layout *out) {
  SW_TRY(sw_check_rank(request.count));
  int64_t sizes[SW_MAX_RANK];
  int open = -1;
  for (int d = 0; d < request.count; d++) {
    sizes[d] = request.values[d];
    if (sizes[d] >= 0) continue;
    if (sizes[d] != -1 || open >= 0) {
      return SW_FAIL(SW_ERR_SHAPE, "{} is no shape; sizes start at 0, and only one may be -1",
                     request);
    }
    open = d;
    sizes[d] = 1;
  }
  SW_TRY(sw_layout_set_shape(out, (sw_ints){sizes, request.count}, SW_ERR_SHAPE));
  int64_t count = sw_layout_numel(layout);
  int64_t given = sw_layout_numel(out);
  if (open >= 0 && given == 0) {
    return SW_FAIL(SW_ERR_SHAPE, "beside a 0, the -1 in {} could be any size; write the size out",
                   request);
  }
  if (open >= 0 ? count % given != 0 : count != given) {
    return SW_FAIL(
        SW_ERR_SHAPE,
        "shape {} cannot hold the {} elements of shape {}; the sizes must multiply to {}", request,
        count, sw_shape_of(layout), count);
  }
  if (open >= 0) out->shape[open] = count / given;
  return SW_OK;
}

sw_status sw_flattened_shape(const sw_layout *layout, int64_t start, int64_t end, sw_layout *out) {
  int first;
  int last;
  SW_TRY(sw_wrap_dim(start, layout->ndim, &first));
  SW_TRY(sw_wrap_dim(end, layout->ndim, &last));
  if (first > last) {
    return SW_FAIL(SW_ERR_ARGUMENT, "start dim {} comes after end dim {}; swap them", first, last);
  }
  sw_layout_assign(out, layout);
  if (layout->ndim == 0) return sw_layout_insert_dim(out, 0, 1, 1);
  for (int d = last; d > first; d--) {
    out->shape[first] *= out->shape[d];
    sw_layout_remove_dim(out, d);
  }
  return SW_OK;
}

// Dims that step evenly, so that together they act as one dim of `length` elements.
typedef struct {
  int first;
  int64_t length;
  int64_t stride;
} run;

static run run_ending_at(const sw_layout *layout, int last) {
  run found = {last, layout->shape[last], layout->strides[last]};
  for (; found.first > 0; found.first--) {
    int next = found.first - 1;
    bool even = layout->strides[next] == sw_saturating_product(found.length, found.stride);
    if (layout->shape[next] != 1 && !even) break;
    found.length *= layout->shape[next];
  }
  return found;
}

bool sw_layout_find_strides(const sw_layout *layout, sw_layout *out, int conflict[2]) {
  if (layout->ndim == 0 || sw_layout_numel(layout) == 0) {
    sw_layout_make_row_major(out);
    if (sw_same_ints(sw_shape_of(layout), sw_shape_of(out))) sw_layout_assign(out, layout);
    out->offset = layout->offset;
    return true;
  }
  out->offset = layout->offset;
  int d = out->ndim - 1;
  for (int last = layout->ndim - 1; last >= 0;) {
    run current = run_ending_at(layout, last);
    int64_t tiled = 1;
    for (; d >= 0 && (tiled < current.length || out->shape[d] == 1); d--) {
      out->strides[d] = sw_saturating_product(tiled, current.stride);
      tiled *= out->shape[d];
    }
    last = current.first - 1;
    if (tiled == current.length) continue;
    conflict[0] = last;
    conflict[1] = current.first;
    while (layout->shape[conflict[1]] == 1) conflict[1]++;
    return false;
  }
  return true;
}

static sw_status view_as(sw_layout *layout, sw_layout *target) {
  int conflict[2];
  if (sw_layout_find_strides(layout, target, conflict)) {
    sw_layout_assign(layout, target);
    return SW_OK;
  }
  int inner = conflict[1];
  return SW_FAIL(SW_ERR_NOT_VIEWABLE,
                 "shape {} with strides {} cannot be seen as {}: axes {} and {} would have to "
                 "merge, which needs a stride of {} on the first, not {}; use reshape(), which "
                 "copies when it must",
                 sw_shape_of(layout), sw_strides_of(layout), sw_shape_of(target), conflict[0],
                 inner, sw_saturating_product(layout->shape[inner], layout->strides[inner]),
                 layout->strides[conflict[0]]);
}

sw_status sw_layout_view(sw_layout *layout, sw_ints arguments) {
  sw_layout target;
  SW_TRY(sw_resolve_shape(layout, arguments, &target));
  return view_as(layout, &target);
}

sw_status sw_layout_unflatten(sw_layout *layout, sw_ints arguments) {
  int dim;
  SW_TRY(sw_wrap_dim(arguments.values[0], layout->ndim, &dim));
  sw_ints sizes = {arguments.values + 1, arguments.count - 1};
  if (layout->ndim == 0 || sizes.count == 0) {
    return SW_FAIL(SW_ERR_SHAPE, "cannot split dim {} of shape {} into {}; both need a dim", dim,
                   sw_shape_of(layout), sizes);
  }
  sw_layout parts;
  SW_TRY(sw_resolve_shape(&(sw_layout){.ndim = 1, .shape = {layout->shape[dim]}}, sizes, &parts));
  sw_layout split;
  sw_layout_assign(&split, layout);
  sw_layout_remove_dim(&split, dim);
  for (int i = 0; i < parts.ndim; i++) {
    SW_TRY(sw_layout_insert_dim(&split, dim + i, parts.shape[i], 0));
  }
  sw_layout target;
  SW_TRY(sw_layout_set_shape(&target, sw_shape_of(&split), SW_ERR_SHAPE));
  return view_as(layout, &target);
}

static sw_status check_divides(const char *what, int64_t value, int64_t ratio) {
  if (value % ratio == 0) return SW_OK;
  return SW_FAIL(SW_ERR_NOT_VIEWABLE,
                 "{} elements make one of the wider dtype, but {}, {}, is no multiple of that; "
                 "slice to fit, or make a row-major copy first",
                 ratio, what, value);
}

static sw_status widen(sw_layout *layout, int64_t ratio) {
  int last = layout->ndim - 1;
  SW_TRY(check_divides("the last size", layout->shape[last], ratio));
  SW_TRY(check_divides("the offset", layout->offset, ratio));
  layout->shape[last] /= ratio;
  layout->offset /= ratio;
  for (int d = 0; d < last; d++) {
    SW_TRY(check_divides("a stride", layout->strides[d], ratio));
    layout->strides[d] /= ratio;
  }
  return SW_OK;
}

static sw_status split_elements(sw_layout *layout, int64_t ratio) {
  int last = layout->ndim - 1;
  int64_t sizes[SW_MAX_RANK + 1] = {ratio};
  for (int d = 0; d <= last; d++) sizes[d + 1] = layout->shape[d];
  if (!sw_shape_is_countable((sw_ints){sizes, layout->ndim + 1})) {
    return SW_FAIL(SW_ERR_SHAPE,
                   "shape {} times {} is more than 64 bits can count; narrow it first",
                   sw_shape_of(layout), ratio);
  }
  layout->shape[last] *= ratio;
  layout->offset = sw_saturating_product(layout->offset, ratio);
  for (int d = 0; d < last; d++)
    layout->strides[d] = sw_saturating_product(layout->strides[d], ratio);
  return SW_OK;
}

sw_status sw_layout_reinterpret(sw_layout *layout, int from_bytes, int to_bytes) {
  if (from_bytes == to_bytes) return SW_OK;
  int last = layout->ndim - 1;
  if (last < 0) {
    return SW_FAIL(
        SW_ERR_NOT_VIEWABLE,
        "going from {} to {} bytes an element resizes the last dim, and rank 0 has none; "
        "unsqueeze(0) first",
        from_bytes, to_bytes);
  }
  if (layout->strides[last] != 1 && layout->shape[last] != 1) {
    return SW_FAIL(SW_ERR_NOT_VIEWABLE,
                   "going from {} to {} bytes an element needs a last stride of 1, but the strides "
                   "are {}; call contiguous() first",
                   from_bytes, to_bytes, sw_strides_of(layout));
  }
  layout->strides[last] = 1;
  if (to_bytes > from_bytes) return widen(layout, to_bytes / from_bytes);
  return split_elements(layout, from_bytes / to_bytes);
}

void sw_layout_split_pairs(sw_layout *layout, int part) {
  layout->offset = sw_saturate(2 * layout->offset + part);
  for (int d = 0; d < layout->ndim; d++) layout->strides[d] = sw_saturate(2 * layout->strides[d]);
}
