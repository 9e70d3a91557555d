// Exports for autograd.
#include "wasm/boundary.h"

bool SW_EXPORT(requires_grad)(const sw_tensor *tensor) { return sw_requires_grad(tensor); }
const char *SW_EXPORT(grad_fn)(const sw_tensor *tensor) { return sw_grad_fn(tensor); }
void SW_EXPORT(no_grad_begin)(void) { sw_no_grad_begin(); }
void SW_EXPORT(no_grad_end)(void) { sw_no_grad_end(); }

uintptr_t SW_EXPORT(grad)(sw_tensor *tensor) {
  sw_tensor *grad = NULL;
  sw_status status = sw_grad(tensor, &grad);
  return sw_answer(status, grad);
}

uintptr_t SW_EXPORT(set_grad)(sw_tensor *tensor, sw_tensor *grad) {
  sw_status status = sw_set_grad(sw_retain(tensor), sw_retain(grad));
  sw_release(tensor);
  sw_release(grad);
  return sw_answer(status, NULL);
}

// With a `leaf`, it gives the unchecked gradient for that one instead.
uintptr_t SW_EXPORT(backward)(sw_tensor *tensor, sw_tensor *gradient, sw_tensor *leaf,
                              bool retain_graph) {
  sw_tensor *held[] = {sw_retain(tensor), sw_retain(gradient), sw_retain(leaf)};
  sw_tensor *result = NULL;
  sw_status status = leaf ? sw_unchecked_grad(tensor, gradient, leaf, &result)
                          : sw_backward(tensor, gradient, retain_graph);
  for (size_t i = 0; i < sizeof held / sizeof(sw_tensor *); i++) sw_release(held[i]);
  return sw_answer(status, result);
}

static void emit_saved(void *context, const sw_saved_tensor *s) {
  (void)context;
  SW_EMIT(
      "{\"op\":{},\"nodeId\":{},\"role\":\"{}\",\"storageId\":{},\"savedVersion\":{},"
      "\"currentVersion\":{},\"modifiedBy\":{}}",
      (uintptr_t)s->op, s->node_id, s->role, s->storage_id, s->saved_version, s->current_version,
      (uintptr_t)s->modified_by);
  SW_EMIT("{\"dtype\":\"{}\",\"shape\":{},\"strides\":{},\"offset\":{}}", sw_dtype_name(s->dtype),
          s->shape, s->strides, s->offset);
}

// Two records a tensor.
uintptr_t SW_EXPORT(describe_saved)(sw_tensor *tensor) {
  return sw_answer(sw_visit_saved(tensor, emit_saved, NULL), NULL);
}

void SW_EXPORT(describe_conflict)(void) { emit_saved(NULL, sw_last_conflict()); }
