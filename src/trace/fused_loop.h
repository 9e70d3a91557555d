// A fused loop: calls that can run together, element by element, as one chain of kernels.
//
// The calls have one number of elements, but views between them may permute, merge or split the
// dims. So the loop has a shape of its own, and lays every operand out anew for that shape.
#ifndef SW_TRACE_FUSED_LOOP_H
#define SW_TRACE_FUSED_LOOP_H

#include "apply/op.h"
#include "kernels/chain.h"
#include "storage/scalar.h"

// One value of the chain. With no storage, it is a number or a temporary.
typedef struct {
  sw_array array;  // at the shape of the loop; it holds a reference
  sw_element number;
  bool is_number, is_written;
  int first_stage, last_stage;
} sw_fused_value;

// A dim of the loop, as part of a dim of the latest call.
typedef struct {
  int64_t size;
  int call_dim;
  int64_t call_step;  // how many indices of that dim one index of this is
} sw_fused_dim;

typedef struct {
  sw_chain chain;
  sw_fused_value values[SW_CHAIN_MAX_VALUES];
  sw_fused_dim dims[SW_MAX_RANK];
  int ndim;
  sw_layout call_shape;
} sw_fused_loop;

// Whether a call is of a kind that a loop can hold.
bool sw_fused_loop_takes(const sw_call *call, const sw_outcome *outcome);

static inline void sw_fused_loop_start(sw_fused_loop *loop) {
  loop->chain.value_count = loop->chain.stage_count = 0;
}

// Adds such a call, which writes to `out`: a destination, or a meta placeholder for a fresh result.
// Returns false if the loop is full or the call cannot run in step with the rest. After that, no
// other call may be added.
bool sw_fused_loop_add(sw_fused_loop *loop, const sw_call *call, const sw_outcome *outcome,
                       const sw_array *out);

bool sw_fused_loop_writes(const sw_fused_loop *loop, const sw_storage *storage);

// A storage that only the loop still holds, and that `placeholder` can overwrite; or NULL.
sw_storage *sw_fused_loop_spare_storage(const sw_fused_loop *loop,
                                        const sw_fused_value *placeholder);

// The values whose storage is still meta are temporaries.
void sw_fused_loop_run(sw_fused_loop *loop);
void sw_fused_loop_release(sw_fused_loop *loop);

#endif
