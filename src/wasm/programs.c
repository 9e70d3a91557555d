// Exports for tracing and programs.
#include "trace/record.h"
#include "trace/signature.h"
#include "wasm/boundary.h"

uintptr_t SW_EXPORT(placeholder)(sw_dtype dtype, sw_device device, int rank) {
  int64_t ints[SW_MAX_INTS];
  sw_tensor *tensor = NULL;
  sw_status status =
      sw_placeholder(sw_take_ints(sw_scratch.ints, rank, ints), dtype, device, &tensor);
  return sw_answer(status, tensor);
}

// It hands over a stand-in for each input, and uses the list as room for them.
uintptr_t SW_EXPORT(trace_begin)(sw_tensor **inputs, int count, bool functional) {
  sw_status status = sw_trace_begin(inputs, count, functional, inputs);
  for (int i = 0; status == SW_OK && i < count; i++) host_emit_tensor(sw_retain(inputs[i]));
  return sw_answer(status, NULL);
}

uintptr_t SW_EXPORT(trace_end)(sw_tensor *const *outputs, int count) {
  sw_program *program = NULL;
  sw_status status = sw_trace_end(outputs, count, &program);
  return sw_answer(status, program);
}

void SW_EXPORT(trace_cancel)(void) { sw_trace_cancel(); }

uintptr_t SW_EXPORT(stand_in)(sw_tensor *tensor) {
  sw_status status = sw_blame("trace", sw_trace_stand_in(tensor, &tensor));
  return sw_answer(status, tensor);
}

uintptr_t SW_EXPORT(trace_keep)(sw_tensor *tensor) {
  return sw_answer(sw_blame("keep", sw_trace_keep(tensor)), NULL);
}

bool SW_EXPORT(program_minds_aliasing)(const sw_program *program) {
  return sw_program_minds_aliasing(program);
}

uintptr_t SW_EXPORT(program_finds_aliases)(const sw_program *program, sw_tensor *const *inputs) {
  bool yes;
  return sw_yes_or_no(sw_program_finds_aliases(program, inputs, &yes), &yes);
}

void SW_EXPORT(program_release)(sw_program *program) { sw_program_release(program); }

// NULL past the last one.
sw_tensor *SW_EXPORT(program_captured)(const sw_program *program, int index) {
  return sw_program_captured(program, index);
}

int SW_EXPORT(program_output_count)(const sw_program *program) { return program->outputs.count; }

void SW_EXPORT(describe_inputs)(const sw_program *program) {
  for (int i = 0; i < sw_program_input_count(program); i++) {
    sw_dtype dtype;
    sw_ints shape = sw_program_input(program, i, &dtype);
    SW_EMIT("{\"shape\":{},\"dtype\":\"{}\"}", shape, sw_dtype_name(dtype));
  }
}

bool SW_EXPORT(program_matches)(const sw_program *program, sw_tensor *const *inputs, int count) {
  return sw_program_matches(program, inputs, count);
}

bool SW_EXPORT(program_same_steps)(const sw_program *a, const sw_program *b) {
  return sw_program_same_steps(a, b);
}

bool SW_EXPORT(program_agrees)(const sw_program *general, const sw_program *special,
                               const int *firsts) {
  return sw_program_agrees(general, special, firsts);
}

bool SW_EXPORT(program_read_sizes)(const sw_program *program) {
  return program->asked & (SW_ASKED_SIZE | SW_ASKED_LAYOUT);
}

uintptr_t SW_EXPORT(program_free_dim)(sw_program *program, int input, int dim) {
  return sw_answer(sw_program_free_dim(program, input, dim), NULL);
}

// Hands over the outputs. Answers whether one of them may be an input, or come twice.
uintptr_t SW_EXPORT(program_run)(sw_program *program, sw_tensor *const *inputs, int count) {
  sw_tensor_list outputs;
  sw_status status = sw_program_run(program, inputs, count, &outputs);
  if (status != SW_OK) return sw_failure(status);
  bool shared = false;
  for (int i = 0; i < outputs.count; i++) shared |= outputs.items[i]->references > 1;
  sw_answer_list(status, &outputs);
  return sw_yes_or_no(status, &shared);
}

// Gives the address of the bytes, and their size in the scratch integers.
static uintptr_t give_bytes(sw_status status, const sw_bytes *bytes) {
  sw_scratch.ints[0] = (double)bytes->size;
  return sw_answer(status, bytes->data);
}

uintptr_t SW_EXPORT(program_describe)(sw_program *program) {
  sw_bytes text = {0};
  return give_bytes(sw_program_describe(program, &text), &text);
}

uintptr_t SW_EXPORT(program_save)(const sw_program *program, sw_tensor *const *captured,
                                  uint8_t *note, size_t note_size) {
  sw_bytes file = {0};
  return give_bytes(sw_program_save(program, captured, (sw_bytes){note, note_size}, &file), &file);
}

uintptr_t SW_EXPORT(program_note)(const sw_program *program) {
  sw_bytes note = sw_program_note(program);
  return give_bytes(SW_OK, &note);
}

uintptr_t SW_EXPORT(program_load)(const uint8_t *data, size_t size) {
  sw_program *program = NULL;
  sw_status status = sw_program_load(data, size, &program);
  return sw_answer(status, program);
}
