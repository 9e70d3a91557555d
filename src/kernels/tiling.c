#include "kernels/tiling.h"

#include "engine/cast.h"
#include "engine/copy.h"

// The nest counts in elements, not bytes. Its third operand is the position in the line.
enum { POSITION = SW_FROM + 1 };

// Rows shorter than this waste the vector unit, so a tile of them is copied the other way round.
enum { LEAST_COLUMNS = 16 };
// Up to this many elements, that copy costs more than short rows do.
enum { SMALL_TILE = 128 };

static void add_loop(sw_loop_nest *nest, int64_t size, int64_t to, int64_t from, int64_t position) {
  sw_loop *loop = &nest->loops[nest->depth++];
  loop->size = size;
  loop->step = 1;
  loop->strides[SW_TO] = to;
  loop->strides[SW_FROM] = from;
  loop->strides[POSITION] = position;
  loop->strides[POSITION + 1] = 0;
}

static void build_nest(sw_tiling *tiling, sw_span out, sw_span in, sw_tiling_request request) {
  sw_loop_nest *nest = &tiling->nest;
  sw_nest_clear(nest);
  int64_t parts = sw_is_complex(out.dtype) ? 2 : 1;
  if (parts == 2) {
    in.dtype = out.dtype = sw_real_dtype(in.dtype);
    add_loop(nest, parts, 1, 1, 0);
  }
  int64_t position_stride = request.needs_positions;
  for (int d = in.layout->ndim - 1; d >= 0; d--) {
    int64_t size = in.layout->shape[d];
    if (size == 1) continue;
    bool is_along = request.dims >> d & 1;
    add_loop(nest, size, out.layout->shape[d] == 1 ? 0 : out.layout->strides[d] * parts,
             in.layout->strides[d] * parts, is_along ? position_stride : 0);
    if (is_along) position_stride *= size;
  }
  sw_nest_sort(nest, SW_FROM);
  sw_nest_merge(nest);
  tiling->spans[SW_TO] = out;
  tiling->spans[SW_FROM] = in;
}

// A tile's stretch of a line must run in order of position.
static void list_along(sw_tiling *tiling, int d) {
  const sw_loop *loops = tiling->nest.loops;
  uint8_t *list = tiling->along.loops;
  int i = tiling->along.count++;
  for (; i > 0 && loops[list[i - 1]].strides[POSITION] > loops[d].strides[POSITION]; i--) {
    list[i] = list[i - 1];
  }
  list[i] = (uint8_t)d;
}

// Grows the tile from the innermost loop outwards until it is full.
static void choose_steps(sw_tiling *tiling, int max_lines) {
  int room = SW_TILE_BYTES / (sw_item_size(tiling->dtype) < 4 ? 4 : sw_item_size(tiling->dtype));
  tiling->has_whole_lines = true;
  tiling->along_lines = 0;
  tiling->across.count = tiling->along.count = 0;
  for (int d = 0; d < tiling->nest.depth; d++) {
    sw_loop *loop = &tiling->nest.loops[d];
    bool is_along = loop->strides[SW_TO] == 0 || loop->strides[POSITION] != 0;
    int step = (int)sw_smaller(loop->size, is_along ? room : sw_smaller(room, max_lines));
    loop->step = step;
    room /= step;
    if (is_along) {
      tiling->along_lines |= 1U << d;
      tiling->has_whole_lines &= step == loop->size;
      if (step > 1) list_along(tiling, d);
    } else {
      max_lines /= step;
      if (step > 1) tiling->across.loops[tiling->across.count++] = (uint8_t)d;
    }
  }
}

static size_t extent_of(const sw_tiling *tiling, const sw_loop_list *list) {
  size_t extent = 1;
  for (int i = 0; i < list->count; i++) {
    extent *= sw_walk_extent(&tiling->walk, &tiling->nest, list->loops[i]);
  }
  return extent;
}

static void measure_tile(sw_tiling *tiling) {
  tiling->lines = extent_of(tiling, &tiling->across);
  tiling->length = extent_of(tiling, &tiling->along);
}

void sw_tiling_start(sw_tiling *tiling, sw_span out, sw_span in, sw_tiling_request request,
                     sw_workspace *workspace) {
  tiling->dtype = request.dtype;
  tiling->buffer = sw_workspace_take(workspace, SW_TILE_BYTES);
  build_nest(tiling, out, in, request);
  choose_steps(tiling, request.max_lines);
  sw_walk_start(&tiling->walk, &tiling->nest);
  measure_tile(tiling);
  bool follows_memory = tiling->nest.depth > 0 && (tiling->nest.loops[0].step >= LEAST_COLUMNS ||
                                                   tiling->lines * tiling->length <= SMALL_TILE);
  tiling->lines_are_rows =
      follows_memory ? tiling->along_lines & 1 : tiling->length > tiling->lines;
}

static bool advance(sw_tiling *tiling, sw_loop_set loops) {
  bool moved = sw_walk_advance_along(&tiling->walk, &tiling->nest, loops);
  measure_tile(tiling);
  return moved;
}

bool sw_tiling_next_tile(sw_tiling *tiling) {
  return !tiling->has_whole_lines && advance(tiling, tiling->along_lines);
}

bool sw_tiling_next_group(sw_tiling *tiling) { return advance(tiling, ~tiling->along_lines); }

static const sw_loop_list *column_loops(const sw_tiling *tiling) {
  return tiling->lines_are_rows ? &tiling->along : &tiling->across;
}

static const sw_loop_list *row_loops(const sw_tiling *tiling) {
  return tiling->lines_are_rows ? &tiling->across : &tiling->along;
}

static char *first_element(const sw_tiling *tiling, int operand) {
  const sw_span *span = &tiling->spans[operand];
  return span->data + tiling->walk.offsets[operand] * sw_item_size(span->dtype);
}

// Copies an operand's part of the current tile from or to `dense`, which spans the given loops.
static void transfer(const sw_tiling *tiling, int operand, bool writes_operand, sw_span dense,
                     const sw_loop_list *columns, const sw_loop_list *rows) {
  sw_layout dense_layout;
  sw_layout own_layout;
  int ndim = dense_layout.ndim = own_layout.ndim = columns->count + rows->count;
  int64_t count = 1;
  bool is_one_run = true;
  for (int i = 0, dim = ndim - 1; i < ndim; i++, dim--) {
    int d = i < columns->count ? columns->loops[i] : rows->loops[i - columns->count];
    int64_t size = (int64_t)sw_walk_extent(&tiling->walk, &tiling->nest, d);
    dense_layout.shape[dim] = own_layout.shape[dim] = size;
    dense_layout.strides[dim] = count;
    own_layout.strides[dim] = tiling->nest.loops[d].strides[operand];
    is_one_run &= own_layout.strides[dim] == count;
    count *= size;
  }
  dense.layout = &dense_layout;
  sw_span own = {first_element(tiling, operand), tiling->spans[operand].dtype, &own_layout};
  sw_span to = writes_operand ? own : dense;
  sw_span from = writes_operand ? dense : own;
  if (is_one_run) {
    sw_engine_cast(to.data, to.dtype, from.data, from.dtype, (size_t)count);
  } else {
    sw_engine_copy(to, from);
  }
}

static void transfer_buffer(const sw_tiling *tiling, int operand, bool writes_operand) {
  transfer(tiling, operand, writes_operand, (sw_span){tiling->buffer, tiling->dtype, NULL},
           column_loops(tiling), row_loops(tiling));
}

sw_tile sw_tiling_buffer(const sw_tiling *tiling) {
  size_t rows = tiling->lines_are_rows ? tiling->lines : tiling->length;
  size_t columns = tiling->lines_are_rows ? tiling->length : tiling->lines;
  return (sw_tile){tiling->buffer, rows, columns, (ptrdiff_t)columns, tiling->lines_are_rows};
}

// The operand's own elements, if they are a matrix of the tile's dtype; otherwise the buffer.
static sw_tile locate(const sw_tiling *tiling, int operand) {
  const sw_loop *loops = tiling->nest.loops;
  const sw_loop_list *columns = column_loops(tiling);
  const sw_loop_list *rows = row_loops(tiling);
  sw_tile tile = sw_tiling_buffer(tiling);
  if (tiling->spans[operand].dtype != tiling->dtype || rows->count > 1 || columns->count > 1 ||
      (columns->count == 1 && loops[columns->loops[0]].strides[operand] != 1)) {
    return tile;
  }
  tile.data = first_element(tiling, operand);
  if (rows->count == 1) tile.row_stride = (ptrdiff_t)loops[rows->loops[0]].strides[operand];
  return tile;
}

sw_tile sw_tiling_read(const sw_tiling *tiling, int operand) {
  sw_tile tile = locate(tiling, operand);
  if (tile.data == tiling->buffer) transfer_buffer(tiling, operand, false);
  return tile;
}

sw_tile sw_tiling_destination(const sw_tiling *tiling) { return locate(tiling, SW_TO); }

void sw_tiling_write(const sw_tiling *tiling, const sw_tile *tile) {
  if (tile->data == tiling->buffer) transfer_buffer(tiling, SW_TO, true);
}

void sw_tiling_write_lines(const sw_tiling *tiling, void *values, sw_dtype dtype) {
  static const sw_loop_list no_loops;
  transfer(tiling, SW_TO, true, (sw_span){values, dtype, NULL}, &tiling->across, &no_loops);
}

int64_t sw_tiling_position(const sw_tiling *tiling, size_t index) {
  int64_t position = tiling->walk.offsets[POSITION];
  for (int i = 0; index > 0; i++) {
    int d = tiling->along.loops[i];
    size_t extent = sw_walk_extent(&tiling->walk, &tiling->nest, d);
    position += (int64_t)(index % extent) * tiling->nest.loops[d].strides[POSITION];
    index /= extent;
  }
  return position;
}
