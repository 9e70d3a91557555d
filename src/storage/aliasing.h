// Exact answers on overlap: a search first, and where that gives up, a walk over the elements.
// Past 2^24 elements there is no walk, and a search that gives up counts as overlap.
#ifndef SW_STORAGE_ALIASING_H
#define SW_STORAGE_ALIASING_H

#include "storage/array.h"

// Whether two indices reach one element.
sw_status sw_overlaps_itself(const sw_layout *layout, bool *out);
// Whether the two reach a common byte.
sw_status sw_arrays_overlap(const sw_array *a, const sw_array *b, bool *out);
// The same, quickly: in doubt, true.
bool sw_arrays_may_overlap(const sw_array *a, const sw_array *b);

#endif
