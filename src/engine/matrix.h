// The block of the `transpose` kernel. Columns are neighbours in the destination, and rows are
// neighbours in the source. Either side may span several loops, so tables say where each lies.
#ifndef SW_ENGINE_MATRIX_H
#define SW_ENGINE_MATRIX_H

#include "engine/schedule.h"
#include "engine/transpose_block.h"

enum { SW_MAX_MATRIX_COLUMNS = 512, SW_MAX_MATRIX_ROWS = 1024 };

typedef struct {
  size_t width, columns, rows;
  size_t step;                      // from row to row in the source, in elements: 1, 2 or 3
  ptrdiff_t column_stride;          // in the source, or 0 unless the columns lie evenly apart
  const ptrdiff_t *column_offsets;  // in the source
  const ptrdiff_t *row_offsets;     // in the destination
  bool is_bottom_up;                // whether the last band goes first
} sw_matrix;

typedef struct {
  sw_block_shape part;  // that it turns in registers; a matrix is at least so large
  size_t step;          // of the matrices that it suits
  void (*move)(const sw_matrix *matrix, const sw_copy_tile *tile);  // a matrix for each block
} sw_transposer;

// A part may load a row or two more than it has, because a load is 4, 8 or 16 bytes.
SW_TEMPLATE size_t sw_loaded_rows(sw_block_shape part) {
  return part.rows == 3 || part.rows * part.width < 4 ? 4 : part.rows;
}

// The one that moves such a matrix in the fewest instructions, or NULL if none fits. A wide
// part has rows of several vectors, and needs a `column_stride`.
const sw_transposer *sw_transposer_for(size_t width, size_t step, size_t columns, size_t rows,
                                       bool may_be_wide);

enum { SW_STAGE_BYTES = 133120 };

// Transposes by way of `stage`, so that no cache line has to stay in the cache for long. The width
// is 1, 2 or 4. The rows fill at least a cache line, and the columns at least a vector.
void sw_transpose_staged(const sw_matrix *matrix, char *to, const char *from, char *stage);

#endif
