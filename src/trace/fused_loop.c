#include "trace/fused_loop.h"

#include "ops/elementwise.h"
#include "ops/narrowing.h"
#include "storage/aliasing.h"

// The most that one call adds: up to three casts for each input, the kernel, and a cast after it.
enum { CALL_STAGES = 3 * SW_MAP_MAX_INPUTS + 2, CALL_VALUES = CALL_STAGES + SW_MAP_MAX_INPUTS };

static const sw_operand *last_operand(const sw_call *call) {
  return &call->operands[call->count - 1];
}

bool sw_fused_loop_takes(const sw_call *call, const sw_outcome *outcome) {
  if (call->op->flags & SW_OP_PLAIN_COPY)
    return !(call->op->flags & SW_OP_FILLS) && last_operand(call)->tensor;
  return call->op->run == sw_run_elementwise && !sw_needs_preparing(call, outcome) &&
         !sw_narrows(call, outcome->common);
}

// ---- The shape of the loop ----

static void take_shape(sw_fused_loop *loop, const sw_layout *shape) {
  sw_layout_assign(&loop->call_shape, shape);
  loop->ndim = 0;
  for (int d = 0; d < shape->ndim; d++) {
    if (shape->shape[d] > 1) loop->dims[loop->ndim++] = (sw_fused_dim){shape->shape[d], d, 1};
  }
}

// An operand of the latest call, at the shape of the loop.
static void lay_out(const sw_fused_loop *loop, const sw_array *operand, sw_array *out) {
  sw_layout seen;
  sw_layout_broadcast(&operand->layout, sw_shape_of(&loop->call_shape), &seen);
  out->storage = operand->storage;
  out->dtype = operand->dtype;
  out->layout.ndim = loop->ndim;
  out->layout.offset = seen.offset;
  for (int d = 0; d < loop->ndim; d++) {
    const sw_fused_dim *dim = &loop->dims[d];
    out->layout.shape[d] = dim->size;
    out->layout.strides[d] = seen.strides[dim->call_dim] * dim->call_step;
  }
}

// Leaves `inner` indices in `dim`, and adds a dim that goes from one such group to the next.
static void split_dim(sw_fused_loop *loop, int dim, int64_t inner) {
  int outer = loop->ndim++;
  loop->dims[outer].size = loop->dims[dim].size / inner;
  loop->dims[dim].size = inner;
  for (int v = 0; v < loop->chain.value_count; v++) {
    sw_layout *layout = &loop->values[v].array.layout;
    layout->ndim = loop->ndim;
    layout->shape[dim] = inner;
    layout->shape[outer] = loop->dims[outer].size;
    layout->strides[outer] = layout->strides[dim] * inner;
  }
}

// Splits `dim` until it lies within one dim of `view`, and notes which.
static bool match_dim(sw_fused_loop *loop, int dim, const sw_layout *made, const sw_layout *view) {
  int64_t stride = made->strides[dim];
  for (int d = 0; d < view->ndim; d++) {
    int64_t end = view->strides[d] * view->shape[d];
    if (stride < view->strides[d] || stride >= end) continue;
    if (stride % view->strides[d] != 0 || end % stride != 0) return false;
    int64_t fitting = end / stride;
    if (loop->dims[dim].size > fitting) {
      if (loop->dims[dim].size % fitting != 0 || loop->ndim == SW_MAX_RANK) return false;
      split_dim(loop, dim, fitting);
    }
    loop->dims[dim].call_dim = d;
    loop->dims[dim].call_step = stride / view->strides[d];
    return true;
  }
  return false;
}

static int find_written(const sw_fused_loop *loop, const sw_storage *storage) {
  for (int v = 0; v < loop->chain.value_count; v++) {
    if (loop->values[v].is_written && loop->values[v].array.storage == storage) return v;
  }
  return -1;
}

bool sw_fused_loop_writes(const sw_fused_loop *loop, const sw_storage *storage) {
  return find_written(loop, storage) >= 0;
}

// Relates the dims of the loop to those of a call that sees all of a placeholder through a view.
static bool follow_view(sw_fused_loop *loop, const sw_array *view, const sw_layout *shape) {
  const sw_array *made = &loop->values[find_written(loop, view->storage)].array;
  int64_t count = sw_layout_numel(&made->layout);
  if (view->dtype != made->dtype || sw_layout_numel(shape) != count ||
      sw_layout_numel(&view->layout) != count || !sw_layout_is_dense(&view->layout)) {
    return false;
  }
  sw_layout_broadcast(&view->layout, sw_shape_of(shape), &loop->call_shape);
  for (int d = 0; d < loop->ndim; d++) {
    if (!match_dim(loop, d, &made->layout, &loop->call_shape)) return false;
  }
  return true;
}

// ---- Whether a call can join ----

static bool same_elements(const sw_array *a, const sw_array *b) {
  return a->storage == b->storage && a->dtype == b->dtype &&
         sw_layout_equal(&a->layout, &b->layout);
}

// Where one of two arrays is written, each index must name the same element in both, or they must
// be apart. Otherwise the order of the elements would matter.
static bool clash(const sw_array *a, const sw_array *b) {
  if (a->storage != b->storage || same_elements(a, b)) return false;
  return sw_array_is_meta(a) || sw_arrays_may_overlap(a, b);
}

static bool clashes_with_loop(const sw_fused_loop *loop, const sw_array *array, bool is_written) {
  for (int v = 0; v < loop->chain.value_count; v++) {
    const sw_fused_value *value = &loop->values[v];
    if ((is_written || value->is_written) && clash(array, &value->array)) return true;
  }
  return false;
}

static bool runs_in_step(const sw_fused_loop *loop, const sw_elementwise_plan *plan,
                         const sw_array *out) {
  sw_array written;
  lay_out(loop, out, &written);
  for (int k = 0; k < plan->count; k++) {
    const sw_tensor *tensor = plan->inputs[k].operand->tensor;
    if (!tensor) continue;
    sw_array read;
    lay_out(loop, &tensor->array, &read);
    if (clash(&read, &written) || clashes_with_loop(loop, &read, false)) return false;
  }
  return !clashes_with_loop(loop, &written, true);
}

static bool can_join(sw_fused_loop *loop, const sw_elementwise_plan *plan, const sw_array *out) {
  if (loop->chain.stage_count + CALL_STAGES > SW_CHAIN_MAX_STAGES ||
      loop->chain.value_count + CALL_VALUES > SW_CHAIN_MAX_VALUES) {
    return false;
  }
  if (loop->chain.stage_count == 0) take_shape(loop, &out->layout);
  if (sw_same_ints(sw_shape_of(&loop->call_shape), sw_shape_of(&out->layout)) &&
      runs_in_step(loop, plan, out)) {
    return true;
  }
  for (int k = 0; k < plan->count; k++) {
    const sw_tensor *tensor = plan->inputs[k].operand->tensor;
    if (tensor && sw_array_is_meta(&tensor->array))
      return follow_view(loop, &tensor->array, &out->layout) && runs_in_step(loop, plan, out);
  }
  return false;
}

// ---- Adding its stages ----

// A temporary, at first.
static int new_value(sw_fused_loop *loop, sw_dtype dtype) {
  static const sw_array single;
  sw_fused_value *value = &loop->values[loop->chain.value_count];
  lay_out(loop, &single, &value->array);
  value->array.dtype = dtype;
  value->is_number = value->is_written = false;
  value->first_stage = value->last_stage = loop->chain.stage_count;
  return loop->chain.value_count++;
}

static int value_of_array(sw_fused_loop *loop, const sw_array *operand) {
  sw_array array;
  lay_out(loop, operand, &array);
  for (int v = 0; v < loop->chain.value_count; v++) {
    if (same_elements(&array, &loop->values[v].array)) return v;
  }
  int v = new_value(loop, array.dtype);
  sw_array_share(&loop->values[v].array, &array);
  return v;
}

static int value_of(sw_fused_loop *loop, const sw_operand *operand, sw_dtype number_dtype) {
  if (operand->tensor) return value_of_array(loop, &operand->tensor->array);
  int v = new_value(loop, number_dtype);
  loop->values[v].is_number = true;
  sw_scalar_store(&operand->number, number_dtype, loop->values[v].number.bytes);
  return v;
}

// Returns the value that the stage writes.
static int add_stage(sw_fused_loop *loop, sw_chain_stage stage) {
  for (int k = 0; k < stage.in_count; k++)
    loop->values[stage.in[k]].last_stage = loop->chain.stage_count;
  loop->values[stage.out].is_written = true;
  loop->chain.stages[loop->chain.stage_count++] = stage;
  return stage.out;
}

static int add_copy(sw_fused_loop *loop, int to, int from) {
  return add_stage(loop, (sw_chain_stage){.out = to, .in = {from}, .in_count = 1});
}

static int cast(sw_fused_loop *loop, int value, sw_dtype dtype) {
  return loop->values[value].array.dtype == dtype ? value
                                                  : add_copy(loop, new_value(loop, dtype), value);
}

static void add_kernel(sw_fused_loop *loop, const sw_elementwise_plan *plan, sw_dtype common,
                       const sw_array *out) {
  sw_chain_stage stage = {.kernel = plan->kernel, .in_count = plan->count};
  for (int k = 0; k < plan->count; k++) {
    sw_dtype dtype = plan->inputs[k].dtype;
    int input = cast(loop, value_of(loop, plan->inputs[k].operand, dtype), dtype);
    stage.in[k] = plan->inputs[k].rounds ? cast(loop, cast(loop, input, common), dtype) : input;
  }
  bool casts = plan->result_dtype != out->dtype;
  stage.out = casts ? new_value(loop, plan->result_dtype) : value_of_array(loop, out);
  add_stage(loop, stage);
  if (casts) add_copy(loop, value_of_array(loop, out), stage.out);
}

static bool add_copying_call(sw_fused_loop *loop, const sw_call *call, const sw_outcome *outcome,
                             sw_array out) {
  const sw_array *source = &last_operand(call)->tensor->array;
  // Moving bytes that the loop has not made would gain nothing from it, and could spoil its order.
  if (loop->chain.stage_count > 0 && source->dtype == out.dtype &&
      !sw_fused_loop_writes(loop, source->storage))
    return false;
  // A reshape fills its result in the row-major order of its source.
  if (outcome->effect == SW_EFFECT_FRESH &&
      !sw_same_ints(sw_shape_of(&source->layout), sw_shape_of(&out.layout))) {
    sw_layout_assign(&out.layout, &source->layout);
    sw_layout_make_row_major(&out.layout);
  }
  sw_elementwise_plan plan = {.count = 1, .inputs = {{.operand = last_operand(call)}}};
  if (!can_join(loop, &plan, &out)) return false;
  int from = value_of_array(loop, source);
  add_copy(loop, value_of_array(loop, &out), from);
  return true;
}

bool sw_fused_loop_add(sw_fused_loop *loop, const sw_call *call, const sw_outcome *outcome,
                       const sw_array *out) {
  if (call->op->flags & SW_OP_PLAIN_COPY) return add_copying_call(loop, call, outcome, *out);
  sw_elementwise_plan plan;
  sw_plan_elementwise(call, outcome, &plan);
  if (!can_join(loop, &plan, out)) return false;
  add_kernel(loop, &plan, outcome->common, out);
  return true;
}

// ---- Running ----

sw_storage *sw_fused_loop_spare_storage(const sw_fused_loop *loop,
                                        const sw_fused_value *placeholder) {
  const sw_array *wanted = &placeholder->array;
  for (int v = 0; v < loop->chain.value_count; v++) {
    const sw_fused_value *value = &loop->values[v];
    sw_storage *storage = value->array.storage;
    if (storage && storage->references == 1 && !value->is_written &&
        value->last_stage <= placeholder->first_stage &&
        storage->nbytes == wanted->storage->nbytes && value->array.dtype == wanted->dtype &&
        sw_layout_equal(&value->array.layout, &wanted->layout)) {
      return storage;
    }
  }
  return NULL;
}

void sw_fused_loop_run(sw_fused_loop *loop) {
  for (int v = 0; v < loop->chain.value_count; v++) {
    sw_fused_value *value = &loop->values[v];
    const sw_array *array = &value->array;
    loop->chain.values[v] = array->storage && !sw_array_is_meta(array)
                                ? sw_array_span(array)
                                : (sw_span){value->is_number ? value->number.bytes : NULL,
                                            array->dtype, &array->layout};
  }
  sw_kernel_chain(&loop->chain, sw_kernel_workspace());
}

void sw_fused_loop_release(sw_fused_loop *loop) {
  for (int v = 0; v < loop->chain.value_count; v++) sw_array_release(&loop->values[v].array);
}
