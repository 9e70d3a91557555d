// A block of searches goes in step. Their loads then overlap, and their keys are made together.
#include "kernels/search.h"

#include "engine/simd.h"

typedef struct {
  uint64_t wanted[SW_KEY_BLOCK], found[SW_KEY_BLOCK];
  uint64_t probes[SW_KEY_BLOCK];  // elements of the sorted line, packed
} search_block;

SW_TEMPLATE void pick(char *to, const char *from, const int64_t *places, size_t count,
                      size_t width) {
  for (size_t i = 0; i < count; i++)
    memcpy(to + i * width, from + (size_t)places[i] * width, width);
}

// Copies the element that lies `ahead` of each place.
static void probe(void *probes, sw_search_line sorted, size_t ahead, const int64_t *places,
                  size_t count) {
  size_t width = (size_t)sw_item_size(sorted.dtype);
  const char *from = sorted.data + ahead * width;
  switch (width) {
    case 1: pick(probes, from, places, count, 1); break;
    case 2: pick(probes, from, places, count, 2); break;
    case 4: pick(probes, from, places, count, 4); break;
    default: pick(probes, from, places, count, 8); break;
  }
}

void sw_kernel_search(int64_t *places, sw_search_line sorted, sw_search_line values,
                      sw_key_order order, bool right, sw_workspace workspace) {
  search_block *block = sw_workspace_take(&workspace, sizeof *block);
  for (size_t first = 0; first < values.length; first += SW_KEY_BLOCK) {
    size_t count = values.length - first < SW_KEY_BLOCK ? values.length - first : SW_KEY_BLOCK;
    const char *sought = values.data + first * (size_t)sw_item_size(values.dtype);
    sw_make_keys(block->wanted, sought, values.dtype, count, order);
    int64_t *place = memset(places + first, 0, count * sizeof *places);
    // Each answer lies between its `place` and `left` beyond that.
    for (size_t left = sorted.length; left > 0; left /= 2) {
      size_t step = left - left / 2;
      probe(block->probes, sorted, step - 1, place, count);
      sw_make_keys(block->found, block->probes, sorted.dtype, count, order);
      for (size_t i = 0; i < count; i++) {
        bool beyond =
            right ? block->found[i] <= block->wanted[i] : block->found[i] < block->wanted[i];
        place[i] += (int64_t)(beyond * step);
      }
    }
  }
}
