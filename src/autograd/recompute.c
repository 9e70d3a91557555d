#include "autograd/recompute.h"

#include "apply/apply.h"
#include "base/error.h"
#include "base/random.h"

static sw_status run_inside(sw_region *region, sw_tensor *const *inputs) {
  region->saves = 0;
  region->fingerprint = 0;
  sw_mode mode = sw_suspend_mode();
  sw_restore_mode((sw_mode){.region = region});
  sw_status status = region->function.run(region->function.context, inputs, region->input_count);
  sw_restore_mode(mode);
  return status;
}

static sw_status keep_inputs(sw_region *region, sw_tensor *const *inputs, int count) {
  SW_TRY(sw_check_count(count));
  for (int i = 0; i < count; i++) {
    sw_kept *kept = sw_region_keep(region, &inputs[i]->array);
    if (!kept) return SW_ERR_OUT_OF_MEMORY;
    kept->requires_grad = sw_is_tracked(inputs[i]);
  }
  region->input_count = count;
  return SW_OK;
}

static sw_status run_first(sw_region *region, sw_tensor *const *inputs, int count) {
  SW_TRY(sw_blame("recompute", keep_inputs(region, inputs, count)));
  region->random_state = sw_random_state;
  region->first_storage = sw_storage_next_id();
  region->end_storage = INT64_MAX;
  sw_status status = run_inside(region, inputs);
  region->end_storage = sw_storage_next_id();
  return status;
}

sw_status sw_recompute(sw_closure function, sw_tensor *const *inputs, int count) {
  // Without gradients there is nothing to drop; inside a trace or another region, that one decides.
  bool plain = count >= 0 && (sw_no_grad_depth > 0 || sw_recorder || sw_current_region);
  sw_region *region = plain ? NULL : sw_heap_alloc_zeroed(sizeof *region);
  if (!region) {
    sw_status status = plain ? function.run(function.context, inputs, count)
                             : sw_blame("recompute", SW_ERR_OUT_OF_MEMORY);
    if (function.release) function.release(function.context);
    return status;
  }
  region->references = 1;
  region->function = function;
  sw_status status = run_first(region, inputs, count);
  sw_region_release(region);
  return status;
}

// The inputs as the first run saw them, but cut off from their histories.
static sw_status restore_inputs(const sw_region *region, sw_tensor **inputs) {
  const sw_kept *kept = region->watched.items;
  for (int i = 0; i < region->input_count; i++) {
    SW_TRY(sw_tensor_wrap(&kept[i].value, &inputs[i]));
    if (kept[i].requires_grad) SW_TRY(sw_tensor_assume_history(inputs[i]));
  }
  return SW_OK;
}

sw_status sw_region_rerun(sw_region *region, bool strict) {
  sw_tensor **inputs = sw_heap_alloc_zeroed((uint64_t)region->input_count * sizeof(sw_tensor *));
  if (!inputs) return SW_ERR_OUT_OF_MEMORY;
  sw_region first = *region;
  uint64_t random_state = sw_random_state;
  sw_random_state = region->random_state;
  sw_region_drop_recomputed(region);
  region->rerun_storage = sw_storage_next_id();
  sw_status status = restore_inputs(region, inputs);
  if (status == SW_OK) status = run_inside(region, inputs);
  if (status == SW_OK &&
      ((strict && region->fingerprint != first.fingerprint) || region->saves != first.saves)) {
    status = sw_region_diverged();
  }
  region->rerun_storage = 0;
  region->fingerprint = first.fingerprint;
  region->saves = first.saves;
  sw_random_state = random_state;
  sw_release_list((sw_tensor_list){inputs, region->input_count});
  return status;
}
