// Random bits, from SplitMix64.
#ifndef SW_BASE_RANDOM_H
#define SW_BASE_RANDOM_H

#include <stdint.h>

// The generator's whole state: putting it back repeats the numbers.
extern uint64_t sw_random_state;

void sw_random_seed(uint64_t seed);
uint64_t sw_random_bits(void);
// From 0 up to below `bound`, which is not 0, with every value as likely as any other.
uint64_t sw_random_below(uint64_t bound);

#endif
