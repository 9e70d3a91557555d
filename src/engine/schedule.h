// A schedule says how one copy between two layouts of one dtype is carried out.
//
// A copy kernel knows how to move one block: a few indices of a few loops, such as 16 pixels by 3
// channels. Blocks are grouped into tiles that fit the cache, and a table gives the place of each
// series of evenly spaced blocks in a tile. The loop nest goes from tile to tile, and calls the
// kernel once for each.
//
// All blocks of a copy have one shape, and so have all tiles. Where a loop does not divide evenly,
// the last block or tile moves back to overlap the one before it, and some elements are copied
// twice. So no kernel needs code for leftovers.
#ifndef SW_ENGINE_SCHEDULE_H
#define SW_ENGINE_SCHEDULE_H

#include "engine/loop_nest.h"
#include "engine/simd.h"
#include "engine/workspace.h"

enum { SW_MAX_TILE_BLOCKS = 512 };

// A place in the destination and in the source, in bytes.
typedef struct {
  ptrdiff_t to, from;
} sw_offsets;

// Blocks that follow each other at the tile's `advance`, and the place of the first.
typedef struct {
  ptrdiff_t to, from;
  size_t count;  // at least one
} sw_block_series;

typedef struct {
  char *to;
  const char *from;
  const sw_block_series *series, *end;  // at least one
  sw_offsets advance;
  sw_workspace workspace;  // free for the kernel until it returns
} sw_copy_tile;

// The addresses of one block.
typedef struct {
  char *to;
  const char *from;
  size_t left;  // in its series, counting itself
} sw_copy_block;

SW_TEMPLATE sw_copy_block sw_first_block(const sw_copy_tile *tile) {
  const sw_block_series *series = tile->series;
  // The compiler can then leave out the test before the first block.
  if (series->count == 0) __builtin_unreachable();
  return (sw_copy_block){tile->to + series->to, tile->from + series->from, series->count};
}

SW_TEMPLATE void sw_advance_block(sw_copy_block *block, sw_offsets advance) {
  // As integers, because the addresses after the last block may lie outside the operands.
  block->to = sw_opaque((char *)((uintptr_t)block->to + (uintptr_t)advance.to));
  block->from = sw_opaque((char *)((uintptr_t)block->from + (uintptr_t)advance.from));
  block->left--;
}

// A kernel's loop over the blocks of `tile`, a local copy that it uses up.
// NOLINTBEGIN(bugprone-macro-parentheses): block is a name
#define SW_EACH_BLOCK(block, tile)                                      \
  for (; (tile).series < (tile).end; (tile).series++)                   \
    for (sw_copy_block block = sw_first_block(&(tile)); block.left > 0; \
         sw_advance_block(&block, (tile).advance))
// NOLINTEND(bugprone-macro-parentheses)

typedef struct sw_schedule sw_schedule;

typedef struct {
  const char *name;
  const char *description;  // completes the sentence "It ..."
  bool is_vectorized;       // even for elements narrower than a vector
  // The planning test. If the kernel suits the schedule's nest and width, this sets its block,
  // calls sw_schedule_tiles and returns true. Otherwise it leaves the schedule as it was.
  bool (*plan)(sw_schedule *schedule, sw_workspace *workspace);
  void (*move)(const sw_schedule *schedule, const sw_copy_tile *tile);
} sw_copy_kernel;

// Plans the copy that `schedule->nest`, already simplified, describes.
typedef void sw_copy_planner(sw_schedule *schedule, int64_t item_size, sw_workspace *workspace);

// For explaining a copy. A block is seen as a matrix whose columns are the first
// `column_loops` loops and whose rows are the rest. It is moved in parts of `columns` by `rows`:
// left to right, then top to bottom, within strips of `strip` columns. 0 stands for "all".
typedef struct {
  int column_loops;
  size_t columns, rows, strip;
} sw_block_order;

struct sw_schedule {
  // What a kernel's `plan` is given. The loops write upwards, and are sorted by the destination.
  sw_loop_nest nest;
  int64_t width;             // of an element, in bytes: a run that is dense on both sides is one
  sw_copy_planner *planner;  // for a kernel that is made of smaller copies

  // What it sets, besides reordering and reversing loops.
  int64_t block[SW_MAX_LOOPS];  // how many indices of each loop a block takes; at first 1
  // For SW_TO and SW_FROM, how many bytes the kernel touches past a block's highest element. A
  // block for which that would leave the operand is moved without the kernel.
  size_t excess[2];
  // Whether the kernel overwrites its excess, and does not leave it as it was. See sw_may_spill.
  bool spills;
  sw_block_order order;
  const void *context;  // whatever else `move` needs: constant, or in the workspace

  const sw_copy_kernel *kernel;
  sw_block_series *series;  // of one tile
  size_t series_count;
  sw_offsets advance;
  bool is_one_tile;
  // If it spills: how many series in a row write one dense run, and the bytes of a block.
  size_t adjoining_series, block_bytes;
};

void sw_schedule_run(const sw_schedule *schedule, char *to, const char *from,
                     sw_workspace workspace);

// ---- For the kernels' planning ----

// Groups the blocks into tiles of at most `most_blocks`. A tile is one block long along `frozen`.
void sw_schedule_tiles(sw_schedule *schedule, size_t most_blocks, sw_loop_set frozen,
                       sw_workspace *workspace);

// Lists where each element lies that the block has along `count` loops from `first` on, innermost
// first. Returns how many there are.
size_t sw_list_block_offsets(const sw_schedule *schedule, int first, int count, int operand,
                             ptrdiff_t *offsets);

// A loop outside `d` whose source elements lie between those of `d`, or -1. Where there is one, a
// copy in the destination's order would use only a part of each cache line that it reads.
int sw_crossing_loop(const sw_loop_nest *nest, int d);

// Whether the destination has dense runs so long that a kernel may spill: overwrite up to a vector
// after each block. The next block repairs that, and at the end of a run the schedule does. The
// loops of those runs must keep their order, and a block must be a dense part of one.
bool sw_may_spill(const sw_schedule *schedule);

static inline void sw_allow_spills(sw_schedule *schedule) {
  schedule->spills = true;
  schedule->excess[SW_TO] = SW_VECTOR_BYTES;
}

// Whether the nest has more than `count` elements. `count` is small.
bool sw_has_more_than(const sw_loop_nest *nest, int64_t count);

#endif
