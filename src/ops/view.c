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

#define VIEW(NAME, PARAMETERS, ...) \
  { NAME, .parameters = (PARAMETERS), .family = SW_FAMILY_VIEW, __VA_ARGS__ }
#define BY_RULE(RULE) .infer = infer_view, .view = (RULE)
#define INT(...) SW_PARAMETER(INT, __VA_ARGS__)
#define INTS(NAME) SW_PARAMETER(INT, NAME, .list = true)

const sw_op sw_view_ops[] = {
    VIEW("slice", SW_METHOD(SW_PARAMETER(SLICE, "index")), BY_RULE(sw_layout_slice)),
    VIEW("select", SW_METHOD(SW_DIM, INT("index")), BY_RULE(sw_layout_select)),
    VIEW("narrow", SW_METHOD(SW_DIM, INT("start"), INT("length")), BY_RULE(sw_layout_narrow)),
    VIEW("permute", SW_METHOD(SW_SPREAD_INTS("dims")), BY_RULE(sw_layout_permute)),
    VIEW("transpose", SW_METHOD(INT("dim0"), INT("dim1")), BY_RULE(sw_layout_transpose)),
    VIEW("T", sw_self_alone, BY_RULE(sw_layout_reverse)),
    VIEW("movedim", SW_METHOD(INTS("from"), INTS("to")), BY_RULE(sw_layout_movedim)),
    VIEW("view", SW_METHOD(SW_SPREAD_INTS("shape")), BY_RULE(sw_layout_view)),
    VIEW("squeeze", SW_METHOD(INT("dims", .list = true, .spread = true, .optional = true)),
         BY_RULE(sw_layout_squeeze)),
    VIEW("unsqueeze", sw_self_and_dim, BY_RULE(sw_layout_unsqueeze)),
    VIEW("unflatten", SW_METHOD(SW_DIM, INTS("sizes")), BY_RULE(sw_layout_unflatten)),
    VIEW("expand", SW_METHOD(SW_SPREAD_INTS("shape")), BY_RULE(sw_layout_expand)),
    VIEW("flip", SW_METHOD(SW_SPREAD_INTS("dims")), BY_RULE(sw_layout_flip)),
    VIEW("diagonal",
         SW_METHOD(INT("offset", SW_DEFAULT(0)), INT("dim1", SW_DEFAULT(0)),
                   INT("dim2", SW_DEFAULT(1))),
         BY_RULE(sw_layout_diagonal)),
    VIEW("unfold", SW_METHOD(SW_DIM, INT("size"), INT("step")), BY_RULE(sw_layout_unfold)),
    VIEW("asStrided", SW_METHOD(INTS("shape"), INTS("strides"), INT("offset", .optional = true)),
         BY_RULE(sw_layout_as_strided), .flags = SW_OP_ADDRESSES),
    VIEW("alias", sw_self_alone, BY_RULE(NULL), .flags = SW_OP_INTERNAL),
    VIEW("real", sw_self_alone, .infer = infer_real),
    VIEW("imag", sw_self_alone, .infer = infer_imag),
    VIEW("viewAsReal", sw_self_alone, .infer = infer_view_as_real),
    VIEW("viewAsComplex", sw_self_alone, .infer = infer_view_as_complex),
    VIEW("view(dtype)", SW_METHOD(SW_PARAMETER(DTYPE, "dtype")), .infer = infer_view_dtype,
         .flags = SW_OP_LEAVES_GRAPH | SW_OP_INTERNAL),
    VIEW("detach", sw_self_alone, .infer = infer_detach, .flags = SW_OP_LEAVES_GRAPH),
    {0},
};
