// The innermost level of a map: feeds one run of every operand through a kernel, casting and
// repeating elements in blocks that stay in the first-level cache.
#ifndef SW_ENGINE_STREAM_H
#define SW_ENGINE_STREAM_H

#include "engine/cast.h"
#include "engine/loop_nest.h"
#include "engine/map.h"
#include "engine/workspace.h"

typedef struct {
  sw_dtype dtype, kernel_dtype;
  bool repeats;  // the run is one element over and over; otherwise it is dense

  sw_cast_chain cast;  // between the two dtypes, on the way in or out
  char *block;         // for elements in the kernel's dtype

  // What the operand's block holds already, to spare a scalar from being spread for every run.
  const char *spread_element;
  size_t spread_count;
} sw_stream_operand;

typedef struct {
  sw_map_kernel kernel;  // NULL if the cast of operand 1 goes straight into operand 0
  const void *context;
  int count;
  sw_stream_operand operands[SW_MAX_OPERANDS];  // the output first
} sw_stream;

// Sets up operand `k` of a stream whose kernel is set, and takes its block from the workspace.
void sw_stream_add(sw_stream *stream, int k, const sw_map_operand *operand,
                   sw_workspace *workspace);

// Feeds `run_count` runs of `length` elements. Those of operand k lie `strides[k]` bytes apart.
void sw_stream_run(sw_stream *stream, char *const *first_runs, size_t length, size_t run_count,
                   const int64_t *strides);

#endif
