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
  SW_BOOL_AS_INT = SW_OP_OWN_FLAG << 7,      // bool computes as int64, unless in place
};

sw_status sw_infer_elementwise(const sw_call *call, sw_outcome *outcome);
void sw_run_elementwise(const sw_call *call, const sw_outcome *outcome, sw_span out);

// How a call computes its result. Operands are cast to the kernel's dtypes, and its result to the
// outcome's.
typedef struct {
  sw_map_kernel kernel;
  sw_dtype result_dtype;
  int count;
  struct {
    const sw_operand *operand;
    sw_dtype dtype;
    bool rounds;  // once in `dtype`, it is rounded to the outcome's `common`, a half type
  } inputs[SW_MAP_MAX_INPUTS];
} sw_elementwise_plan;

void sw_plan_elementwise(const sw_call *call, const sw_outcome *outcome, sw_elementwise_plan *plan);

// A row and its in-place form. What follows KERNELS are more fields of sw_op.
#define SW_ELEMENTWISE_WITH(NAME, PARAMETERS, FLAGS, INFER, KERNELS, ...)                      \
  {                                                                                            \
    NAME, NAME "_", (PARAMETERS), .family = SW_FAMILY_ELEMENTWISE,                             \
                                  .flags = SW_OP_IN_STEP | (FLAGS), .infer = (INFER),          \
                                  .run = sw_run_elementwise, .kernels = (KERNELS), __VA_ARGS__ \
  }
#define SW_ELEMENTWISE(NAME, PARAMETERS, FLAGS, KERNELS, ...) \
  SW_ELEMENTWISE_WITH(NAME, PARAMETERS, FLAGS, sw_infer_elementwise, KERNELS, __VA_ARGS__)

#endif
