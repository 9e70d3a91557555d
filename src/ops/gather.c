// Ops that read the elements that other tensors pick.
#include "base/error.h"
#include "layout/index.h"
#include "ops/indexing.h"
#include "ops/rules.h"

typedef struct {
  sw_selection selection;
  int64_t offset;  // that the selection counts from, in elements
  ptrdiff_t tables[];
} prepared_gather;

static sw_status infer_gather(const sw_call *call, sw_outcome *outcome) {
  sw_index_plan plan;
  SW_TRY(call->op->indexing->plan(call, &sw_input(call, 0)->layout, &plan));
  // The size of the result depends on the values of a mask.
  for (int i = 0; i < plan.term_count; i++) {
    if (plan.terms[i].indices.dtype == SW_BOOL) SW_TRY(sw_array_need_data(&plan.terms[i].indices));
  }
  sw_layout_assign(&outcome->layout, &plan.selected);
  return SW_OK;
}

static sw_status infer_index(const sw_call *call, sw_outcome *outcome) {
  if (call->count > 1) return infer_gather(call, outcome);
  outcome->effect = SW_EFFECT_VIEW;
  sw_layout_assign(&outcome->layout, &sw_input(call, 0)->layout);
  return sw_layout_slice(&outcome->layout, call->ints);
}

static sw_status infer_masked_select(const sw_call *call, sw_outcome *outcome) {
  SW_TRY(sw_check_mask(sw_input(call, 1)));
  SW_TRY(infer_gather(call, outcome));
  return sw_array_need_data(sw_input(call, 0));
}

static sw_status prepare_gather(const sw_call *call, const sw_outcome *outcome, void **block) {
  sw_index_plan plan;
  SW_TRY(call->op->indexing->plan(call, &sw_input(call, 0)->layout, &plan));
  if (!sw_layout_equal(&plan.selected, &outcome->layout)) {
    return SW_FAIL(SW_ERR_SHAPE, "the mask now selects shape {}, not {}; index outside the program",
                   sw_shape_of(&plan.selected), sw_shape_of(&outcome->layout));
  }
  sw_selection selection;
  uint64_t bytes;
  SW_TRY(sw_measure_selection(&plan, outcome->dtype, &selection, &bytes));
  prepared_gather *prepared = *block = sw_heap_alloc(sizeof *prepared + bytes);
  if (!prepared) return SW_ERR_OUT_OF_MEMORY;
  prepared->selection = selection;
  prepared->offset = plan.outer.offset;
  return sw_fill_selection(&plan, outcome->dtype, &prepared->selection, prepared->tables);
}

static void run_gather(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  const prepared_gather *prepared = call->prepared;
  const char *storage = sw_input(call, 0)->storage->data;
  sw_kernel_gather(out.data, storage + prepared->offset * sw_item_size(outcome->dtype),
                   &prepared->selection);
}

static sw_tensor *gather_gradient(sw_builder *b, int operand) {
  return sw_write_alike(b, sw_running_sum(b, operand), b->grad, true);
}

static sw_tensor *masked_select_gradient(sw_builder *b, int operand) {
  sw_layout both = *sw_operand_layout(b, operand);
  SW_BUILD_TRY(b, sw_broadcast_shapes(&both, sw_shape_of(sw_operand_layout(b, 1))));
  sw_tensor *zeros = sw_zeros_for(b, sw_shape_of(&both));
  sw_tensor *mask = op_expand(b, sw_saved(b, 1), sw_shape_of(&both));
  sw_build_by_name(b, "indexPut_",
                   SW_ARGUMENTS({"self", .tensor = zeros}, {"value", .tensor = b->grad},
                                {"parts", .text = "?", .tensors = {&mask, 1}}));
  return zeros;
}

static const sw_indexing by_mask = {.plan = sw_plan_by_mask};
static const sw_parameter along_dim[] = {SW_SELF, SW_DIM, SW_INDICES, {0}};

#define GATHER(NAME, PARAMETERS, INDEXING, INFER, ...)                                   \
  {                                                                                      \
    NAME, .parameters = (PARAMETERS), .family = SW_FAMILY_COPY, .indexing = &(INDEXING), \
          .infer = (INFER), .prepare = prepare_gather, .run = run_gather, __VA_ARGS__    \
  }

const sw_op sw_gather_ops[] = {
    GATHER("index", SW_METHOD(SW_PARAMETER(INDEX, "parts", .spread = true)), sw_by_parts,
           infer_index, .gradient = gather_gradient, .saves = {SW_SAVES_LIST}),
    GATHER("indexSelect", along_dim, sw_by_vector, infer_gather, .gradient = gather_gradient,
           .saves = {SW_SAVES_1}),
    GATHER("gather", along_dim, sw_by_element, infer_gather, .gradient = gather_gradient,
           .saves = {SW_SAVES_0 | SW_SAVES_1}),
    GATHER("maskedSelect", SW_METHOD(SW_PARAMETER(TENSOR, "mask")), by_mask, infer_masked_select,
           .flags = SW_OP_UNSTABLE, .gradient = masked_select_gradient,
           .saves = {SW_SAVES_0 | SW_SAVES_1}),
    {0},
};
