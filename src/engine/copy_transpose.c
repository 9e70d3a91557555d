// The copy kernel for layouts that are dense along different loops. It plans a matrix, and an order
// that uses up each cache line before the cache lets go of it.
#include "engine/matrix.h"

enum { CACHE_SETS = SW_CACHE_BYTES / SW_CACHE_WAYS / SW_CACHE_LINE };
// Where the rows evict each other too, a strip must write this many cache lines of each.
enum { LEAST_CROWDED_LINES = 4 };
// Rows that crowd into a single set show it within this many.
enum { ROWS_TO_TEST = 2 * SW_CACHE_WAYS };
// Smaller matrices are grouped into tiles of about this size.
enum { TILE_BYTES = 1 << 16 };

typedef struct {
  sw_matrix matrix;
  const sw_transposer *transposer;
  size_t strip;  // the columns that are finished before the next begin
  bool is_staged;
  ptrdiff_t column_offsets[SW_MAX_MATRIX_SIDE], row_offsets[SW_MAX_MATRIX_SIDE];
} transposition;

// ---- The sides of the matrix ----

// Loops that together make one dense run of `operand`, tightest first.
typedef struct {
  int operand;
  int64_t length;  // in elements
  bool is_full;
  int count;
  uint8_t loops[SW_MAX_LOOPS];
  int64_t last_taken;  // how many indices of the last loop; the others are taken whole
} side;

static bool grow_side(const sw_schedule *schedule, side *side, sw_loop_set *taken) {
  int d = sw_nest_tightest(&schedule->nest, side->operand, *taken);
  if (d < 0 || side->is_full) return false;
  const sw_loop *loop = &schedule->nest.loops[d];
  if (sw_distance(loop, side->operand) != side->length * schedule->width) return false;
  side->last_taken = sw_even_step(loop->size, SW_MAX_MATRIX_SIDE / side->length,
                                  side->count == 0 ? SW_VECTOR_BYTES : 1);
  side->length *= side->last_taken;
  side->is_full = side->last_taken < loop->size || 2 * side->length > SW_MAX_MATRIX_SIDE;
  side->loops[side->count++] = (uint8_t)d;
  *taken |= 1U << d;
  return true;
}

// Shares loops out between the two sides, the shorter side choosing first.
static void grow_sides(const sw_schedule *schedule, side *columns, side *rows) {
  sw_loop_set taken = 0;
  for (bool grew = true; grew;) {
    side *shorter = rows->length < columns->length ? rows : columns;
    side *longer = shorter == rows ? columns : rows;
    grew = grow_side(schedule, shorter, &taken) || grow_side(schedule, longer, &taken);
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

// A band reads a part of a cache line of each column, and the next bands read the rest. So a strip
// has no more columns than the cache can hold. If that is too few, the stage takes over.
static void plan_strips(transposition *plan) {
  const sw_matrix *matrix = &plan->matrix;
  const sw_block_shape *part = &plan->transposer->part;
  size_t width = matrix->width;
  size_t per_line = width == 3 ? 16 : SW_CACHE_LINE / width;
  plan->strip = matrix->columns;
  plan->is_staged = false;
  if (matrix->columns <= SW_CACHE_WAYS || part->rows * width == SW_CACHE_LINE) return;
  size_t fitting = cacheable(matrix->column_offsets, matrix->columns);
  if (fitting == matrix->columns) return;
  plan->strip = fitting < per_line ? per_line : fitting & -per_line;

  size_t tested = matrix->rows < ROWS_TO_TEST ? matrix->rows : ROWS_TO_TEST;
  bool rows_crowd = cacheable(matrix->row_offsets, tested) < tested;
  bool collides = fitting < (rows_crowd ? LEAST_CROWDED_LINES : 1) * per_line;
  if (collides && width != 3 && width != 8 && matrix->rows >= per_line &&
      matrix->columns * width >= SW_VECTOR_BYTES) {
    plan->is_staged = true;
  }
}

static bool plan_transpose(sw_schedule *schedule, sw_workspace *workspace) {
  if (schedule->width > 8 || schedule->width <= 0) return false;
  size_t width = (size_t)schedule->width;
  side columns = {.operand = SW_TO, .length = 1};
  side rows = {.operand = SW_FROM, .length = 1};
  grow_sides(schedule, &columns, &rows);
  const sw_transposer *transposer =
      sw_transposer_for(width, (size_t)columns.length, (size_t)rows.length);
  if (!transposer) return false;

  place_side(schedule, &columns, &rows, 0);
  place_side(schedule, &rows, NULL, columns.count);
  transposition *plan = schedule->context = sw_workspace_take(workspace, sizeof *plan);
  plan->transposer = transposer;
  plan->matrix = (sw_matrix){
      .width = width,
      .columns = sw_list_block_offsets(schedule, 0, columns.count, SW_FROM, plan->column_offsets),
      .rows = sw_list_block_offsets(schedule, columns.count, rows.count, SW_TO, plan->row_offsets),
      .column_offsets = plan->column_offsets,
      .row_offsets = plan->row_offsets,
  };
  plan_strips(plan);
  schedule->order =
      plan->is_staged ? (sw_block_order){columns.count, 4 / width, SW_CACHE_LINE / width, 4 / width}
                      : (sw_block_order){columns.count, transposer->part.columns,
                                         transposer->part.rows, plan->strip};

  // Tiles follow each other along the source, which is what the hardware prefetches best.
  int matrix_loops = columns.count + rows.count;
  schedule->nest.fastest = matrix_loops - 1;
  size_t bytes = plan->matrix.columns * plan->matrix.rows * width;
  sw_schedule_tiles(schedule, TILE_BYTES / bytes + 1, (1U << matrix_loops) - 1, workspace);
  return true;
}

static void transpose(const sw_schedule *schedule, const sw_copy_tile *tile) {
  const transposition *plan = schedule->context;
  if (plan->is_staged) {
    sw_workspace workspace = tile->workspace;
    char *stage = sw_workspace_take(&workspace, SW_STAGE_BYTES);
    for (const sw_offsets *block = tile->blocks; block < tile->end; block++) {
      sw_transpose_staged(&plan->matrix, tile->to + block->to, tile->from + block->from, stage);
    }
    return;
  }
  sw_matrix strip = plan->matrix;
  sw_copy_tile rest = *tile;
  for (size_t left = strip.columns; left > 0; left -= strip.columns) {
    strip.columns = left < plan->strip + plan->transposer->part.columns ? left : plan->strip;
    plan->transposer->move(&strip, &rest);
    rest.to += strip.columns * strip.width;
    strip.column_offsets += strip.columns;
  }
}

const sw_copy_kernel sw_copy_transpose = {
    "transpose", "turns small blocks in registers, within tiles that stay in the cache", true,
    plan_transpose, transpose};
