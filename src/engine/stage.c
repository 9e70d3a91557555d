// Transposes in two passes. The first reads whole cache lines and recasts them as columns of 4-byte
// units: narrow elements zipped together, wide ones cut in two. The second transposes the units.
#include "engine/grid.h"

enum { UNIT = 4, STAGE_COLUMNS = 256, STAGE_ROWS = 128 };
// A band is four rows of the stage, as a vector for each column. The extra line spreads the bands
// over the sets of the cache.
enum { BAND_ROWS = 4, BAND_BYTES = STAGE_COLUMNS * SW_VECTOR_BYTES + SW_CACHE_LINE };

static _Alignas(SW_CACHE_LINE) char stage[STAGE_ROWS / BAND_ROWS * BAND_BYTES];
static ptrdiff_t stage_columns[STAGE_COLUMNS], stage_rows[STAGE_ROWS];

SW_TEMPLATE size_t columns_per_unit(size_t width) { return width < UNIT ? UNIT / width : 1; }

// Takes a cache line from each of the columns that share a unit.
SW_TEMPLATE void zip_lines(char *to, const char *const *lines, size_t width) {
  size_t count = columns_per_unit(width);
  SW_EACH(k, SW_LINE_BLOCKS) {
    sw_vector vectors[SW_MAX_RIFFLE];
    SW_EACH(i, count) vectors[i] = sw_load(lines[i] + k * SW_VECTOR_BYTES);
    sw_riffle(vectors, count, width, count);
    SW_EACH(i, count) sw_store(to + (k * count + i) * BAND_BYTES, vectors[i]);
  }
}

SW_TEMPLATE void cut_line(char *to, const char *line) {
  SW_EACH(k, SW_LINE_BLOCKS / 2) {
    sw_vector first = sw_load(line + 2 * k * SW_VECTOR_BYTES);
    sw_vector second = sw_load(line + (2 * k + 1) * SW_VECTOR_BYTES);
    sw_store(to + k * BAND_BYTES, sw_even_lanes(first, second, UNIT));
    sw_store(to + k * BAND_BYTES + SW_VECTOR_BYTES,
             SW_SHUFFLE(sw_u32x4, first, second, 1, 3, 5, 7));
  }
}

SW_TEMPLATE void fill_stage(sw_grid grid, size_t width) {
  size_t count = columns_per_unit(width);
  SW_ROLLED
  for (size_t column = 0; column < grid.columns; column += count) {
    const char *starts[UNIT];
    SW_EACH(i, count) starts[i] = grid.from + sw_entries(grid.from_columns, column)[i];
    char *to = stage + column * width * (SW_VECTOR_BYTES / UNIT);
    size_t at = 0;
    SW_ROLLED
    do {
      const char *lines[UNIT];
      SW_EACH(i, count) lines[i] = sw_opaque(starts[i] + at);
      to = sw_opaque(to);
      if (width > UNIT) {
        cut_line(to, lines[0]);
      } else {
        zip_lines(to, lines, width);
      }
      to += SW_CACHE_LINE / width / BAND_ROWS * BAND_BYTES;
      at += SW_CACHE_LINE;
    } while (at < grid.rows * width);
  }
}

static void move_piece(const sw_grid *piece) {
  switch (piece->width) {
    case 1: fill_stage(*piece, 1); break;
    case 2: fill_stage(*piece, 2); break;
    case 4: fill_stage(*piece, 4); break;
    default: fill_stage(*piece, 8); break;
  }
  size_t units = piece->columns * piece->width / UNIT;
  sw_move_grid(&(sw_grid){piece->to, stage, piece->to_rows, stage_rows, stage_columns, units,
                          piece->rows, UNIT, SW_VECTOR_BYTES});
}

// Blocks of the second pass start at whole bands only, so the rows between do not matter.
static void fill_tables(void) {
  SW_ROLLED
  for (size_t i = 0; i < STAGE_COLUMNS; i++) {
    stage_columns[i] = (ptrdiff_t)(i * SW_VECTOR_BYTES);
    if (i < STAGE_ROWS) stage_rows[i] = (ptrdiff_t)(i * (BAND_BYTES / BAND_ROWS));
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

void sw_move_grid_staged(const sw_grid *grid) {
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
      piece.columns = next_piece(&column, grid->columns, line / SW_LINE_BLOCKS,
                                 columns_per_unit(width), STAGE_COLUMNS * UNIT / width);
      piece.to = grid->to + column * width;
      piece.from_columns = grid->from_columns + column;
      move_piece(&piece);
    }
  }
}
