#include "kernels/tiling.h"

#include "engine/cast.h"
#include "engine/copy.h"
#include "kernels/lanes.h"

// Rows shorter than this waste the vector unit, so a block of them is gathered the other way round.
enum { MIN_WIDTH = 16 };
// Up to this many elements, gathering costs more than short rows do.
enum { SMALL_BLOCK = 128 };

static _Alignas(SW_VECTOR_BYTES) char scratch[SW_TILE_BYTES];

// A dim of stride 0 goes nowhere in memory, and ranks outermost.
static uint64_t memory_rank(int64_t stride) {
  return (uint64_t)(stride < 0 ? -stride : stride) - 1;
}

void sw_tiling_add_dim(sw_tiling *tiling, int64_t size, int64_t stride, int64_t target_stride,
                       bool is_folded) {
  if (size == 1) return;
  int d = tiling->ndim++;
  SW_ROLLED
  for (; d > 0 && memory_rank(tiling->dims[d - 1].stride) > memory_rank(stride); d--) {
    tiling->dims[d] = tiling->dims[d - 1];
  }
  tiling->dims[d] = (sw_tiling_dim){size, stride, target_stride, 0, 1, is_folded};
}

static void merge_dims(sw_tiling *tiling) {
  int count = tiling->ndim > 0;
  SW_ROLLED
  for (int d = 1; d < tiling->ndim; d++) {
    sw_tiling_dim *inner = &tiling->dims[count - 1];
    const sw_tiling_dim *outer = &tiling->dims[d];
    if (outer->is_folded == inner->is_folded && outer->stride == inner->stride * inner->size &&
        outer->target_stride == inner->target_stride * inner->size) {
      inner->size *= outer->size;
    } else {
      tiling->dims[count++] = *outer;
    }
  }
  tiling->ndim = count;
}

// The extent of the current block, which is cut short at the end of a dim.
static int current_extent(const sw_tiling_dim *dim) {
  return dim->size - dim->start < dim->extent ? (int)(dim->size - dim->start) : dim->extent;
}

OUT_OF_LINE static void locate_block(sw_tiling *tiling) {
  tiling->lines = tiling->depth = 1;
  tiling->offset = tiling->line_target = tiling->depth_target = 0;
  SW_ROLLED
  for (int d = 0; d < tiling->ndim; d++) {
    const sw_tiling_dim *dim = &tiling->dims[d];
    tiling->offset += dim->start * dim->stride;
    *(dim->is_folded ? &tiling->depth : &tiling->lines) *= (size_t)current_extent(dim);
    *(dim->is_folded ? &tiling->depth_target : &tiling->line_target) +=
        dim->start * dim->target_stride;
  }
}

// Grows the block from the innermost dim outwards until the tile is full.
static void choose_extents(sw_tiling *tiling, int max_lines) {
  int room = SW_TILE_BYTES / (sw_item_size(tiling->dtype) < 4 ? 4 : sw_item_size(tiling->dtype));
  tiling->has_whole_lines = true;
  SW_ROLLED
  for (int d = 0; d < tiling->ndim; d++) {
    sw_tiling_dim *dim = &tiling->dims[d];
    int limit = dim->is_folded || room < max_lines ? room : max_lines;
    dim->extent = dim->size < limit ? (int)dim->size : limit;
    room /= dim->extent;
    if (!dim->is_folded) max_lines /= dim->extent;
    if (dim->is_folded && dim->extent < dim->size) tiling->has_whole_lines = false;
  }
}

static void list_sides(sw_tiling *tiling) {
  tiling->kept.count = tiling->folded.count = 0;
  SW_ROLLED
  for (int d = 0; d < tiling->ndim; d++) {
    const sw_tiling_dim *dim = &tiling->dims[d];
    if (dim->extent == 1) continue;
    sw_tiling_side *side = dim->is_folded ? &tiling->folded : &tiling->kept;
    int i = side->count++;
    SW_ROLLED
    for (; dim->is_folded && i > 0 && side->dims[i - 1]->target_stride > dim->target_stride; i--) {
      side->dims[i] = side->dims[i - 1];
    }
    side->dims[i] = dim;
  }
}

// Lays the sides out as the rows and columns of a block, and sees if the source has them so.
static void arrange_block(sw_tiling *tiling) {
  const sw_tiling_dim *inner = &tiling->dims[0];
  bool follows_memory = tiling->ndim > 0 && (inner->extent >= MIN_WIDTH ||
                                             tiling->lines * tiling->depth <= SMALL_BLOCK);
  tiling->lines_are_rows = follows_memory ? inner->is_folded : tiling->depth > tiling->lines;
  const sw_tiling_side *along = tiling->lines_are_rows ? &tiling->folded : &tiling->kept;
  const sw_tiling_side *across = tiling->lines_are_rows ? &tiling->kept : &tiling->folded;
  tiling->block = *along;
  SW_ROLLED
  for (int i = 0; i < across->count; i++)
    tiling->block.dims[tiling->block.count++] = across->dims[i];
  tiling->is_matrix = across->count <= 1 &&
                      (along->count == 0 || (along->count == 1 && along->dims[0]->stride == 1));
  tiling->row_stride = across->count > 0 ? (ptrdiff_t)across->dims[0]->stride : 0;
}

void sw_tiling_plan(sw_tiling *tiling, sw_dtype dtype, int max_lines) {
  tiling->dtype = dtype;
  merge_dims(tiling);
  choose_extents(tiling, max_lines);
  locate_block(tiling);
  list_sides(tiling);
  arrange_block(tiling);
}

OUT_OF_LINE static bool advance(sw_tiling *tiling, bool folded) {
  bool moved = false;
  bool wrapped = false;
  SW_ROLLED
  for (int d = 0; d < tiling->ndim && !moved; d++) {
    sw_tiling_dim *dim = &tiling->dims[d];
    if (dim->is_folded != folded) continue;
    moved = dim->size - dim->start > dim->extent;
    wrapped |= dim->start > 0;
    dim->start = moved ? dim->start + dim->extent : 0;
  }
  if (moved || wrapped) locate_block(tiling);
  return moved;
}

bool sw_tiling_next_block(sw_tiling *tiling) { return advance(tiling, true); }
bool sw_tiling_next_group(sw_tiling *tiling) { return advance(tiling, false); }

typedef enum { GATHER_FROM_SOURCE, SCATTER_TO_TARGETS } direction;

// Copies between `dense` and `strided` over the dims of `side`. Neither span has a layout yet.
OUT_OF_LINE static void transfer(direction way, sw_span dense, sw_span strided,
                                 const sw_tiling_side *side) {
  const sw_tiling_dim *const *list = side->dims;
  int ndim = side->count;
  sw_layout dense_layout;
  sw_layout strided_layout;
  dense_layout.ndim = strided_layout.ndim = ndim;
  int64_t count = 1;
  bool is_one_run = true;
  SW_ROLLED
  for (int i = 0, d = ndim - 1; i < ndim; i++, d--) {
    dense_layout.shape[d] = strided_layout.shape[d] = current_extent(list[i]);
    dense_layout.strides[d] = count;
    strided_layout.strides[d] =
        way == GATHER_FROM_SOURCE ? list[i]->stride : list[i]->target_stride;
    is_one_run &= strided_layout.strides[d] == count;
    count *= dense_layout.shape[d];
  }
  dense.layout = &dense_layout;
  strided.layout = &strided_layout;
  sw_span to = way == GATHER_FROM_SOURCE ? dense : strided;
  sw_span from = way == GATHER_FROM_SOURCE ? strided : dense;
  if (is_one_run) {
    sw_engine_cast(to.data, to.dtype, from.data, from.dtype, (size_t)count);
  } else {
    sw_engine_copy(to, from);
  }
}

static sw_span shifted(sw_span span, int64_t offset) {
  span.data += offset * sw_item_size(span.dtype);
  return span;
}

sw_block sw_tiling_scratch(const sw_tiling *tiling) {
  size_t rows = tiling->lines_are_rows ? tiling->lines : tiling->depth;
  size_t width = tiling->lines_are_rows ? tiling->depth : tiling->lines;
  return (sw_block){scratch, rows, width, (ptrdiff_t)width, tiling->lines_are_rows};
}

sw_block sw_tiling_read(const sw_tiling *tiling, sw_span source) {
  sw_block block = sw_tiling_scratch(tiling);
  source = shifted(source, tiling->offset);
  if (tiling->is_matrix && source.dtype == tiling->dtype) {
    block.data = source.data;
    block.row_stride = tiling->row_stride;
  } else {
    transfer(GATHER_FROM_SOURCE, (sw_span){scratch, tiling->dtype, NULL}, source, &tiling->block);
  }
  return block;
}

void sw_tiling_write(const sw_tiling *tiling, sw_span out) {
  transfer(SCATTER_TO_TARGETS, (sw_span){scratch, tiling->dtype, NULL},
           shifted(out, tiling->line_target + tiling->depth_target), &tiling->block);
}

void sw_tiling_write_lines(const sw_tiling *tiling, sw_span out, void *values, sw_dtype dtype) {
  transfer(SCATTER_TO_TARGETS, (sw_span){values, dtype, NULL}, shifted(out, tiling->line_target),
           &tiling->kept);
}

int64_t sw_tiling_depth_target(const sw_tiling *tiling, size_t position) {
  int64_t target = tiling->depth_target;
  SW_ROLLED
  for (int i = 0; i < tiling->folded.count; i++) {
    const sw_tiling_dim *dim = tiling->folded.dims[i];
    size_t extent = (size_t)current_extent(dim);
    target += (int64_t)(position % extent) * dim->target_stride;
    position /= extent;
  }
  return target;
}
