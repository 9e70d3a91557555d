#include "ops/custom.h"

#include <string.h>

#include "apply/apply.h"
#include "apply/history.h"
#include "base/error.h"
#include "engine/copy.h"
#include "graph/region.h"
#include "ops/gradient.h"

typedef struct custom_op {
  sw_op op;
  sw_custom_op_definition definition;
  const struct custom_op *earlier;
  char name[SW_MAX_OP_NAME + 1];
} custom_op;

static const custom_op *latest;

const sw_op *sw_find_custom_op(const char *name) {
  const custom_op *custom = latest;
  while (custom && strcmp(custom->name, name) != 0) custom = custom->earlier;
  return custom ? &custom->op : NULL;
}

// Whether nothing else can see the tensor or its storage, and it is laid out as a result must be.
static bool is_adoptable(const sw_tensor *tensor, const sw_layout *row_major) {
  const sw_storage *storage = tensor->array.storage;
  return tensor->references == 1 && storage->references == 1 && storage->device == SW_CPU &&
         storage->nbytes == sw_layout_numel(row_major) * sw_item_size(tensor->array.dtype) &&
         sw_layout_equal(sw_layout_of(tensor), row_major);
}

// The result is row-major on a storage of its own, whatever `given` is, so that the real op and its
// meta function agree in layout and in aliasing.
static sw_status make_result(const sw_call *call, const sw_tensor *given, sw_tensor **out) {
  sw_layout layout = *sw_layout_of(given);
  sw_layout_make_row_major(&layout);
  sw_dtype dtype = given->array.dtype;
  sw_device device = sw_common_device(call);
  if (sw_call_is_meta(call)) {
    SW_TRY(sw_tensor_allocate(dtype, &layout, SW_META, out));
    (*out)->array.storage->stands_for = device;
    return SW_OK;
  }
  SW_TRY(sw_array_need_data(&given->array));
  if (device == SW_CPU && is_adoptable(given, &layout)) {
    given->array.storage->version = 0;
    return sw_tensor_wrap(&given->array, out);
  }
  SW_TRY(sw_tensor_allocate(dtype, &layout, device, out));
  sw_engine_copy(sw_array_span(&(*out)->array), sw_array_span(&given->array));
  return SW_OK;
}

static sw_status call_forward(const sw_call *call, sw_tensor **out) {
  const sw_custom_op_definition *definition = &((const custom_op *)call->op)->definition;
  bool meta = sw_call_is_meta(call);
  if (meta && !definition->meta) {
    return SW_FAIL(SW_ERR_NO_DATA,
                   "its inputs have no bytes, and it has no meta function to give the result's "
                   "shape; add one to customOp()");
  }
  sw_mode mode = sw_suspend_mode();
  if (!meta) sw_current_region = mode.region;
  sw_tensor *given = NULL;
  sw_status status = (meta ? definition->meta : definition->forward)(
      definition->context, call->operands, call->count, &given);
  sw_restore_mode(mode);
  if (status == SW_OK && !given) status = SW_FAIL(SW_ERR_ARGUMENT, "it gave no tensor; return one");
  if (status == SW_OK) status = make_result(call, given, out);
  sw_release(given);
  return status == SW_OK ? sw_record_fresh(call, out) : status;
}

// The inputs count as saved from before the call, so that backward notices if it wrote to one.
static sw_status perform_custom(const sw_call *call, sw_tensor **out) {
  int64_t *versions = sw_heap_alloc((uint64_t)call->count * sizeof *versions);
  if (!versions) return SW_ERR_OUT_OF_MEMORY;
  for (int i = 0; i < call->count; i++) {
    versions[i] = call->operands[i].tensor ? sw_input(call, i)->storage->version : 0;
  }
  sw_status status = call_forward(call, out);
  for (int i = 0; status == SW_OK && sw_is_tracked(*out) && i < call->count; i++) {
    (*out)->variable->history->slots[i].version = versions[i];
  }
  sw_heap_free(versions);
  return status;
}

static void call_backward(sw_builder *b, sw_operand *inputs) {
  const sw_custom_op_definition *definition = &((const custom_op *)b->call->op)->definition;
  int count = b->node->count;
  for (int i = 0; i < count; i++) {
    const sw_slot *slot = &b->node->slots[i];
    inputs[i] = slot->is_tensor ? SW_TENSOR(sw_saved(b, i)) : SW_NUMBER(slot->number);
  }
  // Other nodes may share the gradient, and the callback is free to write to what it gets.
  sw_tensor *grad = op_clone(b, b->grad);
  if (b->status != SW_OK) return;
  sw_tensor **gradients = b->shared;
  b->status = definition->backward(definition->context, grad, inputs, count, gradients);
  for (int i = 0; i < count; i++) {
    if (gradients[i]) gradients[i] = sw_adopt(b, SW_OK, &gradients[i]);
  }
}

static void find_all_gradients(sw_builder *b) {
  if (!((const custom_op *)b->call->op)->definition.backward) {
    b->status = SW_FAIL(SW_ERR_AUTOGRAD,
                        "the custom op {} has no backward function; add one to customOp(), or "
                        "detach() its inputs",
                        b->node->name);
    return;
  }
  b->shared = sw_heap_alloc_zeroed((uint64_t)b->node->count * sizeof(sw_tensor *));
  sw_operand *inputs = sw_heap_alloc((uint64_t)b->node->count * sizeof *inputs);
  if (b->shared && inputs) {
    call_backward(b, inputs);
  } else {
    b->status = SW_ERR_OUT_OF_MEMORY;
  }
  sw_heap_free(inputs);
}

static sw_tensor *custom_gradient(sw_builder *b, int operand) {
  // A recording only needs the layout, and the callback may need bytes.
  if (sw_array_is_meta(&b->grad->array)) return sw_zero_gradient(b, operand);
  if (!b->shared) find_all_gradients(b);
  if (b->status != SW_OK) return NULL;
  sw_tensor *gradient = ((sw_tensor **)b->shared)[operand];
  if (!gradient) return sw_zero_gradient(b, operand);
  sw_ints wanted = sw_shape_of(sw_operand_layout(b, operand));
  sw_ints given = sw_shape_of(sw_layout_of(gradient));
  if (given.count < wanted.count || sw_check_broadcast(wanted, given) != SW_OK) {
    b->status = SW_FAIL(SW_ERR_SHAPE,
                        "the backward function of {} gave shape {} for input {}, which has shape "
                        "{}; return gradients in the order and shapes of the inputs",
                        b->node->name, given, operand + 1, wanted);
  }
  return gradient;
}

sw_status sw_define_custom_op(const char *name, sw_custom_op_definition definition,
                              const sw_op **out) {
  size_t length = name ? strlen(name) : 0;
  if (length == 0 || length > SW_MAX_OP_NAME || !definition.forward) {
    return sw_blame(
        "customOp",
        SW_FAIL(SW_ERR_ARGUMENT, "an op needs a forward function, and a name of 1 to {} bytes",
                SW_MAX_OP_NAME));
  }
  custom_op *custom = sw_heap_alloc_zeroed(sizeof *custom);
  if (!custom) return sw_blame("customOp", SW_ERR_OUT_OF_MEMORY);
  static const sw_parameter parameters[] = {
      SW_PARAMETER(OPERAND, "inputs", .list = true, .optional = true), {0}};
  uint16_t saves = definition.backward ? SW_SAVES_ALL : 0;
  custom->op = (sw_op){memcpy(custom->name, name, length),
                       .parameters = parameters,
                       .family = SW_FAMILY_CUSTOM,
                       .flags = SW_OP_UNSTABLE,
                       .saves = {saves},
                       .perform = perform_custom,
                       .gradient = custom_gradient};
  custom->definition = definition;
  custom->earlier = latest;
  latest = custom;
  *out = &custom->op;
  return SW_OK;
}

sw_status sw_call_custom_op(const sw_op *op, const sw_operand *inputs, int count, sw_tensor **out) {
  return sw_apply_call(&(sw_call){.op = op, .operands = inputs, .count = count}, out);
}
