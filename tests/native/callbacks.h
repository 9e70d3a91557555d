// A custom op and a function to recompute. Both pass failures on, and leave nothing behind.
#ifndef SW_TESTS_CALLBACKS_H
#define SW_TESTS_CALLBACKS_H

#include "tensors.h"

static inline sw_status times_forward(void *context, const sw_operand *inputs, int count,
                                      sw_tensor **out) {
  (void)context;
  return sw_apply("mul", inputs, count, SW_NO_INTS, out);
}

static inline sw_status times_backward(void *context, sw_tensor *grad, const sw_operand *inputs,
                                       int count, sw_tensor **gradients) {
  (void)context;
  sw_status status = SW_OK;
  for (int i = 0; i < count && status == SW_OK; i++) {
    if (inputs[i].tensor) status = sw_binary("mul", grad, inputs[1 - i], &gradients[i]);
  }
  return status;
}

// The custom op "times", which is mul.
static inline const sw_op *define_times(void) {
  sw_custom_op_definition definition = {times_forward, times_forward, times_backward, NULL};
  const sw_op *op;
  OK(sw_define_custom_op("times", definition, &op));
  return op;
}

// Gives x * x * factor, where `factor` is captured.
typedef struct {
  sw_tensor *factor;
  sw_tensor **out;  // for the first run
  int runs, releases;
} scaled_square;

static inline sw_status run_scaled_square(void *context, sw_tensor *const *inputs, int count) {
  scaled_square *function = context;
  CHECK(count == 1);
  sw_tensor **out = function->runs++ == 0 ? function->out : NULL;
  sw_tensor *scaled = NULL;
  sw_status status = sw_binary("mul", inputs[0], SW_TENSOR(function->factor), &scaled);
  if (status == SW_OK) status = sw_binary("mul", scaled, SW_TENSOR(inputs[0]), out);
  sw_release(scaled);
  return status;
}

static inline void count_release(void *context) { ((scaled_square *)context)->releases++; }

// `function` must outlive the result.
static inline sw_status recompute_scaled_square(scaled_square *function, sw_tensor *x,
                                                sw_tensor *factor, sw_tensor **out) {
  *function = (scaled_square){.factor = factor, .out = out};
  return sw_recompute((sw_closure){run_scaled_square, count_release, function}, &x, 1);
}

#endif
