// Seeing the same elements at another shape, or the same bytes at another element width.
#ifndef SW_LAYOUT_RESHAPE_H
#define SW_LAYOUT_RESHAPE_H

#include "layout/views.h"

// Gives `out` the shape `request`, its -1 resolved, for as many elements as `layout` has.
sw_status sw_resolve_shape(const sw_layout *layout, sw_ints request, sw_layout *out);
// Gives `out` the shape of `layout` with the dims from `start` to `end` merged.
sw_status sw_flattened_shape(const sw_layout *layout, int64_t start, int64_t end, sw_layout *out);

// Finds strides that show the elements of `layout`, in order, at the shape that `out` has. If
// there are none, `conflict` gets the two dims of `layout` that would have to merge and cannot.
bool sw_layout_find_strides(const sw_layout *layout, sw_layout *out, int conflict[2]);

sw_view_rule sw_layout_view;       // sizes...
sw_view_rule sw_layout_unflatten;  // dim, sizes...

// Rescales the last dim, the other strides and the offset from one element width to another.
sw_status sw_layout_reinterpret(sw_layout *layout, int from_bytes, int to_bytes);
// From complex elements to their real parts, or to their imaginary ones if `part` is 1.
void sw_layout_split_pairs(sw_layout *layout, int part);

#endif
