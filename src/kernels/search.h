// Binary search, for many values in one sorted line.
#ifndef SW_KERNELS_SEARCH_H
#define SW_KERNELS_SEARCH_H

#include "engine/workspace.h"
#include "kernels/sort_keys.h"

// A dense run of elements.
typedef struct {
  const char *data;
  sw_dtype dtype;
  size_t length;
} sw_search_line;

// For each value, how many elements of `sorted` are less than it; with `right`, less or equal.
void sw_kernel_search(int64_t *places, sw_search_line sorted, sw_search_line values,
                      sw_key_order order, bool right, sw_workspace workspace);

#endif
