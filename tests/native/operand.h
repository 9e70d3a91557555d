// Operands for the engine's tests. Each lives in a heap block that ends where its reach ends, so
// ASan sees a stray access, and all its bytes are random, so a stray write shows in wasm too.
#ifndef SW_TESTS_OPERAND_H
#define SW_TESTS_OPERAND_H

#include <string.h>

#include "check.h"
#include "engine/span.h"

#ifdef __wasm__
enum { TRAILING_GUARD = 32 };
#else
enum { TRAILING_GUARD = 0 };
#endif

typedef struct {
  char *block;
  size_t bytes;
  size_t origin;  // of element [0, ..., 0] in the block
  sw_dtype dtype;
  sw_layout layout;
} operand;

static inline sw_span span_of(const operand *operand) {
  return (sw_span){operand->block + operand->origin, operand->dtype, &operand->layout};
}

static inline sw_layout strided(sw_ints shape, sw_ints strides) {
  sw_layout layout = {.ndim = shape.count};
  for (int d = 0; d < shape.count; d++) {
    layout.shape[d] = shape.values[d];
    layout.strides[d] = strides.values[d];
  }
  return layout;
}

static inline sw_layout dense_like(sw_layout layout) {
  int64_t stride = 1;
  for (int d = layout.ndim - 1; d >= 0; d--) {
    layout.strides[d] = stride;
    stride *= layout.shape[d];
  }
  return layout;
}

// `lead` elements before the reach misalign it, and guard it from below.
static inline operand new_operand(sw_dtype dtype, sw_layout layout, int lead) {
  int64_t below = lead;
  int64_t above = 1;
  for (int d = 0; d < layout.ndim; d++) {
    int64_t span = (layout.shape[d] - 1) * layout.strides[d];
    *(span < 0 ? &below : &above) += llabs(span);
  }
  size_t size = (size_t)sw_item_size(dtype);
  size_t bytes = (size_t)(below + above) * size + TRAILING_GUARD;
  char *block = malloc(bytes);
  CHECK(block);
  uint32_t noise = random_below(UINT32_MAX);
  for (size_t i = 0; i < bytes; i++) {
    noise = noise * 1664525 + 1013904223;
    block[i] = (char)(noise >> 24);
  }
  return (operand){block, bytes, (size_t)below * size, dtype, layout};
}

static inline operand twin_of(const operand *original) {
  operand twin = *original;
  twin.block = malloc(twin.bytes);
  CHECK(twin.block);
  memcpy(twin.block, original->block, twin.bytes);
  return twin;
}

// A shape of up to `most` elements, with many short dims and the odd long one.
static inline sw_layout random_shape(uint32_t most) {
  sw_layout layout = {.ndim = (int)random_below(6)};
  int first = (int)random_below(6);
  for (int i = 0; i < layout.ndim; i++) {
    uint32_t limit = (uint32_t[]){4, 4, 20, 70, 600}[random_below(5)];
    uint32_t size = 1 + random_below(limit < most ? limit : most);
    layout.shape[(first + i) % layout.ndim] = size;
    most /= size;
  }
  return layout;
}

// Strides as views make them: permuted, flipped, stepped and cropped. With `may_repeat`, also
// broadcast and overlapping.
static inline sw_layout random_strides(sw_layout layout, bool may_repeat) {
  int order[SW_MAX_RANK] = {0};
  bool permutes = random_below(3) > 0;
  for (int i = 0; i < layout.ndim; i++) {
    int other = permutes ? (int)random_below((uint32_t)i + 1) : i;
    order[i] = order[other];
    order[other] = i;
  }
  int64_t stride = 1;
  for (int i = layout.ndim - 1; i >= 0; i--) {
    int d = order[i];
    if (random_below(8) == 0) stride *= 2;
    layout.strides[d] = random_below(5) == 0 ? -stride : stride;
    if (may_repeat && random_below(8) == 0) {
      layout.strides[d] = random_below(3);
    } else {
      stride *= layout.shape[d] + (random_below(6) == 0);
    }
  }
  return layout;
}

#endif
