// FNV-1a, for telling things apart cheaply. It is no defence against chosen input.
#ifndef SW_BASE_HASH_H
#define SW_BASE_HASH_H

#include "stridewise.h"

#define SW_HASH_SEED UINT64_C(0xcbf29ce484222325)

static inline uint64_t sw_hash(uint64_t hash, const void *data, size_t size) {
  for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001b3;
  return hash;
}

static inline uint64_t sw_hash_ints(uint64_t hash, sw_ints ints) {
  hash = sw_hash(hash, &ints.count, sizeof ints.count);
  return sw_hash(hash, ints.values, (size_t)ints.count * sizeof *ints.values);
}

#endif
