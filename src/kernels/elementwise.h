// The elementwise kernels, by op and by the dtype they compute in.
#ifndef SW_KERNELS_ELEMENTWISE_H
#define SW_KERNELS_ELEMENTWISE_H

#include "engine/map.h"

// NULL where the op has no kernel for a dtype. Bool and the half types never have one: they
// compute as sw_compute_dtype() says. Inputs and result are of that dtype unless noted.
typedef sw_map_kernel sw_kernel_set[SW_DTYPE_COUNT];

// Integers, floats and complex. The abs of a complex number is real.
extern const sw_kernel_set sw_kernels_neg, sw_kernels_abs, sw_kernels_conj;
extern const sw_kernel_set sw_kernels_add, sw_kernels_sub, sw_kernels_mul, sw_kernels_square;
// Floats and complex.
extern const sw_kernel_set sw_kernels_div;
// Floats.
extern const sw_kernel_set sw_kernels_exp, sw_kernels_log, sw_kernels_sqrt, sw_kernels_sin,
    sw_kernels_cos, sw_kernels_tanh, sw_kernels_sigmoid, sw_kernels_tan, sw_kernels_asin,
    sw_kernels_acos, sw_kernels_atan, sw_kernels_atan2, sw_kernels_sinh, sw_kernels_cosh,
    sw_kernels_expm1, sw_kernels_log2, sw_kernels_log10, sw_kernels_log1p, sw_kernels_rsqrt,
    sw_kernels_reciprocal, sw_kernels_erf, sw_kernels_gelu, sw_kernels_silu;
// Floats. GPT-2's approximation of gelu, written as x * sigmoid(LINEAR * x + CUBIC * x^3).
extern const sw_kernel_set sw_kernels_tanh_gelu;
#define SW_TANH_GELU_LINEAR 1.5957691216057308  // 2 sqrt(2 / pi)
#define SW_TANH_GELU_CUBIC (0.044715 * SW_TANH_GELU_LINEAR)
// Integers and floats. Round takes ties to even. Clamp reads value, min and max; max wins.
extern const sw_kernel_set sw_kernels_sign, sw_kernels_relu, sw_kernels_floor, sw_kernels_ceil,
    sw_kernels_round, sw_kernels_trunc, sw_kernels_maximum, sw_kernels_minimum, sw_kernels_clamp,
    sw_kernels_pow, sw_kernels_cube;
// Integers and floats. An integer divisor of 0 gives 0: callers refuse it first.
extern const sw_kernel_set sw_kernels_floor_divide, sw_kernels_remainder;
// The result is bool. Integers and floats; eq and ne take complex too.
extern const sw_kernel_set sw_kernels_eq, sw_kernels_ne, sw_kernels_lt, sw_kernels_le,
    sw_kernels_gt, sw_kernels_ge;
// The result is bool. Floats and complex.
extern const sw_kernel_set sw_kernels_isnan, sw_kernels_isinf, sw_kernels_isfinite;
// Integers. A shift by a negative count, or by the width or more, shifts every bit out.
extern const sw_kernel_set sw_kernels_bitwise_and, sw_kernels_bitwise_or, sw_kernels_bitwise_xor,
    sw_kernels_bitwise_not, sw_kernels_shift_left, sw_kernels_shift_right;
// Bytes, of which any but 0 is true. The result is 0 or 1.
extern const sw_kernel_set sw_kernels_logical_and, sw_kernels_logical_or, sw_kernels_logical_xor,
    sw_kernels_logical_not;
// Integers, floats and complex. The first input is bool.
extern const sw_kernel_set sw_kernels_where;

#endif
