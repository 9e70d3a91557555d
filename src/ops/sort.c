// Ops that pick elements by their order along a dim. Each finds the indices, then gathers.
#include "kernels/sort.h"

#include "base/error.h"
#include "ops/gradient.h"
#include "ops/rules.h"

// ---- The kernel's row, which is not in the table. It sorts the rows of a contiguous tensor. ----

static sw_sort_job job_of(const sw_call *call) {
  const sw_array *rows = sw_input(call, 0);
  sw_sort_job job = {rows->dtype, sw_order_of(rows->dtype),
                     (size_t)rows->layout.shape[rows->layout.ndim - 1],
                     (size_t)sw_int_argument(call, "wanted")};
  job.order.descending = sw_int_argument(call, "descending");
  return job;
}

static sw_status infer_positions(const sw_call *call, sw_outcome *outcome) {
  outcome->dtype = SW_INT64;
  sw_layout_assign(&outcome->layout, &sw_input(call, 0)->layout);
  outcome->layout.shape[outcome->layout.ndim - 1] = sw_int_argument(call, "wanted");
  sw_layout_make_row_major(&outcome->layout);
  return SW_OK;
}

static sw_status prepare_positions(const sw_call *call, const sw_outcome *outcome, void **block) {
  if (sw_layout_numel(&outcome->layout) == 0) return SW_OK;
  sw_sort_job job = job_of(call);
  if ((uint64_t)job.length >> 32) {
    return SW_FAIL(SW_ERR_OUT_OF_MEMORY, "cannot sort 2^32 elements or more; sort them in parts");
  }
  *block = sw_heap_alloc(sw_sort_room(&job));
  return *block ? SW_OK : SW_ERR_OUT_OF_MEMORY;
}

static void run_positions(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  sw_sort_job job = job_of(call);
  const char *row = sw_array_span(sw_input(call, 0)).data;
  for (int64_t i = 0; i < sw_layout_numel(&outcome->layout); i += (int64_t)job.wanted) {
    sw_kernel_sort((int64_t *)out.data + i, row, &job, call->prepared, sw_kernel_workspace());
    row += job.length * (size_t)sw_item_size(job.dtype);
  }
}

static const sw_op positions = {
    "argsort",
    .parameters = SW_METHOD(SW_PARAMETER(INT, "wanted"), SW_PARAMETER(FLAG, "descending")),
    .family = SW_FAMILY_ORDER,
    .infer = infer_positions,
    .prepare = prepare_positions,
    .run = run_positions};

// ---- The ops ----

static sw_tensor *self_of(const sw_builder *b) { return b->call->operands[0].tensor; }
static int64_t dim_of(const sw_builder *b) { return sw_int_argument(b->call, "dim"); }

// The size of the call's dim. Rank 0 counts as one element.
static sw_status find_length(const sw_builder *b, int64_t *length) {
  const sw_array *x = &self_of(b)->array;
  int dim;
  SW_TRY(sw_wrap_dim(dim_of(b), x->layout.ndim, &dim));
  *length = x->layout.ndim == 0 ? 1 : x->layout.shape[dim];
  return sw_is_complex(x->dtype) ? sw_refuse_dtype(x->dtype) : SW_OK;
}

static sw_tensor *first_indices(sw_builder *b, int64_t wanted, bool descending) {
  sw_tensor *x = self_of(b);
  if (sw_layout_of(x)->ndim == 0) return sw_build_full(b, SW_NO_INTS, SW_INT64, 0);
  sw_operand rows = SW_TENSOR(op_contiguous(b, op_transpose(b, x, dim_of(b), -1)));
  sw_call call = {
      .op = &positions, .operands = &rows, .count = 1, .ints = SW_INTS(wanted, descending)};
  sw_tensor *indices = op_transpose(b, sw_build_call(b, call, NULL), dim_of(b), -1);
  return sw_row_major(b, indices);
}

static sw_tensor *with_values(sw_builder *b, sw_tensor *indices) {
  b->results[1] = indices;
  return op_gather(b, self_of(b), dim_of(b), indices);
}

static sw_tensor *argsort(sw_builder *b) {
  int64_t length = 0;
  SW_BUILD_TRY(b, find_length(b, &length));
  return first_indices(b, length, sw_int_argument(b->call, "descending"));
}

static sw_tensor *sort(sw_builder *b) { return with_values(b, argsort(b)); }

static sw_status check_k(int64_t k, int64_t dim, int64_t length) {
  if (k >= 0 && k <= length) return SW_OK;
  return SW_FAIL(SW_ERR_ARGUMENT, "k is {}, but dim {} has {} elements; use a k from 0 to {}", k,
                 dim, length, length);
}

static sw_tensor *topk(sw_builder *b) {
  int64_t k = sw_int_argument(b->call, "k");
  int64_t length = 0;
  SW_BUILD_TRY(b, find_length(b, &length));
  SW_BUILD_TRY(b, check_k(k, dim_of(b), length));
  return with_values(b, first_indices(b, k, sw_int_argument(b->call, "largest")));
}

enum { LEAST, GREATEST };

static sw_tensor *extreme(sw_builder *b) {
  sw_tensor *x = self_of(b);
  if (x->array.dtype == SW_BOOL) x = op_to(b, x, SW_UINT8);
  const char *name = b->call->op->variant == GREATEST ? "argmax" : "argmin";
  sw_tensor *values = with_values(b, sw_build_reduction(b, name, x, SW_INTS(dim_of(b)), true));
  if (sw_int_argument(b->call, "keepDim")) return values;
  b->results[1] = op_squeeze(b, b->results[1], SW_INTS(dim_of(b)));
  return op_squeeze(b, values, SW_INTS(dim_of(b)));
}

// Each gradient goes back to where its value was picked.
static sw_tensor *picked_gradient(sw_builder *b, int operand) {
  const sw_layout *input = sw_operand_layout(b, operand);
  sw_tensor *indices = sw_saved_indices(b);
  sw_tensor *grad = b->grad;
  if (sw_layout_of(grad)->ndim < input->ndim) {
    indices = op_unsqueeze(b, indices, dim_of(b));
    grad = op_unsqueeze(b, grad, dim_of(b));
  }
  return op_scatter_(b, sw_zeros_for(b, sw_shape_of(input)), dim_of(b), indices, grad);
}

#define LAST_DIM SW_PARAMETER(INT, "dim", SW_DEFAULT(-1))
static const sw_parameter sort_parameters[] = {
    SW_SELF, LAST_DIM, SW_OPTION(FLAG, "descending", SW_DEFAULT(false)), {0}};
static const sw_parameter topk_parameters[] = {
    SW_SELF, SW_PARAMETER(INT, "k"), LAST_DIM, SW_OPTION(FLAG, "largest", SW_DEFAULT(true)), {0}};
static const sw_parameter extreme_parameters[] = {SW_SELF, SW_DIM, SW_KEEP_DIM, {0}};

#define PICK(NAME, PARAMETERS, COMPOSE, VARIANT)                                                   \
  {                                                                                                \
    NAME, .parameters = (PARAMETERS), .results = {"values", "indices"}, .family = SW_FAMILY_ORDER, \
          SW_COMPOSITE(COMPOSE), .variant = (VARIANT), .gradient = picked_gradient, .saves = {     \
            SW_SAVES_INDICES                                                                       \
          }                                                                                        \
  }

const sw_op sw_sort_ops[] = {
    PICK("sort", sort_parameters, sort, 0),
    PICK("topk", topk_parameters, topk, 0),
    PICK("max", extreme_parameters, extreme, GREATEST),
    PICK("min", extreme_parameters, extreme, LEAST),
    {"argsort", .parameters = sort_parameters, .family = SW_FAMILY_ORDER,
     .flags = SW_OP_LEAVES_GRAPH, SW_COMPOSITE(argsort)},
    {0},
};
