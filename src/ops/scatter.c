// Ops that write to the elements that other tensors pick, in place or in a row-major copy.
#include "base/error.h"
#include "engine/copy.h"
#include "ops/indexing.h"
#include "ops/layer.h"
#include "ops/narrowing.h"
#include "ops/rules.h"

enum { ADDS = SW_OP_OWN_FLAG, FILLS = SW_OP_OWN_FLAG << 1 };

static bool adds(const sw_call *call) {
  if (call->op->indexing == &sw_by_parts) return sw_int_argument(call, "accumulate");
  return call->op->flags & ADDS;
}

// The values are the last operand before those of an index.
static int values_at(const sw_op *op) { return sw_fixed_operand_count(op->parameters) - 1; }

// scatter() reads only as much of its source as its index has.
static sw_status crop_source(const sw_layout *selected, sw_layout *source) {
  if (source->ndim == 0 && sw_layout_numel(selected) == 1) return SW_OK;
  sw_layout given = *source;
  if (selected->ndim == 0 && source->ndim == 1 && source->shape[0] > 0) source->ndim = 0;
  bool fits = source->ndim == selected->ndim;
  for (int d = 0; fits && d < source->ndim; d++) {
    fits = source->shape[d] >= selected->shape[d];
    source->shape[d] = selected->shape[d];
  }
  if (fits || sw_layout_numel(selected) == 0) return SW_OK;
  return SW_FAIL(SW_ERR_SHAPE,
                 "the source has shape {}, but needs as many dims as the index, {}, and none "
                 "smaller; expand() it, or give a number",
                 sw_shape_of(&given), sw_shape_of(selected));
}

// Checks the tensor of values, and gives the layout of its part that is written.
static sw_status fit_values(const sw_call *call, const sw_index_plan *plan, sw_layout *out) {
  const sw_array *values = sw_input(call, values_at(call->op));
  const sw_layout *selected = &plan->selected;
  sw_ints shape = sw_shape_of(&values->layout);
  *out = values->layout;
  if (call->op->indexing == &sw_by_parts) {
    return plan->is_size_unknown ? SW_OK : sw_check_broadcast(shape, sw_shape_of(selected));
  }
  if (call->op->flags & FILLS) {
    if (shape.count == 0) return SW_OK;
    return SW_FAIL(SW_ERR_SHAPE,
                   "the value has shape {}, but must be a number or of rank 0; indexCopy_() takes "
                   "a tensor",
                   shape);
  }
  if (values->dtype != sw_input(call, 0)->dtype) {
    return SW_FAIL(SW_ERR_DTYPE, "the source is {}, but the tensor is {}; convert it with to()",
                   sw_dtype_name(values->dtype), sw_dtype_name(sw_input(call, 0)->dtype));
  }
  if (call->op->indexing == &sw_by_element) return crop_source(selected, out);
  bool both_single = sw_layout_numel(out) == 1 && sw_layout_numel(selected) == 1 &&
                     out->ndim + selected->ndim == 1;
  if (both_single || sw_same_ints(shape, sw_shape_of(selected))) return SW_OK;
  return SW_FAIL(SW_ERR_SHAPE,
                 "the source has shape {}, but the index selects {}; give one slice for each index",
                 shape, sw_shape_of(selected));
}

static sw_status infer_scatter(const sw_call *call, sw_outcome *outcome) {
  sw_layout_assign(&outcome->layout, &sw_input(call, 0)->layout);
  if (call->in_place) outcome->effect = SW_EFFECT_WRITE;
  if (!call->in_place) sw_layout_make_row_major(&outcome->layout);
  sw_index_plan plan;
  SW_TRY(call->op->indexing->plan(call, &outcome->layout, &plan));
  const sw_operand *values = &call->operands[values_at(call->op)];
  if (!values->tensor) return sw_scalar_check_fits(&values->number, outcome->dtype);
  if (call->op->flags & FILLS) outcome->check_values = sw_check_fill_value;
  sw_layout written;
  return fit_values(call, &plan, &written);
}

typedef struct {
  sw_selection selection;
  int64_t offset;    // that the selection counts from, in elements from the destination's first
  sw_values values;  // with no data if they are dense in their tensor
  size_t distinct;   // at most, among the picks
  char *memory;      // for adding
} prepared_scatter;

static uint64_t aligned(uint64_t bytes) {
  return (bytes + SW_MAX_ITEM_SIZE - 1) & -(uint64_t)SW_MAX_ITEM_SIZE;
}

// How the values reach the kernel: as `dense` elements of `dtype`, which are read from `from`.
typedef struct {
  sw_dtype dtype;
  sw_layout dense, from;
  bool repeats, needs_copy;
} value_staging;

static sw_status stage_values(const sw_call *call, const sw_index_plan *plan, size_t run_bytes,
                              value_staging *out) {
  sw_dtype dtype = sw_input(call, 0)->dtype;
  const sw_tensor *values = call->operands[values_at(call->op)].tensor;
  sw_layout written = {0};
  if (values) SW_TRY(fit_values(call, plan, &written));
  out->dtype = adds(call) ? sw_addend_dtype(dtype) : dtype;
  out->repeats = sw_layout_numel(&written) == 1 || run_bytes == 0;
  out->dense = plan->selected;
  if (out->repeats) {
    out->dense = (sw_layout){
        .ndim = 1, .shape = {(int64_t)(run_bytes / sw_item_size(dtype))}, .strides = {1}};
    written.ndim = 0;
  }
  sw_layout_broadcast(&written, sw_shape_of(&out->dense), &out->from);
  out->needs_copy =
      !values || values->array.dtype != out->dtype || !sw_layout_is_contiguous(&out->from);
  return SW_OK;
}

static void copy_values(const sw_call *call, const value_staging *staging, char *to) {
  const sw_operand *values = &call->operands[values_at(call->op)];
  sw_span dense = {to, staging->dtype, &staging->dense};
  if (!values->tensor) sw_copy_operand(dense, values);
  if (values->tensor)
    sw_engine_copy(dense, sw_array_span_at(&values->tensor->array, &staging->from));
}

static sw_status prepare_scatter(const sw_call *call, const sw_outcome *outcome, void **block) {
  sw_index_plan plan;
  SW_TRY(call->op->indexing->plan(call, &outcome->layout, &plan));
  prepared_scatter draft = {.offset = plan.outer.offset - outcome->layout.offset};
  uint64_t table_bytes;
  SW_TRY(sw_measure_selection(&plan, outcome->dtype, &draft.selection, &table_bytes));
  value_staging staging;
  SW_TRY(stage_values(call, &plan, draft.selection.run_bytes, &staging));
  uint64_t value_bytes = (uint64_t)sw_layout_numel(&staging.dense) * sw_item_size(staging.dtype);
  uint64_t elements = (uint64_t)sw_layout_numel(&outcome->layout);
  draft.distinct =
      draft.selection.picks.count < elements ? draft.selection.picks.count : (size_t)elements;

  uint64_t tables_at = aligned(sizeof draft);
  uint64_t values_start = tables_at + aligned(table_bytes);
  uint64_t memory_at = values_start + (staging.needs_copy ? aligned(value_bytes) : 0);
  uint64_t memory_bytes =
      adds(call) ? sw_scatter_add_bytes(&draft.selection, outcome->dtype, draft.distinct) : 0;
  char *bytes = *block = sw_heap_alloc(memory_at + memory_bytes);
  if (!bytes) return SW_ERR_OUT_OF_MEMORY;
  SW_TRY(
      sw_fill_selection(&plan, outcome->dtype, &draft.selection, (ptrdiff_t *)(bytes + tables_at)));
  draft.memory = bytes + memory_at;
  draft.values = (sw_values){staging.needs_copy ? bytes + values_start : NULL, staging.repeats};
  if (staging.needs_copy) copy_values(call, &staging, bytes + values_start);
  *(prepared_scatter *)bytes = draft;
  return SW_OK;
}

static bool is_like_histogram(const sw_selection *selection, sw_span out) {
  return (int64_t)selection->picks.count >= sw_layout_numel(out.layout) &&
         selection->runs.count == 1 &&
         selection->run_bytes == (size_t)sw_item_size(sw_real_dtype(out.dtype)) &&
         sw_layout_is_contiguous(out.layout);
}

static void run_scatter(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  const prepared_scatter *prepared = call->prepared;
  if (!call->in_place) sw_engine_copy(out, sw_array_span(sw_input(call, 0)));
  if (prepared->selection.run_bytes == 0) return;
  sw_values values = prepared->values;
  if (!values.data) values.data = sw_array_span(sw_input(call, values_at(call->op))).data;
  char *base = out.data + prepared->offset * sw_item_size(outcome->dtype);
  if (adds(call) && is_like_histogram(&prepared->selection, out)) {
    sw_kernel_scatter_add_densely(out, base, &prepared->selection, values, prepared->memory);
  } else if (adds(call)) {
    sw_kernel_scatter_add(base, out.dtype, &prepared->selection, values, prepared->distinct,
                          prepared->memory);
  } else {
    sw_kernel_scatter(base, &prepared->selection, values);
  }
}

// Whether each element of the selection `like` is the last to reach its place.
static sw_tensor *is_last(sw_builder *b, sw_tensor *like) {
  if (!like) return NULL;
  sw_tensor *order = op_reshape(b, sw_build_arange(b, sw_numel(like)), sw_shape(like));
  // Only the places that were written to are read.
  sw_tensor *winners = sw_build_empty(b, sw_shape(b->grad), SW_INT64);
  return op_eq(b, sw_read_alike(b, sw_write_alike(b, winners, order, false)), order);
}

// The gradient for all of a source, of which `part` is that for the corner that was read.
static sw_tensor *uncropped(sw_builder *b, sw_tensor *part, const sw_layout *source) {
  if (!part || sw_numel(part) == sw_layout_numel(source))
    return op_reshape(b, part, sw_shape_of(source));
  sw_tensor *whole = sw_zeros_for(b, sw_shape_of(source));
  if (sw_numel(part) == 0) return whole;
  sw_tensor *corner = whole;
  sw_ints shape = sw_shape(part);
  for (int d = 0; d < source->ndim; d++)
    corner = op_narrow(b, corner, d, 0, shape.count ? shape.values[d] : 1);
  sw_build_binary(b, "copy_", corner, SW_TENSOR(part));
  return whole;
}

// The gradient at the places that were written to. It is read once, before they are zeroed.
static sw_tensor *selected_gradient(sw_builder *b) {
  sw_tensor **selected = sw_shared_work(b, sizeof(sw_tensor *));
  if (selected && !*selected) *selected = sw_read_alike(b, b->grad);
  return selected ? *selected : NULL;
}

static sw_tensor *scatter_gradient(sw_builder *b, int operand) {
  if (operand == 0 && adds(b->call)) return b->grad;
  // With no values, a mask does not say how much it selects.
  if (sw_array_is_meta(&b->grad->array)) return sw_zero_gradient(b, operand);
  sw_tensor *selected = selected_gradient(b);
  if (b->status != SW_OK) return NULL;
  if (operand == 0) {
    sw_tensor *zeros = op_expand(b, sw_zeros_for(b, SW_NO_INTS), sw_shape(selected));
    return sw_write_alike(b, sw_writable_grad(b), zeros, false);
  }
  if (!adds(b->call)) selected = op_where(b, is_last(b, selected), selected, 0.0);
  bool broadcasts = b->call->op->indexing == &sw_by_parts || (b->call->op->flags & FILLS);
  return broadcasts ? selected : uncropped(b, selected, sw_operand_layout(b, operand));
}

#define SCATTER(NAME, PARAMETERS, INDEXING, ...)                                                \
  {                                                                                             \
    NAME, NAME "_", (PARAMETERS), .family = SW_FAMILY_COPY, .indexing = &(INDEXING),            \
                                  .infer = infer_scatter, .prepare = prepare_scatter,           \
                                  .run = run_scatter, .gradient = scatter_gradient, __VA_ARGS__ \
  }
#define ALONG_DIM(TYPE, NAME) SW_METHOD(SW_DIM, SW_INDICES, SW_PARAMETER(TYPE, NAME))

enum { INDEX = SW_SAVES_1, SOURCE = SW_SAVES_2 };

const sw_op sw_scatter_ops[] = {
    SCATTER("indexPut",
            SW_METHOD(SW_PARAMETER(INDEX, "parts"), SW_PARAMETER(OPERAND, "value"),
                      SW_OPTION(FLAG, "accumulate", SW_DEFAULT(false))),
            sw_by_parts, .saves = {SW_SAVES_LIST, SW_SAVES_LIST}),
    SCATTER("scatter", ALONG_DIM(OPERAND, "source"), sw_by_element, .saves = {INDEX, 0, INDEX}),
    SCATTER("scatterAdd", ALONG_DIM(OPERAND, "source"), sw_by_element, .flags = ADDS,
            .saves = {0, 0, INDEX}),
    SCATTER("indexCopy", ALONG_DIM(TENSOR, "source"), sw_by_vector,
            .saves = {INDEX, 0, INDEX | SOURCE}),
    SCATTER("indexAdd", ALONG_DIM(TENSOR, "source"), sw_by_vector, .flags = ADDS,
            .saves = {0, 0, INDEX | SOURCE}),
    SCATTER("indexFill", ALONG_DIM(OPERAND, "value"), sw_by_vector, .flags = FILLS,
            .saves = {INDEX, 0, INDEX}),
    {0},
};
