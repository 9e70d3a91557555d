#include "engine/copy.h"

#include <limits.h>

#include "engine/cast.h"
#include "engine/map.h"
#include "engine/move.h"
#include "engine/route.h"

static void plan_route(sw_route *route, sw_span destination, sw_span source) {
  sw_nest_in_write_order(&route->nest, (sw_span[]){destination, source}, 2);
  sw_route_plan(route, sw_item_size(source.dtype));
}

void sw_engine_copy(sw_span destination, sw_span source) {
  int64_t count = sw_layout_numel(destination.layout);
  if (count == 0) return;
  if (destination.dtype != source.dtype) {
    sw_engine_map(NULL, NULL, &(sw_map_operand){destination, destination.dtype},
                  &(sw_map_operand){source, source.dtype}, 1);
  } else if (sw_layout_is_contiguous(source.layout) &&
             sw_layout_is_contiguous(destination.layout)) {
    sw_move_run(destination.data, source.data, (size_t)(count * sw_item_size(source.dtype)));
  } else {
    sw_route route;
    plan_route(&route, destination, source);
    sw_route_run(&route, destination.data, source.data);
  }
}

// The address of the element that comes `position`th in logical order.
static char *element_at(sw_span span, int64_t position) {
  int64_t offset = 0;
  for (int d = span.layout->ndim - 1; d >= 0; d--) {
    offset += position % span.layout->shape[d] * span.layout->strides[d];
    position /= span.layout->shape[d];
  }
  return span.data + offset * sw_item_size(span.dtype);
}

void sw_engine_copy_scalar(sw_span destination, sw_span source) {
  int64_t count = sw_layout_numel(destination.layout);
  for (int64_t i = 0; i < count; i++) {
    char *to = element_at(destination, i);
    const char *from = element_at(source, i);
    if (destination.dtype == source.dtype) {
      memcpy(to, from, (size_t)sw_item_size(source.dtype));
    } else {
      sw_engine_cast(to, destination.dtype, from, source.dtype, 1);
    }
  }
}

static void report_loop(sw_copy_plan *plan, int64_t size, int64_t source_stride,
                        int64_t destination_stride) {
  plan->shape[plan->ndim] = size;
  plan->source_byte_strides[plan->ndim] = source_stride;
  plan->destination_byte_strides[plan->ndim++] = destination_stride;
}

void sw_engine_plan_copy(sw_span destination, sw_span source, sw_copy_plan *plan) {
  int64_t count = sw_layout_numel(destination.layout);
  int source_size = sw_item_size(source.dtype);
  int destination_size = sw_item_size(destination.dtype);
  *plan = (sw_copy_plan){
      .kernel = "dense",
      .simd = true,
      .casts = destination.dtype != source.dtype,
      .element_bytes = source_size,
      .bytes = count > INT64_MAX / destination_size ? INT64_MAX : count * destination_size,
  };
  if (count == 0) return;

  // A casting copy rearranges elements in one of its two dtypes.
  bool casts_first = sw_casts_first(destination, source);
  source.dtype = destination.dtype = casts_first ? destination.dtype : source.dtype;
  int moved_size = sw_item_size(source.dtype);
  sw_route route;
  plan_route(&route, destination, source);
  plan->kernel = route.name;
  plan->simd = route.simd;
  for (int d = route.nest.depth - 1; d >= 0; d--) {
    const sw_loop *loop = &route.nest.loops[d];
    report_loop(plan, loop->size,
                sw_wrapping_product(loop->strides[SW_FROM] / moved_size, source_size),
                sw_wrapping_product(loop->strides[SW_TO] / moved_size, destination_size));
  }
  int64_t tail = route.width / moved_size;
  if (tail <= INT_MAX / source_size) {
    plan->element_bytes = (int)(tail * source_size);
  } else {
    report_loop(plan, tail, source_size, destination_size);
  }
}
