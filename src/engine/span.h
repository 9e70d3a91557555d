// What the engine and the kernels see of a tensor.
#ifndef SW_ENGINE_SPAN_H
#define SW_ENGINE_SPAN_H

#include "base/dtype.h"
#include "layout/layout.h"

// `data` is the address of the element at index [0, ..., 0], so `layout->offset` plays no part.
// It is aligned to the dtype (to its parts, if complex), and may be NULL if there is no element.
// Any nonzero byte of a bool is true.
typedef struct {
  char *data;
  sw_dtype dtype;
  const sw_layout *layout;
} sw_span;

#endif
