#include "ops/index_plan.h"

#include "base/error.h"
#include "kernels/reduce.h"
#include "layout/index.h"

int64_t sw_count_true(const sw_array *mask) {
  if (sw_layout_numel(&mask->layout) == 0) return 0;
  // Counting each flag once keeps the refusal of a huge expanded mask quick.
  sw_layout distinct = mask->layout;
  sw_layout_collapse(&distinct);
  sw_layout single = distinct;
  for (int d = 0; d < single.ndim; d++) single.shape[d] = single.strides[d] = 1;
  int64_t count;
  sw_kernel_reduce(&sw_reduction_sum, (sw_span){(char *)&count, SW_INT64, &single},
                   sw_array_span_at(mask, &distinct), (1U << single.ndim) - 1,
                   sw_kernel_workspace());
  return count * (sw_layout_numel(&mask->layout) / sw_layout_numel(&distinct));
}

static void begin(sw_index_plan *plan, int64_t offset) {
  plan->outer.ndim = plan->inner.ndim = plan->picks.ndim = plan->term_count = 0;
  plan->outer.offset = offset;
  plan->is_size_unknown = false;
}

// Adds the dims of `from`, from `start` up to `end`, after those of `to`. They must fit.
static void append_dims(sw_layout *to, const sw_layout *from, int start, int end) {
  for (int d = start; d < end; d++, to->ndim++) {
    to->shape[to->ndim] = from->shape[d];
    to->strides[to->ndim] = from->strides[d];
  }
}

static sw_status check_integers(const sw_array *index, const char *way_out) {
  if (sw_category_of(index->dtype) == SW_INTEGER) return SW_OK;
  return SW_FAIL(SW_ERR_DTYPE,
                 "the index is {}, but must be of an integer dtype; make it with {dtype: "
                 "\"int32\"}, or {}",
                 sw_dtype_name(index->dtype), way_out);
}

static int rank_indexed_by(const sw_array *index) {
  return index->dtype == SW_BOOL ? index->layout.ndim : 1;
}

// `index` picks from `layout`, starting at `dim`, which is `first_dim` of the indexed tensor.
static sw_status add_term(sw_index_plan *plan, const sw_array *index, const sw_layout *layout,
                          int dim, int first_dim) {
  if (plan->term_count == SW_MAX_RANK) {
    return SW_FAIL(SW_ERR_INDEX, "the index has over {} tensors; use fewer", SW_MAX_RANK);
  }
  sw_index_term *term = &plan->terms[plan->term_count++];
  sw_array_describe(&term->indices, index->dtype, &index->layout);
  term->indices.storage = index->storage;
  term->first_dim = first_dim;
  term->dims.ndim = 0;
  append_dims(&term->dims, layout, dim, dim + rank_indexed_by(index));
  sw_ints shape = sw_shape_of(&index->layout);
  if (index->dtype == SW_BOOL) {
    if (!sw_same_ints(shape, sw_shape_of(&term->dims))) {
      return SW_FAIL(SW_ERR_INDEX,
                     "the mask has shape {}, but from dim {} on the tensor has {}; a mask must "
                     "match the dims that it covers",
                     shape, first_dim, sw_shape_of(&term->dims));
    }
    plan->is_size_unknown |= sw_array_is_meta(index);
    term->count = sw_array_is_meta(index) ? 1 : sw_count_true(index);
    shape = (sw_ints){&term->count, 1};
  }
  sw_layout before = plan->picks;
  if (sw_broadcast_shapes(&plan->picks, shape) != SW_OK) {
    return SW_FAIL(SW_ERR_INDEX,
                   "indices of shapes {} and {} do not broadcast together; for every pairing of "
                   "them, give each a dim of its own, as in [[0], [1]] and [0, 1, 2]",
                   sw_shape_of(&before), shape);
  }
  for (int d = 0; d < plan->picks.ndim; d++) plan->picks.strides[d] = 0;
  return SW_OK;
}

static sw_status finish(sw_index_plan *plan) {
  const sw_layout *groups[] = {&plan->outer, &plan->picks, &plan->inner};
  sw_layout *selected = &plan->selected;
  SW_TRY(sw_check_rank(plan->outer.ndim + plan->picks.ndim + plan->inner.ndim));
  selected->ndim = 0;
  for (int g = 0; g < 3; g++) append_dims(selected, groups[g], 0, groups[g]->ndim);
  SW_TRY(sw_layout_set_shape(selected, sw_shape_of(selected), SW_ERR_OUT_OF_MEMORY));
  sw_layout_make_row_major(selected);
  return SW_OK;
}

// ---- By parts ----

// The parts of an index, with whole ranges in place of each tensor.
typedef struct {
  int64_t values[(SW_MAX_PARTS + SW_MAX_RANK) * SW_PART_LENGTH];
  int count;
  int named_dims;
} basic_parts;

static void append_part(basic_parts *basic, const int64_t *part) {
  for (int i = 0; i < SW_PART_LENGTH; i++) basic->values[basic->count++] = part[i];
  basic->named_dims += part[0] == SW_PART_INTEGER || part[0] == SW_PART_RANGE;
}

static sw_status strip_tensors(const sw_call *call, sw_ints parts, basic_parts *out) {
  static const int64_t whole[] = {SW_PART_RANGE, SW_OPEN_BOUND, SW_OPEN_BOUND, SW_OPEN_BOUND};
  int next = sw_fixed_operand_count(call->op->parameters);
  bool valid = parts.count % SW_PART_LENGTH == 0 && parts.count <= SW_MAX_PARTS * SW_PART_LENGTH;
  out->count = out->named_dims = 0;
  for (int i = 0; valid && i < parts.count; i += SW_PART_LENGTH) {
    if (parts.values[i] != SW_PART_TENSOR) {
      append_part(out, parts.values + i);
      continue;
    }
    valid = next < call->count;
    if (!valid) break;
    const sw_array *index = sw_input(call, next++);
    if (index->dtype != SW_BOOL) SW_TRY(check_integers(index, "make a mask with ne(0)"));
    // Past the rank, the slice is refused anyway.
    for (int d = 0; d < rank_indexed_by(index) && out->named_dims <= SW_MAX_RANK; d++) {
      append_part(out, whole);
    }
  }
  if (valid && next == call->count) return SW_OK;
  return SW_FAIL(SW_ERR_ARGUMENT, "the index must have one \"?\" for each of its tensors");
}

sw_status sw_plan_by_parts(const sw_call *call, const sw_layout *indexed, sw_index_plan *plan) {
  sw_ints parts = sw_ints_argument(call, "parts");
  basic_parts basic;
  SW_TRY(strip_tensors(call, parts, &basic));
  sw_layout view = *indexed;
  SW_TRY(sw_layout_slice(&view, (sw_ints){basic.values, basic.count}));
  begin(plan, view.offset);

  // As in NumPy, the broadcast dims stand where the tensors and integers do, if no other part comes
  // between those. Otherwise they go first.
  int next = sw_fixed_operand_count(call->op->parameters);
  int groups = 0;
  int place = 0;
  bool in_group = false;
  sw_dim_set picked = 0;
  for (int i = 0, dim = 0, indexed_dim = 0; i < parts.count; i += SW_PART_LENGTH) {
    int64_t kind = parts.values[i];
    bool picks = kind == SW_PART_TENSOR || kind == SW_PART_INTEGER;
    if (picks && !in_group) place = groups++ == 0 ? dim : 0;
    in_group = picks;
    int width = kind == SW_PART_ELLIPSIS ? indexed->ndim - basic.named_dims : 1;
    if (kind == SW_PART_TENSOR) {
      width = rank_indexed_by(sw_input(call, next));
      SW_TRY(add_term(plan, sw_input(call, next++), &view, dim, indexed_dim));
      picked |= ((1U << width) - 1) << dim;
    }
    if (kind != SW_PART_INTEGER) dim += width;
    if (kind != SW_PART_NEW_AXIS) indexed_dim += width;
  }
  if (plan->term_count == 0) place = 0;
  for (int d = 0; d < view.ndim; d++) {
    if (!(picked >> d & 1)) append_dims(d < place ? &plan->outer : &plan->inner, &view, d, d + 1);
  }
  return finish(plan);
}

// ---- Along one dim ----

// Rank 0 is indexed as a vector of one element.
static sw_layout with_a_dim(const sw_layout *layout) {
  return layout->ndim > 0 ? *layout
                          : (sw_layout){.ndim = 1, .offset = layout->offset, .shape = {1}};
}

sw_status sw_plan_by_vector(const sw_call *call, const sw_layout *indexed, sw_index_plan *plan) {
  sw_array index = sw_tensor_argument(call, "index")->array;
  int dim;
  SW_TRY(sw_wrap_dim(sw_int_argument(call, "dim"), indexed->ndim, &dim));
  SW_TRY(check_integers(&index, "give a mask to index()"));
  if (index.layout.ndim > 1 || (indexed->ndim == 0 && sw_layout_numel(&index.layout) != 1)) {
    return SW_FAIL(SW_ERR_SHAPE,
                   "an index of shape {} cannot pick from shape {}; give one dim of indices, or "
                   "use index()",
                   sw_shape_of(&index.layout), sw_shape_of(indexed));
  }
  sw_layout layout = with_a_dim(indexed);
  index.layout = with_a_dim(&index.layout);
  if (indexed->ndim == 0) index.layout.ndim = 0;
  begin(plan, layout.offset);
  append_dims(&plan->outer, &layout, 0, dim);
  append_dims(&plan->inner, &layout, dim + 1, layout.ndim);
  SW_TRY(add_term(plan, &index, &layout, dim, dim));
  return finish(plan);
}

sw_status sw_plan_by_element(const sw_call *call, const sw_layout *indexed, sw_index_plan *plan) {
  const sw_array *index = &sw_tensor_argument(call, "index")->array;
  int dim;
  SW_TRY(sw_wrap_dim(sw_int_argument(call, "dim"), indexed->ndim, &dim));
  SW_TRY(check_integers(index, "give a mask to index()"));
  sw_layout layout = with_a_dim(indexed);
  sw_layout reach = with_a_dim(&index->layout);
  bool fits = reach.ndim == layout.ndim;
  for (int d = 0; fits && d < layout.ndim; d++)
    fits = d == dim || reach.shape[d] <= layout.shape[d];
  if (!fits && sw_layout_numel(&reach) > 0) {
    return SW_FAIL(SW_ERR_SHAPE,
                   "an index of shape {} does not go with shape {}: it needs as many dims, and "
                   "none larger but dim {}. To take whole slices, use index()",
                   sw_shape_of(&index->layout), sw_shape_of(indexed), dim);
  }
  begin(plan, layout.offset);
  SW_TRY(add_term(plan, index, &layout, dim, dim));
  for (int d = 0; fits && d < plan->picks.ndim; d++) {
    if (d != dim) plan->picks.strides[d] = layout.strides[d];
  }
  return finish(plan);
}

sw_status sw_plan_by_mask(const sw_call *call, const sw_layout *indexed, sw_index_plan *plan) {
  const sw_array *given = &sw_tensor_argument(call, "mask")->array;
  sw_layout shape = *indexed;
  SW_TRY(sw_broadcast_shapes(&shape, sw_shape_of(&given->layout)));
  sw_layout layout;
  sw_array mask = *given;
  sw_layout_broadcast(indexed, sw_shape_of(&shape), &layout);
  sw_layout_broadcast(&given->layout, sw_shape_of(&shape), &mask.layout);
  begin(plan, layout.offset);
  SW_TRY(add_term(plan, &mask, &layout, 0, 0));
  return finish(plan);
}
