#include "engine/nest.h"

#include "engine/simd.h"

void sw_nest_from_spans(sw_nest *nest, const sw_span *spans, int count) {
  const sw_layout *written = spans[SW_TO].layout;
  nest->depth = written->ndim;
  memset(nest->starts, 0, sizeof nest->starts);
  for (int d = 0; d < written->ndim; d++) {
    sw_loop *loop = &nest->loops[written->ndim - 1 - d];
    loop->size = written->shape[d];
    for (int k = 0; k < SW_MAX_OPERANDS; k++) {
      loop->strides[k] =
          k < count ? sw_times(spans[k].layout->strides[d], sw_item_size(spans[k].dtype)) : 0;
    }
  }
  sw_nest_simplify(nest);
}

void sw_nest_reverse(sw_nest *nest, int d) {
  sw_loop *loop = &nest->loops[d];
  for (int k = 0; k < SW_MAX_OPERANDS; k++) {
    uint64_t span = (uint64_t)sw_times(loop->strides[k], loop->size - 1);
    nest->starts[k] = (int64_t)((uint64_t)nest->starts[k] + span);
    loop->strides[k] = sw_times(loop->strides[k], -1);
  }
}

static void drop_and_sort(sw_nest *nest) {
  int kept = 0;
  for (int d = 0; d < nest->depth; d++) {
    if (nest->loops[d].size == 1 || nest->loops[d].strides[SW_TO] == 0) continue;
    if (nest->loops[d].strides[SW_TO] < 0) sw_nest_reverse(nest, d);
    sw_loop loop = nest->loops[d];
    loop.step = 1;
    int place = kept++;
    for (; place > 0 && nest->loops[place - 1].strides[SW_TO] > loop.strides[SW_TO]; place--) {
      nest->loops[place] = nest->loops[place - 1];
    }
    nest->loops[place] = loop;
  }
  nest->depth = kept;
}

static bool continues(const sw_loop *inner, const sw_loop *outer) {
  for (int k = 0; k < SW_MAX_OPERANDS; k++) {
    if (outer->strides[k] != sw_times(inner->strides[k], inner->size)) return false;
  }
  return true;
}

void sw_nest_simplify(sw_nest *nest) {
  drop_and_sort(nest);
  int kept = 0;
  for (int d = 0; d < nest->depth; d++) {
    if (kept > 0 && continues(&nest->loops[kept - 1], &nest->loops[d])) {
      nest->loops[kept - 1].size *= nest->loops[d].size;
    } else {
      nest->loops[kept++] = nest->loops[d];
    }
  }
  nest->depth = kept;
  nest->lead = 0;
}

int sw_nest_tightest(const sw_nest *nest, int operand, sw_dim_set taken) {
  int best = -1;
  for (int d = 0; d < nest->depth; d++) {
    int64_t distance = sw_distance(&nest->loops[d], operand);
    if (taken >> d & 1 || distance == 0) continue;
    if (best < 0 || distance < sw_distance(&nest->loops[best], operand)) best = d;
  }
  return best;
}

void sw_loop_split(sw_loop *loop, size_t limit) {
  loop->step = loop->size;
  if (loop->size <= (int64_t)limit) return;
  int64_t patches = (loop->size - 1) / (int64_t)limit + 1;
  int64_t even = (loop->size - 1) / patches + 1;
  // A multiple of 16 elements is a whole number of vectors at any width.
  loop->step = sw_smaller((even + 15) / 16 * 16, (int64_t)limit);
}

void sw_walk_start(sw_walk *walk, const sw_nest *nest) {
  memset(walk->indices, 0, sizeof walk->indices);
  for (int k = 0; k < SW_MAX_OPERANDS; k++) walk->offsets[k] = (ptrdiff_t)nest->starts[k];
}

bool sw_walk_advance(sw_walk *walk, const sw_nest *nest) {
  for (int turn = 0; turn < nest->depth; turn++) {
    int d = turn == 0 ? nest->lead : turn - (turn <= nest->lead);
    const sw_loop *loop = &nest->loops[d];
    int64_t index = (int64_t)walk->indices[d];
    bool wraps = index + loop->step >= loop->size;
    if (wraps && index == 0) continue;
    int64_t move = wraps ? -index : loop->step;
    walk->indices[d] = (size_t)(index + move);
    for (int k = 0; k < SW_MAX_OPERANDS; k++) {
      walk->offsets[k] = (ptrdiff_t)(walk->offsets[k] + move * loop->strides[k]);
    }
    if (!wraps) return true;
  }
  return false;
}
