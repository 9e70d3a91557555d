#include "layout/views.h"

#include "base/error.h"

static sw_status wrap_existing_dim(const sw_layout *layout, int64_t dim, int *out) {
  if (layout->ndim > 0) return sw_wrap_dim(dim, layout->ndim, out);
  return SW_FAIL(SW_ERR_INDEX, "a tensor of rank 0 has no dim {}; add one with unsqueeze(0)", dim);
}

sw_status sw_wrap_index(int64_t index, int64_t size, int dim, int64_t *out) {
  if (size == 0) {
    return SW_FAIL(SW_ERR_INDEX, "dim {} is empty, so it has no index {}; take a range instead",
                   dim, index);
  }
  if (index < -size || index >= size) {
    return SW_FAIL(SW_ERR_INDEX, "index {} is outside dim {} of size {}; use one from {} to {}",
                   index, dim, size, -size, size - 1);
  }
  *out = index < 0 ? index + size : index;
  return SW_OK;
}

void sw_layout_take(sw_layout *layout, int dim, int64_t start, int64_t length, int64_t step) {
  layout->offset = sw_saturate(layout->offset + sw_saturating_product(start, layout->strides[dim]));
  layout->shape[dim] = length;
  layout->strides[dim] = sw_saturating_product(layout->strides[dim], step);
}

sw_status sw_layout_select(sw_layout *layout, sw_ints arguments) {
  int dim;
  int64_t index;
  SW_TRY(wrap_existing_dim(layout, arguments.values[0], &dim));
  SW_TRY(sw_wrap_index(arguments.values[1], layout->shape[dim], dim, &index));
  sw_layout_take(layout, dim, index, 1, 1);
  sw_layout_remove_dim(layout, dim);
  return SW_OK;
}

sw_status sw_layout_narrow(sw_layout *layout, sw_ints arguments) {
  int dim;
  SW_TRY(wrap_existing_dim(layout, arguments.values[0], &dim));
  int64_t size = layout->shape[dim];
  int64_t start = arguments.values[1] < 0 ? arguments.values[1] + size : arguments.values[1];
  int64_t length = arguments.values[2];
  if (length < 0) return SW_FAIL(SW_ERR_ARGUMENT, "length {} is negative; use 0 or more", length);
  if (start < 0 || start > size - length) {
    return SW_FAIL(SW_ERR_INDEX,
                   "start {} with length {} leaves dim {} of size {}; slice() clamps instead",
                   arguments.values[1], length, dim, size);
  }
  sw_layout_take(layout, dim, start, length, 1);
  return SW_OK;
}

// New dim d is old dim order[d].
static void reorder(sw_layout *layout, const int *order) {
  sw_layout old;
  sw_layout_assign(&old, layout);
  for (int d = 0; d < layout->ndim; d++) {
    layout->shape[d] = old.shape[order[d]];
    layout->strides[d] = old.strides[order[d]];
  }
}

static int wrapped(int64_t valid_dim, int ndim) {
  return (int)(valid_dim < 0 ? valid_dim + ndim : valid_dim);
}

sw_status sw_layout_permute(sw_layout *layout, sw_ints arguments) {
  if (arguments.count != layout->ndim) {
    return SW_FAIL(SW_ERR_ARGUMENT, "{} does not order the {} dims of shape {}; list each dim once",
                   arguments, layout->ndim, sw_shape_of(layout));
  }
  sw_dim_set seen;
  SW_TRY(sw_wrap_dims(arguments, layout->ndim, &seen));
  int order[SW_MAX_RANK];
  for (int d = 0; d < layout->ndim; d++) order[d] = wrapped(arguments.values[d], layout->ndim);
  reorder(layout, order);
  return SW_OK;
}

static void swap(int64_t *a, int64_t *b) {
  int64_t old = *a;
  *a = *b;
  *b = old;
}

static void swap_dims(sw_layout *layout, int a, int b) {
  swap(&layout->shape[a], &layout->shape[b]);
  swap(&layout->strides[a], &layout->strides[b]);
}

sw_status sw_layout_transpose(sw_layout *layout, sw_ints arguments) {
  int a;
  int b;
  SW_TRY(sw_wrap_dim(arguments.values[0], layout->ndim, &a));
  SW_TRY(sw_wrap_dim(arguments.values[1], layout->ndim, &b));
  if (a != b) swap_dims(layout, a, b);
  return SW_OK;
}

sw_status sw_layout_reverse(sw_layout *layout, sw_ints arguments) {
  (void)arguments;
  for (int d = 0; d < layout->ndim / 2; d++) swap_dims(layout, d, layout->ndim - 1 - d);
  return SW_OK;
}

static sw_status malformed(sw_ints arguments) {
  return SW_FAIL(SW_ERR_ARGUMENT, "the counts in {} do not match the lists that follow them",
                 arguments);
}

sw_status sw_layout_movedim(sw_layout *layout, sw_ints arguments) {
  if (arguments.values[0] < 0 || arguments.values[0] >= arguments.count)
    return malformed(arguments);
  sw_ints from = {arguments.values + 1, (int)arguments.values[0]};
  sw_ints to = {from.values + from.count, arguments.count - 1 - from.count};
  if (from.count != to.count) {
    return SW_FAIL(SW_ERR_ARGUMENT, "cannot move dims {} to {}; give one place for each dim", from,
                   to);
  }
  sw_dim_set moved;
  sw_dim_set taken;
  SW_TRY(sw_wrap_dims(from, layout->ndim, &moved));
  SW_TRY(sw_wrap_dims(to, layout->ndim, &taken));
  if (layout->ndim == 0) return SW_OK;
  int order[SW_MAX_RANK] = {0};
  for (int i = 0; i < from.count; i++) {
    order[wrapped(to.values[i], layout->ndim)] = wrapped(from.values[i], layout->ndim);
  }
  for (int d = 0, next = 0; d < layout->ndim; d++) {
    if (taken >> d & 1) continue;
    while (moved >> next & 1) next++;
    order[d] = next++;
  }
  reorder(layout, order);
  return SW_OK;
}

sw_status sw_layout_squeeze(sw_layout *layout, sw_ints arguments) {
  sw_dim_set dims = ~0U;
  if (arguments.count > 0) SW_TRY(sw_wrap_dims(arguments, layout->ndim, &dims));
  for (int d = layout->ndim - 1; d >= 0; d--) {
    if ((dims >> d & 1) && layout->shape[d] == 1) sw_layout_remove_dim(layout, d);
  }
  return SW_OK;
}

int64_t sw_new_dim_stride(const sw_layout *layout, int dim) {
  return dim < layout->ndim ? sw_saturating_product(layout->shape[dim], layout->strides[dim]) : 1;
}

sw_status sw_layout_unsqueeze(sw_layout *layout, sw_ints arguments) {
  int dim;
  SW_TRY(sw_wrap_dim(arguments.values[0], layout->ndim + 1, &dim));
  return sw_layout_insert_dim(layout, dim, 1, sw_new_dim_stride(layout, dim));
}

static sw_status check_countable(const sw_layout *layout) {
  sw_layout checked;
  return sw_layout_set_shape(&checked, sw_shape_of(layout), SW_ERR_SHAPE);
}

sw_status sw_layout_expand(sw_layout *layout, sw_ints arguments) {
  SW_TRY(sw_check_rank(arguments.count));
  sw_layout old;
  sw_layout_assign(&old, layout);
  int added = arguments.count - old.ndim;
  if (added < 0) {
    return SW_FAIL(SW_ERR_SHAPE, "{} has fewer dims than shape {}; give a size or -1 for each",
                   arguments, sw_shape_of(&old));
  }
  layout->ndim = arguments.count;
  int64_t stride_if_new = 0;
  for (int d = layout->ndim - 1; d >= 0; d--) {
    int64_t size = d >= added ? old.shape[d - added] : 1;
    int64_t stride = d >= added ? old.strides[d - added] : stride_if_new;
    int64_t wanted = arguments.values[d] == -1 && d >= added ? size : arguments.values[d];
    if (wanted < 0 || (wanted != size && size != 1)) {
      return SW_FAIL(SW_ERR_SHAPE,
                     "cannot expand shape {} to {} at dim {}; only a dim of size 1 can change, and "
                     "-1 only keeps an existing one. repeat() copies instead",
                     sw_shape_of(&old), arguments, d);
    }
    layout->shape[d] = wanted;
    layout->strides[d] = wanted == size ? stride : 0;
    stride_if_new = sw_saturating_product(wanted, layout->strides[d]);
  }
  return check_countable(layout);
}

sw_status sw_layout_flip(sw_layout *layout, sw_ints arguments) {
  sw_dim_set dims;
  SW_TRY(sw_wrap_dims(arguments, layout->ndim, &dims));
  for (int d = 0; d < layout->ndim; d++) {
    int64_t size = layout->shape[d];
    if (dims >> d & 1) sw_layout_take(layout, d, size > 0 ? size - 1 : 0, size, -1);
  }
  return SW_OK;
}

sw_status sw_layout_diagonal(sw_layout *layout, sw_ints arguments) {
  int rows;
  int columns;
  SW_TRY(sw_wrap_dim(arguments.values[1], layout->ndim, &rows));
  SW_TRY(sw_wrap_dim(arguments.values[2], layout->ndim, &columns));
  if (rows == columns) {
    return SW_FAIL(SW_ERR_ARGUMENT, "both dims are dim {} of shape {}; name two different dims",
                   rows, sw_shape_of(layout));
  }
  int64_t shift = arguments.values[0] == INT64_MIN ? INT64_MAX : sw_magnitude(arguments.values[0]);
  int shifted = arguments.values[0] >= 0 ? columns : rows;
  int64_t length = layout->shape[rows + columns - shifted];
  if (length > layout->shape[shifted] - shift) length = layout->shape[shifted] - shift;
  if (length > 0) sw_layout_take(layout, shifted, shift, length, 1);
  int64_t stride = sw_saturate(layout->strides[rows] + layout->strides[columns]);
  sw_layout_remove_dim(layout, rows > columns ? rows : columns);
  sw_layout_remove_dim(layout, rows > columns ? columns : rows);
  return sw_layout_insert_dim(layout, layout->ndim, length > 0 ? length : 0, stride);
}

sw_status sw_layout_unfold(sw_layout *layout, sw_ints arguments) {
  int dim;
  SW_TRY(sw_wrap_dim(arguments.values[0], layout->ndim, &dim));
  int64_t window = arguments.values[1];
  int64_t step = arguments.values[2];
  int64_t size = layout->ndim > 0 ? layout->shape[dim] : 1;
  if (step < 1) return SW_FAIL(SW_ERR_ARGUMENT, "step {} is not positive; use 1 or more", step);
  if (window < 0 || window > size || size - window == INT64_MAX) {
    return SW_FAIL(window < 0 ? SW_ERR_ARGUMENT : SW_ERR_SHAPE,
                   "a window of {} does not fit dim {} of size {}; use one from 0 to {}", window,
                   dim, size, size);
  }
  if (layout->ndim == 0) return sw_layout_insert_dim(layout, 0, window, 1);
  SW_TRY(sw_layout_insert_dim(layout, layout->ndim, window, layout->strides[dim]));
  sw_layout_take(layout, dim, 0, (size - window) / step + 1, step);
  return check_countable(layout);
}

sw_status sw_layout_as_strided(sw_layout *layout, sw_ints arguments) {
  int64_t sizes = arguments.values[0];
  int64_t steps = arguments.values[1];
  if (sizes < 0 || steps < 0 || sizes > arguments.count - 2 - steps) return malformed(arguments);
  sw_ints shape = {arguments.values + 2, (int)sizes};
  sw_ints strides = {shape.values + sizes, (int)steps};
  if (sizes != steps) {
    return SW_FAIL(SW_ERR_ARGUMENT,
                   "shape {} and strides {} differ in length; give one stride a dim", shape,
                   strides);
  }
  SW_TRY(sw_layout_set_shape(layout, shape, SW_ERR_SHAPE));
  for (int d = 0; d < layout->ndim; d++) layout->strides[d] = sw_saturate(strides.values[d]);
  if (arguments.count > 2 + sizes + steps) layout->offset = sw_saturate(strides.values[steps]);
  return SW_OK;
}
