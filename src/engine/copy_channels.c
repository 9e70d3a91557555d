// The copy kernels between pixels of 2, 3 or 4 channels and a plane for each channel, and from
// pixels of 4 to pixels of 3. A block is the pixels that fill one or two vectors of each plane.
#include "engine/schedule.h"

enum { MAX_CHANNELS = 4 };

// Calls `body(..., width, channels)` with both as constants.
#define WITH_CHANNELS(channels, body, ...)  \
  ((channels) == 2   ? body(__VA_ARGS__, 2) \
   : (channels) == 3 ? body(__VA_ARGS__, 3) \
                     : body(__VA_ARGS__, 4))
#define WITH_FORMAT(width, channels, body, ...)                   \
  ((width) == 1   ? WITH_CHANNELS(channels, body, __VA_ARGS__, 1) \
   : (width) == 2 ? WITH_CHANNELS(channels, body, __VA_ARGS__, 2) \
                  : WITH_CHANNELS(channels, body, __VA_ARGS__, 4))

// The loop along which the source is dense while the destination is along the innermost, or -1.
static int dense_source_loop(const sw_schedule *schedule) {
  const sw_loop_nest *nest = &schedule->nest;
  int64_t width = schedule->width;
  if ((width != 1 && width != 2 && width != 4) || nest->loops[0].strides[SW_TO] != width) return -1;
  int across = sw_crossing_loop(nest, 0);
  return across >= 0 && sw_distance(&nest->loops[across], SW_FROM) == width ? across : -1;
}

// Makes that loop the second, and run upwards in the source.
static void take_pixels(sw_schedule *schedule, int across, int64_t along_first,
                        int64_t along_second, sw_workspace *workspace) {
  if (schedule->nest.loops[across].strides[SW_FROM] < 0) sw_nest_reverse(&schedule->nest, across);
  sw_nest_move(&schedule->nest, across, 1);
  schedule->block[0] = along_first;
  schedule->block[1] = along_second;
  sw_schedule_tiles(schedule, SW_MAX_TILE_BLOCKS, 0, workspace);
}

// ---- Pixels to planes ----

// Three channels take six vectors, because sw_transpose_lanes needs an even number.
SW_TEMPLATE size_t vectors_per_split_plane(size_t channels) { return channels == 3 ? 2 : 1; }

SW_TEMPLATE void split_pixels(sw_copy_tile tile, ptrdiff_t plane_stride, size_t planes,
                              size_t width, size_t channels) {
  size_t per_plane = vectors_per_split_plane(channels);
  SW_EACH_BLOCK(block, tile) {
    const char *from = block.from;
    char *plane = block.to;
    sw_vector vectors[SW_MAX_VECTORS];
    SW_EACH(i, channels * per_plane) vectors[i] = sw_load(from + i * SW_VECTOR_BYTES);
    sw_transpose_lanes(vectors, channels * per_plane, width, per_plane * SW_VECTOR_BYTES / width);
    SW_EACH(c, channels) {
      if (c == 3 && planes == 3) continue;
      plane = sw_opaque(c > 0 ? plane + plane_stride : plane);
      SW_EACH(i, per_plane) sw_store(plane + i * SW_VECTOR_BYTES, vectors[c * per_plane + i]);
    }
  }
}

static bool plan_deinterleave(sw_schedule *schedule, sw_workspace *workspace) {
  int across = dense_source_loop(schedule);
  if (across < 0) return false;
  int64_t width = schedule->width;
  const sw_loop *pixels = &schedule->nest.loops[0];
  int64_t planes = schedule->nest.loops[across].size;
  if (planes > MAX_CHANNELS) return false;
  bool drops_alpha = planes == 3 && pixels->strides[SW_FROM] == 4 * width;
  if (!drops_alpha && pixels->strides[SW_FROM] != planes * width) return false;
  int64_t block =
      (int64_t)vectors_per_split_plane((size_t)planes + drops_alpha) * SW_VECTOR_BYTES / width;
  if (pixels->size < block) return false;
  schedule->excess[SW_FROM] = drops_alpha ? (size_t)width : 0;
  take_pixels(schedule, across, block, planes, workspace);
  return true;
}

static void deinterleave(const sw_schedule *schedule, const sw_copy_tile *tile) {
  const sw_loop *loops = schedule->nest.loops;
  size_t width = (size_t)schedule->width;
  size_t channels = (size_t)loops[0].strides[SW_FROM] / width;
  WITH_FORMAT(width, channels, split_pixels, *tile, (ptrdiff_t)loops[1].strides[SW_TO],
              (size_t)loops[1].size);
}

const sw_copy_kernel sw_copy_deinterleave = {
    "deinterleave",
    "loads whole pixels, and unzips them in registers into a vector for each channel", true,
    plan_deinterleave, deinterleave};

// ---- Planes to pixels ----

SW_TEMPLATE size_t vectors_per_joined_plane(size_t channels) { return channels == 2 ? 2 : 1; }

// Three channels are joined as four, and the fourth is dropped.
SW_TEMPLATE void join_planes(sw_copy_tile tile, ptrdiff_t plane_stride, size_t width,
                             size_t channels) {
  size_t per_plane = vectors_per_joined_plane(channels);
  SW_EACH_BLOCK(block, tile) {
    const char *plane = block.from;
    char *to = block.to;
    sw_vector vectors[MAX_CHANNELS];
    SW_EACH(c, channels) {
      plane = sw_opaque(c > 0 ? plane + plane_stride : plane);
      SW_EACH(i, per_plane) vectors[c * per_plane + i] = sw_load(plane + i * SW_VECTOR_BYTES);
    }
    if (channels == 3) vectors[3] = vectors[1];
    sw_transpose_lanes(vectors, MAX_CHANNELS, width, MAX_CHANNELS / per_plane);
    if (channels == 3) {
      sw_store_three_of_four(to, vectors, width);
    } else {
      SW_EACH(i, MAX_CHANNELS) sw_store(to + i * SW_VECTOR_BYTES, vectors[i]);
    }
  }
}

static bool plan_interleave(sw_schedule *schedule, sw_workspace *workspace) {
  int across = dense_source_loop(schedule);
  int64_t planes = schedule->nest.loops[0].size;
  if (across < 0 || planes > MAX_CHANNELS) return false;
  const sw_loop *pixels = &schedule->nest.loops[across];
  int64_t block =
      (int64_t)vectors_per_joined_plane((size_t)planes) * SW_VECTOR_BYTES / schedule->width;
  if (pixels->strides[SW_TO] != planes * schedule->width || pixels->strides[SW_FROM] < 0 ||
      pixels->size < block) {
    return false;
  }
  take_pixels(schedule, across, planes, block, workspace);
  return true;
}

static void interleave(const sw_schedule *schedule, const sw_copy_tile *tile) {
  const sw_loop *planes = &schedule->nest.loops[0];
  WITH_FORMAT(schedule->width, planes->size, join_planes, *tile,
              (ptrdiff_t)planes->strides[SW_FROM]);
}

const sw_copy_kernel sw_copy_interleave = {
    "interleave", "loads a vector from each channel, and zips them in registers into whole pixels",
    true, plan_interleave, interleave};

// ---- Three channels of four ----

SW_TEMPLATE void drop_alpha_as(sw_copy_tile tile, size_t width) {
  SW_EACH_BLOCK(block, tile) {
    sw_vector vectors[MAX_CHANNELS];
    SW_EACH(i, MAX_CHANNELS) vectors[i] = sw_load(block.from + i * SW_VECTOR_BYTES);
    sw_store_three_of_four(block.to, vectors, width);
  }
}

// The three channels are dense on both sides, so they are one element.
static bool plan_drop_alpha(sw_schedule *schedule, sw_workspace *workspace) {
  if (schedule->width != 3 && schedule->width != 6 && schedule->width != 12) return false;
  int64_t width = schedule->width / 3;
  const sw_loop *pixels = &schedule->nest.loops[0];
  if (pixels->strides[SW_TO] != 3 * width || pixels->strides[SW_FROM] != 4 * width) return false;
  // A loop that is not a few whole blocks, and not long either, is better left to `shuffle`.
  int64_t block = SW_VECTOR_BYTES / width;
  int64_t copied_twice = (block - pixels->size % block) % block;
  if (pixels->size < block || copied_twice > pixels->size / 2) return false;
  schedule->block[0] = block;
  schedule->excess[SW_FROM] = (size_t)width;
  sw_schedule_tiles(schedule, SW_MAX_TILE_BLOCKS, 0, workspace);
  return true;
}

static void drop_alpha(const sw_schedule *schedule, const sw_copy_tile *tile) {
  switch (schedule->width / 3) {
    case 1: drop_alpha_as(*tile, 1); break;
    case 2: drop_alpha_as(*tile, 2); break;
    default: drop_alpha_as(*tile, 4); break;
  }
}

const sw_copy_kernel sw_copy_drop_alpha = {
    "step", "loads whole pixels, and drops every fourth channel in registers", true,
    plan_drop_alpha, drop_alpha};
