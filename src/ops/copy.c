// Ops that copy one tensor, and those that do so only when no view will serve.
#include "engine/copy.h"

#include <string.h>

#include "apply/history.h"
#include "base/error.h"
#include "layout/reshape.h"
#include "ops/gradient.h"
#include "ops/rules.h"
#include "ops/table.h"

static void run_copy(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  (void)outcome;
  sw_engine_copy(out, sw_array_span(sw_input(call, 0)));
}

static sw_status infer_clone(const sw_call *call, sw_outcome *outcome) {
  sw_layout_assign(&outcome->layout, &sw_input(call, 0)->layout);
  sw_layout_make_like(&outcome->layout);
  return SW_OK;
}

static sw_status infer_contiguous(const sw_call *call, sw_outcome *outcome) {
  sw_layout_assign(&outcome->layout, &sw_input(call, 0)->layout);
  if (sw_layout_is_contiguous(&outcome->layout)) {
    outcome->effect = SW_EFFECT_SAME;
  } else {
    sw_layout_make_row_major(&outcome->layout);
  }
  return SW_OK;
}

static sw_status infer_to(const sw_call *call, sw_outcome *outcome) {
  const sw_array *input = sw_input(call, 0);
  bool row_major = sw_int_argument(call, "contiguous");
  SW_TRY(sw_infer_placement(call, outcome));
  sw_device from = input->storage->stands_for;
  if (from == SW_META && outcome->device != SW_META) return sw_array_need_data(input);
  sw_layout_assign(&outcome->layout, &input->layout);
  if (outcome->dtype == input->dtype && outcome->device == from) {
    if (row_major) return infer_contiguous(call, outcome);
    outcome->effect = SW_EFFECT_SAME;
  } else if (row_major) {
    sw_layout_make_row_major(&outcome->layout);
  } else {
    sw_layout_make_like(&outcome->layout);
  }
  return SW_OK;
}

static void view_if_possible(const sw_call *call, sw_outcome *outcome) {
  int conflict[2];
  if (sw_layout_find_strides(&sw_input(call, 0)->layout, &outcome->layout, conflict)) {
    outcome->effect = SW_EFFECT_VIEW;
  } else {
    sw_layout_make_row_major(&outcome->layout);
  }
}

static sw_status infer_reshape(const sw_call *call, sw_outcome *outcome) {
  SW_TRY(sw_resolve_shape(&sw_input(call, 0)->layout, call->ints, &outcome->layout));
  view_if_possible(call, outcome);
  return SW_OK;
}

static sw_status infer_flatten(const sw_call *call, sw_outcome *outcome) {
  const sw_layout *input = &sw_input(call, 0)->layout;
  SW_TRY(sw_flattened_shape(input, call->ints.values[0], call->ints.values[1], &outcome->layout));
  if (outcome->layout.ndim == input->ndim) {
    outcome->effect = SW_EFFECT_SAME;
  } else {
    view_if_possible(call, outcome);
  }
  return SW_OK;
}

static void run_reshape(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  sw_layout before;
  sw_layout_assign(&before, &sw_input(call, 0)->layout);
  sw_layout_make_row_major(&before);
  run_copy(call, outcome, sw_subspan(out, &before));
}

static sw_tensor *reshape_gradient(sw_builder *b, int operand) {
  return op_reshape(b, b->grad, sw_shape_of(sw_operand_layout(b, operand)));
}

// The copy that a functional trace writes to. It has the input's strides, so that every later step
// views or copies just as it would have. It may have the whole storage as well.
static sw_status isolate(const sw_call *call, sw_tensor **out) {
  const sw_array *input = sw_input(call, 0);
  int item_size = sw_item_size(input->dtype);
  int64_t first = 0;
  int64_t nbytes = input->storage->nbytes;
  if (!sw_int_argument(call, "wholeStorage") && sw_layout_numel(&input->layout) > 0) {
    sw_reach reach = sw_layout_reach(&input->layout);
    first = reach.low * item_size / SW_MAX_ITEM_SIZE * SW_MAX_ITEM_SIZE;
    nbytes = (reach.high + 1) * item_size - first;
  }
  sw_array copy = *input;
  copy.layout.offset -= first / item_size;
  SW_TRY(sw_array_allocate_beside(&copy, (nbytes + item_size - 1) / item_size, input->storage));
  if (copy.storage->data) memcpy(copy.storage->data, input->storage->data + first, (size_t)nbytes);
  sw_status status = sw_tensor_wrap(&copy, out);
  sw_array_release(&copy);
  return status == SW_OK ? sw_record_fresh(call, out) : status;
}

#define COPY(NAME, PARAMETERS, ...) \
  { NAME, .parameters = (PARAMETERS), .family = SW_FAMILY_COPY, __VA_ARGS__ }
#define SAME_SHAPE(INFER) \
  .infer = (INFER), .run = run_copy, .flags = SW_OP_PLAIN_COPY, .gradient = sw_unchanged_gradient
#define NEW_SHAPE(INFER) \
  .infer = (INFER), .run = run_reshape, .flags = SW_OP_PLAIN_COPY, .gradient = reshape_gradient

const sw_op sw_copy_ops[] = {
    COPY("clone", sw_self_alone, SAME_SHAPE(infer_clone)),
    COPY("contiguous", sw_self_alone, SAME_SHAPE(infer_contiguous)),
    COPY("to", SW_METHOD(SW_PLACEMENT, SW_OPTION(FLAG, "contiguous", SW_DEFAULT(false))),
         SAME_SHAPE(infer_to)),
    COPY("reshape", SW_METHOD(SW_SPREAD_INTS("shape")), NEW_SHAPE(infer_reshape)),
    COPY("flatten",
         SW_METHOD(SW_PARAMETER(INT, "start", SW_DEFAULT(0)),
                   SW_PARAMETER(INT, "end", SW_DEFAULT(-1))),
         NEW_SHAPE(infer_flatten)),
    COPY("isolate", SW_METHOD(SW_OPTION(FLAG, "wholeStorage", SW_DEFAULT(false))),
         .flags = SW_OP_INTERNAL, .perform = isolate, .gradient = sw_unchanged_gradient),
    {0},
};
