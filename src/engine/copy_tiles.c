// The copy kernel that suits any layout. Its block is a short list of elements, taken from the
// innermost loops and moved one at a time.
#include "engine/move.h"
#include "engine/schedule.h"

enum { MOST_ELEMENTS = 256, MOST_CROSSED_ELEMENTS = 64, UNROLL = 8 };
// Read in turn, so few cache lines stay in the cache wherever they lie.
enum { FEW_CACHE_LINES = 16 };

typedef struct {
  ptrdiff_t to[MOST_ELEMENTS], from[MOST_ELEMENTS];
  size_t count;
  bool is_dense;  // in the destination
} element_list;

// A crossed block reads a cache line for each element, and the next block needs the same ones.
static int64_t most_crossed_elements(const sw_loop *inner) {
  // Addresses a multiple of a large power of two apart compete for a few sets of the cache.
  size_t stride = (size_t)inner->strides[SW_FROM] | SW_CACHE_BYTES / FEW_CACHE_LINES;
  return sw_smaller((int64_t)(SW_CACHE_BYTES / (stride & -stride)), MOST_CROSSED_ELEMENTS);
}

static bool plan_tiles(sw_schedule *schedule, sw_workspace *workspace) {
  sw_loop_nest *nest = &schedule->nest;
  element_list *list = sw_workspace_take(workspace, sizeof *list);
  schedule->context = list;
  // The cache lines of a very short loop stay in the cache wherever they lie.
  bool crosses = nest->loops[0].size > SW_CACHE_WAYS && sw_crossing_loop(nest, 0) >= 0;
  int64_t room = crosses ? most_crossed_elements(&nest->loops[0]) : MOST_ELEMENTS;
  int64_t dense_stride = schedule->width;
  int loops = 0;
  list->is_dense = true;
  for (bool is_whole = true; is_whole && room > 1 && loops < nest->depth; loops++) {
    const sw_loop *loop = &nest->loops[loops];
    int64_t taken = schedule->block[loops] =
        sw_even_step(loop->size, room, loops == 0 ? UNROLL : 1);
    list->is_dense &= loop->strides[SW_TO] == dense_stride;
    dense_stride = sw_wrapping_product(dense_stride, taken);
    is_whole = taken == loop->size;
    room /= taken;
  }
  sw_list_block_offsets(schedule, 0, loops, SW_TO, list->to);
  list->count = sw_list_block_offsets(schedule, 0, loops, SW_FROM, list->from);
  list->is_dense &= list->count > UNROLL;
  if (list->is_dense && schedule->width < SW_VECTOR_BYTES) {
    size_t cover = 1;
    while (cover < (size_t)schedule->width) cover *= 2;
    schedule->excess[SW_FROM] = cover - (size_t)schedule->width;
  }
  schedule->order.columns = 1;

  int across = sw_crossing_loop(nest, loops - 1);
  if (across >= 0) {
    sw_nest_move(nest, across, loops);
    nest->fastest = loops;
  }
  sw_schedule_tiles(schedule, SW_MAX_TILE_BLOCKS / 2, across < 0 ? 0 : (1U << loops) - 1,
                    workspace);
  return true;
}

SW_TEMPLATE void gather_some(char *to, const char *from, const ptrdiff_t *offsets, size_t width,
                             size_t cover) {
  SW_EACH(i, UNROLL) {
    memcpy(to, from + offsets[i], cover);
    to = width == cover ? to + cover : sw_opaque(to + width);
  }
}

// Moves the first `count` elements to one dense run, each in one load and store of `cover` bytes.
SW_TEMPLATE void gather(char *to, const char *from, const ptrdiff_t *offsets, size_t count,
                        size_t width, size_t cover) {
  const ptrdiff_t *last = offsets + count - UNROLL;
  char *last_run = to + (count - UNROLL) * width;
  do {
    gather_some(to, from, offsets, width, cover);
    to = sw_opaque(to + UNROLL * width);
    offsets = sw_entries(offsets, UNROLL);
  } while (offsets < last);
  gather_some(sw_opaque(last_run), from, sw_entries(last, 0), width, cover);
}

SW_TEMPLATE void move_tile_as(const element_list *list, sw_copy_tile tile, size_t width,
                              int access) {
  size_t cover = sw_cover_of(access);
  // These accesses serve one width each, which can then be a constant.
  if (access > 0) width = cover;
  if (access == -2) width = 3;
  size_t count = list->count;
  // A cover wider than the element spills onto the next, so the last one moves exactly.
  size_t gathered = cover > 0 && list->is_dense ? count - (access < 0) : 0;
  SW_EACH_BLOCK(block, tile) {
    char *to = block.to;
    const char *from = block.from;
    size_t i = gathered;
    if (gathered > 0) gather(to, from, list->from, gathered, width, cover);
    for (; access > 0 && i + 4 <= count; i += 4) {
      const ptrdiff_t *tos = sw_entries(list->to, i);
      SW_EACH(k, 4) sw_move(to + tos[k], from + sw_entries(list->from, i)[k], width, access);
    }
    for (; i < count; i++) sw_move(to + list->to[i], from + list->from[i], width, access);
  }
}

static void move_tile(const sw_schedule *schedule, const sw_copy_tile *tile) {
  size_t width = (size_t)schedule->width;
  SW_WITH_ACCESS(width, move_tile_as, schedule->context, *tile, width);
}

const sw_copy_kernel sw_copy_tiles = {
    "tiles", "moves one element at a time, in tiles small enough to stay in the cache", false,
    plan_tiles, move_tile};
