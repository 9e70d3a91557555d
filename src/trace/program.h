// A program: a passive list of calls on numbered values.
//
// The values are the inputs, then the captured tensors, then those that the program holds, then
// the results of the steps in order. A value is a handle, so a step may rebind one.
#ifndef SW_TRACE_PROGRAM_H
#define SW_TRACE_PROGRAM_H

#include "apply/op.h"
#include "base/heap.h"

// What the recorded function asked of its tensors, and so may have branched on.
enum {
  SW_ASKED_SIZE = 1 << 0,
  SW_ASKED_LAYOUT = 1 << 1,  // strides, or what follows from them
  SW_ASKED_OFFSET = 1 << 2,  // with SW_ASKED_LAYOUT
  SW_ASKED_AUTOGRAD = 1 << 3,
  SW_ASKED_MAKER = 1 << 4,    // with SW_ASKED_AUTOGRAD: which op made a tensor, if any
  SW_ASKED_STORAGE = 1 << 5,  // the id or the size of one that came from outside
  SW_ASKED_VERSION = 1 << 6,  // of such a storage
};

// What a program demands of an input's strides and offset. Saved programs hold these values.
typedef enum { SW_PIN_NONE, SW_PIN_ROW_MAJOR, SW_PIN_EXACT } sw_pin;

// An input or a captured tensor, as it was when recorded. A size of -1 is free.
typedef struct {
  sw_array place;  // without the storage
  sw_device device;
  uint8_t autograd;  // see sw_autograd_state()
  uint64_t answers;  // see sw_answers_of()
  sw_pin pin;
  bool copied;          // a functional program writes to it
  sw_tensor *captured;  // borrowed
  sw_layout known;      // what it was when the steps' outcomes were found
  sw_device known_device;
} sw_port;

enum { SW_NO_VALUE = -1 };

typedef struct {
  sw_call call;  // its operands hold only the numbers
  int *sources;  // for each operand, a value or SW_NO_VALUE
  int result;    // a value or SW_NO_VALUE; any further results are the values after it
  bool no_grad;
  sw_outcome outcome;
  // The storage that the step made or saw, for the listing.
  int64_t storage_id, storage_bytes;
  // What the latest replay did, for the listing too. A fused step ran just before step
  // `fused_until`, which is 0 for any other.
  int fused_until;
  bool stayed_in_cache;  // so its result got no storage
} sw_step;

struct sw_program {
  int references;
  int input_count;
  sw_list ports;    // of sw_port
  sw_list held;     // of sw_tensor *
  sw_list steps;    // of sw_step *
  sw_list outputs;  // of int
  int result_count;
  int *last_use;  // for each value, the last step that needs it
  int most_operands;
  uint32_t flags;  // of all its ops
  unsigned asked;
  bool recorded_no_grad;
  bool minds_grad_mode;  // of a loaded program: it runs only in that mode
  bool functional;
  bool broken;  // an allocation failed while it was recorded
  bool loaded;
  bool outcomes_known;
  sw_program *specialised;  // of a loaded functional program, for its latest inputs
  sw_bytes note;
};

static inline sw_port *sw_port_at(const sw_program *program, int index) {
  return (sw_port *)program->ports.items + index;
}
static inline sw_tensor *sw_held_at(const sw_program *program, int index) {
  return ((sw_tensor **)program->held.items)[index];
}
static inline sw_step *sw_step_at(const sw_program *program, int index) {
  return ((sw_step **)program->steps.items)[index];
}
static inline int *sw_output_at(const sw_program *program, int index) {
  return (int *)program->outputs.items + index;
}
static inline int sw_step_result_count(const sw_step *step) {
  return step->result == SW_NO_VALUE ? 0 : sw_result_count(step->call.op);
}
static inline int sw_first_result(const sw_program *program) {
  return program->ports.count + program->held.count;
}

// These return NULL as sw_heap_alloc does.
sw_program *sw_program_new(void);
// The new step has its own copy of the call's integers and numbers, and no sources or result yet.
sw_step *sw_program_add_step(sw_program *program, const sw_call *call);
// Takes back the last step.
void sw_program_drop_step(sw_program *program);

sw_status sw_program_hold(sw_program *program, sw_tensor *tensor);
sw_status sw_program_add_output(sw_program *program, int value);
// Works out what a replay needs, once the program is whole.
sw_status sw_program_finish(sw_program *program);

// Whether `general` does what `special` does. That was recorded with the stand-in of input
// `firsts[i]` in the place of each input i.
bool sw_program_agrees(const sw_program *general, const sw_program *special, const int *firsts);

#endif
