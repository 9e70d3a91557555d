// What the C tests share: checks that stop at the first failure, and seeded random numbers.
#ifndef SW_TESTS_CHECK_H
#define SW_TESTS_CHECK_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                            \
  do {                                                                              \
    if (!(condition)) {                                                             \
      (void)fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition); \
      exit(1);                                                                      \
    }                                                                               \
  } while (0)

#define RUN(test)                   \
  do {                              \
    test();                         \
    (void)printf("ok %s\n", #test); \
  } while (0)

// A number in [0, bound), the same on every run and platform.
static inline uint32_t random_below(uint32_t bound) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(((state >> 32) * bound) >> 32);
}

#endif
