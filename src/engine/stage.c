// Transposes in two passes. The first reads whole cache lines and zips narrow columns into columns
// of 4-byte units. The second transposes the units.
#include "engine/grid.h"

enum { UNIT = 4, STAGE_COLUMNS = 256, STAGE_ROWS = 128 };
// A shelf is four rows of the stage, as a vector for each column. The extra line spreads the
// shelves over the sets of the cache.
enum { SHELF_ROWS = 4, SHELF_BYTES = STAGE_COLUMNS * SW_VECTOR_BYTES + SW_CACHE_LINE };

static _Alignas(SW_CACHE_LINE) char stage[STAGE_ROWS / SHELF_ROWS * SHELF_BYTES];
static ptrdiff_t stage_columns[STAGE_COLUMNS], stage_rows[STAGE_ROWS];

// Takes a cache line from each of the columns that share a unit.
SW_TEMPLATE void zip_lines(char *to, const char *const *lines, size_t width) {
  size_t count = UNIT / width;
  SW_EACH(k, SW_LINE_BLOCKS) {
    sw_vector vectors[SW_MAX_RIFFLE];
    SW_EACH(i, count) vectors[i] = sw_load(lines[i] + k * SW_VECTOR_BYTES);
    sw_riffle(vectors, count, width, count);
    SW_EACH(i, count) sw_store(to + (k * count + i) * SHELF_BYTES, vectors[i]);
  }
}

SW_TEMPLATE void fill_stage(sw_grid grid, size_t width) {
  size_t count = UNIT / width;
  for (size_t column = 0; column < grid.columns; column += count) {
    const char *starts[UNIT];
    SW_EACH(i, count) starts[i] = grid.from + sw_entries(grid.from_columns, column)[i];
    char *to = stage + column * width * (SW_VECTOR_BYTES / UNIT);
    size_t at = 0;
    do {
      const char *lines[UNIT];
      SW_EACH(i, count) lines[i] = sw_opaque(starts[i] + at);
      to = sw_opaque(to);
      zip_lines(to, lines, width);
      to += SW_CACHE_LINE / width / SHELF_ROWS * SHELF_BYTES;
      at += SW_CACHE_LINE;
    } while (at < grid.rows * width);
  }
}

static void move_piece(const sw_grid *piece) {
  switch (piece->width) {
    case 1: fill_stage(*piece, 1); break;
    case 2: fill_stage(*piece, 2); break;
    default: fill_stage(*piece, 4); break;
  }
  size_t units = piece->columns * piece->width / UNIT;
  sw_move_lines(&(sw_grid){piece->to, stage, piece->to_rows, stage_rows, stage_columns, units,
                           piece->rows, UNIT, SW_VECTOR_BYTES});
}

// Blocks of the second pass start at whole shelves only, so the rows between do not matter.
static void fill_tables(void) {
  for (size_t i = 0; i < STAGE_COLUMNS; i++) {
    stage_columns[i] = (ptrdiff_t)(i * SW_VECTOR_BYTES);
    if (i < STAGE_ROWS) stage_rows[i] = (ptrdiff_t)(i * (SHELF_BYTES / SHELF_ROWS));
  }
}

// The length of the piece at `*start`: a multiple of `step`, a power of two, up to `most`. A last
// piece that would be shorter than `least` moves back.
static size_t next_piece(size_t *start, size_t total, size_t least, size_t step, size_t most) {
  size_t left = total - *start;
  if (left >= least) return left < most ? left & -step : most;
  *start = total - least;
  return least;
}

void sw_move_staged(const sw_grid *grid) {
  if (stage_rows[1] == 0) fill_tables();
  size_t width = grid->width;
  size_t line = SW_CACHE_LINE / width;
  sw_grid piece = *grid;
  for (size_t row = 0; row < grid->rows; row += piece.rows) {
    piece.rows =
        next_piece(&row, grid->rows, line, line, width < UNIT ? STAGE_ROWS : STAGE_ROWS / 2);
    piece.from = grid->from + row * width;
    piece.to_rows = grid->to_rows + row;
    for (size_t column = 0; column < grid->columns; column += piece.columns) {
      piece.columns = next_piece(&column, grid->columns, line / SW_LINE_BLOCKS, UNIT / width,
                                 STAGE_COLUMNS * UNIT / width);
      piece.to = grid->to + column * width;
      piece.from_columns = grid->from_columns + column;
      move_piece(&piece);
    }
  }
}
