#include "trace/stand_in.h"

#include "base/error.h"
#include "trace/signature.h"

static sw_status mirror(const sw_array *real, sw_array *out) {
  sw_array_describe(out, real->dtype, &real->layout);
  SW_TRY(sw_storage_new(real->storage->nbytes, SW_UINT8, SW_META, &out->storage));
  out->storage->stands_for = real->storage->stands_for;
  out->storage->version = real->storage->version;
  out->storage->may_alias = true;
  return SW_OK;
}

static sw_status mirror_autograd(const sw_tensor *real, bool writable, sw_tensor *stand_in) {
  uint8_t state = sw_autograd_state(real);
  bool is_leaf = (state & SW_STATE_LEAF) && !writable;
  if ((state & SW_STATE_TRACKED) && !is_leaf) {
    SW_TRY(sw_tensor_assume_history(stand_in));
    stand_in->variable->history->name = sw_tensor_maker(real);
    if (!writable) stand_in->view_op = real->view_op;
    stand_in->variable->aliases_leaf = !writable && sw_variable_guards_leaf(real->variable);
  }
  if (!(state & SW_STATE_HAS_GRAD) && !((state & SW_STATE_TRACKED) && is_leaf)) return SW_OK;
  SW_TRY(sw_tensor_need_leaf(stand_in));
  sw_variable *variable = stand_in->variable;
  if ((state & SW_STATE_TRACKED) && is_leaf) {
    variable->history = sw_node_retain(variable->leaf);
    variable->leaf->collects = true;
  }
  if (!(state & SW_STATE_HAS_GRAD)) return SW_OK;
  return mirror(sw_leaf_grad(sw_tensor_leaf(real)), sw_leaf_grad(variable->leaf));
}

sw_status sw_make_stand_in(const sw_tensor *real, bool writable, sw_tensor **out) {
  sw_array array;
  SW_TRY(mirror(&real->array, &array));
  sw_tensor *stand_in = NULL;
  sw_status status = sw_tensor_wrap(&array, &stand_in);
  sw_array_release(&array);
  if (status == SW_OK) status = mirror_autograd(real, writable, stand_in);
  if (status == SW_OK) {
    *out = stand_in;
  } else {
    sw_release(stand_in);
  }
  return status;
}

static sw_status placeholder(sw_ints shape, sw_dtype dtype, sw_device device, sw_tensor **out) {
  sw_layout layout;
  SW_TRY(sw_dtype_from_int(dtype, &dtype));
  SW_TRY(sw_device_from_int(device, &device));
  SW_TRY(sw_layout_set_shape(&layout, shape, SW_ERR_OUT_OF_MEMORY));
  sw_layout_make_row_major(&layout);
  SW_TRY(sw_tensor_allocate(dtype, &layout, SW_META, out));
  (*out)->array.storage->stands_for = device;
  return SW_OK;
}

sw_status sw_placeholder(sw_ints shape, sw_dtype dtype, sw_device device, sw_tensor **out) {
  return sw_blame("placeholder", placeholder(shape, dtype, device, out));
}
