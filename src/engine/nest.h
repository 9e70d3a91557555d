// A nest of loops over operands of one shape, and a walk through it a patch at a time.
#ifndef SW_ENGINE_NEST_H
#define SW_ENGINE_NEST_H

#include "engine/span.h"

// Operand 0 is the one written. A copy has just these two.
enum { SW_TO, SW_FROM, SW_MAX_OPERANDS = 4 };

typedef struct {
  int64_t size;
  int64_t step;                      // how many indices one patch takes
  int64_t strides[SW_MAX_OPERANDS];  // in bytes; 0 for an operand that is not there
} sw_loop;

typedef struct {
  int depth;
  int lead;  // the loop that a walk advances first; the rest follow from the innermost
  sw_loop loops[SW_MAX_RANK];       // innermost first
  int64_t starts[SW_MAX_OPERANDS];  // the bytes from each operand's `data` to its first visit
} sw_nest;

typedef struct {
  size_t indices[SW_MAX_RANK];
  ptrdiff_t offsets[SW_MAX_OPERANDS];  // from each operand's `data`
} sw_walk;

// Wraps: a dense copy of an expanded meta tensor may have more bytes than int64 counts.
static inline int64_t sw_times(int64_t a, int64_t b) {
  return (int64_t)((uint64_t)a * (uint64_t)b);
}

static inline int64_t sw_smaller(int64_t a, int64_t b) { return a < b ? a : b; }

static inline int64_t sw_distance(const sw_loop *loop, int operand) {
  int64_t stride = loop->strides[operand];
  return stride < 0 ? sw_times(stride, -1) : stride;
}

// The loops over `count` spans that are not empty, simplified.
void sw_nest_from_spans(sw_nest *nest, const sw_span *spans, int count);

// Drops the loops that write one place only, turns the rest to write upwards, sorts them by the
// written stride and merges those that continue each other in every operand. Steps become 1.
void sw_nest_simplify(sw_nest *nest);

// Makes a loop run backwards over the same elements.
void sw_nest_reverse(sw_nest *nest, int d);

// The loop not in `taken` that moves `operand` least, yet moves it; -1 if there is none.
int sw_nest_tightest(const sw_nest *nest, int operand, sw_dim_set taken);

// Sets a loop's step to at most `limit`, so that its patches come out about equal.
void sw_loop_split(sw_loop *loop, size_t limit);

void sw_walk_start(sw_walk *walk, const sw_nest *nest);
// Moves to the next patch. False after the last.
bool sw_walk_advance(sw_walk *walk, const sw_nest *nest);

// How many indices of loop `d` the current patch has.
static inline size_t sw_walk_extent(const sw_walk *walk, const sw_nest *nest, int d) {
  const sw_loop *loop = &nest->loops[d];
  return (size_t)sw_smaller(loop->step, loop->size - (int64_t)walk->indices[d]);
}

#endif
