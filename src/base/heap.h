// The one door to malloc, so that every allocation can be counted and made to fail.
#ifndef SW_BASE_HEAP_H
#define SW_BASE_HEAP_H

#include "stridewise.h"

// Returns NULL when there is no room, with the OUT_OF_MEMORY message already set.
void *sw_heap_alloc(uint64_t size);
void *sw_heap_alloc_zeroed(uint64_t size);
void sw_heap_free(void *block);

// What those two stand on: malloc() and free(), unless the program defines its own, as the wasm
// module does. `size` is not 0, and `block` not NULL.
void *sw_system_alloc(size_t size);
void sw_system_free(void *block);

// Blocks of one size, a few of which are kept when freed: malloc would be most of a small op.
// A pool is a static variable, with only `size` set at the start.
typedef struct sw_pool {
  size_t size;
  void *spare;
  int spare_count;
  bool listed;
  struct sw_pool *next;
} sw_pool;

// As sw_heap_alloc and sw_heap_free.
void *sw_pool_take(sw_pool *pool);
void sw_pool_give(sw_pool *pool, void *block);
// Frees the spare blocks of every pool.
void sw_pools_drain(void);

// A list that grows at its end. Zero-initialise it, and free `items` with sw_heap_free.
typedef struct {
  void *items;
  int count;
  int capacity;
} sw_list;

// Adds a zeroed item and returns it, or NULL as sw_heap_alloc does. Earlier items may move.
void *sw_list_push(sw_list *list, size_t item_size);

// For tests: blocks not yet freed, and a failure of the nth allocation from now (0 for none).
// The latter returns how many allocations the previous failure was still away.
int64_t sw_heap_live_blocks(void);
int sw_heap_fail_nth(int nth);

#endif
