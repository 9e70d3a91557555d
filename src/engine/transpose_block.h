// Transposes a small matrix in registers. Its columns are runs of the source, and its rows become
// runs of the destination. Both counts are powers of two, and constants where this is used.
#ifndef SW_ENGINE_TRANSPOSE_BLOCK_H
#define SW_ENGINE_TRANSPOSE_BLOCK_H

#include "engine/simd.h"

typedef struct {
  size_t width, columns, rows;
} sw_block_shape;

// Takes in column `i`, whose elements fill the low lanes of `column`. Columns come in order. Those
// shorter than a vector are zipped together as they arrive, to need fewer registers.
SW_TEMPLATE void sw_add_column(sw_vector *block, size_t i, sw_vector column, sw_block_shape shape) {
  block[i] = column = sw_opaque_vector(column);
  size_t half = shape.columns / 2;
  if (shape.rows * shape.width < SW_VECTOR_BYTES && i >= half) {
    block[i - half] = sw_opaque_vector(sw_zip_low(block[i - half], column, shape.width));
  }
}

// Leaves the rows one after the other in the vectors of `block`.
SW_TEMPLATE void sw_turn_block(sw_vector *block, sw_block_shape shape) {
  size_t column_bytes = shape.rows * shape.width;
  size_t count = shape.columns * column_bytes / SW_VECTOR_BYTES;
  if (column_bytes == SW_VECTOR_BYTES / 4) {
    SW_EACH_UP_TO(4, i, count)
      block[i] = sw_opaque_vector(sw_zip_low(block[i], block[i + count], shape.width));
  }
  sw_transpose_lanes(block, count, shape.width, count);
}

SW_TEMPLATE void sw_store_row(char *to, const sw_vector *block, size_t i, sw_block_shape shape) {
  size_t bytes = shape.columns * shape.width;
  size_t first = i * bytes / SW_VECTOR_BYTES;
  if (bytes < SW_VECTOR_BYTES)
    sw_store_lane(to, block[first], i % (SW_VECTOR_BYTES / bytes), bytes);
  SW_EACH_UP_TO(2, k, bytes / SW_VECTOR_BYTES) sw_store(to + k * SW_VECTOR_BYTES, block[first + k]);
}

#endif
