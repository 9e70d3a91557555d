// Computing, copying, writing and reading, through the public API.
#include <math.h>

#include "tensors.h"

static void applies_ops_by_name(void) {
  sw_tensor *x = VECTOR(-1, 2, -3);
  sw_operand clamped[] = {SW_TENSOR(x), SW_NUMBER(SW_INT(-2)), {0}};
  CHECK_VALUES(MADE(sw_apply, "clamp", clamped, 3, SW_NO_INTS), -1, 2, -2);
  CHECK_VALUES(MADE(sw_unary, "abs", x), 1, 2, 3);
  CHECK_VALUES(MADE(sw_binary, "lt", x, SW_NUMBER(SW_FLOAT(0.5))), 1, 0, 1);
  CHECK_VALUES(MADE(sw_binary, "matmul", x, SW_TENSOR(x)), 14);
  OK(sw_unary("exp", x, NULL));
  sw_tensor *none = x;
  OK(sw_unary("relu_", x, &none));
  CHECK(!none && sw_version(x) == 1);
  CHECK_VALUES(x, 0, 2, 0);
}

static void invokes_with_named_arguments(void) {
  sw_tensor *x = VECTOR(2, 9, 4);
  sw_tensor *top[2];
  OK(sw_invoke("topk", SW_ARGUMENTS({"k", .number = SW_INT(2)}, {"self", .tensor = x}), top));
  CHECK_VALUES(*place() = top[0], 9, 4);
  CHECK_VALUES(*place() = top[1], 1, 2);
  CHECK_VALUES(MADE(sw_apply, "topk", &SW_TENSOR(x), 1, SW_INTS(false, 1, -1)), 2);
  sw_arguments upper = SW_ARGUMENTS({"self", .tensor = x}, {"q", .number = SW_FLOAT(0.6)},
                                    {"interpolation", .text = "higher"});
  CHECK_VALUES(MADE(sw_invoke, "quantile", upper), 9);
  OK(sw_invoke("indexPut_",
               SW_ARGUMENTS({"self", .tensor = x}, {"parts", .text = "?", .tensors = {&top[1], 1}},
                            {"value", .number = SW_INT(1)}, {"accumulate", .number = SW_INT(1)}),
               NULL));
  CHECK_VALUES(x, 2, 10, 5);
}

static void refuses_wrong_names(void) {
  sw_argument self = {"self", .tensor = VECTOR(1)};
  FAILS(ARGUMENT, sw_invoke("topk", SW_ARGUMENTS(self), NULL));
  CHECK(error_says("topk: k is missing"));
  FAILS(ARGUMENT, sw_invoke("sort", SW_ARGUMENTS(self, {"axis", .number = SW_INT(0)}), NULL));
  CHECK(error_says("there is no parameter \"axis\""));
  FAILS(ARGUMENT, sw_invoke("sort", SW_ARGUMENTS(self, self), NULL));
  FAILS(ARGUMENT, sw_invoke("sort", SW_ARGUMENTS(self, {"dim", .text = "0"}), NULL));
  FAILS(ARGUMENT, sw_invoke("gelu", SW_ARGUMENTS(self, {"approximate", .text = "tan"}), NULL));
  CHECK(error_says("must be one of: none tanh"));
  FAILS(ARGUMENT, sw_invoke("sorted", SW_ARGUMENTS(self), NULL));
}

static void refuses_a_value_in_the_wrong_field(void) {
  sw_tensor *x = VECTOR(1);
  sw_argument self = {"self", .tensor = x};
  FAILS(ARGUMENT, sw_invoke("sum", SW_ARGUMENTS(self, {"dims", .text = "0"}), NULL));
  CHECK(error_says("sum: dims does not go in .text; give it as .ints"));
  FAILS(ARGUMENT, sw_invoke("sum", SW_ARGUMENTS(self, {"dims", .tensor = x}), NULL));
  FAILS(ARGUMENT, sw_invoke("cat", SW_ARGUMENTS({"tensors", .tensor = x}), NULL));
  CHECK(error_says("give it as .tensors"));
  sw_argument max = {"max", .number = SW_INT(1)};
  FAILS(ARGUMENT, sw_invoke("clamp", SW_ARGUMENTS(self, max, {"min", .ints = SW_INTS(0)}), NULL));
}

static void describes_every_op(void) {
  sw_signature signature;
  int count = 0;
  for (; sw_op_name(count); count++) OK(sw_op_signature(sw_op_name(count), &signature));
  CHECK(count > 0 && !sw_op_name(-1));
  OK(sw_op_signature("sort", &signature));
  CHECK(signature.parameter_count == 3 && signature.result_count == 2);
  const sw_parameter *descending = &signature.parameters[2];
  CHECK(strcmp(descending->name, "descending") == 0 && descending->type == SW_PARAMETER_FLAG);
  CHECK(descending->option && descending->has_default && descending->default_value == 0);
  FAILS(ARGUMENT, sw_op_signature("sorted", &signature));
}

static void refuses_malformed_calls(void) {
  sw_tensor *x = VECTOR(1);
  FAILS(ARGUMENT, sw_unary("expp", x, place()));
  CHECK(error_says("there is no op \"expp\""));
  FAILS(ARGUMENT, sw_unary(NULL, x, place()));
  FAILS(ARGUMENT, sw_unary("exp", NULL, place()));
  FAILS(ARGUMENT, sw_unary("add", x, place()));
  FAILS(ARGUMENT, sw_unary("select", x, place()));
  FAILS(ARGUMENT, sw_binary("matmul", x, SW_NUMBER(SW_INT(1)), place()));
  FAILS(ARGUMENT, sw_binary("add", x, SW_NUMBER((sw_scalar){.kind = 99}), place()));
}

static void reduces_and_scans(void) {
  sw_tensor *x = counting(SW_INTS(2, 3));
  sw_tensor *rows = MADE(sw_reduce, "sum", x, SW_INTS(-1), true);
  CHECK(same_ints(sw_shape(rows), SW_INTS(2, 1)));
  CHECK_VALUES(rows, 3, 12);
  CHECK_VALUES(MADE(sw_reduce, "argmax", x, SW_NO_INTS, false), 5);
  CHECK_VALUES(MADE(sw_along, "cumsum", x, 0), 0, 1, 2, 3, 5, 7);
  CHECK_VALUES(MADE(sw_along, "softmax", VECTOR(7, 7, -INFINITY), -1), 0.5, 0.5, 0);
  FAILS(SHAPE, sw_reduce("amax", MADE(sw_slice, x, ":0"), SW_INTS(0), false, place()));
  FAILS(INDEX, sw_along("cumsum", x, 2, place()));
}

static void copies_only_when_it_must(void) {
  sw_tensor *x = counting(SW_INTS(2, 3));
  sw_tensor *transposed = MADE(sw_unary, "T", x);
  int64_t id = sw_storage_id(x);
  CHECK(sw_storage_id(MADE(sw_reshape, x, SW_INTS(6))) == id);
  CHECK(sw_storage_id(MADE(sw_contiguous, x)) == id);
  CHECK(sw_storage_id(MADE(sw_to, transposed, SW_FLOAT64, SW_CPU)) == id);
  CHECK_VALUES(MADE(sw_reshape, transposed, SW_INTS(6)), 0, 3, 1, 4, 2, 5);
  CHECK(has_layout(MADE(sw_contiguous, transposed), SW_INTS(3, 2), SW_INTS(2, 1), 0));
  sw_tensor *clone = MADE(sw_clone, transposed);
  CHECK(sw_storage_id(clone) != id && has_layout(clone, SW_INTS(3, 2), SW_INTS(1, 3), 0));
  CHECK_VALUES(MADE(sw_to, VECTOR(-1.9, 300, NAN), SW_INT8, SW_CPU), -1, 44, 0);
}

static void joins(void) {
  sw_tensor *parts[] = {VECTOR(1, 2), cast(VECTOR(3, 4), SW_INT8), VECTOR(5)};
  CHECK_VALUES(MADE(sw_join, "cat", parts, 3, 0), 1, 2, 3, 4, 5);
  CHECK_VALUES(MADE(sw_join, "stack", parts, 2, -1), 1, 3, 2, 4);
  FAILS(SHAPE, sw_join("stack", parts, 3, 0, place()));
  FAILS(ARGUMENT, sw_join("cat", parts, 0, 0, place()));
}

static void plans_copies(void) {
  sw_tensor *x = MADE(sw_create, "empty", SW_INTS(64, 32), SW_FLOAT32, SW_META);
  sw_copy_plan plan;
  OK(sw_plan_copy(NULL, MADE(sw_unary, "T", x), &plan));
  CHECK(strcmp(plan.kernel, "transpose") == 0 && !plan.casts && plan.bytes == 8192);
  CHECK(plan.ndim == 2 && plan.source_byte_strides[1] == 128);
  CHECK(plan.destination_byte_strides[1] == 4);
  OK(sw_plan_copy(cast(x, SW_UINT8), x, &plan));
  CHECK(plan.casts && plan.bytes == 2048);
  FAILS(SHAPE, sw_plan_copy(x, VECTOR(1, 2), &plan));
}

static void writes_as_if_inputs_were_read_first(void) {
  sw_tensor *x = counting(SW_INTS(4));
  OK(sw_copy(MADE(sw_slice, x, "1:"), MADE(sw_slice, x, ":-1")));
  CHECK_VALUES(x, 0, 0, 1, 2);
  OK(sw_set(x, "::-1", SW_TENSOR(x)));
  CHECK_VALUES(x, 2, 1, 0, 0);
  OK(sw_binary("add_", x, SW_TENSOR(MADE(sw_select, x, 0, 0)), NULL));
  CHECK_VALUES(x, 4, 3, 2, 2);
  CHECK(sw_version(x) == 3);
}

static void counts_each_write_once(void) {
  sw_tensor *x = counting(SW_INTS(3));
  sw_tensor *windows = MADE(sw_unfold, x, 0, 2, 1);
  FAILS(SELF_OVERLAP, sw_copy(windows, VECTOR(8, 9)));
  FAILS(SHAPE, sw_copy(x, VECTOR(8, 9)));
  FAILS(INDEX, sw_set(x, "3", SW_NUMBER(SW_INT(1))));
  CHECK_VALUES(x, 0, 1, 2);
  CHECK(sw_version(x) == 0);
  OK(sw_fill(windows, SW_INT(7)));
  OK(sw_set(x, "0:0", SW_NUMBER(SW_INT(1))));
  CHECK_VALUES(x, 7, 7, 7);
  CHECK(sw_version(x) == 2);
}

static void rebinds_without_writing(void) {
  sw_tensor *a = VECTOR(1, 2);
  sw_tensor *older_view = MADE(sw_slice, a, "1:");
  sw_tensor *b = cast(MADE(sw_unary, "T", counting(SW_INTS(2, 2))), SW_INT8);
  OK(sw_inplace_assign(a, b));
  CHECK(sw_dtype_of(a) == SW_INT8 && sw_storage_id(a) == sw_storage_id(b) && sw_version(a) == 0);
  CHECK_VALUES(a, 0, 2, 1, 3);
  CHECK_VALUES(older_view, 2);

  sw_tensor *source = MADE(sw_slice, cast(counting(SW_INTS(4)), SW_INT32), "1:");
  sw_tensor *destination = counting(SW_INTS(2, 1));
  OK(sw_share_buffer_to(source, destination));
  CHECK(sw_dtype_of(destination) == SW_INT32);
  CHECK(has_layout(destination, SW_INTS(2, 1), SW_INTS(1, 1), 1));
  FAILS(SHAPE, sw_share_buffer_to(destination, source));
  FAILS(NOT_CONTIGUOUS, sw_share_buffer_to(b, destination));
}

static void reads_elements(void) {
  sw_tensor *x = MADE(sw_flip, counting(SW_INTS(2, 3)), SW_INTS(0));
  sw_scalar value;
  OK(sw_get(x, SW_INTS(0, -1), &value));
  CHECK(value.kind == SW_SCALAR_FLOAT && value.re == 5);
  sw_scalar largest = {.kind = SW_SCALAR_UINT, .u = UINT64_MAX};
  OK(sw_item(MADE(sw_full, SW_INTS(1, 1), largest, SW_UINT64, SW_CPU), &value));
  CHECK(value.kind == SW_SCALAR_UINT && value.u == UINT64_MAX);
  sw_scalar complex = {.kind = SW_SCALAR_COMPLEX, .re = 1, .im = -2};
  OK(sw_item(MADE(sw_full, SW_NO_INTS, complex, SW_COMPLEX64, SW_CPU), &value));
  CHECK(value.kind == SW_SCALAR_COMPLEX && value.re == 1 && value.im == -2);
  uint8_t bytes[6];
  OK(sw_read(x, SW_UINT8, bytes, sizeof bytes));
  CHECK(memcmp(bytes, (uint8_t[]){3, 4, 5, 0, 1, 2}, sizeof bytes) == 0);
  FAILS(INDEX, sw_get(x, SW_INTS(0), &value));
  FAILS(INDEX, sw_get(x, SW_INTS(0, 3), &value));
  FAILS(SHAPE, sw_item(x, &value));
  FAILS(SHAPE, sw_read(x, SW_INT16, bytes, sizeof bytes));
}

static void lends_its_bytes(void) {
  sw_tensor *x = counting(SW_INTS(3));
  void *last;
  OK(sw_data(MADE(sw_flip, x, SW_INTS(0)), &last));
  *(double *)last = 9;
  OK(sw_bump_version(x));
  CHECK_VALUES(x, 0, 1, 9);
  CHECK(sw_version(x) == 1);
}

static void infers_on_meta_and_never_reads_it(void) {
  sw_tensor *x = MADE(sw_create, "ones", SW_INTS(1 << 20, 1 << 20), SW_FLOAT32, SW_META);
  sw_tensor *total = sum_of(MADE(sw_binary, "matmul", x, SW_TENSOR(x)));
  CHECK(sw_device_of(total) == SW_META && sw_storage_nbytes(x) == INT64_C(1) << 42);
  OK(sw_fill(x, SW_INT(2)));
  CHECK(sw_version(x) == 1);
  sw_scalar value;
  void *data;
  FAILS(NO_DATA, sw_item(total, &value));
  FAILS(NO_DATA, sw_get(total, SW_NO_INTS, &value));
  FAILS(NO_DATA, sw_read(total, SW_FLOAT64, &value.re, sizeof value.re));
  FAILS(NO_DATA, sw_data(total, &data));
  FAILS(NO_DATA, sw_copy(VECTOR(1), total));
  FAILS(NO_DATA, sw_to(total, SW_FLOAT32, SW_CPU, place()));
}

int main(void) {
  RUN_CLEAN(applies_ops_by_name);
  RUN_CLEAN(invokes_with_named_arguments);
  RUN_CLEAN(refuses_wrong_names);
  RUN_CLEAN(refuses_a_value_in_the_wrong_field);
  RUN_CLEAN(describes_every_op);
  RUN_CLEAN(refuses_malformed_calls);
  RUN_CLEAN(reduces_and_scans);
  RUN_CLEAN(copies_only_when_it_must);
  RUN_CLEAN(joins);
  RUN_CLEAN(plans_copies);
  RUN_CLEAN(writes_as_if_inputs_were_read_first);
  RUN_CLEAN(counts_each_write_once);
  RUN_CLEAN(rebinds_without_writing);
  RUN_CLEAN(reads_elements);
  RUN_CLEAN(lends_its_bytes);
  RUN_CLEAN(infers_on_meta_and_never_reads_it);
  return 0;
}
