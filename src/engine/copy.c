#include "engine/copy.h"

#include <string.h>

#include "engine/cast.h"
#include "engine/map.h"

// The address of the element that comes `position`th in logical order.
static char *element_at(sw_span span, int64_t position) {
  int64_t offset = 0;
  for (int d = span.layout->ndim - 1; d >= 0; d--) {
    offset += position % span.layout->shape[d] * span.layout->strides[d];
    position /= span.layout->shape[d];
  }
  return span.data + offset * sw_item_size(span.dtype);
}

static void move(void *out, sw_dtype to, const void *in, sw_dtype from) {
  if (to == from) {
    memcpy(out, in, sw_item_size(to));
  } else {
    sw_engine_cast(out, to, in, from, 1);
  }
}

void sw_engine_copy_scalar(sw_span destination, sw_span source) {
  int64_t count = sw_layout_numel(destination.layout);
  for (int64_t i = 0; i < count; i++) {
    move(element_at(destination, i), destination.dtype, element_at(source, i), source.dtype);
  }
}

void sw_engine_copy(sw_span destination, sw_span source) {
  sw_engine_copy_scalar(destination, source);
}

void sw_engine_plan_copy(sw_span destination, sw_span source, sw_copy_plan *plan) {
  *plan = (sw_copy_plan){.kernel = "scalar",
                         .casts = destination.dtype != source.dtype,
                         .element_bytes = sw_item_size(source.dtype),
                         .ndim = source.layout->ndim};
  uint64_t destination_size = sw_item_size(destination.dtype);
  plan->bytes = (int64_t)(destination_size * sw_layout_numel(destination.layout));
  for (int d = 0; d < plan->ndim; d++) {
    plan->shape[d] = source.layout->shape[d];
    plan->source_byte_strides[d] =
        (int64_t)((uint64_t)source.layout->strides[d] * plan->element_bytes);
    plan->destination_byte_strides[d] =
        (int64_t)(destination.layout->strides[d] * destination_size);
  }
}

void sw_engine_map(sw_block_kernel kernel, const sw_map_operand *out, const sw_map_operand *in,
                   int in_count) {
  _Alignas(16) char values[SW_MAP_MAX_INPUTS + 1][SW_MAX_ITEM_SIZE];
  const void *inputs[] = {values[1], values[2], values[3]};
  int64_t count = sw_layout_numel(out->span.layout);
  for (int64_t i = 0; i < count; i++) {
    for (int k = 0; k < in_count; k++) {
      move(values[k + 1], in[k].kernel_dtype, element_at(in[k].span, i), in[k].span.dtype);
    }
    kernel(values[0], inputs, 1);
    move(element_at(out->span, i), out->span.dtype, values[0], out->kernel_dtype);
  }
}
