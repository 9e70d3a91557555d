// Runs a kernel written for dense runs over operands of any layout and dtype.
#ifndef SW_ENGINE_MAP_H
#define SW_ENGINE_MAP_H

#include "engine/span.h"

enum { SW_MAP_MAX_INPUTS = 3 };

// Computes `count` results from dense runs. `out` may be exactly one of `in`. `context` is what the
// caller of the map passed: the kernel's parameters, or NULL if it has none.
typedef void (*sw_map_kernel)(void *out, const void *const *in, size_t count, const void *context);

// A span, and the dtype in which the kernel reads or writes its elements.
typedef struct {
  sw_span span;
  sw_dtype kernel_dtype;
} sw_map_operand;

// All operands have one shape; a broadcast dim has stride 0. Each input either shares no byte with
// `out` or is the very same elements at the same indices. It never allocates or fails.
// A NULL kernel casts the one input to the output; both then have their own dtype as kernel_dtype.
void sw_engine_map(sw_map_kernel kernel, const void *context, const sw_map_operand *out,
                   const sw_map_operand *in, int in_count);

// Whether a casting copy casts its elements before it rearranges them, so as to move fewer bytes.
bool sw_casts_first(sw_span destination, sw_span source);

#endif
