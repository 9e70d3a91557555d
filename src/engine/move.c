#include "engine/move.h"

void sw_move_run(char *to, const char *from, size_t bytes) {
  if (bytes > 0) SW_WITH_ACCESS(bytes, sw_move, to, from, bytes);
}

SW_TEMPLATE void move_spaced_as(char *to, ptrdiff_t to_stride, const char *from,
                                ptrdiff_t from_stride, size_t count, size_t width, int access) {
  for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++)
    sw_move(to + i * to_stride, from + i * from_stride, width, access);
}

void sw_move_spaced(char *to, ptrdiff_t to_stride, const char *from, ptrdiff_t from_stride,
                    size_t count, size_t width) {
  SW_WITH_ACCESS(width, move_spaced_as, to, to_stride, from, from_stride, count, width);
}

#define RETURN_SPLAT(lane, vector)           \
  do {                                       \
    lane value;                              \
    memcpy(&value, element, sizeof value);   \
    return (sw_vector)((vector){0} + value); \
  } while (0)

static sw_vector repeat_element(const char *element, size_t width) {
  if (width == 1) RETURN_SPLAT(uint8_t, sw_u8x16);
  if (width == 2) RETURN_SPLAT(uint16_t, sw_u16x8);
  if (width == 4) RETURN_SPLAT(uint32_t, sw_u32x4);
  if (width == 8) RETURN_SPLAT(uint64_t, sw_u64x2);
  if (width == 16) return sw_load(element);
  char bytes[SW_VECTOR_BYTES] = {0};
  for (size_t i = 0; i < sizeof bytes; i++) {
    bytes[i] = *(i < width ? element + i : bytes + i - width);
  }
  return sw_load(bytes);
}

void sw_fill_run(char *to, const char *element, size_t width, size_t bytes) {
  sw_vector pattern = repeat_element(element, width);
  size_t advance = width & (width - 1) ? SW_VECTOR_BYTES / width * width : SW_VECTOR_BYTES;
  for (; bytes >= 64; bytes -= 4 * advance, to += 4 * advance) {
    SW_UNROLLED
    for (size_t i = 0; i < 4; i++) sw_store(to + i * advance, pattern);
  }
  for (; bytes >= SW_VECTOR_BYTES; bytes -= advance, to += advance) sw_store(to, pattern);
  if (bytes > 0) sw_move_run(to, (const char *)&pattern, bytes);
}
