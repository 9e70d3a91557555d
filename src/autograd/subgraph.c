#include "autograd/subgraph.h"

#include <stdlib.h>

#include "apply/apply.h"
#include "base/error.h"
#include "graph/conflict.h"
#include "graph/region.h"

static bool reach(sw_list *found, sw_node *node, int64_t walk) {
  if (!node || node->reached_by == walk) return true;
  sw_node **place = sw_list_push(found, sizeof(sw_node *));
  if (!place) return false;
  *place = node;
  node->reached_by = walk;
  return true;
}

static int latest_first(const void *a, const void *b) {
  const sw_node *first = *(sw_node *const *)a;
  const sw_node *second = *(sw_node *const *)b;
  return (first->id < second->id) - (first->id > second->id);
}

sw_status sw_subgraph_of(const sw_tensor *tensor, sw_subgraph *subgraph) {
  if (!sw_is_tracked(tensor)) {
    return SW_FAIL(SW_ERR_AUTOGRAD,
                   "the tensor does not require grad, so no graph leads to it; compute it outside "
                   "noGrad() from a tensor made with {requiresGrad: true}");
  }
  static int64_t walks;
  int64_t walk = ++walks;
  sw_list found = {0};
  sw_node *root = sw_has_view_node(tensor) ? tensor->view_node : tensor->variable->history;
  bool complete = reach(&found, root, walk);
  for (int next = 0; complete && next < found.count; next++) {
    const sw_node *node = ((sw_node **)found.items)[next];
    for (int i = 0; complete && i < node->count; i++) {
      complete = reach(&found, node->slots[i].edge.target, walk);
    }
  }
  *subgraph = (sw_subgraph){root, found.items, found.count};
  if (!complete) {
    sw_heap_free(found.items);
    return SW_ERR_OUT_OF_MEMORY;
  }
  sw_node_retain(subgraph->root);
  if (found.count > 1) qsort(found.items, (size_t)found.count, sizeof(sw_node *), latest_first);
  return SW_OK;
}

void sw_subgraph_release(sw_subgraph *subgraph) {
  sw_node_release(subgraph->root);
  sw_heap_free(subgraph->nodes);
}

int sw_subgraph_index(const sw_subgraph *subgraph, const sw_node *node) {
  int low = 0;
  for (int high = subgraph->count - 1; low < high;) {
    int middle = low + (high - low) / 2;
    if (subgraph->nodes[middle]->id > node->id) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

sw_status sw_subgraph_saved(const sw_subgraph *subgraph,
                            sw_status (*visit)(void *, const sw_saved_tensor *), void *context) {
  const sw_region *region = NULL;
  for (int n = 0; n < subgraph->count; n++) {
    const sw_node *node = subgraph->nodes[n];
    // The nodes of one region have consecutive ids.
    for (int i = 0; node->region && node->region != region && i < node->region->watched.count;
         i++) {
      const sw_kept *kept = (sw_kept *)node->region->watched.items + i;
      const char *role = i < node->region->input_count ? "input" : "captured tensor";
      sw_saved_tensor saved =
          sw_describe_saved("recompute", node->id, role, &kept->value, kept->version);
      SW_TRY(visit(context, &saved));
    }
    if (node->region) region = node->region;
    for (int i = 0; i < node->slot_count; i++) {
      const sw_slot *slot = &node->slots[i];
      if (!slot->saved || !slot->value.storage) continue;
      sw_saved_tensor saved = sw_describe_saved(node->name, node->id, sw_slot_role(node, i),
                                                &slot->value, slot->version);
      SW_TRY(visit(context, &saved));
    }
  }
  return SW_OK;
}

typedef struct {
  void (*visit)(void *, const sw_saved_tensor *);
  void *context;
} visitor;

static sw_status pass_on(void *context, const sw_saved_tensor *saved) {
  const visitor *user = context;
  user->visit(user->context, saved);
  return SW_OK;
}

sw_status sw_visit_saved(sw_tensor *tensor, void (*visit)(void *context, const sw_saved_tensor *),
                         void *context) {
  if (sw_recorder) {
    return sw_blame(
        "savedTensors",
        SW_FAIL(SW_ERR_NO_DATA,
                "a recording sees only part of the graph; ask outside the traced function"));
  }
  if (!sw_is_tracked(tensor)) return SW_OK;
  sw_subgraph subgraph;
  SW_TRY(sw_blame("savedTensors", sw_subgraph_of(tensor, &subgraph)));
  sw_status status = sw_subgraph_saved(&subgraph, pass_on, &(visitor){visit, context});
  sw_subgraph_release(&subgraph);
  return status;
}
