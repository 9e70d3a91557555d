#include "kernels/chain_plan.h"

#include "engine/move.h"

enum {
  STRIP_BYTES = 12 * SW_REGISTER_TILE_BYTES,  // of the widest value
  BOX_BYTES = 1 << 17,                        // of all the buffers together
  BOX_DEPTH = 64,                             // elements, along a value that lies across the runs
  LEAST_UNBUFFERED = 96,  // below this many elements, buffering costs less than the stages' calls
  STEP_GRANULE = 16,      // elements, which make whole vectors at any width
};

// ---- Values ----

static void find_uses(sw_chain_plan *plan) {
  const sw_chain *chain = plan->chain;
  size_t widest = 1;
  plan->moving_count = 0;
  for (int v = 0; v < chain->value_count; v++) {
    const sw_span *span = &chain->values[v];
    sw_value_plan *value = &plan->values[v];
    value->access = span->data ? SW_VALUE_CONSTANT : SW_VALUE_TEMPORARY;
    for (int d = 0; span->data && d < span->layout->ndim; d++) {
      if (span->layout->strides[d] != 0) value->access = SW_VALUE_DIRECT;
    }
    if (value->access == SW_VALUE_DIRECT) plan->moving[plan->moving_count++] = v;
    value->item_size = (size_t)sw_item_size(span->dtype);
    if (value->item_size > widest) widest = value->item_size;
    value->is_written = value->is_read_first = false;
    value->corner = plan->strips[v] = NULL;
  }
  plan->strip_length = STRIP_BYTES / widest;
  for (int s = 0; s < chain->stage_count; s++) {
    const sw_chain_stage *stage = &chain->stages[s];
    for (int k = 0; k < stage->in_count; k++) {
      sw_value_plan *input = &plan->values[stage->in[k]];
      input->is_read_first |= !input->is_written;
      input->last_stage = s;
    }
    plan->values[stage->out].is_written = true;
    plan->values[stage->out].last_stage = s;
  }
}

static bool is_repeatable(const sw_chain_plan *plan) {
  const sw_span *spans = plan->chain->values;
  for (int m = 0; m < plan->moving_count; m++) {
    int read = plan->moving[m];
    for (int n = 0; plan->values[read].is_read_first && n < plan->moving_count; n++) {
      int other = plan->moving[n];
      if (plan->values[other].is_written && spans[other].data == spans[read].data) return false;
    }
  }
  return true;
}

// A temporary takes over the strip of one that is done with, so that a long chain fits the cache.
static void place_strips(sw_chain_plan *plan, sw_workspace *workspace) {
  const sw_chain *chain = plan->chain;
  for (int v = 0; v < chain->value_count; v++) {
    const sw_value_plan *value = &plan->values[v];
    if (value->access != SW_VALUE_CONSTANT) continue;
    plan->strips[v] = sw_workspace_take(workspace, STRIP_BYTES);
    sw_fill_run(plan->strips[v], chain->values[v].data, value->item_size,
                plan->strip_length * value->item_size);
  }
  char *pool[SW_CHAIN_MAX_STAGES];
  int busy_until[SW_CHAIN_MAX_STAGES];
  int pool_count = 0;
  for (int s = 0; s < chain->stage_count; s++) {
    int out = chain->stages[s].out;
    if (plan->values[out].access != SW_VALUE_TEMPORARY || plan->strips[out]) continue;
    int chosen = 0;
    while (chosen < pool_count && busy_until[chosen] >= s) chosen++;
    if (chosen == pool_count) pool[pool_count++] = sw_workspace_take(workspace, STRIP_BYTES);
    busy_until[chosen] = plan->values[out].last_stage;
    plan->strips[out] = pool[chosen];
  }
}

// ---- Stages that run in registers ----

// Whether stage `s` can run on a tile of `dtype` in registers. A copy needs no opcode of its own.
static bool fits_registers(const sw_chain *chain, int s, sw_dtype dtype) {
  const sw_chain_stage *stage = &chain->stages[s];
  if (sw_stage_dtype(chain, s) != dtype || chain->values[stage->in[0]].dtype != dtype) return false;
  return sw_registers_hold(dtype) &&
         (!stage->kernel || sw_opcode_of(stage->kernel, dtype) != SW_REGISTER_END);
}

// Whether the next stage reads the result of stage `s` once, and none after it does.
static bool is_handed_on(const sw_chain_plan *plan, int s) {
  int out = plan->chain->stages[s].out;
  const sw_chain_stage *next = &plan->chain->stages[s + 1];
  int reads = 0;
  for (int k = 0; k < next->in_count; k++) reads += next->in[k] == out;
  const sw_value_plan *value = &plan->values[out];
  return reads == 1 &&
         (next->out == out || (value->access == SW_VALUE_TEMPORARY && value->last_stage == s + 1));
}

static const sw_instruction *translate(const sw_chain_plan *plan, int first, int end,
                                       sw_workspace *workspace) {
  sw_instruction *start =
      sw_workspace_take(workspace, (size_t)(3 * (end - first) + 1) * sizeof *start);
  sw_instruction *next = start;
  int held = -1;
  for (int s = first; s < end; s++) {
    const sw_chain_stage *stage = &plan->chain->stages[s];
    bool is_mirrored = stage->in_count == 2 && stage->in[1] == held;
    if (!is_mirrored && stage->in[0] != held)
      *next++ = (sw_instruction){SW_REGISTER_LOAD, &plan->strips[stage->in[0]]};
    if (stage->kernel) {
      int operand = stage->in[is_mirrored ? 0 : stage->in_count - 1];
      int opcode = sw_opcode_of(stage->kernel, sw_stage_dtype(plan->chain, s));
      if (is_mirrored) {
        opcode += SW_REGISTER_MIRRORED;
      } else if (stage->in_count == 2 && plan->values[operand].access == SW_VALUE_CONSTANT) {
        opcode += SW_REGISTER_CONSTANT;
      }
      *next++ = (sw_instruction){opcode, &plan->strips[operand]};
    }
    held = stage->out;
    if (s + 1 < end && !is_handed_on(plan, s))
      *next++ = (sw_instruction){SW_REGISTER_STORE, &plan->strips[held]};
  }
  *next = (sw_instruction){SW_REGISTER_END, &plan->strips[held]};
  return start;
}

static void group_stages(sw_chain_plan *plan, sw_workspace *workspace) {
  const sw_chain *chain = plan->chain;
  plan->group_count = 0;
  for (int first = 0, end = 0; first < chain->stage_count; first = end) {
    while (end < chain->stage_count && fits_registers(chain, end, sw_stage_dtype(chain, first)))
      end++;
    bool pays = end - first > 1;
    if (!pays) end = first + 1;
    plan->groups[plan->group_count++] =
        (sw_stage_group){first, end, pays ? translate(plan, first, end, workspace) : NULL};
  }
}

// ---- Loops and boxes ----

// Whether, in every value, `dim` carries on from the outermost loop so far.
static bool carries_on(const sw_chain_plan *plan, int dim) {
  int last = plan->nest.depth - 1;
  bool result = last >= 0;
  for (int m = 0; result && m < plan->moving_count; m++) {
    int v = plan->moving[m];
    result = plan->chain->values[v].layout->strides[dim] ==
             plan->values[v].strides[last] * plan->nest.loops[last].size;
  }
  return result;
}

static void nest_in_order_of(sw_chain_plan *plan, const sw_layout *leader) {
  sw_loop_nest *nest = &plan->nest;
  int order[SW_MAX_RANK];
  sw_layout_order(leader, order);
  sw_nest_clear(nest);
  for (int i = 0; i < leader->ndim; i++) {
    int dim = order[i];
    if (carries_on(plan, dim)) {
      nest->loops[nest->depth - 1].size *= leader->shape[dim];
      continue;
    }
    for (int m = 0; m < plan->moving_count; m++) {
      int v = plan->moving[m];
      plan->values[v].strides[nest->depth] = plan->chain->values[v].layout->strides[dim];
    }
    nest->loops[nest->depth++] = (sw_loop){.size = leader->shape[dim], .step = 1};
  }
}

// Returns the bytes that the buffers need for each element of a box.
static size_t shape_runs(sw_chain_plan *plan) {
  int64_t length = 1;
  for (plan->run_loops = 0; plan->run_loops < plan->nest.depth && length < LEAST_UNBUFFERED;) {
    for (int m = 0; m < plan->moving_count; m++) {
      sw_value_plan *value = &plan->values[plan->moving[m]];
      if (value->strides[plan->run_loops] != length) value->access = SW_VALUE_BUFFERED;
    }
    length *= plan->nest.loops[plan->run_loops++].size;
  }
  size_t bytes = 0;
  for (int m = 0; m < plan->moving_count; m++) {
    const sw_value_plan *value = &plan->values[plan->moving[m]];
    if (value->access == SW_VALUE_BUFFERED) bytes += value->item_size;
  }
  return bytes;
}

// The loop that moves a value least, yet moves it.
static int tightest_loop(const sw_chain_plan *plan, const sw_value_plan *value) {
  int best = 0;
  for (int d = 1; d < plan->nest.depth; d++) {
    int64_t distance = sw_magnitude(value->strides[d]);
    int64_t least = sw_magnitude(value->strides[best]);
    if (distance != 0 && (least == 0 || distance < least)) best = d;
  }
  return best;
}

// Lengthens the box along a loop by at most `factor`, and returns the room that is left.
static size_t stretch(sw_loop *loop, size_t factor, size_t room) {
  size_t before = (size_t)loop->step;
  int64_t step = sw_even_step(loop->size, loop->step * (int64_t)factor, STEP_GRANULE);
  if (step > loop->step) loop->step = step;
  return room * before / (size_t)loop->step;
}

// A value that lies across the runs gets enough depth to use the cache lines that it touches. The
// rest of the `room`, in elements, goes to the inner loops.
static void shape_box(sw_chain_plan *plan, size_t room) {
  sw_loop *loops = plan->nest.loops;
  for (int d = 0; d < plan->run_loops - 1; d++) room = stretch(&loops[d], room, room);
  for (int m = 0; m < plan->moving_count; m++) {
    int d = tightest_loop(plan, &plan->values[plan->moving[m]]);
    if (d >= plan->run_loops && loops[d].step == 1 && room >= (size_t)BOX_DEPTH * LEAST_UNBUFFERED)
      room = stretch(&loops[d], BOX_DEPTH, room);
  }
  for (int d = plan->run_loops - 1; d < plan->nest.depth && room > 1; d++)
    room = stretch(&loops[d], room, room);
}

static void place_buffers(sw_chain_plan *plan, sw_workspace *workspace) {
  size_t bytes_per_element = shape_runs(plan);
  if (bytes_per_element == 0) {
    for (int d = 0; d < plan->nest.depth; d++) plan->nest.loops[d].step = plan->nest.loops[d].size;
    return;
  }
  size_t room = BOX_BYTES / bytes_per_element;
  shape_box(plan, room);
  for (int m = 0; m < plan->moving_count; m++) {
    sw_value_plan *value = &plan->values[plan->moving[m]];
    if (value->access == SW_VALUE_BUFFERED)
      value->buffer = sw_workspace_take(workspace, room * value->item_size);
  }
}

void sw_plan_chain(sw_chain_plan *plan, const sw_chain *chain, const sw_layout *leader,
                   sw_workspace *workspace) {
  plan->chain = chain;
  find_uses(plan);
  plan->is_repeatable = is_repeatable(plan);
  place_strips(plan, workspace);
  group_stages(plan, workspace);
  nest_in_order_of(plan, leader);
  place_buffers(plan, workspace);
}
