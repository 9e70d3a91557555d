#include "base/heap.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

// Far enough below SIZE_MAX that malloc's own rounding cannot wrap.
#define LARGEST_BLOCK (SIZE_MAX - 0x20000)

static int64_t live_blocks;
static int until_failure;

// On wasm32, malloc never asks for 2 GiB or more at once, but does serve such a block from free
// space. Two halves, taken and given back, leave that space.
__attribute__((weak)) void *sw_system_alloc(size_t size) {
  void *block = malloc(size);
  if (block || size < SIZE_MAX / 4 || sizeof size > 4) return block;
  void *volatile first = malloc(size / 2 + 0x4000);
  void *volatile second = first ? malloc(size / 2 + 0x4000) : NULL;
  free(second);
  free(first);
  return malloc(size);
}

__attribute__((weak)) void sw_system_free(void *block) { free(block); }

void *sw_heap_alloc(uint64_t size) {
  bool refused = size > LARGEST_BLOCK || (until_failure > 0 && --until_failure == 0);
  void *block = refused ? NULL : sw_system_alloc(size > 0 ? (size_t)size : 1);
  if (block) {
    live_blocks++;
    return block;
  }
  sw_error_describe(SW_FORMAT(
      "the heap has no room for {} more bytes; free tensors with scope() or dispose()", size));
  return NULL;
}

void *sw_heap_alloc_zeroed(uint64_t size) {
  void *block = sw_heap_alloc(size);
  return block ? memset(block, 0, (size_t)size) : NULL;
}

void sw_heap_free(void *block) {
  if (!block) return;
  live_blocks--;
  sw_system_free(block);
}

// Native builds keep none, so that sanitizers and leak checkers see every block.
#ifdef __wasm__
enum { MOST_SPARE_BLOCKS = 256 };
#else
enum { MOST_SPARE_BLOCKS = 0 };
#endif

static sw_pool *pools;  // all that have ever had a spare block

void *sw_pool_take(sw_pool *pool) {
  void **block = pool->spare;
  if (!block || until_failure > 0) return sw_heap_alloc(pool->size);
  pool->spare = *block;
  pool->spare_count--;
  live_blocks++;
  return block;
}

void sw_pool_give(sw_pool *pool, void *block) {
  if (pool->spare_count >= MOST_SPARE_BLOCKS) {
    sw_heap_free(block);
    return;
  }
  if (!pool->listed) {
    pool->listed = true;
    pool->next = pools;
    pools = pool;
  }
  *(void **)block = pool->spare;
  pool->spare = block;
  pool->spare_count++;
  live_blocks--;
}

void sw_pools_drain(void) {
  for (sw_pool *pool = pools; pool; pool = pool->next) {
    while (pool->spare) {
      void **block = pool->spare;
      pool->spare = *block;
      pool->spare_count--;
      sw_system_free(block);
    }
  }
}

void *sw_list_push(sw_list *list, size_t item_size) {
  if (list->count == list->capacity) {
    int capacity = list->capacity * 2 + 8;
    void *items = sw_heap_alloc((uint64_t)capacity * item_size);
    if (!items) return NULL;
    if (list->count > 0) memcpy(items, list->items, (size_t)list->count * item_size);
    sw_heap_free(list->items);
    list->items = items;
    list->capacity = capacity;
  }
  return memset((char *)list->items + (size_t)list->count++ * item_size, 0, item_size);
}

int64_t sw_heap_live_blocks(void) { return live_blocks; }

int sw_heap_fail_nth(int nth) {
  int left = until_failure;
  until_failure = nth;
  return left;
}
