// Open addressing with linear probing, in a table that is at most half full.
#include "base/lookup.h"

#include "base/error.h"
#include "base/heap.h"

typedef struct sw_lookup_slot {
  uint64_t key;
  int position;
  bool taken;
} slot;

// The slot that has `key`, or else the one where it belongs. The capacity is a power of two.
static slot *probe(const sw_lookup *lookup, uint64_t key) {
  for (uint32_t i = (uint32_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32);; i++) {
    slot *s = &lookup->slots[i & (lookup->capacity - 1)];
    if (!s->taken || s->key == key) return s;
  }
}

static sw_status grow(sw_lookup *lookup) {
  sw_lookup old = *lookup;
  sw_lookup grown = {NULL, old.count, old.capacity > 0 ? 2 * old.capacity : 16};
  grown.slots = sw_heap_alloc_zeroed((uint64_t)grown.capacity * sizeof(slot));
  if (!grown.slots) return SW_ERR_OUT_OF_MEMORY;
  for (uint32_t i = 0; i < old.capacity; i++) {
    if (old.slots[i].taken) *probe(&grown, old.slots[i].key) = old.slots[i];
  }
  *lookup = grown;
  sw_heap_free(old.slots);
  return SW_OK;
}

int sw_lookup_find(const sw_lookup *lookup, uint64_t key) {
  const slot *s = lookup->count > 0 ? probe(lookup, key) : NULL;
  return s && s->taken ? s->position : -1;
}

sw_status sw_lookup_add(sw_lookup *lookup, uint64_t key, int position) {
  if (lookup->count >= lookup->capacity / 2) SW_TRY(grow(lookup));
  slot *s = probe(lookup, key);
  if (s->taken) return SW_OK;
  *s = (slot){key, position, true};
  lookup->count++;
  return SW_OK;
}
