#include "kernels/fold.h"

// Partials are carried into the totals once they have taken this many elements.
enum { CARRY_AFTER = 32 };

void sw_fold_begin(sw_accumulators *accumulators, const sw_fold *fold, size_t lines) {
  accumulators->fold = fold;
  accumulators->lines = lines;
  accumulators->uncarried = 0;
  fold->fill_with_identity(&accumulators->partials, lines);
  // A carry works on whole vectors of partials.
  for (size_t i = 0; fold->carry && i < lines; i += 4) {
    store_u64(accumulators->totals.u64 + i, splat_u64(0));
    store_u64(accumulators->totals.u64 + i + 2, splat_u64(0));
  }
}

static void make_room(sw_accumulators *accumulators, size_t elements) {
  if (accumulators->uncarried >= CARRY_AFTER) {
    if (accumulators->fold->carry) accumulators->fold->carry(accumulators);
    accumulators->uncarried = 0;
  }
  accumulators->uncarried += elements;
}

void sw_fold_tile(sw_accumulators *accumulators, const sw_tile *tile) {
  const sw_fold *fold = accumulators->fold;
  if (tile->lines_are_rows) {
    make_room(accumulators, tile->columns);
    fold->fold_rows(&accumulators->partials, tile);
    return;
  }
  sw_tile band = *tile;
  for (size_t row = 0; row < tile->rows; row += band.rows) {
    band.data = tile->data + (ptrdiff_t)row * tile->row_stride * sw_item_size(fold->tile_dtype);
    band.rows = tile->rows - row < CARRY_AFTER ? tile->rows - row : CARRY_AFTER;
    make_room(accumulators, band.rows);
    fold->fold_columns(&accumulators->partials, &band);
  }
}

sw_line_values *sw_fold_end(sw_accumulators *accumulators) {
  if (!accumulators->fold->carry) return &accumulators->partials;
  accumulators->fold->carry(accumulators);
  return &accumulators->totals;
}

sw_line_values *sw_fold_group(sw_accumulators *accumulators, const sw_fold *fold,
                              sw_tiling *tiling) {
  sw_fold_begin(accumulators, fold, tiling->lines);
  do {
    sw_tile tile = sw_tiling_read(tiling, SW_FROM);
    sw_fold_tile(accumulators, &tile);
  } while (sw_tiling_next_tile(tiling));
  return sw_fold_end(accumulators);
}
