#include "autograd/originals.h"

#include "autograd/subgraph.h"
#include "base/error.h"
#include "base/heap.h"

// A slot of the graph, and the storage that it is not holding at the moment.
typedef struct {
  sw_slot *slot;
  sw_storage *other;
} exchange;

static sw_status plan_exchange(sw_slot *slot, const sw_original *originals, int count,
                               sw_list *exchanges) {
  const sw_storage *storage = slot->value.storage;
  if (!slot->saved || !storage || storage->version == slot->version) return SW_OK;
  for (const sw_original *original = originals; original < originals + count; original++) {
    sw_storage *bytes = original->bytes->array.storage;
    if (original->storage_id != storage->id || original->version != slot->version ||
        bytes->nbytes != storage->nbytes) {
      continue;
    }
    exchange *planned = sw_list_push(exchanges, sizeof *planned);
    if (!planned) return SW_ERR_OUT_OF_MEMORY;
    *planned = (exchange){slot, bytes};
    return SW_OK;
  }
  return SW_FAIL(SW_ERR_VERSION, "the bytes of storage {} at version {} were not kept", storage->id,
                 slot->version);
}

static void swap_all(const sw_list *exchanges) {
  exchange *items = exchanges->items;
  for (int i = 0; i < exchanges->count; i++) {
    sw_storage *held = items[i].slot->value.storage;
    items[i].slot->value.storage = items[i].other;
    items[i].other = held;
  }
}

sw_status sw_grad_from_originals(sw_tensor *tensor, sw_tensor *gradient, sw_tensor *leaf,
                                 const sw_original *originals, int count, sw_tensor **out) {
  sw_subgraph subgraph;
  SW_TRY(sw_subgraph_of(tensor, &subgraph));
  sw_list exchanges = {0};
  sw_status status = SW_OK;
  for (int n = 0; n < subgraph.count && status == SW_OK; n++) {
    sw_node *node = subgraph.nodes[n];
    if (node->region) status = SW_FAIL(SW_ERR_VERSION, "recompute() would read the new bytes");
    for (int i = 0; i < node->slot_count && status == SW_OK; i++) {
      status = plan_exchange(&node->slots[i], originals, count, &exchanges);
    }
  }
  if (status == SW_OK) {
    swap_all(&exchanges);
    status = sw_unchecked_grad(tensor, gradient, leaf, out);
    swap_all(&exchanges);
  }
  sw_heap_free(exchanges.items);
  sw_subgraph_release(&subgraph);
  return status;
}
