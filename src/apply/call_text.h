// A call as a user would write it, such as `sum(%0, [1], {keepDim: true})`.
#ifndef SW_APPLY_CALL_TEXT_H
#define SW_APPLY_CALL_TEXT_H

#include "apply/op.h"
#include "base/text.h"

// A tensor is written as "%" and its label. `labels` has one for each operand, negative for a
// number; if it is NULL, tensors are labelled by their position. It leaves out options at their
// defaults, and the dtype and device, which the result shows.
void sw_write_call(sw_text *text, const sw_call *call, const int *labels);

#endif
