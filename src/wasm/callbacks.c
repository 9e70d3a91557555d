// Calls from the core into JavaScript: custom ops and recompute(). The glue catches what a callback
// throws and reports a failure, so that no exception passes through C.
#include "base/heap.h"
#include "wasm/boundary.h"

enum { FORWARD, META, BACKWARD };

// It takes over the handles among `arguments`. It puts a new reference, or NULL, in each of
// `results`, and returns whether all went well.
bool SW_IMPORT(call)(void *id, int which, const sw_js_operand *arguments, int count,
                     sw_tensor **results, int result_count);
void SW_IMPORT(forget)(void *id);

sw_tensor *SW_EXPORT(retain)(sw_tensor *tensor) { return sw_retain(tensor); }

static sw_status call_with(void *id, int which, sw_js_operand *arguments, int count,
                           sw_tensor **results, int result_count) {
  bool returned = host_call(id, which, arguments, count, results, result_count);
  sw_heap_free(arguments);
  return returned ? SW_OK : SW_FAIL(SW_ERR_ARGUMENT, "a callback threw");
}

static sw_status call_op(void *id, int which, sw_tensor *grad, const sw_operand *inputs, int count,
                         sw_tensor **results) {
  int first = grad != NULL;
  sw_js_operand *arguments = sw_heap_alloc(((uint64_t)count + first) * sizeof *arguments);
  if (!arguments) return SW_ERR_OUT_OF_MEMORY;
  if (grad) sw_give_operand(&SW_TENSOR(grad), arguments);
  for (int i = 0; i < count; i++) sw_give_operand(&inputs[i], &arguments[first + i]);
  return call_with(id, which, arguments, first + count, results, grad ? count : 1);
}

static sw_status forward(void *id, const sw_operand *inputs, int count, sw_tensor **out) {
  return call_op(id, FORWARD, NULL, inputs, count, out);
}

static sw_status meta(void *id, const sw_operand *inputs, int count, sw_tensor **out) {
  return call_op(id, META, NULL, inputs, count, out);
}

static sw_status backward(void *id, sw_tensor *grad, const sw_operand *inputs, int count,
                          sw_tensor **gradients) {
  return call_op(id, BACKWARD, grad, inputs, count, gradients);
}

// The name is in the scratch bytes.
uintptr_t SW_EXPORT(define_custom_op)(void *id, bool has_meta, bool has_backward) {
  sw_custom_op_definition definition = {forward, has_meta ? meta : NULL,
                                        has_backward ? backward : NULL, id};
  const sw_op *op = NULL;
  sw_status status = sw_define_custom_op(sw_scratch.bytes, definition, &op);
  return sw_answer(status, op);
}

static sw_status run_closure(void *id, sw_tensor *const *inputs, int count) {
  sw_js_operand *arguments = sw_heap_alloc((uint64_t)count * sizeof *arguments);
  if (!arguments) return sw_blame("recompute", SW_ERR_OUT_OF_MEMORY);
  for (int i = 0; i < count; i++) sw_give_operand(&SW_TENSOR(inputs[i]), &arguments[i]);
  return call_with(id, FORWARD, arguments, count, NULL, 0);
}

static void release_closure(void *id) { host_forget(id); }

uintptr_t SW_EXPORT(recompute)(void *id, sw_tensor *const *inputs, int count) {
  return sw_answer(sw_recompute((sw_closure){run_closure, release_closure, id}, inputs, count),
                   NULL);
}
