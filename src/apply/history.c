#include "apply/history.h"

#include "apply/apply.h"
#include "apply/observer.h"
#include "apply/parameters.h"
#include "apply/provenance.h"
#include "base/error.h"
#include "graph/region.h"
#include "storage/aliasing.h"

// A node that hands the gradient of `result` on to `source`. Returns NULL as sw_heap_alloc does.
static sw_node *new_pass_node(const char *name, const sw_tensor *source, const sw_array *result) {
  sw_node *node = sw_node_new(SW_NODE_PASS, name, 1);
  if (!node || sw_tensor_edge(source, NULL, &node->slots[0].edge) != SW_OK) {
    sw_node_release(node);
    return NULL;
  }
  for (int i = 0; i < node->slot_count; i++)
    sw_array_describe(&node->slots[i].value, result->dtype, &result->layout);
  return node;
}

sw_status sw_pass_variable(const char *name, const sw_tensor *source, const sw_array *base,
                           sw_variable **out) {
  sw_variable *variable = sw_variable_new(base);
  if (variable) variable->history = new_pass_node(name, source, base);
  if (!variable || !variable->history) {
    sw_variable_release(variable);
    return SW_ERR_OUT_OF_MEMORY;
  }
  variable->aliases_leaf = sw_variable_guards_leaf(source->variable);
  *out = variable;
  return SW_OK;
}

sw_status sw_need_view_node(sw_tensor *view) {
  if (sw_has_view_node(view)) return SW_OK;
  sw_node *node = new_pass_node(view->view_op, view, &view->array);
  sw_tensor_set_view_node(view, node);
  return node ? SW_OK : SW_ERR_OUT_OF_MEMORY;
}

// Where indices of a tensor meet, a place in the storage does not say which of them a view took. So
// this finds the window of the view's node by taking the same view of a row-major twin.
static sw_status find_window_by_index(const sw_call *call, const sw_tensor *view, sw_node *node) {
  sw_tensor twin = *call->operands[0].tensor;
  sw_outcome seen = {.dtype = twin.array.dtype, .layout = view->array.layout};
  if (!(call->op->flags & SW_OP_ADDRESSES)) {
    sw_layout_make_row_major(&twin.array.layout);
    sw_call on_twin = *call;
    on_twin.operands = &SW_TENSOR(&twin);
    SW_TRY(call->op->infer(&on_twin, &seen));
  }
  node->slots[0].edge.window = sw_window_new(&twin.array, seen.dtype, &seen.layout);
  return node->slots[0].edge.window ? SW_OK : SW_ERR_OUT_OF_MEMORY;
}

// A view of a leaf that overlaps itself becomes a base of its own.
static sw_status link_as_base(const sw_call *call, sw_tensor *view) {
  sw_variable *variable;
  SW_TRY(sw_pass_variable(call->op->name, call->operands[0].tensor, &view->array, &variable));
  sw_tensor_rebase(view, variable);
  SW_TRY(find_window_by_index(call, view, variable->history));
  return sw_overlaps_itself(sw_layout_of(view), &variable->overlapping);
}

// A view of a view that has a node gets one too, which leads to that one.
static sw_status link_through_node(const sw_call *call, sw_tensor *view) {
  sw_node *node = new_pass_node(call->op->name, call->operands[0].tensor, &view->array);
  sw_tensor_set_view_node(view, node);
  return node ? find_window_by_index(call, view, node) : SW_ERR_OUT_OF_MEMORY;
}

sw_status sw_link_view(const sw_call *call, sw_effect effect, sw_tensor *view) {
  sw_tensor *input = call->operands[0].tensor;
  SW_TRY(sw_tensor_need_variable(input));
  sw_variable *variable = input->variable;
  if (!variable) return SW_OK;
  sw_tensor_join(view, input);
  if (effect == SW_EFFECT_SAME) return SW_OK;
  view->view_op = call->op->name;
  view->muted |= variable->history && sw_no_grad_depth > 0;
  if (!sw_is_tracked(view)) {
    sw_tensor_set_view_node(view, NULL);
    return SW_OK;
  }
  if (sw_has_view_node(input)) return link_through_node(call, view);
  return variable->overlapping && !input->view_op ? link_as_base(call, view) : SW_OK;
}

static bool has_tracked_operand(const sw_call *call) {
  for (int i = 0; i < call->count; i++) {
    if (call->operands[i].tensor && sw_is_tracked(call->operands[i].tensor)) return true;
  }
  return false;
}

static bool needs_node(const sw_call *call, sw_dtype result) {
  return sw_no_grad_depth == 0 && has_tracked_operand(call) && call->op->gradient &&
         sw_is_inexact(result);
}

// `first` is where a write finds its first operand, or NULL for the operand as it is.
static sw_status connect_operands(sw_node *node, const sw_call *call, const sw_layout *first,
                                  unsigned *saves) {
  int fixed = sw_fixed_operand_count(call->op->parameters);
  for (int i = 0; i < call->count; i++) {
    const sw_tensor *tensor = call->operands[i].tensor;
    const sw_layout *part = i == 0 ? first : NULL;
    sw_slot *slot = &node->slots[i];
    if (!tensor) {
      slot->number = call->operands[i].number;
      continue;
    }
    slot->is_tensor = true;
    sw_array_describe(&slot->value, tensor->array.dtype, part ? part : sw_layout_of(tensor));
    if (!sw_is_tracked(tensor)) continue;
    SW_TRY(sw_tensor_edge(tensor, part, &slot->edge));
    *saves |= call->op->saves[i < fixed ? i : 0];
  }
  return SW_OK;
}

static sw_status save_private_copy(sw_slot *slot, const sw_array *value) {
  sw_array copy;
  SW_TRY(sw_array_snapshot(value, &copy));
  sw_status status = sw_slot_save(slot, &copy, 0);
  sw_array_release(&copy);
  return status;
}

static sw_node *new_node_for(const sw_call *call) {
  sw_node *node =
      sw_node_new_op(sw_call_name(call), call->count, sw_result_count(call->op), call->ints);
  if (node) node->op = call->op;
  return node;
}

static bool is_saved(const sw_call *call, unsigned saves, int operand) {
  if (saves == 0) return false;
  bool in_list = operand >= sw_fixed_operand_count(call->op->parameters);
  return saves & (in_list ? SW_SAVES_LIST : 1U << operand);
}

// `indices` is the op's second result, if it has one.
static sw_status fill_node(sw_node *node, const sw_call *call, const sw_array *result,
                           const sw_array *indices, bool writes, const sw_layout *part) {
  unsigned saves = 0;
  SW_TRY(connect_operands(node, call, part, &saves));
  sw_slot *result_slot = sw_node_result(node);
  result_slot->is_tensor = true;
  sw_array_describe(&result_slot->value, result->dtype, &result->layout);
  if (sw_current_region) sw_region_enrol(node, sw_call_digest(call));
  for (int i = 0; i < call->count; i++) {
    bool wanted = is_saved(call, saves, i);
    // A number has no version, but backward spends it like a tensor, as PyTorch's does.
    node->slots[i].saved = wanted;
    if (!wanted || !call->operands[i].tensor) continue;
    const sw_array *value = sw_input(call, i);
    SW_TRY(writes && i == 0 ? save_private_copy(&node->slots[i], value)
                            : sw_slot_save(&node->slots[i], value, value->storage->version));
  }
  if (indices && (saves & SW_SAVES_INDICES)) {
    sw_slot *slot = result_slot + 1;
    slot->is_tensor = true;
    sw_array_describe(&slot->value, indices->dtype, &indices->layout);
    SW_TRY(sw_slot_save(slot, indices, indices->storage->version));
  }
  // A slot holds a storage and no handle, so a node that saves its own result makes no cycle.
  if (saves & SW_SAVES_RESULT)
    SW_TRY(sw_slot_save(result_slot, result, result->storage->version + writes));
  if (sw_observing) sw_report_saved(node);
  return SW_OK;
}

sw_status sw_record_fresh(const sw_call *call, sw_tensor *const *results) {
  sw_tensor *result = results[0];
  if (!needs_node(call, result->array.dtype)) return SW_OK;
  SW_TRY(sw_tensor_need_variable(result));
  sw_node *node = new_node_for(call);
  if (!node) return SW_ERR_OUT_OF_MEMORY;
  result->variable->history = node;
  const sw_array *indices = sw_result_count(call->op) > 1 ? &results[1]->array : NULL;
  return fill_node(node, call, &result->array, indices, false, NULL);
}

static sw_status check_write_allowed(const sw_call *call) {
  const sw_tensor *self = call->operands[0].tensor;
  if (sw_no_grad_depth > 0 || !self->variable) return SW_OK;
  if (sw_variable_guards_leaf(self->variable)) {
    bool is_leaf = !self->view_op && !self->variable->aliases_leaf;
    return SW_FAIL(SW_ERR_AUTOGRAD,
                   "the destination, of shape {}, is {}a leaf that requires grad, and its gradient "
                   "is for the values it has now; write inside noGrad(), as an optimiser does, or "
                   "to a clone()",
                   sw_shape_of(sw_layout_of(self)), is_leaf ? "" : "a view of ");
  }
  if (self->muted && (self->variable->history || has_tracked_operand(call))) {
    return SW_FAIL(SW_ERR_AUTOGRAD,
                   "the destination, of shape {}, is a view taken inside noGrad() of a tensor that "
                   "requires grad; take the view and write to it both inside noGrad(), or both "
                   "outside",
                   sw_shape_of(sw_layout_of(self)));
  }
  return SW_OK;
}

// Puts `*history`, the history of a window, on top of the base's.
static sw_status overwrite(const sw_variable *variable, const sw_array *destination,
                           sw_node **history) {
  sw_node *node = sw_node_new(SW_NODE_OVERWRITE, (*history)->name, 2);
  if (!node) return SW_ERR_OUT_OF_MEMORY;
  node->slots[0].edge.target = sw_node_retain(variable->history);
  node->slots[1].edge.target = *history;
  *history = node;
  node->window = sw_window_new(&variable->base, destination->dtype, &destination->layout);
  return node->window ? SW_OK : SW_ERR_OUT_OF_MEMORY;
}

sw_status sw_prepare_write(const sw_call *call, const sw_array *destination, sw_node **history) {
  SW_TRY(check_write_allowed(call));
  if (!needs_node(call, destination->dtype)) return SW_OK;
  sw_tensor *self = call->operands[0].tensor;
  SW_TRY(sw_tensor_need_variable(self));
  *history = new_node_for(call);
  if (!*history) return SW_ERR_OUT_OF_MEMORY;
  bool whole = !self->view_op && sw_layout_equal(sw_layout_of(self), &destination->layout);
  sw_status status =
      fill_node(*history, call, destination, NULL, true, whole ? NULL : &destination->layout);
  if (status == SW_OK && !whole) status = overwrite(self->variable, destination, history);
  if (status != SW_OK) sw_node_release(*history);
  return status;
}
