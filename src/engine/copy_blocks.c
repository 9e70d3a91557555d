// The copy kernel for matrices that are thinner than a vector, or smaller than one on both sides:
// pixels of 5 to 16 channels to planes and back, and batches of tiny matrices.
//
// Loop 0 gives a block's columns and loop 1 its rows. A block that does not fill its registers
// loads and stores whole vectors all the same, and so spills past its last row.
#include "engine/schedule.h"
#include "engine/transpose_block.h"

SW_TEMPLATE void move_blocks_as(const sw_schedule *schedule, sw_copy_tile tile, size_t columns,
                                size_t rows, sw_block_shape shape) {
  ptrdiff_t row_stride = (ptrdiff_t)schedule->nest.loops[1].strides[SW_TO];

  // Where the matrix has fewer columns than the registers, its last is loaded again.
  ptrdiff_t column_stride = (ptrdiff_t)schedule->nest.loops[0].strides[SW_FROM];
  ptrdiff_t column_steps[SW_MAX_VECTORS];
  SW_EACH_UP_TO(16, i, shape.columns)
    column_steps[i] = i <= shape.columns / 2 || i < columns ? column_stride : 0;
  SW_EACH_BLOCK(block, tile) {
    const char *column = block.from;
    char *to = block.to;
    sw_vector vectors[SW_MAX_VECTORS];
    SW_EACH_UP_TO(16, i, shape.columns) {
      if (i > 0) column = sw_opaque(column + column_steps[i]);
      sw_add_column(vectors, i, sw_load_part(column, shape.rows * shape.width), shape);
    }
    sw_turn_block(vectors, shape);

    char *row = to;
    SW_EACH_UP_TO(16, i, shape.rows) {
      if (i > (shape.rows < 8 ? shape.rows : 8) / 2 && i == rows) break;
      if (i > 0) row = sw_opaque(row + row_stride);
      sw_store_row(row, vectors, i, shape);
    }
  }
}

// The registers' shape for a matrix with this many columns.
static sw_block_shape shape_for(size_t width, int64_t columns) {
  if (width == 1) return columns > 8 ? (sw_block_shape){1, 16, 8} : (sw_block_shape){1, 8, 16};
  if (width == 2) return (sw_block_shape){2, 8, 8};
  return (sw_block_shape){4, columns > 4 ? 8 : 4, 4};
}

// A side that fills the registers is a constant, which saves a test for each of its vectors.
SW_TEMPLATE void move_blocks_in(const sw_schedule *schedule, sw_copy_tile tile,
                                sw_block_shape shape) {
  size_t columns = (size_t)schedule->block[0];
  size_t rows = (size_t)schedule->block[1];
  if (rows < shape.rows) {
    move_blocks_as(schedule, tile, columns, rows, shape);
  } else if (columns < shape.columns) {
    move_blocks_as(schedule, tile, columns, shape.rows, shape);
  } else {
    move_blocks_as(schedule, tile, shape.columns, shape.rows, shape);
  }
}

// Width, columns and rows of the registers. Each shape gets a small function of its own.
#define EACH_SHAPE(X) X(1, 16, 8) X(1, 8, 16) X(2, 8, 8) X(4, 8, 4) X(4, 4, 4)

#define DEFINE(width, columns, rows)                                                            \
  static void move_##width##_##columns(const sw_schedule *schedule, const sw_copy_tile *tile) { \
    move_blocks_in(schedule, *tile, (sw_block_shape){width, columns, rows});                    \
  }
EACH_SHAPE(DEFINE)

static void move_blocks(const sw_schedule *schedule, const sw_copy_tile *tile) {
#define ENTRY(width, columns, rows) [(width) / 2][(columns) / 8] = move_##width##_##columns,
  static void (*const movers[3][3])(const sw_schedule *,
                                    const sw_copy_tile *) = {EACH_SHAPE(ENTRY)};
  sw_block_shape shape = shape_for((size_t)schedule->width, schedule->block[0]);
  movers[shape.width / 2][shape.columns / 8](schedule, tile);
}

static bool plan_blocks(sw_schedule *schedule, sw_workspace *workspace) {
  sw_loop_nest *nest = &schedule->nest;
  int64_t width = schedule->width;
  if ((width != 1 && width != 2 && width != 4) || nest->loops[0].strides[SW_TO] != width)
    return false;
  int across = sw_crossing_loop(nest, 0);
  if (across < 0 || nest->loops[across].strides[SW_FROM] != width) return false;
  const sw_loop *along_rows = &nest->loops[across];
  int64_t all_columns = nest->loops[0].size;
  sw_block_shape shape = shape_for((size_t)width, all_columns);
  int64_t columns = sw_smaller(all_columns, (int64_t)shape.columns);
  int64_t rows = sw_smaller(along_rows->size, (int64_t)shape.rows);
  int64_t least = width == 4 ? 3 : 5;
  if (columns < least || rows < least) return false;

  // `transpose` does better wherever it can run on from a thin side into another loop.
  bool has_packed_rows = along_rows->strides[SW_TO] == sw_wrapping_product(all_columns, width);
  bool has_packed_columns = sw_distance(&nest->loops[0], SW_FROM) / 2 <= rows * width;
  bool is_narrow = columns == all_columns && has_packed_rows;
  bool is_flat = rows == along_rows->size && has_packed_columns;
  if (!is_narrow && width == 4 && columns > 4) shape.columns = (size_t)(columns = 4);
  bool spills = columns < (int64_t)shape.columns;
  if (!is_narrow && (!is_flat || spills)) return false;
  if (spills && (across != 1 || !sw_may_spill(schedule))) return false;

  sw_nest_move(nest, across, 1);
  schedule->block[0] = columns;
  schedule->block[1] = rows;
  if (spills) sw_allow_spills(schedule);
  schedule->excess[SW_FROM] = (shape.rows - (size_t)rows) * shape.width;
  sw_schedule_tiles(schedule, SW_MAX_TILE_BLOCKS, 0, workspace);
  return true;
}

const sw_copy_kernel sw_copy_blocks = {
    "blocks", "turns one thin or tiny matrix after another, each whole in registers", true,
    plan_blocks, move_blocks};
