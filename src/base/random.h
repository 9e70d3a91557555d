// Random bits, from SplitMix64.
#ifndef SW_BASE_RANDOM_H
#define SW_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

// The generator's whole state: putting it back repeats the numbers.
extern uint64_t sw_random_state;

void sw_random_seed(uint64_t seed);
uint64_t sw_random_bits(void);
// Numbers on [0, 1), each from the top `bits` of one draw. Those are at most 53.
void sw_random_fractions(double *out, size_t count, int bits);
// From 0 up to below `bound`, which is not 0, with every value as likely as any other.
uint64_t sw_random_below(uint64_t bound);

#endif
