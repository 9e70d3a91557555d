// Matrix products. A vector counts as a row on the left and as a column on the right.
#include "kernels/matmul.h"

#include "base/error.h"
#include "ops/gradient.h"
#include "ops/rules.h"
#include "ops/table.h"

// The two operands as stacks of matrices, and the result with its two matrix dims.
typedef struct {
  sw_layout left, right, result;
} product;

static sw_status arrange(const sw_layout *left, const sw_layout *right, product *p) {
  sw_layout_assign(&p->left, left);
  sw_layout_assign(&p->right, right);
  if (left->ndim == 1) SW_TRY(sw_layout_insert_dim(&p->left, 0, 1, 0));
  if (right->ndim == 1) SW_TRY(sw_layout_insert_dim(&p->right, 1, 1, 0));
  if (left->ndim == 0 || right->ndim == 0 ||
      p->left.shape[p->left.ndim - 1] != p->right.shape[p->right.ndim - 2]) {
    return SW_FAIL(SW_ERR_SHAPE,
                   "shapes {} and {} do not multiply: the first must have as many columns as the "
                   "second has rows; transpose one, or use mul() for elementwise products",
                   sw_shape_of(left), sw_shape_of(right));
  }
  sw_layout *result = &p->result;
  *result = p->left;
  result->ndim -= 2;
  SW_TRY(sw_broadcast_shapes(result, (sw_ints){p->right.shape, p->right.ndim - 2}));
  result->shape[result->ndim++] = p->left.shape[p->left.ndim - 2];
  result->shape[result->ndim++] = p->right.shape[p->right.ndim - 1];
  SW_TRY(sw_layout_set_shape(result, sw_shape_of(result), SW_ERR_OUT_OF_MEMORY));
  sw_layout_make_row_major(result);
  return SW_OK;
}

static sw_status infer_matmul(const sw_call *call, sw_outcome *outcome) {
  const sw_array *left = sw_input(call, 0);
  const sw_array *right = sw_input(call, 1);
  product p;
  SW_TRY(arrange(&left->layout, &right->layout, &p));
  if (left->dtype != right->dtype) {
    return SW_FAIL(SW_ERR_DTYPE, "the operands are {} and {}; give them one dtype with to()",
                   sw_dtype_name(left->dtype), sw_dtype_name(right->dtype));
  }
  if (left->dtype == SW_BOOL || sw_is_complex(left->dtype)) return sw_refuse_dtype(left->dtype);
  sw_layout *result = &outcome->layout;
  sw_layout_assign(result, &p.result);
  if (left->layout.ndim == 1) sw_layout_remove_dim(result, result->ndim - 2);
  if (right->layout.ndim == 1) result->ndim--;
  return SW_OK;
}

static sw_span batched(const sw_array *operand, const sw_layout *matrices, const sw_layout *result,
                       sw_layout *space) {
  sw_layout shape;
  sw_layout_assign(&shape, result);
  for (int d = 1; d <= 2; d++) shape.shape[shape.ndim - d] = matrices->shape[matrices->ndim - d];
  sw_layout_broadcast(matrices, sw_shape_of(&shape), space);
  return (sw_span){sw_array_span(operand).data, operand->dtype, space};
}

static void run_matmul(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  (void)outcome;
  product p;
  if (arrange(&sw_input(call, 0)->layout, &sw_input(call, 1)->layout, &p) != SW_OK) return;
  sw_layout left;
  sw_layout right;
  sw_kernel_matmul(sw_subspan(out, &p.result),
                   batched(sw_input(call, 0), &p.left, &p.result, &left),
                   batched(sw_input(call, 1), &p.right, &p.result, &right), sw_kernel_workspace());
}

static sw_tensor *transposed(sw_builder *b, sw_tensor *x) { return op_transpose(b, x, -2, -1); }

// One tall matrix from a stack of them.
static sw_tensor *piled(sw_builder *b, sw_tensor *x) { return op_flatten(b, x, 0, -2); }

static sw_tensor *matmul_gradient(sw_builder *b, int operand) {
  product p;
  b->status = arrange(sw_operand_layout(b, 0), sw_operand_layout(b, 1), &p);
  if (b->status != SW_OK) return NULL;
  sw_tensor *grad = op_reshape(b, b->grad, sw_shape_of(&p.result));
  sw_ints other_shape = sw_shape_of(operand == 0 ? &p.right : &p.left);
  sw_tensor *other = op_reshape(b, sw_saved(b, 1 - operand), other_shape);
  if (operand == 0) return op_matmul(b, grad, transposed(b, other));
  if (p.right.ndim > 2) return op_matmul(b, transposed(b, other), grad);
  // One matrix served the whole batch, so one product sums its gradient over the batch.
  sw_tensor *total = op_matmul(b, transposed(b, piled(b, other)), piled(b, grad));
  return op_reshape(b, total, sw_shape_of(sw_operand_layout(b, operand)));
}

const sw_op sw_matmul_ops[] = {
    {"matmul", .parameters = SW_METHOD(SW_PARAMETER(TENSOR, "other")), .family = SW_FAMILY_MATMUL,
     .saves = {SW_SAVES_1, SW_SAVES_0}, .infer = infer_matmul, .run = run_matmul,
     .gradient = matmul_gradient},
    {0},
};
