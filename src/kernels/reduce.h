// Reductions over any dims of any layout. They never allocate or fail.
//
// A reduction is a fold, which brings its identity (see fold.h), and a finish.
#ifndef SW_KERNELS_REDUCE_H
#define SW_KERNELS_REDUCE_H

#include "kernels/fold.h"

// A group of lines that has been folded. A finish changes `values`, or points it at `spare`. It may
// go through the group's tiles again, unless the lines are empty.
typedef struct {
  sw_line_values *values;  // one for each line
  sw_dtype dtype;          // of the values; they are then cast to the result's
  size_t lines;
  int64_t line_length;
  sw_line_values *spare;
  sw_accumulators *accumulators;  // which hold the folded values
  sw_tiling *tiling;
} sw_folded_group;

typedef struct sw_reduction {
  // The fold for elements of a dtype, or NULL if the reduction does not take that dtype.
  const sw_fold *(*fold_for)(sw_dtype input);
  // Optional. Turns the folded values into the results.
  void (*finish)(sw_folded_group *group);
  sw_dtype (*result_dtype)(sw_dtype input);
  bool needs_elements;   // it has no result for an empty line
  bool needs_positions;  // its finish calls sw_tiling_position
} sw_reduction;

// sums.c. Bool and integers total in 64 bits. A mean takes floats and complex, and is NaN over no
// element. A product takes no complex.
extern const sw_reduction sw_reduction_sum, sw_reduction_mean, sw_reduction_prod;

// extremes.c. NaN wins, and complex is not taken. An index is that of the first NaN, or else of
// the first tie, counted row-major over the reduced dims.
extern const sw_reduction sw_reduction_amax, sw_reduction_amin;
extern const sw_reduction sw_reduction_argmax, sw_reduction_argmin;
extern const sw_reduction sw_reduction_any, sw_reduction_all;

// `out` is row-major, with the shape of `in` except for size 1 on each of `dims`.
void sw_kernel_reduce(const sw_reduction *reduction, sw_span out, sw_span in, sw_dim_set dims,
                      sw_workspace workspace);

#endif
