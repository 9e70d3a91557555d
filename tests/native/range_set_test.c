// The set of ranges, against a table of who owns each address.
#include "base/range_set.h"

#include "base/heap.h"
#include "check.h"

enum { ADDRESSES = 2000, LONGEST = 8 };

static void it_finds_what_a_table_finds(void) {
  static bool taken[ADDRESSES + LONGEST];
  sw_range_set set = {0};
  for (int round = 0; round < 50000; round++) {
    uint64_t start = random_below(ADDRESSES);
    sw_range range = {start, start + 1 + random_below(LONGEST), NULL};
    bool overlaps = false;
    for (uint64_t at = range.start; at < range.end; at++) overlaps |= taken[at];
    const sw_range *found = sw_range_set_find(&set, range);
    CHECK(overlaps == (found != NULL));
    if (found) {
      CHECK(found->start < range.end && range.start < found->end);
      range = *found;
      sw_range_set_remove(&set, range.start);
    } else {
      CHECK(sw_range_set_add(&set, range));
    }
    for (uint64_t at = range.start; at < range.end; at++) taken[at] = !overlaps;
  }
  const sw_range *left;
  while ((left = sw_range_set_find(&set, (sw_range){0, UINT64_MAX, NULL}))) {
    sw_range_set_remove(&set, left->start);
  }
  CHECK(sw_heap_live_blocks() == 0);
}

int main(void) {
  RUN(it_finds_what_a_table_finds);
  return 0;
}
