#include "trace/record.h"

#include "apply/apply.h"
#include "base/error.h"
#include "base/lookup.h"
#include "ops/table.h"
#include "trace/signature.h"
#include "trace/stand_in.h"

// How many values there are of each kind is known only at the end. Until then, a value's number is
// its index within its kind, times KINDS, plus its kind.
enum { PORT, HELD, RESULT, KINDS };

typedef struct {
  sw_tensor *real, *stand_in;
  sw_storage *storage;  // the one that the stand-in began with
  int64_t version;      // of that, at the start
} pair;

typedef struct recording {
  struct recording *outer;
  sw_mode outer_mode;
  int64_t id;
  int64_t first_storage;
  sw_program *program;
  sw_device asked_device;   // that the last tensor to be asked for its device stands for
  sw_list pairs;            // the inputs, by position, then the tensors from outside
  sw_lookup outside_pairs;  // by the address of the real tensor
} recording;

static recording *current;

const void *sw_recording_variable(void) { return &current; }

void sw_trace_note(unsigned asked) {
  if (sw_recorder) current->program->asked |= asked;
}

void sw_trace_note_device(const sw_tensor *stand_in) {
  if (sw_recorder) current->asked_device = stand_in->array.storage->stands_for;
}

sw_status sw_trace_keep(sw_tensor *tensor) {
  if (!sw_recorder) return SW_OK;
  if (tensor->recording == current->id && tensor->value % KINDS == RESULT) {
    return SW_FAIL(
        SW_ERR_ARGUMENT,
        "the tensor was computed while trace() records, so it has no values to keep; make "
        "it before the traced call, or return it");
  }
  tensor->kept = true;
  return SW_OK;
}

static void name_value(sw_tensor *stand_in, int kind, int index) {
  stand_in->recording = current->id;
  stand_in->value = index * KINDS + kind;
}

// Takes over `stand_in`, after a failure too.
static sw_status add_pair(sw_tensor *real, sw_tensor *stand_in, bool from_outside) {
  pair *place = sw_list_push(&current->pairs, sizeof *place);
  if (!place) {
    sw_release(stand_in);
    return SW_ERR_OUT_OF_MEMORY;
  }
  sw_storage *storage = sw_storage_retain(stand_in->array.storage);
  *place = (pair){sw_retain(real), stand_in, storage, storage->version};
  if (!from_outside) return SW_OK;
  return sw_lookup_add(&current->outside_pairs, (uintptr_t)real, current->pairs.count - 1);
}

static sw_status add_port(const sw_tensor *real, sw_tensor *captured) {
  sw_port *port = sw_list_push(&current->program->ports, sizeof *port);
  if (!port) return SW_ERR_OUT_OF_MEMORY;
  sw_array_describe(&port->place, real->array.dtype, sw_layout_of(real));
  port->device = real->array.storage->stands_for;
  port->autograd = sw_autograd_state(real);
  port->captured = captured;
  return SW_OK;
}

typedef enum { INPUT, FUNCTIONAL_INPUT, CAPTURED } origin;

static sw_status admit(sw_tensor *real, origin from, sw_tensor **out) {
  sw_program *program = current->program;
  bool held = from == CAPTURED && real->held;
  SW_TRY(sw_make_stand_in(real, from == FUNCTIONAL_INPUT, out));
  name_value(*out, held ? HELD : PORT, held ? program->held.count : program->ports.count);
  SW_TRY(add_pair(real, *out, from == CAPTURED));
  sw_status status =
      held ? sw_program_hold(program, real) : add_port(real, from == CAPTURED ? real : NULL);
  if (status != SW_OK) program->broken = true;
  return status;
}

static sw_status record(const sw_call *call, sw_tensor **out);

// A real tensor that the function made from data: each replay starts from a copy of it, with the
// very same layout.
// The recursion ends: the copy's operand is held, so it is not a constant again.
static sw_status admit_constant(sw_tensor *real, sw_tensor **out) {
  sw_operand constant = SW_TENSOR(real);
  sw_call copy = {.operands = &constant, .count = 1, .ints = SW_INTS(true)};
  sw_find_op("isolate", &copy);
  sw_tensor *snapshot;
  sw_mode mode = sw_suspend_mode();
  sw_status status = sw_apply_call(&copy, &snapshot);
  sw_restore_mode(mode);
  SW_TRY(status);
  snapshot->held = true;
  constant.tensor = snapshot;
  // Most constants are plain, and then a listing reads better with the op that everyone knows.
  sw_layout cloned = *sw_layout_of(real);
  sw_layout_make_like(&cloned);
  if (sw_layout_equal(&cloned, sw_layout_of(real)) &&
      sw_layout_numel(&cloned) * sw_item_size(real->array.dtype) == real->array.storage->nbytes) {
    sw_find_op("clone", &copy);
    copy.ints = SW_NO_INTS;
  }
  status = record(&copy, out);
  sw_release(snapshot);
  return status == SW_OK ? add_pair(real, *out, true) : status;
}

sw_status sw_trace_stand_in(sw_tensor *tensor, sw_tensor **out) {
  *out = tensor;
  if (!sw_recorder || tensor->recording == current->id) return SW_OK;
  int known = sw_lookup_find(&current->outside_pairs, (uintptr_t)tensor);
  if (known >= 0) {
    *out = ((pair *)current->pairs.items)[known].stand_in;
    return SW_OK;
  }
  bool made_here =
      tensor->array.storage->id >= current->first_storage && !tensor->held && !tensor->kept;
  return made_here ? admit_constant(tensor, out) : admit(tensor, CAPTURED, out);
}

// A function that copies a stand-in's device, "meta", means the device that it stands for.
static void resolve_device(sw_step *step) {
  for (const sw_parameter *p = step->call.op->parameters; p->name; p++) {
    if (p->type != SW_PARAMETER_DEVICE) continue;
    int64_t *device = (int64_t *)sw_ints_of(&step->call, p).values;
    if (*device == SW_META) *device = current->asked_device;
  }
}

static sw_effect effect_seen(const sw_call *call, const sw_tensor *result) {
  if (!result) return call->op->compose ? SW_EFFECT_WRITE : SW_EFFECT_SAME;
  for (int i = 0; i < call->count; i++) {
    const sw_tensor *operand = call->operands[i].tensor;
    if (operand && operand->array.storage == result->array.storage) return SW_EFFECT_VIEW;
  }
  return SW_EFFECT_FRESH;
}

static void describe_step(sw_step *step, const sw_call *call, const sw_tensor *result) {
  const sw_tensor *subject = result || call->count == 0 ? result : call->operands[0].tensor;
  if (!subject) return;
  step->storage_id = subject->array.storage->id;
  step->storage_bytes = subject->array.storage->nbytes;
  if (!call->op->perform) return;
  step->outcome.effect = effect_seen(call, result);
  step->outcome.dtype = subject->array.dtype;
  step->outcome.layout = *sw_layout_of(subject);
}

static unsigned causes_of(const sw_call *call, sw_status failure) {
  if (failure == SW_ERR_AUTOGRAD || failure == SW_ERR_VERSION) return SW_ASKED_AUTOGRAD;
  if (failure == SW_ERR_OUT_OF_BOUNDS) return SW_ASKED_LAYOUT | SW_ASKED_OFFSET | SW_ASKED_STORAGE;
  // A view as another dtype needs an offset that is a multiple.
  if (call->op->family == SW_FAMILY_VIEW && failure != SW_ERR_INDEX)
    return SW_ASKED_LAYOUT | SW_ASKED_OFFSET;
  return failure == SW_ERR_SELF_OVERLAP ? SW_ASKED_LAYOUT : 0;
}

static sw_status record_step(const sw_call *call, sw_tensor **out) {
  sw_program *program = current->program;
  sw_step *step = sw_program_add_step(program, call);
  if (!step) return SW_ERR_OUT_OF_MEMORY;
  for (int i = 0; i < call->count; i++) {
    if (call->operands[i].tensor) step->sources[i] = call->operands[i].tensor->value;
  }
  step->no_grad = sw_no_grad_depth > current->outer_mode.no_grad_depth;
  resolve_device(step);
  sw_call dry = *call;
  dry.ints = step->call.ints;
  dry.dry = true;
  sw_status status = sw_apply_directly(&dry, &step->outcome, out);
  if (call->op->flags & SW_OP_USES_GRAD) program->asked |= SW_ASKED_AUTOGRAD;
  if (status != SW_OK) {
    // The function may catch a failure, and so learn of what caused it.
    program->asked |= causes_of(call, status);
    sw_program_drop_step(program);
    return status;
  }
  describe_step(step, call, *out);
  if (!*out) return SW_OK;
  for (int i = 0; i < sw_result_count(call->op); i++)
    name_value(out[i], RESULT, program->result_count++);
  step->result = (*out)->value;
  return SW_OK;
}

static sw_status record(const sw_call *call, sw_tensor **out) {
  sw_operand *operands = sw_heap_alloc((uint64_t)call->count * sizeof *operands);
  sw_status status = operands ? SW_OK : SW_ERR_OUT_OF_MEMORY;
  for (int i = 0; i < call->count && status == SW_OK; i++) {
    operands[i] = call->operands[i];
    if (operands[i].tensor) status = sw_trace_stand_in(operands[i].tensor, &operands[i].tensor);
  }
  sw_call on_stand_ins = *call;
  on_stand_ins.operands = operands;
  if (status == SW_OK) status = record_step(&on_stand_ins, out);
  sw_heap_free(operands);
  return status;
}

void sw_trace_cancel(void) {
  recording *ended = current;
  if (!sw_recorder) return;
  current = ended->outer;
  sw_restore_mode(ended->outer_mode);
  const pair *pairs = ended->pairs.items;
  for (int i = 0; i < ended->pairs.count; i++) {
    sw_release(pairs[i].real);
    sw_release(pairs[i].stand_in);
    sw_storage_release(pairs[i].storage);
  }
  sw_heap_free(ended->pairs.items);
  sw_heap_free(ended->outside_pairs.slots);
  sw_program_release(ended->program);
  sw_heap_free(ended);
}

sw_status sw_trace_begin(sw_tensor *const *inputs, int count, bool functional,
                         sw_tensor **stand_ins) {
  static int64_t next_id = 1;
  SW_TRY(sw_blame("trace", sw_check_count(count)));
  recording *begun = sw_heap_alloc(sizeof *begun);
  if (!begun) return sw_blame("trace", SW_ERR_OUT_OF_MEMORY);
  *begun = (recording){.outer = current,
                       .outer_mode = sw_suspend_mode(),
                       .id = next_id++,
                       .first_storage = sw_storage_next_id(),
                       .program = sw_program_new(),
                       .asked_device = SW_META};
  current = begun;
  sw_restore_mode((sw_mode){.recorder = record, .no_grad_depth = begun->outer_mode.no_grad_depth});
  sw_status status = begun->program ? SW_OK : SW_ERR_OUT_OF_MEMORY;
  for (int i = 0; i < count && status == SW_OK; i++) {
    sw_tensor *stand_in;
    status = admit(inputs[i], functional ? FUNCTIONAL_INPUT : INPUT, &stand_in);
  }
  if (status != SW_OK) {
    sw_trace_cancel();
    return sw_blame("trace", status);
  }
  for (int i = 0; i < count; i++) stand_ins[i] = ((pair *)begun->pairs.items)[i].stand_in;
  begun->program->input_count = count;
  begun->program->functional = functional;
  begun->program->recorded_no_grad = sw_no_grad_depth > 0;
  return SW_OK;
}

static void renumber(const sw_program *program, int *value) {
  int first[KINDS] = {0, program->ports.count, sw_first_result(program)};
  if (*value != SW_NO_VALUE) *value = first[*value % KINDS] + *value / KINDS;
}

static void settle_input(const sw_program *program, const pair *input, sw_port *port) {
  bool touched = input->storage->version != input->version ||
                 input->stand_in->array.storage != input->storage ||
                 !sw_layout_equal(sw_layout_of(input->stand_in), &port->place.layout);
  port->copied = program->functional && touched;
  bool contiguous = sw_layout_is_contiguous(&port->place.layout);
  if (program->asked & SW_ASKED_LAYOUT) {
    port->pin = contiguous && port->place.layout.offset == 0 ? SW_PIN_ROW_MAJOR : SW_PIN_EXACT;
  }
}

static sw_status complete(sw_program *program, sw_tensor *const *outputs, int count) {
  SW_TRY(sw_check_count(count));
  for (int i = 0; i < count; i++) {
    sw_tensor *stand_in;
    SW_TRY(sw_trace_stand_in(outputs[i], &stand_in));
    SW_TRY(sw_program_add_output(program, stand_in->value));
  }
  if (program->broken)
    return SW_FAIL(SW_ERR_OUT_OF_MEMORY, "the heap ran out while recording; try again");
  for (int i = 0; i < count; i++) renumber(program, sw_output_at(program, i));
  for (int s = 0; s < program->steps.count; s++) {
    sw_step *step = sw_step_at(program, s);
    renumber(program, &step->result);
    for (int i = 0; i < step->call.count; i++) renumber(program, &step->sources[i]);
  }
  for (int i = 0; i < program->input_count; i++) {
    settle_input(program, (pair *)current->pairs.items + i, sw_port_at(program, i));
  }
  for (int i = 0; i < program->ports.count; i++) {
    sw_port *port = sw_port_at(program, i);
    const sw_tensor *real =
        port->captured ? port->captured : ((pair *)current->pairs.items)[i].real;
    port->answers = sw_answers_of(real, program->asked);
  }
  return sw_program_finish(program);
}

sw_status sw_trace_end(sw_tensor *const *outputs, int count, sw_program **out) {
  if (!sw_recorder) {
    return sw_blame("trace",
                    SW_FAIL(SW_ERR_ARGUMENT, "nothing is being recorded; begin a trace first"));
  }
  sw_status status = complete(current->program, outputs, count);
  if (status == SW_OK) {
    *out = current->program;
    current->program = NULL;
  }
  sw_trace_cancel();
  return sw_blame("trace", status);
}
