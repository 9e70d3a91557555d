#include "base/random.h"

uint64_t sw_random_state;

static inline __attribute__((always_inline)) uint64_t mix(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

void sw_random_seed(uint64_t seed) { sw_random_state = mix(seed); }

static uint64_t advance(uint64_t *state) { return mix(*state += 0x9e3779b97f4a7c15); }

uint64_t sw_random_bits(void) { return advance(&sw_random_state); }

void sw_random_fractions(double *out, size_t count, int bits) {
  uint64_t state = sw_random_state;
  double unit = 1 / (double)(INT64_C(1) << bits);
  for (size_t i = 0; i < count; i++)
    out[i] = (double)(int64_t)(advance(&state) >> (64 - bits)) * unit;
  sw_random_state = state;
}

// Both ways draw again when the bits fall in the part that would favour some values.
uint64_t sw_random_below(uint64_t bound) {
  if (bound > UINT32_MAX) {
    uint64_t value;
    do value = sw_random_bits() >> __builtin_clzll(bound - 1);
    while (value >= bound);
    return value;
  }
  // Lemire's method scales 32 bits to the range, and seldom has to divide.
  uint32_t range = (uint32_t)bound;
  for (;;) {
    uint64_t scaled = (sw_random_bits() >> 32) * range;
    uint32_t fraction = (uint32_t)scaled;
    if (fraction >= range || fraction >= (0 - range) % range) return scaled >> 32;
  }
}
