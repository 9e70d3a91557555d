// Whether rearrange() would give a view, and why.
#include <string.h>

#include "layout/einops.h"
#include "layout/reshape.h"
#include "tensor/tensor.h"
#include "trace/record.h"

// The layout that rearrange() has reached when only the merging of axes is left.
static sw_status order_axes(const sw_einops_plan *plan, sw_layout *layout) {
  sw_ints split = {plan->split, plan->axis_count};
  if (!sw_same_ints(sw_shape_of(layout), split)) SW_TRY(sw_layout_view(layout, split));
  SW_TRY(sw_layout_permute(layout, (sw_ints){plan->permutation, plan->axis_count}));
  return sw_layout_expand(layout, (sw_ints){plan->sizes, plan->axis_count});
}

static void describe_axes(const sw_einops_plan *plan, const sw_layout *ordered,
                          sw_rearrange_explanation *out) {
  out->part_count = plan->axis_count;
  for (int i = 0; i < plan->axis_count; i++) {
    const sw_einops_axis *axis = &plan->axes[i];
    sw_axis *part = &out->parts[i];
    *part = (sw_axis){"", ordered->shape[i], ordered->strides[i], axis->from, axis->to};
    _Static_assert(sizeof part->name == sizeof(sw_spelling), "a spelling fits a name");
    memcpy(part->name, sw_spell_axis(axis).text, sizeof part->name);
  }
}

static void give_reason(const sw_layout *input, const sw_rearrange_explanation *e) {
  const sw_axis *outer = &e->parts[e->view.axes[0]];
  const sw_axis *inner = &e->parts[e->view.axes[1]];
  (void)SW_FAIL(SW_ERR_NOT_VIEWABLE,
                "shape {} with strides {} is copied once, into {}: {} and {} would have to merge, "
                "which needs a stride of {} on the first, not {}{}",
                sw_shape_of(input), sw_strides_of(input), ((sw_ints){e->view.shape, e->view.ndim}),
                outer->name, inner->name, sw_saturating_product(inner->size, inner->stride),
                outer->stride,
                outer->from < 0 || inner->from < 0 ? "; a new axis repeats by stride 0" : "");
}

static sw_status explain(const sw_layout *input, const char *pattern, const char *sizes,
                         sw_rearrange_explanation *out) {
  if (!pattern) return SW_FAIL(SW_ERR_ARGUMENT, "the pattern is NULL; pass a string");
  sw_einops_plan plan;
  SW_TRY(
      sw_plan_einops(SW_EINOPS_REARRANGE, pattern, sizes ? sizes : "", sw_shape_of(input), &plan));
  sw_layout ordered = *input;
  SW_TRY(order_axes(&plan, &ordered));
  sw_layout merged = ordered;
  sw_ints shape = {plan.shape, plan.ndim};
  SW_TRY(sw_layout_set_shape(&merged, shape, SW_ERR_SHAPE));
  sw_view_explanation *view = &out->view;
  view->viewable = sw_same_ints(sw_shape_of(&ordered), shape) ||
                   sw_layout_find_strides(&ordered, &merged, view->axes);
  view->ndim = merged.ndim;
  memcpy(view->shape, merged.shape, sizeof view->shape);
  memcpy(view->strides, merged.strides, sizeof view->strides);
  describe_axes(&plan, &ordered, out);
  if (!view->viewable) give_reason(input, out);
  return SW_OK;
}

sw_status sw_explain_rearrange(const sw_tensor *tensor, const char *pattern, const char *sizes,
                               sw_rearrange_explanation *out) {
  sw_trace_note(SW_ASKED_LAYOUT);
  return sw_blame("explainRearrange", explain(sw_layout_of(tensor), pattern, sizes, out));
}
