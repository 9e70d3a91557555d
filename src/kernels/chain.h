// Runs several elementwise kernels in one pass over memory. It never allocates or fails.
//
// A chain is a list of stages on numbered values. All the stages run on one strip of elements,
// short enough to stay in the first-level cache, before any moves on to the next strip.
#ifndef SW_KERNELS_CHAIN_H
#define SW_KERNELS_CHAIN_H

#include "engine/map.h"
#include "engine/workspace.h"

enum { SW_CHAIN_MAX_STAGES = 64, SW_CHAIN_MAX_VALUES = 96 };

typedef struct {
  sw_map_kernel kernel;  // NULL to cast the one input to the output's dtype
  int out;
  int in[SW_MAP_MAX_INPUTS];  // 0 beyond `in_count`
  int in_count;
} sw_chain_stage;

// The values have one shape, which is not empty and has no dim of size 1. A value whose `data` is
// NULL is a temporary: a stage writes it before any reads it, and its strides mean nothing.
// A written value shares no byte with another, unless that is the very same elements and no later
// stage reads it.
typedef struct {
  sw_span values[SW_CHAIN_MAX_VALUES];
  sw_chain_stage stages[SW_CHAIN_MAX_STAGES];
  int value_count, stage_count;
} sw_chain;

void sw_kernel_chain(const sw_chain *chain, sw_workspace workspace);

#endif
