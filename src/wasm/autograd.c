// Exports for autograd.
#include "autograd/stepping.h"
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

// ---- Backward, a node at a time ----

// It emits the id, which may not fit in the answer.
uintptr_t SW_EXPORT(node_id)(sw_tensor *tensor) {
  int64_t id;
  sw_status status = sw_node_id(tensor, &id);
  if (status == SW_OK) SW_EMIT("{}", id);
  return sw_answer(status, NULL);
}

uintptr_t SW_EXPORT(graft)(sw_tensor *value, sw_tensor *const *inputs, int count) {
  sw_tensor *result = NULL;
  sw_status status = sw_graft(value, inputs, count, &result);
  return sw_answer(status, result);
}

// It emits a record for each node, and after that one the id of each operand's node, or 0.
uintptr_t SW_EXPORT(open_pass)(sw_tensor *tensor, sw_tensor *gradient) {
  sw_pass *pass;
  sw_status status = sw_step_open(tensor, gradient, &pass);
  if (status != SW_OK) return sw_failure(status);
  for (int n = 0; n < pass->subgraph.count; n++) {
    const sw_node *node = pass->subgraph.nodes[n];
    SW_EMIT("{\"id\":{},\"op\":{}}", node->id, (uintptr_t)node->name);
    for (int i = 0; node->kind != SW_NODE_LEAF && i < node->count; i++) {
      const sw_node *input = node->slots[i].edge.target;
      SW_EMIT("{}", input ? input->id : 0);
    }
  }
  return (uintptr_t)pass;
}

void SW_EXPORT(close_pass)(sw_pass *pass) { sw_step_close(pass); }

uintptr_t SW_EXPORT(pass_gradient)(sw_pass *pass, int index) {
  sw_tensor *gradient = NULL;
  sw_status status = sw_step_gradient(pass, index, &gradient);
  return sw_answer(status, gradient);
}

uintptr_t SW_EXPORT(pass_replace)(sw_pass *pass, int index, sw_tensor *gradient) {
  return sw_answer(sw_step_replace(pass, index, gradient), NULL);
}

uintptr_t SW_EXPORT(pass_send)(sw_pass *pass, int index, int operand, sw_tensor *gradient) {
  return sw_answer(sw_step_send(pass, index, operand, gradient), NULL);
}

uintptr_t SW_EXPORT(pass_run)(sw_pass *pass, int index, bool check_versions) {
  return sw_answer(sw_step_run(pass, index, check_versions), NULL);
}

void SW_EXPORT(pass_free)(sw_pass *pass, int index) { sw_node_spend(pass->subgraph.nodes[index]); }

static sw_status emit_each_saved(void *context, const sw_saved_tensor *saved) {
  emit_saved(context, saved);
  return SW_OK;
}

void SW_EXPORT(pass_saved)(sw_pass *pass, int index) {
  sw_subgraph alone = sw_subgraph_node(&pass->subgraph, index);
  sw_subgraph_saved(&alone, emit_each_saved, NULL);
}
