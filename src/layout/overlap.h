// Whether indices reach a common element. The layouts lie within one storage.
#ifndef SW_LAYOUT_OVERLAP_H
#define SW_LAYOUT_OVERLAP_H

#include "layout/layout.h"

// The question is NP-complete in general, so a search gets a budget of steps. Strides that nest,
// as those of slices and permutations do, take a handful.
typedef enum { SW_DISJOINT, SW_OVERLAPPING, SW_UNDECIDED } sw_overlap;

sw_overlap sw_search_self_overlap(const sw_layout *layout, int budget);
// Whether the two reach a common byte, given the bytes of an element of each.
sw_overlap sw_search_overlap(const sw_layout *a, int a_bytes, const sw_layout *b, int b_bytes,
                             int budget);

#endif
