// Inference for ops that make a tensor from nothing. Their integers start with dtype and device.
#ifndef SW_OPS_CREATE_H
#define SW_OPS_CREATE_H

#include "apply/parameters.h"

// The shape follows in the integers or, if the first operand is a tensor, is that one's.
sw_status sw_infer_creation(const sw_call *call, sw_outcome *outcome);

// Fills a dense span, in memory order, with next(context, 0), next(context, 1) and so on.
void sw_generate(sw_span out, double (*next)(void *context, int64_t index), void *context);

// What follows RUN are its parameters, before the dtype and the device.
#define SW_CREATE_ROW(NAME, INFER, RUN, ...)                                                  \
  {                                                                                           \
    NAME, .parameters = SW_PARAMETERS(__VA_ARGS__, SW_PLACEMENT), .family = SW_FAMILY_CREATE, \
          .infer = (INFER), .run = (RUN)                                                      \
  }

// An op that takes only a shape, and its twin that takes the shape from a tensor.
#define SW_CREATE_ROWS(NAME, INFER, RUN)                    \
  SW_CREATE_ROW(NAME, INFER, RUN, SW_SPREAD_INTS("shape")), \
      SW_CREATE_ROW(NAME "Like", INFER, RUN, SW_PARAMETER(TENSOR, "like"))

#endif
