#include "engine/schedule.h"

#include "engine/move.h"

// ---- Planning ----

int sw_crossing_loop(const sw_loop_nest *nest, int d) {
  int across = sw_nest_tightest(nest, SW_FROM, (2U << d) - 1);
  if (across < 0) return -1;
  bool is_tighter =
      sw_distance(&nest->loops[across], SW_FROM) < sw_distance(&nest->loops[d], SW_FROM);
  return is_tighter ? across : -1;
}

bool sw_has_more_than(const sw_loop_nest *nest, int64_t count) {
  int64_t elements = 1;
  for (int d = 0; d < nest->depth && elements <= count; d++) {
    elements *= sw_smaller(nest->loops[d].size, count + 1);
  }
  return elements > count;
}

// Offsets wrap, since a meta tensor may be larger than the address space.
static ptrdiff_t moved(ptrdiff_t offset, size_t index, int64_t stride) {
  return (ptrdiff_t)((size_t)offset + index * (size_t)stride);
}

size_t sw_list_block_offsets(const sw_schedule *schedule, int first, int count, int operand,
                             ptrdiff_t *offsets) {
  size_t inner = 1;
  offsets[0] = 0;
  for (int d = first; d < first + count; d++) {
    size_t total = inner * (size_t)schedule->block[d];
    int64_t stride = schedule->nest.loops[d].strides[operand];
    for (size_t i = 0; i < inner; i++) {
      ptrdiff_t offset = offsets[i];
      for (size_t k = i + inner; k < total; k += inner)
        offsets[k] = offset = moved(offset, 1, stride);
    }
    inner = total;
  }
  return inner;
}

// Repeats the first `inner` blocks along a loop. Returns how many there are then.
static size_t repeat_blocks(sw_offsets *blocks, size_t inner, const sw_loop *loop, size_t block) {
  sw_offsets *next = blocks + inner;
  size_t last = (size_t)loop->step - block;
  for (size_t index = 0; index < last;) {
    index = sw_next_block(index, block, last);
    for (const sw_offsets *first = blocks; first < blocks + inner; first++, next++) {
      next->to = moved(first->to, index, loop->strides[SW_TO]);
      next->from = moved(first->from, index, loop->strides[SW_FROM]);
    }
  }
  return (size_t)(next - blocks);
}

void sw_schedule_tiles(sw_schedule *schedule, size_t most_blocks, sw_loop_set frozen,
                       sw_workspace *workspace) {
  sw_loop_nest *nest = &schedule->nest;
  for (int d = 0; d < nest->depth; d++) nest->loops[d].step = schedule->block[d];
  size_t count =
      sw_nest_grow_tile(nest, (size_t)sw_smaller((int64_t)most_blocks, SW_MAX_TILE_BLOCKS), frozen);
  schedule->blocks = sw_workspace_take(workspace, count * sizeof(sw_offsets));
  schedule->blocks[0] = (sw_offsets){0, 0};
  schedule->block_count = 1;
  for (int d = 0; d < nest->depth; d++) {
    schedule->block_count = repeat_blocks(schedule->blocks, schedule->block_count, &nest->loops[d],
                                          (size_t)schedule->block[d]);
  }
}

// ---- Running ----

// For one operand, the highest offsets at which a tile and a block can start without their excess
// leaving the operand.
typedef struct {
  int64_t tile, block;
} last_starts;

// Counted from the first element of the first tile.
static last_starts last_safe_starts(const sw_schedule *schedule, int operand) {
  last_starts last = {-(int64_t)schedule->excess[operand], -(int64_t)schedule->excess[operand]};
  for (int d = 0; d < schedule->nest.depth; d++) {
    const sw_loop *loop = &schedule->nest.loops[d];
    if (loop->strides[operand] <= 0) continue;
    last.tile += (loop->size - loop->step) * loop->strides[operand];
    last.block += (loop->size - schedule->block[d]) * loop->strides[operand];
  }
  return last;
}

// Moves the part of a block that the loops inside `depth` span.
static void move_singly(const sw_schedule *schedule, int depth, char *to, const char *from) {
  if (depth == 0) {
    sw_move_run(to, from, (size_t)schedule->width);
    return;
  }
  const sw_loop *loop = &schedule->nest.loops[depth - 1];
  for (int64_t i = 0; i < schedule->block[depth - 1]; i++) {
    move_singly(schedule, depth - 1, to + i * loop->strides[SW_TO],
                from + i * loop->strides[SW_FROM]);
  }
}

// Gives the kernel only the blocks whose offsets are at most `last_to` and `last_from`.
static void move_tile_at_end(const sw_schedule *schedule, const sw_copy_tile *tile, int64_t last_to,
                             int64_t last_from) {
  sw_copy_tile safe = *tile;
  for (safe.end = safe.blocks; safe.blocks < tile->end; safe.blocks = ++safe.end) {
    while (safe.end < tile->end && safe.end->to <= last_to && safe.end->from <= last_from)
      safe.end++;
    if (safe.end > safe.blocks) schedule->kernel->move(schedule, &safe);
    if (safe.end == tile->end) return;
    move_singly(schedule, schedule->nest.depth, tile->to + safe.end->to,
                tile->from + safe.end->from);
  }
}

static void run_tiles(const sw_schedule *schedule, char *to, const char *from,
                      const last_starts *limits, sw_workspace workspace) {
  const sw_loop_nest *nest = &schedule->nest;
  sw_walk walk;
  sw_walk_start(&walk, nest);
  do {
    int64_t to_offset = walk.offsets[SW_TO];
    int64_t from_offset = walk.offsets[SW_FROM];
    for (int d = 0; d < nest->depth; d++) {
      const sw_loop *loop = &nest->loops[d];
      int64_t overhang = walk.indices[d] + loop->step - loop->size;
      if (overhang <= 0) continue;
      to_offset -= overhang * loop->strides[SW_TO];
      from_offset -= overhang * loop->strides[SW_FROM];
    }
    sw_copy_tile tile = {to + to_offset, from + from_offset, schedule->blocks,
                         schedule->blocks + schedule->block_count, workspace};
    to_offset -= nest->starts[SW_TO];
    from_offset -= nest->starts[SW_FROM];
    if (limits && (to_offset > limits[SW_TO].tile || from_offset > limits[SW_FROM].tile)) {
      move_tile_at_end(schedule, &tile, limits[SW_TO].block - to_offset,
                       limits[SW_FROM].block - from_offset);
    } else {
      schedule->kernel->move(schedule, &tile);
    }
  } while (sw_walk_advance(&walk, nest));
}

void sw_schedule_run(const sw_schedule *schedule, char *to, const char *from,
                     sw_workspace workspace) {
  if (schedule->excess[SW_TO] == 0 && schedule->excess[SW_FROM] == 0) {
    run_tiles(schedule, to, from, NULL, workspace);
    return;
  }
  last_starts limits[] = {last_safe_starts(schedule, SW_TO), last_safe_starts(schedule, SW_FROM)};

  // A tiny source, such as the value of a fill, is all near its end. It is read from a copy that
  // has room for the excess.
  int64_t lowest = schedule->nest.starts[SW_FROM];
  int64_t bytes = schedule->width;
  for (int d = 0; d < schedule->nest.depth; d++) {
    const sw_loop *loop = &schedule->nest.loops[d];
    bytes += (loop->size - 1) * sw_distance(loop, SW_FROM);
    if (loop->strides[SW_FROM] < 0) lowest += (loop->size - 1) * loop->strides[SW_FROM];
  }
  char padded[2 * SW_CACHE_LINE];
  if (bytes + (int64_t)schedule->excess[SW_FROM] <= (int64_t)sizeof padded) {
    sw_move_run(padded, from + lowest, (size_t)bytes);
    from = padded - lowest;
    limits[SW_FROM].tile += (int64_t)schedule->excess[SW_FROM];
    limits[SW_FROM].block += (int64_t)schedule->excess[SW_FROM];
  }
  run_tiles(schedule, to, from, limits, workspace);
}
