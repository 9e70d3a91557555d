// Running a program. Every step is inferred and run on the real tensors, alone or fused with its
// neighbours, so overlap, versions and gradients come out as in the plain calls, however the inputs
// alias.
#include "trace/replay.h"

#include "apply/apply.h"
#include "apply/observer.h"
#include "base/error.h"
#include "trace/fusion.h"
#include "trace/listing.h"
#include "trace/record.h"
#include "trace/signature.h"

static sw_status wrong_input(sw_status status, int index, const sw_port *port,
                             const sw_array *given) {
  char wanted[SW_SPEC_CAPACITY] = "";
  sw_write_spec(&(sw_text){wanted, sizeof wanted, 0}, &port->place);
  return SW_FAIL(status, "input {} must be {}, but is {} {}; {}", index + 1, wanted,
                 sw_dtype_name(given->dtype), sw_shape_of(&given->layout),
                 status == SW_ERR_DTYPE ? "convert it with to()"
                                        : "reshape it, or save the program for that shape");
}

static sw_status check_input(const sw_program *program, int index, const sw_array *given) {
  const sw_port *port = sw_port_at(program, index);
  const sw_layout *wanted = &port->place.layout;
  const sw_layout *layout = &given->layout;
  bool fits = layout->ndim == wanted->ndim;
  for (int d = 0; fits && d < wanted->ndim; d++) {
    fits = wanted->shape[d] < 0 || wanted->shape[d] == layout->shape[d];
  }
  if (!fits) return wrong_input(SW_ERR_SHAPE, index, port, given);
  if (given->dtype != port->place.dtype) return wrong_input(SW_ERR_DTYPE, index, port, given);
  bool any_offset = !(program->asked & SW_ASKED_OFFSET);
  if (port->pin == SW_PIN_ROW_MAJOR &&
      !(sw_layout_is_contiguous(layout) && (any_offset || layout->offset == 0))) {
    return SW_FAIL(
        SW_ERR_NOT_CONTIGUOUS,
        "the recording depends on strides, so input {} must be row-major at offset 0, but "
        "has strides {} at offset {}; pass contiguous().clone()",
        index + 1, sw_strides_of(layout), layout->offset);
  }
  if (port->pin == SW_PIN_EXACT && !(sw_same_ints(sw_strides_of(layout), sw_strides_of(wanted)) &&
                                     (any_offset || layout->offset == wanted->offset))) {
    return SW_FAIL(
        SW_ERR_ARGUMENT,
        "the recording depends on strides, so input {} must have strides {} at offset {}, "
        "but has {} at offset {}; save a program for that layout",
        index + 1, sw_strides_of(wanted), wanted->offset, sw_strides_of(layout), layout->offset);
  }
  return SW_OK;
}

typedef struct {
  sw_program *program;
  sw_tensor **values;
  sw_operand *operands;
  enum {
    WATCHED,   // each step is a plain call, for whoever watches those
    UNSTABLE,  // outcomes are inferred, and not kept
    LEARNING,  // they are inferred and kept
    KNOWN,
  } inference;
  sw_fusion fusion;
} replay;

// Inference depends on layouts alone, so a run on the same ones as the last can skip it.
static void choose_inference(replay *r) {
  sw_program *program = r->program;
  if (sw_recorder || sw_observing) return;
  r->inference = UNSTABLE;
  if (program->flags & SW_OP_UNSTABLE) return;
  bool same = program->outcomes_known;
  for (int i = 0; i < program->ports.count; i++) {
    sw_port *port = sw_port_at(program, i);
    const sw_array *given = &r->values[i]->array;
    if (same && port->known_device == given->storage->stands_for &&
        sw_layout_equal(&port->known, &given->layout)) {
      continue;
    }
    same = false;
    sw_layout_assign(&port->known, &given->layout);
    port->known_device = given->storage->stands_for;
    // A listing shows the steps' latest outcomes, and this offset goes with them.
    if (!program->loaded && !port->captured && port->pin == SW_PIN_NONE) {
      port->place.layout.offset = given->layout.offset;
    }
  }
  program->outcomes_known = same;
  r->inference = same ? KNOWN : LEARNING;
}

static sw_status gather_values(replay *r, sw_tensor *const *inputs) {
  const sw_program *program = r->program;
  for (int i = 0; i < program->ports.count; i++) {
    const sw_port *port = sw_port_at(program, i);
    sw_tensor *input;
    SW_TRY(sw_trace_stand_in(inputs[i], &input));
    SW_TRY(sw_blame("program", check_input(program, i, &input->array)));
    if (port->copied) {
      sw_ints whole_storage = SW_INTS((program->flags & SW_OP_ADDRESSES) != 0);
      SW_TRY(sw_apply("isolate", &SW_TENSOR(input), 1, whole_storage, &r->values[i]));
    } else {
      r->values[i] = sw_retain(inputs[i]);
    }
  }
  for (int i = 0; i < program->held.count; i++) {
    r->values[program->ports.count + i] = sw_retain(sw_held_at(program, i));
  }
  sw_trace_note(program->asked);
  return SW_OK;
}

// The later steps were recorded from what the op's meta function promised.
static sw_status check_promise(const sw_step *step, const sw_array *result) {
  const sw_outcome *promised = &step->outcome;
  bool same_shape = sw_same_ints(sw_shape_of(&promised->layout), sw_shape_of(&result->layout));
  if (same_shape && promised->dtype == result->dtype) return SW_OK;
  return SW_FAIL(same_shape ? SW_ERR_DTYPE : SW_ERR_SHAPE,
                 "forward gave {} {}, but meta promised {} {}; make the two agree",
                 sw_dtype_name(result->dtype), sw_shape_of(&result->layout),
                 sw_dtype_name(promised->dtype), sw_shape_of(&promised->layout));
}

static sw_status keep_results(replay *r, const sw_step *step, sw_tensor *const *results) {
  int count = sw_result_count(step->call.op);
  if (step->result == SW_NO_VALUE) {
    for (int i = 0; i < count; i++) sw_release(results[i]);
    return SW_OK;
  }
  if (!results[0]) {
    return SW_FAIL(r->program->loaded ? SW_ERR_FORMAT : SW_ERR_AUTOGRAD,
                   "the program needs a tensor from this step, but it gave none");
  }
  for (int i = 0; i < count; i++) r->values[step->result + i] = results[i];
  if (step->call.op->family != SW_FAMILY_CUSTOM || r->program->loaded) return SW_OK;
  return check_promise(step, &results[0]->array);
}

// Small elementwise steps, which are not fused, can then run in one buffer with no allocation.
static bool reuse_operand(replay *r, int index, const sw_call *call, const sw_outcome *outcome,
                          sw_tensor **result) {
  const sw_step *step = sw_step_at(r->program, index);
  int source = call->count > 0 ? step->sources[0] : SW_NO_VALUE;
  if (source == SW_NO_VALUE || r->program->last_use[source] != index ||
      !sw_execute_over_operand(call, outcome)) {
    return false;
  }
  *result = r->values[source];
  r->values[source] = NULL;
  return true;
}

static sw_status execute_step(replay *r, int index, const sw_call *call, sw_tensor **results) {
  if (r->inference == WATCHED) return sw_apply_call(call, results);
  sw_outcome inferred;
  sw_outcome *outcome =
      r->inference == UNSTABLE ? &inferred : &sw_step_at(r->program, index)->outcome;
  if (r->inference != KNOWN) SW_TRY(sw_infer(call, outcome));
  if (sw_fusion_concerns(&r->fusion, call, outcome)) {
    bool deferred;
    SW_TRY(sw_fusion_offer(&r->fusion, index, call, outcome, results, &deferred));
    if (deferred) return SW_OK;
  }
  return reuse_operand(r, index, call, outcome, results) ? SW_OK
                                                         : sw_execute(call, outcome, results);
}

static sw_status run_step(replay *r, sw_step *step, int index) {
  sw_call call = step->call;
  call.operands = r->operands;
  for (int i = 0; i < call.count; i++) {
    if (step->sources[i] == SW_NO_VALUE) {
      r->operands[i] = step->call.operands[i];
    } else {
      r->operands[i].tensor = r->values[step->sources[i]];
    }
  }
  sw_tensor *results[SW_MAX_RESULTS];
  step->fused_until = 0;
  sw_no_grad_depth += step->no_grad;
  sw_status status = execute_step(r, index, &call, results);
  sw_no_grad_depth -= step->no_grad;
  return sw_blame(sw_call_name(&call), status == SW_OK ? keep_results(r, step, results) : status);
}

static void drop_if_done(replay *r, int value, int step) {
  if (value == SW_NO_VALUE || r->program->last_use[value] != step) return;
  sw_release(r->values[value]);
  r->values[value] = NULL;
}

static sw_status run_steps(replay *r) {
  sw_status status = SW_OK;
  int s = 0;
  for (; s < r->program->steps.count && status == SW_OK; s++) {
    sw_step *step = sw_step_at(r->program, s);
    status = run_step(r, step, s);
    for (int i = 0; i < step->call.count; i++) drop_if_done(r, step->sources[i], s);
    for (int i = 0; i < sw_step_result_count(step); i++) drop_if_done(r, step->result + i, s);
  }
  // The writes before a step that fails are still made.
  SW_TRY(sw_fusion_flush(&r->fusion, s));
  if (status == SW_OK && r->inference == LEARNING) r->program->outcomes_known = true;
  return status;
}

// A tensor that the program holds goes out as a new handle, so that no caller can rebind it.
static sw_status gather_outputs(const replay *r, sw_tensor **outputs) {
  for (int i = 0; i < r->program->outputs.count; i++) {
    sw_tensor *value = r->values[*sw_output_at(r->program, i)];
    if (value->held) {
      SW_TRY(sw_apply("alias", &SW_TENSOR(value), 1, SW_NO_INTS, &outputs[i]));
    } else {
      outputs[i] = sw_retain(value);
    }
  }
  return SW_OK;
}

static sw_status run(sw_program *program, sw_tensor *const *inputs, sw_tensor_list *outputs) {
  int value_count = sw_first_result(program) + program->result_count;
  uint64_t operands_size = (uint64_t)program->most_operands * sizeof(sw_operand);
  char *space = sw_heap_alloc_zeroed(operands_size + (uint64_t)value_count * sizeof(sw_tensor *));
  sw_tensor_list results = {NULL, program->outputs.count};
  if (space) results.items = sw_heap_alloc_zeroed((uint64_t)results.count * sizeof(sw_tensor *));
  if (!results.items) {
    sw_heap_free(space);
    return sw_blame("program", SW_ERR_OUT_OF_MEMORY);
  }
  replay r = {program, (sw_tensor **)(space + operands_size), (sw_operand *)space, WATCHED, {0}};
  r.fusion = (sw_fusion){program, r.values, NULL};
  program->references++;  // a custom op may release it
  sw_status status = gather_values(&r, inputs);
  if (status == SW_OK) {
    choose_inference(&r);
    status = run_steps(&r);
  }
  if (status == SW_OK) status = gather_outputs(&r, results.items);
  for (int value = 0; value < value_count; value++) sw_release(r.values[value]);
  sw_heap_free(space);
  sw_program_release(program);
  if (status == SW_OK) {
    *outputs = results;
  } else {
    sw_release_list(results);
  }
  return status;
}

sw_status sw_program_specialise(sw_program *program, sw_tensor *const *inputs, sw_program **out) {
  int count = program->input_count;
  sw_tensor **stand_ins = sw_heap_alloc((uint64_t)count * sizeof(sw_tensor *));
  if (!stand_ins) return sw_blame("program", SW_ERR_OUT_OF_MEMORY);
  sw_status status = sw_trace_begin(inputs, count, program->functional, stand_ins);
  if (status == SW_OK) {
    sw_tensor_list outputs;
    status = run(program, stand_ins, &outputs);
    if (status == SW_OK) {
      status = sw_trace_end(outputs.items, outputs.count, out);
      sw_release_list(outputs);
    } else {
      sw_trace_cancel();
    }
  }
  sw_heap_free(stand_ins);
  return status;
}

// Which inputs get written depends on their strides, since contiguous() and its kin may alias one.
// So a loaded functional program is recorded again for the layouts that it meets.
static sw_status run_specialised(sw_program *program, sw_tensor *const *inputs,
                                 sw_tensor_list *outputs) {
  if (!program->specialised ||
      !sw_program_matches(program->specialised, inputs, program->input_count)) {
    sw_program *specialised;
    SW_TRY(sw_program_specialise(program, inputs, &specialised));
    sw_program_release(program->specialised);
    program->specialised = specialised;
  }
  return run(program->specialised, inputs, outputs);
}

sw_status sw_program_run(sw_program *program, sw_tensor *const *inputs, int count,
                         sw_tensor_list *outputs) {
  if (count != program->ports.count) {
    return sw_blame("program", SW_FAIL(SW_ERR_ARGUMENT, "got {} tensors, but takes {}", count,
                                       program->ports.count));
  }
  SW_TRY(sw_blame("program", sw_check_saved_answers(program, inputs)));
  if (!program->loaded || !program->functional) return run(program, inputs, outputs);
  program->references++;  // a custom op may release it
  sw_status status = run_specialised(program, inputs, outputs);
  sw_program_release(program);
  return status;
}
