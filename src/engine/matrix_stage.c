// Transposes in two passes. The first reads whole cache lines into the stage, and zips narrow
// columns into columns of 4-byte units. The second transposes the units.
#include "engine/matrix.h"
#include "engine/spaced_lanes.h"

enum { UNIT = 4, STAGE_COLUMNS = 256, STAGE_ROWS = 128 };
enum { LINE_VECTORS = SW_CACHE_LINE / SW_VECTOR_BYTES };
// A band is four rows of the stage, as a vector for each column of units. The extra cache line
// spreads the bands over the sets of the cache.
enum { BAND_ROWS = 4, BAND_BYTES = STAGE_COLUMNS * SW_VECTOR_BYTES + SW_CACHE_LINE };
_Static_assert(STAGE_ROWS / BAND_ROWS * BAND_BYTES == SW_STAGE_BYTES, "the stage holds its bands");

// Takes a cache line's worth of elements from each of the columns that share a unit.
SW_TEMPLATE void zip_cache_lines(char *to, const char *const *lines, size_t width, size_t step) {
  size_t count = UNIT / width;
  SW_EACH_UP_TO(LINE_VECTORS, k, LINE_VECTORS) {
    sw_vector vectors[UNIT];
    SW_EACH_UP_TO(UNIT, i, count) {
      vectors[i] = sw_load_spaced(lines[i] + k * step * SW_VECTOR_BYTES, width, step,
                                  SW_VECTOR_BYTES / width);
    }
    sw_transpose_lanes(vectors, count, width, count);
    SW_EACH(i, count) sw_store(to + (k * count + i) * BAND_BYTES, vectors[i]);
  }
}

SW_TEMPLATE void fill_stage(sw_matrix part, char *stage, const char *from, size_t width,
                            size_t step) {
  size_t count = UNIT / width;
  for (size_t column = 0; column < part.columns; column += count) {
    const char *starts[UNIT];
    SW_EACH(i, count) starts[i] = from + sw_entries(part.column_offsets, column)[i];
    char *to = stage + column * width * (SW_VECTOR_BYTES / UNIT);
    size_t at = 0;
    do {
      const char *lines[UNIT];
      SW_EACH(i, count) lines[i] = sw_opaque(starts[i] + at);
      to = sw_opaque(to);
      zip_cache_lines(to, lines, width, step);
      to += SW_CACHE_LINE / width / BAND_ROWS * BAND_BYTES;
      at += step * SW_CACHE_LINE;
    } while (at < part.rows * step * width);
  }
}

#define DEFINE(width, step)                                                                 \
  static void fill_##width##_##step(const sw_matrix *part, char *stage, const char *from) { \
    fill_stage(*part, stage, from, width, step);                                            \
  }
#define EACH_FILL(X) X(1, 1) X(1, 2) X(1, 3) X(2, 1) X(2, 2) X(2, 3) X(4, 1) X(4, 2) X(4, 3)
EACH_FILL(DEFINE)

// Writes `vectors` vectors of each row of a band, from byte `at` on.
SW_TEMPLATE void turn_units(char *const *starts, const char *band, size_t at, size_t vectors) {
  const char *from = sw_opaque(band + at * BAND_ROWS);
  char *rows[BAND_ROWS];
  SW_EACH(i, BAND_ROWS) rows[i] = sw_opaque(starts[i] + at);
  SW_EACH(k, vectors) {
    sw_vector block[BAND_ROWS];
    SW_EACH(i, BAND_ROWS) block[i] = sw_load(from + (k * BAND_ROWS + i) * SW_VECTOR_BYTES);
    sw_transpose_lanes(block, BAND_ROWS, UNIT, BAND_ROWS);
    SW_EACH(i, BAND_ROWS) sw_store(rows[i] + k * SW_VECTOR_BYTES, block[i]);
  }
}

// The rows before `first` have been written by an earlier part.
static void empty_stage(sw_matrix part, size_t first, char *to, const char *stage) {
  const char *band = stage + first / BAND_ROWS * BAND_BYTES;
  size_t bytes = part.columns * part.width;
  for (size_t row = first; row < part.rows; row += BAND_ROWS, band += BAND_BYTES) {
    char *starts[BAND_ROWS];
    SW_EACH(i, BAND_ROWS) starts[i] = to + sw_entries(part.row_offsets, row)[i];
    size_t at = 0;
    for (; at + SW_CACHE_LINE <= bytes; at += SW_CACHE_LINE)
      turn_units(starts, band, at, LINE_VECTORS);
    for (; at < bytes; at += SW_VECTOR_BYTES) {
      turn_units(starts, band, at + SW_VECTOR_BYTES < bytes ? at : bytes - SW_VECTOR_BYTES, 1);
    }
  }
}

// The length of the part at `*start`: a multiple of `step`, a power of two, from `least` to `most`.
// The last part moves back to get such a length.
static size_t next_part(size_t *start, size_t total, size_t least, size_t step, size_t most) {
  size_t left = total - *start;
  if (left >= most) return most;
  size_t length = left < least ? least : (left + step - 1) & -step;
  if (length > total) return left & -step;
  *start = total - length;
  return length;
}

void sw_transpose_staged(const sw_matrix *matrix, char *to, const char *from, char *stage) {
#define ENTRY(width, step) [(width) / 2][(step)-1] = fill_##width##_##step,
  static void (*const fills[3][3])(const sw_matrix *, char *, const char *) = {EACH_FILL(ENTRY)};
  size_t width = matrix->width;
  size_t per_line = SW_CACHE_LINE / width;
  sw_matrix part = *matrix;
  for (size_t row = 0; row < matrix->rows; row += part.rows) {
    size_t done = row;
    part.rows = next_part(&row, matrix->rows, per_line, per_line,
                          width < UNIT ? STAGE_ROWS : STAGE_ROWS / 2);
    part.row_offsets = matrix->row_offsets + row;
    for (size_t column = 0; column < matrix->columns; column += part.columns) {
      part.columns = next_part(&column, matrix->columns, SW_VECTOR_BYTES / width, UNIT / width,
                               STAGE_COLUMNS * UNIT / width);
      part.column_offsets = matrix->column_offsets + column;
      fills[width / 2][part.step - 1](&part, stage, from + row * part.step * width);
      empty_stage(part, (done - row) / BAND_ROWS * BAND_ROWS, to + column * width, stage);
    }
  }
}
