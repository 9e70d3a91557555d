// Transposes a tile in small blocks that stay in registers.
#include "engine/move.h"
#include "engine/route.h"

enum { MAX_BLOCK_ROWS = 8 };

// Takes the rows of a block that the tile does not have.
static char discarded[SW_MAX_TILE_SIDE * SW_VECTOR_BYTES];

// A block is one vector wide. It is square, except that 16 rows of bytes would not fit the
// registers, nor one set of the cache.
SW_TEMPLATE size_t block_columns(size_t width) { return SW_VECTOR_BYTES / width; }
SW_TEMPLATE size_t block_rows(size_t width) { return width == 1 ? 8 : SW_VECTOR_BYTES / width; }

// Zipping the first half of the vectors with the second rotates the bits of every element's index
// by one place, so log2(count) rounds swap the row bits with the column bits.
SW_TEMPLATE void zip_rounds(sw_vector *vectors, size_t count, size_t width) {
  SW_UNROLLED
  for (size_t round = 1; round < count; round *= 2) {
    sw_vector zipped[MAX_BLOCK_ROWS];
    SW_UNROLLED
    for (size_t i = 0; i < count / 2; i++) {
      zipped[2 * i] = sw_zip_low(vectors[i], vectors[i + count / 2], width);
      zipped[2 * i + 1] = sw_zip_high(vectors[i], vectors[i + count / 2], width);
    }
    SW_UNROLLED
    for (size_t i = 0; i < count; i++) vectors[i] = zipped[i];
  }
}

SW_TEMPLATE void load_block(sw_vector *rows, const char *from, const ptrdiff_t *columns,
                            size_t width) {
  SW_UNROLLED
  for (size_t i = 0; i < block_rows(width); i++) {
    rows[i] = width == 1 ? sw_zip_low(sw_load_low(from + columns[i]),
                                      sw_load_low(from + columns[i + 8]), 1)
                         : sw_load(from + columns[i]);
  }
  zip_rounds(rows, block_rows(width), width);
}

// The last block of a side moves back to overlap the one before it.
SW_TEMPLATE size_t next_block(size_t start, size_t size, size_t total) {
  return start + 2 * size <= total ? start + size : total - size;
}

SW_TEMPLATE void transpose_blocks(sw_patch patch, const ptrdiff_t *to_rows,
                                  const ptrdiff_t *from_columns, size_t width) {
  size_t height = block_rows(width);
  size_t last_column =
      patch.columns > block_columns(width) ? patch.columns - block_columns(width) : 0;
  for (size_t row = 0;; row = next_block(row, height, patch.rows)) {
    const char *from = patch.from + row * width;
    char *to[MAX_BLOCK_ROWS];
    SW_UNROLLED
    for (size_t i = 0; i < height; i++)
      to[i] = i < patch.rows ? patch.to + to_rows[row + i] : discarded;
    SW_ROLLED
    for (size_t next = 0; next < patch.columns; next += block_columns(width)) {
      size_t column = next < last_column ? next : last_column;
      sw_vector block[MAX_BLOCK_ROWS];
      load_block(block, from, from_columns + column, width);
      SW_UNROLLED
      for (size_t i = 0; i < height; i++) {
        sw_store(to[i] + column * width, block[i]);
      }
    }
    if (row + height >= patch.rows) break;
  }
}

static void transpose(const sw_patch *patch, const ptrdiff_t *to_rows,
                      const ptrdiff_t *from_columns, size_t width) {
  switch (width) {
    case 1: transpose_blocks(*patch, to_rows, from_columns, 1); break;
    case 2: transpose_blocks(*patch, to_rows, from_columns, 2); break;
    case 4: transpose_blocks(*patch, to_rows, from_columns, 4); break;
    case 8: transpose_blocks(*patch, to_rows, from_columns, 8); break;
    default: transpose_blocks(*patch, to_rows, from_columns, 16); break;
  }
}

// With fewer rows than a block, loads run on past a column: this many columns allow that.
static size_t columns_with_room(const sw_tile *tile, const sw_patch *patch) {
  ptrdiff_t last = patch->source_end - patch->from - SW_VECTOR_BYTES;
  size_t count = 0;
  while (count < patch->columns && tile->columns.from[count] <= last) count++;
  return count;
}

// With fewer columns than a block, stores run on into the rows that follow: this many have enough.
static size_t rows_with_room(const sw_tile *tile, const sw_patch *patch, size_t width) {
  size_t spoiled = (SW_VECTOR_BYTES - 1) / (patch->columns * width);
  return tile->packed_rows && patch->rows > spoiled ? patch->rows - spoiled : 0;
}

void sw_copy_transpose(const sw_route *route, const sw_patch *patch) {
  const sw_tile *tile = &route->tile;
  size_t width = (size_t)route->width;
  sw_patch blocks = *patch;
  if (patch->columns < block_columns(width)) {
    blocks.rows = rows_with_room(tile, patch, width);
    if (blocks.rows < block_rows(width)) blocks.rows = 0;
    if (blocks.rows > 0) transpose(&blocks, tile->rows.to, tile->columns.from, width);
    sw_copy_tile_from(route, patch, 0, blocks.rows);
  } else if (patch->rows < block_rows(width)) {
    blocks.columns = patch->rows > 1 ? columns_with_room(tile, patch) : 0;
    if (blocks.columns < block_columns(width)) blocks.columns = 0;
    if (blocks.columns > 0) transpose(&blocks, tile->rows.to, tile->columns.from, width);
    sw_copy_tile_from(route, patch, blocks.columns, 0);
  } else {
    transpose(patch, tile->rows.to, tile->columns.from, width);
  }
}
