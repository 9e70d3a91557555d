#include "trace/fusion.h"

#include "apply/apply.h"
#include "base/error.h"
#include "graph/region.h"
#include "trace/fused_loop.h"

typedef struct {
  sw_step *step;
  int value;  // of the loop, which the step writes
  bool is_write;
} deferred_step;

typedef struct sw_deferred {
  sw_fused_loop loop;
  int first_index;
  int count;
  deferred_step steps[SW_CHAIN_MAX_STAGES];
} sw_deferred;

// ---- Running the loop ----

// Moves the handles on a placeholder, which steps from the first of the loop up to `next` made.
static void move_handles(const sw_fusion *fusion, int next, sw_storage *from, sw_storage *to) {
  for (int s = fusion->deferred->first_index; s < next; s++) {
    int value = sw_step_at(fusion->program, s)->result;
    sw_tensor *tensor = value == SW_NO_VALUE ? NULL : fusion->values[value];
    if (!tensor || tensor->array.storage != from) continue;
    tensor->array.storage = sw_storage_retain(to);
    sw_storage_release(from);
  }
}

static sw_status give_storage(const sw_fusion *fusion, int next, sw_fused_value *placeholder) {
  sw_array *array = &placeholder->array;
  sw_storage *storage = sw_fused_loop_spare_storage(&fusion->deferred->loop, placeholder);
  if (storage) {
    sw_storage_retain(storage)->version = 0;
  } else {
    SW_TRY(sw_storage_new(sw_layout_numel(&array->layout), array->dtype, SW_CPU, &storage));
  }
  move_handles(fusion, next, array->storage, storage);
  sw_array_release(array);
  array->storage = storage;
  return SW_OK;
}

static sw_status run_deferred(const sw_fusion *fusion, int next) {
  sw_deferred *deferred = fusion->deferred;
  for (int i = 0; i < deferred->count; i++) {
    const deferred_step *entry = &deferred->steps[i];
    sw_fused_value *value = &deferred->loop.values[entry->value];
    if (entry->is_write || value->array.storage->references == 1) continue;
    SW_TRY(sw_blame(sw_call_name(&entry->step->call), give_storage(fusion, next, value)));
  }
  sw_fused_loop_run(&deferred->loop);
  for (int i = 0; i < deferred->count; i++) {
    const deferred_step *entry = &deferred->steps[i];
    const sw_array *written = &deferred->loop.values[entry->value].array;
    if (entry->is_write) sw_storage_bump(written->storage, sw_call_name(&entry->step->call));
    entry->step->fused_until = deferred->count > 1 ? next : 0;
    entry->step->stayed_in_cache = sw_array_is_meta(written);
  }
  return SW_OK;
}

sw_status sw_fusion_flush(sw_fusion *fusion, int next) {
  if (!fusion->deferred) return SW_OK;
  sw_status status = run_deferred(fusion, next);
  sw_fused_loop_release(&fusion->deferred->loop);
  sw_heap_free(fusion->deferred);
  fusion->deferred = NULL;
  return status;
}

// ---- Deciding about a step ----

static bool is_pending(const sw_fusion *fusion, const sw_tensor *tensor) {
  return tensor && fusion->deferred &&
         sw_fused_loop_writes(&fusion->deferred->loop, tensor->array.storage);
}

// A step that autograd records, or might refuse, goes the plain way.
static bool concerns_autograd(const sw_tensor *tensor) {
  return sw_no_grad_depth == 0 && tensor->variable && (tensor->variable->history || tensor->muted);
}

static bool can_defer(const sw_fusion *fusion, const sw_call *call, const sw_outcome *outcome) {
  if (sw_current_region || sw_factory_depth > 0 || outcome->device != SW_CPU ||
      sw_layout_numel(&outcome->layout) < SW_FUSED_ELEMENTS ||
      !sw_fused_loop_takes(call, outcome)) {
    return false;
  }
  for (int i = 0; i < call->count; i++) {
    const sw_tensor *tensor = call->operands[i].tensor;
    if (!tensor) continue;
    if (concerns_autograd(tensor)) return false;
    if (tensor->array.storage->device != SW_CPU && !is_pending(fusion, tensor)) return false;
  }
  return true;
}

// A small step, such as a constant, need not end the loop if it takes nothing from it.
static bool can_overtake(const sw_fusion *fusion, const sw_call *call, const sw_outcome *outcome) {
  if (outcome->effect != SW_EFFECT_FRESH || outcome->device != SW_CPU ||
      sw_layout_numel(&outcome->layout) >= SW_FUSED_ELEMENTS) {
    return false;
  }
  for (int i = 0; i < call->count; i++) {
    if (is_pending(fusion, call->operands[i].tensor)) return false;
  }
  return true;
}

static sw_status add_step(sw_fusion *fusion, int index, const sw_call *call,
                          const sw_outcome *outcome, const sw_array *out, bool *added) {
  if (!fusion->deferred) {
    fusion->deferred = sw_heap_alloc(sizeof *fusion->deferred);
    if (!fusion->deferred) return SW_ERR_OUT_OF_MEMORY;
    sw_fused_loop_start(&fusion->deferred->loop);
    fusion->deferred->first_index = index;
    fusion->deferred->count = 0;
  }
  sw_deferred *deferred = fusion->deferred;
  *added = sw_fused_loop_add(&deferred->loop, call, outcome, out);
  if (!*added) return sw_fusion_flush(fusion, index);
  const sw_chain *chain = &deferred->loop.chain;
  deferred->steps[deferred->count++] =
      (deferred_step){sw_step_at(fusion->program, index), chain->stages[chain->stage_count - 1].out,
                      outcome->effect == SW_EFFECT_WRITE};
  return SW_OK;
}

// If the step does not fit the loop, that is run.
static sw_status try_to_defer(sw_fusion *fusion, int index, const sw_call *call,
                              const sw_outcome *outcome, sw_tensor **result, bool *deferred) {
  *result = NULL;
  if (outcome->effect == SW_EFFECT_WRITE) {
    sw_array destination = {sw_input(call, 0)->storage, sw_input(call, 0)->dtype, outcome->layout};
    return add_step(fusion, index, call, outcome, &destination, deferred);
  }
  sw_tensor *placeholder;
  SW_TRY(sw_tensor_allocate(outcome->dtype, &outcome->layout, SW_META, &placeholder));
  placeholder->array.storage->stands_for = SW_CPU;
  sw_status status = add_step(fusion, index, call, outcome, &placeholder->array, deferred);
  if (*deferred) *result = sw_retain(placeholder);
  sw_release(placeholder);
  return status;
}

sw_status sw_fusion_offer(sw_fusion *fusion, int index, const sw_call *call,
                          const sw_outcome *outcome, sw_tensor **result, bool *deferred) {
  *deferred = false;
  if (call->op->perform) return sw_fusion_flush(fusion, index);
  bool is_view = outcome->effect != SW_EFFECT_FRESH && outcome->effect != SW_EFFECT_WRITE;
  if (is_view || can_overtake(fusion, call, outcome)) return SW_OK;
  if (!can_defer(fusion, call, outcome)) return sw_fusion_flush(fusion, index);
  if (fusion->deferred) SW_TRY(try_to_defer(fusion, index, call, outcome, result, deferred));
  return *deferred ? SW_OK : try_to_defer(fusion, index, call, outcome, result, deferred);
}
