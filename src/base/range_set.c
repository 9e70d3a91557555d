// A treap: a search tree by address, in which no node has a higher priority than its parent. The
// priorities look random, which keeps the tree shallow in whatever order the ranges come.
#include "base/range_set.h"

#include "base/heap.h"

typedef struct sw_range_node {
  sw_range range;
  uint64_t priority;
  struct sw_range_node *below, *above;
} node;

// Each round of multiplying and folding spreads every bit of the address further.
static uint64_t priority_of(uint64_t start) {
  for (int round = 0; round < 3; round++) {
    start *= UINT64_C(0x9e3779b97f4a7c15);
    start ^= start >> 32;
  }
  return start;
}

static node **child_towards(node *parent, uint64_t start) {
  return start < parent->range.start ? &parent->below : &parent->above;
}

const sw_range *sw_range_set_find(const sw_range_set *set, sw_range range) {
  for (node *n = set->root; n; n = *child_towards(n, range.start)) {
    if (n->range.start < range.end && range.start < n->range.end) return &n->range;
  }
  return NULL;
}

bool sw_range_set_add(sw_range_set *set, sw_range range) {
  node *added = sw_heap_alloc(sizeof *added);
  if (!added) return false;
  *added = (node){.range = range, .priority = priority_of(range.start)};
  node **link = &set->root;
  while (*link && (*link)->priority > added->priority) link = child_towards(*link, range.start);
  // It takes the place of a subtree, which is split into its two children.
  node **below = &added->below;
  node **above = &added->above;
  for (node *n = *link; n; n = *child_towards(n, range.start)) {
    node ***side = n->range.start < range.start ? &below : &above;
    **side = n;
    *side = child_towards(n, range.start);
  }
  *below = *above = NULL;
  *link = added;
  return true;
}

void sw_range_set_remove(sw_range_set *set, uint64_t start) {
  node **link = &set->root;
  while ((*link)->range.start != start) link = child_towards(*link, start);
  node *removed = *link;
  // Its two children are merged in its place.
  node *below = removed->below;
  node *above = removed->above;
  while (below && above) {
    node **higher = below->priority > above->priority ? &below : &above;
    *link = *higher;
    link = child_towards(*higher, start);
    *higher = *link;
  }
  *link = below ? below : above;
  sw_heap_free(removed);
}
