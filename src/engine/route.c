// The planner: picks the kernel for a nest, and the patch that one call of it moves.
#include "engine/route.h"

enum {
  SHORT_ROW = 12,      // below this many columns, a table is faster than a loop per row
  FEW_ELEMENTS = 64,   // up to this many, preparing a kernel takes longer than the copy
  SMALL_PATCH = 32,    // elements; a kernel call for fewer takes longer than moving them one by one
  WIDE_ELEMENT = 128,  // from this many bytes on, elements fill cache lines without tiling
  LONG_COLUMNS = 256,  // bytes; a run of the destination that is written at full speed
  FEW_STREAMS = 16,    // read in turn, so few are fast wherever they lie
  STRIP_BYTES = 4096,  // of the source, that the rows of a patch read in turn
};

static void choose(sw_route *route, const char *name, sw_copy_kernel *kernel, bool simd) {
  route->name = name;
  route->kernel = kernel;
  route->simd = simd;
}

// Moves loop `d` inwards to `place`.
static void move_loop(sw_loop_nest *nest, int d, int place) {
  sw_loop loop = nest->loops[d];
  for (; d > place; d--) nest->loops[d] = nest->loops[d - 1];
  nest->loops[place] = loop;
}

static void fold_dense_tail(sw_route *route) {
  sw_loop_nest *nest = &route->nest;
  const sw_loop *inner = &nest->loops[0];
  if (nest->depth == 0 || inner->strides[SW_TO] != route->width) return;
  if (inner->strides[SW_FROM] != route->width) return;
  route->width = sw_wrapping_product(route->width, inner->size);
  nest->depth--;
  for (int d = 0; d < nest->depth; d++) nest->loops[d] = nest->loops[d + 1];
}

// A loop outside `d` whose source elements lie between those of `d`, or -1.
static int crossing_loop(const sw_loop_nest *nest, int d) {
  int across = sw_nest_tightest(nest, SW_FROM, (2U << d) - 1);
  if (across < 0) return -1;
  bool is_tighter =
      sw_distance(&nest->loops[across], SW_FROM) < sw_distance(&nest->loops[d], SW_FROM);
  return is_tighter ? across : -1;
}

// A patch of whole rows: the given loops as columns, and the next loop, if any, as rows.
static void take_rows(sw_route *route, int column_loops) {
  sw_loop_nest *nest = &route->nest;
  route->column_loops = column_loops;
  route->row_loops = nest->depth > column_loops;
  for (int d = 0; d < column_loops + route->row_loops; d++) {
    nest->loops[d].step = nest->loops[d].size;
  }
  // Mirrored rows go last to first, so that the prefetcher sees the source as one falling stream.
  if (route->row_loops && nest->loops[column_loops - 1].strides[SW_FROM] < 0 &&
      nest->loops[column_loops].strides[SW_FROM] > 0) {
    sw_nest_reverse(nest, column_loops);
  }
}

// ---- Channels ----

static bool plan_blocks(sw_route *route, int across) {
  sw_loop_nest *nest = &route->nest;
  if (nest->loops[across].strides[SW_FROM] < 0) return false;
  // The loops keep their order unless the kernel takes them.
  move_loop(nest, across, 1);
  if (!sw_blocks_prepare(route)) {
    for (int d = 1; d < across; d++) move_loop(nest, d + 1, d);
    return false;
  }
  take_rows(route, route->blocks.long_loop < 2 ? 2 : 3);
  choose(route, "blocks", sw_copy_blocks, true);
  return true;
}

static bool plan_channels(sw_route *route) {
  sw_loop_nest *nest = &route->nest;
  int64_t width = route->width;
  const sw_loop *inner = &nest->loops[0];
  int across = crossing_loop(nest, 0);
  if (across < 0 || width > 4 || width == 3 || inner->strides[SW_TO] != width) return false;
  const sw_loop *outer = &nest->loops[across];
  if (sw_distance(outer, SW_FROM) != width) return false;

  int64_t one_vector = SW_VECTOR_BYTES / width;
  bool whole_pixels = outer->size <= 4 && inner->strides[SW_FROM] == outer->size * width;
  bool without_alpha = outer->size == 3 && inner->strides[SW_FROM] == 4 * width;
  int64_t least_pixels = inner->strides[SW_FROM] == 3 * width ? 2 * one_vector : one_vector;
  bool is_long = inner->size - without_alpha >= least_pixels && inner->size >= SHORT_ROW;
  if ((whole_pixels || without_alpha) && is_long) {
    if (outer->strides[SW_FROM] < 0) sw_nest_reverse(nest, across);
    choose(route, "deinterleave", sw_copy_deinterleave, true);
  } else if (inner->size <= 4 && outer->strides[SW_TO] == inner->size * width &&
             outer->strides[SW_FROM] > 0 && outer->size >= 2 * one_vector) {
    choose(route, "interleave", sw_copy_interleave, true);
  } else {
    return plan_blocks(route, across);
  }
  move_loop(nest, across, 1);
  take_rows(route, 2);
  return true;
}

// ---- Shuffles ----

static bool plan_pattern(sw_route *route) {
  const sw_loop *inner = &route->nest.loops[0];
  if (!sw_has_pattern(inner, route->width)) return false;
  take_rows(route, 1);
  choose(route, inner->strides[SW_FROM] < 0 ? "reverse" : "step", sw_copy_pattern, true);
  return true;
}

static bool plan_scatter(sw_route *route) {
  if (!sw_scatter_prepare(route)) return false;
  take_rows(route, 1);
  choose(route, "scatter", sw_copy_scatter, true);
  return true;
}

static bool plan_shuffle(sw_route *route) {
  sw_loop_nest *nest = &route->nest;
  // The group is as many dense inner loops as a step can make.
  int along = -1;
  int64_t bytes = route->width;
  while (along + 1 < nest->depth && bytes <= SW_MAX_GROUP_BYTES &&
         nest->loops[along + 1].strides[SW_TO] == bytes) {
    bytes = sw_wrapping_product(bytes, nest->loops[++along].size);
  }
  while (along >= 0 && !sw_shuffle_prepare(route, along)) along--;
  if (along < 0) return false;
  int64_t row_bytes =
      sw_wrapping_product(nest->loops[along].size, nest->loops[along].strides[SW_TO]);
  if (along + 1 < nest->depth && row_bytes < SW_CACHE_LINE) return false;

  int across = crossing_loop(nest, along);
  if (across >= 0) move_loop(nest, across, along + 1);
  take_rows(route, along + 1);
  if (across >= 0) {
    sw_loop *loop = &nest->loops[along];
    sw_loop_split(loop,
                  STRIP_BYTES / (size_t)sw_smaller(sw_distance(loop, SW_FROM), SW_CACHE_LINE));
  }
  choose(route, "shuffle", sw_copy_shuffle, true);
  return true;
}

// ---- Tiles ----

// The loops that make up one side of a tile, tightest in `operand` first.
typedef struct {
  int operand;
  int64_t limit;   // on the elements in one tile
  int64_t length;  // in elements, over all tiles
  bool dense;      // whether they are one run of the operand
  int count;
  uint8_t loops[SW_MAX_RANK];
} side;

static bool grow_side(const sw_route *route, side *side, sw_dim_set *taken, bool only_dense) {
  if (side->length * 2 > side->limit) return false;
  int d = sw_nest_tightest(&route->nest, side->operand, *taken);
  if (d < 0) return false;
  const sw_loop *loop = &route->nest.loops[d];
  bool dense = sw_distance(loop, side->operand) == side->length * route->width;
  if (!dense && only_dense) return false;
  side->dense &= dense;
  side->length *= sw_smaller(loop->size, SW_MAX_TILE_SIDE + 1);
  side->loops[side->count++] = (uint8_t)d;
  *taken |= 1U << d;
  return true;
}

// Shares loops out between the two sides, the shorter side choosing first. Returns those taken.
static sw_dim_set grow_sides(const sw_route *route, side *columns, side *rows, bool only_dense) {
  sw_dim_set taken = 0;
  for (bool grew = true; grew;) {
    side *shorter = rows->length < columns->length ? rows : columns;
    side *longer = shorter == rows ? columns : rows;
    grew = grow_side(route, shorter, &taken, only_dense) ||
           grow_side(route, longer, &taken, only_dense);
  }
  return taken;
}

// Makes the loops of a side the next inner ones, with steps that keep it within its limit.
static void place_side(sw_loop_nest *nest, const sw_loop_nest *original, const side *side,
                       sw_dim_set *placed) {
  size_t room = (size_t)side->limit;
  for (int i = 0; i < side->count; i++) {
    int d = nest->depth++;
    nest->loops[d] = original->loops[side->loops[i]];
    *placed |= 1U << side->loops[i];
    if (nest->loops[d].strides[side->operand] < 0) sw_nest_reverse(nest, d);
    sw_loop_split(&nest->loops[d], room);
    room /= (size_t)nest->loops[d].step;
  }
}

static void take_tile(sw_route *route, const side *columns, const side *rows) {
  sw_loop_nest *nest = &route->nest;
  sw_loop_nest original = *nest;
  sw_dim_set placed = 0;
  nest->depth = 0;
  place_side(nest, &original, columns, &placed);
  place_side(nest, &original, rows, &placed);
  for (int d = 0; d < original.depth; d++) {
    if (!(placed >> d & 1)) nest->loops[nest->depth++] = original.loops[d];
  }
  route->column_loops = columns->count;
  route->row_loops = rows->count;
  // Tiles follow each other along the source, which is what the hardware prefetches best.
  if (rows->count > 0) nest->fastest = columns->count + rows->count - 1;
  route->tile.dense_columns = columns->dense;
  sw_tile_prepare(route);
}

static side new_side(int operand, int64_t limit) {
  return (side){.operand = operand, .limit = limit, .length = 1, .dense = true};
}

static bool is_few_whole_vectors(const side *side, int64_t width) {
  return side->length <= SMALL_PATCH && side->length * width % SW_VECTOR_BYTES == 0;
}

static bool plan_transpose(sw_route *route) {
  int64_t width = route->width;
  if (width > 4 && width != 8) return false;
  side columns = new_side(SW_TO, SW_MAX_TILE_SIDE);
  side rows = new_side(SW_FROM, SW_MAX_TILE_SIDE);
  sw_dim_set taken = grow_sides(route, &columns, &rows, true);
  if (rows.count == 0 || columns.count == 0) return false;
  if (rows.length < sw_smaller(8, SW_VECTOR_BYTES / width) ||
      columns.length * width < SW_VECTOR_BYTES)
    return false;
  // A batch of small matrices makes one tall tile. Not of RGB pixels: their loads reach past each
  // matrix, and only a tile's last rows are checked against the end of the source.
  bool is_small =
      width != 3 && is_few_whole_vectors(&columns, width) && is_few_whole_vectors(&rows, width);
  route->tile.is_one_run = !(is_small && grow_side(route, &rows, &taken, false));
  if (columns.length * rows.length < SMALL_PATCH) return false;
  take_tile(route, &columns, &rows);
  sw_transpose_prepare(route);
  choose(route, "transpose", sw_copy_transpose, true);
  return true;
}

// How many columns a tile may have, if each of its rows reads them all.
static int64_t most_crossed_columns(const sw_loop *inner, int64_t width) {
  // Addresses a multiple of a large power of two apart compete for a few sets of the cache.
  size_t stride = (size_t)inner->strides[SW_FROM] | SW_CACHE_BYTES / FEW_STREAMS;
  int64_t most = sw_smaller((int64_t)(SW_CACHE_BYTES / (stride & -stride)), SW_MAX_TILE_SIDE / 2);
  // Further loops help only columns that are short.
  return inner->size < most && inner->size * width >= LONG_COLUMNS ? inner->size : most;
}

static void plan_tile(sw_route *route, bool crosses) {
  side columns = new_side(
      SW_TO, crosses ? most_crossed_columns(route->nest.loops, route->width) : SW_MAX_TILE_SIDE);
  side rows = new_side(SW_FROM, crosses ? SW_MAX_TILE_SIDE : 1);
  grow_sides(route, &columns, &rows, false);
  take_tile(route, &columns, &rows);
  choose(route, "tiles", sw_copy_tile, route->width >= SW_VECTOR_BYTES);
}

// ---- The choice ----

static void plan_rows(sw_route *route) {
  bool wide = route->width >= SW_VECTOR_BYTES;
  take_rows(route, 1);
  choose(route, wide ? "rows" : "scalar", sw_copy_rows, wide);
}

static bool plan_broadcast(sw_route *route) {
  const sw_loop *inner = &route->nest.loops[0];
  if (inner->strides[SW_FROM] != 0 || inner->strides[SW_TO] != route->width) return false;
  if (route->width > SW_VECTOR_BYTES) return false;
  if (route->nest.depth > 1 && inner->size <= SW_VECTOR_BYTES / route->width) return false;
  take_rows(route, 1);
  choose(route, "broadcast", sw_copy_broadcast, true);
  return true;
}

static bool has_few_elements(const sw_loop_nest *nest) {
  return nest->depth <= 2 &&
         nest->loops[0].size * (nest->depth == 2 ? nest->loops[1].size : 1) <= FEW_ELEMENTS;
}

void sw_route_plan(sw_route *route, int item_size) {
  sw_loop_nest *nest = &route->nest;
  route->width = item_size;
  fold_dense_tail(route);
  if (nest->depth == 0) {
    route->column_loops = route->row_loops = 0;
    choose(route, "dense", sw_copy_dense, true);
    return;
  }
  if (plan_broadcast(route)) return;
  if (route->width >= WIDE_ELEMENT || has_few_elements(nest)) {
    plan_rows(route);
    return;
  }
  if (plan_channels(route)) return;
  bool crosses = crossing_loop(nest, 0) >= 0;
  if (crosses ? plan_transpose(route) : plan_pattern(route) || plan_scatter(route)) return;
  if (plan_shuffle(route)) return;
  if (crosses || (nest->depth > 1 && nest->loops[0].size < SHORT_ROW)) {
    // Short columns that keep to a few cache lines lose nothing by going in the destination's
    // order.
    const sw_loop *inner = &nest->loops[0];
    bool is_local = inner->size < SHORT_ROW &&
                    (sw_distance(inner, SW_FROM) <= SW_CACHE_LINE || crossing_loop(nest, 0) == 1);
    plan_tile(route, crosses && !is_local);
  } else {
    plan_rows(route);
  }
}

static size_t patch_length(const sw_walk *walk, const sw_loop_nest *nest, int first, int count) {
  size_t length = 1;
  for (int d = first; d < first + count; d++) length *= sw_walk_extent(walk, nest, d);
  return length;
}

void sw_route_run(const sw_route *route, char *to, const char *from) {
  const sw_loop_nest *nest = &route->nest;
  int64_t source_end = nest->starts[SW_FROM] + route->width;
  for (const sw_loop *loop = nest->loops; loop < nest->loops + nest->depth; loop++) {
    if (loop->strides[SW_FROM] > 0) source_end += (loop->size - 1) * loop->strides[SW_FROM];
  }
  sw_walk walk;
  sw_walk_start(&walk, nest);
  do {
    sw_patch patch = {
        .to = to + walk.offsets[SW_TO],
        .from = from + walk.offsets[SW_FROM],
        .source_end = from + source_end,
        .columns = patch_length(&walk, nest, 0, route->column_loops),
        .rows = patch_length(&walk, nest, route->column_loops, route->row_loops),
    };
    route->kernel(route, &patch);
  } while (sw_walk_advance(&walk, nest));
}
