// The layout rules against brute force, on every small case.
#include <string.h>

#include "base/heap.h"
#include "check.h"
#include "layout/overlap.h"
#include "layout/reshape.h"
#include "storage/aliasing.h"

enum { MOST_ELEMENTS = 64, BUDGET = 1 << 20 };

// Every layout of one rank with sizes and strides from two lists, each reaching down to element 0.
typedef struct {
  int ndim;
  sw_ints sizes, strides;
} family;

// Returns false past the last member.
static bool member(const family *f, int number, sw_layout *out) {
  *out = (sw_layout){.ndim = f->ndim};
  for (int d = 0; d < f->ndim; d++) {
    out->shape[d] = f->sizes.values[number % f->sizes.count];
    number /= f->sizes.count;
    out->strides[d] = f->strides.values[number % f->strides.count];
    number /= f->strides.count;
    if (out->strides[d] < 0 && out->shape[d] > 0)
      out->offset -= (out->shape[d] - 1) * out->strides[d];
  }
  return number == 0;
}

// Lists the elements in logical order, and returns how many.
static int list_elements(const sw_layout *layout, int64_t *elements) {
  int count = (int)sw_layout_numel(layout);
  CHECK(count <= MOST_ELEMENTS);
  for (int i = 0; i < count; i++) {
    elements[i] = layout->offset;
    for (int d = layout->ndim - 1, rest = i; d >= 0; rest /= (int)layout->shape[d--]) {
      elements[i] += rest % layout->shape[d] * layout->strides[d];
    }
  }
  return count;
}

static bool lists_as(const sw_layout *layout, const int64_t *elements) {
  int64_t own[MOST_ELEMENTS];
  return memcmp(own, elements, (size_t)list_elements(layout, own) * sizeof *own) == 0;
}

// If any strides serve, each is the distance from the first element to its neighbour on that dim.
static bool some_strides_serve(sw_layout target, const int64_t *elements) {
  target.offset = elements[0];
  int64_t neighbour = 1;
  for (int d = target.ndim - 1; d >= 0; neighbour *= target.shape[d--]) {
    target.strides[d] = target.shape[d] > 1 ? elements[neighbour] - elements[0] : 0;
  }
  return lists_as(&target, elements);
}

static bool check_view(const sw_layout *layout, sw_layout target, const int64_t *elements) {
  bool possible = some_strides_serve(target, elements);
  int axes[2];
  CHECK(sw_layout_find_strides(layout, &target, axes) == possible);
  if (possible) {
    CHECK(lists_as(&target, elements));
  } else {
    CHECK(0 <= axes[0] && axes[0] < axes[1] && axes[1] < layout->ndim);
    CHECK(layout->shape[axes[0]] > 1 && layout->shape[axes[1]] > 1);
    CHECK(layout->strides[axes[0]] != layout->shape[axes[1]] * layout->strides[axes[1]]);
  }
  return possible;
}

static void views_exactly_when_some_strides_serve(void) {
  family f = {3, SW_INTS(1, 2, 3, 4), SW_INTS(-2, -1, 0, 1, 2, 4, 6)};
  int outcomes[2] = {0};
  sw_layout layout;
  for (int n = 0; member(&f, n, &layout); n++) {
    int64_t elements[MOST_ELEMENTS] = {0};
    int count = list_elements(&layout, elements);
    for (int a = 1; a <= count; a++) {
      for (int b = 1; count % a == 0 && b <= count / a; b++) {
        if (count / a % b != 0) continue;
        sw_layout target = {.ndim = 3, .shape = {a, b, count / a / b}};
        outcomes[check_view(&layout, target, elements)]++;
      }
    }
  }
  CHECK(outcomes[false] > 10000 && outcomes[true] > 10000);
}

static void knows_repeats_gaps_and_reach(void) {
  family f = {3, SW_INTS(0, 1, 2, 3, 4), SW_INTS(-5, -1, 0, 1, 2, 3, 4, 7)};
  sw_layout layout;
  for (int n = 0; member(&f, n, &layout); n++) {
    int64_t elements[MOST_ELEMENTS];
    int count = list_elements(&layout, elements);
    uint64_t seen = 0;
    bool row_major = true;
    for (int i = 0; i < count; i++) {
      seen |= UINT64_C(1) << elements[i];
      row_major &= elements[i] == elements[0] + i;
    }
    bool repeats = __builtin_popcountll(seen) < count;
    CHECK(sw_search_self_overlap(&layout, BUDGET) == (repeats ? SW_OVERLAPPING : SW_DISJOINT));
    CHECK(sw_search_self_overlap(&layout, 0) != (repeats ? SW_DISJOINT : SW_OVERLAPPING));
    CHECK(sw_layout_is_contiguous(&layout) == row_major);
    CHECK(sw_layout_is_dense(&layout) == (!repeats && (seen & (seen + 1)) == 0));
    if (count == 0) continue;
    sw_reach reach = sw_layout_reach(&layout);
    CHECK(reach.low == 0 && reach.high == 63 - __builtin_clzll(seen));
  }
}

// A bit for each byte that the layout reaches.
static uint64_t bytes_of(const sw_layout *layout, int width) {
  int64_t elements[MOST_ELEMENTS];
  uint64_t bytes = 0;
  for (int i = list_elements(layout, elements) - 1; i >= 0; i--) {
    CHECK((elements[i] + 1) * width <= 64);
    bytes |= ((UINT64_C(1) << width) - 1) << elements[i] * width;
  }
  return bytes;
}

static void check_overlap_with_narrow(const sw_layout *a, int a_width) {
  family f = {2, SW_INTS(0, 1, 3), SW_INTS(-4, 0, 1, 3, 6)};
  uint64_t a_bytes = bytes_of(a, a_width);
  sw_layout b;
  for (int n = 0; member(&f, n, &b); n++) {
    uint64_t b_bytes = bytes_of(&b, 1);
    for (int shift = 0; shift < 8; shift++, b.offset++) {
      sw_overlap truth = (a_bytes & b_bytes << shift) ? SW_OVERLAPPING : SW_DISJOINT;
      CHECK(sw_search_overlap(a, a_width, &b, 1, BUDGET) == truth);
      CHECK(sw_search_overlap(&b, 1, a, a_width, BUDGET) == truth);
    }
  }
}

static void overlaps_exactly_when_a_byte_is_shared(void) {
  family f = {2, SW_INTS(1, 2, 3), SW_INTS(-3, 0, 1, 2)};
  sw_layout a;
  for (int n = 0; member(&f, n, &a); n++) {
    for (int width = 1; width <= 4; width *= 2) check_overlap_with_narrow(&a, width);
  }
}

// Conway and Guy's sets, whose subsets all have different sums though the members are close.
static sw_layout distinct_subset_sums(void) {
  static const int64_t sequence[] = {0,   1,   2,   4,    7,    13,   24,   44,   84,
                                     161, 309, 594, 1164, 2284, 4484, 8807, 17305};
  sw_layout layout = {.ndim = SW_MAX_RANK};
  for (int d = 0; d < SW_MAX_RANK; d++) {
    layout.shape[d] = 2;
    layout.strides[d] = sequence[SW_MAX_RANK] - sequence[d];
  }
  return layout;
}

static void walks_where_the_search_gives_up(void) {
  sw_layout layout = distinct_subset_sums();
  CHECK(sw_search_self_overlap(&layout, 1 << 18) == SW_UNDECIDED);
  bool overlapping;
  sw_heap_fail_nth(1);
  CHECK(sw_overlaps_itself(&layout, &overlapping) == SW_ERR_OUT_OF_MEMORY);
  CHECK(sw_overlaps_itself(&layout, &overlapping) == SW_OK && !overlapping);
  layout.strides[0] = layout.strides[1] + layout.strides[2] - layout.strides[4];
  CHECK(sw_overlaps_itself(&layout, &overlapping) == SW_OK && overlapping);
}

// The subsets with the first member against those without it, which share no sum.
static void walks_two_layouts_where_the_search_gives_up(void) {
  sw_storage storage = {0};
  sw_array without = {&storage, SW_INT8, distinct_subset_sums()};
  without.layout.shape[0] = 1;
  sw_array with = without;
  with.layout.offset = with.layout.strides[0];
  CHECK(sw_search_overlap(&with.layout, 1, &without.layout, 1, 1 << 18) == SW_UNDECIDED);
  bool overlapping = true;
  sw_heap_fail_nth(1);
  CHECK(sw_arrays_overlap(&with, &without, &overlapping) == SW_ERR_OUT_OF_MEMORY && overlapping);
  CHECK(sw_arrays_overlap(&with, &without, &overlapping) == SW_OK && !overlapping);
  CHECK(sw_arrays_may_overlap(&with, &without) && sw_heap_live_blocks() == 0);
}

int main(void) {
  RUN(views_exactly_when_some_strides_serve);
  RUN(knows_repeats_gaps_and_reach);
  RUN(overlaps_exactly_when_a_byte_is_shared);
  RUN(walks_where_the_search_gives_up);
  RUN(walks_two_layouts_where_the_search_gives_up);
  return 0;
}
