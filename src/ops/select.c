// Ops that pick elements by the values of another tensor.
#include <string.h>

#include "apply/apply.h"
#include "apply/history.h"
#include "base/error.h"
#include "engine/copy.h"
#include "engine/loop_nest.h"
#include "ops/accumulate.h"
#include "ops/gradient.h"
#include "ops/rules.h"
#include "ops/table.h"

static sw_status infer_index_select(const sw_call *call, sw_outcome *outcome) {
  const sw_array *index = sw_input(call, 1);
  sw_layout picked = sw_input(call, 0)->layout;
  int dim;
  SW_TRY(sw_wrap_dim(call->ints.values[0], picked.ndim, &dim));
  if (sw_category_of(index->dtype) != SW_INTEGER) {
    return SW_FAIL(SW_ERR_DTYPE,
                   "the index is {}, but must be of an integer dtype; make it with {dtype: "
                   "\"int32\"}, or use maskedSelect() for a mask",
                   sw_dtype_name(index->dtype));
  }
  int64_t count = sw_layout_numel(&index->layout);
  if (index->layout.ndim > 1 || (picked.ndim == 0 && count != 1)) {
    return SW_FAIL(SW_ERR_SHAPE,
                   "an index of shape {} cannot pick from shape {}; give one dim of indices, and "
                   "reshape the result",
                   sw_shape_of(&index->layout), sw_shape_of(&picked));
  }
  picked.shape[dim] = count;
  SW_TRY(sw_layout_set_shape(&outcome->layout, sw_shape_of(&picked), SW_ERR_OUT_OF_MEMORY));
  sw_layout_make_row_major(&outcome->layout);
  return SW_OK;
}

// A tensor cut into slices along the dim that is picked from. Rank 0 is one slice.
typedef struct {
  sw_span first;
  sw_layout layout;
  int dim;
  int64_t count, byte_step;
} slices;

static void cut(sw_span span, sw_ints ints, slices *out) {
  sw_layout_assign(&out->layout, span.layout);
  out->first = (sw_span){span.data, span.dtype, &out->layout};
  int ndim = out->layout.ndim;
  out->dim = ndim > 0 ? (int)((ints.values[0] + ndim) % ndim) : 0;
  out->count = ndim > 0 ? out->layout.shape[out->dim] : 1;
  out->byte_step = out->count > 1 ? out->layout.strides[out->dim] * sw_item_size(span.dtype) : 0;
  if (ndim > 0) sw_layout_remove_dim(&out->layout, out->dim);
}

static sw_span slice_at(const slices *all, int64_t index) {
  sw_span slice = all->first;
  slice.data += (index < 0 ? index + all->count : index) * all->byte_step;
  return slice;
}

static int64_t index_at(sw_span index, int64_t i) {
  int64_t step = index.layout->ndim > 0 ? index.layout->strides[0] : 0;
  sw_scalar value = sw_scalar_load(index.data + i * step * sw_item_size(index.dtype), index.dtype);
  return value.kind == SW_SCALAR_UINT && value.i < 0 ? INT64_MAX : value.i;
}

static sw_status check_indices(const sw_array *source, const sw_array *index, sw_ints ints) {
  slices all;
  cut(sw_array_span(source), ints, &all);
  sw_span indices = sw_array_span(index);
  for (int64_t i = 0, count = sw_layout_numel(&index->layout), wrapped; i < count; i++) {
    SW_TRY(sw_wrap_index(index_at(indices, i), all.count, all.dim, &wrapped));
  }
  return SW_OK;
}

static sw_status check_index_select(const sw_call *call, const sw_outcome *outcome, void **block) {
  (void)outcome, (void)block;
  return check_indices(sw_input(call, 0), sw_input(call, 1), call->ints);
}

static void run_index_select(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  (void)outcome;
  slices from;
  slices to;
  cut(sw_array_span(sw_input(call, 0)), call->ints, &from);
  cut(out, call->ints, &to);
  sw_span indices = sw_array_span(sw_input(call, 1));
  bool runs = sw_layout_is_contiguous(&from.layout) && sw_layout_is_contiguous(&to.layout);
  size_t run_bytes = (size_t)sw_layout_numel(&to.layout) * sw_item_size(out.dtype);
  for (int64_t i = 0; i < to.count; i++) {
    sw_span source = slice_at(&from, index_at(indices, i));
    if (runs && source.data) {
      memcpy(slice_at(&to, i).data, source.data, run_bytes);
    } else {
      sw_engine_copy(slice_at(&to, i), source);
    }
  }
}

// Whether a gradient that is scattered by `selector` has any bytes to move.
static bool scatters(sw_builder *b, const sw_tensor *selector) {
  if (b->status != SW_OK || sw_array_is_meta(&b->grad->array)) return false;
  b->status = sw_array_need_data(&selector->array);
  return b->status == SW_OK && sw_layout_numel(sw_layout_of(b->grad)) > 0;
}

static sw_tensor *index_select_gradient(sw_builder *b, int operand) {
  sw_tensor *index = sw_saved(b, 1);
  sw_tensor *total = sw_zeros_for(b, sw_shape_of(sw_operand_layout(b, operand)));
  if (!scatters(b, index)) return total;
  // uncheckedGrad() may find other indices than those that were saved.
  b->status = check_indices(&total->array, &index->array, b->call->ints);
  slices from;
  slices to;
  cut(sw_array_span(&b->grad->array), b->call->ints, &from);
  cut(sw_array_span(&total->array), b->call->ints, &to);
  for (int64_t i = 0; b->status == SW_OK && i < from.count; i++) {
    sw_accumulate(slice_at(&to, index_at(sw_array_span(&index->array), i)), slice_at(&from, i));
  }
  return total;
}

// Moves up to `limit` elements between those of `full` where the mask holds and the dense run
// `packed`. Returns how many; with no `packed`, it only counts.
static int64_t move_masked(sw_span full, const sw_tensor *mask, char *packed, int64_t limit,
                           bool to_packed) {
  sw_layout mask_layout;
  sw_layout_broadcast(sw_layout_of(mask), sw_shape_of(full.layout), &mask_layout);
  const char *flags = sw_array_span_at(&mask->array, &mask_layout).data;
  if (!flags || !full.data) return 0;  // it is empty
  int64_t size = sw_item_size(full.dtype);
  sw_loop_nest nest;
  sw_loop run = sw_nest_of_runs(&nest, (sw_span[]){full, {NULL, SW_BOOL, &mask_layout}}, 2);
  sw_walk walk;
  sw_walk_start(&walk, &nest);
  int64_t moved = 0;
  do {
    for (int64_t i = 0; i < run.size && moved < limit; i++) {
      if (!flags[walk.offsets[1] + i * run.strides[1]]) continue;
      if (packed) {
        char *element = full.data + walk.offsets[0] + i * run.strides[0];
        char *slot = packed + moved * size;
        memcpy(to_packed ? slot : element, to_packed ? element : slot, (size_t)size);
      }
      moved++;
    }
  } while (sw_walk_advance(&walk, &nest));
  return moved;
}

static sw_status common_shape(const sw_layout *input, const sw_layout *mask, sw_layout *out) {
  sw_layout_assign(out, input);
  return sw_broadcast_shapes(out, sw_shape_of(mask));
}

// The size of the result depends on values, so it cannot be inferred.
static sw_status masked_select(const sw_call *call, sw_tensor **out) {
  const sw_array *input = sw_input(call, 0);
  const sw_tensor *mask = call->operands[1].tensor;
  sw_layout shape;
  SW_TRY(sw_check_mask(&mask->array));
  SW_TRY(common_shape(&input->layout, sw_layout_of(mask), &shape));
  SW_TRY(sw_array_need_data(input));
  SW_TRY(sw_array_need_data(&mask->array));
  // Counting each flag once keeps the refusal of a huge expanded mask quick.
  sw_layout distinct = *sw_layout_of(mask);
  sw_layout_collapse(&distinct);
  sw_tensor flags = {.array = {mask->array.storage, SW_BOOL, distinct}};
  int64_t count = move_masked(sw_array_span(&flags.array), &flags, NULL, INT64_MAX, true);
  if (count > 0) count *= sw_layout_numel(&shape) / sw_layout_numel(&distinct);
  sw_layout flat = {.ndim = 1, .shape = {count}, .strides = {1}};
  SW_TRY(sw_tensor_allocate(input->dtype, &flat, input->storage->device, out));
  sw_span_space space;
  sw_span source = sw_operand_span(&call->operands[0], input->dtype, sw_shape_of(&shape), &space);
  move_masked(source, mask, (*out)->array.storage->data, count, true);
  return sw_record_fresh(call, out);
}

static sw_tensor *masked_select_gradient(sw_builder *b, int operand) {
  sw_layout shape;
  b->status = common_shape(sw_operand_layout(b, operand), sw_operand_layout(b, 1), &shape);
  sw_tensor *mask = sw_saved(b, 1);
  sw_tensor *packed = op_contiguous(b, b->grad);
  sw_tensor *total = sw_zeros_for(b, sw_shape_of(&shape));
  if (scatters(b, mask)) {
    move_masked(sw_array_span(&total->array), mask, sw_array_span(&packed->array).data,
                sw_layout_numel(sw_layout_of(packed)), false);
  }
  return total;
}

const sw_op sw_select_ops[] = {
    {"indexSelect", .parameters = SW_METHOD(SW_DIM, SW_PARAMETER(TENSOR, "index", .indices = true)),
     .family = SW_FAMILY_COPY, .saves = {SW_SAVES_1}, .infer = infer_index_select,
     .prepare = check_index_select, .run = run_index_select, .gradient = index_select_gradient},
    {"maskedSelect", .parameters = SW_METHOD(SW_PARAMETER(TENSOR, "mask")),
     .family = SW_FAMILY_COPY, .saves = {SW_SAVES_0 | SW_SAVES_1}, .flags = SW_OP_UNSTABLE,
     .perform = masked_select, .gradient = masked_select_gradient},
    {0},
};
