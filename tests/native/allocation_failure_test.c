// Fails each allocation of a call in turn. Each time, the call must give OUT_OF_MEMORY, change no
// tensor, gradient or out-parameter, leak nothing, and then work when it is made again.
#include "callbacks.h"
#include "op_examples.h"
#include "programs.h"
#include "stridewise_npy.h"

// What an attempt works on. `prepare` fills in what `attempt` needs.
static struct {
  const char *name;
  sw_tensor *leaf, *x, *y;
  op_example example;
  scaled_square function;
  sw_program *program;
  sw_bytes file;
} given;

// Every kind of out-parameter. A failure must leave all of it zero.
static struct {
  sw_tensor *tensor, *stand_ins[2];
  sw_tensor_list list;
  sw_program *program;
  sw_bytes bytes;
} got;

static uint64_t mixed(uint64_t digest, uint64_t word) { return digest * 1000003 + word; }

// With `identity`, also what differs between two runs of one scenario.
static uint64_t digest_of(const sw_tensor *tensor, bool identity) {
  if (!tensor) return 0;
  uint64_t digest = mixed((uint64_t)sw_version(tensor), sw_requires_grad(tensor));
  if (identity) digest = mixed((uint64_t)sw_storage_id(tensor), digest);
  if (identity) digest = mixed(digest, (uintptr_t)sw_grad_fn(tensor));
  if (sw_device_of(tensor) == SW_META || strstr(given.name, "empty")) return digest;
  uint64_t words[2 * 64];
  CHECK(sw_numel(tensor) <= 64);
  OK(sw_read(tensor, SW_COMPLEX128, words, (size_t)sw_numel(tensor) * 2 * sizeof *words));
  for (int64_t i = 0; i < 2 * sw_numel(tensor); i++) digest = mixed(digest, words[i]);
  return digest;
}

// Of every live tensor of the scenario, and its gradient.
static uint64_t digest_of_all(bool identity) {
  uint64_t digest = mixed(digest_of(got.tensor, identity), got.bytes.size);
  for (int i = 0; i < got.list.count; i++) digest += digest_of(got.list.items[i], identity);
  for (int i = 0; i < kept_count; i++) {
    sw_tensor *grad = NULL;
    if (kept[i]) OK(sw_grad(kept[i], &grad));
    digest = mixed(mixed(digest, digest_of(kept[i], identity)), digest_of(grad, identity));
    sw_release(grad);
  }
  return digest;
}

static void clean_up(void) {
  sw_release(got.tensor);
  sw_release_list(got.list);
  sw_program_release(got.program);
  sw_release_bytes(got.bytes);
  memset(&got, 0, sizeof got);
  release_kept();
  sw_program_release(given.program);
  sw_release_bytes(given.file);
  given.program = NULL;
  given.file = (sw_bytes){NULL, 0};
}

static void check_failure(sw_status status, uint64_t digest_before, sw_memory_usage usage) {
  FAILS(OUT_OF_MEMORY, status);
  const char *detail = strstr(sw_last_error(), ": ");
  CHECK(detail && strchr(sw_last_error(), ' ') == detail + 1);  // it starts with an op
  CHECK(!got.tensor && !got.stand_ins[0] && !got.stand_ins[1] && !got.program);
  CHECK(!got.list.items && got.list.count == 0 && !got.bytes.data && got.bytes.size == 0);
  CHECK(digest_of_all(true) == digest_before);
  CHECK(sw_memory().tensors == usage.tensors && sw_memory().storages == usage.storages);
}

// Returns how many allocations the attempt makes.
static int fail_each_allocation(const char *name, void (*prepare)(void),
                                sw_status (*attempt)(void)) {
  given.name = name;
  int64_t blocks = sw_heap_live_blocks();
  uint64_t undisturbed = 0;
  for (int nth = 0;; nth++) {
    OK(sw_manual_seed(1));
    prepare();
    uint64_t before = digest_of_all(true);
    sw_memory_usage usage = sw_memory();
    sw_heap_fail_nth(nth);
    sw_status status = attempt();
    bool reached = sw_heap_fail_nth(0) == 0;
    if (nth > 0 && reached) {
      check_failure(status, before, usage);
      status = attempt();
    }
    OK(status);
    if (nth == 0) undisturbed = digest_of_all(false);
    CHECK(digest_of_all(false) == undisturbed);
    clean_up();
    CHECK(sw_heap_live_blocks() == blocks);
    if (!reached) return nth - 1;
  }
}

// ---- Every op, and its gradient ----

static void prepare_plain(void) { given.x = tensor_of(SW_INTS(2, 2), DOUBLES(1, 2, 3, 4)); }

// `x` is a view with a history, which is the most that a write has to record.
static void prepare_tracked(void) {
  given.leaf = as_leaf(tensor_of(SW_INTS(3, 2), DOUBLES(0, 0, 1, 2, 3, 4)));
  given.x = MADE(sw_slice, MADE(sw_clone, given.leaf), "1:");
}

static void prepare_plain_op(void) {
  prepare_plain();
  given.example = example_of(given.name, given.x);
}

static void prepare_tracked_op(void) {
  prepare_tracked();
  given.example = example_of(given.name, given.x);
}

static sw_status attempt_op(void) { return apply_example(&given.example, &got.tensor); }

static void prepare_gradient(void) {
  prepare_tracked();
  op_example example = example_of(given.name, given.x);
  // An in-place op must not overwrite what it saves of its other operands.
  for (int i = 1; i < example.count; i++) {
    sw_tensor **operand = &example.operands[i].tensor;
    if (*operand) *operand = MADE(sw_clone, *operand);
  }
  sw_tensor *result = MADE(apply_example, &example);
  given.y = result && sw_requires_grad(result) ? result : given.x;
}

static sw_status attempt_backward(void) { return sw_backward(given.y, given.y, false); }

static void in_every_op_and_its_gradient(void) {
  for (int i = 0; sw_op_name(i); i++) {
    int plain = fail_each_allocation(sw_op_name(i), prepare_plain_op, attempt_op);
    int tracked = fail_each_allocation(sw_op_name(i), prepare_tracked_op, attempt_op);
    int backward = fail_each_allocation(sw_op_name(i), prepare_gradient, attempt_backward);
    CHECK(plain + tracked + backward > 0);
  }
}

// ---- The other entry points ----

static const sw_op *times;

// Two leaves, of which one repeats elements and the other has a gradient already.
static void prepare_graph(void) {
  given.x = as_leaf(MADE(sw_unfold, VECTOR(1, 2, 3), 0, 2, 1));
  given.leaf = as_leaf(VECTOR(5, 6));
  OK(sw_set_grad(given.leaf, VECTOR(7, 8)));
  sw_operand inputs[] = {SW_TENSOR(MADE(sw_select, given.x, 1, 0)), SW_TENSOR(given.leaf)};
  sw_tensor *custom = MADE(sw_call_custom_op, times, inputs, 2);
  sw_tensor *gapped = MADE(sw_slice, counting(SW_INTS(4)), "::2");
  gapped = MADE(sw_unary, "detach", gapped);
  OK(sw_set(gapped, "1", SW_TENSOR(sum_of(custom))));
  given.y = MADE(recompute_scaled_square, &given.function, gapped, given.leaf);
}

static sw_status record_steps(sw_tensor *x, sw_tensor **out) {
  double two = 2;
  sw_tensor *constant = NULL;
  sw_status status = sw_from_data(&two, sizeof two, SW_NO_INTS, SW_FLOAT64, &constant);
  if (status == SW_OK) status = sw_binary("mul_", x, SW_TENSOR(constant), NULL);
  sw_release(constant);
  sw_operand inputs[] = {SW_TENSOR(x), SW_TENSOR(given.leaf)};
  return status == SW_OK ? sw_call_custom_op(times, inputs, 2, out) : status;
}

// A functional program, with a constant, a captured leaf and a custom op.
static sw_status record(sw_program **out) {
  sw_tensor *stand_in;
  sw_tensor *result = NULL;
  sw_status status = sw_trace_begin(&given.x, 1, true, &stand_in);
  if (status != SW_OK) return status;
  status = record_steps(stand_in, &result);
  if (status != SW_OK) sw_trace_cancel();
  if (status == SW_OK) status = sw_trace_end(&result, 1, out);
  sw_release(result);
  return status;
}

static void prepare_program(void) {
  prepare_tracked();
  given.leaf = as_leaf(VECTOR(5, 6));
  OK(record(&given.program));
  OK(save_program(given.program, &given.file));
}

static void prepare_loaded(void) {
  prepare_program();
  given.program = reloaded(given.program);
}

// Large enough for a replay to fuse, with a broadcast, a cast, a transpose and two results.
static void prepare_fused(void) {
  prepare_plain();
  sw_tensor *wide = MADE(sw_expand, begin_trace(given.x, false), SW_INTS(2501, 2, 2));
  sw_tensor *squares = product_of(cast(wide, SW_FLOAT32), wide);
  sw_tensor *turned = MADE(sw_transpose, product_of(squares, squares), 0, 2);
  sw_tensor *planes = MADE(sw_contiguous, product_of(turned, turned));
  given.program = end_trace(product_of(sum_of(planes), sum_of(squares)));
}

static void prepare_npy(void) {
  prepare_plain();
  OK(sw_npy_write(given.x, &given.file));
}

static void ignore_saved(void *context, const sw_saved_tensor *saved) {
  (void)context, (void)saved;
}

static sw_status begin_and_cancel(void) {
  sw_status status = sw_trace_begin((sw_tensor *[]){given.x, given.leaf}, 2, false, got.stand_ins);
  if (status == SW_OK) sw_trace_cancel();
  return status;
}

static sw_status recompute_once(void) {
  static scaled_square function;
  sw_status status = recompute_scaled_square(&function, given.x, given.leaf, &got.tensor);
  CHECK(function.releases == (status != SW_OK));
  return status;
}

// name, how to prepare, the call
#define ENTRY_POINTS(X)                                                                     \
  X(from_data, plain, sw_from_data("ab", 2, SW_INTS(2), SW_UINT8, &got.tensor))             \
  X(addresses, plain, sw_addresses(SW_INTS(2), SW_INTS(3), 1, &got.tensor))                 \
  X(placeholder, plain, sw_placeholder(SW_INTS(2), SW_INT8, SW_CPU, &got.tensor))           \
  X(join, tracked, sw_join("cat", (sw_tensor *[]){given.x, given.leaf}, 2, 0, &got.tensor)) \
  X(split, tracked, sw_split(given.leaf, 1, 0, &got.list))                                  \
  X(unbind, plain, sw_unbind(given.x, 1, &got.list))                                        \
  X(become_leaf, plain, sw_set_requires_grad(given.x, true))                                \
  X(set_grad, plain, sw_set_grad(given.x, given.x))                                         \
  X(grad, graph, sw_grad(given.leaf, &got.tensor))                                          \
  X(view_of_repeats, graph, sw_flip(given.x, SW_INTS(0), &got.tensor))                      \
  X(whole_backward, graph, attempt_backward())                                              \
  X(unchecked_grad, graph, sw_unchecked_grad(given.y, given.y, given.x, &got.tensor))       \
  X(visit_saved, graph, sw_visit_saved(given.y, ignore_saved, NULL))                        \
  X(recompute, graph, recompute_once())                                                     \
  X(trace_begin, graph, begin_and_cancel())                                                 \
  X(trace, program, record(&got.program))                                                   \
  X(run, program, run_program(given.program, given.x, &got.tensor))                         \
  X(run_fused, fused, run_program(given.program, given.x, &got.tensor))                     \
  X(describe, program, sw_program_describe(given.program, &got.bytes))                      \
  X(save, program, save_program(given.program, &got.bytes))                                 \
  X(load, program, sw_program_load(given.file.data, given.file.size, &got.program))         \
  X(run_loaded, loaded, run_program(given.program, given.x, &got.tensor))                   \
  X(describe_loaded, loaded, sw_program_describe(given.program, &got.bytes))                \
  X(write_npy, npy, sw_npy_write(given.x, &got.bytes))                                      \
  X(read_npy, npy, sw_npy_read(given.file.data, given.file.size, SW_NPY_NO_DTYPE, &got.tensor))

#define DEFINE_TEST(NAME, PREPARE, CALL)                                       \
  static sw_status attempt_##NAME(void) { return CALL; }                       \
  static void in_##NAME(void) {                                                \
    CHECK(fail_each_allocation(#NAME, prepare_##PREPARE, attempt_##NAME) > 0); \
  }
ENTRY_POINTS(DEFINE_TEST)

static void in_defining_a_custom_op(void) {
  const sw_op *op = NULL;
  sw_heap_fail_nth(1);
  FAILS(OUT_OF_MEMORY,
        sw_define_custom_op("times", (sw_custom_op_definition){.forward = times_forward}, &op));
  CHECK(!op);
}

int main(void) {
  times = define_times();
  RUN_CLEAN(in_defining_a_custom_op);
  RUN(in_every_op_and_its_gradient);
#define RUN_TEST(NAME, PREPARE, CALL) RUN(in_##NAME);
  ENTRY_POINTS(RUN_TEST)
  return 0;
}
