// Hands a kernel the lines of a tensor of any layout, a cache-sized tile at a time.
//
// A line is the elements whose indices differ only along the chosen dims: it reduces to one value,
// or is one softmax. Lines are taken in groups, and a tile is a stretch of each line of a group.
// Both follow the order of the input's memory.
//
//   do {                                            // each group
//     do use(sw_tiling_read(&tiling, SW_FROM));     // each tile
//     while (sw_tiling_next_tile(&tiling));
//   } while (sw_tiling_next_group(&tiling));
#ifndef SW_KERNELS_TILING_H
#define SW_KERNELS_TILING_H

#include "engine/loop_nest.h"
#include "engine/workspace.h"

enum { SW_TILE_BYTES = 32768, SW_MAX_LINES = 1024 };

// A matrix of elements with dense rows. Lines are either its rows or its columns.
typedef struct {
  char *data;
  size_t rows, columns;
  ptrdiff_t row_stride;  // in elements
  bool lines_are_rows;
} sw_tile;

typedef struct {
  sw_dim_set dims;       // that a line runs along
  sw_dtype dtype;        // that tiles are cast to
  int max_lines;         // in a group; at most SW_MAX_LINES
  bool needs_positions;  // whether the kernel cares where in its line an element stands
} sw_tiling_request;

// Some of the loops that a tile spans, innermost first.
typedef struct {
  int count;
  uint8_t loops[SW_MAX_LOOPS];
} sw_loop_list;

typedef struct {
  // Of the current tile:
  size_t lines;
  size_t length;  // of the stretch of each line

  bool has_whole_lines;  // whether a group is a single tile
  sw_dtype dtype;

  // The rest is private.
  sw_span spans[2];  // SW_TO and SW_FROM
  sw_loop_nest nest;
  sw_walk walk;
  sw_loop_set along_lines;
  sw_loop_list across, along;  // the loops from line to line, and along a line
  bool lines_are_rows;
  char *buffer;
} sw_tiling;

// Stands at the first tile. `in` is not empty. `out` has its shape, or size 1 along the lines. If
// `out` is complex, the real and the imaginary parts make separate lines.
void sw_tiling_start(sw_tiling *tiling, sw_span out, sw_span in, sw_tiling_request request,
                     sw_workspace *workspace);

// Each returns false on coming back round to the first, so a group can be gone through again.
bool sw_tiling_next_tile(sw_tiling *tiling);
bool sw_tiling_next_group(sw_tiling *tiling);

// The one buffer, as a dense tile of the current shape.
sw_tile sw_tiling_buffer(const sw_tiling *tiling);

// The current tile of SW_FROM or SW_TO: where it lies if possible, else copied into the buffer.
sw_tile sw_tiling_read(const sw_tiling *tiling, int operand);

// Where to compute the current tile of the output: where it lies if possible, else the buffer.
// sw_tiling_write then sees that it arrives.
sw_tile sw_tiling_destination(const sw_tiling *tiling);
void sw_tiling_write(const sw_tiling *tiling, const sw_tile *tile);

// Casts one value per line of the current group into an output of size 1 along the lines.
void sw_tiling_write_lines(const sw_tiling *tiling, void *values, sw_dtype dtype);

// Where element `index` of the current stretch stands in its line, counted row-major over the
// line's dims. It rises with `index`.
int64_t sw_tiling_position(const sw_tiling *tiling, size_t index);

#endif
