#include "apply/write.h"

#include "apply/apply.h"
#include "apply/history.h"
#include "apply/observer.h"
#include "base/error.h"
#include "base/heap.h"
#include "graph/region.h"
#include "storage/aliasing.h"

sw_status sw_check_destination(const sw_call *call, const sw_outcome *outcome) {
  uint32_t flags = call->op->flags;
  if ((flags & SW_OP_FILLS) || ((flags & SW_OP_MAY_FILL) && !call->operands[1].tensor))
    return SW_OK;
  bool overlapping;
  SW_TRY(sw_overlaps_itself(&outcome->layout, &overlapping));
  if (!overlapping) return SW_OK;
  return SW_FAIL(SW_ERR_SELF_OVERLAP,
                 "in the destination, of shape {} with strides {}, two indices reach one element, "
                 "so the result would depend on their order; write to a clone() instead",
                 sw_shape_of(&outcome->layout), sw_strides_of(&outcome->layout));
}

static sw_status check_writable(const sw_call *call) {
  const sw_storage *target = sw_input(call, 0)->storage;
  for (int i = 1; i < call->count; i++) {
    if (!call->operands[i].tensor) continue;
    const sw_storage *source = sw_input(call, i)->storage;
    if ((source->device == SW_META && target->device != SW_META) ||
        (source->stands_for == SW_META && target->stands_for != SW_META)) {
      return SW_FAIL(SW_ERR_NO_DATA,
                     "a meta tensor of shape {} has no bytes to write into a real one; write into "
                     "a meta tensor, or record the write with trace()",
                     sw_shape_of(&sw_input(call, i)->layout));
    }
  }
  const sw_region *region = sw_current_region;
  if (region && target->id < region->rerun_storage) {
    return SW_FAIL(
        SW_ERR_AUTOGRAD,
        "the second run of recompute() would repeat this write to a tensor from outside; "
        "write to a clone() instead");
  }
  return SW_OK;
}

// Whether each index of `input` names the very element that it names in `destination`.
static bool is_in_step(const sw_array *input, const sw_array *destination) {
  sw_layout seen;
  sw_layout_broadcast(&input->layout, sw_shape_of(&destination->layout), &seen);
  bool same = input->dtype == destination->dtype && seen.offset == destination->layout.offset;
  for (int d = 0; d < seen.ndim; d++) {
    same &= seen.shape[d] == 1 || seen.strides[d] == destination->layout.strides[d];
  }
  return same;
}

// Whether the write could change operand `index` before it has been read.
static bool could_clobber(const sw_call *call, int index, const sw_array *destination) {
  if (!call->operands[index].tensor) return false;
  const sw_array *input = sw_input(call, index);
  if (input->storage != destination->storage) return false;
  if ((call->op->flags & SW_OP_IN_STEP) && is_in_step(input, destination)) return false;
  return sw_arrays_may_overlap(input, destination);
}

// Runs the write with a snapshot in place of each operand that it could clobber.
static sw_status run_on_snapshots(sw_call call, const sw_outcome *outcome,
                                  const sw_array *destination) {
  sw_tensor *snapshots =
      sw_heap_alloc_zeroed((uint64_t)call.count * (sizeof *snapshots + sizeof(sw_operand)));
  if (!snapshots) return SW_ERR_OUT_OF_MEMORY;
  sw_operand *operands = (sw_operand *)(snapshots + call.count);
  sw_status status = SW_OK;
  for (int i = 0; i < call.count && status == SW_OK; i++) {
    operands[i] = call.operands[i];
    if (i == 0 || !could_clobber(&call, i, destination)) continue;
    status = sw_array_snapshot(sw_input(&call, i), &snapshots[i].array);
    operands[i].tensor = &snapshots[i];
  }
  call.operands = operands;
  if (status == SW_OK) call.op->run(&call, outcome, sw_array_span(destination));
  for (int i = 0; i < call.count; i++) sw_array_release(&snapshots[i].array);
  sw_heap_free(snapshots);
  return status;
}

static sw_status run_protected(const sw_call *call, const sw_outcome *outcome,
                               const sw_array *destination) {
  for (int i = 1; i < call->count; i++) {
    if (could_clobber(call, i, destination)) return run_on_snapshots(*call, outcome, destination);
  }
  call->op->run(call, outcome, sw_array_span(destination));
  return SW_OK;
}

static sw_status write_prepared(const sw_call *call, const sw_outcome *outcome) {
  sw_tensor *self = call->operands[0].tensor;
  sw_array destination;
  sw_array_describe(&destination, self->array.dtype, &outcome->layout);
  destination.storage = self->array.storage;
  bool runs = !sw_array_is_meta(&destination) && sw_layout_numel(&destination.layout) > 0;
  sw_node *history = NULL;
  SW_TRY(sw_prepare_write(call, &destination, &history));
  sw_status status = runs ? run_protected(call, outcome, &destination) : SW_OK;
  if (status == SW_OK) {
    sw_storage_bump(destination.storage, sw_call_name(call));
    if (history) {
      sw_node *old = self->variable->history;
      self->variable->history = history;
      history = old;
    }
  }
  if (history) sw_node_release(history);
  return status;
}

static sw_status prepare_and_write(const sw_call *call, const sw_outcome *outcome) {
  if (!sw_needs_preparing(call, outcome) || sw_array_is_meta(sw_input(call, 0)))
    return write_prepared(call, outcome);
  sw_call ready = *call;
  sw_status status = sw_prepare(&ready, outcome);
  if (status == SW_OK) status = write_prepared(&ready, outcome);
  sw_heap_free(ready.prepared);
  return status;
}

sw_status sw_write(const sw_call *call, const sw_outcome *outcome) {
  SW_TRY(check_writable(call));
  return sw_observing ? sw_write_observed(call, outcome, prepare_and_write)
                      : prepare_and_write(call, outcome);
}
