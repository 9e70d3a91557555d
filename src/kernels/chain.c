#include "kernels/chain.h"

#include "engine/cast.h"
#include "engine/copy.h"
#include "engine/move.h"
#include "kernels/chain_plan.h"

// Elements `start` up to `end` of the current strip.
static void run_stage(const sw_chain_plan *plan, const sw_chain_stage *stage, size_t start,
                      size_t end) {
  const void *in[SW_MAP_MAX_INPUTS] = {NULL};
  for (int k = 0; k < stage->in_count; k++)
    in[k] = plan->strips[stage->in[k]] + start * plan->values[stage->in[k]].item_size;
  size_t size = plan->values[stage->out].item_size;
  char *out = plan->strips[stage->out] + start * size;
  sw_dtype to = plan->chain->values[stage->out].dtype;
  sw_dtype from = plan->chain->values[stage->in[0]].dtype;
  if (stage->kernel) {
    stage->kernel(out, in, end - start, NULL);
  } else if (to != from) {
    sw_engine_cast(out, to, in[0], from, end - start);
  } else if (out != in[0]) {
    sw_move_run(out, in[0], (end - start) * size);
  }
}

static void move_strips(sw_chain_plan *plan, ptrdiff_t elements) {
  for (int m = 0; m < plan->moving_count; m++) {
    int v = plan->moving[m];
    plan->strips[v] += elements * (ptrdiff_t)plan->values[v].item_size;
  }
}

// A function of its own, since a wasm engine moves to optimised code only between calls.
static __attribute__((noinline)) void run_strip(sw_chain_plan *plan, size_t length) {
  const sw_chain *chain = plan->chain;
  for (const sw_stage_group *group = plan->groups; group < plan->groups + plan->group_count;
       group++) {
    size_t done = 0;
    if (group->instructions) {
      size_t size = plan->values[chain->stages[group->first].out].item_size;
      size_t bytes = length * size / SW_REGISTER_TILE_BYTES * SW_REGISTER_TILE_BYTES;
      sw_run_in_registers(group->instructions, sw_stage_dtype(chain, group->first), bytes);
      done = bytes / size;
    }
    for (int s = group->first; done < length && s < group->end; s++)
      run_stage(plan, &chain->stages[s], done, length);
  }
  move_strips(plan, (ptrdiff_t)length);
}

// Every stage is slow on a ragged end. So if that does no harm, the last strip moves back and
// computes some elements a second time.
static void run_strips(sw_chain_plan *plan, size_t length) {
  enum { WHOLE = SW_REGISTER_TILE_BYTES / sizeof(float) };
  size_t ragged = plan->is_repeatable && length > WHOLE ? length % WHOLE : 0;
  for (size_t left = length - ragged, step = 0; left > 0; left -= step) {
    step = left < plan->strip_length ? left : plan->strip_length;
    run_strip(plan, step);
  }
  if (ragged == 0) return;
  move_strips(plan, (ptrdiff_t)ragged - WHOLE);
  run_strip(plan, WHOLE);
}

static ptrdiff_t offset_at(const sw_walk *walk, const int64_t *strides, int depth) {
  int64_t offset = 0;
  for (int d = 0; d < depth; d++) offset += walk->indices[d] * strides[d];
  return (ptrdiff_t)offset;
}

static void run_box(sw_chain_plan *plan) {
  int inner = plan->run_loops;
  size_t run_length = (size_t)(plan->box.shape[inner - 1] * plan->box.strides[inner - 1]);
  sw_loop_nest runs;
  sw_nest_clear(&runs);
  for (int d = inner; d < plan->box.ndim; d++)
    runs.loops[runs.depth++] = (sw_loop){.size = plan->box.shape[d], .step = 1};
  sw_walk walk;
  sw_walk_start(&walk, &runs);
  do {
    for (int m = 0; m < plan->moving_count; m++) {
      const sw_value_plan *value = &plan->values[plan->moving[m]];
      bool buffered = value->access == SW_VALUE_BUFFERED;
      const int64_t *strides = buffered ? plan->box.strides : value->strides;
      plan->strips[plan->moving[m]] =
          (buffered ? value->buffer : value->corner) +
          offset_at(&walk, strides + inner, runs.depth) * (ptrdiff_t)value->item_size;
    }
    run_strips(plan, run_length);
  } while (sw_walk_advance(&walk, &runs));
}

typedef enum { FILL, EMPTY } direction;

static void copy_buffer(const sw_chain_plan *plan, int v, direction way) {
  const sw_value_plan *value = &plan->values[v];
  sw_layout in_memory;
  sw_layout_assign(&in_memory, &plan->box);
  for (int d = 0; d < in_memory.ndim; d++) in_memory.strides[d] = value->strides[d];
  sw_span memory = {value->corner, plan->chain->values[v].dtype, &in_memory};
  sw_span buffer = {value->buffer, memory.dtype, &plan->box};
  sw_engine_copy(way == FILL ? buffer : memory, way == FILL ? memory : buffer);
}

// Makes `box` that of the walk. Returns whether its sides changed.
static bool measure_box(sw_chain_plan *plan, const sw_walk *walk) {
  bool changed = false;
  int64_t stride = 1;
  for (int d = 0; d < plan->nest.depth; d++) {
    int64_t extent = (int64_t)sw_walk_extent(walk, &plan->nest, d);
    changed |= extent != plan->box.shape[d];
    plan->box.shape[d] = extent;
    plan->box.strides[d] = stride;
    stride *= extent;
  }
  return changed;
}

static void run_boxes(sw_chain_plan *plan) {
  plan->box = (sw_layout){.ndim = plan->nest.depth};
  sw_walk walk;
  sw_walk_start(&walk, &plan->nest);
  do {
    bool reshaped = measure_box(plan, &walk);
    for (int m = 0; m < plan->moving_count; m++) {
      int v = plan->moving[m];
      sw_value_plan *value = &plan->values[v];
      char *corner =
          plan->chain->values[v].data +
          offset_at(&walk, value->strides, plan->nest.depth) * (ptrdiff_t)value->item_size;
      bool stale = reshaped || corner != value->corner;
      value->corner = corner;
      if (value->access == SW_VALUE_BUFFERED && value->is_read_first && stale)
        copy_buffer(plan, v, FILL);
    }
    run_box(plan);
    for (int m = 0; m < plan->moving_count; m++) {
      const sw_value_plan *value = &plan->values[plan->moving[m]];
      if (value->access == SW_VALUE_BUFFERED && value->is_written)
        copy_buffer(plan, plan->moving[m], EMPTY);
    }
  } while (sw_walk_advance(&walk, &plan->nest));
}

// The engine has more ways to run a single stage than a chain has.
static void run_alone(const sw_chain *chain) {
  const sw_chain_stage *stage = chain->stages;
  sw_span out = chain->values[stage->out];
  sw_map_operand in[SW_MAP_MAX_INPUTS];
  for (int k = 0; k < SW_MAP_MAX_INPUTS; k++)
    in[k] = (sw_map_operand){chain->values[stage->in[k]], chain->values[stage->in[k]].dtype};
  if (stage->kernel) {
    sw_engine_map(stage->kernel, NULL, &(sw_map_operand){out, out.dtype}, in, stage->in_count);
  } else if (in[0].span.data != out.data) {
    sw_engine_copy(out, in[0].span);
  }
}

void sw_kernel_chain(const sw_chain *chain, sw_workspace workspace) {
  // The loops follow the last value that reaches memory. If there is none, nobody sees the work.
  const sw_layout *leader = NULL;
  for (int s = 0; s < chain->stage_count; s++) {
    const sw_span *out = &chain->values[chain->stages[s].out];
    if (out->data) leader = out->layout;
  }
  if (!leader) return;
  if (chain->stage_count == 1) {
    run_alone(chain);
    return;
  }
  sw_chain_plan *plan = sw_workspace_take(&workspace, sizeof *plan);
  sw_plan_chain(plan, chain, leader, &workspace);
  run_boxes(plan);
}
