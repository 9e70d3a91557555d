// Scaled dot-product attention: softmax(q k^T * scale + mask) v.
#include <math.h>

#include "apply/apply.h"
#include "ops/layer.h"
#include "ops/table.h"
#include "storage/scalar.h"

enum { Q, K, V, MASK, SCALE, OPERAND_COUNT };

static const sw_parameter parameters[] = {SW_TENSOR_PARAMETER("q"),
                                          SW_TENSOR_PARAMETER("k"),
                                          SW_TENSOR_PARAMETER("v"),
                                          SW_TENSOR_OPTION("mask"),
                                          SW_OPTION(FLAG, "isCausal", SW_DEFAULT(false)),
                                          SW_OPTION(NUMBER, "scale", .optional = true),
                                          {0}};

static int64_t size_from_end(const sw_layout *layout, int place) {
  return layout->shape[layout->ndim - place];
}

static sw_tensor *transposed(sw_builder *b, sw_tensor *x) { return op_transpose(b, x, -2, -1); }

static double scale_of(const sw_scalar *given, const sw_layout *q) {
  if (given->kind != SW_SCALAR_NONE) return sw_scalar_real(given);
  return size_from_end(q, 1) > 0 ? 1 / sqrt((double)size_from_end(q, 1)) : 1;
}

// ---- The weights that each query gives the keys ----

// A softmax in which a row that is masked whole gives zeros, not NaN.
static sw_tensor *softmax_or_zeros(sw_builder *b) {
  sw_tensor *scores = sw_tensor_argument(b->call, "self");
  sw_tensor *weights = sw_build_unary(b, "softmax", scores, SW_INTS(-1));
  if (sw_layout_numel(sw_layout_of(scores)) == 0) return weights;
  // Such a row is NaN throughout, so one column shows whether there may be any.
  sw_scalar least;
  sw_scalar greatest;
  if (!sw_find_range(b, op_select(b, weights, -1, 0), &least, &greatest) ||
      !isnan(sw_scalar_real(&least)))
    return weights;
  sw_tensor *is_masked = op_eq(b, op_amax(b, scores, SW_INTS(-1), true), (double)-INFINITY);
  return op_where(b, is_masked, 0.0, weights);
}

static sw_tensor *through_softmax(sw_builder *b, sw_tensor *grad, sw_tensor *weights) {
  sw_tensor *mean = op_sum(b, op_mul(b, grad, weights), SW_INTS(-1), true);
  return op_mul_(b, op_sub(b, grad, mean), weights);
}

static sw_tensor *softmax_gradient(sw_builder *b, int operand) {
  (void)operand;
  return through_softmax(b, b->grad, sw_saved_result(b));
}

static const sw_op masked_softmax =
    SW_LAYER("softmax", sw_self_alone, softmax_or_zeros, .gradient = softmax_gradient,
             .saves = {SW_SAVES_RESULT});

// The operands are widened, and a mask is one to add.
static sw_tensor *attention_weights(sw_builder *b, sw_tensor *q, sw_tensor *k, sw_tensor *mask,
                                    double scale) {
  sw_tensor *scores = op_matmul(b, op_mul(b, q, scale), transposed(b, k));
  if (mask) op_add_(b, scores, mask);
  if (scores && sw_int_argument(b->call, "isCausal")) {
    sw_tensor *queries =
        op_unsqueeze(b, sw_build_arange(b, size_from_end(sw_layout_of(scores), 2)), 1);
    sw_tensor *is_later =
        op_lt(b, queries, sw_build_arange(b, size_from_end(sw_layout_of(scores), 1)));
    sw_build(b, "maskedFill_",
             (sw_operand[]){SW_TENSOR(scores), SW_TENSOR(is_later), sw_float_operand(-INFINITY)}, 3,
             SW_NO_INTS);
  }
  return sw_build_call(b, (sw_call){&masked_softmax, &SW_TENSOR(scores), .count = 1}, NULL);
}

static sw_tensor *attend(sw_builder *b, const sw_operand *operands) {
  sw_tensor *q = operands[Q].tensor;
  sw_tensor *weights =
      attention_weights(b, sw_widened(b, q), sw_widened(b, operands[K].tensor),
                        operands[MASK].tensor, scale_of(&operands[SCALE].number, sw_layout_of(q)));
  return op_to(b, op_matmul(b, weights, sw_widened(b, operands[V].tensor)), q->array.dtype);
}

// ---- The form that does not save those weights, and finds them again in backward ----

static sw_tensor *attend_unsaved(sw_builder *b) { return attend(b, b->call->operands); }

typedef struct {
  sw_tensor *weights, *score_gradient;
} attention_work;

static sw_tensor *attention_gradient(sw_builder *b, int operand) {
  attention_work *work = sw_shared_work(b, sizeof *work);
  if (!work) return NULL;
  sw_tensor *grad = b->grad;
  sw_tensor *q = sw_saved_argument(b, "q");
  sw_tensor *k = sw_saved_argument(b, "k");
  double scale = scale_of(&b->node->slots[SCALE].number, sw_operand_layout(b, Q));
  if (!work->weights)
    work->weights = attention_weights(b, q, k, sw_saved_argument(b, "mask"), scale);
  if (operand == V) return op_matmul(b, transposed(b, work->weights), grad);
  if (!work->score_gradient) {
    sw_tensor *weight_gradient = op_matmul(b, grad, transposed(b, sw_saved_argument(b, "v")));
    work->score_gradient = through_softmax(b, weight_gradient, work->weights);
  }
  sw_tensor *scores = work->score_gradient;
  return op_mul_(b, operand == Q ? op_matmul(b, scores, k) : op_matmul(b, transposed(b, scores), q),
                 scale);
}

enum { EVERYTHING = SW_SAVES_ALL | SW_SAVES_RESULT };

static const sw_op recomputing_attention =
    SW_LAYER("scaledDotProductAttention", parameters, attend_unsaved,
             .gradient = attention_gradient, .saves = {EVERYTHING, EVERYTHING, EVERYTHING});

// Where PyTorch takes its fused kernel, which saves the operands and the result. Elsewhere it saves
// the weights, v, and copies of q and k.
static bool saves_operands(const sw_call *call) {
  const sw_layout *q = &sw_input(call, Q)->layout;
  const sw_tensor *mask = call->operands[MASK].tensor;
  bool alike = !mask || !sw_is_tracked(mask);
  for (int i = Q; alike && i <= V; i++) {
    const sw_layout *x = &sw_input(call, i)->layout;
    alike = x->ndim == 4 && x->shape[0] == q->shape[0] && x->shape[1] == q->shape[1] &&
            x->shape[3] == q->shape[3] && x->strides[3] == 1;
  }
  return alike;
}

// ---- The op ----

static sw_status check_mask(const sw_call *call, const sw_layout *scores) {
  const sw_tensor *mask = call->operands[MASK].tensor;
  if (!mask) return SW_OK;
  sw_dtype dtype = mask->array.dtype;
  if (dtype != SW_BOOL && sw_category_of(dtype) != SW_FLOATING) {
    return SW_FAIL(SW_ERR_DTYPE,
                   "mask is {}, but must be bool, true where a query may look, or floating, to add "
                   "to the scores; for ones and zeros, use ne(0)",
                   sw_dtype_name(dtype));
  }
  if (sw_layout_of(mask)->ndim <= scores->ndim &&
      sw_check_broadcast(sw_shape_of_tensor(mask), sw_shape_of(scores)) == SW_OK) {
    return SW_OK;
  }
  return SW_FAIL(SW_ERR_SHAPE,
                 "mask has shape {}, which does not broadcast to {}, that is [..., queries, keys]",
                 sw_shape_of_tensor(mask), sw_shape_of(scores));
}

static sw_status check_attention(const sw_call *call) {
  const sw_layout *q = &sw_input(call, Q)->layout;
  const sw_layout *k = &sw_input(call, K)->layout;
  const sw_layout *v = &sw_input(call, V)->layout;
  if (q->ndim < 2 || k->ndim < 2 || v->ndim < 2 || size_from_end(q, 1) != size_from_end(k, 1) ||
      size_from_end(k, 2) != size_from_end(v, 2)) {
    return SW_FAIL(SW_ERR_SHAPE,
                   "q, k and v have shapes {}, {} and {}, but must be [..., queries, features], "
                   "[..., keys, features] and [..., keys, outputs]",
                   sw_shape_of(q), sw_shape_of(k), sw_shape_of(v));
  }
  SW_TRY(sw_check_floating(call, "q"));
  SW_TRY(sw_check_precision(call, "k"));
  SW_TRY(sw_check_precision(call, "v"));
  sw_layout scores = *q;
  scores.ndim -= 2;
  SW_TRY(sw_broadcast_shapes(&scores, (sw_ints){k->shape, k->ndim - 2}));
  scores.shape[scores.ndim++] = size_from_end(q, 2);
  scores.shape[scores.ndim++] = size_from_end(k, 2);
  return check_mask(call, &scores);
}

static sw_tensor *attention(sw_builder *b) {
  SW_BUILD_TRY(b, check_attention(b->call));
  sw_operand operands[OPERAND_COUNT];
  for (int i = 0; i < OPERAND_COUNT; i++) operands[i] = b->call->operands[i];
  sw_tensor *mask = operands[MASK].tensor;
  if (mask && mask->array.dtype == SW_BOOL)
    operands[MASK].tensor = op_where(b, mask, 0.0, (double)-INFINITY);
  if (saves_operands(b->call))
    return sw_build_call(
        b, (sw_call){&recomputing_attention, operands, OPERAND_COUNT, .ints = b->call->ints}, NULL);
  if (sw_no_grad_depth == 0 && sw_is_tracked(operands[Q].tensor))
    operands[K].tensor = op_clone(b, operands[K].tensor);
  return attend(b, operands);
}

const sw_op sw_attention_ops[] = {
    SW_LAYER("scaledDotProductAttention", parameters, attention, .gradient = NULL),
    {0},
};
