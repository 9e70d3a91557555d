// A gradient accumulator: the sum of the gradients that have reached one node during backward.
//
// It is an array with the shape of the node's result. With no storage it is still zero. It may
// share its storage, and is copied before it changes. For the half types it is float32 as soon as
// anything is added, since their own sums stop growing after a few hundred terms.
//
// A gradient that comes through a view is added by geometry: the accumulator is laid out as the
// base is in its storage, so the view's own strides say where each element goes. That one rule is
// the gradient of every view.
#ifndef SW_AUTOGRAD_ACCUMULATOR_H
#define SW_AUTOGRAD_ACCUMULATOR_H

#include "graph/graph.h"

sw_status sw_accumulator_add(sw_array *accumulator, const sw_array *gradient);
// `gradient` has the shape of the window's view.
sw_status sw_accumulator_add_view(sw_array *accumulator, const sw_window *window,
                                  const sw_array *gradient);
// Moves the share of the window's view out of `accumulator`, leaving zeros. The caller releases
// `taken`, after a failure too.
sw_status sw_accumulator_take_view(sw_array *accumulator, const sw_window *window, sw_array *taken);
// Makes `accumulator` the only user of a storage on `device`, with a dense layout and this dtype.
sw_status sw_accumulator_own(sw_array *accumulator, sw_dtype dtype, const sw_layout *layout,
                             sw_device device);

#endif
