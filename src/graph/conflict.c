#include "graph/conflict.h"

#include "base/error.h"

static sw_saved_tensor last_conflict;

const sw_saved_tensor *sw_last_conflict(void) { return &last_conflict; }

void sw_set_conflict(const sw_saved_tensor *saved) {
  last_conflict = *saved;
  last_conflict.shape = last_conflict.strides = SW_NO_INTS;
}

const char *sw_slot_role(const sw_node *node, int index) {
  static const char *const operands[] = {"first operand", "second operand", "third operand"};
  if (index >= node->count) return index == node->count ? "output" : "indices";
  if (index > 2) return "input";
  int tensors = 0;
  for (int i = 0; i < node->count; i++) tensors += node->slots[i].is_tensor;
  return tensors == 1 ? "input" : operands[index];
}

sw_saved_tensor sw_describe_saved(const char *op, int64_t node_id, const char *role,
                                  const sw_array *value, int64_t version) {
  const sw_storage *storage = value->storage;
  return (sw_saved_tensor){
      .op = op,
      .role = role,
      .modified_by = storage->version == version ? NULL : storage->last_writer,
      .node_id = node_id,
      .storage_id = storage->id,
      .saved_version = version,
      .current_version = storage->version,
      .dtype = value->dtype,
      .shape = sw_shape_of(&value->layout),
      .strides = sw_strides_of(&value->layout),
      .offset = value->layout.offset,
  };
}

sw_status sw_check_saved(const sw_saved_tensor *saved) {
  if (!saved->modified_by) return SW_OK;
  sw_set_conflict(saved);
  return SW_FAIL(
      SW_ERR_VERSION,
      "{} saved its {} ({} {}, storage {}) at version {}, but {} has since written to "
      "that storage, which is now at version {}, so the gradient could be wrong. Use the "
      "op that makes a new tensor instead of the write, write to a clone(), or move the "
      "write after backward(). A write through any view or detach() counts",
      saved->op, saved->role, sw_dtype_name(saved->dtype), saved->shape, saved->storage_id,
      saved->saved_version, saved->modified_by, saved->current_version);
}
