// A hash table from 64-bit keys, such as addresses, to positions in a list.
#ifndef SW_BASE_LOOKUP_H
#define SW_BASE_LOOKUP_H

#include "stridewise.h"

// Zero-initialise it, and free `slots` with sw_heap_free.
typedef struct {
  struct sw_lookup_slot *slots;
  uint32_t count, capacity;
} sw_lookup;

// The position that `key` has, or -1.
int sw_lookup_find(const sw_lookup *lookup, uint64_t key);
// A key that is there already keeps its position. Fails as sw_heap_alloc does.
sw_status sw_lookup_add(sw_lookup *lookup, uint64_t key, int position);

#endif
