// Fused replay. Large elementwise steps, copies and casts are deferred: their results are
// placeholders with no bytes, and their work collects in one loop over memory. The loop runs when a
// step comes that needs its results and cannot join it. Only the placeholders that are still in use
// by then get a storage.
#ifndef SW_TRACE_FUSION_H
#define SW_TRACE_FUSION_H

#include "trace/program.h"

// Below this many elements, the operands are in the cache anyway and planning would not pay.
enum { SW_FUSED_ELEMENTS = 8192 };

typedef struct {
  sw_program *program;
  sw_tensor **values;            // of the replay
  struct sw_deferred *deferred;  // or NULL
} sw_fusion;

// Whether a step must be offered before it runs. This is all that a small step pays.
static inline bool sw_fusion_concerns(const sw_fusion *fusion, const sw_call *call,
                                      const sw_outcome *outcome) {
  return fusion->deferred ||
         (!call->op->perform && sw_layout_numel(&outcome->layout) >= SW_FUSED_ELEMENTS);
}

// Either defers step `index`, and gives its result as sw_execute() would, or makes it safe to run.
sw_status sw_fusion_offer(sw_fusion *fusion, int index, const sw_call *call,
                          const sw_outcome *outcome, sw_tensor **result, bool *deferred);

// Runs what has been deferred, all of it before step `next`. If that fails, nothing was written.
sw_status sw_fusion_flush(sw_fusion *fusion, int next);

#endif
