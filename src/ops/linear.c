// The layers that treat each vector of features alone: linear, embedding and dropout.
#include "kernels/matmul.h"
#include "ops/layer.h"
#include "ops/table.h"

// ---- linear ----

// The dims before the last as one.
static sw_tensor *as_rows(sw_builder *b, sw_tensor *x) {
  return op_flatten(b, op_unsqueeze(b, x, 0), 0, -2);
}

// The product of two matrices, in the dtype that they compute in. Unlike matmul(), it takes a half
// type beside float32, which the kernel widens as it reads.
static sw_tensor *multiply(sw_builder *b, sw_tensor *left, sw_tensor *right) {
  if (b->status != SW_OK) return NULL;
  sw_tensor *product =
      sw_build_empty(b, SW_INTS(sw_layout_of(left)->shape[0], sw_layout_of(right)->shape[1]),
                     sw_compute_dtype(left->array.dtype));
  if (sw_has_bytes(b, product)) {
    sw_kernel_matmul(sw_array_span(&product->array), sw_array_span(&left->array),
                     sw_array_span(&right->array), sw_kernel_workspace());
  }
  return product;
}

static sw_status infer_linear(const sw_call *call, sw_layout *result) {
  const sw_layout *x = &sw_input(call, 0)->layout;
  const sw_layout *weight = &sw_input(call, 1)->layout;
  if (x->ndim == 0 || weight->ndim == 0 || weight->ndim > 2 ||
      x->shape[x->ndim - 1] != weight->shape[weight->ndim - 1]) {
    return SW_FAIL(SW_ERR_SHAPE,
                   "x has shape {} and weight has {}, but they must be [..., inputs] and [outputs, "
                   "inputs]; a weight stored the other way round needs T",
                   sw_shape_of(x), sw_shape_of(weight));
  }
  sw_layout_assign(result, x);
  result->shape[x->ndim - 1] = weight->shape[0];
  result->ndim -= weight->ndim == 1;
  SW_TRY(sw_check_precision(call, "weight"));
  SW_TRY(sw_check_precision(call, "bias"));
  const sw_tensor *bias = sw_tensor_argument(call, "bias");
  if (!bias) return SW_OK;
  if (sw_layout_of(bias)->ndim <= result->ndim &&
      sw_check_broadcast(sw_shape_of_tensor(bias), sw_shape_of(result)) == SW_OK) {
    return SW_OK;
  }
  return SW_FAIL(SW_ERR_SHAPE, "bias has shape {}, which does not broadcast to the result's {}",
                 sw_shape_of_tensor(bias), sw_shape_of(result));
}

static sw_tensor *linear(sw_builder *b) {
  sw_layout result;
  SW_BUILD_TRY(b, infer_linear(b->call, &result));
  sw_tensor *x = sw_tensor_argument(b->call, "x");
  sw_tensor *weight = as_rows(b, sw_tensor_argument(b->call, "weight"));
  sw_tensor *bias = sw_tensor_argument(b->call, "bias");
  sw_tensor *y = multiply(b, as_rows(b, x), op_transpose(b, weight, 0, 1));
  y = op_reshape(b, y, sw_shape_of(&result));
  return op_to(b, bias ? op_add_(b, y, bias) : y, x->array.dtype);
}

static sw_tensor *linear_gradient(sw_builder *b, int operand) {
  if (operand == 2) return b->grad;
  bool has_one_output = sw_operand_layout(b, 1)->ndim == 1;
  sw_tensor *grad = as_rows(b, has_one_output ? op_unsqueeze(b, b->grad, -1) : b->grad);
  if (operand == 1) grad = op_transpose(b, grad, 0, 1);
  sw_tensor *product = multiply(b, grad, as_rows(b, sw_saved(b, 1 - operand)));
  return op_reshape(b, product, sw_shape_of(sw_operand_layout(b, operand)));
}

// ---- embedding ----

static sw_tensor *embedding(sw_builder *b) {
  sw_tensor *indices = sw_tensor_argument(b->call, "indices");
  sw_tensor *weight = sw_tensor_argument(b->call, "weight");
  if (sw_category_of(indices->array.dtype) != SW_INTEGER) {
    return SW_BUILD_FAIL(
        b, SW_ERR_DTYPE,
        "the indices are {}, but must be integers; make them with {dtype: \"int32\"}",
        sw_dtype_name(indices->array.dtype));
  }
  const sw_layout *table = sw_layout_of(weight);
  if (table->ndim != 2) {
    return SW_BUILD_FAIL(b, SW_ERR_SHAPE, "weight has shape {}, but must be [rows, features]",
                         sw_shape_of(table));
  }
  sw_layout result = *sw_layout_of(indices);
  SW_BUILD_TRY(b, sw_layout_insert_dim(&result, result.ndim, table->shape[1], 1));
  sw_check_indices(b, indices, table->shape[0], "row");
  sw_tensor *flat = op_flatten(b, indices, 0, -1);
  sw_tensor *rows = op_along(b, "indexSelect", 0, SW_TENSOR(weight), SW_TENSOR(flat));
  return op_reshape(b, rows, sw_shape_of(&result));
}

static sw_tensor *embedding_gradient(sw_builder *b, int operand) {
  sw_tensor *grad = as_rows(b, b->grad);
  sw_tensor *indices = op_flatten(b, sw_saved(b, 0), 0, -1);
  sw_tensor *sums = sw_running_sum(b, operand);
  return op_along(b, "indexAdd_", 0, SW_TENSOR(sums), SW_TENSOR(indices), SW_TENSOR(grad));
}

// ---- dropout ----

// The product saves the factors, which nobody else can write to.
static sw_tensor *dropout(sw_builder *b) {
  SW_BUILD_TRY(b, sw_check_between(b->call, "p", 0, 1));
  sw_tensor *x = sw_tensor_argument(b->call, "x");
  double p = sw_number_argument(b->call, "p");
  if (p == 0 || !sw_int_argument(b->call, "training")) return x;
  SW_BUILD_TRY(b, sw_check_floating(b->call, "x"));
  sw_tensor *draws =
      sw_build_by_name(b, "rand",
                       SW_ARGUMENTS({"shape", .ints = sw_shape_of_tensor(x)},
                                    {"dtype", .number = SW_INT(sw_compute_dtype(x->array.dtype))},
                                    {"device", .number = SW_INT(x->array.storage->stands_for)}));
  sw_tensor *is_kept = sw_build_binary(b, "ge_", draws, SW_OPERAND(p));
  sw_tensor *factors = op_mul_(b, is_kept, p < 1 ? 1 / (1 - p) : 0.0);
  return op_to(b, op_mul(b, x, factors), x->array.dtype);
}

const sw_op sw_linear_ops[] = {
    SW_LAYER("linear",
             SW_PARAMETERS(SW_TENSOR_PARAMETER("x"), SW_TENSOR_PARAMETER("weight"),
                           SW_OPTIONAL_TENSOR("bias")),
             linear, .gradient = linear_gradient, .saves = {SW_SAVES_1, SW_SAVES_0}),
    SW_LAYER("embedding",
             SW_PARAMETERS(SW_PARAMETER(TENSOR, "indices", .indices = true),
                           SW_TENSOR_PARAMETER("weight")),
             embedding, .gradient = embedding_gradient, .saves = {0, SW_SAVES_0}),
    SW_LAYER("dropout",
             SW_PARAMETERS(SW_TENSOR_PARAMETER("x"), SW_PARAMETER(NUMBER, "p", SW_DEFAULT(0.5)),
                           SW_OPTION(FLAG, "training", SW_DEFAULT(true))),
             dropout, .gradient = NULL),
    {0},
};
