// Saved programs: any bytes are loaded or refused, and what loads can be listed, saved and run.
#include "doubling.h"
#include "fuzz.h"
#include "trace/format.h"
#include "trace/program.h"

enum { MOST_INPUTS = 4, FREE_SIZE = 3 };

static sw_status load_with_repaired_checksum(const uint8_t *data, size_t size, sw_program **out) {
  uint8_t *file = memcpy(malloc(size + 1), data, size);
  if (size >= SW_WORD_SIZE) {
    uint64_t checksum = sw_crc32(file, size - SW_WORD_SIZE);
    for (int i = 0; i < SW_WORD_SIZE; i++) {
      file[size - SW_WORD_SIZE + i] = (uint8_t)(checksum >> 8 * i);
    }
  }
  sw_status status = sw_program_load(file, size, out);
  free(file);
  return status;
}

static void check_listing(sw_program *program) {
  sw_bytes listing;
  if (sw_program_describe(program, &listing) != SW_OK) return;
  REQUIRE(strlen((const char *)listing.data) == listing.size);
  sw_release_bytes(listing);
}

static void check_round_trip(const sw_program *program) {
  sw_bytes file;
  sw_program *again;
  REQUIRE(sw_program_save(program, NULL, sw_program_note(program), &file) == SW_OK);
  REQUIRE(sw_program_load(file.data, file.size, &again) == SW_OK);
  REQUIRE(again->steps.count == program->steps.count);
  sw_program_release(again);
  sw_release_bytes(file);
}

static bool make_input(const sw_program *program, int index, sw_tensor **out) {
  sw_dtype dtype;
  sw_ints wanted = sw_program_input(program, index, &dtype);
  int64_t sizes[SW_MAX_RANK];
  for (int d = 0; d < wanted.count; d++) {
    sizes[d] = wanted.values[d] < 0 ? FREE_SIZE : wanted.values[d];
  }
  return sw_create("ones", (sw_ints){sizes, wanted.count}, dtype, SW_CPU, out) == SW_OK;
}

// A valid program may sum 2^60 repeats of one element. A dry run shows whether this one would.
static bool is_quick(sw_program *program, sw_tensor **inputs, int count) {
  sw_tensor *stand_ins[MOST_INPUTS];
  sw_tensor_list outputs = {0};
  sw_program *dry;
  REQUIRE(sw_trace_begin(inputs, count, false, stand_ins) == SW_OK);
  bool quick = sw_program_run(program, stand_ins, count, &outputs) != SW_ERR_NO_DATA;
  sw_release_list(outputs);
  REQUIRE(sw_trace_end(NULL, 0, &dry) == SW_OK);
  for (int i = 0; i < count; i++) quick &= is_small(inputs[i]);
  for (int i = 0; i < program->held.count; i++) quick &= is_small(sw_held_at(program, i));
  for (int s = 0; s < dry->steps.count; s++) {
    quick &= sw_layout_numel(&sw_step_at(dry, s)->outcome.layout) <= MEMORY_LIMIT / 64;
  }
  sw_program_release(dry);
  return quick;
}

static void run_and_read(sw_program *program, sw_tensor **inputs, int count) {
  sw_tensor_list outputs;
  if (sw_program_run(program, inputs, count, &outputs) != SW_OK) return;
  for (int i = 0; i < outputs.count; i++) (void)sw_unary("clone", outputs.items[i], NULL);
  sw_release_list(outputs);
}

static void check_runs(sw_program *program) {
  int count = sw_program_input_count(program);
  sw_tensor *inputs[MOST_INPUTS] = {0};
  bool ready = count <= MOST_INPUTS;
  for (int i = 0; ready && i < count; i++) ready = make_input(program, i, &inputs[i]);
  // The second run takes the path that skips inference.
  for (int run = 0; ready && run < 2 && is_quick(program, inputs, count); run++) {
    run_and_read(program, inputs, count);
  }
  for (int i = 0; i < MOST_INPUTS; i++) sw_release(inputs[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const sw_op *doubling;
  if (!doubling) REQUIRE(define_doubling(&doubling) == SW_OK);
  int64_t blocks = sw_heap_live_blocks();
  sw_set_memory_limit(MEMORY_LIMIT);
  sw_program *program = NULL;
  sw_status status = load_with_repaired_checksum(data, size, &program);
  if (status == SW_OK) {
    check_round_trip(program);
    check_listing(program);
    check_runs(program);
    sw_program_release(program);
  } else {
    REQUIRE(!program && (status == SW_ERR_FORMAT || status == SW_ERR_ARGUMENT));
  }
  REQUIRE(sw_heap_live_blocks() == blocks);
  return 0;
}
