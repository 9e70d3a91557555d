// Layer and batch normalisation: both take away a mean, divide by a standard deviation, and then
// apply a weight and a bias. They differ in the dims that those run over.
#include <math.h>

#include "apply/apply.h"
#include "kernels/normalize.h"
#include "ops/layer.h"
#include "ops/table.h"

typedef struct {
  int64_t values[SW_MAX_RANK];
  int count;
} dim_list;

static sw_ints as_ints(const dim_list *dims) { return (sw_ints){dims->values, dims->count}; }

// The mean and the variance keep their dims, so that they broadcast.
typedef struct {
  sw_tensor *mean, *variance;
  sw_tensor *scale;         // 1 / sqrt(variance + eps)
  sw_tensor *standardized;  // (x - mean) * scale
} statistics;

// Finds the mean and the variance over `dims`, unless `s` has them.
static statistics standardize(sw_builder *b, sw_tensor *x, sw_ints dims, statistics s, double eps) {
  if (!s.mean) s.mean = op_mean(b, x, dims, true);
  sw_tensor *centered = op_sub(b, x, s.mean);
  if (!s.variance) {
    // Beside a large mean, its rounding can be a good part of the spread.
    op_sub_(b, centered, op_mean(b, centered, dims, true));
    s.variance = op_mean(b, op_mul(b, centered, centered), dims, true);
  }
  s.scale = sw_build_unary(b, "rsqrt", op_add(b, s.variance, eps), SW_NO_INTS);
  s.standardized = op_mul_(b, centered, s.scale);
  return s;
}

// The gradient of x from that of its standardised values, where the statistics came from x.
static sw_tensor *through_statistics(sw_builder *b, sw_tensor *grad, sw_ints dims, statistics s) {
  sw_tensor *along = op_mean(b, op_mul(b, grad, s.standardized), dims, true);
  sw_tensor *rest = op_sub(b, grad, op_mean(b, grad, dims, true));
  return op_mul_(b, op_sub_(b, rest, op_mul(b, s.standardized, along)), s.scale);
}

// ---- layerNorm ----

static sw_status check_layer_norm(const sw_call *call) {
  sw_ints shape = sw_ints_argument(call, "shape");
  const sw_layout *x = &sw_input(call, 0)->layout;
  if (shape.count == 0 || shape.count > x->ndim ||
      !sw_same_ints(shape, (sw_ints){x->shape + x->ndim - shape.count, shape.count})) {
    return SW_FAIL(SW_ERR_SHAPE,
                   "shape is {}, but must be the last size or sizes of x, which has {}", shape,
                   sw_shape_of(x));
  }
  SW_TRY(sw_check_floating(call, "x"));
  SW_TRY(sw_check_weights(call, "weight", shape));
  SW_TRY(sw_check_weights(call, "bias", shape));
  return sw_check_between(call, "eps", 0, INFINITY);
}

static sw_tensor *layer_norm(sw_builder *b) {
  SW_BUILD_TRY(b, check_layer_norm(b->call));
  sw_tensor *x = sw_tensor_argument(b->call, "x");
  sw_tensor *source = sw_widened_dense(b, x);
  sw_tensor *weight = sw_widened_dense(b, sw_tensor_argument(b->call, "weight"));
  sw_tensor *bias = sw_widened_dense(b, sw_tensor_argument(b->call, "bias"));
  sw_normalization how = {sw_compute_dtype(x->array.dtype), .width = 1,
                          .epsilon = sw_number_argument(b->call, "eps")};
  sw_tensor *result = sw_build_empty(b, sw_shape_of_tensor(x), how.dtype);
  int64_t count = sw_layout_numel(sw_layout_of(x));
  if (sw_has_bytes(b, result) && count > 0) {
    sw_ints shape = sw_ints_argument(b->call, "shape");
    for (int d = 0; d < shape.count; d++) how.width *= (size_t)shape.values[d];
    how.rows = (size_t)count / how.width;
    how.weight = weight ? sw_elements_of(weight) : NULL;
    how.bias = bias ? sw_elements_of(bias) : NULL;
    sw_kernel_normalize(sw_elements_of(result), sw_elements_of(source), &how);
  }
  return op_to(b, result, x->array.dtype);
}

static sw_tensor *layer_norm_gradient(sw_builder *b, int operand) {
  sw_tensor *grad = b->grad;
  if (operand == sw_operand_index(b->call, "bias")) return grad;
  dim_list dims = {.count = sw_ints_argument(b->call, "shape").count};
  for (int d = 0; d < dims.count; d++) dims.values[d] = d - dims.count;
  statistics *s = sw_shared_work(b, sizeof *s);
  if (!s) return NULL;
  if (!s->scale)
    *s = standardize(b, sw_saved_argument(b, "x"), as_ints(&dims), *s, sw_saved_number(b, "eps"));
  if (operand != 0) return op_mul(b, grad, s->standardized);
  sw_tensor *weight = sw_saved_argument(b, "weight");
  return through_statistics(b, weight ? op_mul(b, grad, weight) : grad, as_ints(&dims), *s);
}

// ---- batchNorm ----

enum { X, MEAN, VARIANCE, WEIGHT, BIAS, MOMENTUM, EPS, OPERAND_COUNT };

static dim_list all_but_channels(const sw_layout *x) {
  dim_list dims = {.count = x->ndim - 1};
  for (int d = 1; d < dims.count; d++) dims.values[d] = d + 1;
  return dims;
}

// A value for each channel, widened, at a shape that broadcasts to that of `x`. NULL stays NULL.
static sw_tensor *by_channel(sw_builder *b, sw_tensor *values, const sw_layout *x) {
  for (int d = 2; values && d < x->ndim; d++) values = op_unsqueeze(b, values, -1);
  return sw_widened(b, values);
}

// Uses the mean and the variance that it is given, or else those of x, which it also gives back.
static sw_tensor *normalize_channels(sw_builder *b) {
  sw_tensor *x = b->call->operands[X].tensor;
  sw_tensor *of[BIAS + 1];
  for (int i = MEAN; i <= BIAS; i++)
    of[i] = by_channel(b, b->call->operands[i].tensor, sw_layout_of(x));
  dim_list dims = all_but_channels(sw_layout_of(x));
  statistics s = standardize(b, sw_widened(b, x), as_ints(&dims),
                             (statistics){.mean = of[MEAN], .variance = of[VARIANCE]},
                             sw_number_argument(b->call, "eps"));
  if (of[WEIGHT]) op_mul_(b, s.standardized, of[WEIGHT]);
  if (of[BIAS]) op_add_(b, s.standardized, of[BIAS]);
  b->results[MEAN] = op_flatten(b, s.mean, 0, -1);
  b->results[VARIANCE] = op_flatten(b, s.variance, 0, -1);
  return op_to_dense(b, s.standardized, x->array.dtype);
}

static sw_tensor *batch_norm_gradient(sw_builder *b, int operand) {
  const sw_layout *x = sw_operand_layout(b, X);
  dim_list dims = all_but_channels(x);
  sw_tensor *grad = b->grad;
  if (operand == BIAS) return op_sum(b, grad, as_ints(&dims), false);
  statistics *s = sw_shared_work(b, sizeof *s);
  if (!s) return NULL;
  if (!s->scale) {
    s->mean = by_channel(b, sw_saved_argument(b, "mean"), x);
    s->variance = by_channel(b, sw_saved_argument(b, "variance"), x);
    *s = standardize(b, sw_saved_argument(b, "x"), as_ints(&dims), *s, sw_saved_number(b, "eps"));
  }
  if (operand == WEIGHT) return op_sum(b, op_mul(b, grad, s->standardized), as_ints(&dims), false);
  sw_tensor *weight = by_channel(b, sw_saved_argument(b, "weight"), x);
  if (weight) grad = op_mul(b, grad, weight);
  if (!sw_int_argument(b->call, "training")) return op_mul(b, grad, s->scale);
  return through_statistics(b, grad, as_ints(&dims), *s);
}

static const sw_parameter batch_norm_parameters[] = {SW_TENSOR_PARAMETER("x"),
                                                     SW_OPTIONAL_TENSOR("mean"),
                                                     SW_OPTIONAL_TENSOR("variance"),
                                                     SW_TENSOR_OPTION("weight"),
                                                     SW_TENSOR_OPTION("bias"),
                                                     SW_OPTION(FLAG, "training", SW_DEFAULT(false)),
                                                     SW_OPTION(NUMBER, "momentum", SW_DEFAULT(0.1)),
                                                     SW_OPTION(NUMBER, "eps", SW_DEFAULT(1e-5)),
                                                     {0}};

enum { ALL_BUT_BIAS = SW_SAVES_0 | SW_SAVES_1 | SW_SAVES_2 | SW_SAVES_3 };

// The part of batchNorm that has a gradient. In training it does not see the running statistics, so
// that the next batch may update them before this one's backward().
static const sw_op channel_norm =
    SW_LAYER("batchNorm", batch_norm_parameters, normalize_channels,
             .results = {"output", "mean", "variance"}, .gradient = batch_norm_gradient,
             .saves = {[X] = ALL_BUT_BIAS, [WEIGHT] = ALL_BUT_BIAS, [BIAS] = ALL_BUT_BIAS});

static sw_status check_running(const sw_call *call, int operand) {
  const char *name = call->op->parameters[operand].name;
  const sw_tensor *running = call->operands[operand].tensor;
  bool training = sw_int_argument(call, "training");
  if (!running) {
    if (training && !call->operands[MEAN + VARIANCE - operand].tensor) return SW_OK;
    return SW_FAIL(SW_ERR_ARGUMENT,
                   "{} is missing; give both running statistics, or neither and {training: true}",
                   name);
  }
  SW_TRY(sw_check_weights(call, name, SW_INTS(sw_input(call, X)->layout.shape[1])));
  if (sw_is_tracked(running)) {
    return SW_FAIL(SW_ERR_AUTOGRAD,
                   "{} requires grad, but a running statistic gets none; detach() it", name);
  }
  if (!training) return SW_OK;
  // Neither write may fail once the other is made.
  if (sw_layout_is_expanded(sw_layout_of(running))) {
    return SW_FAIL(SW_ERR_SELF_OVERLAP,
                   "{} repeats one element, so it cannot be updated; clone() it", name);
  }
  if (sw_call_is_meta(call) && !sw_array_is_meta(&running->array)) {
    return SW_FAIL(SW_ERR_NO_DATA,
                   "a meta tensor has no statistics to write into {}; pass null for it", name);
  }
  return SW_OK;
}

static sw_status check_batch_norm(const sw_call *call) {
  const sw_layout *x = &sw_input(call, X)->layout;
  if (x->ndim < 2)
    return SW_FAIL(SW_ERR_SHAPE, "x has shape {}, but must be [batch, channels, ...]",
                   sw_shape_of(x));
  if (sw_int_argument(call, "training") && x->shape[1] > 0 && sw_layout_numel(x) == x->shape[1]) {
    return SW_FAIL(SW_ERR_SHAPE,
                   "x, of shape {}, has one value for each channel, which has no variance; train "
                   "on a larger batch",
                   sw_shape_of(x));
  }
  SW_TRY(sw_check_floating(call, "x"));
  SW_TRY(check_running(call, MEAN));
  SW_TRY(check_running(call, VARIANCE));
  SW_TRY(sw_check_weights(call, "weight", SW_INTS(x->shape[1])));
  SW_TRY(sw_check_weights(call, "bias", SW_INTS(x->shape[1])));
  SW_TRY(sw_check_between(call, "momentum", 0, 1));
  return sw_check_between(call, "eps", 0, INFINITY);
}

static sw_tensor *moved_towards(sw_builder *b, sw_tensor *running, sw_tensor *target) {
  double momentum = sw_number_argument(b->call, "momentum");
  return op_add_(b, op_mul(b, target, momentum), op_mul(b, sw_widened(b, running), 1 - momentum));
}

static sw_tensor *batch_norm(sw_builder *b) {
  SW_BUILD_TRY(b, check_batch_norm(b->call));
  bool training = sw_int_argument(b->call, "training");
  sw_operand operands[OPERAND_COUNT];
  for (int i = 0; i < OPERAND_COUNT; i++) {
    operands[i] = training && (i == MEAN || i == VARIANCE) ? SW_TENSOR(NULL) : b->call->operands[i];
  }
  sw_tensor *found[2];
  sw_tensor *result = sw_build_call(
      b, (sw_call){&channel_norm, operands, OPERAND_COUNT, .ints = b->call->ints}, found);
  sw_tensor *mean = b->call->operands[MEAN].tensor;
  sw_tensor *variance = b->call->operands[VARIANCE].tensor;
  const sw_layout *x = &sw_input(b->call, X)->layout;
  if (!result || !training || !mean || sw_layout_numel(x) == 0) return result;
  double count = (double)sw_layout_numel(x) / (double)x->shape[1];
  sw_tensor *next_mean = moved_towards(b, mean, found[0]);
  sw_tensor *next_variance = moved_towards(b, variance, op_mul(b, found[1], count / (count - 1)));
  op_copy_(b, mean, next_mean);
  op_copy_(b, variance, next_variance);
  return result;
}

enum { ALL_THREE = SW_SAVES_0 | SW_SAVES_1 | SW_SAVES_2 };

const sw_op sw_normalization_ops[] = {
    SW_LAYER("layerNorm",
             SW_PARAMETERS(SW_TENSOR_PARAMETER("x"), SW_PARAMETER(INT, "shape", .list = true),
                           SW_TENSOR_OPTION("weight"), SW_TENSOR_OPTION("bias"),
                           SW_OPTION(NUMBER, "eps", SW_DEFAULT(1e-5))),
             layer_norm, .gradient = layer_norm_gradient,
             .saves = {ALL_THREE, ALL_THREE, ALL_THREE}),
    SW_LAYER("batchNorm", batch_norm_parameters, batch_norm, .gradient = NULL),
    {0},
};
