// The meta tensors that take the place of real ones while a trace records.
#ifndef SW_TRACE_STAND_IN_H
#define SW_TRACE_STAND_IN_H

#include "tensor/tensor.h"

// It has the layout, the storage size and the autograd state of `real`, on a storage of its own.
// If `writable`, it is no leaf: a functional replay will write to a copy.
sw_status sw_make_stand_in(const sw_tensor *real, bool writable, sw_tensor **out);

#endif
