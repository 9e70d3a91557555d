#include "ops/builder.h"

#include "apply/apply.h"
#include "apply/arguments.h"
#include "apply/history.h"
#include "base/error.h"
#include "ops/table.h"
#include "storage/scalar.h"

void sw_builder_finish(sw_builder *b) {
  sw_release_list((sw_tensor_list){b->owned.items, b->owned.count});
  sw_heap_free(b->shared);
}

sw_tensor *sw_adopt(sw_builder *b, sw_status status, sw_tensor *const *tensor) {
  if (status != SW_OK) {
    b->status = status;
    return NULL;
  }
  sw_tensor **place = sw_list_push(&b->owned, sizeof(sw_tensor *));
  if (place) return *place = *tensor;
  sw_release(*tensor);
  b->status = SW_ERR_OUT_OF_MEMORY;
  return NULL;
}

// Whether the formula has no bytes to work on, so that what it makes from nothing needs none.
static bool is_dry(const sw_builder *b) {
  return b->grad ? sw_array_is_meta(&b->grad->array) : sw_call_is_meta(b->call);
}

static sw_tensor *adopt_results(sw_builder *b, const sw_op *op, sw_status status,
                                sw_tensor *const *results, sw_tensor **others) {
  if (!sw_builder_try(b, status)) return NULL;
  sw_tensor *first = results[0] ? sw_adopt(b, SW_OK, results) : NULL;
  for (int i = 1; i < sw_result_count(op); i++) {
    sw_tensor *other = sw_adopt(b, SW_OK, &results[i]);
    if (others) others[i - 1] = other;
  }
  return b->status == SW_OK ? first : NULL;
}

sw_tensor *sw_build_call(sw_builder *b, sw_call call, sw_tensor **others) {
  if (b->status != SW_OK) return NULL;
  call.dry = is_dry(b);
  sw_tensor *results[SW_MAX_RESULTS];
  sw_tensor *first = adopt_results(b, call.op, sw_apply_call(&call, results), results, others);
  return first || b->status != SW_OK ? first : call.operands[0].tensor;
}

sw_tensor *sw_build(sw_builder *b, const char *name, const sw_operand *operands, int count,
                    sw_ints ints) {
  sw_call call = {.operands = operands, .count = count, .ints = ints};
  SW_BUILD_TRY(b, sw_need_op(name, &call));
  return sw_build_call(b, call, NULL);
}

sw_tensor *sw_build_by_name(sw_builder *b, const char *name, sw_arguments arguments) {
  sw_call call = {.dry = is_dry(b)};
  SW_BUILD_TRY(b, sw_need_op(name, &call));
  sw_tensor *results[SW_MAX_RESULTS];
  return adopt_results(b, call.op, sw_apply_by_name(call, arguments, results), results, NULL);
}

sw_tensor *sw_build_binary(sw_builder *b, const char *name, sw_tensor *x, sw_operand y) {
  return sw_build(b, name, (sw_operand[]){SW_TENSOR(x), y}, 2, SW_NO_INTS);
}

sw_tensor *sw_build_reduction(sw_builder *b, const char *name, sw_tensor *x, sw_ints dims,
                              bool keep_dim) {
  SW_BUILD_TRY(b, sw_check_rank(dims.count));
  int64_t ints[1 + SW_MAX_RANK] = {keep_dim};
  for (int i = 0; i < dims.count; i++) ints[1 + i] = dims.values[i];
  return sw_build_unary(b, name, x, (sw_ints){ints, 1 + dims.count});
}

static sw_device device_of(const sw_builder *b) {
  return b->grad ? b->grad->array.storage->stands_for : sw_common_device(b->call);
}

sw_tensor *sw_build_full(sw_builder *b, sw_ints shape, sw_dtype dtype, double value) {
  SW_BUILD_TRY(b, sw_check_rank(shape.count));
  int64_t ints[2 + SW_MAX_RANK] = {dtype, device_of(b)};
  for (int d = 0; d < shape.count; d++) ints[2 + d] = shape.values[d];
  return sw_build(b, "full", &SW_NUMBER(SW_FLOAT(value)), 1, (sw_ints){ints, 2 + shape.count});
}

sw_tensor *sw_build_empty(sw_builder *b, sw_ints shape, sw_dtype dtype) {
  return sw_build_by_name(b, "empty",
                          SW_ARGUMENTS({"shape", .ints = shape}, {"dtype", .number = SW_INT(dtype)},
                                       {"device", .number = SW_INT(device_of(b))}));
}

sw_tensor *sw_build_arange(sw_builder *b, int64_t count) {
  if (b->status != SW_OK) return NULL;
  sw_operand bounds[] = {sw_int_operand(0), sw_int_operand(count), sw_int_operand(1)};
  return sw_build(b, "arange", bounds, 3, SW_INTS(SW_INT64, device_of(b)));
}

sw_tensor *sw_build_number(sw_builder *b, const sw_scalar *number) {
  if (b->status != SW_OK) return NULL;
  sw_dtype dtype = number->kind == SW_SCALAR_COMPLEX ? SW_COMPLEX128 : SW_FLOAT64;
  sw_tensor *tensor;
  if (!sw_adopt(b, sw_tensor_allocate(dtype, &(sw_layout){0}, SW_CPU, &tensor), &tensor))
    return NULL;
  sw_scalar_store(number, dtype, tensor->array.storage->data);
  return tensor;
}

sw_tensor *sw_widened(sw_builder *b, sw_tensor *x) {
  return x && sw_is_half(x->array.dtype) ? op_to(b, x, SW_FLOAT32) : x;
}

sw_tensor *sw_row_major(sw_builder *b, sw_tensor *x) {
  sw_tensor *flat = op_flatten(b, op_contiguous(b, x), 0, -1);
  return flat ? op_reshape(b, flat, sw_shape_of(sw_layout_of(x))) : NULL;
}

sw_tensor *sw_build_sort(sw_builder *b, sw_tensor *x, sw_tensor **indices) {
  sw_call call = {.operands = &SW_TENSOR(x), .count = 1, .ints = SW_INTS(false, -1)};
  SW_BUILD_TRY(b, sw_need_op("sort", &call));
  return sw_build_call(b, call, indices);
}

// A result is a handle of its own, even if the formula gave back an operand. One that the row's
// rule stands for must be on a storage of its own too.
static sw_tensor *as_result(sw_builder *b, sw_tensor *tensor, int64_t first_new_storage) {
  if (b->status != SW_OK) return NULL;
  if (tensor->array.storage->id >= first_new_storage) return tensor;
  if (b->call->op->gradient) return op_clone(b, tensor);
  for (int i = 0; i < b->call->count; i++) {
    if (b->call->operands[i].tensor == tensor) return op_to(b, tensor, -1);
  }
  return tensor;
}

sw_status sw_perform_composite(const sw_call *call, sw_tensor **out) {
  const sw_op *op = call->op;
  bool parts_untracked = op->gradient || (op->flags & SW_OP_LEAVES_GRAPH);
  int64_t first_new_storage = sw_storage_next_id();
  sw_mode mode = sw_suspend_mode();
  sw_restore_mode(
      (sw_mode){.region = mode.region, .no_grad_depth = mode.no_grad_depth + parts_untracked});
  sw_builder b = {.call = call};
  b.results[0] = op->compose(&b);
  bool writes = call->in_place || op->family == SW_FAMILY_WRITE;
  for (int i = 0; !writes && i < sw_result_count(op); i++) {
    out[i] = sw_retain(as_result(&b, b.results[i], first_new_storage));
  }
  sw_restore_mode(mode);
  sw_builder_finish(&b);
  if (b.status != SW_OK || writes || !parts_untracked) return b.status;
  // Nothing has saved a result yet, so it can start afresh, whatever views and writes made it.
  for (int i = 0; i < sw_result_count(op); i++) {
    sw_tensor_rebase(out[i], NULL);
    if (out[i]->array.storage->id >= first_new_storage) out[i]->array.storage->version = 0;
  }
  return sw_record_fresh(call, out);
}
