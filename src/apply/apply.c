#include "apply/apply.h"

#include "apply/history.h"
#include "apply/observer.h"
#include "apply/parameters.h"
#include "apply/provenance.h"
#include "apply/write.h"
#include "base/error.h"
#include "base/heap.h"
#include "base/random.h"
#include "graph/region.h"

sw_status (*sw_recorder)(const sw_call *call, sw_tensor **out);
int sw_no_grad_depth;

void sw_no_grad_begin(void) { sw_no_grad_depth++; }
void sw_no_grad_end(void) { sw_no_grad_depth -= sw_no_grad_depth > 0; }

sw_mode sw_suspend_mode(void) {
  sw_mode mode = {sw_recorder, sw_current_region, sw_no_grad_depth};
  sw_restore_mode((sw_mode){.no_grad_depth = 1});
  return mode;
}

void sw_restore_mode(sw_mode mode) {
  sw_recorder = mode.recorder;
  sw_current_region = mode.region;
  sw_no_grad_depth = mode.no_grad_depth;
}

bool sw_call_is_meta(const sw_call *call) {
  bool meta = call->dry;
  for (int i = 0; i < call->count; i++) {
    meta |= call->operands[i].tensor && sw_array_is_meta(sw_input(call, i));
  }
  return meta;
}

sw_device sw_common_device(const sw_call *call) {
  sw_device device = SW_CPU;
  for (int i = 0; i < call->count && device != SW_META; i++) {
    if (!call->operands[i].tensor) continue;
    sw_device other = sw_input(call, i)->storage->stands_for;
    if (other != SW_CPU) device = other;
  }
  return device;
}

static sw_status make_view(const sw_call *call, const sw_outcome *outcome, sw_tensor **out) {
  const sw_array *input = sw_input(call, 0);
  if (call->op->flags & SW_OP_ADDRESSES) SW_TRY(sw_array_check_bounds(input, &outcome->layout));
  if (outcome->dtype != input->dtype)
    SW_TRY(sw_storage_check_aligned(input->storage->data, outcome->dtype));
  SW_TRY(sw_tensor_new(input->storage, outcome->dtype, &outcome->layout, out));
  if (outcome->effect == SW_EFFECT_DETACHED) return SW_OK;
  return sw_link_view(call, outcome->effect, *out);
}

// zerosLike() and its kin read only the layout of their operand.
static bool lacks_data(const sw_call *call) {
  return call->op->family == SW_FAMILY_CREATE ? call->dry : sw_call_is_meta(call);
}

static sw_status make_fresh(const sw_call *call, const sw_outcome *outcome, sw_tensor **out) {
  bool meta = outcome->device == SW_META || lacks_data(call);
  SW_TRY(
      sw_tensor_allocate(outcome->dtype, &outcome->layout, meta ? SW_META : outcome->device, out));
  sw_array *result = &(*out)->array;
  result->storage->stands_for = outcome->device;
  if (meta) return sw_record_fresh(call, out);
  sw_call ready = *call;
  sw_status status = sw_prepare(&ready, outcome);
  if (status == SW_OK) status = sw_record_fresh(call, out);
  if (status == SW_OK && result->storage->nbytes > 0) {
    call->op->run(&ready, outcome,
                  (sw_span){result->storage->data, result->dtype, &result->layout});
  }
  if (ready.prepared) sw_heap_free(ready.prepared);
  return status;
}

static sw_status dispatch(const sw_call *call, const sw_outcome *outcome, sw_tensor **out) {
  if (call->op->perform) return call->op->perform(call, out);
  if (outcome->effect == SW_EFFECT_FRESH) return make_fresh(call, outcome, out);
  return outcome->effect == SW_EFFECT_WRITE ? sw_write(call, outcome)
                                            : make_view(call, outcome, out);
}

static sw_status dispatch_in_region(const sw_call *call, const sw_outcome *outcome,
                                    sw_tensor **out) {
  for (int i = 0; i < call->count; i++) {
    if (call->operands[i].tensor) SW_TRY(sw_region_watch(sw_input(call, i)));
  }
  bool writes = !call->op->perform && outcome->effect == SW_EFFECT_WRITE;
  uint64_t digest = sw_call_digest(call);
  int64_t first_new = sw_storage_next_id();
  uint64_t random_state = sw_random_state;
  SW_TRY(dispatch(call, outcome, out));
  if (sw_random_state != random_state) digest ^= sw_random_state;
  if (*out && (*out)->array.storage->id >= first_new) (*out)->array.storage->provenance = digest;
  if (writes) sw_input(call, 0)->storage->provenance = digest;
  return SW_OK;
}

sw_status sw_execute(const sw_call *call, const sw_outcome *outcome, sw_tensor **out) {
  int count = sw_result_count(call->op);
  for (int i = 0; i < count; i++) out[i] = NULL;
  if (sw_factory_depth > 0) {
    return SW_FAIL(SW_ERR_ARGUMENT,
                   "a storage factory runs in the middle of an op, so it cannot start another; "
                   "use only malloc(), free() and dispose() there");
  }
  uint64_t random_state = sw_random_state;
  sw_status status = (sw_current_region ? dispatch_in_region : dispatch)(call, outcome, out);
  // One part of a composite op may have drawn numbers before another failed.
  if (status != SW_OK && call->op->compose) sw_random_state = random_state;
  for (int i = 0; status != SW_OK && i < count; i++) {
    sw_release(out[i]);
    out[i] = NULL;
  }
  return status;
}

bool sw_execute_over_operand(const sw_call *call, const sw_outcome *outcome) {
  const sw_op *op = call->op;
  sw_tensor *spare = call->operands[0].tensor;
  if (!spare || !(op->flags & SW_OP_IN_STEP) || call->in_place ||
      sw_needs_preparing(call, outcome) || sw_current_region || sw_factory_depth > 0 ||
      outcome->device != SW_CPU) {
    return false;
  }
  for (int i = 0; i < call->count; i++) {
    const sw_tensor *tensor = call->operands[i].tensor;
    if (tensor && (sw_is_tracked(tensor) || sw_array_is_meta(&tensor->array))) return false;
  }
  sw_array *array = &spare->array;
  if (spare->references > 1 || array->storage->references > 1 || array->dtype != outcome->dtype ||
      !sw_layout_equal(&array->layout, &outcome->layout)) {
    return false;
  }
  int64_t nbytes = sw_layout_numel(&array->layout) * sw_item_size(array->dtype);
  if (nbytes == 0 || nbytes != array->storage->nbytes) return false;
  op->run(call, outcome, (sw_span){array->storage->data, array->dtype, &array->layout});
  array->storage->version = 0;
  sw_tensor_rebase(spare, NULL);
  return true;
}

sw_status sw_infer(const sw_call *call, sw_outcome *outcome) {
  if (call->op->perform) return SW_OK;
  bool on_tensor = call->count > 0 && call->operands[0].tensor;
  outcome->effect = SW_EFFECT_FRESH;
  outcome->dtype = outcome->common = on_tensor ? sw_input(call, 0)->dtype : SW_FLOAT32;
  outcome->device = sw_common_device(call);
  outcome->check_values = NULL;
  SW_TRY(call->op->infer(call, outcome));
  return outcome->effect == SW_EFFECT_WRITE ? sw_check_destination(call, outcome) : SW_OK;
}

sw_status sw_apply_directly(const sw_call *call, sw_outcome *outcome, sw_tensor **out) {
  SW_TRY(sw_infer(call, outcome));
  return sw_execute(call, outcome, out);
}

sw_status sw_apply_call(const sw_call *call, sw_tensor **out) {
  sw_outcome outcome;
  sw_tensor *results[SW_MAX_RESULTS];
  sw_status status = sw_validate(call);
  if (status == SW_OK && sw_observing) {
    status = sw_apply_observed(call, results);
  } else if (status == SW_OK) {
    status = sw_recorder ? sw_recorder(call, results) : sw_apply_directly(call, &outcome, results);
  }
  for (int i = 0; status == SW_OK && i < sw_result_count(call->op); i++) {
    if (out) out[i] = results[i];
    if (!out) sw_release(results[i]);
  }
  return sw_blame(sw_call_name(call), status);
}
