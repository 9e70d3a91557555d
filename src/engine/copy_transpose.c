// The copy kernel for layouts that are dense along different loops. It plans a matrix, and an order
// that uses up each cache line before the cache lets go of it.
#include "engine/matrix.h"

enum { CACHE_SETS = SW_CACHE_BYTES / SW_CACHE_WAYS / SW_CACHE_LINE };
// Rows that crowd into a single set show it within this many.
enum { ROWS_TO_TEST = 2 * SW_CACHE_WAYS };
// A smaller matrix of 8-byte elements moves faster one element at a time.
enum { LEAST_WIDE_ELEMENTS = 32 };
// Smaller matrices are grouped into tiles of about this size.
enum { TILE_BYTES = 1 << 16 };

typedef struct {
  sw_matrix matrix;
  const sw_transposer *transposer;
  bool is_staged;
  size_t strip;  // how many columns go through all the rows before the next ones start
  ptrdiff_t column_offsets[SW_MAX_MATRIX_COLUMNS], row_offsets[SW_MAX_MATRIX_ROWS];
} transposition;

// ---- The sides of the matrix ----

// Loops that together make one evenly spaced run of `operand`, tightest first.
typedef struct {
  int operand;
  int64_t step;          // in elements: 1 if the run is dense
  int64_t length, most;  // in elements
  bool is_full;
  int count;
  uint8_t loops[SW_MAX_LOOPS];
  int64_t last_taken;  // how many indices of the last loop; the others are taken whole
} side;

static bool grow_side(const sw_schedule *schedule, side *side, sw_loop_set *taken) {
  int d = sw_nest_tightest(&schedule->nest, side->operand, *taken);
  if (d < 0 || side->is_full) return false;
  const sw_loop *loop = &schedule->nest.loops[d];
  if (sw_distance(loop, side->operand) != side->length * side->step * schedule->width) return false;
  side->last_taken =
      sw_even_step(loop->size, side->most / side->length, side->count == 0 ? SW_VECTOR_BYTES : 1);
  side->length *= side->last_taken;
  side->is_full = side->last_taken < loop->size || 2 * side->length > side->most;
  side->loops[side->count++] = (uint8_t)d;
  *taken |= 1U << d;
  return true;
}

// Shares loops out between the two sides. The shorter chooses first, until the rows fill a band.
// From then on the columns do, because short writes cost more than short reads. Once they fill a
// cache line, the rows get their turn to fill two.
static bool rows_choose_first(int64_t width, int64_t columns, int64_t rows) {
  enum { LONG_READ = 2 * SW_CACHE_LINE };
  if (columns * width >= SW_CACHE_LINE) return rows * width < LONG_READ;
  return rows < sw_smaller(columns, width == 1 || width == 3 ? 8 : 4);
}

static void grow_sides(const sw_schedule *schedule, side *columns, side *rows) {
  sw_loop_set taken = 0;
  for (bool grew = true; grew;) {
    side *first =
        rows_choose_first(schedule->width, columns->length, rows->length) ? rows : columns;
    side *second = first == rows ? columns : rows;
    grew = grow_side(schedule, first, &taken) || grow_side(schedule, second, &taken);
  }
}

// Makes the loops of a side the next inner ones, from `first` on. Loops before that stay, and
// `later` is kept up to date.
static void place_side(sw_schedule *schedule, side *placed, side *later, int first) {
  sw_loop_nest *nest = &schedule->nest;
  for (int i = 0; i < placed->count; i++) {
    int d = placed->loops[i];
    sw_nest_move(nest, d, first + i);
    for (int k = i + 1; k < placed->count; k++) placed->loops[k] += placed->loops[k] < d;
    for (int k = 0; later && k < later->count; k++) later->loops[k] += later->loops[k] < d;
    if (nest->loops[first + i].strides[placed->operand] < 0) sw_nest_reverse(nest, first + i);
    schedule->block[first + i] =
        i + 1 < placed->count ? nest->loops[first + i].size : placed->last_taken;
  }
}

// ---- The order ----

// How many entries of a table, from the first, can have their cache lines in the cache together.
static size_t cacheable(const ptrdiff_t *offsets, size_t count) {
  uint8_t lines[CACHE_SETS] = {0};
  for (size_t i = 0, previous = SIZE_MAX; i < count; i++) {
    size_t line = (size_t)offsets[i] / SW_CACHE_LINE;
    if (line != previous && ++lines[line % CACHE_SETS] > SW_CACHE_WAYS) return i;
    previous = line;
  }
  return count;
}

// Whether the rows of one band evict each other before their cache lines are full.
static bool rows_collide(const sw_matrix *matrix) {
  size_t tested = matrix->rows < ROWS_TO_TEST ? matrix->rows : ROWS_TO_TEST;
  return cacheable(matrix->row_offsets, tested) < tested;
}

// Whether at most `few` columns stay in the cache from one band to the next, and not all of them.
static bool columns_collide(const sw_matrix *matrix, size_t few) {
  size_t tested = matrix->columns <= few ? matrix->columns : few + 1;
  return cacheable(matrix->column_offsets, tested) < tested;
}

// A band reads a part of a cache line of each column, and the next bands read the rest. The
// narrower the elements, the more often a line is read, and the sooner the stage pays.
static bool needs_stage(const sw_schedule *schedule, const sw_matrix *matrix) {
  size_t width = matrix->width;
  if (width == 3 || width == 8 || matrix->rows * width < SW_CACHE_LINE ||
      matrix->columns * width < SW_VECTOR_BYTES) {
    return false;
  }
  if (width == 1) return matrix->columns >= SW_CACHE_LINE || rows_collide(matrix);
  if (width == 2) return columns_collide(matrix, 64);
  // A copy of more elements waits for memory, and then a second pass only adds to its time.
  enum { LARGE_COPY = 1 << 21 };
  return columns_collide(matrix, 16) && !sw_has_more_than(&schedule->nest, LARGE_COPY);
}

// Wide parts have few rows, so they come back to each cache line of the source more often.
static bool suits_wide_parts(const sw_matrix *matrix) {
  return matrix->column_stride != 0 && (matrix->width == 3 || !columns_collide(matrix, 128));
}

// Long columns that lie pages apart are each a stream of the source, and the hardware prefetches
// only so many. Strips keep them few. That pays if the rows are short and packed, so that the
// destination is one run that stays in the cache from strip to strip.
static size_t strip_columns(const sw_matrix *matrix) {
  enum { STREAMS = 32, PAGE = 4096, LONG_COLUMN = 1024, SHORT_ROW = 512 };
  bool has_streams = matrix->rows * matrix->width >= LONG_COLUMN &&
                     (matrix->column_stride >= PAGE || matrix->column_stride <= -PAGE);
  if (!has_streams || matrix->columns < (size_t)2 * STREAMS) return matrix->columns;
  size_t row_bytes = matrix->columns * matrix->width;
  bool is_one_run = row_bytes <= SHORT_ROW && (size_t)matrix->row_offsets[1] == row_bytes;
  return is_one_run ? STREAMS : matrix->columns;
}

// Mirrored rows would make the writes fall within each short matrix and rise from one to the next,
// which the hardware prefetches badly.
static bool suits_bottom_up(const sw_matrix *matrix) {
  return matrix->rows * matrix->width <= (size_t)2 * SW_CACHE_LINE &&
         matrix->row_offsets[1] == -(ptrdiff_t)(matrix->columns * matrix->width);
}

// The loops outside a matrix are in the destination's order. If one of them takes a shorter step in
// the source than the first takes in the destination, it goes first instead.
static void take_nearest_loop_next(sw_loop_nest *nest, int matrix_loops) {
  int d = sw_nest_tightest(nest, SW_FROM, (1U << matrix_loops) - 1);
  if (d < 0) return;
  if (sw_distance(&nest->loops[d], SW_FROM) < sw_distance(&nest->loops[matrix_loops], SW_TO))
    sw_nest_move(nest, d, matrix_loops);
}

// How many elements apart the source's closest ones lie, if a part can skip so many, or else 1.
static int64_t source_step(const sw_schedule *schedule) {
  int d = sw_crossing_loop(&schedule->nest, 0);
  int64_t distance = d < 0 ? 0 : sw_distance(&schedule->nest.loops[d], SW_FROM);
  return distance == 3 * schedule->width ? 3 : distance == 2 * schedule->width ? 2 : 1;
}

static bool plan_transpose(sw_schedule *schedule, sw_workspace *workspace) {
  if (schedule->width > 8 || schedule->width <= 0) return false;
  size_t width = (size_t)schedule->width;
  side columns = {.operand = SW_TO, .step = 1, .length = 1, .most = SW_MAX_MATRIX_COLUMNS};
  side rows = {
      .operand = SW_FROM, .step = source_step(schedule), .length = 1, .most = SW_MAX_MATRIX_ROWS};
  // Wider elements need fewer columns for long writes, and fewer are likelier to stay in the cache.
  if (width > 2) columns.most /= 2;
  grow_sides(schedule, &columns, &rows);
  if (width == 8 && columns.length * rows.length < LEAST_WIDE_ELEMENTS) return false;
  size_t step = (size_t)rows.step;
  if (!sw_transposer_for(width, step, (size_t)columns.length, (size_t)rows.length, false))
    return false;

  place_side(schedule, &columns, &rows, 0);
  place_side(schedule, &rows, NULL, columns.count);
  transposition *plan = sw_workspace_take(workspace, sizeof *plan);
  schedule->context = plan;

  plan->matrix = (sw_matrix){
      .width = width,
      .step = step,
      .columns = sw_list_block_offsets(schedule, 0, columns.count, SW_FROM, plan->column_offsets),
      .rows = sw_list_block_offsets(schedule, columns.count, rows.count, SW_TO, plan->row_offsets),
      .column_stride = columns.count == 1 ? (ptrdiff_t)schedule->nest.loops[0].strides[SW_FROM] : 0,
      .column_offsets = plan->column_offsets,
      .row_offsets = plan->row_offsets,
  };
  plan->matrix.is_bottom_up = suits_bottom_up(&plan->matrix);
  plan->strip = strip_columns(&plan->matrix);
  plan->is_staged = needs_stage(schedule, &plan->matrix);
  plan->transposer = sw_transposer_for(width, step, plan->strip, plan->matrix.rows,
                                       suits_wide_parts(&plan->matrix));
  const sw_block_shape *part = &plan->transposer->part;
  schedule->excess[SW_FROM] = (sw_loaded_rows(*part) - part->rows) * width;
  schedule->order =
      plan->is_staged ? (sw_block_order){columns.count, 4 / width, SW_CACHE_LINE / width, 4 / width}
                      : (sw_block_order){columns.count, part->columns, part->rows, plan->strip};

  // Tiles follow each other along the source, which is what the hardware prefetches best.
  int matrix_loops = columns.count + rows.count;
  schedule->nest.fastest = matrix_loops - 1;
  take_nearest_loop_next(&schedule->nest, matrix_loops);
  size_t bytes = plan->matrix.columns * plan->matrix.rows * width;
  sw_schedule_tiles(schedule, TILE_BYTES / bytes + 1, (1U << matrix_loops) - 1, workspace);
  return true;
}

static void transpose(const sw_schedule *schedule, const sw_copy_tile *tile) {
  const transposition *plan = schedule->context;
  if (plan->is_staged) {
    sw_workspace workspace = tile->workspace;
    char *stage = sw_workspace_take(&workspace, SW_STAGE_BYTES);
    sw_copy_tile rest = *tile;
    SW_EACH_BLOCK(block, rest) {
      sw_transpose_staged(&plan->matrix, block.to, block.from, stage);
    }
    return;
  }
  sw_matrix strip = plan->matrix;
  sw_copy_tile shifted = *tile;
  for (size_t left = plan->matrix.columns; left > 0; left -= strip.columns) {
    // The last strip takes in what would be too narrow for a part.
    strip.columns = left < plan->strip + plan->transposer->part.columns ? left : plan->strip;
    plan->transposer->move(&strip, &shifted);
    strip.column_offsets += strip.columns;
    shifted.to += strip.columns * strip.width;
  }
}

const sw_copy_kernel sw_copy_transpose = {
    "transpose", "turns small blocks in registers, within tiles that stay in the cache", true,
    plan_transpose, transpose};
