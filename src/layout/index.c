#include "layout/index.h"

#include "base/error.h"

static int64_t clamp_bound(int64_t bound, int64_t size, int64_t step, int64_t if_open) {
  if (bound == SW_OPEN_BOUND) return if_open;
  if (bound < 0) bound += size;
  int64_t before_first = step < 0 ? -1 : 0;
  if (bound < 0) return before_first;
  return bound >= size ? size + before_first : bound;
}

static sw_status take_range(sw_layout *layout, int dim, const int64_t *part) {
  int64_t size = layout->shape[dim];
  int64_t step = part[3] == SW_OPEN_BOUND ? 1 : part[3];
  if (step == 0) {
    return SW_FAIL(SW_ERR_ARGUMENT,
                   "a step of 0 never advances; to repeat an element, use expand()");
  }
  int64_t start = clamp_bound(part[1], size, step, step > 0 ? 0 : size - 1);
  int64_t stop = clamp_bound(part[2], size, step, step > 0 ? size : -1);
  int64_t distance = step > 0 ? stop - start : start - stop;
  int64_t length = distance > 0 ? (distance - 1) / sw_magnitude(step) + 1 : 0;
  sw_layout_take(layout, dim, start < 0 ? 0 : start, length, step);
  return SW_OK;
}

// Checks the parts, and finds how many dims an ellipsis stands for.
static sw_status count_unnamed_dims(const sw_layout *layout, sw_ints parts, int *out) {
  int counts[SW_PART_ELLIPSIS + 1] = {0};
  for (int i = 0; i < parts.count; i += SW_PART_LENGTH) {
    int64_t kind = parts.values[i];
    if (kind < 0 || kind > SW_PART_ELLIPSIS || parts.count - i < SW_PART_LENGTH) {
      return SW_FAIL(SW_ERR_ARGUMENT, "{} is not a parsed index", parts);
    }
    counts[kind]++;
  }
  if (counts[SW_PART_ELLIPSIS] > 1) {
    return SW_FAIL(SW_ERR_INDEX, "an index can have only one \"...\"; write the others as \":\"");
  }
  int named = counts[SW_PART_INTEGER] + counts[SW_PART_RANGE];
  if (named > layout->ndim) {
    return SW_FAIL(SW_ERR_INDEX,
                   "the index names {} dims, but shape {} has {}; drop the extra parts", named,
                   sw_shape_of(layout), layout->ndim);
  }
  *out = layout->ndim - named;
  return SW_OK;
}

// New axes go straight into `result`, so only the final rank is limited, not those on the way.
static sw_status append_dim(sw_layout *result, const sw_layout *from, int dim) {
  return sw_layout_insert_dim(result, result->ndim, from->shape[dim], from->strides[dim]);
}

sw_status sw_layout_slice(sw_layout *layout, sw_ints arguments) {
  int unnamed;
  SW_TRY(count_unnamed_dims(layout, arguments, &unnamed));
  sw_layout result;
  result.ndim = 0;
  int dim = 0;
  for (int i = 0; i < arguments.count; i += SW_PART_LENGTH) {
    const int64_t *part = arguments.values + i;
    if (part[0] == SW_PART_INTEGER) {
      int64_t index;
      SW_TRY(sw_wrap_index(part[1], layout->shape[dim], dim, &index));
      sw_layout_take(layout, dim++, index, 1, 1);
    } else if (part[0] == SW_PART_RANGE) {
      SW_TRY(take_range(layout, dim, part));
      SW_TRY(append_dim(&result, layout, dim++));
    } else if (part[0] == SW_PART_NEW_AXIS) {
      SW_TRY(sw_layout_insert_dim(&result, result.ndim, 1, sw_new_dim_stride(layout, dim)));
    } else {
      for (int skipped = 0; skipped < unnamed; skipped++)
        SW_TRY(append_dim(&result, layout, dim++));
    }
  }
  while (dim < layout->ndim) SW_TRY(append_dim(&result, layout, dim++));
  result.offset = layout->offset;
  sw_layout_assign(layout, &result);
  return SW_OK;
}
