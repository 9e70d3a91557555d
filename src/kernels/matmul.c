// Cuts a product into blocks that fit the caches, and packs the operands that the inner loops
// cannot read where they lie.
#include "kernels/matmul.h"

#include "engine/copy.h"
#include "kernels/gemm.h"
#include "kernels/lanes.h"

// A block of b stays in the second-level cache while the rows of a pass over it.
enum { BLOCK_DEPTH = 256, BLOCK_ROW_BYTES = 1024, PACKED_A_BYTES = 32768, STAGED_ROWS = 128 };
// A block of b up to this size stays in the first-level cache, packed or not.
enum { SMALL_BLOCK_BYTES = 16384 };
// Up to this many elements, a plain loop is done before the engine has planned its copy.
enum { SMALL_COPY = 256 };
// A float sum loses bits with every addition to a growing value. So products are added up a block
// at a time, and after this many blocks the sums are carried into float64 totals.
enum { BLOCKS_PER_CARRY = 32, CARRY_DEPTH = BLOCKS_PER_CARRY * BLOCK_DEPTH };
// A few vectors take turns on a band of a matrix, small enough to stay in the second-level cache.
// Packing the matrix pays only for more vectors, or for rows too short to make good dot products.
enum { FEW_VECTORS = 4, BAND_BYTES = 1 << 17, LONG_ROW = 64 };
enum { STAGED_BYTES = STAGED_ROWS * BLOCK_ROW_BYTES };

// The kernels of one product, and its share of the workspace.
typedef struct {
  const sw_gemm_kernels *kernels;
  char *packed_a, *packed_b;
  char *sums;  // they wait here if the result has a narrower dtype, or if they will be carried
  double *totals;
  sw_workspace rest;
} gemm;

static gemm gemm_for(sw_dtype dtype, sw_workspace workspace) {
  gemm g = {.kernels = sw_gemm_kernels_for(dtype)};
  g.packed_a = sw_workspace_take(&workspace, PACKED_A_BYTES);
  g.packed_b = sw_workspace_take(&workspace, (size_t)BLOCK_DEPTH * BLOCK_ROW_BYTES);
  g.sums = sw_workspace_take(&workspace, STAGED_BYTES);
  g.totals = sw_workspace_take(&workspace, STAGED_BYTES / sizeof(float) * sizeof(double));
  g.rest = workspace;
  return g;
}

// Strides count elements.
typedef struct {
  char *data;
  sw_dtype dtype;
  size_t rows, columns;
  ptrdiff_t row_stride, column_stride;
} matrix;

static size_t at_most(size_t count, size_t limit) { return count < limit ? count : limit; }

static matrix last_two_dims(sw_span span) {
  const int64_t *shape = span.layout->shape + span.layout->ndim - 2;
  const int64_t *strides = span.layout->strides + span.layout->ndim - 2;
  return (matrix){span.data,
                  span.dtype,
                  (size_t)shape[0],
                  (size_t)shape[1],
                  shape[0] > 1 ? (ptrdiff_t)strides[0] : 1,
                  shape[1] > 1 ? (ptrdiff_t)strides[1] : 1};
}

static matrix transposed(matrix m) {
  return (matrix){m.data, m.dtype, m.columns, m.rows, m.column_stride, m.row_stride};
}

// The block from (row, column), cut short at the edges.
static matrix block_of(matrix m, size_t row, size_t column, size_t rows, size_t columns) {
  m.data +=
      ((ptrdiff_t)row * m.row_stride + (ptrdiff_t)column * m.column_stride) * sw_item_size(m.dtype);
  m.rows = at_most(rows, m.rows - row);
  m.columns = at_most(columns, m.columns - column);
  return m;
}

// Copies `count` matrices, the given numbers of elements apart, in the shape of `from`.
OUT_OF_LINE static void copy_matrices(const matrix *to, ptrdiff_t to_step, const matrix *from,
                                      ptrdiff_t from_step, size_t count) {
  const matrix *sides[] = {to, from};
  sw_layout layouts[2];
  for (int i = 0; i < 2; i++) {
    layouts[i].ndim = 3;
    layouts[i].shape[0] = (int64_t)count;
    layouts[i].shape[1] = (int64_t)from->rows;
    layouts[i].shape[2] = (int64_t)from->columns;
    layouts[i].strides[0] = i == 0 ? to_step : from_step;
    layouts[i].strides[1] = sides[i]->row_stride;
    layouts[i].strides[2] = sides[i]->column_stride;
  }
  sw_engine_copy((sw_span){to->data, to->dtype, &layouts[0]},
                 (sw_span){from->data, from->dtype, &layouts[1]});
}

// Copies into rows of `width` elements of a dtype that kernels compute in.
OUT_OF_LINE static void pack_rows(char *to, sw_dtype dtype, size_t width, const matrix *from) {
  if (from->dtype != dtype || from->rows * from->columns > SMALL_COPY) {
    copy_matrices(&(matrix){to, dtype, 0, 0, (ptrdiff_t)width, 1}, 0, from, 0, 1);
    return;
  }
  matrix m = *from;
  bool is_wide = sw_item_size(dtype) == 8;
  for (size_t row = 0; row < m.rows; row++) {
    for (size_t column = 0; column < m.columns; column++) {
      ptrdiff_t at = (ptrdiff_t)row * m.row_stride + (ptrdiff_t)column * m.column_stride;
      if (is_wide) {
        memcpy(to + (row * width + column) * 8, m.data + at * 8, 8);
      } else {
        memcpy(to + (row * width + column) * 4, m.data + at * 4, 4);
      }
    }
  }
}

OUT_OF_LINE static void prepare_a(const gemm *g, sw_gemm_block *product, const matrix *a) {
  sw_dtype dtype = g->kernels->dtype;
  bool is_readable = a->dtype == dtype && a->column_stride == 1;
  if (!is_readable) pack_rows(g->packed_a, dtype, a->columns, a);
  product->a = is_readable ? a->data : g->packed_a;
  product->a_row_stride =
      (is_readable ? a->row_stride : (ptrdiff_t)a->columns) * sw_item_size(dtype);
  product->rows = a->rows;
}

static void prepare_b(const gemm *g, sw_gemm_block *product, const matrix *b) {
  sw_dtype dtype = g->kernels->dtype;
  size_t size = (size_t)sw_item_size(dtype);
  size_t width = size == 8 ? SW_PANEL_BYTES / 8 : SW_PANEL_BYTES / 4;
  size_t rest = b->columns & (width - 1);
  product->depth = b->rows;
  product->columns = b->columns;
  if (b->dtype == dtype && b->column_stride == 1 && rest == 0 &&
      b->rows * b->columns * size <= SMALL_BLOCK_BYTES) {
    product->b = b->data;
    product->b_row_stride = b->row_stride * (ptrdiff_t)size;
    product->b_panel_stride = SW_PANEL_BYTES;
    return;
  }
  product->b = g->packed_b;
  product->b_row_stride = SW_PANEL_BYTES;
  product->b_panel_stride = (ptrdiff_t)b->rows * SW_PANEL_BYTES;
  size_t column = 0;
  if (b->rows * b->columns > SMALL_COPY && b->columns >= width) {
    matrix panel = block_of(*b, 0, 0, b->rows, width);
    copy_matrices(&(matrix){g->packed_b, dtype, 0, 0, (ptrdiff_t)width, 1},
                  (ptrdiff_t)(b->rows * width), &panel, b->column_stride * (ptrdiff_t)width,
                  b->columns / width);
    column = b->columns - rest;
  }
  for (; column < b->columns; column += width) {
    matrix panel = block_of(*b, 0, column, b->rows, width);
    char *to = g->packed_b + column * b->rows * size;
    // Stale bytes in the padding would change no result, but as denormals they would be slow.
    for (size_t row = 0; row < b->rows && panel.columns < width; row++) {
      store_u8(to + row * SW_PANEL_BYTES, splat_u8(0));
      store_u8(to + row * SW_PANEL_BYTES + SW_VECTOR_BYTES, splat_u8(0));
    }
    pack_rows(to, dtype, width, &panel);
  }
}

// `c` has the kernels' dtype and dense rows, and is at most a block wide.
static void multiply_strip(const gemm *g, matrix c, matrix a, matrix b) {
  size_t size = (size_t)sw_item_size(c.dtype);
  size_t block_rows = PACKED_A_BYTES / BLOCK_DEPTH / (size == 8 ? 8 : 4);
  sw_gemm_block product;
  product.c_row_stride = c.row_stride * (ptrdiff_t)size;
  for (size_t k = 0; k < b.rows; k += product.depth) {
    matrix b_block = block_of(b, k, 0, BLOCK_DEPTH, b.columns);
    prepare_b(g, &product, &b_block);
    product.accumulates = k > 0;
    for (size_t row = 0; row < a.rows; row += product.rows) {
      matrix a_block = block_of(a, row, k, block_rows, BLOCK_DEPTH);
      prepare_a(g, &product, &a_block);
      product.c = c.data + (ptrdiff_t)row * product.c_row_stride;
      g->kernels->multiply(&product);
    }
  }
}

// The same for a `c` of any dtype and at most STAGED_ROWS rows, whose elements each round once.
static void multiply_staged(const gemm *g, matrix c, matrix a, matrix b, bool carries) {
  matrix staged = {g->sums, g->kernels->dtype, c.rows, c.columns, (ptrdiff_t)c.columns, 1};
  if (carries) {
    memset(g->totals, 0, c.rows * c.columns * sizeof *g->totals);
    for (size_t k = 0; k < b.rows; k += at_most(CARRY_DEPTH, b.rows - k)) {
      multiply_strip(g, staged, block_of(a, 0, k, a.rows, CARRY_DEPTH),
                     block_of(b, k, 0, CARRY_DEPTH, b.columns));
      g->kernels->carry(g->totals, g->sums, c.rows * c.columns);
    }
    staged.data = (char *)g->totals;
    staged.dtype = SW_FLOAT64;
  } else {
    multiply_strip(g, staged, a, b);
  }
  copy_matrices(&c, 0, &staged, 0, 1);
}

static void multiply_matrices(const gemm *g, matrix c, matrix a, matrix b) {
  bool carries = g->kernels->carry && b.rows > CARRY_DEPTH;
  bool is_staged = carries || sw_item_size(c.dtype) < 4;
  size_t rows = is_staged ? STAGED_ROWS : c.rows;
  size_t columns = sw_item_size(c.dtype) == 8 ? BLOCK_ROW_BYTES / 8 : BLOCK_ROW_BYTES / 4;
  for (size_t row = 0; row < c.rows; row += rows) {
    for (size_t column = 0; column < c.columns; column += columns) {
      matrix c_part = block_of(c, row, column, rows, columns);
      matrix a_part = block_of(a, row, 0, rows, a.columns);
      matrix b_part = block_of(b, 0, column, b.rows, columns);
      if (is_staged) {
        multiply_staged(g, c_part, a_part, b_part, carries);
      } else {
        multiply_strip(g, c_part, a_part, b_part);
      }
    }
  }
}

// The part of a tile that holds `depth` elements of each line, from `start`.
static sw_tile stretch_of(sw_tile tile, size_t start, size_t depth, sw_dtype dtype) {
  tile.data += (ptrdiff_t)start * (tile.lines_are_rows ? 1 : tile.row_stride) * sw_item_size(dtype);
  *(tile.lines_are_rows ? &tile.columns : &tile.rows) = depth;
  return tile;
}

// Writes the dot product of `vector` with each line of the current group.
static void dot_group(const gemm *g, sw_tiling *tiling, matrix vector) {
  sw_dtype dtype = g->kernels->dtype;
  size_t size = (size_t)sw_item_size(dtype);
  // Lines that are columns gain one product at a time, and rows several side by side.
  size_t carry_depth = tiling->lines_are_rows ? CARRY_DEPTH : BLOCK_DEPTH;
  bool carries = g->kernels->carry && vector.columns > carry_depth;
  memset(g->sums, 0, tiling->lines * size);
  if (carries) memset(g->totals, 0, tiling->lines * sizeof *g->totals);
  size_t uncarried = 0;
  do {
    matrix factors = block_of(vector, 0, (size_t)sw_tiling_position(tiling, 0), 1, tiling->length);
    sw_gemm_block product;
    prepare_a(g, &product, &factors);
    sw_tile tile = sw_tiling_read(tiling, SW_FROM);
    for (size_t k = 0; k < tiling->length; k += carry_depth) {
      size_t depth = at_most(carry_depth, tiling->length - k);
      sw_tile stretch = stretch_of(tile, k, depth, dtype);
      g->kernels->dot_lines(g->sums, &stretch, product.a + k * size);
      uncarried += depth;
      if (!carries || uncarried < carry_depth) continue;
      g->kernels->carry(g->totals, g->sums, tiling->lines);
      uncarried = 0;
    }
  } while (sw_tiling_next_tile(tiling));
  if (carries) {
    g->kernels->carry(g->totals, g->sums, tiling->lines);
    sw_tiling_write_lines(tiling, g->totals, SW_FLOAT64);
  } else {
    sw_tiling_write_lines(tiling, g->sums, dtype);
  }
}

// The one column of c = m times the one row of `vector`. Each element of m is used once, so it is
// read as a reduction reads it: in memory order, and not packed.
static void multiply_by_vector(const gemm *g, matrix c, matrix m, matrix vector) {
  _Static_assert((int)PACKED_A_BYTES >= (int)SW_TILE_BYTES,
                 "a tile's depth of the vector must fit");
  sw_workspace workspace = g->rest;
  sw_tiling tiling;
  sw_layout results = {2, 0, {(int64_t)m.rows, 1}, {c.row_stride, 1}};
  sw_layout lines = {2, 0, {(int64_t)m.rows, (int64_t)m.columns}, {m.row_stride, m.column_stride}};
  sw_tiling_start(&tiling, (sw_span){c.data, c.dtype, &results}, (sw_span){m.data, m.dtype, &lines},
                  (sw_tiling_request){1U << 1, g->kernels->dtype, SW_MAX_LINES, true}, &workspace);
  do {
    dot_group(g, &tiling, vector);
  } while (sw_tiling_next_group(&tiling));
}

static bool suits_dot_products(matrix m, size_t vectors) {
  if (vectors == 1) return (uint64_t)m.rows * m.columns > 32;
  return vectors <= FEW_VECTORS && m.rows > FEW_VECTORS && m.column_stride == 1 &&
         m.columns >= LONG_ROW;
}

// Each column of c = m times a row of `vectors`.
static void multiply_by_vectors(const gemm *g, matrix c, matrix m, matrix vectors) {
  size_t band =
      vectors.rows == 1 ? m.rows : BAND_BYTES / (size_t)sw_item_size(m.dtype) / m.columns + 1;
  for (size_t row = 0; row < m.rows; row += band) {
    for (size_t v = 0; v < vectors.rows; v++) {
      multiply_by_vector(g, block_of(c, row, v, band, 1), block_of(m, row, 0, band, m.columns),
                         block_of(vectors, v, 0, 1, m.columns));
    }
  }
}

static void multiply(const gemm *g, matrix c, matrix a, matrix b) {
  if (c.columns <= c.rows && suits_dot_products(a, c.columns)) {
    multiply_by_vectors(g, c, a, transposed(b));
  } else if (suits_dot_products(transposed(b), c.rows)) {
    multiply_by_vectors(g, transposed(c), transposed(b), a);
  } else {
    multiply_matrices(g, c, a, b);
  }
}

// Matrices that lie evenly one below another, and meet the same right operand, are one tall matrix.
// Makes `left` that, and returns how many it took in.
static size_t pile_up(matrix *left, const sw_layout *a, const sw_layout *b) {
  size_t piled = 1;
  for (int d = a->ndim - 3; d >= 0; d--) {
    if (a->shape[d] == 1) continue;
    bool is_even = left->rows == 1 || a->strides[d] == (int64_t)left->rows * left->row_stride;
    if (b->strides[d] != 0 || !is_even) break;
    if (left->rows == 1) left->row_stride = (ptrdiff_t)a->strides[d];
    left->rows *= (size_t)a->shape[d];
    piled *= (size_t)a->shape[d];
  }
  return piled;
}

// The address of the matrix at `batch`, counted row-major over the batch dims.
static char *matrix_at(sw_span span, size_t batch) {
  int64_t offset = 0;
  for (int d = span.layout->ndim - 3; batch > 0; d--) {
    size_t size = (size_t)span.layout->shape[d];
    offset += (int64_t)(batch % size) * span.layout->strides[d];
    batch /= size;
  }
  return span.data + offset * sw_item_size(span.dtype);
}

void sw_kernel_matmul(sw_span out, sw_span a, sw_span b, sw_workspace workspace) {
  size_t count = (size_t)sw_layout_numel(out.layout);
  if (count == 0) return;
  size_t size = (size_t)sw_item_size(out.dtype);
  matrix c = last_two_dims(out);
  matrix left = last_two_dims(a);
  matrix right = last_two_dims(b);
  if (left.columns == 0) {
    memset(out.data, 0, count * size);
    return;
  }
  gemm g = gemm_for(out.dtype, workspace);
  size_t piled = pile_up(&left, a.layout, b.layout);
  c.rows = left.rows;
  c.row_stride = (ptrdiff_t)c.columns;
  for (size_t batch = 0, done = 0; done < count; batch += piled, done += c.rows * c.columns) {
    c.data = out.data + done * size;
    left.data = matrix_at(a, batch);
    right.data = matrix_at(b, batch);
    multiply(&g, c, left, right);
  }
}
