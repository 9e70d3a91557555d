#include "ops/elementwise.h"

#include "base/error.h"
#include "engine/cast.h"
#include "ops/narrowing.h"
#include "ops/rules.h"

enum { SHORT_RUN = 256 };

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

// Planning would take longer than a small op itself, so one that needs no cast or reordering is
// handed straight to its kernel.
static size_t short_run_length(const sw_call *call, const sw_outcome *outcome) {
  const sw_layout *result = &outcome->layout;
  sw_dtype dtype = sw_compute_dtype(outcome->common);
  int64_t count = sw_layout_numel(result);
  if (count > SHORT_RUN || outcome->dtype != result_dtype(call->op, dtype) ||
      (call->in_place && !sw_layout_is_contiguous(result))) {
    return 0;
  }
  for (int i = 0; i < call->count; i++) {
    if (!call->operands[i].tensor) continue;
    const sw_array *input = sw_input(call, i);
    bool alike =
        input->dtype == kernel_dtype(call->op, i, dtype) && input->layout.ndim == result->ndim;
    for (int d = 0; alike && d < result->ndim; d++) {
      alike = input->layout.shape[d] == result->shape[d] &&
              input->layout.strides[d] == result->strides[d];
    }
    if (!alike) return 0;
  }
  return (size_t)count;
}

sw_status sw_infer_elementwise(const sw_call *call, sw_outcome *outcome) {
  SW_TRY(infer_common_dtype(call, &outcome->common));
  SW_TRY(call->in_place ? infer_in_place(call, outcome) : infer_fresh(call, outcome));
  if (!(call->op->flags & SW_COMPARES) && sw_narrows(call, outcome->common)) {
    outcome->check_values = sw_check_narrowed;
  }
  outcome->short_run = sw_is_half(outcome->common) ? 0 : short_run_length(call, outcome);
  return SW_OK;
}

static void run_short(sw_map_kernel kernel, const sw_call *call, sw_dtype dtype, size_t count,
                      char *out) {
  sw_element repeated[SW_MAP_MAX_INPUTS][SHORT_RUN];
  const void *in[SW_MAP_MAX_INPUTS];
  for (int i = 0; i < call->count; i++) {
    if (call->operands[i].tensor) {
      const sw_array *input = sw_input(call, i);
      in[i] = input->storage->data + input->layout.offset * sw_item_size(input->dtype);
    } else {
      sw_scalar_repeat(&call->operands[i].number, kernel_dtype(call->op, i, dtype), count,
                       repeated[i]);
      in[i] = repeated[i];
    }
  }
  kernel(out, in, count, NULL);
}

// Half types compute in float32, so an operand of another dtype would skip the rounding that its
// promotion implies. This wraps a kernel to round those operands first.
typedef struct {
  sw_map_kernel kernel;
  sw_dtype half;
  int count, out_size;
  int in_sizes[SW_MAP_MAX_INPUTS];
  bool rounds[SW_MAP_MAX_INPUTS];
} rounding_kernel;

static void round_then_compute(void *out, const void *const *in, size_t count,
                               const void *context) {
  enum { CHUNK = 64 };
  const rounding_kernel *rounding = context;
  uint16_t halves[CHUNK];
  float rounded[SW_MAP_MAX_INPUTS][CHUNK];
  for (size_t done = 0; done < count; done += CHUNK) {
    size_t length = count - done < CHUNK ? count - done : CHUNK;
    const void *runs[SW_MAP_MAX_INPUTS];
    for (int i = 0; i < rounding->count; i++) {
      runs[i] = (const char *)in[i] + done * rounding->in_sizes[i];
      if (!rounding->rounds[i]) continue;
      sw_engine_cast(halves, rounding->half, runs[i], SW_FLOAT32, length);
      sw_engine_cast(rounded[i], SW_FLOAT32, halves, rounding->half, length);
      runs[i] = rounded[i];
    }
    rounding->kernel((char *)out + done * rounding->out_size, runs, length, NULL);
  }
}

// As in PyTorch, arithmetic takes a single value at full precision, and a comparison does not.
static sw_map_kernel with_rounding(sw_map_kernel kernel, const sw_call *call, sw_dtype half,
                                   const sw_map_operand *out, const sw_map_operand *in,
                                   rounding_kernel *rounding) {
  bool needed = false;
  for (int i = 0; i < call->count; i++) {
    const sw_tensor *tensor = call->operands[i].tensor;
    bool single = !tensor || sw_layout_of(tensor)->ndim == 0;
    rounding->in_sizes[i] = sw_item_size(in[i].kernel_dtype);
    rounding->rounds[i] = i >= first_promoted(call->op) && in[i].span.dtype != half &&
                          (!single || (call->op->flags & SW_COMPARES));
    needed |= rounding->rounds[i];
  }
  rounding->kernel = kernel;
  rounding->half = half;
  rounding->count = call->count;
  rounding->out_size = sw_item_size(out->kernel_dtype);
  return needed ? round_then_compute : kernel;
}

void sw_map_operands(const sw_map_kernel *kernels, const sw_call *call, const sw_outcome *outcome,
                     sw_span out) {
  sw_dtype dtype = sw_compute_dtype(outcome->common);
  if (outcome->short_run > 0) {
    run_short(kernels[dtype], call, dtype, outcome->short_run, out.data);
    return;
  }
  sw_operand operands[SW_MAP_MAX_INPUTS];
  if (sw_replace_misfits(call, outcome->common, operands)) dtype = SW_FLOAT32;
  sw_span_space spaces[SW_MAP_MAX_INPUTS];
  sw_map_operand in[SW_MAP_MAX_INPUTS];
  for (int i = 0; i < call->count; i++) {
    in[i].kernel_dtype = kernel_dtype(call->op, i, dtype);
    in[i].span =
        sw_operand_span(&operands[i], in[i].kernel_dtype, sw_shape_of(out.layout), &spaces[i]);
  }
  sw_map_operand result = {out, result_dtype(call->op, dtype)};
  sw_map_kernel kernel = kernels[dtype];
  rounding_kernel rounding;
  if (sw_is_half(outcome->common))
    kernel = with_rounding(kernel, call, outcome->common, &result, in, &rounding);
  sw_engine_map(kernel, &rounding, &result, in, call->count);
}

void sw_run_elementwise(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  sw_map_operands(call->op->kernels, call, outcome, out);
}
