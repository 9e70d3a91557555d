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

bool sw_may_spill(const sw_schedule *schedule) {
  enum { SHORTEST_RUN = 256 };
  const sw_loop_nest *nest = &schedule->nest;
  int64_t run = schedule->width;
  for (int d = 0; d < nest->depth && run < SHORTEST_RUN; d++) {
    if (nest->loops[d].strides[SW_TO] != run) return false;
    run *= sw_smaller(nest->loops[d].size, SHORTEST_RUN);
  }
  return run >= SHORTEST_RUN;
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

// Repeats the first `inner` series along a loop. Returns how many there are then.
static size_t repeat_series(sw_block_series *series, size_t inner, const sw_loop *loop,
                            size_t block) {
  sw_block_series *next = series + inner;
  size_t last = (size_t)loop->step - block;
  for (size_t index = 0; index < last;) {
    index = sw_next_block(index, block, last);
    for (const sw_block_series *first = series; first < series + inner; first++, next++) {
      next->to = moved(first->to, index, loop->strides[SW_TO]);
      next->from = moved(first->from, index, loop->strides[SW_FROM]);
      next->count = first->count;
    }
  }
  return (size_t)(next - series);
}

// Makes the series run along a loop. A last block that has moved back is a series of its own.
static void start_series(sw_schedule *schedule, const sw_loop *loop, size_t block) {
  size_t last = (size_t)loop->step - block;
  size_t advance = last < block ? last : block;
  const int64_t *strides = loop->strides;
  schedule->advance =
      (sw_offsets){moved(0, advance, strides[SW_TO]), moved(0, advance, strides[SW_FROM])};
  schedule->series[0].count = last / advance + 1;
  if (last % advance == 0) return;
  schedule->series[schedule->series_count++] =
      (sw_block_series){moved(0, last, strides[SW_TO]), moved(0, last, strides[SW_FROM]), 1};
}

void sw_schedule_tiles(sw_schedule *schedule, size_t most_blocks, sw_loop_set frozen,
                       sw_workspace *workspace) {
  sw_loop_nest *nest = &schedule->nest;
  for (int d = 0; d < nest->depth; d++) nest->loops[d].step = schedule->block[d];
  size_t blocks =
      sw_nest_grow_tile(nest, (size_t)sw_smaller((int64_t)most_blocks, SW_MAX_TILE_BLOCKS), frozen);
  schedule->series = sw_workspace_take(workspace, blocks * sizeof(sw_block_series));
  schedule->series[0] = (sw_block_series){0, 0, 1};
  schedule->series_count = schedule->adjoining_series = 1;
  schedule->advance = (sw_offsets){0, 0};
  schedule->block_bytes = (size_t)schedule->width;
  int64_t dense_stride = schedule->width;
  bool adjoins = schedule->is_one_tile = true;
  for (int d = 0; d < nest->depth; d++) {
    const sw_loop *loop = &nest->loops[d];
    size_t block = (size_t)schedule->block[d];
    if (schedule->series[0].count == 1 && loop->step > schedule->block[d]) {
      start_series(schedule, loop, block);
    } else {
      schedule->series_count = repeat_series(schedule->series, schedule->series_count, loop, block);
    }
    schedule->is_one_tile &= loop->step == loop->size;
    schedule->block_bytes *= block;
    adjoins &= loop->strides[SW_TO] == dense_stride;
    if (adjoins) schedule->adjoining_series = schedule->series_count;
    dense_stride = sw_wrapping_product(dense_stride, loop->step);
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
  const sw_loop *loop = &schedule->nest.loops[depth - 1];
  if (depth == 1) {
    sw_move_spaced(to, (ptrdiff_t)loop->strides[SW_TO], from, (ptrdiff_t)loop->strides[SW_FROM],
                   (size_t)schedule->block[0], (size_t)schedule->width);
    return;
  }
  for (int64_t i = 0; i < schedule->block[depth - 1]; i++) {
    move_singly(schedule, depth - 1, to + i * loop->strides[SW_TO],
                from + i * loop->strides[SW_FROM]);
  }
}

// The place of the last block of a series.
static sw_offsets end_of(const sw_block_series *series, sw_offsets advance) {
  ptrdiff_t steps = (ptrdiff_t)series->count - 1;
  return (sw_offsets){series->to + steps * advance.to, series->from + steps * advance.from};
}

// Calls the kernel. If that spills, it gets one dense run at a time, and what it has spilled onto
// is put back after each. `first` says which series of a whole tile this one starts with.
static void move_tile(const sw_schedule *schedule, sw_copy_tile *tile, size_t first) {
  if (!schedule->spills) {
    schedule->kernel->move(schedule, tile);
    return;
  }
  const sw_block_series *end = tile->end;
  size_t whole = schedule->adjoining_series;
  for (size_t count = whole - first % whole; tile->series < end; count = whole) {
    tile->end = count < (size_t)(end - tile->series) ? tile->series + count : end;
    char *after = tile->to + end_of(tile->end - 1, tile->advance).to + schedule->block_bytes;
    sw_vector kept = sw_load(after);
    schedule->kernel->move(schedule, tile);
    sw_store(after, kept);
    tile->series = tile->end;
  }
}

// The highest offsets within a tile at which the kernel may be given a block.
typedef struct {
  int64_t to, from;
} safe_limits;

static bool is_safe(sw_offsets block, safe_limits limits) {
  return block.to <= limits.to && block.from <= limits.from;
}

static bool starts_safely(const sw_block_series *series, safe_limits limits) {
  return is_safe((sw_offsets){series->to, series->from}, limits);
}

// Moves the unsafe blocks at either end of a series without the kernel, and drops them.
static void trim_series(const sw_schedule *schedule, const sw_copy_tile *tile,
                        sw_block_series *series, safe_limits limits) {
  for (; series->count > 0; series->count--) {
    sw_offsets block = end_of(series, tile->advance);
    if (is_safe(block, limits)) {
      if (starts_safely(series, limits)) return;
      block = (sw_offsets){series->to, series->from};
      series->to += tile->advance.to;
      series->from += tile->advance.from;
    }
    move_singly(schedule, schedule->nest.depth, tile->to + block.to, tile->from + block.from);
  }
}

static void move_tile_at_end(const sw_schedule *schedule, sw_copy_tile *tile, safe_limits limits) {
  const sw_block_series *all = schedule->series;
  for (size_t first = 0, i = 0; first < schedule->series_count; first = ++i) {
    while (i < schedule->series_count && starts_safely(&all[i], limits) &&
           is_safe(end_of(&all[i], tile->advance), limits)) {
      i++;
    }
    tile->series = all + first;
    tile->end = all + i;
    if (i > first) move_tile(schedule, tile, first);
    if (i == schedule->series_count) return;
    sw_block_series rest = all[i];
    trim_series(schedule, tile, &rest, limits);
    sw_copy_tile trimmed = {tile->to, tile->from, &rest, &rest + 1, tile->advance, tile->workspace};
    if (rest.count > 0) move_tile(schedule, &trimmed, i);
  }
}

SW_TEMPLATE sw_copy_tile tile_at(const sw_schedule *schedule, char *to, const char *from,
                                 sw_workspace workspace) {
  const sw_block_series *series = schedule->series;
  return (sw_copy_tile){to,       from, series, series + schedule->series_count, schedule->advance,
                        workspace};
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
    sw_copy_tile tile = tile_at(schedule, to + to_offset, from + from_offset, workspace);
    to_offset -= nest->starts[SW_TO];
    from_offset -= nest->starts[SW_FROM];
    if (limits && (to_offset > limits[SW_TO].tile || from_offset > limits[SW_FROM].tile)) {
      move_tile_at_end(
          schedule, &tile,
          (safe_limits){limits[SW_TO].block - to_offset, limits[SW_FROM].block - from_offset});
    } else {
      move_tile(schedule, &tile, 0);
    }
  } while (sw_walk_advance(&walk, nest));
}

void sw_schedule_run(const sw_schedule *schedule, char *to, const char *from,
                     sw_workspace workspace) {
  if (schedule->excess[SW_TO] == 0 && schedule->excess[SW_FROM] == 0) {
    if (schedule->is_one_tile) {
      const int64_t *starts = schedule->nest.starts;
      sw_copy_tile tile = tile_at(schedule, to + starts[SW_TO], from + starts[SW_FROM], workspace);
      schedule->kernel->move(schedule, &tile);
    } else {
      run_tiles(schedule, to, from, NULL, workspace);
    }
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
