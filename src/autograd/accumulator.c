#include "autograd/accumulator.h"

#include "autograd/gaps.h"
#include "base/error.h"
#include "engine/copy.h"
#include "kernels/elementwise.h"
#include "ops/accumulate.h"
#include "ops/rules.h"
#include "storage/aliasing.h"

static void replace(sw_array *array, const sw_array *with) {
  sw_array_release(array);
  *array = *with;
}

static bool is_owned_as(const sw_array *accumulator, const sw_layout *layout) {
  bool same = accumulator->storage->references == 1;
  for (int d = 0; d < layout->ndim; d++) {
    same &= layout->shape[d] == 1 || layout->strides[d] == accumulator->layout.strides[d];
  }
  return same;
}

sw_status sw_accumulator_own(sw_array *accumulator, sw_dtype dtype, const sw_layout *layout,
                             sw_device device) {
  const sw_storage *old = accumulator->storage;
  int64_t count = sw_layout_numel(layout);
  if (old->stands_for == device && accumulator->dtype == dtype &&
      old->nbytes == sw_saturating_product(count, sw_item_size(dtype)) &&
      is_owned_as(accumulator, layout)) {
    accumulator->layout = *layout;
    return SW_OK;
  }
  sw_array owned = {.dtype = dtype, .layout = *layout};
  bool meta = sw_array_is_meta(accumulator) || device == SW_META;
  SW_TRY(sw_storage_new(count, owned.dtype, meta ? SW_META : device, &owned.storage));
  owned.storage->stands_for = device;
  if (!meta) sw_engine_copy(sw_array_span(&owned), sw_array_span(accumulator));
  replace(accumulator, &owned);
  return SW_OK;
}

sw_status sw_accumulator_add(sw_array *accumulator, const sw_array *gradient) {
  if (!accumulator->storage) {
    sw_array_share(accumulator, gradient);
    return SW_OK;
  }
  sw_layout dense = accumulator->layout;
  sw_layout_make_like(&dense);
  SW_TRY(sw_accumulator_own(accumulator, sw_compute_dtype(accumulator->dtype), &dense,
                            accumulator->storage->stands_for));
  if (!sw_array_is_meta(accumulator))
    sw_accumulate(sw_array_span(accumulator), sw_array_span(gradient));
  return SW_OK;
}

// The bytes of its storage from `start` up to `end`.
typedef struct {
  int64_t start, end;
} extent;

static extent extent_of(const sw_array *place) {
  if (sw_layout_numel(&place->layout) == 0) return (extent){INT64_MAX, 0};
  sw_reach reach = sw_layout_reach(&place->layout);
  int size = sw_item_size(place->dtype);
  return (extent){reach.low * size, (reach.high + 1) * size};
}

// A canvas has a gradient for each element in a stretch of the real storage, from its byte `origin`
// on. paint() adds to the elements at some place in it, and lift() reads them.
typedef struct {
  sw_array array;
  int64_t origin;
} canvas;

static sw_span span_on(const canvas *c, const sw_array *place) {
  if (sw_layout_numel(&place->layout) == 0) return (sw_span){NULL, place->dtype, &place->layout};
  int64_t at = place->layout.offset * sw_item_size(place->dtype) - c->origin;
  return (sw_span){c->array.storage->data + at, place->dtype, &place->layout};
}

static void paint(const canvas *c, const sw_array *place, const sw_array *gradient) {
  if (!sw_array_is_meta(gradient)) sw_accumulate(span_on(c, place), sw_array_span(gradient));
}

static sw_status blank_canvas(extent bytes, sw_dtype dtype, const sw_storage *neighbour,
                              canvas *c) {
  c->array.dtype = dtype;
  c->origin = bytes.start;
  int64_t count = bytes.end > bytes.start ? (bytes.end - bytes.start) / sw_item_size(dtype) : 0;
  return sw_array_zeros_beside(&c->array, count, neighbour);
}

// Where indices of `place` meet, each takes an equal share of what `values` has there.
static sw_status share_out(const sw_array *place, const sw_array *values) {
  bool overlapping;
  SW_TRY(sw_overlaps_itself(&place->layout, &overlapping));
  if (!overlapping) return SW_OK;
  sw_array counted = {.dtype = SW_FLOAT64, .layout = place->layout};
  canvas counts;
  SW_TRY(blank_canvas(extent_of(&counted), SW_FLOAT64, values->storage, &counts));
  sw_span_space space;
  sw_accumulate(span_on(&counts, &counted), sw_operand_span(&SW_NUMBER(SW_INT(1)), SW_FLOAT64,
                                                            sw_shape_of(&place->layout), &space));
  sw_dtype dtype = sw_compute_dtype(values->dtype);
  sw_map_operand in[] = {{sw_array_span(values), dtype}, {span_on(&counts, &counted), dtype}};
  sw_engine_map(sw_kernels_div[dtype], NULL, &in[0], in, 2);
  sw_array_release(&counts.array);
  return SW_OK;
}

// On failure, `out` may hold a storage all the same.
static sw_status lift(const canvas *c, const sw_array *place, sw_array *out) {
  sw_array_describe(out, place->dtype, &place->layout);
  sw_layout_make_dense(&out->layout);
  SW_TRY(sw_array_allocate_beside(out, sw_layout_numel(&out->layout), c->array.storage));
  if (sw_array_is_meta(out)) return SW_OK;
  sw_engine_copy(sw_array_span(out), span_on(c, place));
  return share_out(place, out);
}

// Whether the accumulator can be its own canvas: the base has no gap or repeat, and holds the view.
static bool base_covers_view(const sw_window *window) {
  extent base = extent_of(&window->base);
  extent view = extent_of(&window->view);
  return base.start < base.end && base.start <= view.start && view.end <= base.end &&
         sw_layout_is_dense(&window->base.layout);
}

// The canvas borrows the accumulator's storage.
static sw_status accumulator_as_canvas(sw_array *accumulator, const sw_array *base,
                                       const sw_storage *neighbour, canvas *c) {
  sw_layout layout = base->layout;
  layout.offset -= sw_layout_reach(&layout).low;
  if (accumulator->storage) {
    SW_TRY(sw_accumulator_own(accumulator, base->dtype, &layout, accumulator->storage->stands_for));
  } else {
    sw_array_describe(accumulator, base->dtype, &layout);
    SW_TRY(sw_array_zeros_beside(accumulator, sw_layout_numel(&layout), neighbour));
  }
  *c = (canvas){*accumulator, extent_of(base).start};
  return SW_OK;
}

static sw_status canvas_for_both(const sw_window *window, const sw_storage *neighbour, canvas *c) {
  extent base = extent_of(&window->base);
  extent view = extent_of(&window->view);
  extent both = {base.start < view.start ? base.start : view.start,
                 base.end > view.end ? base.end : view.end};
  return blank_canvas(both, sw_real_dtype(window->base.dtype), neighbour, c);
}

// The window as an accumulator has it: in the dtype of sums, and without gaps if that can be.
static sw_window for_accumulator(const sw_window *window) {
  sw_window result = *window;
  result.base.dtype = sw_compute_dtype(window->base.dtype);
  result.view.dtype = sw_compute_dtype(window->view.dtype);
  if (!sw_layout_is_dense(&result.base.layout)) sw_window_close_gaps(&result);
  return result;
}

sw_status sw_accumulator_add_view(sw_array *accumulator, const sw_window *window,
                                  const sw_array *gradient) {
  sw_window seen = for_accumulator(window);
  canvas c;
  if (base_covers_view(&seen)) {
    SW_TRY(accumulator_as_canvas(accumulator, &seen.base, gradient->storage, &c));
    paint(&c, &seen.view, gradient);
    return SW_OK;
  }
  SW_TRY(canvas_for_both(&seen, gradient->storage, &c));
  paint(&c, &seen.view, gradient);
  sw_array part;
  sw_status status = lift(&c, &seen.base, &part);
  sw_array_release(&c.array);
  if (status == SW_OK) status = sw_accumulator_add(accumulator, &part);
  sw_array_release(&part);
  return status;
}

static sw_status cut_out(const canvas *c, const sw_array *place, sw_array *taken) {
  SW_TRY(lift(c, place, taken));
  if (!sw_array_is_meta(taken)) sw_copy_operand(span_on(c, place), &SW_NUMBER(SW_INT(0)));
  return SW_OK;
}

sw_status sw_accumulator_take_view(sw_array *accumulator, const sw_window *window,
                                   sw_array *taken) {
  sw_window seen = for_accumulator(window);
  canvas c;
  taken->storage = NULL;
  if (base_covers_view(&seen)) {
    SW_TRY(accumulator_as_canvas(accumulator, &seen.base, accumulator->storage, &c));
    return cut_out(&c, &seen.view, taken);
  }
  SW_TRY(canvas_for_both(&seen, accumulator->storage, &c));
  paint(&c, &seen.base, accumulator);
  sw_array_release(accumulator);
  sw_status status = cut_out(&c, &seen.view, taken);
  if (status == SW_OK) status = lift(&c, &seen.base, accumulator);
  sw_array_release(&c.array);
  return status;
}
