#include "autograd/stepping.h"

#include "apply/apply.h"
#include "apply/history.h"
#include "apply/observer.h"
#include "autograd/backward.h"
#include "base/error.h"
#include "ops/gradient.h"

static sw_status refuse_recording(void) {
  if (!sw_recorder) return SW_OK;
  return SW_FAIL(SW_ERR_NO_DATA,
                 "a recording sees only part of the graph; do this outside the traced function");
}

sw_status sw_node_id(sw_tensor *tensor, int64_t *id) {
  SW_TRY(refuse_recording());
  if (!sw_is_tracked(tensor))
    return SW_FAIL(SW_ERR_AUTOGRAD, "the tensor does not require grad, so it has no node");
  if (tensor->view_op) SW_TRY(sw_need_view_node(tensor));
  *id = (tensor->view_op ? tensor->view_node : tensor->variable->history)->id;
  return SW_OK;
}

static sw_status connect(sw_tensor *result, sw_tensor *const *inputs, int count) {
  SW_TRY(sw_tensor_need_variable(result));
  sw_node *node = result->variable->history = sw_node_new(SW_NODE_GRAFT, "graft", count);
  if (!node) return SW_ERR_OUT_OF_MEMORY;
  sw_array_describe(&sw_node_result(node)->value, result->array.dtype, sw_layout_of(result));
  for (int i = 0; i < count; i++) {
    if (!sw_is_tracked(inputs[i])) continue;
    sw_array_describe(&node->slots[i].value, inputs[i]->array.dtype, sw_layout_of(inputs[i]));
    SW_TRY(sw_tensor_edge(inputs[i], NULL, &node->slots[i].edge));
  }
  return SW_OK;
}

sw_status sw_graft(sw_tensor *value, sw_tensor *const *inputs, int count, sw_tensor **out) {
  SW_TRY(refuse_recording());
  SW_TRY(sw_check_differentiable(value->array.dtype));
  SW_TRY(sw_tensor_wrap(&value->array, out));
  sw_status status = connect(*out, inputs, count);
  if (status != SW_OK) sw_release(*out);
  return status;
}

sw_status sw_step_open(sw_tensor *tensor, sw_tensor *gradient, sw_pass **out) {
  SW_TRY(refuse_recording());
  *out = sw_heap_alloc(sizeof **out);
  sw_status status = *out ? sw_pass_begin(tensor, gradient, *out) : SW_ERR_OUT_OF_MEMORY;
  if (status != SW_OK) sw_heap_free(*out);
  if (status == SW_OK) sw_report_stepped_backward(tensor);
  return status;
}

void sw_step_close(sw_pass *pass) {
  sw_pass_release(pass);
  sw_heap_free(pass);
}

// The dtype and shape of the tensor whose gradient the node receives.
static const sw_array *result_of(sw_node *node) {
  return node->kind == SW_NODE_OVERWRITE ? &node->window->base : &sw_node_result(node)->value;
}

sw_status sw_step_gradient(sw_pass *pass, int index, sw_tensor **out) {
  SW_TRY(refuse_recording());
  sw_array *accumulator = &pass->accumulators[index];
  if (!accumulator->storage) return SW_OK;
  SW_TRY(sw_array_convert(accumulator, result_of(pass->subgraph.nodes[index])->dtype));
  return sw_tensor_wrap(accumulator, out);
}

static sw_status send(sw_pass *pass, const sw_edge *edge, const sw_array *target,
                      sw_tensor *gradient) {
  sw_mode mode = sw_suspend_mode();
  sw_builder b = {.grad = gradient};
  sw_pass_send(pass, &b, edge, target, gradient);
  sw_builder_finish(&b);
  sw_restore_mode(mode);
  return b.status;
}

static sw_status check_gradient(const sw_array *target, const sw_tensor *gradient) {
  SW_TRY(refuse_recording());
  sw_ints shape = sw_shape_of(sw_layout_of(gradient));
  if (sw_same_ints(shape, sw_shape_of(&target->layout))) return SW_OK;
  return SW_FAIL(SW_ERR_SHAPE, "the gradient has shape {}, but must have its tensor's, {}", shape,
                 sw_shape_of(&target->layout));
}

sw_status sw_step_replace(sw_pass *pass, int index, sw_tensor *gradient) {
  sw_node *node = pass->subgraph.nodes[index];
  if (gradient) SW_TRY(check_gradient(result_of(node), gradient));
  sw_array *accumulator = &pass->accumulators[index];
  sw_array old = *accumulator;
  accumulator->storage = NULL;
  sw_status status =
      gradient ? send(pass, &(sw_edge){.target = node}, result_of(node), gradient) : SW_OK;
  if (status == SW_OK) {
    sw_array_release(&old);
  } else {
    *accumulator = old;
  }
  return status;
}

sw_status sw_step_send(sw_pass *pass, int index, int operand, sw_tensor *gradient) {
  const sw_node *node = pass->subgraph.nodes[index];
  if (node->kind == SW_NODE_OVERWRITE)
    return SW_FAIL(SW_ERR_AUTOGRAD, "the node stands for a write through a view; run() it");
  const sw_slot *slot = &node->slots[operand];
  SW_TRY(check_gradient(&slot->value, gradient));
  return send(pass, &slot->edge, &slot->value, gradient);
}

sw_status sw_step_run(sw_pass *pass, int index, bool check_versions) {
  SW_TRY(refuse_recording());
  sw_subgraph alone = sw_subgraph_node(&pass->subgraph, index);
  if (alone.root->kind == SW_NODE_LEAF)
    return sw_collect_gradient(alone.root, &pass->accumulators[index]);
  SW_TRY(sw_check_runnable(alone.root));
  if (check_versions) SW_TRY(sw_check_versions(&alone));
  pass->check_versions = check_versions;
  sw_mode mode = sw_suspend_mode();
  sw_status status = sw_pass_visit(pass, index);
  sw_restore_mode(mode);
  return status;
}
