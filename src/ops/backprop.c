#include "ops/backprop.h"

#include "base/error.h"
#include "graph/conflict.h"
#include "graph/region.h"
#include "storage/scalar.h"

void sw_backprop_finish(sw_backprop *b) {
  sw_release_list((sw_tensor_list){b->pool.items, b->pool.count});
  sw_heap_free(b->all_at_once);
}

sw_tensor *sw_pooled(sw_backprop *b, sw_status status, sw_tensor *const *tensor) {
  if (status != SW_OK) {
    b->status = status;
    return NULL;
  }
  sw_tensor **place = sw_list_push(&b->pool, sizeof(sw_tensor *));
  if (place) return *place = *tensor;
  sw_release(*tensor);
  b->status = SW_ERR_OUT_OF_MEMORY;
  return NULL;
}

static sw_tensor *number_tensor(sw_backprop *b, const sw_scalar *number) {
  if (b->status != SW_OK) return NULL;
  sw_dtype dtype = number->kind == SW_SCALAR_COMPLEX ? SW_COMPLEX128 : SW_FLOAT64;
  sw_tensor *tensor;
  if (!sw_pooled(b, sw_tensor_allocate(dtype, &(sw_layout){0}, SW_CPU, &tensor), &tensor))
    return NULL;
  sw_scalar_store(number, dtype, tensor->array.storage->data);
  return tensor;
}

sw_tensor *sw_constant(sw_backprop *b, double value) { return number_tensor(b, &SW_FLOAT(value)); }

static sw_status unpack(const sw_backprop *b, int index, sw_tensor **out) {
  const sw_node *node = b->node;
  const sw_slot *slot = &node->slots[index];
  const sw_array *value = &slot->value;
  int64_t version = slot->version;
  if (!value->storage && node->region && slot->rerun_index < node->region->recomputed.count) {
    const sw_kept *kept = (sw_kept *)node->region->recomputed.items + slot->rerun_index;
    value = &kept->value;
    version = kept->version;
    bool alike = value->dtype == slot->value.dtype &&
                 sw_same_ints(sw_shape_of(&value->layout), sw_shape_of(&slot->value.layout));
    if (!alike) return sw_region_diverged();
  }
  if (!value->storage) {
    return SW_FAIL(
        SW_ERR_AUTOGRAD,
        "a backward() inside this one freed what {} saved; give that one {retainGraph: true}",
        node->name);
  }
  if (b->check_versions) {
    sw_saved_tensor saved =
        sw_describe_saved(node->name, node->id, sw_slot_role(node, index), value, version);
    SW_TRY(sw_check_saved(&saved));
  }
  return sw_tensor_wrap(value, out);
}

sw_tensor *sw_saved(sw_backprop *b, int operand) {
  const sw_slot *slot = &b->node->slots[operand];
  if (!slot->is_tensor) return number_tensor(b, &slot->number);
  sw_tensor *tensor = NULL;
  return b->status == SW_OK ? sw_pooled(b, unpack(b, operand, &tensor), &tensor) : NULL;
}

sw_tensor *sw_saved_result(sw_backprop *b) { return sw_saved(b, b->node->count); }

sw_tensor *sw_zeros_for(sw_backprop *b, sw_ints shape) {
  if (b->status != SW_OK) return NULL;
  sw_array zeros = {.dtype = b->grad->array.dtype};
  b->status = sw_layout_set_shape(&zeros.layout, shape, SW_ERR_OUT_OF_MEMORY);
  sw_layout_make_row_major(&zeros.layout);
  if (b->status != SW_OK) return NULL;
  b->status = sw_array_zeros_beside(&zeros, sw_layout_numel(&zeros.layout), b->grad->array.storage);
  if (b->status != SW_OK) return NULL;
  sw_tensor *tensor;
  tensor = sw_pooled(b, sw_tensor_wrap(&zeros, &tensor), &tensor);
  sw_array_release(&zeros);
  return tensor;
}

static sw_tensor *call(sw_backprop *b, const char *name, sw_tensor *const *tensors, int count,
                       sw_ints ints) {
  if (b->status != SW_OK) return NULL;
  sw_operand operands[SW_MAX_FIXED_OPERANDS];
  for (int i = 0; i < count; i++) operands[i] = SW_TENSOR(tensors[i]);
  sw_tensor *result;
  return sw_pooled(b, sw_apply(name, operands, count, ints, &result), &result);
}

sw_tensor *sw_op_with(sw_backprop *b, const char *name, sw_tensor *x, sw_ints ints) {
  return call(b, name, &x, 1, ints);
}

sw_tensor *sw_op1(sw_backprop *b, const char *name, sw_tensor *x) {
  return sw_op_with(b, name, x, SW_NO_INTS);
}

sw_tensor *sw_op2(sw_backprop *b, const char *name, sw_tensor *x, sw_tensor *y) {
  return call(b, name, (sw_tensor *[]){x, y}, 2, SW_NO_INTS);
}

sw_tensor *sw_times(sw_backprop *b, sw_tensor *x, sw_tensor *y) { return sw_op2(b, "mul", x, y); }

sw_tensor *sw_choose(sw_backprop *b, sw_tensor *condition, sw_tensor *x, sw_tensor *y) {
  return call(b, "where", (sw_tensor *[]){condition, x, y}, 3, SW_NO_INTS);
}

sw_tensor *sw_zero_where(sw_backprop *b, sw_tensor *condition, sw_tensor *x) {
  return sw_choose(b, condition, sw_constant(b, 0), x);
}

sw_tensor *sw_conjugate(sw_backprop *b, sw_tensor *x) {
  return x && sw_is_complex(x->array.dtype) ? sw_op1(b, "conj", x) : x;
}

// Sums over the dims along which `target` was broadcast.
static sw_tensor *sum_to(sw_backprop *b, sw_tensor *gradient, const sw_layout *target) {
  const sw_layout *layout = sw_layout_of(gradient);
  int extra = layout->ndim - target->ndim;
  int64_t ints[1 + SW_MAX_RANK] = {true};
  int count = 1;
  for (int d = 0; d < layout->ndim; d++) {
    if (layout->shape[d] != 1 && (d < extra || target->shape[d - extra] == 1)) ints[count++] = d;
  }
  if (count > 1) gradient = sw_op_with(b, "sum", gradient, (sw_ints){ints, count});
  if (extra <= 0) return gradient;
  for (int d = 0; d < extra; d++) ints[d] = d;
  return sw_op_with(b, "squeeze", gradient, (sw_ints){ints, extra});
}

sw_tensor *sw_fit_gradient(sw_backprop *b, sw_tensor *gradient, const sw_array *target) {
  if (!gradient) return NULL;
  gradient = sum_to(b, gradient, &target->layout);
  if (gradient && gradient->array.dtype != target->dtype) {
    gradient = sw_op_with(b, "to", gradient, SW_INTS(target->dtype, -1, false));
  }
  sw_ints shape = sw_shape_of(&target->layout);
  if (gradient && !sw_same_ints(sw_shape_of(sw_layout_of(gradient)), shape)) {
    gradient = sw_op_with(b, "expand", gradient, shape);
  }
  return gradient;
}

sw_tensor *sw_unchanged_gradient(sw_backprop *b, int operand) {
  (void)operand;
  return b->grad;
}

sw_tensor *sw_zero_gradient(sw_backprop *b, int operand) {
  (void)operand;
  return sw_zeros_for(b, SW_NO_INTS);
}
