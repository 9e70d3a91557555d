// A traced sequence of calls gives the values, aliasing and versions of the plain calls: on its
// first replay, on its second, which skips inference and reuses storages, and from a file.
#include <math.h>

#include "model/model.h"

// None is refused for its values, so the recording takes the same steps as the plain calls.
static const char *const names[] = {
    "slice",       "select",    "T",      "view",          "expand", "flip",    "diagonal",
    "unfold",      "asStrided", "detach", "viewAsComplex", "real",   "reshape", "contiguous",
    "clone",       "cat",       "repeat", "where",         "copy_",  "set",     "fill_",
    "maskedFill_", "add_",      "mul_",   "relu_",         "add",    "sub",     "mul",
    "div",         "pow",       "neg",    "abs",           "tanh",   "maximum", "clamp",
    "lt",          "sum",       "amax",   "softmax",       "matmul", "square_", "gelu",
    "silu_",       "atan2",     "roll",   "triu_",         "pad",    "argsort", "var",
    "logsumexp",   "cumprod",   "linear"};

// The inputs, then the outputs.
typedef struct {
  sw_tensor *tensors[2 * POOL_SIZE];
} outcome;

static chooser begin(const uint8_t *data, size_t size, outcome *out) {
  chooser c = {.next = data, .end = data + size, .tame = true};
  choose_pool(&c);
  *out = (outcome){{0}};
  memcpy(out->tensors, c.pool, sizeof c.pool);
  return c;
}

// The outputs that it leaves in the pool are the caller's to release.
static void run_on(chooser *c, sw_tensor *const *inputs) {
  for (int i = 0; i < POOL_SIZE; i++) c->pool[i] = sw_retain(inputs[i]);
  run_sequence(c, names, sizeof names / sizeof *names);
}

static void release_outcome(outcome *o) {
  for (int i = 0; i < 2 * POOL_SIZE; i++) sw_release(o->tensors[i]);
}

static sw_program *record(const uint8_t *data, size_t size) {
  outcome inputs;
  chooser c = begin(data, size, &inputs);
  sw_tensor *stand_ins[POOL_SIZE];
  sw_program *program;
  REQUIRE(sw_trace_begin(inputs.tensors, POOL_SIZE, false, stand_ins) == SW_OK);
  run_on(&c, stand_ins);
  REQUIRE(sw_trace_end(c.pool, POOL_SIZE, &program) == SW_OK);
  release_pool(&c);
  release_outcome(&inputs);
  return program;
}

static bool same_number(double a, double b) { return a == b || (isnan(a) && isnan(b)); }

static void require_same_tensor(const sw_tensor *a, const sw_tensor *b) {
  REQUIRE(sw_dtype_of(a) == sw_dtype_of(b) && sw_same_ints(sw_shape(a), sw_shape(b)));
  REQUIRE(sw_version(a) == sw_version(b));
  for (int64_t i = 0; i < sw_numel(a); i++) {
    multi_index index = unravel(sw_layout_of(a), i);
    sw_ints indices = {index.at, sw_shape(a).count};
    sw_scalar x;
    sw_scalar y;
    REQUIRE(sw_get(a, indices, &x) == SW_OK && sw_get(b, indices, &y) == SW_OK);
    REQUIRE(same_number(sw_scalar_real(&x), sw_scalar_real(&y)) && same_number(x.im, y.im));
  }
}

static void require_same(const outcome *a, const outcome *b) {
  for (int i = 0; i < 2 * POOL_SIZE; i++) {
    require_same_tensor(a->tensors[i], b->tensors[i]);
    for (int j = 0; j < i; j++) {
      REQUIRE((sw_storage_id(a->tensors[i]) == sw_storage_id(a->tensors[j])) ==
              (sw_storage_id(b->tensors[i]) == sw_storage_id(b->tensors[j])));
    }
  }
}

static void check_replay(sw_program *program, const uint8_t *data, size_t size,
                         const outcome *plain) {
  outcome replayed;
  begin(data, size, &replayed);
  sw_tensor_list outputs = {0};
  sw_status status = sw_program_run(program, replayed.tensors, POOL_SIZE, &outputs);
  // A result that the plain calls had no room for, and went on without, is a step all the same.
  REQUIRE(status == SW_OK || status == SW_ERR_OUT_OF_MEMORY);
  for (int i = 0; i < outputs.count; i++) {
    replayed.tensors[POOL_SIZE + i] = sw_retain(outputs.items[i]);
  }
  if (status == SW_OK) require_same(plain, &replayed);
  sw_release_list(outputs);
  release_outcome(&replayed);
}

static void check_saved(sw_program *program, const uint8_t *data, size_t size,
                        const outcome *plain) {
  sw_bytes file = {0};
  if (sw_program_save(program, NULL, file, &file) != SW_OK) {
    // A call that was refused as out of bounds has told the sequence of a storage's size.
    REQUIRE(strstr(sw_last_error(), "looks at the storage"));
    return;
  }
  sw_program *loaded;
  REQUIRE(sw_program_load(file.data, file.size, &loaded) == SW_OK);
  check_replay(loaded, data, size, plain);
  sw_program_release(loaded);
  sw_release_bytes(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  outcome plain;
  chooser c = begin(data, size, &plain);
  run_on(&c, plain.tensors);
  memcpy(plain.tensors + POOL_SIZE, c.pool, sizeof c.pool);

  sw_program *program = record(data, size);
  for (int run = 0; run < 2; run++) check_replay(program, data, size, &plain);
  check_saved(program, data, size, &plain);

  sw_program_release(program);
  release_outcome(&plain);
  REQUIRE(sw_heap_live_blocks() == 0);
  return 0;
}
