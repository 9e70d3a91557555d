// What the fuzz targets share: libFuzzer's entry point, and a check that it reports as a crash.
#ifndef SW_FUZZ_FUZZ_H
#define SW_FUZZ_FUZZ_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/heap.h"
#include "stridewise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition)                                                                         \
  do {                                                                                             \
    if (!(condition)) {                                                                            \
      (void)fprintf(stderr, "%s:%d: failed: %s\nlast error: %s\n", __FILE__, __LINE__, #condition, \
                    sw_last_error());                                                              \
      abort();                                                                                     \
    }                                                                                              \
  } while (0)

// No target needs more, and a refusal of more is part of what is tested.
enum { MEMORY_LIMIT = 1 << 18 };

// Whether a loop over all its indices is short. An empty tensor is, at any shape.
static inline bool is_small(const sw_tensor *tensor) { return sw_numel(tensor) <= 1024; }

#endif
