#include "ops/layer.h"

#include "ops/rules.h"
#include "storage/scalar.h"

sw_status sw_check_floating(const sw_call *call, const char *name) {
  const sw_tensor *x = sw_tensor_argument(call, name);
  if (!x || sw_category_of(x->array.dtype) == SW_FLOATING) return SW_OK;
  return SW_FAIL(SW_ERR_DTYPE,
                 "{} is {}, but must be floating; convert it, as with to(\"float32\")", name,
                 sw_dtype_name(x->array.dtype));
}

sw_status sw_check_precision(const sw_call *call, const char *name) {
  const sw_tensor *x = sw_tensor_argument(call, name);
  if (!x) return SW_OK;
  sw_dtype dtype = x->array.dtype;
  if (dtype == SW_BOOL || sw_is_complex(dtype)) return sw_refuse_dtype(dtype);
  sw_dtype first = sw_input(call, 0)->dtype;
  if (first != SW_BOOL && sw_compute_dtype(dtype) == sw_compute_dtype(first)) return SW_OK;
  return SW_FAIL(SW_ERR_DTYPE, "{} is {} and {} is {}; give them one dtype with to()",
                 call->op->parameters[0].name, sw_dtype_name(first), name, sw_dtype_name(dtype));
}

sw_status sw_check_weights(const sw_call *call, const char *name, sw_ints shape) {
  const sw_tensor *x = sw_tensor_argument(call, name);
  if (!x || sw_same_ints(sw_shape_of_tensor(x), shape)) return sw_check_precision(call, name);
  return SW_FAIL(SW_ERR_SHAPE, "{} has shape {}, but must have {}", name, sw_shape_of_tensor(x),
                 shape);
}

sw_status sw_check_between(const sw_call *call, const char *name, double low, double high) {
  double value = sw_number_argument(call, name);
  if (value >= low && value <= high) return SW_OK;
  return SW_FAIL(SW_ERR_ARGUMENT, "{} is {}, but must be from {} to {}", name, &SW_FLOAT(value),
                 &SW_FLOAT(low), &SW_FLOAT(high));
}

bool sw_has_bytes(const sw_builder *b, const sw_tensor *x) {
  return b->status == SW_OK && !sw_array_is_meta(&x->array);
}

static sw_scalar only_element(const sw_tensor *x) {
  return sw_scalar_load(sw_elements_of(x), x->array.dtype);
}

bool sw_find_range(sw_builder *b, sw_tensor *x, sw_scalar *least, sw_scalar *greatest) {
  if (b->status != SW_OK || sw_layout_numel(sw_layout_of(x)) == 0) return false;
  sw_tensor *low = sw_build_reduction(b, "amin", x, SW_NO_INTS, false);
  sw_tensor *high = op_amax(b, x, SW_NO_INTS, false);
  if (!sw_has_bytes(b, high)) return false;
  *least = only_element(low);
  *greatest = only_element(high);
  return true;
}

bool sw_check_indices(sw_builder *b, sw_tensor *indices, int64_t count, const char *what) {
  sw_scalar least;
  sw_scalar greatest;
  if (!sw_find_range(b, indices, &least, &greatest)) return b->status == SW_OK;
  bool is_negative = sw_scalar_real(&least) < 0;
  if (!is_negative && sw_scalar_real(&greatest) < (double)count) return true;
  return sw_builder_try(
      b, SW_FAIL(SW_ERR_INDEX, "{} {} is out of range: there are {}, counted from 0", what,
                 is_negative ? &least : &greatest, count));
}

sw_tensor *sw_widened_dense(sw_builder *b, sw_tensor *x) {
  return x ? op_to_dense(b, x, sw_compute_dtype(x->array.dtype)) : NULL;
}

sw_tensor *sw_saved_argument(sw_builder *b, const char *name) {
  int operand = sw_operand_index(b->call, name);
  return b->node->slots[operand].is_tensor ? sw_saved(b, operand) : NULL;
}

void *sw_shared_work(sw_builder *b, size_t size) {
  if (b->status != SW_OK) return NULL;
  if (!b->shared) b->shared = sw_heap_alloc_zeroed(size);
  if (!b->shared) b->status = SW_ERR_OUT_OF_MEMORY;
  return b->shared;
}
