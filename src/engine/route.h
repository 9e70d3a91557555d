// A planned copy between two layouts of one dtype: the loops, the kernel and what it precomputed.
//
// The inner loops of the nest make up a patch of columns and rows, which one call of the kernel
// moves. Columns are neighbours in the destination. The outer loops go from patch to patch.
#ifndef SW_ENGINE_ROUTE_H
#define SW_ENGINE_ROUTE_H

#include "engine/loop_nest.h"
#include "engine/simd.h"

enum { SW_MAX_TILE_SIDE = 512, SW_MAX_SHUFFLE_LOADS = 4, SW_MAX_GROUP_BYTES = 64 };

// Where each column or row of a tile lies, in bytes from the tile's first element.
typedef struct {
  ptrdiff_t to[SW_MAX_TILE_SIDE];
  ptrdiff_t from[SW_MAX_TILE_SIDE];
  size_t count;
} sw_tile_side;

typedef struct {
  sw_tile_side columns, rows;
  bool dense_columns;  // the columns are one run of the destination
  ptrdiff_t reach;     // the highest of the columns' offsets in the source
  // Of a transpose:
  bool is_one_run;  // the rows are one run of the source, not a batch of short ones
  bool is_staged;   // where it has rows enough
  bool in_bands;    // or else in lines
  size_t strip;     // the columns that are finished before the next begin
} sw_tile;

// How to make one vector of the destination.
typedef struct {
  sw_vector picks[SW_MAX_SHUFFLE_LOADS];
  ptrdiff_t load_offsets[SW_MAX_SHUFFLE_LOADS];
  size_t store_offset;
} sw_recipe;

// A group is the bytes after which the pattern repeats, such as a pixel. One step makes whole
// groups: in one vector, whose spare bytes the next step overwrites, or in a few that overlap.
typedef struct {
  sw_recipe recipes[SW_MAX_GROUP_BYTES / SW_VECTOR_BYTES];
  ptrdiff_t byte_offsets[SW_MAX_GROUP_BYTES];  // where each byte of a step comes from
  ptrdiff_t group_stride;                      // in the source
  size_t group_bytes;
  size_t groups, vectors;  // in one step
  size_t margin;  // the groups that must follow a step, to keep its accesses inside the row
  size_t loads;   // for each vector
} sw_shuffle;

// A block of a thin or tiny transpose, and the long loop along which such blocks follow each other.
typedef struct {
  size_t columns, rows;
  ptrdiff_t column_stride;           // in the source
  ptrdiff_t row_stride;              // in the destination
  bool reads_excess, writes_excess;  // whether its vectors reach past its elements
  int long_loop;
  size_t step;                       // the indices of the long loop that a block takes
  ptrdiff_t to_stride, from_stride;  // of the long loop
} sw_blocks;

typedef struct {
  char *to;
  const char *from;
  const char *source_end;  // one past the highest byte of the whole source
  size_t columns, rows;
} sw_patch;

typedef struct sw_route sw_route;
typedef void sw_copy_kernel(const sw_route *route, const sw_patch *patch);

struct sw_route {
  sw_loop_nest nest;
  int64_t width;  // of an element: the item size times the dense tail
  const char *name;
  bool simd;
  sw_copy_kernel *kernel;
  int column_loops, row_loops;  // how many loops of the nest, from the innermost, each side has
  union {
    sw_tile tile;
    sw_shuffle shuffle;
    sw_blocks blocks;
    sw_vector scatter_picks;
  };
};

// Plans the copy that `route->nest`, already simplified, describes.
void sw_route_plan(sw_route *route, int item_size);
void sw_route_run(const sw_route *route, char *to, const char *from);

// ---- The kernels, for the planner ----

// The stride between the rows of a patch that has at most one row loop.
SW_TEMPLATE ptrdiff_t sw_row_stride(const sw_route *route, int operand) {
  return route->row_loops ? (ptrdiff_t)route->nest.loops[route->column_loops].strides[operand] : 0;
}

// Whether a vector loaded from `address`, or from before it, stays inside the source.
SW_TEMPLATE bool sw_can_overread(const sw_patch *patch, const char *address) {
  return patch->source_end - address >= SW_VECTOR_BYTES;
}

// rows.c: one column loop and at most one row loop.
sw_copy_kernel sw_copy_dense, sw_copy_rows, sw_copy_broadcast;

// channels.c: two column loops and at most one row loop.
sw_copy_kernel sw_copy_interleave, sw_copy_deinterleave;

// pattern.c: reversal, every other element, and three channels of four, along the innermost loop.
bool sw_has_pattern(const sw_loop *loop, int64_t width);
sw_copy_kernel sw_copy_pattern;

// shuffle.c. Tries to serve the `group_loops` innermost loops and the next one with whole vectors.
bool sw_shuffle_prepare(sw_route *route, int group_loops);
sw_copy_kernel sw_copy_shuffle;

// blocks.c. Tries to serve a nest whose two innermost loops are dense, first in the destination and
// then in the source, at a width of 1, 2 or 4.
bool sw_blocks_prepare(sw_route *route);
sw_copy_kernel sw_copy_blocks;

// scatter.c. Tries to serve an innermost loop that leaves short gaps in the destination.
bool sw_scatter_prepare(sw_route *route);
sw_copy_kernel sw_copy_scatter;

// tile.c. Fills the tables from the steps of the column and row loops.
void sw_tile_prepare(sw_route *route);
sw_copy_kernel sw_copy_tile;
// Moves the elements of a patch from a given row on, one at a time.
void sw_copy_tile_from(const sw_route *route, const sw_patch *patch, size_t first_row);

// transpose.c: a tile with dense columns, and rows that are runs of the source. It is prepared
// after the tile.
void sw_transpose_prepare(sw_route *route);
sw_copy_kernel sw_copy_transpose;

#endif
