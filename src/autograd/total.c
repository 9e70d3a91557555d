#include "autograd/total.h"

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

static bool is_owned_as(const sw_array *total, const sw_layout *layout) {
  bool same = total->storage->references == 1;
  for (int d = 0; d < layout->ndim; d++) {
    same &= layout->shape[d] == 1 || layout->strides[d] == total->layout.strides[d];
  }
  return same;
}

sw_status sw_total_own(sw_array *total, const sw_layout *layout, sw_device device) {
  const sw_storage *old = total->storage;
  int64_t count = sw_layout_numel(layout);
  if (old->stands_for == device &&
      old->nbytes == sw_saturating_product(count, sw_item_size(total->dtype)) &&
      is_owned_as(total, layout)) {
    total->layout = *layout;
    return SW_OK;
  }
  sw_array owned = {.dtype = total->dtype, .layout = *layout};
  bool meta = sw_array_is_meta(total) || device == SW_META;
  SW_TRY(sw_storage_new(count, owned.dtype, meta ? SW_META : device, &owned.storage));
  owned.storage->stands_for = device;
  if (!meta) sw_engine_copy(sw_array_span(&owned), sw_array_span(total));
  replace(total, &owned);
  return SW_OK;
}

sw_status sw_total_add(sw_array *total, const sw_array *gradient) {
  if (!total->storage) {
    sw_array_share(total, gradient);
    return SW_OK;
  }
  sw_layout dense = total->layout;
  sw_layout_make_like(&dense);
  SW_TRY(sw_total_own(total, &dense, total->storage->stands_for));
  if (!sw_array_is_meta(total)) sw_accumulate(sw_array_span(total), sw_array_span(gradient));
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

// Gradients laid out as a stretch of the real storage is, from its byte `origin` on.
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

// Whether the total can be its own canvas: the base has no gap or repeat, and holds the view.
static bool base_covers_view(const sw_window *window) {
  extent base = extent_of(&window->base);
  extent view = extent_of(&window->view);
  return base.start < base.end && base.start <= view.start && view.end <= base.end &&
         sw_layout_is_dense(&window->base.layout);
}

// The canvas borrows the total's storage.
static sw_status total_as_canvas(sw_array *total, const sw_array *base, const sw_storage *neighbour,
                                 canvas *c) {
  sw_layout layout = base->layout;
  layout.offset -= sw_layout_reach(&layout).low;
  if (total->storage) {
    SW_TRY(sw_total_own(total, &layout, total->storage->stands_for));
  } else {
    sw_array_describe(total, base->dtype, &layout);
    SW_TRY(sw_array_zeros_beside(total, sw_layout_numel(&layout), neighbour));
  }
  *c = (canvas){*total, extent_of(base).start};
  return SW_OK;
}

static sw_status canvas_for_both(const sw_window *window, const sw_storage *neighbour, canvas *c) {
  extent base = extent_of(&window->base);
  extent view = extent_of(&window->view);
  extent both = {base.start < view.start ? base.start : view.start,
                 base.end > view.end ? base.end : view.end};
  return blank_canvas(both, sw_real_dtype(window->base.dtype), neighbour, c);
}

sw_status sw_total_add_through(sw_array *total, const sw_window *window, const sw_array *gradient) {
  canvas c;
  if (base_covers_view(window)) {
    SW_TRY(total_as_canvas(total, &window->base, gradient->storage, &c));
    paint(&c, &window->view, gradient);
    return SW_OK;
  }
  SW_TRY(canvas_for_both(window, gradient->storage, &c));
  paint(&c, &window->view, gradient);
  sw_array part;
  sw_status status = lift(&c, &window->base, &part);
  sw_array_release(&c.array);
  if (status == SW_OK) status = sw_total_add(total, &part);
  sw_array_release(&part);
  return status;
}

static sw_status cut_out(const canvas *c, const sw_array *place, sw_array *taken) {
  SW_TRY(lift(c, place, taken));
  if (!sw_array_is_meta(taken)) sw_copy_operand(span_on(c, place), &SW_NUMBER(SW_INT(0)));
  return SW_OK;
}

sw_status sw_total_take(sw_array *total, const sw_window *window, sw_array *taken) {
  canvas c;
  taken->storage = NULL;
  if (base_covers_view(window)) {
    SW_TRY(total_as_canvas(total, &window->base, total->storage, &c));
    return cut_out(&c, &window->view, taken);
  }
  SW_TRY(canvas_for_both(window, total->storage, &c));
  paint(&c, &window->base, total);
  sw_array_release(total);
  sw_status status = cut_out(&c, &window->view, taken);
  if (status == SW_OK) status = lift(&c, &window->base, total);
  sw_array_release(&c.array);
  return status;
}
