#include "ops/accumulate.h"

#include "kernels/elementwise.h"
#include "layout/overlap.h"

enum { SEARCH_BUDGET = 256 };

static int shortest_dim(const sw_layout *layout, sw_dim_set among) {
  int shortest = -1;
  for (int d = 0; d < layout->ndim; d++) {
    if (layout->shape[d] == 1 || !(among >> d & 1)) continue;
    if (shortest < 0 || layout->shape[d] < layout->shape[shortest]) shortest = d;
  }
  return shortest;
}

// Moves dims from `inner` into the loop `outer` until no indices meet in what is left.
static void peel(sw_layout *inner, sw_layout *outer) {
  sw_dim_set repeating = 0;
  for (int d = 0; d < inner->ndim; d++) {
    outer->shape[d] = 1;
    repeating |= (sw_dim_set)(inner->strides[d] == 0) << d;
  }
  while (sw_search_self_overlap(inner, SEARCH_BUDGET) != SW_DISJOINT) {
    int dim = shortest_dim(inner, sw_layout_is_expanded(inner) ? repeating : ~0U);
    outer->shape[dim] = inner->shape[dim];
    inner->shape[dim] = 1;
  }
}

void sw_accumulate(sw_span total, sw_span part) {
  if (sw_layout_numel(total.layout) == 0) return;
  sw_layout total_inner = *total.layout;
  sw_layout total_outer = *total.layout;
  peel(&total_inner, &total_outer);
  sw_layout part_inner = *part.layout;
  sw_layout part_outer = *part.layout;
  for (int d = 0; d < total_inner.ndim; d++) {
    part_inner.shape[d] = total_inner.shape[d];
    part_outer.shape[d] = total_outer.shape[d];
  }
  sw_dtype dtype = sw_compute_dtype(total.dtype);
  sw_cursor in_total = {0};
  sw_cursor in_part = {0};
  for (int64_t left = sw_layout_numel(&total_outer); left > 0; left--) {
    char *sum = total.data + in_total.position * sw_item_size(total.dtype);
    char *term = part.data + in_part.position * sw_item_size(part.dtype);
    sw_map_operand in[] = {{{sum, total.dtype, &total_inner}, dtype},
                           {{term, part.dtype, &part_inner}, dtype}};
    sw_engine_map(sw_kernels_add[dtype], &in[0], in, 2);
    sw_cursor_advance(&in_total, &total_outer);
    sw_cursor_advance(&in_part, &part_outer);
  }
}
