// Where a tensor is not 0.
#include "base/error.h"
#include "engine/loop_nest.h"
#include "ops/builder.h"
#include "ops/index_plan.h"

static sw_status infer_positions(const sw_call *call, sw_outcome *outcome) {
  const sw_array *mask = sw_input(call, 0);
  SW_TRY(sw_array_need_data(mask));
  outcome->dtype = SW_INT64;
  SW_TRY(sw_layout_set_shape(&outcome->layout, SW_INTS(sw_count_true(mask), mask->layout.ndim),
                             SW_ERR_OUT_OF_MEMORY));
  sw_layout_make_row_major(&outcome->layout);
  return SW_OK;
}

static void run_positions(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  sw_span mask = sw_array_span(sw_input(call, 0));
  size_t ndim = (size_t)mask.layout->ndim;
  int64_t *row = (int64_t *)out.data;
  const int64_t *end = row + sw_layout_numel(&outcome->layout);
  int64_t leading[SW_MAX_RANK] = {0};
  sw_loop_nest nest;
  sw_loop line = sw_nest_of_lines(&nest, &mask, 1, (int)ndim - 1);
  sw_walk walk;
  sw_walk_start(&walk, &nest);
  do {
    const char *flags = mask.data + walk.offsets[0];
    int64_t *first = row;
    // Writing always, and advancing only where it holds, takes no branch that could be
    // mispredicted.
    for (int64_t i = 0; i < line.size && row < end; i++) {
      row[ndim - 1] = i;
      row += ndim * (flags[(ptrdiff_t)(i * line.strides[0])] != 0);
    }
    for (size_t d = 0; d + 1 < ndim; d++) {
      for (int64_t *found = first; found < row; found += ndim) found[d] = leading[d];
    }
    for (size_t d = ndim - 1; d-- > 0 && ++leading[d] == mask.layout->shape[d];) leading[d] = 0;
  } while (row < end && sw_walk_advance(&walk, &nest));
}

static const sw_op positions = {"nonzero", .parameters = sw_self_alone, .family = SW_FAMILY_ORDER,
                                .infer = infer_positions, .run = run_positions};

static sw_tensor *nonzero(sw_builder *b) {
  sw_operand mask = SW_TENSOR(op_to(b, b->call->operands[0].tensor, SW_BOOL));
  return sw_build_call(b, (sw_call){.op = &positions, .operands = &mask, .count = 1}, NULL);
}

const sw_op sw_nonzero_ops[] = {
    {"nonzero", .parameters = sw_self_alone, .family = SW_FAMILY_ORDER,
     .flags = SW_OP_UNSTABLE | SW_OP_LEAVES_GRAPH, SW_COMPOSITE(nonzero)},
    {0},
};
