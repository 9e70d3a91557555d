// Accumulators that fold each line of a group of blocks into one value.
#ifndef SW_KERNELS_FOLD_H
#define SW_KERNELS_FOLD_H

#include "kernels/lanes.h"
#include "kernels/tiling.h"

typedef enum { SW_FOLD_SUM, SW_FOLD_PRODUCT, SW_FOLD_MAX, SW_FOLD_MIN } sw_fold_op;

// One value per line.
typedef union {
  u8 u8[SW_MAX_LINES];
  i32 i32[SW_MAX_LINES];
  u32 u32[SW_MAX_LINES];
  i64 i64[SW_MAX_LINES];
  u64 u64[SW_MAX_LINES];
  f32 f32[SW_MAX_LINES];
  f64 f64[SW_MAX_LINES];
} sw_line_values;

typedef struct sw_folder sw_folder;

typedef struct {
  const sw_folder *folder;
  size_t lines;
  size_t uncarried_depth;
  sw_line_values partials;
  sw_line_values totals;  // sums move here, to a wider type, before partials lose bits
} sw_fold;

// The way to fold elements of `dtype`, which is not complex. NaN wins a max or min.
const sw_folder *sw_folder_for(sw_fold_op op, sw_dtype dtype);
// The dtype of the blocks that a folder takes, and that of its results.
sw_dtype sw_folder_block_dtype(const sw_folder *folder);
sw_dtype sw_folder_result_dtype(const sw_folder *folder);

void sw_fold_begin(sw_fold *fold, const sw_folder *folder, size_t lines);
void sw_fold_block(sw_fold *fold, const sw_block *block);
// The results, which lie inside `fold`.
sw_line_values *sw_fold_end(sw_fold *fold);

#endif
