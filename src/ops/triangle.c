// The lower or upper triangle of each matrix in the last two dims, with zeros in the rest.
#include "kernels/triangle.h"
#include "base/error.h"
#include "engine/copy.h"
#include "ops/gradient.h"
#include "ops/table.h"

enum { LOWER, UPPER };

static sw_status infer_triangle(const sw_call *call, sw_outcome *outcome) {
  sw_layout_assign(&outcome->layout, &sw_input(call, 0)->layout);
  if (outcome->layout.ndim < 2) {
    return SW_FAIL(SW_ERR_SHAPE,
                   "shape {} holds no matrix; give it 2 dims or more, as with expand()",
                   sw_shape_of(&outcome->layout));
  }
  if (call->in_place) {
    outcome->effect = SW_EFFECT_WRITE;
  } else {
    sw_layout_make_row_major(&outcome->layout);
  }
  return SW_OK;
}

static void run_triangle(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  (void)outcome;
  if (!call->in_place) sw_engine_copy(out, sw_array_span(sw_input(call, 0)));
  sw_kernel_keep_triangle(out, sw_int_argument(call, "diagonal"), call->op->variant == UPPER);
}

static sw_tensor *triangle_gradient(sw_builder *b, int operand) {
  (void)operand;
  return sw_build_unary(b, b->call->op->name, b->grad, b->call->ints);
}

#define TRIANGLE(NAME, VARIANT)                                                 \
  {                                                                             \
    NAME, NAME "_", SW_METHOD(SW_PARAMETER(INT, "diagonal", SW_DEFAULT(0))),    \
        .family = SW_FAMILY_COPY, .infer = infer_triangle, .run = run_triangle, \
        .gradient = triangle_gradient, .variant = (VARIANT)                     \
  }

const sw_op sw_triangle_ops[] = {TRIANGLE("tril", LOWER), TRIANGLE("triu", UPPER), {0}};
