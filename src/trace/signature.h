// A program's signature: all that its recording may have depended on.
//
// It always has each input's dtype, device, shape and strides, and whether it requires grad. Any
// other fact counts only if the recorded function asked for it, and so may have branched on it.
#ifndef SW_TRACE_SIGNATURE_H
#define SW_TRACE_SIGNATURE_H

#include "trace/program.h"

enum { SW_STATE_TRACKED = 1, SW_STATE_LEAF = 2, SW_STATE_HAS_GRAD = 4 };
uint8_t sw_autograd_state(const sw_tensor *tensor);

// A digest of what `tensor` answers to the questions in `asked`.
uint64_t sw_answers_of(const sw_tensor *tensor, unsigned asked);

// Stand-ins are apart, even where two inputs share a variable or a storage. That shows if the
// function rebinds a handle, or looks at autograd or at storages.
bool sw_program_minds_aliasing(const sw_program *program);
// For a program that minds: whether two of `inputs` share what would show.
sw_status sw_program_finds_aliases(const sw_program *program, sw_tensor *const *inputs, bool *out);

// A loaded program cannot be recorded again, so it refuses inputs that would answer otherwise.
sw_status sw_check_saved_answers(const sw_program *program, sw_tensor *const *inputs);

#endif
