#include "base/random.h"

uint64_t sw_random_state;

static uint64_t mix(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

void sw_random_seed(uint64_t seed) { sw_random_state = mix(seed); }

uint64_t sw_random_bits(void) { return mix(sw_random_state += 0x9e3779b97f4a7c15); }
