// A storage factory written in JavaScript. Its addresses are checked, so that a fault in it cannot
// reach the rest of the heap: each must lie in a block from malloc(), clear of every live storage.
#include "base/heap.h"
#include "base/range_set.h"
#include "wasm/boundary.h"

enum { ALIGNMENT = 16 };

// The address, or 0 if there is none.
double SW_IMPORT(factory_allocate)(double nbytes);
void SW_IMPORT(factory_release)(double address, double nbytes);
// Replaces the error of the op in progress with the latest one.
void SW_IMPORT(factory_refused)(void);

static sw_range_set blocks, storages;

uintptr_t SW_EXPORT(malloc)(double nbytes) {
  uint64_t size = nbytes < 1 ? 1 : (uint64_t)(nbytes < 0x1p53 ? nbytes : 0x1p53);
  char *allocation = sw_heap_alloc(size + ALIGNMENT);
  uint64_t start = ((uint64_t)(uintptr_t)allocation + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  if (allocation && sw_range_set_add(&blocks, (sw_range){start, start + size, allocation}))
    return (uintptr_t)start;
  sw_heap_free(allocation);
  return sw_failure(sw_blame("malloc", SW_ERR_OUT_OF_MEMORY));
}

static sw_status free_block(uint64_t start) {
  const sw_range *block = sw_range_set_find(&blocks, (sw_range){start, start + 1, NULL});
  if (!block || block->start != start) {
    return SW_FAIL(SW_ERR_ARGUMENT, "{} is not a live block; free each result of malloc() once",
                   start);
  }
  if (sw_range_set_find(&storages, *block)) {
    return SW_FAIL(SW_ERR_ARGUMENT,
                   "a live storage lies in the block at {}; dispose of its tensors first", start);
  }
  sw_heap_free(block->data);
  sw_range_set_remove(&blocks, start);
  return SW_OK;
}

uintptr_t SW_EXPORT(free)(double address) {
  return sw_answer(sw_blame("free", free_block((uint64_t)address)), NULL);
}

static void *allocate(void *context, size_t nbytes) {
  (void)context;
  uint64_t start = (uint64_t)host_factory_allocate((double)nbytes);
  if (start == 0) return NULL;
  sw_range wanted = {start, start + nbytes, NULL};
  const sw_range *block = sw_range_set_find(&blocks, wanted);
  bool inside = block && block->start <= start && wanted.end <= block->end;
  if (!inside || sw_range_set_find(&storages, wanted)) {
    sw_failure(
        sw_blame("the storage factory",
                 SW_FAIL(SW_ERR_ARGUMENT, "{} bytes at address {} {}", nbytes, start,
                         inside ? "overlap a live storage; hand out each byte only once"
                                : "do not lie in one block from malloc(); hand out only those")));
    host_factory_refused();
    return NULL;
  }
  if (sw_range_set_add(&storages, wanted))
    return (char *)block->data + (start - (uintptr_t)block->data);
  host_factory_release((double)start, (double)nbytes);
  return NULL;
}

static void release(void *context, void *pointer, size_t nbytes) {
  (void)context;
  sw_range_set_remove(&storages, (uintptr_t)pointer);
  host_factory_release((double)(uintptr_t)pointer, (double)nbytes);
}

uintptr_t SW_EXPORT(register_factory)(sw_device device) {
  return sw_answer(
      sw_register_storage_factory(device, (sw_storage_factory){allocate, release, NULL}), NULL);
}
