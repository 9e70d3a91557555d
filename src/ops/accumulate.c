#include "ops/accumulate.h"

#include "engine/loop_nest.h"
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
  sw_span outer[] = {{NULL, total.dtype, &total_outer}, {NULL, part.dtype, &part_outer}};
  sw_loop_nest nest;
  sw_loop run = sw_nest_of_runs(&nest, outer, 2);
  sw_walk walk;
  sw_walk_start(&walk, &nest);
  do {
    for (int64_t i = 0; i < run.size; i++) {
      char *sum = total.data + walk.offsets[0] + i * run.strides[0];
      char *term = part.data + walk.offsets[1] + i * run.strides[1];
      sw_map_operand in[] = {{{sum, total.dtype, &total_inner}, dtype},
                             {{term, part.dtype, &part_inner}, dtype}};
      sw_engine_map(sw_kernels_add[dtype], NULL, &in[0], in, 2);
    }
  } while (sw_walk_advance(&walk, &nest));
}
