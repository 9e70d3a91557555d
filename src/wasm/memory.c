// The wasm memory: its growth, its limit, and blocks for the glue.
#include "base/heap.h"
#include "wasm/allocator.h"
#include "wasm/boundary.h"

enum { PAGE = 1 << 16, MOST_PAGES = 1 << 16, LARGEST_SPARE_PAGES = 1024, HEADROOM = 1 << 18 };

// Growth detaches every typed array over the memory, so the glue makes new ones.
void SW_IMPORT(memory_grew)(void);

static uint64_t page_limit = MOST_PAGES;
int sw_memory_locks;

static bool grow_to(uint64_t bytes) {
  uint64_t pages = (bytes + PAGE - 1) / PAGE;
  uint64_t now = __builtin_wasm_memory_size(0);
  if (sw_memory_locks > 0 || pages > page_limit) return false;
  // Growing is slow, so take some spare pages.
  uint64_t generous = pages + (now / 2 < LARGEST_SPARE_PAGES ? now / 2 : LARGEST_SPARE_PAGES);
  if (generous > page_limit) generous = page_limit;
  // A rehearsal: if this call is to overflow the stack, it must do so before the arrays detach.
  host_memory_grew();
  if (pages > now && __builtin_wasm_memory_grow(0, generous - now) == SIZE_MAX &&
      __builtin_wasm_memory_grow(0, pages - now) == SIZE_MAX) {
    return false;
  }
  host_memory_grew();
  sw_allocator_extend((uint64_t)__builtin_wasm_memory_size(0) * PAGE);
  return true;
}

void *sw_system_alloc(size_t size) {
  void *block = sw_allocator_take(size);
  if (block) return block;
  // A spare block may be all that separates two free ranges.
  sw_pools_drain();
  block = sw_allocator_take(size);
  if (block || !grow_to(sw_allocator_memory_needed(size))) return block;
  return sw_allocator_take(size);
}

void sw_system_free(void *block) { sw_allocator_give(block); }

double SW_EXPORT(heap_in_use)(void) { return sw_allocator_in_use(); }
double SW_EXPORT(heap_limit)(void) { return (double)page_limit * PAGE; }

void SW_EXPORT(set_memory_limit)(double bytes) {
  page_limit = bytes < (double)MOST_PAGES * PAGE ? (uint64_t)(bytes / PAGE) : MOST_PAGES;
  sw_set_memory_limit(bytes < 0x1p62 ? (int64_t)bytes : INT64_MAX);
}

// While it is locked, the memory cannot grow. Some room is made first, for small ops.
void SW_EXPORT(lock_memory)(void) {
  void *room = sw_system_alloc(HEADROOM);
  if (room) sw_system_free(room);
  sw_memory_locks++;
}

void SW_EXPORT(unlock_memory)(void) { sw_memory_locks--; }

void SW_EXPORT(count_memory)(void) {
  sw_memory_usage usage = sw_memory();
  const int64_t counts[] = {usage.tensors, usage.storages, usage.bytes, usage.peak_bytes};
  for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
    sw_scratch.ints[i] = (double)counts[i];
}

void SW_EXPORT(reset_peak_bytes)(void) { sw_reset_peak_bytes(); }

uintptr_t SW_EXPORT(take_block)(double size) {
  void *block = sw_heap_alloc((uint64_t)(size < 0x1p53 ? size : 0x1p53));
  return sw_answer(block ? SW_OK : SW_ERR_OUT_OF_MEMORY, block);
}

void SW_EXPORT(free_block)(void *block) { sw_heap_free(block); }

// For tests.
double SW_EXPORT(live_blocks)(void) { return (double)sw_heap_live_blocks(); }
int SW_EXPORT(fail_nth_allocation)(int nth) { return sw_heap_fail_nth(nth); }
