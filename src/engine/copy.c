#include "engine/copy.h"

#include <limits.h>

#include "engine/cast.h"
#include "engine/copy_order.h"
#include "engine/map.h"
#include "engine/move.h"
#include "engine/planner.h"

// Returns the workspace that the schedule leaves free.
static sw_workspace plan_schedule(sw_schedule *schedule, sw_span destination, sw_span source) {
  sw_workspace workspace = sw_engine_workspace();
  sw_nest_in_write_order(&schedule->nest, (sw_span[]){destination, source}, 2);
  sw_schedule_plan(schedule, sw_item_size(source.dtype), &workspace);
  return workspace;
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
    sw_schedule schedule;
    sw_workspace workspace = plan_schedule(&schedule, destination, source);
    sw_schedule_run(&schedule, destination.data, source.data, workspace);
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

// A casting copy rearranges elements in one of its two dtypes. Returns that one's item size.
static int plan_rearrangement(sw_schedule *schedule, sw_span destination, sw_span source) {
  bool casts_first = sw_casts_first(destination, source);
  source.dtype = destination.dtype = casts_first ? destination.dtype : source.dtype;
  plan_schedule(schedule, destination, source);
  return sw_item_size(source.dtype);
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
      .kernel = sw_copy_kernels[0]->name,
      .description = sw_copy_kernels[0]->description,
      .source_offset = source.layout->offset,
      .destination_offset = destination.layout->offset,
      .simd = true,
      .casts = destination.dtype != source.dtype,
      .element_bytes = source_size,
      .bytes = count > INT64_MAX / destination_size ? INT64_MAX : count * destination_size,
  };
  if (count == 0) return;

  sw_schedule schedule;
  int moved_size = plan_rearrangement(&schedule, destination, source);
  plan->kernel = schedule.kernel->name;
  plan->description = schedule.kernel->description;
  plan->source_offset += schedule.nest.starts[SW_FROM] / moved_size;
  plan->destination_offset += schedule.nest.starts[SW_TO] / moved_size;
  plan->simd = schedule.kernel->is_vectorized || schedule.width >= SW_VECTOR_BYTES;
  for (int d = schedule.nest.depth - 1; d >= 0; d--) {
    const sw_loop *loop = &schedule.nest.loops[d];
    report_loop(plan, loop->size,
                sw_wrapping_product(loop->strides[SW_FROM] / moved_size, source_size),
                sw_wrapping_product(loop->strides[SW_TO] / moved_size, destination_size));
  }
  int64_t tail = schedule.width / moved_size;
  if (tail <= INT_MAX / source_size) {
    plan->element_bytes = (int)(tail * source_size);
  } else {
    report_loop(plan, tail, source_size, destination_size);
  }
}

int64_t sw_engine_copy_order(sw_span destination, sw_span source, sw_copy_visit *visits,
                             int64_t most) {
  if (sw_layout_numel(destination.layout) == 0) return 0;
  sw_schedule schedule;
  int moved_size = plan_rearrangement(&schedule, destination, source);
  int64_t count = sw_list_visits(&schedule, moved_size, visits, most);
  for (int64_t i = 0; i < count; i++) {
    visits[i].source += source.layout->offset;
    visits[i].destination += destination.layout->offset;
  }
  return count;
}
