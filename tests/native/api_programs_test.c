// Tracing, replaying, listing, saving and loading, through the public API.
#include "callbacks.h"
#include "op_examples.h"
#include "programs.h"

static const sw_op *times;

static void records_without_running(void) {
  sw_tensor *x = VECTOR(1, 2);
  sw_tensor *weights = VECTOR(10, 20);
  sw_tensor *stand_in = begin_trace(x, false);
  CHECK(sw_device_of(stand_in) == SW_META);
  OK(sw_binary("add_", weights, SW_TENSOR(stand_in), NULL));
  sw_program *program = end_trace(product_of(weights, VECTOR(2)));
  CHECK(sw_version(weights) == 0);
  CHECK(sw_program_input_count(program) == 1 && sw_program_captured_count(program) == 1);
  CHECK(sw_program_captured(program, 0) == weights && !sw_program_captured(program, 1));
  CHECK_VALUES(MADE(run_program, program, x), 22, 44);
  CHECK_VALUES(MADE(run_program, program, x), 24, 48);
  CHECK_VALUES(MADE(run_program, program, MADE(sw_flip, weights, SW_INTS(0))), 72, 72);
  CHECK(sw_version(weights) == 3);
  sw_program_release(program);
}

static void keeps_the_layout_of_a_constant(void) {
  sw_tensor *x = VECTOR(0);
  begin_trace(x, false);
  sw_tensor *constant = VECTOR(1, 2, 3, 4);
  constant->array.layout = (sw_layout){.ndim = 2, .offset = 3, .shape = {1, 2}, .strides = {5, -2}};
  sw_program *program = end_trace(constant);
  sw_tensor *replayed = MADE(run_program, program, x);
  CHECK(same_ints(sw_strides(replayed), SW_INTS(5, -2)) && sw_offset(replayed) == 3);
  CHECK_VALUES(replayed, 4, 2);
  sw_program_release(program);
}

static void checks_inputs(void) {
  sw_tensor *x = counting(SW_INTS(2, 2));
  sw_program *program = end_trace(sum_of(begin_trace(x, false)));
  sw_dtype dtype;
  CHECK(same_ints(sw_program_input(program, 0, &dtype), SW_INTS(2, 2)) && dtype == SW_FLOAT64);
  CHECK(sw_program_matches(program, &x, 1) && !sw_program_matches(program, &x, 0));
  sw_tensor *others[] = {MADE(sw_unary, "T", x), cast(x, SW_INT8), as_leaf(MADE(sw_clone, x))};
  for (int i = 0; i < 3; i++) CHECK(!sw_program_matches(program, &others[i], 1));
  FAILS(DTYPE, run_program(program, others[1], place()));
  FAILS(SHAPE, run_program(program, VECTOR(1, 2), place()));
  CHECK(error_says("input 1 must be float64 [2, 2], but is float64 [2]"));
  sw_tensor_list outputs;
  FAILS(ARGUMENT, sw_program_run(program, others, 2, &outputs));
  sw_program_release(program);
}

static void copies_what_a_functional_program_writes(void) {
  sw_tensor *x = as_leaf(VECTOR(1, 2));
  sw_tensor *stand_in = begin_trace(x, true);
  OK(sw_binary("mul_", stand_in, SW_NUMBER(SW_INT(3)), NULL));
  sw_program *program = end_trace(stand_in);
  sw_tensor *y = MADE(run_program, program, x);
  CHECK_VALUES(y, 3, 6);
  CHECK_VALUES(x, 1, 2);
  OK(sw_backward(sum_of(y), NULL, false));
  CHECK_VALUES(MADE(sw_grad, x), 3, 3);
  sw_program_release(program);
}

static void replays_backward_but_does_not_save_it(void) {
  sw_tensor *x = as_leaf(VECTOR(1, 2));
  sw_tensor *stand_in = begin_trace(x, false);
  OK(sw_backward(sum_of(product_of(stand_in, stand_in)), NULL, false));
  sw_program *program = end_trace(MADE(sw_grad, stand_in));
  CHECK_VALUES(MADE(run_program, program, x), 2, 4);
  sw_bytes file;
  FAILS(ARGUMENT, save_program(program, &file));
  sw_program_release(program);
}

static void nests_and_cancels(void) {
  sw_tensor *x = VECTOR(3);
  sw_tensor *outer = begin_trace(x, false);
  sw_tensor *inner = begin_trace(outer, false);
  sw_program *square = end_trace(product_of(inner, inner));
  sum_of(begin_trace(x, false));
  sw_trace_cancel();
  sw_program *fourth = end_trace(MADE(run_program, square, MADE(run_program, square, outer)));
  sw_program_release(square);
  CHECK_VALUES(MADE(run_program, fourth, x), 81);
  sw_program_release(fourth);
  sw_program_release(NULL);
  sw_trace_cancel();
  FAILS(ARGUMENT, sw_trace_end(&x, 1, &fourth));
}

static void hides_whether_inputs_alias(void) {
  sw_tensor *x = VECTOR(1);
  sw_tensor *stand_ins[2];
  bool answer;
  OK(sw_trace_begin((sw_tensor *[]){x, x}, 2, false, stand_ins));
  FAILS(NO_DATA, sw_shares_storage(stand_ins[0], stand_ins[1], &answer));
  FAILS(NO_DATA, sw_overlaps(stand_ins[0], stand_ins[1], &answer));
  sw_trace_cancel();
}

static void passes_on_the_device_that_a_stand_in_stands_for(void) {
  sw_tensor *x = begin_trace(VECTOR(0), false);
  sw_program *program = end_trace(MADE(sw_to, x, SW_INT8, sw_device_of(x)));
  CHECK_VALUES(MADE(run_program, program, VECTOR(2.5)), 2);
  sw_program_release(program);
}

static void lists_steps(void) {
  sw_tensor *x = begin_trace(counting(SW_INTS(2, 3)), false);
  sw_tensor *copy = MADE(sw_clone, MADE(sw_slice, x, "::-1, 1"));
  OK(sw_fill(copy, SW_FLOAT(0.5)));
  sw_program *program = end_trace(copy);
  for (int pass = 0; pass < 2; pass++, program = reloaded(program)) {
    CHECK(listing_says(program, "program(%0: float64 [2, 3])\n"));
    CHECK(listing_says(program, "%1 = slice(%0, \"::-1, 1\")"));
    CHECK(listing_says(program, "view  float64 [2] strides [-3] offset 4\n"));
    CHECK(listing_says(program, "fill_(%2, 0.5)"));
    CHECK(listing_says(program, "return %2\npeak: 16 bytes"));
  }
  sw_program_release(program);
}

static sw_program *record_flattening(int64_t rows, int64_t size) {
  sw_tensor *x = MADE(sw_placeholder, SW_INTS(rows, 2), SW_FLOAT64, SW_CPU);
  return end_trace(MADE(sw_reshape, begin_trace(x, false), SW_INTS(size)));
}

static void frees_a_dim(void) {
  sw_program *programs[] = {record_flattening(2, -1), record_flattening(3, -1),
                            record_flattening(3, 6)};
  CHECK(sw_program_same_steps(programs[0], programs[1]));
  CHECK(!sw_program_same_steps(programs[1], programs[2]));
  FAILS(ARGUMENT, sw_program_free_dim(programs[0], 0, 2));
  OK(sw_program_free_dim(programs[0], 0, 0));
  programs[0] = reloaded(programs[0]);
  sw_dtype dtype;
  CHECK(same_ints(sw_program_input(programs[0], 0, &dtype), SW_INTS(-1, 2)));
  CHECK(listing_says(programs[0], "float64 [null, 2]"));
  CHECK_VALUES(MADE(run_program, programs[0], counting(SW_INTS(1, 2))), 0, 1);
  for (int i = 0; i < 3; i++) sw_program_release(programs[i]);
}

static void saves_a_snapshot_of_captured_tensors(void) {
  sw_tensor *weights = VECTOR(1, 2, 3);
  sw_tensor *reversed = MADE(sw_flip, weights, SW_INTS(0));
  sw_tensor *x = begin_trace(VECTOR(0), false);
  OK(sw_binary("add_", weights, SW_TENSOR(x), NULL));
  sw_operand inputs[] = {SW_TENSOR(reversed), SW_NUMBER(SW_INT(2))};
  sw_program *program = reloaded(end_trace(MADE(sw_call_custom_op, times, inputs, 2)));
  OK(sw_fill(weights, SW_INT(0)));
  sw_bytes note = sw_program_note(program);
  CHECK(note.size == 4 && memcmp(note.data, "note", 4) == 0);
  CHECK(sw_program_captured_count(program) == 0);
  CHECK_VALUES(MADE(run_program, program, VECTOR(10)), 26, 24, 22);
  sw_program_release(program);
}

static void refuses_every_cut_and_every_changed_byte(void) {
  sw_program *program = record_flattening(2, -1);
  sw_bytes file;
  OK(save_program(program, &file));
  sw_program_release(program);
  program = NULL;
  for (size_t i = 0; i < file.size; i++) {
    FAILS(FORMAT, sw_program_load(file.data, i, &program));
    file.data[i] ^= 0x10;
    FAILS(FORMAT, sw_program_load(file.data, file.size, &program));
    file.data[i] ^= 0x10;
  }
  CHECK(!program);
  sw_release_bytes(file);
}

static sw_tensor *outcome_of_example(const char *name, sw_tensor *x) {
  op_example example = example_of(name, x);
  sw_tensor *result = MADE(apply_example, &example);
  return result ? result : x;
}

// Whether the size of the op's result depends on values. If so, it ends the recording.
static bool needs_values(const char *name, sw_tensor *stand_in) {
  sw_call row;
  CHECK(sw_find_op(name, &row));
  if (!(row.op->flags & SW_OP_UNSTABLE) || row.op->family == SW_FAMILY_STATE) return false;
  op_example example = example_of(name, stand_in);
  if (apply_example(&example, NULL) != SW_ERR_NO_DATA) return false;
  sw_trace_cancel();
  return true;
}

static sw_tensor *positive_matrix(void) { return tensor_of(SW_INTS(2, 2), DOUBLES(1, 2, 3, 4)); }

// Compares bits, so that a NaN equals itself.
static bool same_values(const sw_tensor *a, const sw_tensor *b) {
  enum { MOST_BYTES = 1024 };
  unsigned char first[MOST_BYTES], second[MOST_BYTES];
  sw_dtype dtype = sw_dtype_of(a);
  size_t nbytes = (size_t)sw_numel(a) * sw_dtype_size(dtype);
  CHECK(nbytes <= MOST_BYTES);
  OK(sw_read(a, dtype, first, nbytes));
  OK(sw_read(b, dtype, second, nbytes));
  return memcmp(first, second, nbytes) == 0;
}

static void runs_each_op_from_a_file_as_it_runs_plainly(void) {
  for (int i = 0; sw_op_name(i); i++, release_kept()) {
    const char *name = sw_op_name(i);
    sw_tensor *stand_in = begin_trace(positive_matrix(), false);
    if (needs_values(name, stand_in)) continue;
    sw_program *program = reloaded(end_trace(outcome_of_example(name, stand_in)));
    CHECK(listing_says(program, name));
    for (int run = 0; run < 2; run++) {  // the second skips inference
      OK(sw_manual_seed(1));
      sw_tensor *plain = outcome_of_example(name, positive_matrix());
      OK(sw_manual_seed(1));
      sw_tensor *replayed = MADE(run_program, program, positive_matrix());
      CHECK(has_layout(replayed, sw_shape(plain), sw_strides(plain), sw_offset(plain)));
      CHECK(sw_dtype_of(replayed) == sw_dtype_of(plain));
      CHECK(sw_version(replayed) == sw_version(plain));
      if (!strstr(name, "empty")) CHECK(same_values(plain, replayed));
    }
    sw_program_release(program);
  }
}

int main(void) {
  times = define_times();
  RUN_CLEAN(records_without_running);
  RUN_CLEAN(keeps_the_layout_of_a_constant);
  RUN_CLEAN(checks_inputs);
  RUN_CLEAN(copies_what_a_functional_program_writes);
  RUN_CLEAN(replays_backward_but_does_not_save_it);
  RUN_CLEAN(nests_and_cancels);
  RUN_CLEAN(hides_whether_inputs_alias);
  RUN_CLEAN(passes_on_the_device_that_a_stand_in_stands_for);
  RUN_CLEAN(lists_steps);
  RUN_CLEAN(frees_a_dim);
  RUN_CLEAN(saves_a_snapshot_of_captured_tensors);
  RUN_CLEAN(refuses_every_cut_and_every_changed_byte);
  RUN_CLEAN(runs_each_op_from_a_file_as_it_runs_plainly);
  return 0;
}
