// Losses. The half types compute in float32, and round once, after the reduction.
#include "ops/layer.h"
#include "ops/rules.h"
#include "ops/table.h"

enum { NONE, MEAN, SUM };

#define REDUCTION SW_OPTION(CHOICE, "reduction", .choices = "none mean sum", SW_DEFAULT(MEAN))

static sw_tensor *reduced(sw_builder *b, sw_tensor *losses, sw_dtype dtype) {
  int64_t reduction = sw_int_argument(b->call, "reduction");
  if (reduction != NONE)
    losses = sw_build_reduction(b, reduction == MEAN ? "mean" : "sum", losses, SW_NO_INTS, false);
  return op_to_dense(b, losses, dtype);
}

// The gradient of the losses from that of their reduction, times `slopes`, which it overwrites.
static sw_tensor *through_reduction(sw_builder *b, sw_tensor *slopes) {
  if (b->status != SW_OK) return NULL;
  sw_tensor *grad = b->grad;
  if (sw_int_argument(b->call, "reduction") == MEAN)
    grad = op_div(b, grad, (double)sw_layout_numel(sw_layout_of(slopes)));
  return op_mul_(b, slopes, grad);
}

// ---- mseLoss ----

static sw_tensor *difference(sw_builder *b, sw_tensor *x, sw_tensor *y, sw_dtype dtype) {
  return op_sub(b, op_to(b, x, sw_compute_dtype(dtype)), op_to(b, y, sw_compute_dtype(dtype)));
}

static sw_tensor *mse_loss(sw_builder *b) {
  sw_dtype dtype;
  SW_BUILD_TRY(b, sw_promote_operands(b->call, 0, &dtype));
  if (sw_category_of(dtype) != SW_FLOATING) SW_BUILD_TRY(b, sw_refuse_dtype(dtype));
  sw_tensor *error =
      difference(b, sw_tensor_argument(b->call, "a"), sw_tensor_argument(b->call, "b"), dtype);
  return reduced(b, op_mul_(b, error, error), dtype);
}

static sw_tensor *mse_gradient(sw_builder *b, int operand) {
  sw_tensor *error =
      difference(b, sw_saved(b, operand), sw_saved(b, 1 - operand), b->grad->array.dtype);
  return through_reduction(b, op_mul_(b, error, 2.0));
}

// ---- binaryCrossEntropy ----

// PyTorch's bounds, which keep the loss and its gradient finite at 0 and 1.
#define LEAST_LOGARITHM (-100.0)
#define LEAST_DIVISOR 1e-12

static void check_probabilities(sw_builder *b, const char *name, const char *advice) {
  sw_scalar least;
  sw_scalar greatest;
  if (!sw_find_range(b, sw_tensor_argument(b->call, name), &least, &greatest)) return;
  bool is_low = sw_scalar_real(&least) < 0;
  if (!is_low && sw_scalar_real(&greatest) <= 1) return;
  b->status = SW_FAIL(SW_ERR_ARGUMENT, "{} holds {}, but must be from 0 to 1{}", name,
                      is_low ? &least : &greatest, advice);
}

static sw_tensor *log_of_complement(sw_builder *b, sw_tensor *p) {
  return sw_build_unary(b, "log1p", op_neg(b, p), SW_NO_INTS);
}

static sw_tensor *binary_cross_entropy(sw_builder *b) {
  const sw_array *given = sw_input(b->call, 0);
  SW_BUILD_TRY(b, sw_check_floating(b->call, "p"));
  SW_BUILD_TRY(b, sw_check_weights(b->call, "target", sw_shape_of(&given->layout)));
  check_probabilities(b, "p", "; turn logits into probabilities with sigmoid()");
  check_probabilities(b, "target", "");
  sw_tensor *p = sw_widened(b, sw_tensor_argument(b->call, "p"));
  sw_tensor *target = sw_widened(b, sw_tensor_argument(b->call, "target"));
  sw_tensor *if_false =
      op_mul_(b, op_maximum(b, log_of_complement(b, p), LEAST_LOGARITHM), op_sub(b, target, 1.0));
  sw_tensor *if_true = op_mul_(b, op_maximum(b, op_log(b, p), LEAST_LOGARITHM), target);
  return reduced(b, op_sub_(b, if_false, if_true), given->dtype);
}

static sw_tensor *binary_cross_entropy_gradient(sw_builder *b, int operand) {
  sw_tensor *p = sw_saved_argument(b, "p");
  if (operand == 1) return through_reduction(b, op_sub(b, log_of_complement(b, p), op_log(b, p)));
  sw_tensor *divisor = op_maximum(b, op_mul(b, op_one_minus(b, p), p), LEAST_DIVISOR);
  return through_reduction(b, op_div(b, op_sub(b, p, sw_saved_argument(b, "target")), divisor));
}

// ---- crossEntropy ----

#define IGNORE_INDEX SW_OPTION(INT, "ignoreIndex", SW_DEFAULT(-100))

static int class_dim(const sw_layout *logits) { return logits->ndim > 1; }

typedef struct {
  sw_tensor *is_ignored;
  sw_tensor *classes;  // 0 where ignored
  sw_tensor *weights;  // of those classes; NULL if they have none
} labelling;

static labelling read_labels(sw_builder *b, sw_tensor *labels, sw_tensor *weight) {
  labels = op_to(b, labels, SW_INT64);
  labelling l = {.is_ignored = op_eq(b, labels, sw_int_argument(b->call, "ignoreIndex"))};
  l.classes = op_where(b, l.is_ignored, 0, labels);
  if (weight && l.classes) {
    sw_tensor *flat = op_flatten(b, l.classes, 0, -1);
    sw_tensor *picked = op_along(b, "indexSelect", 0, SW_TENSOR(weight), SW_TENSOR(flat));
    l.weights = op_reshape(b, picked, sw_shape_of_tensor(l.classes));
  }
  return l;
}

static sw_tensor *weighted(sw_builder *b, labelling l, sw_tensor *values) {
  return op_where(b, l.is_ignored, 0.0, l.weights ? op_mul(b, values, l.weights) : values);
}

// Minus the log-probability of each label, times its weight.
static sw_tensor *negative_log_likelihood(sw_builder *b) {
  sw_tensor *logs = sw_tensor_argument(b->call, "logProbabilities");
  int dim = class_dim(sw_layout_of(logs));
  labelling l =
      read_labels(b, sw_tensor_argument(b->call, "labels"), sw_tensor_argument(b->call, "weight"));
  sw_tensor *index = op_unsqueeze(b, l.classes, dim);
  sw_tensor *picked = op_along(b, "gather", dim, SW_TENSOR(logs), SW_TENSOR(index));
  return weighted(b, l, op_neg(b, op_select(b, picked, dim, 0)));
}

static sw_tensor *likelihood_gradient(sw_builder *b, int operand) {
  const sw_layout *logs = sw_operand_layout(b, operand);
  int dim = class_dim(logs);
  labelling l = read_labels(b, sw_saved(b, 1), sw_saved_argument(b, "weight"));
  sw_tensor *index = op_unsqueeze(b, l.classes, dim);
  sw_tensor *values = op_unsqueeze(b, weighted(b, l, op_neg(b, b->grad)), dim);
  sw_tensor *zeros = sw_zeros_for(b, sw_shape_of(logs));
  return op_along(b, "scatter_", dim, SW_TENSOR(zeros), SW_TENSOR(index), SW_TENSOR(values));
}

// A row of its own, so that the labels themselves are saved, as in PyTorch, and no copy of them.
static const sw_op likelihood = SW_LAYER(
    "crossEntropy",
    SW_PARAMETERS(SW_TENSOR_PARAMETER("logProbabilities"), SW_TENSOR_PARAMETER("labels"),
                  SW_OPTIONAL_TENSOR("weight"), IGNORE_INDEX),
    negative_log_likelihood, .gradient = likelihood_gradient, .saves = {SW_SAVES_1 | SW_SAVES_2});

// Minus the sum over the classes of `terms`, each times its class's weight.
static sw_tensor *negative_class_sum(sw_builder *b, sw_tensor *terms, sw_tensor *weight) {
  const sw_layout *logits = &sw_input(b->call, 0)->layout;
  for (int d = 2; weight && d < logits->ndim; d++) weight = op_unsqueeze(b, weight, -1);
  if (weight) terms = op_mul(b, terms, weight);
  return op_neg(b, op_sum(b, terms, SW_INTS(class_dim(logits)), false));
}

static sw_status check_cross_entropy(const sw_call *call) {
  const sw_layout *logits = &sw_input(call, 0)->layout;
  const sw_array *labels = sw_input(call, 1);
  SW_TRY(sw_check_floating(call, "logits"));
  if (logits->ndim == 0)
    return SW_FAIL(SW_ERR_SHAPE, "logits has no dim of classes; give [batch, classes]");
  sw_layout samples = *logits;
  sw_layout_remove_dim(&samples, class_dim(logits));
  bool names_classes = sw_same_ints(sw_shape_of(&labels->layout), sw_shape_of(&samples));
  if (!names_classes && !sw_same_ints(sw_shape_of(&labels->layout), sw_shape_of(logits))) {
    return SW_FAIL(
        SW_ERR_SHAPE,
        "logits has shape {}, with the classes on dim {}, so labels must have {}, but has "
        "{}; if the classes come last, flatten() the other dims of both",
        sw_shape_of(logits), class_dim(logits), sw_shape_of(&samples),
        sw_shape_of(&labels->layout));
  }
  if (sw_category_of(labels->dtype) != (names_classes ? SW_INTEGER : SW_FLOATING)) {
    return SW_FAIL(
        SW_ERR_DTYPE, "labels is {}, but at shape {} it holds {}; convert it with to(\"{}\")",
        sw_dtype_name(labels->dtype), sw_shape_of(&labels->layout),
        names_classes ? "classes, which are integers" : "probabilities, which are floating",
        names_classes ? "int32" : "float32");
  }
  const sw_tensor *weight = sw_tensor_argument(call, "weight");
  if (weight && names_classes && sw_is_tracked(weight))
    return SW_FAIL(SW_ERR_AUTOGRAD,
                   "weight requires grad, but gets none from these labels; detach() it");
  SW_TRY(sw_check_weights(call, "weight", SW_INTS(logits->shape[class_dim(logits)])));
  return sw_check_between(call, "labelSmoothing", 0, 1);
}

static sw_tensor *cross_entropy(sw_builder *b) {
  SW_BUILD_TRY(b, check_cross_entropy(b->call));
  sw_tensor *logits = sw_tensor_argument(b->call, "logits");
  sw_tensor *labels = sw_tensor_argument(b->call, "labels");
  sw_tensor *weight = sw_widened(b, sw_tensor_argument(b->call, "weight"));
  sw_dtype dtype = logits->array.dtype;
  int dim = class_dim(sw_layout_of(logits));
  int64_t classes = sw_layout_of(logits)->shape[dim];
  double smoothing = sw_number_argument(b->call, "labelSmoothing");
  double share = smoothing / (double)classes;
  sw_tensor *logs = sw_build_unary(b, "logSoftmax", sw_widened(b, logits), SW_INTS(dim));

  if (sw_is_inexact(labels->array.dtype)) {
    SW_BUILD_TRY(b, sw_promote(dtype, labels->array.dtype, &dtype));
    if (smoothing > 0) labels = op_add(b, op_mul(b, sw_widened(b, labels), 1 - smoothing), share);
    return reduced(b, negative_class_sum(b, op_mul(b, logs, labels), weight), dtype);
  }

  labelling l = read_labels(b, labels, NULL);
  sw_check_indices(b, l.classes, classes, "class");
  sw_operand operands[] = {SW_TENSOR(logs), SW_TENSOR(labels), SW_TENSOR(weight)};
  sw_tensor *losses = sw_build_call(
      b,
      (sw_call){&likelihood, operands, 3, .ints = SW_INTS(sw_int_argument(b->call, "ignoreIndex"))},
      NULL);
  if (smoothing > 0) {
    sw_tensor *spread = weighted(b, l, negative_class_sum(b, logs, weight));
    losses = op_add(b, op_mul(b, losses, 1 - smoothing), op_mul(b, spread, share));
  }
  if (sw_int_argument(b->call, "reduction") != MEAN) return reduced(b, losses, dtype);
  sw_tensor *one = sw_build_full(b, SW_NO_INTS, sw_compute_dtype(dtype), 1);
  sw_tensor *weights = weighted(b, weight ? read_labels(b, labels, weight) : l, one);
  // A ratio of means, since the sum of the losses may overflow where their mean does not.
  return op_to(b,
               op_div(b, sw_build_reduction(b, "mean", losses, SW_NO_INTS, false),
                      sw_build_reduction(b, "mean", weights, SW_NO_INTS, false)),
               dtype);
}

enum { BOTH = SW_SAVES_0 | SW_SAVES_1 };

const sw_op sw_loss_ops[] = {
    SW_LAYER("mseLoss",
             SW_PARAMETERS(SW_TENSOR_PARAMETER("a"), SW_TENSOR_PARAMETER("b"), REDUCTION), mse_loss,
             .gradient = mse_gradient, .saves = {BOTH, BOTH}),
    SW_LAYER("binaryCrossEntropy",
             SW_PARAMETERS(SW_TENSOR_PARAMETER("p"), SW_TENSOR_PARAMETER("target"), REDUCTION),
             binary_cross_entropy, .gradient = binary_cross_entropy_gradient,
             .saves = {BOTH, BOTH}),
    SW_LAYER(
        "crossEntropy",
        SW_PARAMETERS(SW_TENSOR_PARAMETER("logits"),
                      SW_PARAMETER(TENSOR, "labels", .indices = true), SW_TENSOR_OPTION("weight"),
                      REDUCTION, IGNORE_INDEX, SW_OPTION(NUMBER, "labelSmoothing", SW_DEFAULT(0))),
        cross_entropy, .gradient = NULL),
    {0},
};
