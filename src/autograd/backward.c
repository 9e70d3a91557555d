// The ops that read and change collected gradients. They go through apply, so a trace records them.
#include "autograd/backward.h"

#include "apply/apply.h"
#include "apply/observer.h"
#include "apply/parameters.h"
#include "autograd/accumulator.h"
#include "autograd/propagate.h"
#include "base/error.h"
#include "ops/accumulate.h"
#include "storage/aliasing.h"

// Turns a leaf's accumulator into what commit() can use without failing.
static sw_status prepare(sw_node *leaf, sw_array *accumulator, bool dry) {
  sw_array *old = sw_leaf_grad(leaf);
  if (sw_array_is_meta(accumulator) && leaf->device != SW_META && !dry) {
    return SW_FAIL(SW_ERR_NO_DATA,
                   "the result is a meta tensor, so the real leaf of shape {} can get no gradient "
                   "from it; move every leaf to the meta device, or none",
                   sw_shape_of(&accumulator->layout));
  }
  sw_layout layout = sw_node_result(leaf)->value.layout;
  sw_layout_make_like(&layout);
  bool overlapping = false;
  if (old->storage) SW_TRY(sw_overlaps_itself(&old->layout, &overlapping));
  // A grad that was assigned may repeat elements, and then cannot be added to in place.
  leaf->replaces = overlapping;
  if (overlapping) SW_TRY(sw_accumulator_add(accumulator, old));
  return sw_accumulator_own(accumulator, sw_node_result(leaf)->value.dtype, &layout, leaf->device);
}

static void commit(sw_node *leaf, const sw_array *accumulator) {
  sw_array *grad = sw_leaf_grad(leaf);
  if (leaf->replaces) sw_array_release(grad);
  if (!grad->storage) {
    sw_array_share(grad, accumulator);
    return;
  }
  if (!sw_array_is_meta(grad) && !sw_array_is_meta(accumulator)) {
    sw_accumulate(sw_array_span(grad), sw_array_span(accumulator));
  }
  sw_storage_bump(grad->storage, "backward");
  sw_report_write("backward", grad, SW_WROTE_ALL);
}

sw_status sw_collect_gradient(sw_node *leaf, sw_array *accumulator) {
  if (!leaf->collects || !accumulator->storage) return SW_OK;
  SW_TRY(prepare(leaf, accumulator, false));
  commit(leaf, accumulator);
  sw_array_release(accumulator);
  return SW_OK;
}

static sw_status backward(const sw_call *call, sw_tensor **out) {
  (void)out;
  sw_pass pass;
  SW_TRY(sw_propagate(call->operands[0].tensor, call->operands[1].tensor, true, &pass));
  sw_node **nodes = pass.subgraph.nodes;
  sw_status status = SW_OK;
  for (int n = 0; n < pass.subgraph.count && status == SW_OK; n++) {
    if (!nodes[n]->collects) sw_array_release(&pass.accumulators[n]);
    if (pass.accumulators[n].storage) status = prepare(nodes[n], &pass.accumulators[n], call->dry);
  }
  for (int n = 0; n < pass.subgraph.count && status == SW_OK; n++) {
    if (pass.accumulators[n].storage) commit(nodes[n], &pass.accumulators[n]);
    if (call->ints.values[0] == 0) sw_node_spend(nodes[n]);
  }
  sw_pass_release(&pass);
  return status;
}

static sw_status unchecked_grad(const sw_call *call, sw_tensor **out) {
  const sw_tensor *target = call->operands[2].tensor;
  if (!sw_is_tracked(target) || sw_tensor_maker(target)) {
    return SW_FAIL(SW_ERR_AUTOGRAD,
                   "the tensor of shape {} is not a leaf that requires grad; ask for one that is",
                   sw_shape_of(sw_layout_of(target)));
  }
  sw_node *leaf = sw_node_retain(sw_tensor_leaf(target));
  sw_dtype dtype = target->array.dtype;
  sw_pass pass;
  sw_status status = sw_propagate(call->operands[0].tensor, call->operands[1].tensor, false, &pass);
  if (status == SW_OK) {
    int index = sw_subgraph_index(&pass.subgraph, leaf);
    sw_array *accumulator = &pass.accumulators[index];
    if (pass.subgraph.nodes[index] == leaf && accumulator->storage) {
      sw_layout layout = accumulator->layout;
      sw_layout_make_row_major(&layout);
      status = sw_accumulator_own(accumulator, dtype, &layout, accumulator->storage->stands_for);
      if (status == SW_OK) status = sw_tensor_wrap(accumulator, out);
    }
    sw_pass_release(&pass);
  }
  sw_node_release(leaf);
  return status;
}

static sw_status get_grad(const sw_call *call, sw_tensor **out) {
  sw_node *leaf = sw_tensor_leaf(call->operands[0].tensor);
  return leaf && sw_leaf_grad(leaf)->storage ? sw_tensor_wrap(sw_leaf_grad(leaf), out) : SW_OK;
}

static sw_status check_assignable(const sw_tensor *tensor, const sw_array *grad) {
  const sw_array *own = &tensor->array;
  SW_TRY(sw_check_differentiable(own->dtype));
  bool same_shape = sw_same_ints(sw_shape_of(&own->layout), sw_shape_of(&grad->layout));
  if (!same_shape || own->dtype != grad->dtype) {
    return SW_FAIL(same_shape ? SW_ERR_DTYPE : SW_ERR_SHAPE,
                   "the gradient is {} {}, but must be {} {} like its tensor; or assign null",
                   sw_dtype_name(grad->dtype), sw_shape_of(&grad->layout),
                   sw_dtype_name(own->dtype), sw_shape_of(&own->layout));
  }
  if (tensor->view_op && sw_is_tracked(tensor)) {
    return SW_FAIL(SW_ERR_AUTOGRAD,
                   "the tensor is a view made by {}, and only its base collects a gradient; assign "
                   "to the base",
                   tensor->view_op);
  }
  return sw_array_is_meta(own) ? SW_OK : sw_array_need_data(grad);
}

static sw_status set_grad(const sw_call *call, sw_tensor **out) {
  (void)out;
  sw_tensor *tensor = call->operands[0].tensor;
  const sw_tensor *grad = call->operands[1].tensor;
  if (grad) {
    SW_TRY(check_assignable(tensor, &grad->array));
    SW_TRY(sw_tensor_need_leaf(tensor));
  }
  sw_node *leaf = sw_tensor_leaf(tensor);
  if (leaf) sw_array_release(sw_leaf_grad(leaf));
  if (grad) sw_array_share(sw_leaf_grad(leaf), &grad->array);
  return SW_OK;
}

#define GRAD_OP(NAME, PERFORM, PARAMETERS)                                \
  {                                                                       \
    NAME, .parameters = (PARAMETERS), .family = SW_FAMILY_STATE,          \
          .flags = SW_OP_UNSTABLE | SW_OP_USES_GRAD, .perform = (PERFORM) \
  }
#define GRADIENT SW_PARAMETER(TENSOR, "gradient", .optional = true)

static const sw_op backward_op =
    GRAD_OP("backward", backward,
            SW_PARAMETERS(SW_SELF, GRADIENT, SW_OPTION(FLAG, "retainGraph", SW_DEFAULT(false))));
static const sw_op unchecked_grad_op =
    GRAD_OP("uncheckedGrad", unchecked_grad,
            SW_PARAMETERS(SW_SELF, GRADIENT, SW_PARAMETER(TENSOR, "leaf")));
static const sw_op get_grad_op = GRAD_OP("grad", get_grad, sw_self_alone);
static const sw_op set_grad_op = GRAD_OP("grad=", set_grad, SW_PARAMETERS(SW_SELF, GRADIENT));

static sw_status call_op(const sw_op *op, sw_tensor *const *tensors, int count, sw_ints ints,
                         sw_tensor **out) {
  sw_operand operands[SW_MAX_FIXED_OPERANDS];
  for (int i = 0; i < count; i++) operands[i] = SW_TENSOR(tensors[i]);

  return sw_apply_call(&(sw_call){.op = op, .operands = operands, .count = count, .ints = ints},
                       out);
}

sw_status sw_backward(sw_tensor *tensor, sw_tensor *gradient, bool retain_graph) {
  return call_op(&backward_op, (sw_tensor *[]){tensor, gradient}, 2, SW_INTS(retain_graph), NULL);
}

sw_status sw_unchecked_grad(sw_tensor *tensor, sw_tensor *gradient, sw_tensor *leaf,
                            sw_tensor **out) {
  return call_op(&unchecked_grad_op, (sw_tensor *[]){tensor, gradient, leaf}, 3, SW_NO_INTS, out);
}

sw_status sw_grad(sw_tensor *tensor, sw_tensor **out) {
  return call_op(&get_grad_op, &tensor, 1, SW_NO_INTS, out);
}

sw_status sw_set_grad(sw_tensor *tensor, sw_tensor *grad) {
  return call_op(&set_grad_op, (sw_tensor *[]){tensor, grad}, 2, SW_NO_INTS, NULL);
}
