// The one path of every op: validate, infer, allocate, resolve overlap, run, bump, record.
#ifndef SW_APPLY_APPLY_H
#define SW_APPLY_APPLY_H

#include "apply/op.h"

// While a trace is recording, it gets each valid call in place of sw_apply_directly().
extern sw_status (*sw_recorder)(const sw_call *call, sw_tensor **out);
// Gradients are recorded only at 0.
extern int sw_no_grad_depth;

// `out` has a place for each of the op's results, or is NULL to drop them. An op that gives no
// tensor leaves NULL in its one place. A failure is blamed on the op.
sw_status sw_apply_call(const sw_call *call, sw_tensor **out);

// What sw_apply_call() does with a valid call, for a recorder and a replay.
sw_status sw_apply_directly(const sw_call *call, sw_outcome *outcome, sw_tensor **out);
// Its two halves. An op that does everything itself has no outcome, and leaves that as it was.
sw_status sw_infer(const sw_call *call, sw_outcome *outcome);
sw_status sw_execute(const sw_call *call, const sw_outcome *outcome, sw_tensor **out);

// The same, with the result taking the place of the first operand, which the caller has no more use
// for. Returns false, having done nothing, unless no one could tell the difference.
bool sw_execute_over_operand(const sw_call *call, const sw_outcome *outcome);

// Whether the call has no bytes to work on.
bool sw_call_is_meta(const sw_call *call);

// The device that the operands stand for. Meta wins over custom, and custom over cpu.
sw_device sw_common_device(const sw_call *call);

// What ops run inside an op must not disturb. Between the two, nothing is recorded or watched.
typedef struct {
  sw_status (*recorder)(const sw_call *call, sw_tensor **out);
  sw_region *region;
  int no_grad_depth;
} sw_mode;

sw_mode sw_suspend_mode(void);
void sw_restore_mode(sw_mode mode);

#endif
