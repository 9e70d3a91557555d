// The elementwise family: broadcasting, promotion and the in-place form, for any kernel set.
#ifndef SW_OPS_ELEMENTWISE_H
#define SW_OPS_ELEMENTWISE_H

#include "kernels/elementwise.h"
#include "ops/gradient.h"

enum {
  SW_AS_FLOAT = SW_OP_OWN_FLAG,              // bool and integers compute as float32
  SW_COMPARES = SW_OP_OWN_FLAG << 1,         // the result is bool
  SW_GIVES_REAL = SW_OP_OWN_FLAG << 2,       // the result of complex operands is real
  SW_NOT_ALL_BOOL = SW_OP_OWN_FLAG << 3,     // it cannot compute in bool
  SW_NO_BOOL = SW_OP_OWN_FLAG << 4,          // no operand may be bool
  SW_TAKES_CONDITION = SW_OP_OWN_FLAG << 5,  // the first operand is bool, and is not promoted
  SW_TAKES_TRUTHS = SW_OP_OWN_FLAG << 6,     // every operand is read as bool, whatever its dtype
};

sw_status sw_infer_elementwise(const sw_call *call, sw_outcome *outcome);
void sw_run_elementwise(const sw_call *call, const sw_outcome *outcome, sw_span out);
// The same with other kernels than the row's.
void sw_map_operands(const sw_map_kernel *kernels, const sw_call *call, const sw_outcome *outcome,
                     sw_span out);

// A row and its in-place form. What follows KERNELS are more fields of sw_op.
#define SW_ELEMENTWISE_WITH(NAME, PARAMETERS, FLAGS, INFER, RUN, KERNELS, ...)        \
  {                                                                                   \
    NAME, NAME "_", (PARAMETERS), .family = SW_FAMILY_ELEMENTWISE,                    \
                                  .flags = SW_OP_IN_STEP | (FLAGS), .infer = (INFER), \
                                  .run = (RUN), .kernels = (KERNELS), __VA_ARGS__     \
  }
#define SW_ELEMENTWISE(NAME, PARAMETERS, FLAGS, KERNELS, ...)                                     \
  SW_ELEMENTWISE_WITH(NAME, PARAMETERS, FLAGS, sw_infer_elementwise, sw_run_elementwise, KERNELS, \
                      __VA_ARGS__)

#endif
