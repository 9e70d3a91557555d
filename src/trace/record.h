// The recorder. It sits in apply, so every op is recorded with no code of its own.
#ifndef SW_TRACE_RECORD_H
#define SW_TRACE_RECORD_H

#include "trace/program.h"

// What `tensor` is to the recording in progress; with none, itself. The result is borrowed.
sw_status sw_trace_stand_in(sw_tensor *tensor, sw_tensor **out);
// Tells the recording in progress, if any, what its function has asked: SW_ASKED_ bits.
void sw_trace_note(unsigned asked);
// The same for a stand-in's device, so that passing its "meta" on means the device it stands for.
void sw_trace_note_device(const sw_tensor *stand_in);
// Tells it that a tensor will outlive it, and so is captured even if it was made inside.
sw_status sw_trace_keep(sw_tensor *tensor);

// The address of the pointer to the innermost recording, for wasm/modes.c.
const void *sw_recording_variable(void);

#endif
