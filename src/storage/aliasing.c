#include "storage/aliasing.h"

#include "base/error.h"
#include "base/heap.h"
#include "engine/loop_nest.h"
#include "layout/overlap.h"

enum { QUICK_BUDGET = 256, FULL_BUDGET = 1 << 18, LONGEST_WALK = 1 << 24 };

// A sparse bitmap: a hash table of the 64-bit words that are in use.
typedef struct {
  struct word {
    uint64_t index, bits;
  } * words;
  uint32_t capacity;
} position_set;

static sw_status set_for(const sw_layout *layout, position_set *set) {
  sw_reach reach = sw_layout_reach(layout);
  int64_t most = (reach.high - reach.low) / 64 + 2;
  if (most > sw_layout_numel(layout)) most = sw_layout_numel(layout);
  set->capacity = (uint32_t)(most + most / 2 + 1);
  set->words = sw_heap_alloc_zeroed((uint64_t)set->capacity * sizeof *set->words);
  return set->words ? SW_OK : SW_ERR_OUT_OF_MEMORY;
}

// Whether `position` was in the set.
static bool look_up(position_set *set, uint64_t position, bool insert) {
  uint64_t index = position / 64;
  uint64_t bit = UINT64_C(1) << position % 64;
  uint32_t at = (uint32_t)(((index * 0x9e3779b97f4a7c15 >> 32) * set->capacity) >> 32);
  while (set->words[at].bits && set->words[at].index != index) at = (at + 1) % set->capacity;
  bool found = set->words[at].bits & bit;
  if (insert) set->words[at] = (struct word){index, set->words[at].bits | bit};
  return found;
}

// Whether any position of `layout`, divided by `ratio`, was in the set.
static bool walk(position_set *set, const sw_layout *layout, int ratio, bool insert) {
  bool found = false;
  if (sw_layout_numel(layout) == 0) return false;
  // With items of one byte, the walk's offsets count elements.
  sw_loop_nest nest;
  sw_loop run = sw_nest_of_runs(&nest, &(sw_span){NULL, SW_UINT8, layout}, 1);
  sw_walk at;
  sw_walk_start(&at, &nest);
  do {
    for (int64_t i = 0; i < run.size; i++) {
      int64_t position = layout->offset + at.offsets[0] + i * run.strides[0];
      found |= look_up(set, (uint64_t)position / ratio, insert);
    }
  } while (sw_walk_advance(&at, &nest));
  return found;
}

sw_status sw_overlaps_itself(const sw_layout *layout, bool *out) {
  sw_overlap found = sw_search_self_overlap(layout, FULL_BUDGET);
  *out = found != SW_DISJOINT;
  if (found != SW_UNDECIDED || sw_layout_numel(layout) > LONGEST_WALK) return SW_OK;
  position_set set;
  SW_TRY(set_for(layout, &set));
  *out = walk(&set, layout, 1, true);
  sw_heap_free(set.words);
  return SW_OK;
}

static sw_overlap search(const sw_array *a, const sw_array *b, int budget) {
  if (a->storage != b->storage) return SW_DISJOINT;
  return sw_search_overlap(&a->layout, sw_item_size(a->dtype), &b->layout, sw_item_size(b->dtype),
                           budget);
}

bool sw_arrays_may_overlap(const sw_array *a, const sw_array *b) {
  return search(a, b, QUICK_BUDGET) != SW_DISJOINT;
}

sw_status sw_arrays_overlap(const sw_array *a, const sw_array *b, bool *out) {
  sw_overlap found = search(a, b, FULL_BUDGET);
  if (found != SW_UNDECIDED) {
    *out = found == SW_OVERLAPPING;
    return SW_OK;
  }
  bool a_is_wider = sw_item_size(a->dtype) > sw_item_size(b->dtype);
  sw_array wide = a_is_wider ? *a : *b;
  sw_array narrow = a_is_wider ? *b : *a;
  sw_layout_collapse(&wide.layout);
  sw_layout_collapse(&narrow.layout);
  if (sw_layout_numel(&wide.layout) > LONGEST_WALK ||
      sw_layout_numel(&narrow.layout) > LONGEST_WALK) {
    *out = true;
    return SW_OK;
  }
  position_set set;
  SW_TRY(set_for(&wide.layout, &set));
  walk(&set, &wide.layout, 1, true);
  *out = walk(&set, &narrow.layout, sw_item_size(wide.dtype) / sw_item_size(narrow.dtype), false);
  sw_heap_free(set.words);
  return SW_OK;
}
