// Holds a call to the model, and to the promise that it changes nothing else.
#ifndef SW_FUZZ_VERIFY_H
#define SW_FUZZ_VERIFY_H

#include "model.h"

// The operands of a call, then the pool.
typedef struct {
  const sw_tensor *handles[SW_MAX_FIXED_OPERANDS + POOL_SIZE];
  snapshot taken[SW_MAX_FIXED_OPERANDS + POOL_SIZE];
  int count;
} world;

void capture_world(const chooser *c, const chosen_call *call, world *out);
void release_world(world *before);
void verify_unchanged(const world *before);
// For a call that succeeded. `result` is NULL if it gave none.
void verify_call(const chosen_call *call, const world *before, const sw_tensor *result);

#endif
