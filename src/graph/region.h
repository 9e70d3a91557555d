// A region is one call of recompute(). Its nodes drop the tensors that were made inside it, and
// get them back from a rerun. That is sound only if the rerun sees what the first run saw, so the
// region watches every tensor from outside that its function reads.
#ifndef SW_GRAPH_REGION_H
#define SW_GRAPH_REGION_H

#include "base/heap.h"
#include "base/lookup.h"
#include "graph/graph.h"

typedef struct {
  sw_array value;
  int64_t version;
  bool requires_grad;  // of an input
} sw_kept;

struct sw_region {
  int references;
  sw_closure function;
  uint64_t random_state;
  int input_count;
  sw_list watched;  // of sw_kept: the inputs, then the captured tensors
  sw_lookup watched_by_place;
  // The first run made the storages from `first_storage` up to `end_storage`.
  int64_t first_storage, end_storage;
  int64_t rerun_storage;  // the first one of the rerun in progress, or 0
  int saves;              // so far in this run
  uint64_t fingerprint;   // of the ops recorded so far in this run
  sw_list recomputed;     // of sw_kept: every save of the latest rerun
};

// The region whose function is running, if any.
extern sw_region *sw_current_region;

void sw_region_release(sw_region *region);
void sw_region_drop_recomputed(sw_region *region);
// Adds to the watched tensors. Returns NULL as sw_heap_alloc does.
sw_kept *sw_region_keep(sw_region *region, const sw_array *array);
// Reports a read to the current region, which must exist. In a rerun, a stranger is VERSION.
sw_status sw_region_watch(const sw_array *array);

// Fails with VERSION: a rerun did not compute what the first run did.
sw_status sw_region_diverged(void);

// Makes `node` part of the current region, which must exist. `digest` is that of its call.
void sw_region_enrol(sw_node *node, uint64_t digest);
// Saves `value` in `slot` for backward, or leaves that to the rerun.
sw_status sw_slot_save(sw_slot *slot, const sw_array *value, int64_t version);

#endif
