// Autograd, recompute and custom ops, through the public API.
#include "callbacks.h"

static const sw_op *times;

static void collects_gradients(void) {
  sw_tensor *x = as_leaf(VECTOR(1, 2, 3));
  sw_tensor *square = product_of(x, x);
  CHECK(sw_requires_grad(x) && sw_is_leaf(x) && !sw_grad_fn(x) && !MADE(sw_grad, x));
  CHECK(sw_requires_grad(square) && !sw_is_leaf(square) && strcmp(sw_grad_fn(square), "mul") == 0);
  OK(sw_backward(sum_of(square), NULL, true));
  CHECK_VALUES(MADE(sw_grad, x), 2, 4, 6);
  OK(sw_backward(square, VECTOR(1, 0, -1), false));
  CHECK_VALUES(MADE(sw_grad, x), 4, 4, 0);
  FAILS(AUTOGRAD, sw_backward(sum_of(square), NULL, false));
  CHECK(error_says("freed what mul saved"));
}

static void refuses_what_has_no_gradient(void) {
  sw_tensor *x = as_leaf(VECTOR(1, 2));
  sw_tensor *square = product_of(x, x);
  FAILS(AUTOGRAD, sw_backward(square, NULL, false));
  FAILS(SHAPE, sw_backward(square, VECTOR(1), false));
  FAILS(AUTOGRAD, sw_backward(VECTOR(1), NULL, false));
  FAILS(AUTOGRAD, sw_set_requires_grad(square, false));
  FAILS(DTYPE, sw_set_requires_grad(cast(x, SW_INT32), true));
  OK(sw_set_requires_grad(x, false));
  CHECK(!sw_requires_grad(product_of(x, x)));
}

static void assigns_gradients(void) {
  sw_tensor *x = as_leaf(VECTOR(1, 2));
  sw_tensor *repeated = MADE(sw_expand, VECTOR(10), SW_INTS(2));
  OK(sw_set_grad(x, repeated));
  OK(sw_backward(x, VECTOR(1, 2), false));
  CHECK_VALUES(MADE(sw_grad, x), 11, 12);
  CHECK_VALUES(repeated, 10, 10);
  FAILS(SHAPE, sw_set_grad(x, VECTOR(1)));
  FAILS(DTYPE, sw_set_grad(x, cast(repeated, SW_FLOAT32)));
  OK(sw_set_grad(x, NULL));
  CHECK(!MADE(sw_grad, x));
}

static void nests_no_grad(void) {
  sw_tensor *x = as_leaf(VECTOR(1));
  FAILS(AUTOGRAD, sw_fill(x, SW_INT(2)));
  sw_no_grad_begin();
  sw_no_grad_begin();
  sw_no_grad_end();
  OK(sw_fill(x, SW_INT(2)));
  CHECK(!sw_requires_grad(product_of(x, x)));
  sw_no_grad_end();
  sw_no_grad_end();  // one too many does nothing
  CHECK(sw_requires_grad(product_of(x, x)));
}

static void follows_writes_through_views(void) {
  sw_tensor *x = as_leaf(VECTOR(1, 2, 3));
  sw_tensor *w = as_leaf(VECTOR(10));
  sw_tensor *y = MADE(sw_clone, x);
  sw_tensor *windows = MADE(sw_unfold, y, 0, 2, 1);
  OK(sw_binary("mul_", MADE(sw_slice, y, "1:2"), SW_TENSOR(w), NULL));
  OK(sw_set(y, "-1", SW_NUMBER(SW_INT(0))));
  OK(sw_backward(sum_of(windows), NULL, false));
  CHECK_VALUES(MADE(sw_grad, x), 1, 20, 0);
  CHECK_VALUES(MADE(sw_grad, w), 4);
}

static void keep_only_saved(void *context, const sw_saved_tensor *saved) {
  sw_saved_tensor *only = context;
  CHECK(!only->op && same_ints(saved->shape, SW_INTS(2)) && same_ints(saved->strides, SW_INTS(1)));
  *only = *saved;
}

static void explains_a_moved_version(void) {
  sw_tensor *x = as_leaf(VECTOR(1, 2));
  sw_tensor *factor = VECTOR(3, 4);
  sw_tensor *loss = sum_of(product_of(x, factor));
  sw_saved_tensor saved = {0};
  OK(sw_visit_saved(factor, keep_only_saved, &saved));
  OK(sw_visit_saved(loss, keep_only_saved, &saved));
  CHECK(strcmp(saved.op, "mul") == 0 && strcmp(saved.role, "second operand") == 0);
  CHECK(!saved.modified_by && saved.storage_id == sw_storage_id(factor));

  OK(sw_set(factor, "0", SW_NUMBER(SW_INT(7))));
  FAILS(VERSION, sw_backward(loss, NULL, false));
  const sw_saved_tensor *conflict = sw_last_conflict();
  CHECK(strcmp(conflict->op, "mul") == 0 && strcmp(conflict->modified_by, "set") == 0);
  CHECK(conflict->saved_version == 0 && conflict->current_version == 1);
  CHECK_VALUES(MADE(sw_unchecked_grad, loss, NULL, x), 7, 4);
  CHECK(!MADE(sw_unchecked_grad, loss, NULL, as_leaf(VECTOR(1))) && !MADE(sw_grad, x));
  FAILS(AUTOGRAD, sw_unchecked_grad(loss, NULL, factor, place()));
}

static void walks_and_frees_a_long_chain_without_recursion(void) {
  sw_tensor *x = as_leaf(VECTOR(0));
  sw_tensor *y = MADE(sw_clone, x);
  for (int i = 0; i < 20000; i++) OK(sw_binary("add_", y, SW_TENSOR(x), NULL));
  OK(sw_backward(y, NULL, false));
  CHECK_VALUES(MADE(sw_grad, x), 20001);
}

static scaled_square function;

static void recomputes_instead_of_saving(void) {
  sw_tensor *x = as_leaf(VECTOR(1, 2));
  sw_tensor *factor = as_leaf(VECTOR(3, 4));
  int64_t before = sw_memory().bytes;
  sw_tensor *y = MADE(recompute_scaled_square, &function, x, factor);
  CHECK(sw_memory().bytes == before + sw_storage_nbytes(y));
  CHECK(function.runs == 1 && function.releases == 0);
  OK(sw_backward(sum_of(y), NULL, false));
  CHECK(function.runs == 2 && function.releases == 1);
  CHECK_VALUES(MADE(sw_grad, x), 6, 16);
  CHECK_VALUES(MADE(sw_grad, factor), 1, 4);
}

static void refuses_a_rerun_on_other_values(void) {
  sw_tensor *x = as_leaf(VECTOR(1, 2));
  sw_tensor *factor = VECTOR(3, 4);
  sw_tensor *loss = sum_of(MADE(recompute_scaled_square, &function, x, factor));
  function.factor = VECTOR(5, 6);
  FAILS(VERSION, sw_backward(loss, NULL, false));
  function.factor = factor;
  OK(sw_fill(factor, SW_INT(0)));
  FAILS(VERSION, sw_backward(loss, NULL, false));
  CHECK(strcmp(sw_last_conflict()->role, "captured tensor") == 0 && !MADE(sw_grad, x));
}

static void releases_a_closure_that_is_not_needed(void) {
  sw_tensor *x = as_leaf(VECTOR(1, 2));
  FAILS(SHAPE, recompute_scaled_square(&function, x, VECTOR(1, 2, 3), place()));
  CHECK(function.releases == 1);
  sw_no_grad_begin();
  CHECK_VALUES(MADE(recompute_scaled_square, &function, x, x), 1, 8);
  sw_no_grad_end();
  CHECK(function.releases == 1);
}

static sw_status scale_by_noise(void *context, sw_tensor *const *inputs, int count) {
  sw_tensor **result = context;
  sw_tensor *noise = MADE(sw_create, "rand", SW_INTS(count), SW_FLOAT64, SW_CPU);
  sw_tensor *product = product_of(inputs[0], noise);
  if (!*result) *result = product;
  return SW_OK;
}

static void reruns_with_the_same_random_numbers(void) {
  sw_tensor *x = as_leaf(VECTOR(1));
  sw_tensor *y = NULL;
  OK(sw_recompute((sw_closure){scale_by_noise, NULL, &y}, &x, 1));
  OK(sw_create("rand", SW_INTS(5), SW_FLOAT64, SW_CPU, NULL));
  OK(sw_backward(y, NULL, false));
  CHECK_VALUES(MADE(sw_binary, "eq", y, SW_TENSOR(MADE(sw_grad, x))), 1);
}

static void differentiates_a_custom_op(void) {
  sw_tensor *x = as_leaf(VECTOR(1, 2));
  sw_operand inputs[] = {SW_TENSOR(x), SW_NUMBER(SW_INT(3))};
  sw_tensor *y = MADE(sw_call_custom_op, times, inputs, 2);
  CHECK_VALUES(y, 3, 6);
  CHECK(strcmp(sw_grad_fn(y), "times") == 0);
  inputs[1] = SW_TENSOR(y);
  OK(sw_backward(sum_of(MADE(sw_call_custom_op, times, inputs, 2)), NULL, false));
  CHECK_VALUES(MADE(sw_grad, x), 6, 12);
  inputs[1] = SW_TENSOR(MADE(sw_to, y, SW_FLOAT64, SW_META));
  CHECK(sw_device_of(MADE(sw_call_custom_op, times, inputs, 2)) == SW_META);
  inputs[1] = SW_TENSOR(VECTOR(1, 2, 3));
  FAILS(SHAPE, sw_call_custom_op(times, inputs, 2, place()));
}

static sw_status give_first(void *context, const sw_operand *inputs, int count, sw_tensor **out) {
  (void)context;
  if (count > 0) *out = sw_retain(inputs[0].tensor);
  return SW_OK;
}

static const sw_op *identity;

static void holds_a_bare_custom_op_to_the_rules(void) {
  sw_tensor *x = as_leaf(VECTOR(1));
  sw_tensor *y = MADE(sw_call_custom_op, identity, &SW_TENSOR(x), 1);
  CHECK(sw_storage_id(y) != sw_storage_id(x));
  FAILS(AUTOGRAD, sw_backward(y, NULL, false));
  FAILS(ARGUMENT, sw_call_custom_op(identity, NULL, 0, place()));
  sw_tensor *meta = MADE(sw_to, x, SW_FLOAT64, SW_META);
  FAILS(NO_DATA, sw_call_custom_op(identity, &SW_TENSOR(meta), 1, place()));
  const sw_op *op;
  FAILS(ARGUMENT, sw_define_custom_op("", (sw_custom_op_definition){.forward = give_first}, &op));
  FAILS(ARGUMENT, sw_define_custom_op("nothing", (sw_custom_op_definition){0}, &op));
}

int main(void) {
  times = define_times();
  OK(sw_define_custom_op("identity", (sw_custom_op_definition){.forward = give_first}, &identity));
  RUN_CLEAN(collects_gradients);
  RUN_CLEAN(refuses_what_has_no_gradient);
  RUN_CLEAN(assigns_gradients);
  RUN_CLEAN(nests_no_grad);
  RUN_CLEAN(follows_writes_through_views);
  RUN_CLEAN(explains_a_moved_version);
  RUN_CLEAN(walks_and_frees_a_long_chain_without_recursion);
  RUN_CLEAN(recomputes_instead_of_saving);
  RUN_CLEAN(refuses_a_rerun_on_other_values);
  RUN_CLEAN(releases_a_closure_that_is_not_needed);
  RUN_CLEAN(reruns_with_the_same_random_numbers);
  RUN_CLEAN(differentiates_a_custom_op);
  RUN_CLEAN(holds_a_bare_custom_op_to_the_rules);
  return 0;
}
