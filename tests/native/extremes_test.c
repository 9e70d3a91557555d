// The public API at the ends of its integers, and calls that nobody would make on purpose.
#include "callbacks.h"
#include "programs.h"

static const int64_t huge = INT64_C(1) << 62;

static sw_tensor *zeros(sw_ints shape, sw_device device) {
  return MADE(sw_create, "zeros", shape, SW_FLOAT64, device);
}

static sw_tensor *repeated_zero(sw_ints shape) {
  return MADE(sw_expand, zeros(SW_NO_INTS, SW_CPU), shape);
}

static void takes_extreme_arguments(void) {
  sw_tensor *x = counting(SW_INTS(2, 2));
  sw_tensor_list pieces;
  sw_scalar value;
  for (int i = 0; i < 2; i++) {
    int64_t far = i == 0 ? INT64_MIN : INT64_MAX;
    FAILS(INDEX, sw_select(x, 0, far, place()));
    FAILS(INDEX, sw_narrow(x, 0, far, INT64_MAX, place()));
    FAILS(INDEX, sw_get(x, SW_INTS(0, far), &value));
    FAILS(INDEX, sw_reduce("sum", x, SW_INTS(far), false, place()));
    FAILS(INDEX, sw_unbind(x, far, &pieces));
    FAILS(SHAPE, sw_view(x, SW_INTS(far, far), place()));
    FAILS(SHAPE, sw_expand(x, SW_INTS(far, 2, 2), place()));
    FAILS(SHAPE, sw_split_sizes(x, SW_INTS(far, far, 4), 0, &pieces));
    FAILS(OUT_OF_BOUNDS, sw_as_strided(x, SW_INTS(3, 3), SW_INTS(far, far), 0, place()));
    FAILS(OUT_OF_BOUNDS, sw_as_strided(x, SW_NO_INTS, SW_NO_INTS, far, place()));
    CHECK(sw_numel(MADE(sw_diagonal, x, far, 0, 1)) == 0);
  }
  CHECK_VALUES(MADE(sw_unfold, x, 0, 1, INT64_MAX), 0, 1);
  CHECK_VALUES(MADE(sw_slice, x, "::-99999999999999999999, -99999999999999999999:"), 2, 3);
  FAILS(OUT_OF_MEMORY,
        sw_arange(SW_INT(INT64_MIN), SW_INT(INT64_MAX), SW_INT(1), SW_INT8, SW_CPU, place()));
}

static void ignores_strides_that_address_nothing(void) {
  sw_tensor *x = counting(SW_INTS(2));
  sw_tensor *row = MADE(sw_as_strided, x, SW_INTS(1, 2), SW_INTS(INT64_MIN, 1), 0);
  CHECK_VALUES(MADE(sw_binary, "matmul", MADE(sw_unary, "T", row), SW_TENSOR(row)), 0, 0, 0, 1);
  CHECK_VALUES(MADE(sw_along, "cumsum", MADE(sw_flip, row, SW_INTS(0, 1)), 0), 1, 0);
  sw_tensor *none = MADE(sw_as_strided, x, SW_INTS(0, 3), SW_INTS(INT64_MAX, INT64_MIN), INT64_MIN);
  CHECK_VALUES(MADE(sw_reduce, "sum", none, SW_INTS(0), false), 0, 0, 0);
  OK(sw_copy(none, none));
  OK(sw_read(none, SW_INT8, NULL, 0));
}

static sw_status repeat(sw_tensor *tensor, sw_ints times, sw_tensor **out) {
  return sw_apply("repeat", &SW_TENSOR(tensor), 1, times, out);
}

static void gives_the_true_shape_or_refuses(void) {
  sw_tensor *pairs = zeros(SW_INTS(0, 2), SW_CPU);
  CHECK(same_ints(sw_shape(MADE(repeat, pairs, SW_INTS(1, huge / 2))), SW_INTS(0, huge)));
  FAILS(OUT_OF_MEMORY, repeat(pairs, SW_INTS(1, huge), place()));
  sw_tensor *wide = zeros(SW_INTS(0, huge), SW_CPU);
  FAILS(OUT_OF_MEMORY, sw_join("cat", (sw_tensor *[]){wide, wide}, 2, 1, place()));
  sw_tensor *tall = repeated_zero(SW_INTS(huge / 4, 2));
  CHECK(sw_numel(MADE(sw_diagonal, tall, -huge, 0, 1)) == 0);
  CHECK(sw_numel(MADE(sw_diagonal, tall, 1 - huge / 4, 0, 1)) == 1);
}

static void refuses_to_hold_a_huge_view(void) {
  sw_tensor *x = repeated_zero(SW_INTS(huge));
  sw_tensor_list pieces;
  sw_copy_plan plan;
  FAILS(OUT_OF_MEMORY, sw_contiguous(x, place()));
  FAILS(OUT_OF_MEMORY, sw_unbind(x, 0, &pieces));
  FAILS(OUT_OF_MEMORY, sw_plan_copy(NULL, x, &plan));
  FAILS(OUT_OF_MEMORY, sw_backward(as_leaf(x), MADE(sw_unary, "detach", x), false));
}

static void lists_a_program_on_a_huge_view(void) {
  sw_tensor *x = begin_trace(repeated_zero(SW_INTS(huge)), true);
  OK(sw_fill(x, SW_INT(1)));
  sw_program *program = end_trace(x);
  CHECK(listing_says(program, "[4611686018427387904]") && !listing_says(program, "peak: -"));
  sw_program_release(program);
}

static void refuses_negative_counts(void) {
  sw_ints negative = {NULL, -1};
  sw_tensor *x = VECTOR(1);
  sw_view_explanation why;
  sw_program *program;
  FAILS(ARGUMENT, sw_from_data("a", 1, negative, SW_UINT8, place()));
  FAILS(ARGUMENT, sw_create("zeros", negative, SW_UINT8, SW_CPU, place()));
  FAILS(ARGUMENT, sw_placeholder(negative, SW_UINT8, SW_CPU, place()));
  FAILS(ARGUMENT, sw_addresses(negative, negative, 0, place()));
  FAILS(ARGUMENT, sw_explain_view(x, negative, &why));
  FAILS(ARGUMENT, sw_view(x, negative, place()));
  FAILS(ARGUMENT, sw_join("cat", &x, -1, 0, place()));
  FAILS(ARGUMENT, sw_recompute((sw_closure){.run = run_scaled_square}, &x, -1));
  FAILS(ARGUMENT, sw_trace_begin(&x, -1, false, place()));
  begin_trace(x, false);
  FAILS(ARGUMENT, sw_trace_end(&x, -1, &program));
}

static void refuses_missing_arguments(void) {
  sw_tensor *x = VECTOR(1);
  sw_tensor_list pieces;
  FAILS(ARGUMENT, sw_slice(x, NULL, place()));
  FAILS(ARGUMENT, sw_set(x, NULL, SW_TENSOR(x)));
  FAILS(ARGUMENT, sw_split(NULL, 1, 0, &pieces));
  FAILS(ARGUMENT, sw_placeholder(SW_NO_INTS, SW_UINT8, SW_DEVICE_COUNT, place()));
}

// As an integer, a "whole" 0.5 would be a divisor of 0.
static void refuses_numbers_that_are_not_of_their_kind(void) {
  sw_scalar half = {.kind = SW_SCALAR_WHOLE, .re = 0.5};
  FAILS(ARGUMENT, sw_arange(SW_INT(1), SW_INT(7), half, SW_INT8, SW_CPU, place()));
  FAILS(ARGUMENT, sw_binary("floorDivide", cast(VECTOR(1), SW_INT8), SW_NUMBER(half), place()));
}

// Its gradient would have bytes, and nowhere to put them.
static void keeps_a_leaf_on_the_meta_device(void) {
  sw_tensor *leaf = as_leaf(zeros(SW_INTS(2), SW_META));
  FAILS(NO_DATA, sw_share_buffer_to(VECTOR(1, 2), leaf));
  OK(sw_backward(sum_of(leaf), NULL, false));
  CHECK(sw_device_of(MADE(sw_grad, leaf)) == SW_META);
}

typedef struct {
  int64_t count;
  sw_tensor *result;
} picking;

static sw_status pick_first_repeatedly(void *context, sw_tensor *const *inputs, int count) {
  (void)count;
  picking *p = context;
  sw_tensor *index = MADE(sw_create, "zeros", SW_INTS(p->count), SW_INT64, SW_CPU);
  sw_operand operands[] = {SW_TENSOR(inputs[0]), SW_TENSOR(index)};
  p->result = MADE(sw_apply, "indexSelect", operands, 2, SW_INTS(0));
  return SW_OK;
}

// The gradient would read 1000 indices from a tensor that has one.
static void refuses_a_rerun_that_saves_other_shapes_even_unchecked(void) {
  sw_tensor *x = as_leaf(VECTOR(1, 2));
  picking p = {.count = 1000};
  OK(sw_recompute((sw_closure){pick_first_repeatedly, NULL, &p}, &x, 1));
  p.count = 1;
  FAILS(VERSION, sw_unchecked_grad(sum_of(p.result), NULL, x, place()));
}

static const sw_op *cancelling;

static sw_status cancel_and_multiply(void *context, const sw_operand *inputs, int count,
                                     sw_tensor **out) {
  sw_trace_cancel();
  return times_forward(context, inputs, count, out);
}

static void keeps_a_recording_from_the_callbacks_of_its_ops(void) {
  sw_tensor *x = begin_trace(VECTOR(0), false);
  sw_operand inputs[] = {SW_TENSOR(x), SW_TENSOR(x)};
  sw_program *program = end_trace(MADE(sw_call_custom_op, cancelling, inputs, 2));
  CHECK_VALUES(MADE(run_program, program, VECTOR(3)), 9);
  sw_program_release(program);
}

int main(void) {
  sw_custom_op_definition definition = {.forward = times_forward, .meta = cancel_and_multiply};
  OK(sw_define_custom_op("cancelling", definition, &cancelling));
  RUN_CLEAN(takes_extreme_arguments);
  RUN_CLEAN(ignores_strides_that_address_nothing);
  RUN_CLEAN(gives_the_true_shape_or_refuses);
  RUN_CLEAN(refuses_to_hold_a_huge_view);
  RUN_CLEAN(lists_a_program_on_a_huge_view);
  RUN_CLEAN(refuses_negative_counts);
  RUN_CLEAN(refuses_missing_arguments);
  RUN_CLEAN(refuses_numbers_that_are_not_of_their_kind);
  RUN_CLEAN(refuses_a_rerun_that_saves_other_shapes_even_unchecked);
  RUN_CLEAN(keeps_a_leaf_on_the_meta_device);
  RUN_CLEAN(keeps_a_recording_from_the_callbacks_of_its_ops);
  return 0;
}
