// Views need no gradient rule: an edge carries the window through which a view sees its base.
#include "base/error.h"
#include "layout/index.h"
#include "layout/reshape.h"
#include "ops/table.h"

static sw_status infer_view(const sw_call *call, sw_outcome *outcome) {
  outcome->effect = SW_EFFECT_VIEW;
  sw_layout_assign(&outcome->layout, &sw_input(call, 0)->layout);
  return call->op->view ? call->op->view(&outcome->layout, call->ints) : SW_OK;
}

static sw_status infer_detach(const sw_call *call, sw_outcome *outcome) {
  SW_TRY(infer_view(call, outcome));
  outcome->effect = SW_EFFECT_DETACHED;
  return SW_OK;
}

static sw_status infer_view_dtype(const sw_call *call, sw_outcome *outcome) {
  SW_TRY(infer_detach(call, outcome));
  SW_TRY(sw_dtype_from_int(call->ints.values[0], &outcome->dtype));
  return sw_layout_reinterpret(&outcome->layout, sw_item_size(sw_input(call, 0)->dtype),
                               sw_item_size(outcome->dtype));
}

// The real parts of a complex tensor, or its imaginary ones if `shift` is 1.
static sw_status infer_part(const sw_call *call, int shift, sw_outcome *outcome) {
  if (!sw_is_complex(outcome->dtype)) {
    return SW_FAIL(SW_ERR_DTYPE, "the tensor is {}, not complex; convert it with to(\"complex64\")",
                   sw_dtype_name(outcome->dtype));
  }
  SW_TRY(infer_view(call, outcome));
  outcome->dtype = sw_real_dtype(outcome->dtype);
  sw_layout_split_pairs(&outcome->layout, shift);
  return SW_OK;
}

static sw_status infer_real(const sw_call *call, sw_outcome *outcome) {
  if (sw_is_complex(outcome->dtype)) return infer_part(call, 0, outcome);
  SW_TRY(infer_view(call, outcome));
  outcome->effect = SW_EFFECT_SAME;
  return SW_OK;
}

static sw_status infer_imag(const sw_call *call, sw_outcome *outcome) {
  return infer_part(call, 1, outcome);
}

static sw_status infer_view_as_real(const sw_call *call, sw_outcome *outcome) {
  SW_TRY(infer_part(call, 0, outcome));
  sw_layout *layout = &outcome->layout;
  SW_TRY(sw_layout_insert_dim(layout, layout->ndim, 2, 1));
  return sw_layout_set_shape(layout, sw_shape_of(layout), SW_ERR_SHAPE);
}

static sw_status infer_view_as_complex(const sw_call *call, sw_outcome *outcome) {
  if (outcome->dtype != SW_FLOAT32 && outcome->dtype != SW_FLOAT64) {
    return SW_FAIL(SW_ERR_DTYPE, "pairs of {} make no complex dtype; convert them to float32 first",
                   sw_dtype_name(outcome->dtype));
  }
  SW_TRY(infer_view(call, outcome));
  sw_layout *layout = &outcome->layout;
  if (layout->ndim == 0 || layout->shape[layout->ndim - 1] != 2) {
    return SW_FAIL(SW_ERR_SHAPE, "shape {} does not end in 2; pair the values with unflatten()",
                   sw_shape_of(layout));
  }
  SW_TRY(sw_layout_reinterpret(layout, sw_item_size(outcome->dtype),
                               2 * sw_item_size(outcome->dtype)));
  layout->ndim--;
  outcome->dtype = sw_complex_dtype(outcome->dtype);
  return SW_OK;
}

#define VIEW(NAME, MIN_INTS, MAX_INTS, ...)                                  \
  {                                                                          \
    NAME, .operands = "T", .family = SW_FAMILY_VIEW, .min_ints = (MIN_INTS), \
          .max_ints = (MAX_INTS), __VA_ARGS__                                \
  }
#define BY_RULE(RULE) .infer = infer_view, .view = (RULE)

const sw_op sw_view_ops[] = {
    VIEW("slice", 0, SW_MAX_INTS, BY_RULE(sw_layout_slice)),
    VIEW("select", 2, 2, BY_RULE(sw_layout_select)),
    VIEW("narrow", 3, 3, BY_RULE(sw_layout_narrow)),
    VIEW("permute", 0, SW_MAX_INTS, BY_RULE(sw_layout_permute)),
    VIEW("transpose", 2, 2, BY_RULE(sw_layout_transpose)),
    VIEW("T", 0, 0, BY_RULE(sw_layout_reverse)),
    VIEW("movedim", 1, SW_MAX_INTS, BY_RULE(sw_layout_movedim)),
    VIEW("view", 0, SW_MAX_INTS, BY_RULE(sw_layout_view)),
    VIEW("squeeze", 0, SW_MAX_INTS, BY_RULE(sw_layout_squeeze)),
    VIEW("unsqueeze", 1, 1, BY_RULE(sw_layout_unsqueeze)),
    VIEW("unflatten", 1, SW_MAX_INTS, BY_RULE(sw_layout_unflatten)),
    VIEW("expand", 0, SW_MAX_INTS, BY_RULE(sw_layout_expand)),
    VIEW("flip", 0, SW_MAX_INTS, BY_RULE(sw_layout_flip)),
    VIEW("diagonal", 3, 3, BY_RULE(sw_layout_diagonal)),
    VIEW("unfold", 3, 3, BY_RULE(sw_layout_unfold)),
    VIEW("asStrided", 2, SW_MAX_INTS, BY_RULE(sw_layout_as_strided), .flags = SW_OP_ADDRESSES),
    VIEW("alias", 0, 0, BY_RULE(NULL)),
    VIEW("real", 0, 0, .infer = infer_real),
    VIEW("imag", 0, 0, .infer = infer_imag),
    VIEW("viewAsReal", 0, 0, .infer = infer_view_as_real),
    VIEW("viewAsComplex", 0, 0, .infer = infer_view_as_complex),
    VIEW("view(dtype)", 1, 1, .infer = infer_view_dtype),
    VIEW("detach", 0, 0, .infer = infer_detach),
    {0},
};
