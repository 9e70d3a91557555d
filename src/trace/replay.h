// Running a program.
#ifndef SW_TRACE_REPLAY_H
#define SW_TRACE_REPLAY_H

#include "trace/program.h"

// Records a loaded program running on inputs like these, which gives it layouts and a signature.
sw_status sw_program_specialise(sw_program *program, sw_tensor *const *inputs, sw_program **out);

#endif
