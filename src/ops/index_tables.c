#include "ops/index_tables.h"

#include <string.h>

#include "base/error.h"
#include "base/heap.h"
#include "engine/cast.h"
#include "engine/copy.h"
#include "engine/loop_nest.h"

// Indices are widened to int64 this many at a time.
enum { CHUNK = 512 };

// The inner dims without those at the end that are dense. Returns how many elements those have.
static int64_t split_off_run(const sw_layout *inner, sw_layout *runs) {
  int64_t length = 1;
  for (*runs = *inner; runs->ndim > 0; length *= runs->shape[--runs->ndim]) {
    int last = runs->ndim - 1;
    if (runs->shape[last] != 1 && runs->strides[last] != length) break;
  }
  return length;
}

sw_status sw_measure_selection(const sw_index_plan *plan, sw_dtype dtype, sw_selection *selection,
                               uint64_t *bytes) {
  sw_layout runs;
  int64_t run_length = split_off_run(&plan->inner, &runs);
  bool empty = sw_layout_numel(&plan->selected) == 0;
  int64_t counts[] = {empty ? 0 : sw_layout_numel(&plan->outer), sw_layout_numel(&plan->picks),
                      empty ? 0 : sw_layout_numel(&runs)};
  // Walking a mask writes one offset too many.
  int64_t entries = 1;
  for (int i = 0; i < 3; i++) entries += sw_saturate(counts[i]);
  if (entries > INT32_MAX || sw_layout_numel(&plan->selected) > SW_MAX_EXTENT) {
    return SW_FAIL(SW_ERR_OUT_OF_MEMORY, "there is no room to select shape {}; take it in pieces",
                   sw_shape_of(&plan->selected));
  }
  *selection = (sw_selection){{NULL, (size_t)counts[0]},
                              {NULL, (size_t)counts[1]},
                              {NULL, (size_t)counts[2]},
                              empty ? 0 : (size_t)run_length * sw_item_size(dtype)};
  *bytes = (uint64_t)entries * sizeof(ptrdiff_t);
  return SW_OK;
}

// The offset of each index of `layout`, in row-major order.
static void fill_offsets(sw_offsets table, const sw_layout *layout, int size) {
  if (table.count == 0) return;
  ptrdiff_t *items = table.items;
  items[0] = 0;
  size_t done = 1;
  for (int d = layout->ndim - 1; d >= 0; done *= (size_t)layout->shape[d--]) {
    size_t end = done * (size_t)layout->shape[d];
    int64_t step = sw_wrapping_product(layout->strides[d], size);
    // Doubling what is done leaves no addition waiting for the one before.
    for (size_t filled = done; filled < end; filled *= 2) {
      size_t count = filled < end - filled ? filled : end - filled;
      if (step == 0) memcpy(items + filled, items, count * sizeof *items);
      for (size_t i = 0; step != 0 && i < count; i++) {
        items[filled + i] = (ptrdiff_t)((size_t)items[i] + (size_t)step);
      }
      step = sw_wrapping_product(step, 2);
    }
  }
}

static sw_status refuse_index(const sw_index_term *term, const int64_t *indices, size_t count) {
  for (size_t i = 0; i < count; i++) {
    bool past_int64 = term->indices.dtype == SW_UINT64 && indices[i] < 0;
    int64_t wrapped;
    SW_TRY(sw_wrap_index(past_int64 ? INT64_MAX : indices[i], term->dims.shape[0], term->first_dim,
                         &wrapped));
  }
  return SW_OK;
}

// `dense` holds an index for each pick.
static sw_status add_dense_indices(const sw_index_term *term, const char *dense, int size,
                                   sw_offsets picks) {
  sw_dtype dtype = term->indices.dtype;
  uint64_t length = (uint64_t)term->dims.shape[0];
  uint64_t from_end = dtype == SW_UINT64 ? 0 : length;
  size_t step = (size_t)sw_wrapping_product(term->dims.strides[0], size);
  for (size_t done = 0; done < picks.count; done += CHUNK) {
    size_t count = picks.count - done < CHUNK ? picks.count - done : CHUNK;
    int64_t widened[CHUNK];
    const int64_t *indices = (const int64_t *)(dense + done * sw_item_size(dtype));
    if (dtype != SW_INT64) {
      sw_engine_cast(widened, SW_INT64, indices, dtype, count);
      indices = widened;
    }
    ptrdiff_t *offsets = picks.items + done;
    size_t i = sw_add_short_indices(offsets, indices, count, length, from_end, step);
    for (; i < count; i++) {
      uint64_t index = (uint64_t)indices[i];
      if (index >= length && (index += from_end) >= length)
        return refuse_index(term, indices, count);
      offsets[i] = (ptrdiff_t)((size_t)offsets[i] + (size_t)index * step);
    }
  }
  return SW_OK;
}

static sw_status add_indices(const sw_index_term *term, const sw_layout *shape, int size,
                             sw_offsets picks) {
  sw_layout broadcast;
  sw_layout_broadcast(&term->indices.layout, sw_shape_of(shape), &broadcast);
  sw_span indices = sw_array_span_at(&term->indices, &broadcast);
  if (sw_layout_is_contiguous(&broadcast))
    return add_dense_indices(term, indices.data, size, picks);
  char *dense = sw_heap_alloc((uint64_t)picks.count * sw_item_size(indices.dtype));
  if (!dense) return SW_ERR_OUT_OF_MEMORY;
  sw_layout row_major = broadcast;
  sw_layout_make_row_major(&row_major);
  sw_engine_copy((sw_span){dense, indices.dtype, &row_major}, indices);
  sw_status status = add_dense_indices(term, dense, size, picks);
  sw_heap_free(dense);
  return status;
}

// Writes the offset of each element at which the mask holds, and may write one more.
static void walk_mask(const sw_index_term *term, sw_dtype dtype, ptrdiff_t *out) {
  sw_span spans[] = {{NULL, dtype, &term->dims}, sw_array_span(&term->indices)};
  sw_loop_nest nest;
  sw_loop run = sw_nest_of_runs(&nest, spans, 2);
  size_t step = (size_t)run.strides[0];
  ptrdiff_t flag_step = (ptrdiff_t)run.strides[1];
  sw_walk walk;
  sw_walk_start(&walk, &nest);
  do {
    const char *flags = spans[1].data + walk.offsets[1];
    size_t offset = (size_t)walk.offsets[0];
    // Writing always, and advancing only where it holds, takes no branch that could be
    // mispredicted.
    for (int64_t i = 0; i < run.size; i++, offset += step) {
      *out = (ptrdiff_t)offset;
      out += flags[(ptrdiff_t)i * flag_step] != 0;
    }
  } while (sw_walk_advance(&walk, &nest));
}

// A mask is a vector of offsets, which broadcasts along the last dim of the picks.
static sw_status add_mask(const sw_index_term *term, sw_dtype dtype, sw_offsets picks) {
  size_t count = (size_t)term->count;
  ptrdiff_t *offsets = sw_heap_alloc(((uint64_t)count + 1) * sizeof *offsets);
  if (!offsets) return SW_ERR_OUT_OF_MEMORY;
  walk_mask(term, dtype, offsets);
  for (ptrdiff_t *row = picks.items; row < picks.items + picks.count; row += count) {
    for (size_t i = 0; i < count; i++) row[i] = (ptrdiff_t)((size_t)row[i] + (size_t)offsets[i]);
  }
  sw_heap_free(offsets);
  return SW_OK;
}

sw_status sw_fill_selection(const sw_index_plan *plan, sw_dtype dtype, sw_selection *selection,
                            ptrdiff_t *memory) {
  int size = sw_item_size(dtype);
  sw_layout runs;
  split_off_run(&plan->inner, &runs);
  selection->outer.items = memory;
  selection->runs.items = memory + selection->outer.count;
  selection->picks.items = selection->runs.items + selection->runs.count;
  fill_offsets(selection->outer, &plan->outer, size);
  fill_offsets(selection->runs, &runs, size);
  if (selection->picks.count == 0) return SW_OK;
  if (plan->term_count == 1 && plan->terms[0].indices.dtype == SW_BOOL) {
    walk_mask(&plan->terms[0], dtype, selection->picks.items);
    return SW_OK;
  }
  fill_offsets(selection->picks, &plan->picks, size);
  for (const sw_index_term *term = plan->terms; term < plan->terms + plan->term_count; term++) {
    SW_TRY(term->indices.dtype == SW_BOOL
               ? add_mask(term, dtype, selection->picks)
               : add_indices(term, &plan->picks, size, selection->picks));
  }
  return SW_OK;
}
