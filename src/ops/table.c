#include "ops/table.h"

#include <string.h>

#include "apply/apply.h"
#include "apply/arguments.h"
#include "base/error.h"
#include "base/hash.h"

// clang-format off
#define EACH_GROUP(X) \
  X(sw_create_ops) \
  X(sw_random_ops) \
  X(sw_random_integer_ops) \
  X(sw_sampling_ops) \
  X(sw_view_ops) \
  X(sw_copy_ops) \
  X(sw_join_ops) \
  X(sw_rearrange_ops) \
  X(sw_einsum_ops) \
  X(sw_pad_ops) \
  X(sw_roll_ops) \
  X(sw_triangle_ops) \
  X(sw_interleave_ops) \
  X(sw_gather_ops) \
  X(sw_scatter_ops) \
  X(sw_nonzero_ops) \
  X(sw_write_ops) \
  X(sw_unary_ops) \
  X(sw_binary_ops) \
  X(sw_function_ops) \
  X(sw_logic_ops) \
  X(sw_choice_ops) \
  X(sw_reduce_ops) \
  X(sw_statistics_ops) \
  X(sw_closeness_ops) \
  X(sw_along_ops) \
  X(sw_sort_ops) \
  X(sw_search_ops) \
  X(sw_count_ops) \
  X(sw_quantile_ops) \
  X(sw_matmul_ops) \
  X(sw_linear_ops) \
  X(sw_convolution_ops) \
  X(sw_pooling_ops) \
  X(sw_resize_ops) \
  X(sw_normalization_ops) \
  X(sw_attention_ops) \
  X(sw_loss_ops) \
  X(sw_handle_ops)
// clang-format on

#define DECLARE(GROUP) extern const sw_op GROUP[];
#define LIST(GROUP) GROUP,
EACH_GROUP(DECLARE)
static const sw_op *const groups[] = {EACH_GROUP(LIST)};

const sw_op *sw_op_at(int index) {
  for (size_t g = 0; g < sizeof groups / sizeof(const sw_op *); g++) {
    for (const sw_op *op = groups[g]; op->name; op++) {
      if (index-- == 0) return op;
    }
  }
  return NULL;
}

// Formulas call ops by name, so names are hashed. There are far fewer of them than buckets.
enum { BUCKETS = 1024 };

typedef struct {
  const char *name;
  const sw_op *op;
} bucket;

static bucket *bucket_for(const char *name) {
  static bucket buckets[BUCKETS];
  size_t at = sw_hash(SW_HASH_SEED, name, strlen(name)) % BUCKETS;
  while (buckets[at].name && strcmp(buckets[at].name, name) != 0) at = (at + 1) % BUCKETS;
  return &buckets[at];
}

bool sw_find_op(const char *name, sw_call *call) {
  static int indexed;
  for (const sw_op *op = indexed ? NULL : sw_op_at(0); op; op = sw_op_at(++indexed)) {
    *bucket_for(op->name) = (bucket){op->name, op};
    if (op->write_name) *bucket_for(op->write_name) = (bucket){op->write_name, op};
  }
  const bucket *found = bucket_for(name);
  if (!found->op) return false;
  call->op = found->op;
  call->in_place = found->name != found->op->name;
  return true;
}

sw_status sw_need_op(const char *name, sw_call *call) {
  if (name && sw_find_op(name, call)) return SW_OK;
  return SW_FAIL(SW_ERR_ARGUMENT, "there is no op \"{}\"; use its JavaScript name",
                 name ? name : "");
}

const char *sw_op_name(int index) {
  const sw_op *op;
  for (int row = 0; index >= 0 && (op = sw_op_at(row)); row++) {
    if (index-- == 0) return op->name;
    if (op->write_name && index-- == 0) return op->write_name;
  }
  return NULL;
}

sw_status sw_op_signature(const char *name, sw_signature *out) {
  sw_call call;
  SW_TRY(sw_blame("signature", sw_need_op(name, &call)));
  *out = (sw_signature){call.op->parameters, 0, call.op->results, sw_result_count(call.op)};
  while (out->parameters[out->parameter_count].name) out->parameter_count++;
  return SW_OK;
}

sw_status sw_invoke(const char *name, sw_arguments arguments, sw_tensor **results) {
  sw_call call = {0};
  SW_TRY(sw_blame("invoke", sw_need_op(name, &call)));
  return sw_apply_by_name(call, arguments, results);
}

sw_status sw_apply(const char *name, const sw_operand *operands, int count, sw_ints ints,
                   sw_tensor **out) {
  sw_call call = {.operands = operands, .count = count, .ints = ints};
  SW_TRY(sw_blame("apply", sw_need_op(name, &call)));
  if (!out) return sw_apply_call(&call, NULL);
  sw_tensor *results[SW_MAX_RESULTS];
  SW_TRY(sw_apply_call(&call, results));
  *out = results[0];
  for (int i = 1; i < sw_result_count(call.op); i++) sw_release(results[i]);
  return SW_OK;
}
