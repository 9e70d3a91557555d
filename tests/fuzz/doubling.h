// The custom op that the seed programs use.
#ifndef SW_FUZZ_DOUBLING_H
#define SW_FUZZ_DOUBLING_H

#include "stridewise.h"

static inline sw_status double_first(void *context, const sw_operand *inputs, int count,
                                     sw_tensor **out) {
  (void)context;
  return count > 0 ? sw_binary("add", inputs[0].tensor, inputs[0], out) : SW_OK;
}

static inline sw_status define_doubling(const sw_op **out) {
  sw_custom_op_definition definition = {.forward = double_first, .meta = double_first};
  return sw_define_custom_op("double", definition, out);
}

#endif
