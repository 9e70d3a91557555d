// Moves one element, of any width, in as few loads and stores as the width allows.
#ifndef SW_ENGINE_MOVE_H
#define SW_ENGINE_MOVE_H

#include <stdbool.h>

#include "engine/simd.h"

// From this many bytes on, memory.copy repays the cost of calling it.
enum { SW_LONG_RUN = 1024 };

// An access says how an element is moved, as a constant that a loop can be specialised for. A
// positive one is the size of a single load and store, which is the width. A negative one is minus
// the size of two, which overlap to cover the width. 0 is a loop over vectors.
enum { SW_ACCESS_VECTORS = 0 };

// The bytes of a single load and store that cover an element, or 0 if there are none.
SW_TEMPLATE size_t sw_cover_of(int access) {
  return access >= 0 ? (size_t)access : -access < SW_VECTOR_BYTES ? (size_t)(-2 * access) : 0;
}

// Moves `bytes`, a constant, from `at` bytes into an element.
SW_TEMPLATE void sw_move_part(char *to, const char *from, size_t at, size_t bytes) {
  if (bytes <= SW_VECTOR_BYTES) {
    memcpy(to + at, from + at, bytes);
    return;
  }
  to = sw_opaque(to + at);
  from = sw_opaque(from + at);
  SW_EACH(i, bytes / SW_VECTOR_BYTES)
    sw_store(to + i * SW_VECTOR_BYTES, sw_load(from + i * SW_VECTOR_BYTES));
}

// An element of more than a cache line.
SW_TEMPLATE void sw_move_vectors(char *to, const char *from, size_t width) {
  enum { HALF = SW_CACHE_LINE / 2 };
  size_t at = 0;
  do {
    sw_move_part(to, from, at, SW_CACHE_LINE);
    at += SW_CACHE_LINE;
  } while (at <= width - SW_CACHE_LINE);
  if (width - at > HALF) sw_move_part(to, from, at, HALF);
  if (width > at) sw_move_part(to, from, width - HALF, HALF);
}

SW_TEMPLATE void sw_move(char *to, const char *from, size_t width, int access) {
  if (access > 0) {
    memcpy(to, from, (size_t)access);
  } else if (access < 0) {
    size_t part = (size_t)-access;
    sw_move_part(to, from, 0, part);
    sw_move_part(to, from, width - part, part);
  } else if (width < SW_LONG_RUN) {
    sw_move_vectors(to, from, width);
  } else {
    memcpy(to, from, width);
  }
}

// Calls `body(..., access)` with the constant access that suits `width`, which is not 0.
// clang-format off
#define SW_WITH_ACCESS(width, body, ...)              \
  ((width) > 64    ? body(__VA_ARGS__, SW_ACCESS_VECTORS) \
   : (width) > 32  ? body(__VA_ARGS__, -32)         \
   : (width) > 16  ? body(__VA_ARGS__, -16)         \
   : (width) == 16 ? body(__VA_ARGS__, 16)          \
   : (width) > 8   ? body(__VA_ARGS__, -8)          \
   : (width) == 8  ? body(__VA_ARGS__, 8)           \
   : (width) > 4   ? body(__VA_ARGS__, -4)          \
   : (width) == 4  ? body(__VA_ARGS__, 4)           \
   : (width) == 3  ? body(__VA_ARGS__, -2)          \
   : (width) == 2  ? body(__VA_ARGS__, 2)           \
                   : body(__VA_ARGS__, 1))
// clang-format on

// memcpy, without its fixed cost on short runs.
void sw_move_run(char *to, const char *from, size_t bytes);

// Moves `count` elements that lie evenly apart on each side.
void sw_move_spaced(char *to, ptrdiff_t to_stride, const char *from, ptrdiff_t from_stride,
                    size_t count, size_t width);

// Fills `bytes`, a multiple of `width`, with copies of one element of at most 16 bytes.
void sw_fill_run(char *to, const char *element, size_t width, size_t bytes);

#endif
