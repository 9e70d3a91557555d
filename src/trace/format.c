#include "trace/format.h"

uint32_t sw_crc32(const uint8_t *data, size_t size) {
  static uint32_t table[256];
  for (uint32_t byte = table[255] ? 256 : 0; byte < 256; byte++) {
    uint32_t crc = byte;
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1) * 0xedb88320;
    table[byte] = crc;
  }
  uint32_t crc = ~0U;
  for (size_t i = 0; i < size; i++) crc = crc >> 8 ^ table[(crc ^ data[i]) & 0xff];
  return ~crc;
}
