#include "ops/gradient.h"

#include "base/error.h"
#include "graph/conflict.h"
#include "graph/region.h"
#include "storage/scalar.h"

static sw_status unpack(const sw_builder *b, int index, sw_tensor **out) {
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
  if (!b->widens || !sw_is_half(value->dtype)) return sw_tensor_wrap(value, out);
  sw_array wide;
  sw_array_share(&wide, value);
  sw_status status = sw_array_convert(&wide, SW_FLOAT32);
  if (status == SW_OK) status = sw_tensor_wrap(&wide, out);
  sw_array_release(&wide);
  return status;
}

sw_tensor *sw_saved(sw_builder *b, int operand) {
  const sw_slot *slot = &b->node->slots[operand];
  if (!slot->is_tensor) return sw_build_number(b, &slot->number);
  sw_tensor *tensor = NULL;
  return b->status == SW_OK ? sw_adopt(b, unpack(b, operand, &tensor), &tensor) : NULL;
}

sw_tensor *sw_saved_result(sw_builder *b) { return sw_saved(b, b->node->count); }
sw_tensor *sw_saved_indices(sw_builder *b) { return sw_saved(b, b->node->count + 1); }

double sw_saved_number(const sw_builder *b, const char *name) {
  return sw_scalar_real(&b->node->slots[sw_operand_index(b->call, name)].number);
}

sw_tensor *sw_zeros_for(sw_builder *b, sw_ints shape) {
  if (b->status != SW_OK) return NULL;
  sw_array zeros = {.dtype = b->grad->array.dtype};
  b->status = sw_layout_set_shape(&zeros.layout, shape, SW_ERR_OUT_OF_MEMORY);
  sw_layout_make_row_major(&zeros.layout);
  if (b->status != SW_OK) return NULL;
  b->status = sw_array_zeros_beside(&zeros, sw_layout_numel(&zeros.layout), b->grad->array.storage);
  if (b->status != SW_OK) return NULL;
  sw_tensor *tensor;
  tensor = sw_adopt(b, sw_tensor_wrap(&zeros, &tensor), &tensor);
  sw_array_release(&zeros);
  return tensor;
}

static bool is_writable(const sw_array *array) {
  return array->storage && array->storage->references == 1 && !sw_array_is_meta(array) &&
         sw_layout_is_dense(&array->layout);
}

sw_tensor *sw_running_sum(sw_builder *b, int operand) {
  if (b->status != SW_OK) return NULL;
  const sw_array *grad = &b->grad->array;
  if (!b->sum || !is_writable(b->sum) || b->sum->dtype != grad->dtype || sw_array_is_meta(grad)) {
    return sw_zeros_for(b, sw_shape_of(sw_operand_layout(b, operand)));
  }
  sw_tensor *sum;
  sum = sw_adopt(b, sw_tensor_wrap(b->sum, &sum), &sum);
  if (sum) sw_array_release(b->sum);
  return sum;
}

sw_tensor *sw_writable_grad(sw_builder *b) {
  return is_writable(&b->grad->array) ? b->grad : op_clone(b, b->grad);
}

sw_tensor *sw_conjugate(sw_builder *b, sw_tensor *x) {
  return x && sw_is_complex(x->array.dtype) ? sw_build_unary(b, "conj", x, SW_NO_INTS) : x;
}

// Sums over the dims along which `target` was broadcast.
static sw_tensor *sum_to(sw_builder *b, sw_tensor *gradient, const sw_layout *target) {
  const sw_layout *layout = sw_layout_of(gradient);
  int extra = layout->ndim - target->ndim;
  int64_t dims[SW_MAX_RANK];
  int count = 0;
  for (int d = 0; d < layout->ndim; d++) {
    if (layout->shape[d] != 1 && (d < extra || target->shape[d - extra] == 1)) dims[count++] = d;
  }
  if (count > 0) gradient = op_sum(b, gradient, ((sw_ints){dims, count}), true);
  if (extra <= 0) return gradient;
  for (int d = 0; d < extra; d++) dims[d] = d;
  return op_squeeze(b, gradient, ((sw_ints){dims, extra}));
}

sw_tensor *sw_fit_gradient(sw_builder *b, sw_tensor *gradient, const sw_array *target) {
  if (!gradient) return NULL;
  if (sw_is_half(gradient->array.dtype) && gradient->array.dtype != target->dtype) {
    gradient = op_to(b, gradient, SW_FLOAT32);
    if (!gradient) return NULL;
  }
  gradient = sum_to(b, gradient, &target->layout);
  if (gradient && gradient->array.dtype != target->dtype) {
    gradient = op_to(b, gradient, target->dtype);
  }
  sw_ints shape = sw_shape_of(&target->layout);
  if (gradient && !sw_same_ints(sw_shape_of(sw_layout_of(gradient)), shape)) {
    gradient = op_expand(b, gradient, shape);
  }
  return gradient;
}

sw_tensor *sw_unchanged_gradient(sw_builder *b, int operand) {
  (void)operand;
  return b->grad;
}

sw_tensor *sw_zero_gradient(sw_builder *b, int operand) {
  (void)operand;
  return sw_zeros_for(b, SW_NO_INTS);
}
