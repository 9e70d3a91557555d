// Ops that lay tensors side by side.
#include "base/error.h"
#include "engine/copy.h"
#include "ops/gradient.h"
#include "ops/rules.h"
#include "ops/table.h"

enum { CAT, STACK };

// As in PyTorch, cat() passes over tensors of shape [0], so that one can start a growing result.
static bool is_skipped(const sw_op *op, const sw_layout *layout) {
  return op->variant == CAT && layout->ndim == 1 && layout->shape[0] == 0;
}

static int64_t length_along(const sw_op *op, const sw_layout *layout, int dim) {
  if (op->variant == STACK) return 1;
  return is_skipped(op, layout) ? 0 : layout->shape[dim];
}

static sw_status check_joinable(const sw_call *call, int index, const sw_layout *first, int dim) {
  const sw_layout *layout = &sw_input(call, index)->layout;
  bool cat = call->op->variant == CAT;
  bool fits = layout->ndim == first->ndim;
  for (int d = 0; fits && d < first->ndim; d++) {
    fits = layout->shape[d] == first->shape[d] || (cat && d == dim);
  }
  if (fits || is_skipped(call->op, layout)) return SW_OK;
  return SW_FAIL(SW_ERR_SHAPE, "the tensor at index {} has shape {}, which does not go with {}; {}",
                 index, sw_shape_of(layout), sw_shape_of(first),
                 cat ? "all sizes must match, but for the dim that is joined"
                     : "give them one shape, or use cat()");
}

static sw_status too_long(int dim) {
  return SW_FAIL(SW_ERR_OUT_OF_MEMORY, "dim {} would be longer than 64 bits can count; use less",
                 dim);
}

static sw_status infer_join(const sw_call *call, sw_outcome *outcome) {
  if (call->count == 0)
    return SW_FAIL(SW_ERR_ARGUMENT, "the list is empty; give at least one tensor");
  const sw_layout *first = &sw_input(call, 0)->layout;
  for (int i = 1; i < call->count; i++) {
    SW_TRY(sw_promote(outcome->dtype, sw_input(call, i)->dtype, &outcome->dtype));
    if (is_skipped(call->op, first)) first = &sw_input(call, i)->layout;
  }
  bool stack = call->op->variant == STACK;
  if (!stack && first->ndim == 0) {
    return SW_FAIL(SW_ERR_SHAPE, "a tensor of rank 0 has no dim to join along; use stack()");
  }
  int dim;
  SW_TRY(sw_wrap_dim(call->ints.values[0], first->ndim + stack, &dim));
  sw_layout joined = *first;
  if (stack) SW_TRY(sw_layout_insert_dim(&joined, dim, 0, 0));
  joined.shape[dim] = 0;
  for (int i = 0; i < call->count; i++) {
    SW_TRY(check_joinable(call, i, first, dim));
    int64_t length = length_along(call->op, &sw_input(call, i)->layout, dim);
    if (length > INT64_MAX - joined.shape[dim]) return too_long(dim);
    joined.shape[dim] += length;
  }
  SW_TRY(sw_layout_set_shape(&outcome->layout, sw_shape_of(&joined), SW_ERR_OUT_OF_MEMORY));
  sw_layout_make_row_major(&outcome->layout);
  return SW_OK;
}

static int joined_dim(sw_ints ints, const sw_layout *result) {
  return (int)(ints.values[0] < 0 ? ints.values[0] + result->ndim : ints.values[0]);
}

static void run_join(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  int dim = joined_dim(call->ints, &outcome->layout);
  int64_t start = 0;
  for (int i = 0; i < call->count; i++) {
    const sw_array *input = sw_input(call, i);
    int64_t length = length_along(call->op, &input->layout, dim);
    if (length == 0) continue;
    sw_layout place;
    sw_layout_assign(&place, out.layout);
    sw_layout_take(&place, dim, start, length, 1);
    if (call->op->variant == STACK) sw_layout_remove_dim(&place, dim);
    sw_engine_copy(sw_subspan(out, &place), sw_array_span(input));
    start += length;
  }
}

// Where each operand of a cat() starts along `dim`. It is worked out once for them all.
static const int64_t *starts_along(sw_builder *b, int dim) {
  if (b->shared) return b->shared;
  int64_t *starts = b->shared = sw_heap_alloc((uint64_t)b->node->count * sizeof *starts);
  SW_BUILD_TRY(b, starts ? SW_OK : SW_ERR_OUT_OF_MEMORY);
  int64_t next = 0;
  for (int i = 0; starts && i < b->node->count; i++) {
    starts[i] = next;
    next += length_along(b->call->op, sw_operand_layout(b, i), dim);
  }
  return starts;
}

static sw_tensor *join_gradient(sw_builder *b, int operand) {
  const sw_op *op = b->call->op;
  int dim = joined_dim(b->call->ints, sw_layout_of(b->grad));
  if (op->variant == STACK) return op_select(b, b->grad, dim, operand);
  const int64_t *starts = starts_along(b, dim);
  if (!starts) return NULL;
  int64_t length = length_along(op, sw_operand_layout(b, operand), dim);
  if (length == 0) return sw_zero_gradient(b, operand);
  return op_narrow(b, b->grad, dim, starts[operand], length);
}

// The size of `input` along dim `d` of a result with `ndim` dims.
static int64_t tile_size(const sw_layout *input, int ndim, int d) {
  return d < ndim - input->ndim ? 1 : input->shape[d - (ndim - input->ndim)];
}

static sw_status infer_repeat(const sw_call *call, sw_outcome *outcome) {
  const sw_layout *input = &sw_input(call, 0)->layout;
  sw_ints times = call->ints;
  SW_TRY(sw_check_rank(times.count));
  int64_t sizes[SW_MAX_RANK];
  bool valid = times.count >= input->ndim;
  for (int d = 0; valid && d < times.count; d++) {
    valid = times.values[d] >= 0;
    int64_t size = tile_size(input, times.count, d);
    if (valid && !sw_shape_is_countable(SW_INTS(times.values[d], size))) return too_long(d);
    sizes[d] = valid ? times.values[d] * size : 0;
  }
  if (!valid) {
    return SW_FAIL(SW_ERR_SHAPE, "cannot repeat shape {} by {}; give each dim a count of 0 or more",
                   sw_shape_of(input), times);
  }
  SW_TRY(
      sw_layout_set_shape(&outcome->layout, (sw_ints){sizes, times.count}, SW_ERR_OUT_OF_MEMORY));
  sw_layout_make_row_major(&outcome->layout);
  return SW_OK;
}

// Copies one tile, then doubles what is done along each dim in turn.
static void run_repeat(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  sw_layout done = outcome->layout;
  for (int d = 0; d < done.ndim; d++) {
    done.shape[d] = tile_size(&sw_input(call, 0)->layout, done.ndim, d);
  }
  sw_copy_operand(sw_subspan(out, &done), &call->operands[0]);
  for (int d = done.ndim - 1; d >= 0; d--) {
    int64_t size = outcome->layout.shape[d];
    for (int64_t filled = done.shape[d]; filled < size; filled += done.shape[d]) {
      done.shape[d] = filled < size - filled ? filled : size - filled;
      sw_span next = sw_subspan(out, &done);
      next.data += filled * done.strides[d] * sw_item_size(out.dtype);
      sw_engine_copy(next, sw_subspan(out, &done));
    }
    done.shape[d] = size;
  }
}

static sw_tensor *repeat_gradient(sw_builder *b, int operand) {
  const sw_layout *input = sw_operand_layout(b, operand);
  sw_ints times = b->call->ints;
  sw_tensor *gradient = b->grad;
  if (sw_layout_numel(sw_layout_of(gradient)) == 0) return sw_zero_gradient(b, operand);
  int64_t outer = 1;
  for (int d = 0; d < times.count; d++) {
    if (times.values[d] > 1) {
      sw_tensor *tiles = op_reshape(b, gradient, SW_INTS(outer, times.values[d], -1));
      gradient = op_sum(b, tiles, SW_INTS(1), false);
    }
    outer *= tile_size(input, times.count, d);
  }
  return op_reshape(b, gradient, sw_shape_of(input));
}

static const sw_parameter join_parameters[] = {
    SW_PARAMETER(TENSOR, "tensors", .list = true), SW_PARAMETER(INT, "dim", SW_DEFAULT(0)), {0}};

#define JOIN(NAME, VARIANT)                                                             \
  {                                                                                     \
    NAME, .parameters = join_parameters, .family = SW_FAMILY_COPY, .infer = infer_join, \
          .run = run_join, .gradient = join_gradient, .variant = (VARIANT)              \
  }

const sw_op sw_join_ops[] = {
    JOIN("cat", CAT),
    JOIN("stack", STACK),
    {"repeat", .parameters = SW_METHOD(SW_SPREAD_INTS("counts")), .family = SW_FAMILY_COPY,
     .infer = infer_repeat, .run = run_repeat, .gradient = repeat_gradient},
    {0},
};
