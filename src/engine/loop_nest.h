// A loop nest is the `for` loops that visit every index of a few operands of one shape, held as
// data so that they can be reordered, merged and cut into tiles. Copies, maps and reductions all
// run on it. To visit the elements in row-major order:
//
//   sw_loop_nest nest;
//   sw_loop run = sw_nest_of_runs(&nest, spans, count);
//   sw_walk walk;
//   sw_walk_start(&walk, &nest);
//   do {
//     // Operand k has run.size elements at spans[k].data + walk.offsets[k], run.strides[k] apart.
//   } while (sw_walk_advance(&walk, &nest));
#ifndef SW_ENGINE_LOOP_NEST_H
#define SW_ENGINE_LOOP_NEST_H

#include "engine/span.h"

// Operand 0 is the one written. A copy has just these two.
enum { SW_TO, SW_FROM, SW_MAX_OPERANDS = 4 };

// The spare loop is for the two parts of a complex number.
enum { SW_MAX_LOOPS = SW_MAX_RANK + 1 };

// Bit d stands for loop d.
typedef uint32_t sw_loop_set;

typedef struct {
  int64_t size;
  int64_t step;                      // how many indices one tile takes; 1 if the loop is not tiled
  int64_t strides[SW_MAX_OPERANDS];  // in bytes; 0 for an operand that is not there
} sw_loop;

typedef struct {
  int depth;
  int fastest;  // the loop that a walk advances first; the others follow from the innermost
  sw_loop loops[SW_MAX_LOOPS];      // innermost first
  int64_t starts[SW_MAX_OPERANDS];  // the bytes from each operand's `data` to its first visit
} sw_loop_nest;

// A place in a nest: the first element of the current tile.
typedef struct {
  int64_t indices[SW_MAX_LOOPS];
  int64_t offsets[SW_MAX_OPERANDS];  // in bytes from each operand's `data`
} sw_walk;

// ---- Making a nest. The spans are not empty, and the first gives the shape. ----

// Keeps row-major order. Returns the innermost loop, made as long as the layouts allow, and leaves
// in `nest` the loops from one such run to the next.
sw_loop sw_nest_of_runs(sw_loop_nest *nest, const sw_span *spans, int count);

// Returns the loop along `dim`, and leaves in `nest` the loops from one such line to the next, in
// row-major order. The spans may differ in their size along `dim`. Rank 0 is a line of one element.
sw_loop sw_nest_of_lines(sw_loop_nest *nest, const sw_span *spans, int count, int dim);

// For work that may go in any order: all the loops, after sw_nest_simplify.
void sw_nest_in_write_order(sw_loop_nest *nest, const sw_span *spans, int count);

// A nest of no loops, to which the caller adds its own.
static inline void sw_nest_clear(sw_loop_nest *nest) {
  nest->depth = nest->fastest = 0;
  for (int k = 0; k < SW_MAX_OPERANDS; k++) nest->starts[k] = 0;
}

// ---- Rearranging one ----

// Drops the loops that write one place only, turns the rest to write upwards, then sorts them by
// the written operand and merges them. Steps become 1.
void sw_nest_simplify(sw_loop_nest *nest);

// Orders the loops by how far they move `operand`. Those that do not move it go outermost.
void sw_nest_sort(sw_loop_nest *nest, int operand);

// Joins each loop with the one inside it, where it carries on from that one in every operand.
void sw_nest_merge(sw_loop_nest *nest);

// Makes loop `d` run backwards over the same elements.
void sw_nest_reverse(sw_loop_nest *nest, int d);

// Moves loop `d` to `place`. The others keep their order.
void sw_nest_move(sw_loop_nest *nest, int d, int place);

// Removes the innermost loop and returns it. A nest of no loops gives one of size 1.
sw_loop sw_nest_take_innermost(sw_loop_nest *nest);

// Lengthens the steps until a tile is up to `most` times as large as it is now, and returns how
// many times. Each step stays a multiple of what it was, unless it takes the whole loop, and those
// of `frozen` do not change. The tile first grows to use whole cache lines of every operand, and
// then from the innermost loop outwards.
size_t sw_nest_grow_tile(sw_loop_nest *nest, size_t most, sw_loop_set frozen);

// A step of at most `limit` whose tiles cover `size` with little to spare. If it does not take the
// whole loop, it is a multiple of `granule`, provided that the limit allows one.
int64_t sw_even_step(int64_t size, int64_t limit, int64_t granule);

// ---- Asking about one ----

// A dense copy of an expanded meta tensor may have more bytes than int64 counts.
static inline int64_t sw_wrapping_product(int64_t a, int64_t b) {
  return (int64_t)((uint64_t)a * (uint64_t)b);
}

static inline int64_t sw_smaller(int64_t a, int64_t b) { return a < b ? a : b; }

// How far one index of a loop moves an operand, in either direction.
static inline int64_t sw_distance(const sw_loop *loop, int operand) {
  int64_t stride = loop->strides[operand];
  return stride < 0 ? sw_wrapping_product(stride, -1) : stride;
}

// The loop not in `taken` that moves `operand` least, yet moves it; -1 if there is none.
int sw_nest_tightest(const sw_loop_nest *nest, int operand, sw_loop_set taken);

// ---- Walking through one ----

void sw_walk_start(sw_walk *walk, const sw_loop_nest *nest);

// Moves to the next tile along `loops` alone. After the last it is back at the first, and false.
bool sw_walk_advance_along(sw_walk *walk, const sw_loop_nest *nest, sw_loop_set loops);

static inline bool sw_walk_advance(sw_walk *walk, const sw_loop_nest *nest) {
  return sw_walk_advance_along(walk, nest, ~(sw_loop_set)0);
}

// How many indices of loop `d` the current tile has: its step, or fewer at the loop's end.
static inline size_t sw_walk_extent(const sw_walk *walk, const sw_loop_nest *nest, int d) {
  const sw_loop *loop = &nest->loops[d];
  return (size_t)sw_smaller(loop->step, loop->size - walk->indices[d]);
}

#endif
