// Finding the slots that an op reaches, by running the op itself on stand-in values. So an op that
// picks its slots by indices or a mask needs no code of its own to report them.
//
// The caller must keep these runs from being observed or recorded.
#ifndef SW_APPLY_SHADOW_H
#define SW_APPLY_SHADOW_H

#include "apply/op.h"

// Sets `slots` to a heap block of the storage positions that a write will change, and `count` to
// their number. Returns false if it cannot tell: for lack of values or of memory, or if the write
// will fail.
bool sw_find_written_slots(const sw_call *call, int64_t **slots, int *count);

// For a copy of some of the first operand's elements, lists the source and the destination of the
// first `capacity` elements of `result`. Returns how many it listed, which is 0 if it cannot tell.
int sw_find_gathered_slots(const sw_call *call, const sw_tensor *result, int64_t *sources,
                           int64_t *destinations, int capacity);

#endif
