// The core's modes: variables that a call may change for a while and then put back. An exception
// from the engine skips the putting back, so the glue does that, and needs their addresses.
#include "apply/apply.h"
#include "apply/observer.h"
#include "graph/region.h"
#include "trace/record.h"
#include "wasm/boundary.h"

// Each is one 32-bit word.
void SW_EXPORT(describe_modes)(void) {
  SW_EMIT("{}", SW_INTS((uintptr_t)&sw_no_grad_depth, (uintptr_t)&sw_recorder,
                        (uintptr_t)sw_recording_variable(), (uintptr_t)&sw_current_region,
                        (uintptr_t)&sw_factory_depth, (uintptr_t)&sw_memory_locks,
                        (uintptr_t)&sw_observed_depth));
}
