// Random tensors, from SplitMix64.
#ifndef SW_OPS_RANDOM_H
#define SW_OPS_RANDOM_H

#include <stdint.h>

// The generator's whole state: putting it back repeats the numbers.
extern uint64_t sw_random_state;

#endif
