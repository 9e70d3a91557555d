// Closing the gaps in a base, so that the gradient of a view costs only the view's own size.
#ifndef SW_AUTOGRAD_GAPS_H
#define SW_AUTOGRAD_GAPS_H

#include "graph/graph.h"

// Rewrites the window as it would be if the base's elements lay side by side, in the same order.
// For a base of shape [3] and strides [10], a view of its last two becomes strides [1] at offset 1.
// Does nothing if strides cannot say that, as for a view that reaches into a gap.
void sw_window_close_gaps(sw_window *window);

#endif
