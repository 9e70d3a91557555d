// Cuts a tensor of any layout into blocks that fit a fixed tile, following the order of its memory.
//
// A line is the elements that share their indices outside the folded dims: one reduces to a value,
// or is one softmax. A group is some lines, and a block is a stretch of each line of a group:
//
//   do {                                      // each group
//     do use(sw_tiling_read(&tiling, in));    // each block
//     while (sw_tiling_next_block(&tiling));
//   } while (sw_tiling_next_group(&tiling));
#ifndef SW_KERNELS_TILING_H
#define SW_KERNELS_TILING_H

#include "engine/span.h"

enum { SW_TILE_BYTES = 32768, SW_MAX_LINES = 1024 };

// A matrix of elements with dense rows. Lines are either its rows or its columns.
typedef struct {
  char *data;
  size_t rows, width;
  ptrdiff_t row_stride;  // in elements
  bool lines_are_rows;
} sw_block;

typedef struct {
  int64_t size;
  int64_t stride;
  int64_t target_stride;  // of the results, or of whatever else the client tracks along this dim
  int64_t start;          // of the current block
  int extent;             // of a whole block
  bool is_folded;
} sw_tiling_dim;

// The dims of one kind that a block spans, innermost first.
typedef struct {
  int count;
  const sw_tiling_dim *dims[SW_MAX_RANK + 1];
} sw_tiling_side;

typedef struct {
  sw_dtype dtype;  // of the blocks
  int ndim;
  sw_tiling_dim dims[SW_MAX_RANK + 1];  // innermost first; the spare is for complex parts
  sw_tiling_side kept;                  // in memory order
  sw_tiling_side folded;                // in order of target
  sw_tiling_side block;                 // both, as a dense block has them
  bool lines_are_rows;
  bool is_matrix;        // whether a block of the source is itself a matrix with dense rows
  ptrdiff_t row_stride;  // of that matrix
  bool has_whole_lines;  // whether a group is a single block
  // The current block:
  size_t lines, depth;
  int64_t offset, line_target, depth_target;
} sw_tiling;

// A tiling is made by begin, add_dim for each dim (none of size 0), then plan.
static inline void sw_tiling_begin(sw_tiling *tiling) { tiling->ndim = 0; }
void sw_tiling_add_dim(sw_tiling *tiling, int64_t size, int64_t stride, int64_t target_stride,
                       bool is_folded);
void sw_tiling_plan(sw_tiling *tiling, sw_dtype dtype, int max_lines);

// Each returns false on coming back round to the first.
bool sw_tiling_next_block(sw_tiling *tiling);
bool sw_tiling_next_group(sw_tiling *tiling);

// The one scratch tile, as a dense block of the current shape.
sw_block sw_tiling_scratch(const sw_tiling *tiling);
// The current block of `source`: where it lies if possible, else gathered into the scratch tile.
// Within a block, a line runs in order of rising target.
sw_block sw_tiling_read(const sw_tiling *tiling, sw_span source);
// Casts the scratch tile to the current block's targets in `out`.
void sw_tiling_write(const sw_tiling *tiling, sw_span out);
// Casts one value per line of the current group to the lines' targets in `out`.
void sw_tiling_write_lines(const sw_tiling *tiling, sw_span out, void *values, sw_dtype dtype);
// The part of the target that the folded dims give to `position` in a line of the current block.
int64_t sw_tiling_depth_target(const sw_tiling *tiling, size_t position);

#endif
