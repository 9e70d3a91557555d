// Cuts the values into boxes that fit the second-level cache, a box into runs, and a run into
// strips. A value whose runs are not dense goes through a buffer, by one planned copy for each box.
#include "kernels/chain.h"

#include "engine/cast.h"
#include "engine/copy.h"
#include "engine/loop_nest.h"
#include "engine/move.h"

enum {
  STRIP_BYTES = 2048,   // of the widest value
  BOX_BYTES = 1 << 18,  // of all the buffers together
  BOX_DEPTH = 64,       // elements, along a value that lies across the runs
  SHORT_RUN = 96,       // below this many elements, buffering costs less than the stages' calls
  STEP_GRANULE = 16,    // elements, which make whole vectors at any width
};

typedef enum {
  TEMPORARY,  // a strip that a stage fills
  CONSTANT,   // a strip that repeats one element
  DIRECT,     // read and written where it lies
  BUFFERED,
} value_access;

typedef struct {
  value_access access;
  size_t item_size;
  bool is_written, is_read_first;
  int last_stage;
  int64_t strides[SW_MAX_RANK];  // in elements, for each loop of the nest
  char *corner;                  // where the current box starts in memory
  char *buffer;
} value_plan;

typedef struct {
  const sw_chain *chain;
  sw_loop_nest nest;  // its steps are the sides of a box; the strides are in `values`
  int run_loops;      // how many inner loops one run spans
  size_t strip_length;
  sw_layout box;  // the current one, as a buffer holds it, with the innermost loop first
  value_plan values[SW_CHAIN_MAX_VALUES];
  char *strips[SW_CHAIN_MAX_VALUES];  // where each value's current strip is
  int moving[SW_CHAIN_MAX_VALUES];    // the direct and the buffered values
  int moving_count;
} chain_plan;

// ---- Planning ----

static void find_uses(chain_plan *plan) {
  const sw_chain *chain = plan->chain;
  size_t widest = 1;
  plan->moving_count = 0;
  for (int v = 0; v < chain->value_count; v++) {
    const sw_span *span = &chain->values[v];
    value_plan *value = &plan->values[v];
    value->access = span->data ? CONSTANT : TEMPORARY;
    for (int d = 0; span->data && d < span->layout->ndim; d++) {
      if (span->layout->strides[d] != 0) value->access = DIRECT;
    }
    if (value->access == DIRECT) plan->moving[plan->moving_count++] = v;
    value->item_size = (size_t)sw_item_size(span->dtype);
    if (value->item_size > widest) widest = value->item_size;
    value->is_written = value->is_read_first = false;
    value->corner = plan->strips[v] = NULL;
  }
  plan->strip_length = STRIP_BYTES / widest;
  for (int s = 0; s < chain->stage_count; s++) {
    const sw_chain_stage *stage = &chain->stages[s];
    for (int k = 0; k < stage->in_count; k++) {
      value_plan *input = &plan->values[stage->in[k]];
      input->is_read_first |= !input->is_written;
      input->last_stage = s;
    }
    plan->values[stage->out].is_written = true;
    plan->values[stage->out].last_stage = s;
  }
}

// A temporary takes over the strip of one that is done with, so that a long chain fits the cache.
static void place_strips(chain_plan *plan, sw_workspace *workspace) {
  const sw_chain *chain = plan->chain;
  for (int v = 0; v < chain->value_count; v++) {
    const value_plan *value = &plan->values[v];
    if (value->access != CONSTANT) continue;
    plan->strips[v] = sw_workspace_take(workspace, STRIP_BYTES);
    sw_fill_run(plan->strips[v], chain->values[v].data, value->item_size,
                plan->strip_length * value->item_size);
  }
  char *pool[SW_CHAIN_MAX_STAGES];
  int busy_until[SW_CHAIN_MAX_STAGES];
  int pool_count = 0;
  for (int s = 0; s < chain->stage_count; s++) {
    int out = chain->stages[s].out;
    if (plan->values[out].access != TEMPORARY || plan->strips[out]) continue;
    int chosen = 0;
    while (chosen < pool_count && busy_until[chosen] >= s) chosen++;
    if (chosen == pool_count) pool[pool_count++] = sw_workspace_take(workspace, STRIP_BYTES);
    busy_until[chosen] = plan->values[out].last_stage;
    plan->strips[out] = pool[chosen];
  }
}

// Whether, in every value, `dim` carries on from the outermost loop so far.
static bool carries_on(const chain_plan *plan, int dim) {
  int last = plan->nest.depth - 1;
  bool result = last >= 0;
  for (int m = 0; result && m < plan->moving_count; m++) {
    int v = plan->moving[m];
    result = plan->chain->values[v].layout->strides[dim] ==
             plan->values[v].strides[last] * plan->nest.loops[last].size;
  }
  return result;
}

static void nest_in_order_of(chain_plan *plan, const sw_layout *leader) {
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
static size_t shape_runs(chain_plan *plan) {
  int64_t length = 1;
  for (plan->run_loops = 0; plan->run_loops < plan->nest.depth && length < SHORT_RUN;) {
    for (int m = 0; m < plan->moving_count; m++) {
      value_plan *value = &plan->values[plan->moving[m]];
      if (value->strides[plan->run_loops] != length) value->access = BUFFERED;
    }
    length *= plan->nest.loops[plan->run_loops++].size;
  }
  size_t bytes = 0;
  for (int m = 0; m < plan->moving_count; m++) {
    const value_plan *value = &plan->values[plan->moving[m]];
    if (value->access == BUFFERED) bytes += value->item_size;
  }
  return bytes;
}

// The loop that moves a value least, yet moves it.
static int tightest_loop(const chain_plan *plan, const value_plan *value) {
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
  int64_t step = sw_even_step(loop->size, (int64_t)(before * factor), STEP_GRANULE);
  if (step > loop->step) loop->step = step;
  return room * before / (size_t)loop->step;
}

// A value that lies across the runs gets enough depth to use the cache lines that it touches. The
// rest of the `room`, in elements, goes to the inner loops.
static void shape_box(chain_plan *plan, size_t room) {
  sw_loop *loops = plan->nest.loops;
  for (int d = 0; d < plan->run_loops - 1; d++) room = stretch(&loops[d], room, room);
  for (int m = 0; m < plan->moving_count; m++) {
    int d = tightest_loop(plan, &plan->values[plan->moving[m]]);
    if (d >= plan->run_loops && loops[d].step == 1 && room >= (size_t)BOX_DEPTH * SHORT_RUN)
      room = stretch(&loops[d], BOX_DEPTH, room);
  }
  for (int d = plan->run_loops - 1; d < plan->nest.depth && room > 1; d++)
    room = stretch(&loops[d], room, room);
}

static void place_buffers(chain_plan *plan, sw_workspace *workspace) {
  size_t bytes_per_element = shape_runs(plan);
  if (bytes_per_element == 0) {
    for (int d = 0; d < plan->nest.depth; d++) plan->nest.loops[d].step = plan->nest.loops[d].size;
    return;
  }
  size_t room = BOX_BYTES / bytes_per_element;
  shape_box(plan, room);
  for (int m = 0; m < plan->moving_count; m++) {
    value_plan *value = &plan->values[plan->moving[m]];
    if (value->access == BUFFERED)
      value->buffer = sw_workspace_take(workspace, room * value->item_size);
  }
}

// ---- Running ----

// A function of its own, since a wasm engine moves to optimised code only between calls.
static __attribute__((noinline)) void run_strip(chain_plan *plan, size_t length) {
  const sw_chain *chain = plan->chain;
  char **strips = plan->strips;
  for (int s = 0; s < chain->stage_count; s++) {
    const sw_chain_stage *stage = &chain->stages[s];
    const void *in[] = {strips[stage->in[0]], strips[stage->in[1]], strips[stage->in[2]]};
    if (stage->kernel) {
      stage->kernel(strips[stage->out], in, length, NULL);
      continue;
    }
    sw_dtype to = chain->values[stage->out].dtype;
    sw_dtype from = chain->values[stage->in[0]].dtype;
    if (to != from) {
      sw_engine_cast(strips[stage->out], to, in[0], from, length);
    } else if (strips[stage->out] != in[0]) {
      sw_move_run(strips[stage->out], in[0], length * plan->values[stage->out].item_size);
    }
  }
  for (int m = 0; m < plan->moving_count; m++) {
    int v = plan->moving[m];
    strips[v] += length * plan->values[v].item_size;
  }
}

static ptrdiff_t offset_at(const sw_walk *walk, const int64_t *strides, int depth) {
  int64_t offset = 0;
  for (int d = 0; d < depth; d++) offset += walk->indices[d] * strides[d];
  return (ptrdiff_t)offset;
}

static void run_box(chain_plan *plan) {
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
      const value_plan *value = &plan->values[plan->moving[m]];
      bool buffered = value->access == BUFFERED;
      const int64_t *strides = buffered ? plan->box.strides : value->strides;
      plan->strips[plan->moving[m]] =
          (buffered ? value->buffer : value->corner) +
          offset_at(&walk, strides + inner, runs.depth) * (ptrdiff_t)value->item_size;
    }
    for (size_t left = run_length, length = 0; left > 0; left -= length) {
      length = left < plan->strip_length ? left : plan->strip_length;
      run_strip(plan, length);
    }
  } while (sw_walk_advance(&walk, &runs));
}

typedef enum { FILL, EMPTY } direction;

static void copy_buffer(const chain_plan *plan, int v, direction way) {
  const value_plan *value = &plan->values[v];
  sw_layout in_memory;
  sw_layout_assign(&in_memory, &plan->box);
  for (int d = 0; d < in_memory.ndim; d++) in_memory.strides[d] = value->strides[d];
  sw_span memory = {value->corner, plan->chain->values[v].dtype, &in_memory};
  sw_span buffer = {value->buffer, memory.dtype, &plan->box};
  sw_engine_copy(way == FILL ? buffer : memory, way == FILL ? memory : buffer);
}

// Makes `box` that of the walk. Returns whether its sides changed.
static bool measure_box(chain_plan *plan, const sw_walk *walk) {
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

static void run_boxes(chain_plan *plan) {
  plan->box = (sw_layout){.ndim = plan->nest.depth};
  sw_walk walk;
  sw_walk_start(&walk, &plan->nest);
  do {
    bool reshaped = measure_box(plan, &walk);
    for (int m = 0; m < plan->moving_count; m++) {
      int v = plan->moving[m];
      value_plan *value = &plan->values[v];
      char *corner =
          plan->chain->values[v].data +
          offset_at(&walk, value->strides, plan->nest.depth) * (ptrdiff_t)value->item_size;
      bool stale = reshaped || corner != value->corner;
      value->corner = corner;
      if (value->access == BUFFERED && value->is_read_first && stale) copy_buffer(plan, v, FILL);
    }
    run_box(plan);
    for (int m = 0; m < plan->moving_count; m++) {
      const value_plan *value = &plan->values[plan->moving[m]];
      if (value->access == BUFFERED && value->is_written) copy_buffer(plan, plan->moving[m], EMPTY);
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
  chain_plan *plan = sw_workspace_take(&workspace, sizeof *plan);
  plan->chain = chain;
  find_uses(plan);
  place_strips(plan, &workspace);
  nest_in_order_of(plan, leader);
  place_buffers(plan, &workspace);
  run_boxes(plan);
}
