// Telling the observer what each op did. With none set, an op pays for one test of `sw_observing`.
#ifndef SW_APPLY_OBSERVER_H
#define SW_APPLY_OBSERVER_H

#include "apply/op.h"

extern bool sw_observing;
// How many observed ops are running, one inside the other; negative while nothing is reported.
extern int sw_observed_depth;

// Runs a valid call as sw_apply_call() does, and reports it. `results` has a place for each.
sw_status sw_apply_observed(const sw_call *call, sw_tensor **results);

typedef sw_status sw_writer(const sw_call *call, const sw_outcome *outcome);
// Runs `write`, and reports the slots that it reached.
sw_status sw_write_observed(const sw_call *call, const sw_outcome *outcome, sw_writer *write);

// For code that moves a version without sw_write().
void sw_report_write(const char *op, const sw_array *destination, sw_write_extent extent);
// For a pass that goes a node at a time, and so is no op. Its rules' ops are reported one by one.
void sw_report_stepped_backward(sw_tensor *root);
// Reports what a new node has saved.
void sw_report_saved(const sw_node *node);

#endif
