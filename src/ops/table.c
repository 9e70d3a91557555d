#include "ops/table.h"

#include <string.h>

#include "apply/apply.h"
#include "base/error.h"
#include "base/hash.h"

static const sw_op *const groups[] = {
    sw_create_ops, sw_random_ops, sw_view_ops,   sw_copy_ops,   sw_join_ops,
    sw_select_ops, sw_write_ops,  sw_unary_ops,  sw_binary_ops, sw_choice_ops,
    sw_reduce_ops, sw_along_ops,  sw_matmul_ops, sw_handle_ops,
};

const sw_op *sw_op_at(int index) {
  for (size_t g = 0; g < sizeof groups / sizeof(const sw_op *); g++) {
    for (const sw_op *op = groups[g]; op->name; op++) {
      if (index-- == 0) return op;
    }
  }
  return NULL;
}

// Gradients call ops by name, so names are hashed. There are far fewer of them than buckets.
enum { BUCKETS = 512 };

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

sw_status sw_apply(const char *name, const sw_operand *operands, int count, sw_ints ints,
                   sw_tensor **out) {
  sw_call call = {.operands = operands, .count = count, .ints = ints};
  if (!name || !sw_find_op(name, &call)) {
    return sw_blame("apply",
                    SW_FAIL(SW_ERR_ARGUMENT, "there is no op \"{}\"; use its JavaScript name",
                            name ? name : ""));
  }
  return sw_apply_call(&call, out);
}
