// Random bits, from SplitMix64.
#ifndef SW_BASE_RANDOM_H
#define SW_BASE_RANDOM_H

#include <stdint.h>

// The generator's whole state: putting it back repeats the numbers.
extern uint64_t sw_random_state;

void sw_random_seed(uint64_t seed);
uint64_t sw_random_bits(void);

#endif
