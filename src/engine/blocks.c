// Transposes matrices that are thinner than a block, or smaller than one: pixels of 5 to 16
// channels to planes and back, and batches of tiny matrices. The patch's loops are a block's
// columns, its rows, and for a batch the matrices. Blocks follow each other along the long one.
//
// A block loads and stores whole vectors. What it reads or writes in excess lies in the next step
// of the long loop, so the last step may have to move one element at a time.
#include "engine/move.h"
#include "engine/route.h"

enum { MAX_BLOCK_SIDE = 16 };

SW_TEMPLATE void move_blocks(const sw_blocks *blocks, char *to, const char *from, size_t steps,
                             size_t width, size_t columns, size_t rows) {
  sw_blocks b = *blocks;
  // Where the matrix has fewer columns than the block, its last is loaded again.
  ptrdiff_t column_steps[MAX_BLOCK_SIDE];
  SW_UNROLLED
  for (size_t i = 1; i < columns; i++) {
    column_steps[i] = i <= columns / 2 || i < b.columns ? b.column_stride : 0;
  }
  size_t count = columns * rows * width / SW_VECTOR_BYTES;
  size_t row_bytes = columns * width;
  for (;; to += (ptrdiff_t)b.step * b.to_stride, from += (ptrdiff_t)b.step * b.from_stride) {
    const char *column = from;
    sw_vector vectors[MAX_BLOCK_SIDE];
    SW_UNROLLED
    for (size_t i = 0; i < columns; i++) {
      if (i > 0) column = sw_opaque(column + column_steps[i]);
      vectors[i] = columns > count ? sw_load_low(column) : sw_load(column);
      if (i >= count) vectors[i - count] = sw_zip_low(vectors[i - count], vectors[i], width);
    }
    sw_riffle(vectors, count, width, count);
    char *row = to;
    SW_UNROLLED
    for (size_t i = 0; i < rows; i++) {
      if (i > 0 && i <= 8 && 2 * i > (rows < 8 ? rows : 8) && i == b.rows) break;
      if (i > 0) row = sw_opaque(row + b.row_stride);
      if (row_bytes < SW_VECTOR_BYTES) {
        memcpy(row, &(uint64_t){((sw_u64x2)vectors[i / 2])[i % 2]}, row_bytes);
      } else {
        sw_store(row, vectors[i * row_bytes / SW_VECTOR_BYTES]);
        if (row_bytes > SW_VECTOR_BYTES) sw_store(row + SW_VECTOR_BYTES, vectors[2 * i + 1]);
      }
    }
    if (--steps == 0) break;
  }
}

static void move_row(const sw_blocks *blocks, char *to, const char *from, size_t steps,
                     size_t width) {
  if (width == 1 && blocks->columns > 8) {
    move_blocks(blocks, to, from, steps, 1, 16, 8);
  } else if (width == 1) {
    move_blocks(blocks, to, from, steps, 1, 8, 16);
  } else if (width == 2) {
    move_blocks(blocks, to, from, steps, 2, 8, 8);
  } else if (blocks->columns > 4) {
    move_blocks(blocks, to, from, steps, 4, 8, 4);
  } else {
    move_blocks(blocks, to, from, steps, 4, 4, 4);
  }
}

void sw_copy_blocks(const sw_route *route, const sw_patch *patch) {
  const sw_blocks *blocks = &route->blocks;
  size_t width = (size_t)route->width;
  size_t length = (size_t)route->nest.loops[blocks->long_loop].size;
  size_t columns = blocks->long_loop == 0 ? 1 : blocks->columns;
  size_t rows = blocks->long_loop == 1 ? 1 : blocks->rows;
  bool rows_adjoin = sw_row_stride(route, SW_TO) == (ptrdiff_t)length * blocks->to_stride;
  for (ptrdiff_t i = 0; i < (ptrdiff_t)patch->rows; i++) {
    char *to = patch->to + i * sw_row_stride(route, SW_TO);
    const char *from = patch->from + i * sw_row_stride(route, SW_FROM);
    const char *highest = from + ((ptrdiff_t)length - 1) * blocks->from_stride;
    if (blocks->column_stride > 0) highest += ((ptrdiff_t)columns - 1) * blocks->column_stride;
    bool overwrites = blocks->writes_excess && !(rows_adjoin && i + 1 < (ptrdiff_t)patch->rows);
    bool has_excess = overwrites || (blocks->reads_excess && !sw_can_overread(patch, highest));
    size_t last = length - has_excess;
    for (size_t at = 0, run; at < last; at += run) {
      run = sw_whole_blocks(&at, last, blocks->step);
      move_row(blocks, to + (ptrdiff_t)at * blocks->to_stride,
               from + (ptrdiff_t)at * blocks->from_stride, run / blocks->step, width);
    }
    if (!has_excess) continue;
    to += (ptrdiff_t)last * blocks->to_stride;
    from += (ptrdiff_t)last * blocks->from_stride;
    for (size_t row = 0; row < rows; row++) {
      for (size_t column = 0; column < columns; column++) {
        sw_move_run(to + (ptrdiff_t)row * blocks->row_stride + column * width,
                    from + (ptrdiff_t)column * blocks->column_stride + row * width, width);
      }
    }
  }
}

bool sw_blocks_prepare(sw_route *route) {
  const sw_loop *loops = route->nest.loops;
  int64_t width = route->width;
  int64_t vector = SW_VECTOR_BYTES / width;
  int64_t most_columns = width == 1 ? 16 : 8;
  int64_t most_rows = width == 1 ? 8 : vector;
  int64_t columns = loops[0].size;
  int64_t rows = loops[1].size;
  int long_loop = columns > most_columns ? 0 : rows > most_rows ? 1 : 2;
  if (long_loop >= route->nest.depth) return false;
  const sw_loop *along = &loops[long_loop];
  int64_t step = 1;
  if (long_loop == 0) step = columns = vector;
  if (long_loop == 1) step = rows = columns > 8 ? 8 : vector;
  int64_t least = width == 4 ? 3 : 5;
  if (columns < least || rows < least || (long_loop == 0 && rows > most_rows)) return false;
  if (along->size <= (long_loop == 2 ? 8 : step)) return false;

  bool fills_rows = columns * width == 8 || columns * width % SW_VECTOR_BYTES == 0;
  bool is_packed = loops[1].strides[SW_TO] == columns * width &&
                   (long_loop < 2 || along->strides[SW_TO] == columns * rows * width);
  int64_t read_in_excess = (columns > 8 ? 8 : SW_VECTOR_BYTES) - rows * width;
  if (!fills_rows && !is_packed) return false;
  if (read_in_excess > 0 && along->strides[SW_FROM] < read_in_excess) return false;
  route->blocks = (sw_blocks){
      .columns = (size_t)columns,
      .rows = (size_t)rows,
      .column_stride = (ptrdiff_t)loops[0].strides[SW_FROM],
      .row_stride = (ptrdiff_t)loops[1].strides[SW_TO],
      .reads_excess = read_in_excess > 0,
      .writes_excess = !fills_rows,
      .long_loop = long_loop,
      .step = (size_t)step,
      .to_stride = (ptrdiff_t)along->strides[SW_TO],
      .from_stride = (ptrdiff_t)along->strides[SW_FROM],
  };
  return true;
}
