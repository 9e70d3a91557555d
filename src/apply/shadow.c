#include "apply/shadow.h"

#include <string.h>

#include "apply/apply.h"
#include "apply/parameters.h"
#include "base/error.h"
#include "base/heap.h"

// The most elements that a stand-in has. A gather's is limited more, since its own cost may be
// tiny: think of one row of an embedding table.
enum { MAX_WRITTEN = 1 << 26, MAX_GATHERED = 1 << 16 };

// The storage position of the element that comes `position`th in logical order.
static int64_t slot_at(const sw_layout *layout, int64_t position) {
  int64_t slot = layout->offset;
  for (int d = layout->ndim - 1; d >= 0; position /= layout->shape[d--]) {
    slot += position % layout->shape[d] * layout->strides[d];
  }
  return slot;
}

// The position of the operand that holds what the op writes, or -1.
static int value_operand(const sw_op *op) {
  const sw_parameter *value = sw_find_parameter(op->parameters, "value");
  if (!value) value = sw_find_parameter(op->parameters, "source");
  return value && sw_is_operand(value) ? sw_parameter_slot(op->parameters, value) : -1;
}

static sw_status allocate_like(const sw_tensor *model, sw_dtype dtype, sw_tensor **out) {
  sw_layout layout = *sw_layout_of(model);
  sw_layout_make_row_major(&layout);
  return sw_tensor_allocate(dtype, &layout, SW_CPU, out);
}

// Ones in the shape of `model`, on a single element.
static sw_status ones_like(const sw_tensor *model, sw_tensor **out) {
  SW_TRY(sw_tensor_allocate(SW_FLOAT32, &(sw_layout){0}, SW_CPU, out));
  sw_array *ones = &(*out)->array;
  *(float *)ones->storage->data = 1;
  sw_layout_broadcast(&(sw_layout){0}, sw_shape_of(sw_layout_of(model)), &ones->layout);
  return SW_OK;
}

// Runs the call with `self` as its first operand, and with 1 for every value that it writes.
static sw_status run_on(const sw_call *call, sw_tensor *self, sw_tensor **results) {
  sw_operand *operands = sw_heap_alloc((uint64_t)call->count * sizeof *operands);
  if (!operands) return SW_ERR_OUT_OF_MEMORY;
  memcpy(operands, call->operands, (size_t)call->count * sizeof *operands);
  operands[0] = SW_TENSOR(self);
  int value = value_operand(call->op);
  sw_tensor *ones = NULL;
  sw_status status = SW_OK;
  if (value >= 0) {
    if (operands[value].tensor) status = ones_like(operands[value].tensor, &ones);
    operands[value] = ones ? SW_TENSOR(ones) : SW_NUMBER(SW_INT(1));
  }
  sw_call shadow = *call;
  shadow.operands = operands;
  if (status == SW_OK) status = sw_apply_call(&shadow, results);
  sw_release(ones);
  sw_heap_free(operands);
  return status;
}

bool sw_find_written_slots(const sw_call *call, int64_t **slots, int *count) {
  // Neither storing a 0 or a 1 nor adding ones, however many, can lead back to this.
  const float untouched = -1;
  const sw_tensor *self = call->operands[0].tensor;
  int64_t numel = sw_layout_numel(sw_layout_of(self));
  sw_tensor *canvas;
  if (numel > MAX_WRITTEN || allocate_like(self, SW_FLOAT32, &canvas) != SW_OK) return false;
  float *marks = (float *)canvas->array.storage->data;
  for (int64_t i = 0; i < numel; i++) marks[i] = untouched;
  *slots = NULL;
  *count = 0;
  if (run_on(call, canvas, NULL) == SW_OK) {
    uint64_t marked = 0;
    for (int64_t i = 0; i < numel; i++) marked += marks[i] != untouched;
    *slots = sw_heap_alloc((marked + 1) * sizeof **slots);
  }
  for (int64_t i = 0; *slots && i < numel; i++) {
    if (marks[i] != untouched) (*slots)[(*count)++] = slot_at(sw_layout_of(self), i);
  }
  sw_release(canvas);
  return *slots != NULL;
}

int sw_find_gathered_slots(const sw_call *call, const sw_tensor *result, int64_t *sources,
                           int64_t *destinations, int capacity) {
  const sw_tensor *self = call->operands[0].tensor;
  int64_t numel = sw_layout_numel(sw_layout_of(self));
  int64_t result_numel = sw_layout_numel(sw_layout_of(result));
  bool has_one_source = !call->op->parameters->list && value_operand(call->op) < 0;
  sw_tensor *labels;
  if (!has_one_source || numel > MAX_GATHERED || result_numel > MAX_GATHERED ||
      allocate_like(self, SW_INT64, &labels) != SW_OK) {
    return 0;
  }
  // Labels count from 1, since a 0 in the result may come from nowhere.
  int64_t *data = (int64_t *)labels->array.storage->data;
  for (int64_t i = 0; i < numel; i++) data[i] = slot_at(sw_layout_of(self), i) + 1;
  sw_tensor *picked[SW_MAX_RESULTS] = {0};
  bool known = run_on(call, labels, picked) == SW_OK && !sw_array_is_meta(&picked[0]->array);
  int count = 0;
  for (int64_t i = 0; known && i < result_numel && count < capacity; i++) {
    const sw_array *array = &picked[0]->array;
    int64_t label = ((const int64_t *)array->storage->data)[slot_at(&array->layout, i)];
    if (label == 0) continue;
    sources[count] = label - 1;
    destinations[count++] = slot_at(sw_layout_of(result), i);
  }
  for (int i = 0; i < SW_MAX_RESULTS; i++) sw_release(picked[i]);
  sw_release(labels);
  return count;
}
