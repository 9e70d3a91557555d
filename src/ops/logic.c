// Elementwise ops on truth values and on bits, and the tests for special floats.
#include "ops/elementwise.h"
#include "ops/table.h"

// Flipping every bit of a true would leave it true.
static const sw_map_kernel *bitwise_not_kernels(const sw_call *call, const sw_outcome *outcome,
                                                unsigned *unread) {
  (void)call;
  *unread = 0;
  return outcome->common == SW_BOOL ? sw_kernels_logical_not : sw_kernels_bitwise_not;
}

#define TEST(NAME)                                                                            \
  {                                                                                           \
#NAME, .parameters = sw_self_alone, .family = SW_FAMILY_ELEMENTWISE,                      \
           .flags = SW_OP_IN_STEP | SW_AS_FLOAT | SW_COMPARES, .infer = sw_infer_elementwise, \
           .run = sw_run_elementwise, .kernels = sw_kernels_##NAME                            \
  }
// In place, these can overwrite floats that have a history.
#define LOGICAL(NAME, PARAMETERS, KERNELS)                                 \
  SW_ELEMENTWISE(NAME, PARAMETERS, SW_TAKES_TRUTHS | SW_COMPARES, KERNELS, \
                 .gradient = sw_zero_gradient)
#define BITWISE(NAME, FLAGS, KERNELS) \
  SW_ELEMENTWISE(NAME, sw_self_and_other, FLAGS, KERNELS, .gradient = NULL)

const sw_op sw_logic_ops[] = {
    TEST(isnan),
    TEST(isinf),
    TEST(isfinite),
    LOGICAL("logicalAnd", sw_self_and_other, sw_kernels_logical_and),
    LOGICAL("logicalOr", sw_self_and_other, sw_kernels_logical_or),
    LOGICAL("logicalXor", sw_self_and_other, sw_kernels_logical_xor),
    LOGICAL("logicalNot", sw_self_alone, sw_kernels_logical_not),
    BITWISE("bitwiseAnd", 0, sw_kernels_bitwise_and),
    BITWISE("bitwiseOr", 0, sw_kernels_bitwise_or),
    BITWISE("bitwiseXor", 0, sw_kernels_bitwise_xor),
    SW_ELEMENTWISE("bitwiseNot", sw_self_alone, 0, sw_kernels_bitwise_not,
                   .choose_kernels = bitwise_not_kernels, .gradient = NULL),
    BITWISE("bitwiseLeftShift", SW_NOT_ALL_BOOL, sw_kernels_shift_left),
    BITWISE("bitwiseRightShift", SW_NOT_ALL_BOOL, sw_kernels_shift_right),
    {0},
};
