#include "tensor/tensor.h"

#include "base/error.h"
#include "graph/region.h"

static sw_pool handles = {.size = sizeof(sw_tensor)};
static int64_t live_tensors;

int64_t sw_tensor_count(void) { return live_tensors; }

sw_status sw_tensor_new(sw_storage *storage, sw_dtype dtype, const sw_layout *layout,
                        sw_tensor **out) {
  sw_tensor *tensor = sw_pool_take(&handles);
  if (!tensor) return SW_ERR_OUT_OF_MEMORY;
  sw_array_describe(&tensor->array, dtype, layout);
  tensor->array.storage = sw_storage_retain(storage);
  tensor->references = 1;
  tensor->variable = NULL;
  tensor->view_op = NULL;
  tensor->view_node = NULL;
  tensor->muted = tensor->held = tensor->kept = false;
  tensor->recording = 0;
  live_tensors++;
  *out = tensor;
  return SW_OK;
}

sw_status sw_tensor_allocate(sw_dtype dtype, const sw_layout *layout, sw_device device,
                             sw_tensor **out) {
  sw_storage *storage;
  SW_TRY(sw_storage_new(sw_layout_numel(layout), dtype, device, &storage));
  sw_status status = sw_tensor_new(storage, dtype, layout, out);
  sw_storage_release(storage);
  return status;
}

sw_tensor *sw_retain(sw_tensor *tensor) {
  if (tensor) tensor->references++;
  return tensor;
}

void sw_release(sw_tensor *tensor) {
  if (!tensor || --tensor->references > 0) return;
  live_tensors--;
  if (tensor->view_node) sw_node_release(tensor->view_node);
  sw_variable_release(tensor->variable);
  sw_storage_release(tensor->array.storage);
  sw_pool_give(&handles, tensor);
}

void sw_release_list(sw_tensor_list list) {
  for (int i = 0; i < list.count; i++) sw_release(list.items[i]);
  sw_heap_free(list.items);
}

sw_status sw_tensor_need_variable(sw_tensor *tensor) {
  if (tensor->variable || !sw_is_inexact(tensor->array.dtype)) return SW_OK;
  tensor->variable = sw_variable_new(&tensor->array);
  return tensor->variable ? SW_OK : SW_ERR_OUT_OF_MEMORY;
}

void sw_tensor_set_view_node(sw_tensor *view, sw_node *node) {
  if (view->view_node) sw_node_release(view->view_node);
  view->view_node = node;
  if (node) view->view_history = view->variable->history;
}

static void set_place(sw_tensor *tensor, sw_variable *variable, const char *view_op, bool muted) {
  sw_variable *old = tensor->variable;
  tensor->variable = variable;
  tensor->view_op = view_op;
  tensor->muted = muted;
  if (old) sw_variable_release(old);
}

void sw_tensor_join(sw_tensor *tensor, const sw_tensor *other) {
  if (other->variable) other->variable->references++;
  set_place(tensor, other->variable, other->view_op, other->muted);
  bool has_node = other->variable && sw_has_view_node(other);
  sw_tensor_set_view_node(tensor, has_node ? sw_node_retain(other->view_node) : NULL);
}

void sw_tensor_rebase(sw_tensor *tensor, sw_variable *variable) {
  set_place(tensor, variable, NULL, false);
  sw_tensor_set_view_node(tensor, NULL);
}

sw_status sw_tensor_edge(const sw_tensor *tensor, const sw_layout *layout, sw_edge *out) {
  if (!layout && sw_has_view_node(tensor)) {
    out->target = sw_node_retain(tensor->view_node);
    return SW_OK;
  }
  if (tensor->view_op || layout) {
    out->window = sw_window_new(&tensor->variable->base, tensor->array.dtype,
                                layout ? layout : sw_layout_of(tensor));
    if (!out->window) return SW_ERR_OUT_OF_MEMORY;
  }
  out->target = sw_node_retain(tensor->variable->history);
  return SW_OK;
}

const char *sw_tensor_maker(const sw_tensor *tensor) {
  if (!sw_is_tracked(tensor)) return NULL;
  return tensor->view_op ? tensor->view_op : tensor->variable->history->name;
}

sw_node *sw_tensor_leaf(const sw_tensor *tensor) {
  return tensor->variable && !tensor->view_op ? tensor->variable->leaf : NULL;
}

sw_status sw_tensor_need_leaf(sw_tensor *tensor) {
  if (sw_tensor_leaf(tensor)) return SW_OK;
  sw_node *leaf = sw_node_new(SW_NODE_LEAF, NULL, 1);
  if (!leaf) return SW_ERR_OUT_OF_MEMORY;
  if (!tensor->variable || tensor->view_op) {
    sw_variable *variable = sw_variable_new(&tensor->array);
    if (!variable) {
      sw_node_release(leaf);
      return SW_ERR_OUT_OF_MEMORY;
    }
    sw_tensor_rebase(tensor, variable);
  }
  leaf->device = tensor->array.storage->stands_for;
  sw_array_describe(&sw_node_result(leaf)->value, tensor->array.dtype, sw_layout_of(tensor));
  tensor->variable->leaf = leaf;
  return SW_OK;
}

sw_status sw_tensor_assume_history(sw_tensor *tensor) {
  SW_TRY(sw_tensor_need_variable(tensor));
  tensor->variable->history = sw_node_new(SW_NODE_UNKNOWN, "input", 0);
  return tensor->variable->history ? SW_OK : SW_ERR_OUT_OF_MEMORY;
}

sw_status sw_tensor_begin_read(const sw_tensor *tensor) {
  SW_TRY(sw_array_need_data(&tensor->array));
  return sw_current_region ? sw_region_watch(&tensor->array) : SW_OK;
}
