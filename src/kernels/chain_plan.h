// How a chain runs. Its values are cut into boxes that fit the second-level cache, a box into runs,
// and a run into strips. A value whose runs are not dense goes through a buffer, by one planned
// copy for each box.
#ifndef SW_KERNELS_CHAIN_PLAN_H
#define SW_KERNELS_CHAIN_PLAN_H

#include "engine/loop_nest.h"
#include "kernels/chain.h"
#include "kernels/register_machine.h"

typedef enum {
  SW_VALUE_TEMPORARY,  // a strip that a stage fills
  SW_VALUE_CONSTANT,   // a strip that repeats one element
  SW_VALUE_DIRECT,     // read and written where it lies
  SW_VALUE_BUFFERED,
} sw_value_access;

typedef struct {
  sw_value_access access;
  size_t item_size;
  bool is_written, is_read_first;
  int last_stage;
  int64_t strides[SW_MAX_RANK];  // in elements, for each loop of the nest
  char *corner;                  // where the current box starts in memory
  char *buffer;
} sw_value_plan;

// Stages that run one after another, and the same as instructions if they can run in registers.
typedef struct {
  int first, end;
  const sw_instruction *instructions;
} sw_stage_group;

typedef struct {
  const sw_chain *chain;
  sw_stage_group groups[SW_CHAIN_MAX_STAGES];
  int group_count;
  sw_loop_nest nest;  // its steps are the sides of a box; the strides are in `values`
  int run_loops;      // how many inner loops one run spans
  size_t strip_length;
  bool is_repeatable;  // it overwrites nothing that it starts from
  sw_layout box;       // the current one, as a buffer holds it, with the innermost loop first
  sw_value_plan values[SW_CHAIN_MAX_VALUES];
  char *strips[SW_CHAIN_MAX_VALUES];  // where each value's current strip is
  int moving[SW_CHAIN_MAX_VALUES];    // the direct and the buffered values
  int moving_count;
} sw_chain_plan;

// The dtype that stage `s` writes.
static inline sw_dtype sw_stage_dtype(const sw_chain *chain, int s) {
  return chain->values[chain->stages[s].out].dtype;
}

// The loops follow the memory order of `leader`. Strips and buffers come from the workspace.
void sw_plan_chain(sw_chain_plan *plan, const sw_chain *chain, const sw_layout *leader,
                   sw_workspace *workspace);

#endif
