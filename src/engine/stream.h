// The innermost level of a map: feeds one run of every operand through a kernel, casting and
// repeating elements in blocks that stay in the first-level cache.
#ifndef SW_ENGINE_STREAM_H
#define SW_ENGINE_STREAM_H

#include "engine/loop_nest.h"
#include "engine/map.h"

// The elements in one block, and the bytes that an operand needs for it.
enum { SW_STREAM_LENGTH = 512, SW_STREAM_BYTES = SW_STREAM_LENGTH * SW_MAX_ITEM_SIZE };

// The most elements in one call of a kernel. A wasm engine starts a function as unoptimised code,
// and can switch to the optimised code only between calls.
enum { SW_LONGEST_CALL = 1 << 15 };

typedef struct {
  sw_dtype dtype, kernel_dtype;
  bool repeats;  // the run is one element over and over; otherwise it is dense

  char *block;  // SW_STREAM_BYTES of workspace

  // What the operand's block holds already, to spare a scalar from being spread for every run.
  const char *spread_element;
  size_t spread_count;
} sw_stream_operand;

typedef struct {
  sw_map_kernel kernel;  // NULL to cast operand 1 into operand 0
  const void *context;
  int count;
  sw_stream_operand operands[SW_MAX_OPERANDS];  // the output first
} sw_stream;

// Feeds `run_count` runs of `length` elements. Those of operand k lie `strides[k]` bytes apart.
void sw_stream_run(sw_stream *stream, char *const *first_runs, size_t length, size_t run_count,
                   const int64_t *strides);

#endif
