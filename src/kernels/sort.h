// Finds where the first elements of a line stand, once it is in order. Ties keep their order.
#ifndef SW_KERNELS_SORT_H
#define SW_KERNELS_SORT_H

#include "engine/workspace.h"
#include "kernels/sort_keys.h"

typedef struct {
  sw_dtype dtype;
  sw_key_order order;
  size_t length;  // of a line: at least `wanted`, and at most UINT32_MAX
  size_t wanted;  // at least 1
} sw_sort_job;

// The size of the `room` that a job needs. It grows with the line, so it is not in the workspace.
uint64_t sw_sort_room(const sw_sort_job *job);

// Writes `wanted` positions for a dense line.
void sw_kernel_sort(int64_t *positions, const char *line, const sw_sort_job *job, void *room,
                    sw_workspace workspace);

#endif
