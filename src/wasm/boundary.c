#include "wasm/boundary.h"

#include "base/heap.h"
#include "layout/index.h"

struct sw_scratch sw_scratch;
static sw_status last_status;

uintptr_t sw_failure(sw_status status) {
  last_status = status;
  if (status == SW_ERR_OUT_OF_MEMORY && sw_memory_locks > 0) {
    sw_error_append(". The heap cannot grow inside withData(), so make tensors before it");
  }
  return SW_FAILED;
}

const char *SW_EXPORT(last_status)(void) { return sw_status_name(last_status); }
const char *SW_EXPORT(last_error)(void) { return sw_last_error(); }

sw_ints sw_take_ints(const double *from, int count, int64_t *space) {
  const double limit = 0x1p61;
  for (int i = 0; i < count; i++) {
    if (from[i] != from[i]) {
      space[i] = SW_OPEN_BOUND;
      continue;
    }
    space[i] = (int64_t)(from[i] > limit ? limit : (from[i] < -limit ? -limit : from[i]));
  }
  return (sw_ints){space, count};
}

void sw_take_operand(const sw_js_operand *from, sw_operand *out) {
  if (from->kind == SW_JS_TENSOR) {
    *out = SW_TENSOR((sw_tensor *)(intptr_t)from->re);
    return;
  }
  *out = SW_NUMBER(((sw_scalar){.kind = (sw_scalar_kind)from->kind, .i = from->i, .im = from->im}));
}

void sw_give_operand(const sw_operand *from, sw_js_operand *out) {
  if (from->tensor) {
    *out = (sw_js_operand){.kind = SW_JS_TENSOR, .re = (double)(intptr_t)sw_retain(from->tensor)};
  } else {
    *out = (sw_js_operand){.kind = from->number.kind, .i = from->number.i, .im = from->number.im};
  }
}

void sw_emit(const sw_format_arg *args) {
  sw_text_format(&(sw_text){sw_scratch.bytes, SW_SCRATCH_BYTES, 0}, args);
  host_emit(sw_scratch.bytes);
}

uintptr_t sw_answer_list(sw_status status, const sw_tensor_list *list) {
  if (status != SW_OK) return sw_failure(status);
  for (int i = 0; i < list->count; i++) host_emit_tensor(list->items[i]);
  sw_heap_free(list->items);
  return 0;
}

// The first record has the constants that the glue needs; dtypes and devices follow.
void SW_EXPORT(describe_core)(void) {
  SW_EMIT(
      "{\"ints\":{},\"maxInts\":{},\"operands\":{},\"bytes\":{},\"maxBytes\":{},\"maxRank\":{}}",
      (uintptr_t)sw_scratch.ints, SW_MAX_INTS, (uintptr_t)sw_scratch.operands,
      (uintptr_t)sw_scratch.bytes, SW_SCRATCH_BYTES, SW_MAX_RANK);
  SW_EMIT(
      "{\"tensor\":{},\"none\":{},\"bool\":{},\"int\":{},\"uint\":{},\"whole\":{},\"float\":{},"
      "\"complex\":{}}",
      SW_JS_TENSOR, SW_SCALAR_NONE, SW_SCALAR_BOOL, SW_SCALAR_INT, SW_SCALAR_UINT, SW_SCALAR_WHOLE,
      SW_SCALAR_FLOAT, SW_SCALAR_COMPLEX);
  for (int dtype = 0; dtype < SW_DTYPE_COUNT; dtype++) {
    SW_EMIT("{\"dtype\":\"{}\",\"size\":{}}", sw_dtype_name(dtype), sw_item_size(dtype));
  }
  for (int device = 0; device < SW_DEVICE_COUNT; device++) {
    SW_EMIT("{\"device\":\"{}\"}", sw_device_name(device));
  }
}
