// Nothing in a file is trusted. What the steps mean is checked by apply each time that they run.
#include <string.h>

#include "apply/apply.h"
#include "base/error.h"
#include "ops/custom.h"
#include "ops/table.h"
#include "trace/format.h"
#include "trace/signature.h"

// After the first failure, `problem` is set and every read gives the least that it may.
typedef struct {
  const uint8_t *next, *end;
  const char *problem;
  sw_program *program;
} reader;

static int64_t word_at(const uint8_t *bytes) {
  uint64_t word = 0;
  for (int i = 0; i < SW_WORD_SIZE; i++) word |= (uint64_t)bytes[i] << 8 * i;
  return (int64_t)word;
}

static void require(reader *r, bool condition, const char *problem) {
  if (!condition && !r->problem) r->problem = problem;
}

static sw_status verdict(const reader *r) {
  if (!r->problem) return SW_OK;
  return SW_FAIL(SW_ERR_FORMAT, "the program is damaged, in {}; save it again", r->problem);
}

static int64_t take(reader *r, int64_t least, int64_t most, const char *what) {
  require(r, r->end - r->next >= SW_WORD_SIZE, what);
  if (r->problem) return least;
  int64_t word = word_at(r->next);
  r->next += SW_WORD_SIZE;
  require(r, word >= least && word <= most, what);
  return r->problem ? least : word;
}

static int64_t take_any(reader *r) { return take(r, INT64_MIN, INT64_MAX, "its length"); }

// No count can exceed the words that are left, which bounds every allocation by the file's size.
static int take_count(reader *r, const char *what) {
  int64_t words = (r->end - r->next) / SW_WORD_SIZE;
  return (int)take(r, 0, words < INT32_MAX / 4 ? words : INT32_MAX / 4, what);
}

static sw_bytes take_blob(reader *r, const char *what) {
  size_t size = (size_t)take(r, 0, r->end - r->next - SW_WORD_SIZE, what);
  r->next += size;
  return (sw_bytes){(uint8_t *)r->next - size, size};
}

static void take_place(reader *r, int64_t least_size, sw_array *place) {
  place->dtype = (sw_dtype)take(r, 0, SW_DTYPE_COUNT - 1, "a dtype");
  sw_layout *layout = &place->layout;
  layout->ndim = (int)take(r, 0, SW_MAX_RANK, "a rank");
  for (int d = 0; d < layout->ndim; d++)
    layout->shape[d] = take(r, least_size, INT64_MAX, "a shape");
  take(r, layout->ndim, layout->ndim, "a rank");
  for (int d = 0; d < layout->ndim; d++) {
    layout->strides[d] = take(r, -SW_MAX_EXTENT, SW_MAX_EXTENT, "a stride");
  }
  layout->offset = take(r, -SW_MAX_EXTENT, SW_MAX_EXTENT, "an offset");
  require(r, sw_shape_is_countable(sw_shape_of(layout)), "a shape");
}

static void take_pin(reader *r, sw_port *port) {
  sw_program *program = r->program;
  int64_t word = take(r, 0, SW_PIN_ALL_BITS, "an input");
  port->pin = (sw_pin)(word & SW_PIN_LAYOUT_BITS);
  require(r, port->pin <= SW_PIN_EXACT, "an input");
  if (port->pin != SW_PIN_NONE) program->asked |= SW_ASKED_LAYOUT | SW_ASKED_OFFSET;
  if (word & SW_PIN_AUTOGRAD) program->asked |= SW_ASKED_AUTOGRAD;
  if (word & SW_PIN_LEAF) program->asked |= SW_ASKED_MAKER;
  port->autograd = SW_STATE_LEAF | (word & SW_PIN_TRACKED ? SW_STATE_TRACKED : 0);
  program->minds_grad_mode = word & (SW_PIN_GRAD_ON | SW_PIN_GRAD_OFF);
  program->recorded_no_grad = word & SW_PIN_GRAD_OFF;
}

static sw_status load_input(reader *r) {
  sw_port *port = sw_list_push(&r->program->ports, sizeof *port);
  if (!port) return SW_ERR_OUT_OF_MEMORY;
  r->program->input_count++;
  take_place(r, -1, &port->place);
  take_pin(r, port);
  r->program->functional |= take(r, 0, 1, "an input");
  const sw_layout *layout = &port->place.layout;
  if (r->problem || port->pin != SW_PIN_EXACT) return verdict(r);
  for (int d = 0; d < layout->ndim; d++) require(r, layout->shape[d] >= 0, "an input");
  if (!r->problem && sw_layout_numel(layout) > 0)
    require(r, sw_layout_reach(layout).low >= 0, "an input");
  return verdict(r);
}

static sw_status load_constant(reader *r) {
  int index = r->program->held.count;
  int owner = (int)take(r, 0, index, "a constant");
  sw_bytes bytes = owner == index ? take_blob(r, "a constant") : (sw_bytes){0};
  sw_array array;
  take_place(r, 0, &array);
  SW_TRY(verdict(r));
  if (owner == index) {
    SW_TRY(sw_storage_new((int64_t)bytes.size, SW_UINT8, SW_CPU, &array.storage));
    memcpy(array.storage->data, bytes.data, bytes.size);
  } else {
    array.storage = sw_storage_retain(sw_held_at(r->program, owner)->array.storage);
  }
  require(r, sw_array_check_bounds(&array, &array.layout) == SW_OK, "the layout of a constant");
  sw_tensor *tensor = NULL;
  sw_status status = r->problem ? verdict(r) : sw_tensor_wrap(&array, &tensor);
  if (status == SW_OK) status = sw_program_hold(r->program, tensor);
  sw_release(tensor);
  sw_array_release(&array);
  return status;
}

static sw_status find_op(reader *r, sw_bytes written, bool custom, sw_call *call) {
  char name[SW_MAX_OP_NAME + 1] = "";
  require(r, written.size < sizeof name && !memchr(written.data, 0, written.size),
          "the name of an op");
  SW_TRY(verdict(r));
  memcpy(name, written.data, written.size);
  if (custom) {
    call->op = sw_find_custom_op(name);
    if (call->op) return SW_OK;
    return SW_FAIL(SW_ERR_ARGUMENT,
                   "the program uses the custom op \"{}\", which is not defined; call customOp() "
                   "with that name before loading",
                   name);
  }
  if (sw_find_op(name, call)) return SW_OK;
  return SW_FAIL(SW_ERR_FORMAT,
                 "the program uses the op \"{}\", which this release lacks; upgrade stridewise",
                 name);
}

// Returns the value that it names, if it is no number. Until it runs, any handle marks a tensor.
static int take_operand(reader *r, sw_operand *operand) {
  static sw_tensor marker;
  int64_t tag = take(r, SW_OPERAND_VALUE, SW_SCALAR_COMPLEX, "an operand");
  int values = sw_first_result(r->program) + r->program->result_count;
  int64_t first = tag == SW_OPERAND_VALUE ? take(r, 0, values - 1, "an operand") : take_any(r);
  int64_t second = take_any(r);
  if (tag == SW_OPERAND_VALUE) {
    operand->tensor = &marker;
    return (int)first;
  }
  operand->number = (sw_scalar){.kind = (sw_scalar_kind)tag, .i = first};
  memcpy(&operand->number.im, &second, sizeof second);
  return SW_NO_VALUE;
}

static sw_status add_step(reader *r, sw_call *call, int64_t flags, sw_operand *operands) {
  int *sources = (int *)(operands + call->count);
  for (int i = 0; i < call->count; i++) sources[i] = take_operand(r, &operands[i]);
  call->operands = operands;
  require(r, r->problem || sw_validate(call) == SW_OK, "the arguments of a step");
  SW_TRY(verdict(r));
  sw_program *program = r->program;
  sw_step *step = sw_program_add_step(program, call);
  if (!step) return SW_ERR_OUT_OF_MEMORY;
  for (int i = 0; i < call->count; i++) step->sources[i] = sources[i];
  step->no_grad = flags & SW_STEP_NO_GRAD;
  if (flags & SW_STEP_HAS_RESULT) step->result = sw_first_result(program) + program->result_count;
  program->result_count += sw_step_result_count(step);
  return SW_OK;
}

static sw_status load_step(reader *r) {
  sw_bytes name = take_blob(r, "the name of an op");
  int64_t flags = take(r, 0, SW_STEP_FLAGS, "a step");
  int64_t ints[SW_MAX_INTS];
  sw_call call = {.ints = {ints, (int)take(r, 0, SW_MAX_INTS, "a step")}};
  for (int i = 0; i < call.ints.count; i++) ints[i] = take_any(r);
  call.count = take_count(r, "a step");
  SW_TRY(find_op(r, name, flags & SW_STEP_CUSTOM, &call));
  sw_operand *operands =
      sw_heap_alloc_zeroed((uint64_t)call.count * (sizeof *operands + sizeof(int)));
  if (!operands) return SW_ERR_OUT_OF_MEMORY;
  sw_status status = add_step(r, &call, flags, operands);
  sw_heap_free(operands);
  return status;
}

static sw_status load_output(reader *r) {
  int values = sw_first_result(r->program) + r->program->result_count;
  int value = (int)take(r, 0, values - 1, "an output");
  return r->problem ? verdict(r) : sw_program_add_output(r->program, value);
}

static sw_status load_body(reader *r) {
  static sw_status (*const sections[])(reader *) = {load_input, load_constant, load_step,
                                                    load_output};
  sw_bytes note = take_blob(r, "its note");
  uint8_t *kept = sw_heap_alloc(note.size);
  if (!kept) return SW_ERR_OUT_OF_MEMORY;
  r->program->note = (sw_bytes){memcpy(kept, note.data, note.size), note.size};
  for (size_t s = 0; s < sizeof sections / sizeof *sections; s++) {
    for (int left = take_count(r, "a count"); left > 0; left--) SW_TRY(sections[s](r));
  }
  require(r, r->next == r->end, "its length");
  SW_TRY(verdict(r));
  r->program->loaded = true;
  return sw_program_finish(r->program);
}

static sw_status check_envelope(const uint8_t *data, size_t size) {
  if (size < SW_MAGIC_SIZE + 2 * SW_WORD_SIZE ||
      memcmp(data, SW_PROGRAM_MAGIC, SW_MAGIC_SIZE) != 0) {
    return SW_FAIL(SW_ERR_FORMAT,
                   "these {} bytes are not a stridewise program; pass what save() returned", size);
  }
  int64_t version = word_at(data + SW_MAGIC_SIZE);
  if (version != SW_FORMAT_VERSION) {
    return SW_FAIL(SW_ERR_FORMAT,
                   "the program has format version {}, but this release reads version {}; upgrade "
                   "stridewise to load a newer one",
                   version, SW_FORMAT_VERSION);
  }
  if (word_at(data + size - SW_WORD_SIZE) != sw_crc32(data, size - SW_WORD_SIZE)) {
    return SW_FAIL(SW_ERR_FORMAT,
                   "the program is damaged or cut short: its checksum does not match; copy or save "
                   "it again");
  }
  return SW_OK;
}

sw_status sw_program_load(const uint8_t *data, size_t size, sw_program **out) {
  SW_TRY(sw_blame("loadProgram", check_envelope(data, size)));
  reader r = {data + SW_MAGIC_SIZE + SW_WORD_SIZE, data + size - SW_WORD_SIZE, NULL,
              sw_program_new()};
  sw_status status = r.program ? load_body(&r) : SW_ERR_OUT_OF_MEMORY;
  if (status == SW_OK) {
    *out = r.program;
  } else {
    sw_program_release(r.program);
  }
  return sw_blame("loadProgram", status);
}
