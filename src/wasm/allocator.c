// Segregated free lists with boundary tags. Blocks lie end to end, and a freed one merges with its
// free neighbours at once. Each free block is in the list of its size class.
#include "wasm/allocator.h"

// The engine may throw a stack overflow at any call, so no call is made while the lists are half
// changed.
#define NO_CALL static inline __attribute__((always_inline))

typedef struct block {
  uint32_t size_before;  // of the block that ends where this one starts
  uint32_t size : 31;    // in units, with this header
  bool is_free : 1;
  // The caller's bytes start here. Only a free block has the links.
  struct block *next, *previous;
} block;

enum {
  UNIT = 16,
  HEADER = offsetof(block, next),
  CLASSES = 256,
  // The start of the heap never merges with the rest. Handles gather there, where they cannot cut
  // the room for a large tensor in two.
  LOW_REGION = 1 << 20,
};

static block *lists[CLASSES];
static uint64_t occupied[CLASSES / 64];  // a bit for each list that has a block
static block *last;                      // an empty, taken block at the end of the heap
static uint32_t units_in_use;

NO_CALL block *after(block *b, uint32_t units) { return (block *)((char *)b + units * UNIT); }
NO_CALL block *before(block *b) { return (block *)((char *)b - b->size_before * UNIT); }

// Eight classes for each power of two.
NO_CALL unsigned class_of(uint32_t units) {
  if (units < 8) return units;
  unsigned shift = 28 - (unsigned)__builtin_clz(units);
  return shift * 8 + (units >> shift);
}

NO_CALL void set_size(block *b, uint32_t units) {
  b->size = units;
  after(b, units)->size_before = units;
}

NO_CALL void enlist(block *b) {
  unsigned class = class_of(b->size);
  b->is_free = true;
  b->previous = NULL;
  b->next = lists[class];
  if (b->next) b->next->previous = b;
  lists[class] = b;
  occupied[class / 64] |= 1ULL << class % 64;
}

NO_CALL void delist(block *b) {
  unsigned class = class_of(b->size);
  b->is_free = false;
  if (b->next) b->next->previous = b->previous;
  *(b->previous ? &b->previous->next : &lists[class]) = b->next;
  if (!lists[class]) occupied[class / 64] &= ~(1ULL << class % 64);
}

NO_CALL void merge_and_enlist(block *b) {
  uint32_t units = b->size;
  block *next = after(b, units);
  if (next->is_free) {
    delist(next);
    units += next->size;
  }
  if (before(b)->is_free) {
    b = before(b);
    delist(b);
    units += b->size;
  }
  set_size(b, units);
  enlist(b);
}

static uint32_t units_for(size_t size) {
  return (uint32_t)(((uint64_t)size + HEADER + UNIT - 1) / UNIT);
}

static block *first_fit(block *list, uint32_t units, uint32_t tries) {
  for (; list && tries > 0; list = list->next, tries--) {
    if (list->size >= units) return list;
  }
  return NULL;
}

static block *smallest_from(unsigned class) {
  for (; class < CLASSES; class += 64 - class % 64) {
    uint64_t rest = occupied[class / 64] >> class % 64;
    if (rest) return lists[class + (unsigned)__builtin_ctzll(rest)];
  }
  return NULL;
}

// Any block of a higher class fits. Its own class, where some may not, is searched in full only as
// the last resort.
static block *find(uint32_t units) {
  unsigned class = class_of(units);
  block *found = first_fit(lists[class], units, 4);
  if (!found) found = smallest_from(class + 1);
  return found ? found : first_fit(lists[class], units, UINT32_MAX);
}

void *sw_allocator_take(size_t size) {
  uint32_t units = units_for(size);
  block *b = find(units);
  if (!b) return NULL;
  delist(b);
  if (b->size > units) {
    block *rest = after(b, units);
    set_size(rest, b->size - units);
    set_size(b, units);
    enlist(rest);
  }
  units_in_use += units;
  return (char *)b + HEADER;
}

void sw_allocator_give(void *bytes) {
  block *b = (block *)((char *)bytes - HEADER);
  units_in_use -= b->size;
  merge_and_enlist(b);
}

uint64_t sw_allocator_memory_needed(size_t size) {
  const block *start = before(last)->is_free ? before(last) : last;
  return (uintptr_t)start + (uint64_t)units_for(size) * UNIT + HEADER;
}

void sw_allocator_extend(uint64_t end) {
  block *added = last;
  uint32_t units = (uint32_t)((end - HEADER - (uintptr_t)added) / UNIT);
  if (units == 0) return;
  last = after(added, units);
  last->size = 0;
  last->is_free = false;
  set_size(added, units);
  merge_and_enlist(added);
}

size_t sw_allocator_in_use(void) { return units_in_use * UNIT; }

// The low region lies between two blocks that are never freed.
__attribute__((constructor)) static void lay_out_heap(void) {
  extern char __heap_base;  // NOLINT(bugprone-reserved-identifier): the linker defines it
  uintptr_t start = ((uintptr_t)&__heap_base / UNIT + 2) * UNIT - HEADER;
  block *fence = (block *)start;
  *fence = (block){.size = 1};
  last = after(fence, 1);
  *last = (block){.size_before = 1};
  sw_allocator_extend((uint64_t)__builtin_wasm_memory_size(0) << 16);
  void *low_region = sw_allocator_take(LOW_REGION);
  sw_allocator_take(1);
  sw_allocator_give(low_region);
}
