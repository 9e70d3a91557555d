// The recorder. It sits in apply, so every op is recorded with no code of its own.
#ifndef SW_TRACE_RECORD_H
#define SW_TRACE_RECORD_H

#include "trace/program.h"

// What `tensor` is to the recording in progress; with none, itself. The result is borrowed.
sw_status sw_trace_stand_in(sw_tensor *tensor, sw_tensor **out);
// Tells the recording in progress, if any, what its function has asked: SW_ASKED_ bits.
void sw_trace_note(unsigned asked);

#endif
