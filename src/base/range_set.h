// A set of address ranges that do not overlap. Each call takes time logarithmic in their number.
#ifndef SW_BASE_RANGE_SET_H
#define SW_BASE_RANGE_SET_H

#include "stridewise.h"

// From `start` up to but not including `end`. It is not empty.
typedef struct {
  uint64_t start, end;
  void *data;  // the caller's
} sw_range;

// All zeros is an empty set.
typedef struct {
  struct sw_range_node *root;
} sw_range_set;

// A member that overlaps `range`, or NULL. It is valid until it is removed.
const sw_range *sw_range_set_find(const sw_range_set *set, sw_range range);
// `range` overlaps no member. Returns false as sw_heap_alloc returns NULL.
bool sw_range_set_add(sw_range_set *set, sw_range range);
// Removes the member that begins at `start`, which must exist.
void sw_range_set_remove(sw_range_set *set, uint64_t start);

#endif
