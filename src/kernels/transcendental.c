// Elementwise exp, log, tanh and sigmoid.
#include "kernels/exp_log.h"
#include "kernels/template.h"

#define FLOAT_KERNELS(T)      \
  UNARY(exp, T, exp_##T(x))   \
  UNARY(log, T, log_##T(x))   \
  UNARY(tanh, T, tanh_##T(x)) \
  UNARY(sigmoid, T, sigmoid_##T(x))
EACH_FLOAT(FLOAT_KERNELS)

const sw_kernel_set sw_kernels_exp = {FLOATS(exp)};
const sw_kernel_set sw_kernels_log = {FLOATS(log)};
const sw_kernel_set sw_kernels_tanh = {FLOATS(tanh)};
const sw_kernel_set sw_kernels_sigmoid = {FLOATS(sigmoid)};
