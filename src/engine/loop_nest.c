#include "engine/loop_nest.h"

static void describe_dim(sw_loop *loop, const sw_span *spans, int count, int dim) {
  loop->size = spans[0].layout->shape[dim];
  loop->step = 1;
  for (int k = 0; k < SW_MAX_OPERANDS; k++) {
    loop->strides[k] =
        k < count ? sw_wrapping_product(spans[k].layout->strides[dim], sw_item_size(spans[k].dtype))
                  : 0;
  }
}

// A loop for each dim but `skipped` and those of size 1, in row-major order.
static void list_dims(sw_loop_nest *nest, const sw_span *spans, int count, int skipped) {
  sw_nest_clear(nest);
  for (int dim = spans[0].layout->ndim - 1; dim >= 0; dim--) {
    if (dim == skipped || spans[0].layout->shape[dim] == 1) continue;
    describe_dim(&nest->loops[nest->depth++], spans, count, dim);
  }
}

sw_loop sw_nest_of_runs(sw_loop_nest *nest, const sw_span *spans, int count) {
  list_dims(nest, spans, count, -1);
  sw_nest_merge(nest);
  return sw_nest_take_innermost(nest);
}

sw_loop sw_nest_of_lines(sw_loop_nest *nest, const sw_span *spans, int count, int dim) {
  list_dims(nest, spans, count, dim);
  sw_nest_merge(nest);
  sw_loop line = {.size = 1, .step = 1};
  if (spans[0].layout->ndim > 0) describe_dim(&line, spans, count, dim);
  return line;
}

void sw_nest_in_write_order(sw_loop_nest *nest, const sw_span *spans, int count) {
  list_dims(nest, spans, count, -1);
  sw_nest_simplify(nest);
}

// Field by field: assigning the struct compiles to memory.copy, a call out of the wasm module.
static void assign(sw_loop *to, const sw_loop *from) {
  to->size = from->size;
  to->step = from->step;
  for (int k = 0; k < SW_MAX_OPERANDS; k++) to->strides[k] = from->strides[k];
}

void sw_nest_simplify(sw_loop_nest *nest) {
  int kept = 0;
  for (int d = 0; d < nest->depth; d++) {
    sw_loop *loop = &nest->loops[d];
    if (loop->size == 1 || loop->strides[SW_TO] == 0) continue;
    if (loop->strides[SW_TO] < 0) sw_nest_reverse(nest, d);
    loop->step = 1;
    if (kept < d) assign(&nest->loops[kept], loop);
    kept++;
  }
  nest->depth = kept;
  nest->fastest = 0;
  sw_nest_sort(nest, SW_TO);
  sw_nest_merge(nest);
}

// A distance of 0 wraps round to the greatest.
static uint64_t sort_key(const sw_loop *loop, int operand) {
  return (uint64_t)sw_distance(loop, operand) - 1;
}

void sw_nest_sort(sw_loop_nest *nest, int operand) {
  for (int d = 1; d < nest->depth; d++) {
    uint64_t key = sort_key(&nest->loops[d], operand);
    int place = d;
    while (place > 0 && sort_key(&nest->loops[place - 1], operand) > key) place--;
    if (place < d) sw_nest_move(nest, d, place);
  }
}

static bool carries_on(const sw_loop *outer, const sw_loop *inner) {
  for (int k = 0; k < SW_MAX_OPERANDS; k++) {
    if (outer->strides[k] != sw_wrapping_product(inner->strides[k], inner->size)) return false;
  }
  return true;
}

void sw_nest_merge(sw_loop_nest *nest) {
  if (nest->depth == 0) return;
  int last = 0;
  for (int d = 1; d < nest->depth; d++) {
    if (carries_on(&nest->loops[d], &nest->loops[last])) {
      nest->loops[last].size *= nest->loops[d].size;
    } else if (++last < d) {
      assign(&nest->loops[last], &nest->loops[d]);
    }
  }
  nest->depth = last + 1;
}

void sw_nest_reverse(sw_loop_nest *nest, int d) {
  sw_loop *loop = &nest->loops[d];
  for (int k = 0; k < SW_MAX_OPERANDS; k++) {
    uint64_t to_last = (uint64_t)sw_wrapping_product(loop->strides[k], loop->size - 1);
    nest->starts[k] = (int64_t)((uint64_t)nest->starts[k] + to_last);
    loop->strides[k] = sw_wrapping_product(loop->strides[k], -1);
  }
}

void sw_nest_move(sw_loop_nest *nest, int d, int place) {
  sw_loop moved;
  assign(&moved, &nest->loops[d]);
  for (int way = place < d ? -1 : 1; d != place; d += way) {
    assign(&nest->loops[d], &nest->loops[d + way]);
  }
  assign(&nest->loops[place], &moved);
}

sw_loop sw_nest_take_innermost(sw_loop_nest *nest) {
  if (nest->depth == 0) return (sw_loop){.size = 1, .step = 1};
  sw_nest_move(nest, 0, --nest->depth);
  return nest->loops[nest->depth];
}

void sw_loop_split(sw_loop *loop, size_t limit) {
  loop->step = loop->size;
  if (loop->size <= (int64_t)limit) return;
  int64_t tiles = (loop->size - 1) / (int64_t)limit + 1;
  int64_t even = (loop->size - 1) / tiles + 1;
  // A multiple of 16 elements is a whole number of vectors at any width.
  loop->step = sw_smaller((even + 15) / 16 * 16, (int64_t)limit);
}

int sw_nest_tightest(const sw_loop_nest *nest, int operand, sw_loop_set taken) {
  int best = -1;
  for (int d = 0; d < nest->depth; d++) {
    int64_t distance = sw_distance(&nest->loops[d], operand);
    if (taken >> d & 1 || distance == 0) continue;
    if (best < 0 || distance < sw_distance(&nest->loops[best], operand)) best = d;
  }
  return best;
}

void sw_walk_start(sw_walk *walk, const sw_loop_nest *nest) {
  for (int d = 0; d < SW_MAX_LOOPS && d < nest->depth; d++) walk->indices[d] = 0;
  for (int k = 0; k < SW_MAX_OPERANDS; k++) walk->offsets[k] = nest->starts[k];
}

bool sw_walk_advance_along(sw_walk *walk, const sw_loop_nest *nest, sw_loop_set loops) {
  for (int turn = 0; turn < nest->depth; turn++) {
    int d = turn == 0 ? nest->fastest : turn - (turn <= nest->fastest);
    const sw_loop *loop = &nest->loops[d];
    int64_t index = walk->indices[d];
    bool wraps = loop->step >= loop->size - index;
    if (!(loops >> d & 1) || (wraps && index == 0)) continue;
    int64_t move = wraps ? -index : loop->step;
    walk->indices[d] = index + move;
    for (int k = 0; k < SW_MAX_OPERANDS; k++) walk->offsets[k] += move * loop->strides[k];
    if (!wraps) return true;
  }
  return false;
}
