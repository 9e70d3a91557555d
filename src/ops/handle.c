// Ops that change what a handle is, and no byte.
#include "apply/history.h"
#include "apply/observer.h"
#include "base/error.h"
#include "ops/table.h"
#include "storage/aliasing.h"

static void move_to(sw_tensor *tensor, const sw_array *array) {
  sw_storage *old = tensor->array.storage;
  sw_array_share(&tensor->array, array);
  sw_storage_release(old);
}

static sw_status inplace_assign(const sw_call *call, sw_tensor **out) {
  (void)out;
  sw_tensor *self = call->operands[0].tensor;
  sw_tensor *other = call->operands[1].tensor;
  if (self == other) return SW_OK;
  SW_TRY(sw_tensor_need_variable(other));
  sw_tensor_join(self, other);
  move_to(self, &other->array);
  return SW_OK;
}

static sw_status check_shareable(const sw_tensor *source, const sw_tensor *destination) {
  for (int i = 0; i < 2; i++) {
    const sw_layout *layout = sw_layout_of(i == 0 ? source : destination);
    if (sw_layout_is_contiguous(layout)) continue;
    return SW_FAIL(SW_ERR_NOT_CONTIGUOUS,
                   "the {}, of shape {} with strides {}, is not contiguous; call contiguous() "
                   "first, or rebind with inplaceAssign()",
                   i == 0 ? "source" : "destination", sw_shape_of(layout), sw_strides_of(layout));
  }
  const sw_layout *from = sw_layout_of(source);
  const sw_layout *to = sw_layout_of(destination);
  if (sw_layout_numel(to) > sw_layout_numel(from)) {
    return SW_FAIL(SW_ERR_SHAPE,
                   "the destination's shape {} has more elements than the source's {}; share a "
                   "larger buffer",
                   sw_shape_of(to), sw_shape_of(from));
  }
  bool from_meta = source->array.storage->stands_for == SW_META;
  if ((sw_is_tracked(destination) || sw_tensor_leaf(destination)) &&
      from_meta != (destination->array.storage->stands_for == SW_META)) {
    return SW_FAIL(SW_ERR_NO_DATA,
                   "the destination takes part in autograd, so it cannot move {} the meta device; "
                   "detach() it first",
                   from_meta ? "to" : "off");
  }
  if (sw_is_tracked(destination) && destination->array.dtype != source->array.dtype) {
    return SW_FAIL(SW_ERR_DTYPE,
                   "the destination requires grad, so it cannot change from {} to {}; convert the "
                   "source with to(), or detach() the destination",
                   sw_dtype_name(destination->array.dtype), sw_dtype_name(source->array.dtype));
  }
  return SW_OK;
}

// Older views stay on the old storage with the old variable, so the handle needs its own.
static sw_status variable_for_move(const sw_tensor *tensor, const sw_array *moved,
                                   sw_variable **out) {
  const sw_variable *old = tensor->variable;
  if (tensor->view_op && sw_is_tracked(tensor)) {
    return sw_pass_variable(tensor->view_op, tensor, moved, out);
  }
  if (!old || tensor->view_op || moved->dtype != tensor->array.dtype) return SW_OK;
  sw_variable *variable = sw_variable_new(moved);
  if (!variable) return SW_ERR_OUT_OF_MEMORY;
  variable->history = sw_node_retain(old->history);
  variable->leaf = sw_node_retain(old->leaf);
  variable->aliases_leaf = old->aliases_leaf;
  *out = variable;
  return SW_OK;
}

static sw_status share_buffer_to(const sw_call *call, sw_tensor **out) {
  (void)out;
  sw_tensor *destination = call->operands[1].tensor;
  if (destination == call->operands[0].tensor) return check_shareable(destination, destination);
  SW_TRY(check_shareable(call->operands[0].tensor, destination));
  sw_array moved = *sw_input(call, 0);
  moved.layout = *sw_layout_of(destination);
  moved.layout.offset = sw_input(call, 0)->layout.offset;
  sw_variable *variable = NULL;
  SW_TRY(variable_for_move(destination, &moved, &variable));
  sw_tensor_rebase(destination, variable);
  move_to(destination, &moved);
  return SW_OK;
}

static sw_status stop_tracking(sw_tensor *tensor) {
  sw_variable *variable = tensor->variable;
  if (variable->history != sw_tensor_leaf(tensor)) {
    return SW_FAIL(SW_ERR_AUTOGRAD,
                   "the tensor comes from {}, so it is no leaf and cannot stop requiring grad; use "
                   "detach()",
                   sw_tensor_maker(tensor));
  }
  variable->leaf->collects = variable->overlapping = false;
  sw_node_release(variable->history);
  variable->history = NULL;
  return SW_OK;
}

static sw_status set_requires_grad(const sw_call *call, sw_tensor **out) {
  (void)out;
  sw_tensor *tensor = call->operands[0].tensor;
  bool on = call->ints.values[0] != 0;
  if (on == sw_is_tracked(tensor)) return SW_OK;
  if (!on) return stop_tracking(tensor);
  SW_TRY(sw_check_differentiable(tensor->array.dtype));
  bool overlapping;
  SW_TRY(sw_overlaps_itself(sw_layout_of(tensor), &overlapping));
  SW_TRY(sw_tensor_need_leaf(tensor));
  sw_variable *variable = tensor->variable;
  variable->overlapping = overlapping;
  variable->history = sw_node_retain(variable->leaf);
  variable->leaf->collects = true;
  return SW_OK;
}

static sw_status bump_version(const sw_call *call, sw_tensor **out) {
  (void)out;
  sw_storage_bump(sw_input(call, 0)->storage, call->op->name);
  sw_report_write(call->op->name, sw_input(call, 0), SW_WROTE_UNKNOWN);
  return SW_OK;
}

#define STATE(NAME, PARAMETERS, FLAGS, PERFORM)                                    \
  {                                                                                \
    NAME, .parameters = (PARAMETERS), .family = SW_FAMILY_STATE, .flags = (FLAGS), \
          .perform = (PERFORM)                                                     \
  }

const sw_op sw_handle_ops[] = {
    STATE("inplaceAssign", SW_METHOD(SW_PARAMETER(TENSOR, "other")), SW_OP_UNSTABLE | SW_OP_REBINDS,
          inplace_assign),
    STATE("shareBufferTo", SW_METHOD(SW_PARAMETER(TENSOR, "destination")),
          SW_OP_UNSTABLE | SW_OP_REBINDS, share_buffer_to),
    STATE("requiresGrad_", SW_METHOD(SW_PARAMETER(FLAG, "on", SW_DEFAULT(true))), SW_OP_REBINDS,
          set_requires_grad),
    STATE("bumpVersion", sw_self_alone, 0, bump_version),
    {0},
};
