#include "graph/region.h"

#include "base/error.h"
#include "base/hash.h"
#include "graph/conflict.h"

sw_region *sw_current_region;

static void release_kept(sw_list *list) {
  sw_list old = *list;
  *list = (sw_list){0};
  for (int i = 0; i < old.count; i++) sw_array_release(&((sw_kept *)old.items)[i].value);
  sw_heap_free(old.items);
}

void sw_region_drop_recomputed(sw_region *region) { release_kept(&region->recomputed); }

void sw_region_release(sw_region *region) {
  if (!region || --region->references > 0) return;
  release_kept(&region->watched);
  sw_heap_free(region->watched_by_place.slots);
  release_kept(&region->recomputed);
  if (region->function.release) region->function.release(region->function.context);
  sw_heap_free(region);
}

static sw_kept *keep(sw_list *list, const sw_array *array, int64_t version) {
  sw_kept *kept = sw_list_push(list, sizeof *kept);
  if (!kept) return NULL;
  sw_array_share(&kept->value, array);
  kept->version = version;
  return kept;
}

// A digest of the storage, the dtype and the layout.
static uint64_t place_of(const sw_array *array) {
  const sw_layout *layout = &array->layout;
  uint64_t hash =
      sw_hash_ints(SW_HASH_SEED, SW_INTS(array->storage->id, array->dtype, layout->offset));
  return sw_hash_ints(sw_hash_ints(hash, sw_shape_of(layout)), sw_strides_of(layout));
}

sw_kept *sw_region_keep(sw_region *region, const sw_array *array) {
  sw_kept *kept = keep(&region->watched, array, array->storage->version);
  if (!kept) return NULL;
  int position = region->watched.count - 1;
  return sw_lookup_add(&region->watched_by_place, place_of(array), position) == SW_OK ? kept : NULL;
}

sw_status sw_region_watch(const sw_array *array) {
  sw_region *region = sw_current_region;
  int64_t id = array->storage->id;
  bool from_first_run = id >= region->first_storage && id < region->end_storage;
  if (from_first_run || (region->rerun_storage && id >= region->rerun_storage)) return SW_OK;
  if (sw_lookup_find(&region->watched_by_place, place_of(array)) >= 0) return SW_OK;
  if (!region->rerun_storage) return sw_region_keep(region, array) ? SW_OK : SW_ERR_OUT_OF_MEMORY;
  sw_saved_tensor stranger =
      sw_describe_saved("recompute", 0, "captured tensor", array, array->storage->version);
  stranger.modified_by = "inplaceAssign";
  sw_set_conflict(&stranger);
  return SW_FAIL(SW_ERR_VERSION,
                 "on its second run, the function given to recompute() read a tensor of shape {} "
                 "that it did not read on its first, so a captured tensor was rebound or replaced; "
                 "pass it as an input, or replace it after backward()",
                 stranger.shape);
}

void sw_region_enrol(sw_node *node, uint64_t digest) {
  sw_region *region = sw_current_region;
  region->fingerprint = sw_hash(region->fingerprint, &digest, sizeof digest);
  if (region->rerun_storage) return;
  region->references++;
  node->region = region;
}

sw_status sw_slot_save(sw_slot *slot, const sw_array *value, int64_t version) {
  sw_region *region = sw_current_region;
  slot->saved = true;
  slot->version = version;
  if (region) slot->rerun_index = region->saves++;
  if (region && region->rerun_storage) {
    if (!keep(&region->recomputed, value, version)) return SW_ERR_OUT_OF_MEMORY;
  } else if (region && value->storage->id >= region->first_storage) {
    return SW_OK;
  }
  sw_array_share(&slot->value, value);
  return SW_OK;
}

sw_status sw_region_diverged(void) {
  sw_set_conflict(&(sw_saved_tensor){.op = "recompute", .role = "function"});
  return SW_FAIL(
      SW_ERR_VERSION,
      "the function given to recompute() computed something else the second time, so a value "
      "that it captures has changed; pass that as an input, or change it after backward()");
}
