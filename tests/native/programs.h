// Shorthands for programs with one input and one output.
#ifndef SW_TESTS_PROGRAMS_H
#define SW_TESTS_PROGRAMS_H

#include "tensors.h"

// Returns the stand-in for `input`.
static inline sw_tensor *begin_trace(sw_tensor *input, bool functional) {
  sw_tensor *stand_in;
  OK(sw_trace_begin(&input, 1, functional, &stand_in));
  return stand_in;
}

static inline sw_program *end_trace(sw_tensor *output) {
  sw_program *program;
  OK(sw_trace_end(&output, 1, &program));
  return program;
}

enum { MOST_CAPTURED = 3 };

// Lists `input` and then the tensors that the program captured. Returns how many there are.
static inline int list_ports(const sw_program *program, sw_tensor *input, sw_tensor **ports) {
  int captured = sw_program_captured_count(program);
  CHECK(captured <= MOST_CAPTURED);
  ports[0] = input;
  for (int i = 0; i < captured; i++) ports[1 + i] = sw_program_captured(program, i);
  return 1 + captured;
}

static inline sw_status run_program(sw_program *program, sw_tensor *input, sw_tensor **out) {
  sw_tensor *ports[1 + MOST_CAPTURED];
  sw_tensor_list outputs = {NULL, 0};
  sw_status status = sw_program_run(program, ports, list_ports(program, input, ports), &outputs);
  CHECK(outputs.count == (status == SW_OK) && (outputs.items != NULL) == (status == SW_OK));
  if (status == SW_OK) *out = sw_retain(outputs.items[0]);
  sw_release_list(outputs);
  return status;
}

static inline sw_status save_program(const sw_program *program, sw_bytes *out) {
  sw_tensor *ports[1 + MOST_CAPTURED];
  list_ports(program, NULL, ports);
  return sw_program_save(program, ports + 1, (sw_bytes){(uint8_t *)"note", 4}, out);
}

// Releases `program`, and returns what comes of saving and loading it.
static inline sw_program *reloaded(sw_program *program) {
  sw_bytes file;
  OK(save_program(program, &file));
  sw_program_release(program);
  OK(sw_program_load(file.data, file.size, &program));
  sw_release_bytes(file);
  return program;
}

static inline bool listing_says(sw_program *program, const char *words) {
  sw_bytes listing;
  OK(sw_program_describe(program, &listing));
  CHECK(strlen((const char *)listing.data) == listing.size);
  bool found = strstr((const char *)listing.data, words);
  sw_release_bytes(listing);
  return found;
}

#endif
