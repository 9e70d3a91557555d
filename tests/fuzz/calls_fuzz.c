// Sequences of calls of any op, on any dtype, layout and device, each held to a naive model. A call
// is made directly, through a trace or inside recompute(), and may have an allocation fail.
#include "model/verify.h"
#include "ops/table.h"

enum { MOST_STEPS = 40 };

// Blocks of the exact size, so that ASan sees a stray access by one byte.
static void *allocate(void *context, size_t nbytes) {
  (void)context;
  return malloc(nbytes);
}

static void release(void *context, void *pointer, size_t nbytes) {
  (void)context, (void)nbytes;
  free(pointer);
}

static const char *choose_name(chooser *c) {
  static int count = 1;
  while (sw_op_name(count)) count++;
  return sw_op_name((choose_below(c, 256) + 256 * choose_below(c, 8)) % count);
}

// An op may take as long as its operands have indices, and a view can have 2^63. Ops that make a
// result of that size are refused at once.
static bool is_quick(const chosen_call *call) {
  sw_family family = call->op->family;
  if (family == SW_FAMILY_VIEW || family == SW_FAMILY_CREATE) return true;
  bool needs_room = (family == SW_FAMILY_ELEMENTWISE && !call->in_place) ||
                    (family == SW_FAMILY_COPY && !strstr(call->name, "Select"));
  bool meta = call->count > 0 && call->operands[0].tensor &&
              sw_device_of(call->operands[0].tensor) == SW_META;
  bool small = true;
  for (int i = 0; i < call->count; i++) {
    small &= !call->operands[i].tensor || is_small(call->operands[i].tensor);
  }
  return small || needs_room || meta || family == SW_FAMILY_STATE;
}

// Lists the operands that are tensors, and returns how many.
static int tensors_of(const chosen_call *call, sw_tensor **tensors) {
  int count = 0;
  for (int i = 0; i < call->count; i++) {
    if (call->operands[i].tensor) tensors[count++] = call->operands[i].tensor;
  }
  return count;
}

static sw_status apply_on(chosen_call call, sw_tensor *const *tensors, sw_tensor **out) {
  for (int i = 0; i < call.count; i++) {
    if (call.operands[i].tensor) call.operands[i].tensor = *tensors++;
  }
  return apply_call(&call, out);
}

static sw_status record(const chosen_call *call, sw_program **out) {
  sw_tensor *inputs[SW_MAX_FIXED_OPERANDS];
  sw_tensor *stand_ins[SW_MAX_FIXED_OPERANDS];
  sw_tensor *result = NULL;
  sw_status status = sw_trace_begin(inputs, tensors_of(call, inputs), false, stand_ins);
  if (status != SW_OK) return status;
  status = apply_on(*call, stand_ins, &result);
  if (status != SW_OK) sw_trace_cancel();
  if (status == SW_OK) status = sw_trace_end(&result, result != NULL, out);
  sw_release(result);
  return status;
}

static sw_status save_and_load(sw_program **program) {
  sw_bytes bytes = {0};
  sw_status status = sw_program_save(*program, NULL, bytes, &bytes);
  sw_program_release(*program);
  *program = NULL;
  if (status == SW_OK) status = sw_program_load(bytes.data, bytes.size, program);
  REQUIRE(status == SW_OK || status == SW_ERR_OUT_OF_MEMORY);
  sw_release_bytes(bytes);
  return status;
}

static sw_status apply_traced(const chosen_call *call, bool through_file, sw_tensor **out) {
  sw_program *program = NULL;
  sw_tensor *inputs[SW_MAX_FIXED_OPERANDS];
  sw_tensor_list outputs = {0};
  sw_bytes listing = {0};
  sw_status status = record(call, &program);
  if (status == SW_OK && through_file) status = save_and_load(&program);
  if (status == SW_OK) status = sw_program_describe(program, &listing);
  if (status == SW_OK) status = sw_program_run(program, inputs, tensors_of(call, inputs), &outputs);
  if (outputs.count > 0) *out = sw_retain(outputs.items[0]);
  sw_release_list(outputs);
  sw_release_bytes(listing);
  sw_program_release(program);
  return status;
}

typedef struct {
  chosen_call call;  // whose tensors come as inputs
  sw_tensor **out;   // NULL after the first run
} recomputed_call;

static sw_status run_recomputed(void *context, sw_tensor *const *inputs, int count) {
  (void)count;
  recomputed_call *recomputed = context;
  sw_tensor **out = recomputed->out;
  recomputed->out = NULL;
  return apply_on(recomputed->call, inputs, out);
}

static sw_status apply_recomputed(const chosen_call *call, sw_tensor **out) {
  sw_tensor *inputs[SW_MAX_FIXED_OPERANDS];
  recomputed_call *context = malloc(sizeof *context);
  REQUIRE(context);
  *context = (recomputed_call){*call, out};
  return sw_recompute((sw_closure){run_recomputed, free, context}, inputs,
                      tensors_of(call, inputs));
}

static void perhaps_fail_an_allocation(chooser *c) {
  if (choose_below(c, 8) == 7) sw_heap_fail_nth(1 + choose_below(c, 40));
}

static void step_op(chooser *c) {
  chosen_call call;
  choose_call(c, choose_name(c), &call);
  if (is_quick(&call)) {
    world before;
    capture_world(c, &call, &before);
    sw_tensor *result = NULL;
    int way = choose_below(c, 12);
    perhaps_fail_an_allocation(c);
    sw_status status = way < 9    ? apply_call(&call, &result)
                       : way == 9 ? apply_recomputed(&call, &result)
                                  : apply_traced(&call, way == 11, &result);
    sw_heap_fail_nth(0);
    if (status == SW_OK) {
      verify_call(&call, &before, result);
    } else {
      REQUIRE(!result);
      verify_unchanged(&before);
    }
    release_world(&before);
    if (result) add_to_pool(c, result);
  }
  release_call(&call);
}

// gradients_fuzz.c checks the values. Here it is dtypes, layouts and failures.
static void step_backward(chooser *c, sw_tensor *root) {
  if (!is_small(root) && sw_device_of(root) != SW_META) return;
  sw_tensor *gradient = choose_tensor(c, sw_shape(root), sw_dtype_of(root));
  world before;
  capture_world(c, &(chosen_call){0}, &before);
  perhaps_fail_an_allocation(c);
  sw_status status = sw_backward(root, gradient, choose_below(c, 2));
  sw_heap_fail_nth(0);
  if (status != SW_OK) verify_unchanged(&before);
  release_world(&before);
  sw_release(gradient);
}

static void step_grad(chooser *c, sw_tensor *tensor) {
  sw_tensor *other = c->pool[choose_below(c, POOL_SIZE)];
  sw_tensor *grad = NULL;
  int kind = choose_below(c, 4);
  if (kind == 0 && is_small(other)) (void)sw_set_grad(tensor, other);
  if (kind == 1 && is_small(other)) (void)sw_unchecked_grad(other, other, tensor, &grad);
  if (kind > 1) REQUIRE(sw_grad(tensor, &grad) == SW_OK);
  if (!grad) return;
  REQUIRE(sw_dtype_of(grad) == sw_dtype_of(tensor));
  REQUIRE(sw_same_ints(sw_shape(grad), sw_shape(tensor)));
  add_to_pool(c, grad);
}

static void step(chooser *c) {
  sw_tensor *tensor = c->pool[choose_below(c, POOL_SIZE)];
  switch (choose_below(c, 16)) {
    case 10:
    case 11: (void)sw_set_requires_grad(tensor, true); break;
    case 12:
    case 13: step_backward(c, tensor); break;
    case 14: step_grad(c, tensor); break;
    case 15:
      sw_no_grad_begin();
      step_op(c);
      sw_no_grad_end();
      break;
    default: step_op(c);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  // Only the first of these takes effect.
  (void)sw_register_storage_factory(SW_CUSTOM, (sw_storage_factory){allocate, release, NULL});
  REQUIRE(sw_manual_seed(0) == SW_OK);
  chooser c = {.next = data, .end = data + size};
  choose_pool(&c);
  for (int i = 0; i < MOST_STEPS && c.next < c.end; i++) step(&c);
  release_pool(&c);
  REQUIRE(sw_heap_live_blocks() == 0 && sw_memory().bytes == 0);
  return 0;
}
