// A storage factory written in JavaScript. Its addresses are checked, so that a fault in it cannot
// reach the rest of the heap: each must lie in a block from malloc(), clear of every live storage.
#include <string.h>

#include "base/heap.h"
#include "wasm/boundary.h"

enum { ALIGNMENT = 16 };

// The address, or 0 if there is none.
double SW_IMPORT(factory_allocate)(double nbytes);
void SW_IMPORT(factory_release)(double address, double nbytes);
// Replaces the error of the op in progress with the latest one.
void SW_IMPORT(factory_refused)(void);

typedef struct {
  uint64_t start, end;
  char *allocation;  // of a block
} range;

// Both are sorted lists of ranges that do not overlap.
static sw_list blocks, storages;

static range *range_at(const sw_list *list, int index) { return (range *)list->items + index; }

// The index of the first range that ends after `address`.
static int first_after(const sw_list *list, uint64_t address) {
  int low = 0;
  for (int high = list->count; low < high;) {
    int middle = low + (high - low) / 2;
    if (range_at(list, middle)->end > address) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

static const range *overlapping(const sw_list *list, range wanted) {
  int index = first_after(list, wanted.start);
  return index < list->count && range_at(list, index)->start < wanted.end ? range_at(list, index)
                                                                          : NULL;
}

static bool insert(sw_list *list, range item) {
  int index = first_after(list, item.start);
  if (!sw_list_push(list, sizeof item)) return false;
  memmove(range_at(list, index + 1), range_at(list, index),
          (size_t)(list->count - 1 - index) * sizeof item);
  *range_at(list, index) = item;
  return true;
}

static void erase(sw_list *list, uint64_t start) {
  int index = first_after(list, start);
  memmove(range_at(list, index), range_at(list, index + 1),
          (size_t)(--list->count - index) * sizeof(range));
  if (list->count > 0) return;
  sw_heap_free(list->items);
  *list = (sw_list){0};
}

uintptr_t SW_EXPORT(malloc)(double nbytes) {
  uint64_t size = nbytes < 1 ? 1 : (uint64_t)(nbytes < 0x1p53 ? nbytes : 0x1p53);
  char *allocation = sw_heap_alloc(size + ALIGNMENT);
  uint64_t start = ((uint64_t)(uintptr_t)allocation + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  if (allocation && insert(&blocks, (range){start, start + size, allocation}))
    return (uintptr_t)start;
  sw_heap_free(allocation);
  return sw_failure(sw_blame("malloc", SW_ERR_OUT_OF_MEMORY));
}

static sw_status free_block(uint64_t start) {
  const range *block = overlapping(&blocks, (range){start, start + 1, NULL});
  if (!block || block->start != start) {
    return SW_FAIL(SW_ERR_ARGUMENT, "{} is not a live block; free each result of malloc() once",
                   start);
  }
  if (overlapping(&storages, *block)) {
    return SW_FAIL(SW_ERR_ARGUMENT,
                   "a live storage lies in the block at {}; dispose of its tensors first", start);
  }
  sw_heap_free(block->allocation);
  erase(&blocks, start);
  return SW_OK;
}

uintptr_t SW_EXPORT(free)(double address) {
  return sw_answer(sw_blame("free", free_block((uint64_t)address)), NULL);
}

static void *allocate(void *context, size_t nbytes) {
  (void)context;
  uint64_t start = (uint64_t)host_factory_allocate((double)nbytes);
  if (start == 0) return NULL;
  range wanted = {start, start + nbytes, NULL};
  const range *block = overlapping(&blocks, wanted);
  bool inside = block && block->start <= start && wanted.end <= block->end;
  if (!inside || overlapping(&storages, wanted)) {
    sw_failure(
        sw_blame("the storage factory",
                 SW_FAIL(SW_ERR_ARGUMENT, "{} bytes at address {} {}", nbytes, start,
                         inside ? "overlap a live storage; hand out each byte only once"
                                : "do not lie in one block from malloc(); hand out only those")));
    host_factory_refused();
    return NULL;
  }
  if (insert(&storages, wanted)) return block->allocation + (start - (uintptr_t)block->allocation);
  host_factory_release((double)start, (double)nbytes);
  return NULL;
}

static void release(void *context, void *pointer, size_t nbytes) {
  (void)context;
  erase(&storages, (uintptr_t)pointer);
  host_factory_release((double)(uintptr_t)pointer, (double)nbytes);
}

uintptr_t SW_EXPORT(register_factory)(sw_device device) {
  return sw_answer(
      sw_register_storage_factory(device, (sw_storage_factory){allocate, release, NULL}), NULL);
}
