// A step of a program as the call that a user would write, such as `sum(%0, [1], {keepDim: true})`.
#ifndef SW_TRACE_CALL_TEXT_H
#define SW_TRACE_CALL_TEXT_H

#include "base/text.h"
#include "trace/program.h"

// It leaves out options at their defaults, and the dtype and device, which a listing shows beside
// it.
void sw_write_call(sw_text *text, const sw_step *step);

#endif
