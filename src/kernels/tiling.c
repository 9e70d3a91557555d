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

static void choose_orientation(sw_tiling *tiling) {
  const sw_tiling_dim *inner = &tiling->dims[0];
  tiling->lines_are_rows = tiling->is_matrix = true;
  if (tiling->ndim == 0) return;
  bool follows_memory = inner->extent >= MIN_WIDTH || tiling->lines * tiling->depth <= SMALL_BLOCK;
  tiling->lines_are_rows = follows_memory ? inner->is_folded : tiling->depth > tiling->lines;
  int row_dims = 0;
  SW_ROLLED
  for (int d = 0; d < tiling->ndim; d++) {
    const sw_tiling_dim *dim = &tiling->dims[d];
    if (dim->extent == 1) continue;
    bool is_along_rows = dim->is_folded == tiling->lines_are_rows;
    if (is_along_rows ? d > 0 || dim->stride != 1 : ++row_dims > 1) tiling->is_matrix = false;
  }
}

void sw_tiling_plan(sw_tiling *tiling, sw_dtype dtype, int max_lines) {
  tiling->dtype = dtype;
  merge_dims(tiling);
  choose_extents(tiling, max_lines);
  locate_block(tiling);
  choose_orientation(tiling);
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

// Lists the dims of one kind that the current block spans, as a dense block has them, innermost
// first: in memory order, except that folded dims go by their targets. Returns how many.
OUT_OF_LINE static int list_dims(const sw_tiling *tiling, bool folded, const sw_tiling_dim **list) {
  int count = 0;
  SW_ROLLED
  for (int d = 0; d < tiling->ndim; d++) {
    const sw_tiling_dim *dim = &tiling->dims[d];
    if (dim->is_folded != folded || dim->extent == 1) continue;
    int i = count++;
    SW_ROLLED
    for (; folded && i > 0 && list[i - 1]->target_stride > dim->target_stride; i--) {
      list[i] = list[i - 1];
    }
    list[i] = dim;
  }
  return count;
}

static int list_block_dims(const sw_tiling *tiling, const sw_tiling_dim **list) {
  int count = list_dims(tiling, tiling->lines_are_rows, list);
  return count + list_dims(tiling, !tiling->lines_are_rows, list + count);
}

typedef enum { GATHER_FROM_SOURCE, SCATTER_TO_TARGETS } direction;

// Copies between `dense` and `strided` over the listed dims. Neither span has a layout yet.
OUT_OF_LINE static void transfer(direction way, sw_span dense, sw_span strided,
                                 const sw_tiling_dim *const *list, int ndim) {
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
  const sw_tiling_dim *list[SW_MAX_RANK];
  if (tiling->is_matrix && source.dtype == tiling->dtype) {
    block.data = source.data;
    if (list_dims(tiling, !tiling->lines_are_rows, list) > 0) {
      block.row_stride = (ptrdiff_t)list[0]->stride;
    }
  } else {
    int ndim = list_block_dims(tiling, list);
    transfer(GATHER_FROM_SOURCE, (sw_span){scratch, tiling->dtype, NULL}, source, list, ndim);
  }
  return block;
}

void sw_tiling_write(const sw_tiling *tiling, sw_span out) {
  const sw_tiling_dim *list[SW_MAX_RANK];
  int ndim = list_block_dims(tiling, list);
  transfer(SCATTER_TO_TARGETS, (sw_span){scratch, tiling->dtype, NULL},
           shifted(out, tiling->line_target + tiling->depth_target), list, ndim);
}

void sw_tiling_write_lines(const sw_tiling *tiling, sw_span out, void *values, sw_dtype dtype) {
  const sw_tiling_dim *list[SW_MAX_RANK];
  int ndim = list_dims(tiling, false, list);
  transfer(SCATTER_TO_TARGETS, (sw_span){values, dtype, NULL}, shifted(out, tiling->line_target),
           list, ndim);
}

int64_t sw_tiling_depth_target(const sw_tiling *tiling, size_t position) {
  const sw_tiling_dim *list[SW_MAX_RANK];
  int ndim = list_dims(tiling, true, list);
  int64_t target = tiling->depth_target;
  SW_ROLLED
  for (int i = 0; i < ndim; i++) {
    size_t extent = (size_t)current_extent(list[i]);
    target += (int64_t)(position % extent) * list[i]->target_stride;
    position /= extent;
  }
  return target;
}
