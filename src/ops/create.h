// Inference for ops that make a tensor from nothing. Their integers start with dtype and device.
#ifndef SW_OPS_CREATE_H
#define SW_OPS_CREATE_H

#include "apply/op.h"

// The shape follows in the integers or, if the first operand is a tensor, is that one's.
sw_status sw_infer_creation(const sw_call *call, sw_outcome *outcome);

// Fills a dense span, in memory order, with next(context, 0), next(context, 1) and so on.
void sw_generate(sw_span out, double (*next)(void *context, int64_t index), void *context);

#define SW_CREATE_ROW(NAME, OPERANDS, MIN_INTS, MAX_INTS, INFER, RUN)                            \
  {                                                                                              \
    NAME, .operands = (OPERANDS), .family = SW_FAMILY_CREATE, .min_ints = 2 + (MIN_INTS),        \
          .max_ints = 2 + (MAX_INTS), .flags = SW_OP_SETS_DEVICE, .infer = (INFER), .run = (RUN) \
  }

// An op and its twin that takes the shape from a tensor.
#define SW_CREATE_ROWS(NAME, OPERANDS, INFER, RUN)               \
  SW_CREATE_ROW(NAME, OPERANDS, 0, SW_MAX_INTS - 2, INFER, RUN), \
      SW_CREATE_ROW(NAME "Like", "T" OPERANDS, 0, 0, INFER, RUN)

#endif
