#include "ops/elementwise.h"

#include "base/error.h"
#include "engine/cast.h"
#include "engine/copy.h"
#include "ops/narrowing.h"
#include "ops/rules.h"

// Up to this many elements, an op may go to its kernel with no plan.
enum { MOST_UNPLANNED = 256 };

static int first_promoted(const sw_op *op) { return (op->flags & SW_TAKES_CONDITION) ? 1 : 0; }

static sw_dtype kernel_dtype(const sw_op *op, int operand, sw_dtype computed) {
  return operand < first_promoted(op) || (op->flags & SW_TAKES_TRUTHS) ? SW_BOOL : computed;
}

static sw_dtype result_dtype(const sw_op *op, sw_dtype common) {
  if (op->flags & SW_COMPARES) return SW_BOOL;
  return (op->flags & SW_GIVES_REAL) ? sw_real_dtype(common) : common;
}

static sw_status infer_common_dtype(const sw_call *call, sw_dtype *common) {
  const sw_op *op = call->op;
  *common = SW_BOOL;
  if (op->flags & SW_TAKES_TRUTHS) return SW_OK;
  if (op->flags & SW_TAKES_CONDITION) SW_TRY(sw_check_mask(sw_input(call, 0)));
  SW_TRY(sw_promote_operands(call, first_promoted(op), common));
  if ((op->flags & SW_AS_FLOAT) && !sw_is_inexact(*common)) *common = SW_FLOAT32;
  if ((op->flags & SW_BOOL_AS_INT) && *common == SW_BOOL && !call->in_place) *common = SW_INT64;
  if (sw_is_inexact(*common) && !op->kernels[SW_FLOAT32]) {
    return SW_FAIL(
        SW_ERR_DTYPE,
        "it takes integers, not {}; make them with {dtype: \"int32\"}, or convert with to()",
        sw_dtype_name(*common));
  }
  if (!op->kernels[sw_compute_dtype(*common)] ||
      ((op->flags & SW_NOT_ALL_BOOL) && *common == SW_BOOL)) {
    return sw_refuse_dtype(*common);
  }
  for (int i = 0; i < call->count; i++) {
    const sw_operand *operand = &call->operands[i];
    if (!operand->tensor) SW_TRY(sw_scalar_check_fits(&operand->number, *common));
    if (!(op->flags & SW_NO_BOOL)) continue;
    sw_dtype dtype = operand->tensor ? sw_input(call, i)->dtype : sw_scalar_dtype(&operand->number);
    if (dtype == SW_BOOL) return sw_refuse_dtype(dtype);
  }
  return SW_OK;
}

static sw_status infer_in_place(const sw_call *call, sw_outcome *outcome) {
  sw_dtype result = result_dtype(call->op, outcome->common);
  if (sw_category_of(result) > sw_category_of(outcome->dtype) ||
      ((call->op->flags & SW_GIVES_REAL) && result != outcome->common)) {
    return SW_FAIL(SW_ERR_DTYPE,
                   "the result is {}, which cannot be written into {}; use {}(), which makes a new "
                   "tensor",
                   sw_dtype_name(result), sw_dtype_name(outcome->dtype), call->op->name);
  }
  outcome->effect = SW_EFFECT_WRITE;
  sw_layout_assign(&outcome->layout, &sw_input(call, 0)->layout);
  for (int i = 1; i < call->count; i++) {
    if (call->operands[i].tensor)
      SW_TRY(sw_check_source(&sw_input(call, i)->layout, &outcome->layout));
  }
  return SW_OK;
}

// The result takes the dim order of the first operand that has its shape and repeats no element.
static void choose_strides(const sw_call *call, sw_layout *result) {
  for (int i = 0; i < call->count; i++) {
    if (!call->operands[i].tensor) continue;
    const sw_layout *model = &sw_input(call, i)->layout;
    if (!sw_same_ints(sw_shape_of(model), sw_shape_of(result)) || sw_layout_is_expanded(model))
      continue;
    if (sw_layout_is_contiguous(model)) break;
    sw_layout_assign(result, model);
    sw_layout_make_dense(result);
    return;
  }
  sw_layout_make_row_major(result);
}

static sw_status infer_fresh(const sw_call *call, sw_outcome *outcome) {
  outcome->dtype = result_dtype(call->op, outcome->common);
  sw_layout *result = &outcome->layout;
  sw_layout_assign(result, &sw_input(call, 0)->layout);
  for (int i = 1; i < call->count; i++) {
    if (!call->operands[i].tensor) continue;
    sw_ints shape = sw_shape_of(&sw_input(call, i)->layout);
    if (!sw_same_ints(shape, sw_shape_of(result))) SW_TRY(sw_broadcast_shapes(result, shape));
  }
  choose_strides(call, result);
  return SW_OK;
}

// Planning a map would take longer than a small op itself, so one that needs no cast is a single
// call of its kernel.
static void consider_short_run(const sw_call *call, sw_outcome *outcome) {
  const sw_layout *result = &outcome->layout;
  sw_dtype dtype = sw_compute_dtype(outcome->common);
  int64_t count = sw_layout_numel(result);
  outcome->short_run = outcome->reordered = 0;
  if (count > MOST_UNPLANNED || sw_is_half(outcome->common) ||
      outcome->dtype != result_dtype(call->op, dtype) ||
      (call->in_place && !sw_layout_is_contiguous(result))) {
    return;
  }
  for (int i = 0; i < call->count; i++) {
    if (!call->operands[i].tensor) continue;
    const sw_array *input = sw_input(call, i);
    if (input->dtype != kernel_dtype(call->op, i, dtype)) return;
    if (!sw_layout_congruent(&input->layout, result)) outcome->reordered |= 1U << i;
  }
  outcome->short_run = (size_t)count;
}

sw_status sw_infer_elementwise(const sw_call *call, sw_outcome *outcome) {
  SW_TRY(infer_common_dtype(call, &outcome->common));
  SW_TRY(call->in_place ? infer_in_place(call, outcome) : infer_fresh(call, outcome));
  if (!(call->op->flags & SW_COMPARES) && sw_narrows(call, outcome->common)) {
    outcome->check_values = sw_check_narrowed;
  }
  consider_short_run(call, outcome);
  return SW_OK;
}

// Half types compute in float32, so an operand of another dtype would skip the rounding that its
// promotion implies. As in PyTorch, arithmetic takes a single value at full precision, and a
// comparison does not.
static bool needs_rounding(const sw_call *call, int operand, sw_dtype half) {
  const sw_tensor *tensor = call->operands[operand].tensor;
  if (operand < first_promoted(call->op) || (tensor && tensor->array.dtype == half)) return false;
  return (tensor && sw_layout_of(tensor)->ndim > 0) || (call->op->flags & SW_COMPARES);
}

void sw_plan_elementwise(const sw_call *call, const sw_outcome *outcome,
                         sw_elementwise_plan *plan) {
  const sw_op *op = call->op;
  sw_dtype dtype = sw_compute_dtype(outcome->common);
  unsigned unread = 0;
  plan->kernel =
      (op->choose_kernels ? op->choose_kernels(call, outcome, &unread) : op->kernels)[dtype];
  plan->result_dtype = result_dtype(op, dtype);
  int count = 0;
  for (int i = 0; i < call->count; i++) {
    if (unread >> i & 1) continue;
    plan->inputs[count].operand = &call->operands[i];
    plan->inputs[count].dtype = kernel_dtype(op, i, dtype);
    plan->inputs[count++].rounds =
        sw_is_half(outcome->common) && needs_rounding(call, i, outcome->common);
  }
  plan->count = count;
}

static void run_short(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  sw_elementwise_plan plan;
  sw_plan_elementwise(call, outcome, &plan);
  sw_element buffers[SW_MAP_MAX_INPUTS][MOST_UNPLANNED];
  const void *in[SW_MAP_MAX_INPUTS];
  for (int i = 0; i < plan.count; i++) {
    const sw_operand *operand = plan.inputs[i].operand;
    sw_dtype dtype = plan.inputs[i].dtype;
    in[i] = buffers[i];
    if (!operand->tensor) {
      sw_scalar_repeat(&operand->number, dtype, outcome->short_run, buffers[i]);
    } else if (outcome->reordered >> (operand - call->operands) & 1) {
      sw_span_space space;
      sw_engine_copy((sw_span){(char *)buffers[i], dtype, out.layout},
                     sw_operand_span(operand, dtype, sw_shape_of(out.layout), &space));
    } else {
      const sw_array *input = &operand->tensor->array;
      in[i] = input->storage->data + input->layout.offset * sw_item_size(dtype);
    }
  }
  plan.kernel(out.data, in, outcome->short_run, NULL);
}

typedef struct {
  const sw_elementwise_plan *plan;
  sw_dtype half;
} rounding_context;

static void round_then_compute(void *out, const void *const *in, size_t count,
                               const void *context) {
  enum { CHUNK = 64 };
  const rounding_context *rounding = context;
  const sw_elementwise_plan *plan = rounding->plan;
  uint16_t halves[CHUNK];
  float rounded[SW_MAP_MAX_INPUTS][CHUNK];
  for (size_t done = 0; done < count; done += CHUNK) {
    size_t length = count - done < CHUNK ? count - done : CHUNK;
    const void *runs[SW_MAP_MAX_INPUTS];
    for (int i = 0; i < plan->count; i++) {
      runs[i] = (const char *)in[i] + done * sw_item_size(plan->inputs[i].dtype);
      if (!plan->inputs[i].rounds) continue;
      sw_engine_cast(halves, rounding->half, runs[i], SW_FLOAT32, length);
      sw_engine_cast(rounded[i], SW_FLOAT32, halves, rounding->half, length);
      runs[i] = rounded[i];
    }
    plan->kernel((char *)out + done * sw_item_size(plan->result_dtype), runs, length, NULL);
  }
}

static void run_mapped(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  sw_elementwise_plan plan;
  sw_plan_elementwise(call, outcome, &plan);
  sw_span_space spaces[SW_MAP_MAX_INPUTS];
  sw_map_operand in[SW_MAP_MAX_INPUTS];
  bool rounds = false;
  for (int i = 0; i < plan.count; i++) {
    in[i].kernel_dtype = plan.inputs[i].dtype;
    in[i].span = sw_operand_span(plan.inputs[i].operand, in[i].kernel_dtype,
                                 sw_shape_of(out.layout), &spaces[i]);
    rounds |= plan.inputs[i].rounds;
  }
  sw_engine_map(rounds ? round_then_compute : plan.kernel,
                &(rounding_context){&plan, outcome->common},
                &(sw_map_operand){out, plan.result_dtype}, in, plan.count);
}

void sw_run_elementwise(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  if (outcome->short_run > 0) {
    run_short(call, outcome, out);
    return;
  }
  sw_operand operands[SW_MAP_MAX_INPUTS];
  if (!sw_replace_misfits(call, outcome->common, operands)) {
    run_mapped(call, outcome, out);
    return;
  }
  sw_call replaced = *call;
  replaced.operands = operands;
  run_mapped(&replaced, &(sw_outcome){.common = SW_FLOAT32}, out);
}
