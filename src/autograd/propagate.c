#include "autograd/propagate.h"

#include "apply/apply.h"
#include "autograd/accumulator.h"
#include "autograd/recompute.h"
#include "base/error.h"
#include "graph/conflict.h"
#include "ops/gradient.h"

static sw_status check_saved(void *context, const sw_saved_tensor *saved) {
  (void)context;
  return sw_check_saved(saved);
}

sw_status sw_check_runnable(const sw_node *node) {
  if (node->spent) {
    return SW_FAIL(SW_ERR_AUTOGRAD,
                   "an earlier backward() freed what {} saved; give that call {retainGraph: "
                   "true}, or compute the tensor again",
                   node->name);
  }
  if (node->kind == SW_NODE_UNKNOWN) {
    return SW_FAIL(SW_ERR_AUTOGRAD,
                   "the graph goes on outside the traced function, through a tensor that is no "
                   "leaf, or an input of a functional trace; return the result, and call "
                   "backward() outside");
  }
  if (node->kind == SW_NODE_GRAFT) {
    return SW_FAIL(SW_ERR_AUTOGRAD,
                   "the graph holds a graft(), which has no rule for its gradients; step through a "
                   "BackwardPass, and send() them");
  }
  return SW_OK;
}

sw_status sw_check_versions(const sw_subgraph *subgraph) {
  return sw_subgraph_saved(subgraph, check_saved, NULL);
}

static sw_status check_graph(const sw_pass *pass) {
  for (int n = 0; n < pass->subgraph.count; n++) SW_TRY(sw_check_runnable(pass->subgraph.nodes[n]));
  return pass->check_versions ? sw_check_versions(&pass->subgraph) : SW_OK;
}

static sw_array *accumulator_of(sw_pass *pass, const sw_node *node) {
  return &pass->accumulators[sw_subgraph_index(&pass->subgraph, node)];
}

void sw_pass_send(sw_pass *pass, sw_builder *b, const sw_edge *edge, const sw_array *operand,
                  sw_tensor *gradient) {
  if (!gradient) return;
  sw_array target = *operand;
  sw_window window;
  if (edge->window) {
    // A reduction sums an expanded dim faster, and more exactly, than adding its slices would.
    window = *edge->window;
    sw_layout_collapse(&window.view.layout);
  }
  // A gradient is not rounded to a half type until its node has all of it.
  const sw_layout *last = edge->window ? &window.view.layout : &operand->layout;
  if (gradient->array.dtype != operand->dtype ||
      sw_layout_numel(sw_layout_of(gradient)) > sw_layout_numel(last)) {
    target.dtype = sw_compute_dtype(operand->dtype);
  }
  gradient = sw_fit_gradient(b, gradient, &target);
  if (edge->window) {
    target.layout = *last;
    gradient = sw_fit_gradient(b, gradient, &target);
  }
  if (b->status == SW_OK && !sw_array_is_meta(&b->grad->array)) {
    b->status = sw_array_need_data(&gradient->array);
  }
  if (b->status != SW_OK) return;
  sw_array *accumulator = accumulator_of(pass, edge->target);
  b->status = edge->window ? sw_accumulator_add_view(accumulator, &window, &gradient->array)
                           : sw_accumulator_add(accumulator, &gradient->array);
}

static sw_status split_overwritten(sw_pass *pass, const sw_node *node, sw_array *accumulator) {
  sw_array taken;
  sw_status status = sw_accumulator_take_view(accumulator, node->window, &taken);
  for (int i = 0; i < 2 && status == SW_OK; i++) {
    const sw_node *target = node->slots[i].edge.target;
    if (!target) continue;
    status = sw_accumulator_add(accumulator_of(pass, target), i == 0 ? accumulator : &taken);
  }
  sw_array_release(&taken);
  return status;
}

// The rules of the other families may sum, and so work in float32 for the half types. A matrix
// product does that by itself, and a custom op is promised its own dtype.
static bool works_in_own_dtype(const sw_op *op) {
  return op->family == SW_FAMILY_ELEMENTWISE || op->family == SW_FAMILY_MATMUL ||
         op->family == SW_FAMILY_CUSTOM || op->gradient == sw_unchanged_gradient;
}

static sw_status apply_rule(sw_pass *pass, sw_node *node, sw_array *accumulator) {
  sw_call call = {.op = node->op, .ints = node->ints};
  sw_builder b = {.call = &call, .node = node, .check_versions = pass->check_versions};
  sw_gradient_rule *rule = node->kind == SW_NODE_OP ? node->op->gradient : sw_unchanged_gradient;
  if (node->kind == SW_NODE_OP) {
    SW_TRY(sw_array_convert(accumulator, sw_node_result(node)->value.dtype));
    b.widens = !works_in_own_dtype(node->op);
    if (b.widens) SW_TRY(sw_array_convert(accumulator, sw_compute_dtype(accumulator->dtype)));
  }
  b.grad = sw_adopt(&b, sw_tensor_wrap(accumulator, &b.grad), &b.grad);
  sw_array_release(accumulator);
  for (int i = 0; i < node->count && b.status == SW_OK; i++) {
    const sw_slot *slot = &node->slots[i];
    if (!slot->edge.target) continue;
    b.sum = slot->edge.window ? NULL : accumulator_of(pass, slot->edge.target);
    sw_pass_send(pass, &b, &slot->edge, &slot->value, rule(&b, i));
  }
  sw_builder_finish(&b);
  return b.status;
}

static void leave_region(sw_pass *pass) {
  if (pass->rerun) sw_region_drop_recomputed(pass->rerun);
  sw_region_release(pass->rerun);
  pass->rerun = NULL;
}

static sw_status enter_region(sw_pass *pass, sw_region *region) {
  leave_region(pass);
  pass->rerun = region;
  region->references++;
  sw_status status = sw_region_rerun(region, pass->check_versions);
  if (status != SW_OK) leave_region(pass);
  return status;
}

sw_status sw_pass_visit(sw_pass *pass, int index) {
  sw_node *node = pass->subgraph.nodes[index];
  sw_array *accumulator = &pass->accumulators[index];
  if (node->kind == SW_NODE_LEAF || !accumulator->storage) return SW_OK;
  if (node->region && node->region != pass->rerun) SW_TRY(enter_region(pass, node->region));
  sw_status status = node->kind == SW_NODE_OVERWRITE ? split_overwritten(pass, node, accumulator)
                                                     : apply_rule(pass, node, accumulator);
  sw_array_release(accumulator);
  return status;
}

static sw_status check_seed(const sw_tensor *tensor, const sw_tensor *gradient) {
  sw_ints shape = sw_shape_of(sw_layout_of(tensor));
  if (!gradient) {
    if (sw_layout_numel(sw_layout_of(tensor)) == 1 && !sw_is_complex(tensor->array.dtype))
      return SW_OK;
    return SW_FAIL(SW_ERR_AUTOGRAD,
                   "the tensor is {} {}, not one real number; reduce it first, as with sum(), or "
                   "pass a gradient of that shape",
                   sw_dtype_name(tensor->array.dtype), shape);
  }
  if (!sw_same_ints(shape, sw_shape_of(sw_layout_of(gradient)))) {
    return SW_FAIL(SW_ERR_SHAPE, "the gradient has shape {}, but must have the tensor's, {}",
                   sw_shape_of(sw_layout_of(gradient)), shape);
  }
  return sw_array_is_meta(&tensor->array) ? SW_OK : sw_array_need_data(&gradient->array);
}

static sw_status seed(sw_pass *pass, sw_tensor *tensor, sw_tensor *gradient) {
  sw_builder b = {.grad = tensor};
  if (!gradient || sw_array_is_meta(&tensor->array)) {
    gradient = op_add(&b, sw_zeros_for(&b, SW_NO_INTS), 1.0);
  }
  sw_edge edge = {0};
  if (b.status == SW_OK) b.status = sw_tensor_edge(tensor, NULL, &edge);
  if (b.status == SW_OK) sw_pass_send(pass, &b, &edge, &tensor->array, gradient);
  sw_node_release(edge.target);
  sw_heap_free(edge.window);
  sw_builder_finish(&b);
  return b.status;
}

sw_status sw_pass_begin(sw_tensor *tensor, sw_tensor *gradient, sw_pass *pass) {
  if (sw_current_region) {
    return SW_FAIL(SW_ERR_AUTOGRAD,
                   "the function given to recompute() runs twice, so it cannot run a backward "
                   "pass; do that outside it");
  }
  SW_TRY(sw_subgraph_of(tensor, &pass->subgraph));
  pass->rerun = NULL;
  pass->accumulators =
      sw_heap_alloc_zeroed((uint64_t)pass->subgraph.count * sizeof *pass->accumulators);
  sw_status status = pass->accumulators ? check_seed(tensor, gradient) : SW_ERR_OUT_OF_MEMORY;
  sw_mode mode = sw_suspend_mode();
  if (status == SW_OK) status = seed(pass, tensor, gradient);
  sw_restore_mode(mode);
  if (status != SW_OK) sw_pass_release(pass);
  return status;
}

sw_status sw_propagate(sw_tensor *tensor, sw_tensor *gradient, bool check_versions, sw_pass *pass) {
  SW_TRY(sw_pass_begin(tensor, gradient, pass));
  pass->check_versions = check_versions;
  sw_mode mode = sw_suspend_mode();
  sw_status status = check_graph(pass);
  for (int n = 0; n < pass->subgraph.count && status == SW_OK; n++) status = sw_pass_visit(pass, n);
  leave_region(pass);
  sw_restore_mode(mode);
  if (status != SW_OK) sw_pass_release(pass);
  return status;
}

void sw_pass_release(sw_pass *pass) {
  leave_region(pass);
  for (int n = 0; pass->accumulators && n < pass->subgraph.count; n++)
    sw_array_release(&pass->accumulators[n]);
  sw_heap_free(pass->accumulators);
  sw_subgraph_release(&pass->subgraph);
}
