// The gradient that a VERSION error stands in the way of, given the bytes that were overwritten.
#ifndef SW_AUTOGRAD_ORIGINALS_H
#define SW_AUTOGRAD_ORIGINALS_H

#include "stridewise.h"

// A tensor whose storage holds what another storage held at one of its versions.
typedef struct {
  int64_t storage_id, version;
  const sw_tensor *bytes;
} sw_original;

// As sw_unchecked_grad(), with each overwritten tensor read from its original. Fails with VERSION
// if one has none.
sw_status sw_grad_from_originals(sw_tensor *tensor, sw_tensor *gradient, sw_tensor *leaf,
                                 const sw_original *originals, int count, sw_tensor **out);

#endif
