// The module's allocator, over all the wasm memory that is past the static data.
//
// The C libraries' malloc() does not suit blocks as large as the memory: it grows by a whole block
// even when the end of the heap is free, and its versions disagree about sizes of 2 GiB and more.
#ifndef SW_WASM_ALLOCATOR_H
#define SW_WASM_ALLOCATOR_H

#include "stridewise.h"

// A block aligned to 16 bytes, or NULL if no free range is that long. It never grows the memory.
void *sw_allocator_take(size_t size);
void sw_allocator_give(void *bytes);

// How large the memory must become for sw_allocator_take(size) to succeed at its end.
uint64_t sw_allocator_memory_needed(size_t size);
// Takes over the memory up to byte `end`, after it has grown.
void sw_allocator_extend(uint64_t end);

// The bytes in all the blocks that are taken.
size_t sw_allocator_in_use(void);

#endif
