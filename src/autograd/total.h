// The total gradient of a node, as it adds up during backward.
//
// A gradient that comes through a view is added by geometry: the total is laid out as the base is
// in its storage, so the view's own strides say where each element goes. That one rule is the
// gradient of every view.
#ifndef SW_AUTOGRAD_TOTAL_H
#define SW_AUTOGRAD_TOTAL_H

#include "graph/graph.h"

// A total with no storage is still zero. It may share its storage, and is copied before it changes.
sw_status sw_total_add(sw_array *total, const sw_array *gradient);
// `gradient` has the shape and dtype of the window's view.
sw_status sw_total_add_through(sw_array *total, const sw_window *window, const sw_array *gradient);
// Moves the share of the window's view out of `total`, leaving zeros. The caller releases `taken`,
// after a failure too.
sw_status sw_total_take(sw_array *total, const sw_window *window, sw_array *taken);
// Makes `total` the only user of a storage on `device`, with the dense layout `layout`.
sw_status sw_total_own(sw_array *total, const sw_layout *layout, sw_device device);

#endif
