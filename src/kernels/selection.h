// Kernels for indexing by tensors. They move elements by tables of offsets, and never fail.
#ifndef SW_KERNELS_SELECTION_H
#define SW_KERNELS_SELECTION_H

#include "engine/span.h"

// Distances in bytes.
typedef struct {
  ptrdiff_t *items;
  size_t count;
} sw_offsets;

// Elements of a tensor in the order of a row-major result. Each combination of an outer offset, a
// pick and a run offset adds up to the start of `run_bytes` dense bytes. For x[:, indices, ::2],
// `outer` goes through dim 0, `picks` through the indices, and `runs` through dim 2.
typedef struct {
  sw_offsets outer, picks, runs;
  size_t run_bytes;
} sw_selection;

// Values for the elements of a selection, in order. If `repeats`, one run serves them all.
typedef struct {
  const char *data;
  bool repeats;
} sw_values;

// Adds `step` times each index to its offset, where a negative index first gains `from_end`. It
// takes whole vectors of indices for as long as they are below `length` and fit 32 bits, and
// returns how many it took.
size_t sw_add_short_indices(ptrdiff_t *offsets, const int64_t *indices, size_t count,
                            uint64_t length, uint64_t from_end, size_t step);

void sw_kernel_gather(char *out, const char *base, const sw_selection *selection);
// Of picks that are equal, the last wins.
void sw_kernel_scatter(char *base, const sw_selection *selection, sw_values values);

// The dtype in which sw_kernel_scatter_add takes the values for elements of `dtype`.
static inline sw_dtype sw_addend_dtype(sw_dtype dtype) {
  return sw_is_inexact(dtype) ? sw_compute_dtype(dtype) : SW_INT64;
}

// The working memory that it needs, if the picks have at most `distinct` different values.
uint64_t sw_scatter_add_bytes(const sw_selection *selection, sw_dtype dtype, size_t distinct);
// All that meets in one element adds up in 64 bits, and is rounded once.
void sw_kernel_scatter_add(char *base, sw_dtype dtype, const sw_selection *selection,
                           sw_values values, size_t distinct, char *memory);
// The same for a row-major `out` of a real dtype that has no more elements than there are picks,
// each of one element. `distinct` is then its count.
void sw_kernel_scatter_add_densely(sw_span out, const char *base, const sw_selection *selection,
                                   sw_values values, char *memory);

#endif
