#include "trace/program.h"

#include <string.h>

#include "base/error.h"
#include "storage/scalar.h"

sw_program *sw_program_new(void) {
  sw_program *program = sw_heap_alloc_zeroed(sizeof *program);
  if (program) program->references = 1;
  return program;
}

// The recursion ends: a specialised program has none of its own.
void sw_program_release(sw_program *program) {
  if (!program || --program->references > 0) return;
  while (program->steps.count > 0) sw_program_drop_step(program);
  sw_release_list((sw_tensor_list){program->held.items, program->held.count});
  sw_heap_free(program->steps.items);
  sw_heap_free(program->ports.items);
  sw_heap_free(program->outputs.items);
  sw_heap_free(program->last_use);
  sw_program_release(program->specialised);
  sw_release_bytes(program->note);
  sw_heap_free(program);
}

sw_step *sw_program_add_step(sw_program *program, const sw_call *call) {
  uint64_t count = (uint64_t)call->count;
  size_t ints_size = (size_t)call->ints.count * sizeof(int64_t);
  sw_step *step =
      sw_heap_alloc_zeroed(sizeof *step + count * (sizeof(sw_operand) + sizeof(int)) + ints_size);
  sw_step **place = step ? sw_list_push(&program->steps, sizeof(sw_step *)) : NULL;
  if (!place) {
    sw_heap_free(step);
    return NULL;
  }
  sw_operand *operands = (sw_operand *)(step + 1);
  int64_t *ints = (int64_t *)(operands + count);
  if (ints_size > 0) memcpy(ints, call->ints.values, ints_size);
  step->call = (sw_call){
      call->op, operands, call->count, {ints, call->ints.count}, .in_place = call->in_place};
  step->sources = (int *)(ints + call->ints.count);
  step->result = SW_NO_VALUE;
  for (int i = 0; i < call->count; i++) {
    step->sources[i] = SW_NO_VALUE;
    if (!call->operands[i].tensor) operands[i].number = call->operands[i].number;
  }
  return *place = step;
}

void sw_program_drop_step(sw_program *program) {
  sw_heap_free(sw_step_at(program, --program->steps.count));
}

sw_status sw_program_hold(sw_program *program, sw_tensor *tensor) {
  sw_tensor **place = sw_list_push(&program->held, sizeof(sw_tensor *));
  if (!place) return SW_ERR_OUT_OF_MEMORY;
  *place = sw_retain(tensor);
  tensor->held = true;
  return SW_OK;
}

sw_status sw_program_add_output(sw_program *program, int value) {
  int *place = sw_list_push(&program->outputs, sizeof(int));
  if (!place) return SW_ERR_OUT_OF_MEMORY;
  *place = value;
  return SW_OK;
}

sw_status sw_program_finish(sw_program *program) {
  int values = sw_first_result(program) + program->result_count;
  int *last_use = program->last_use = sw_heap_alloc((uint64_t)values * sizeof(int));
  if (!last_use) return SW_ERR_OUT_OF_MEMORY;
  for (int s = 0; s < program->steps.count; s++) {
    const sw_step *step = sw_step_at(program, s);
    program->flags |= step->call.op->flags;
    if (step->call.count > program->most_operands) program->most_operands = step->call.count;
    for (int i = 0; i < sw_step_result_count(step); i++) last_use[step->result + i] = s;
    for (int i = 0; i < step->call.count; i++) {
      if (step->sources[i] != SW_NO_VALUE) last_use[step->sources[i]] = s;
    }
  }
  int end = program->steps.count;
  for (int value = 0; value < sw_first_result(program); value++) last_use[value] = end;
  for (int i = 0; i < program->outputs.count; i++) last_use[*sw_output_at(program, i)] = end;
  return SW_OK;
}

int sw_program_input_count(const sw_program *program) { return program->input_count; }

int sw_program_captured_count(const sw_program *program) {
  return program->ports.count - program->input_count;
}

sw_tensor *sw_program_captured(const sw_program *program, int index) {
  if (index < 0 || index >= sw_program_captured_count(program)) return NULL;
  return sw_port_at(program, program->input_count + index)->captured;
}

sw_ints sw_program_input(const sw_program *program, int index, sw_dtype *dtype) {
  if (index < 0 || index >= program->input_count) return SW_NO_INTS;
  const sw_array *place = &sw_port_at(program, index)->place;
  *dtype = place->dtype;
  return sw_shape_of(&place->layout);
}

sw_bytes sw_program_note(const sw_program *program) { return program->note; }

sw_status sw_program_free_dim(sw_program *program, int input, int dim) {
  if (input < 0 || input >= program->input_count || dim < 0 ||
      dim >= sw_port_at(program, input)->place.layout.ndim) {
    return sw_blame("save",
                    SW_FAIL(SW_ERR_ARGUMENT, "the program has no dim {} in input {}", dim, input));
  }
  sw_port *port = sw_port_at(program, input);
  if (port->pin == SW_PIN_EXACT) {
    return sw_blame(
        "save",
        SW_FAIL(SW_ERR_ARGUMENT,
                "the recording depends on the strides of input {}; record it on a row-major one",
                input));
  }
  port->place.layout.shape[dim] = -1;
  return SW_OK;
}

// `firsts` is as for sw_program_agrees(), or NULL.
static bool same_value(const sw_program *program, const int *firsts, int a, int b) {
  return (firsts && a >= 0 && a < program->input_count ? firsts[a] : a) == b;
}

static bool same_step(const sw_program *program, const int *firsts, const sw_step *a,
                      const sw_step *b) {
  bool same = a->call.op == b->call.op && a->call.in_place == b->call.in_place &&
              a->call.count == b->call.count && a->no_grad == b->no_grad &&
              sw_same_ints(a->call.ints, b->call.ints);
  for (int i = 0; same && i < a->call.count; i++) {
    same = same_value(program, firsts, a->sources[i], b->sources[i]) &&
           sw_scalar_same(&a->call.operands[i].number, &b->call.operands[i].number);
  }
  return same;
}

static bool same_constant(const sw_array *a, const sw_array *b) {
  if (a->dtype != b->dtype || !sw_layout_equal(&a->layout, &b->layout)) return false;
  const sw_storage *first = a->storage;
  const sw_storage *second = b->storage;
  return first == second || (first->nbytes == second->nbytes && first->data && second->data &&
                             memcmp(first->data, second->data, (size_t)first->nbytes) == 0);
}

static bool same_steps(const sw_program *a, const sw_program *b, const int *firsts) {
  bool same = a->input_count == b->input_count && a->ports.count == b->ports.count &&
              a->held.count == b->held.count && a->steps.count == b->steps.count &&
              a->outputs.count == b->outputs.count;
  for (int i = 0; same && i < a->ports.count; i++) {
    same = sw_port_at(a, i)->captured == sw_port_at(b, i)->captured;
  }
  for (int i = 0; same && i < a->held.count; i++) {
    same = same_constant(&sw_held_at(a, i)->array, &sw_held_at(b, i)->array);
  }
  for (int i = 0; same && i < a->steps.count; i++)
    same = same_step(a, firsts, sw_step_at(a, i), sw_step_at(b, i));
  for (int i = 0; same && i < a->outputs.count; i++)
    same = same_value(a, firsts, *sw_output_at(a, i), *sw_output_at(b, i));
  return same;
}

bool sw_program_same_steps(const sw_program *a, const sw_program *b) {
  return same_steps(a, b, NULL);
}

bool sw_program_agrees(const sw_program *general, const sw_program *special, const int *firsts) {
  return !(special->asked & ~general->asked) && same_steps(general, special, firsts);
}

void sw_release_bytes(sw_bytes bytes) { sw_heap_free(bytes.data); }
