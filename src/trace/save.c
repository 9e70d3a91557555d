#include <string.h>

#include "base/error.h"
#include "base/lookup.h"
#include "trace/format.h"
#include "trace/signature.h"

// The bytes of a storage that the constants on it reach.
typedef struct {
  int64_t start, end;
} extent;

// With no `data`, it only measures.
typedef struct {
  uint8_t *data;
  uint64_t size;
  const sw_program *program;
  sw_tensor *const *captured;
  sw_lookup owners;  // for each storage, the first constant on it
  extent *extents;   // by owner
} writer;

static void put_raw(writer *w, const void *data, size_t size) {
  if (w->data && data) memcpy(w->data + w->size, data, size);
  w->size += size;
}

static void put(writer *w, int64_t word) {
  uint8_t bytes[SW_WORD_SIZE];
  for (int i = 0; i < SW_WORD_SIZE; i++) bytes[i] = (uint8_t)((uint64_t)word >> 8 * i);
  put_raw(w, bytes, sizeof bytes);
}

static void put_blob(writer *w, const void *data, size_t size) {
  put(w, (int64_t)size);
  put_raw(w, data, size);
}

static void put_list(writer *w, sw_ints list) {
  put(w, list.count);
  for (int i = 0; i < list.count; i++) put(w, list.values[i]);
}

static void put_place(writer *w, const sw_array *place, int64_t offset) {
  put(w, place->dtype);
  put_list(w, sw_shape_of(&place->layout));
  put_list(w, sw_strides_of(&place->layout));
  put(w, offset);
}

// The captured tensors and the held ones, which all become constants.
static int constant_count(const writer *w) {
  return sw_first_result(w->program) - w->program->input_count;
}

static const sw_array *constant(const writer *w, int index) {
  int captured = sw_program_captured_count(w->program);
  return &(index < captured ? w->captured[index] : sw_held_at(w->program, index - captured))->array;
}

static sw_status find_extents(writer *w) {
  w->extents = sw_heap_alloc_zeroed((uint64_t)constant_count(w) * sizeof *w->extents);
  if (!w->extents) return SW_ERR_OUT_OF_MEMORY;
  for (int i = 0; i < constant_count(w); i++) {
    const sw_array *array = constant(w, i);
    SW_TRY(sw_lookup_add(&w->owners, (uintptr_t)array->storage, i));
    extent *e = &w->extents[sw_lookup_find(&w->owners, (uintptr_t)array->storage)];
    if (w->program->flags & SW_OP_ADDRESSES) {
      e->end = array->storage->nbytes;
    } else if (sw_layout_numel(&array->layout) > 0) {
      sw_reach reach = sw_layout_reach(&array->layout);
      int size = sw_item_size(array->dtype);
      // Rounded down, so that every view as a wider dtype stays possible.
      int64_t start = reach.low * size / SW_MAX_ITEM_SIZE * SW_MAX_ITEM_SIZE;
      if (e->end == 0 || start < e->start) e->start = start;
      if ((reach.high + 1) * size > e->end) e->end = (reach.high + 1) * size;
    }
  }
  return SW_OK;
}

// Constants that share a storage share it in the file: the first one brings the bytes.
static void put_constant(writer *w, int index) {
  const sw_array *array = constant(w, index);
  int owner = sw_lookup_find(&w->owners, (uintptr_t)array->storage);
  int64_t start = w->extents[owner].start;
  int64_t size = w->extents[owner].end - start;
  put(w, owner);
  if (owner == index) put_blob(w, size > 0 ? array->storage->data + start : NULL, (size_t)size);
  int64_t offset = array->layout.offset - start / sw_item_size(array->dtype);
  put_place(w, array, sw_layout_numel(&array->layout) > 0 ? offset : 0);
}

static void put_step(writer *w, const sw_step *step) {
  const sw_call *call = &step->call;
  put_blob(w, sw_call_name(call), strlen(sw_call_name(call)));
  put(w, (call->op->family == SW_FAMILY_CUSTOM ? SW_STEP_CUSTOM : 0) |
             (step->no_grad ? SW_STEP_NO_GRAD : 0) |
             (step->result != SW_NO_VALUE ? SW_STEP_HAS_RESULT : 0));
  put_list(w, call->ints);
  put(w, call->count);
  for (int i = 0; i < call->count; i++) {
    const sw_scalar *number = &call->operands[i].number;
    bool is_value = step->sources[i] != SW_NO_VALUE;
    int64_t imaginary = 0;
    if (number->kind == SW_SCALAR_COMPLEX) memcpy(&imaginary, &number->im, sizeof imaginary);
    put(w, is_value ? SW_OPERAND_VALUE : (int64_t)number->kind);
    put(w, is_value ? step->sources[i] : (number->kind == SW_SCALAR_NONE ? 0 : number->i));
    put(w, imaginary);
  }
}

// What the inputs' pin words have in common. Gradients being on makes no difference unless some
// tensor requires them.
static int64_t autograd_pin(const sw_program *program) {
  if (!(program->asked & SW_ASKED_AUTOGRAD)) return 0;
  bool minds_mode = program->minds_grad_mode;
  for (int i = 0; !program->loaded && i < program->ports.count; i++) {
    minds_mode |= sw_port_at(program, i)->autograd & SW_STATE_TRACKED;
  }
  int mode = program->recorded_no_grad ? SW_PIN_GRAD_OFF : SW_PIN_GRAD_ON;
  return SW_PIN_AUTOGRAD | (program->asked & SW_ASKED_MAKER ? SW_PIN_LEAF : 0) |
         (minds_mode ? mode : 0);
}

static void put_program(writer *w, sw_bytes note) {
  const sw_program *program = w->program;
  put_raw(w, SW_PROGRAM_MAGIC, SW_MAGIC_SIZE);
  put(w, SW_FORMAT_VERSION);
  put_blob(w, note.data, note.size);
  put(w, program->input_count);
  int64_t autograd = autograd_pin(program);
  for (int i = 0; i < program->input_count; i++) {
    const sw_port *port = sw_port_at(program, i);
    put_place(w, &port->place, port->place.layout.offset);
    put(w, port->pin | autograd |
               (autograd && (port->autograd & SW_STATE_TRACKED) ? SW_PIN_TRACKED : 0));
    put(w, program->functional);
  }
  put(w, constant_count(w));
  for (int i = 0; i < constant_count(w); i++) put_constant(w, i);
  put(w, program->steps.count);
  for (int s = 0; s < program->steps.count; s++) put_step(w, sw_step_at(program, s));
  put(w, program->outputs.count);
  for (int i = 0; i < program->outputs.count; i++) put(w, *sw_output_at(program, i));
  put(w, w->data ? sw_crc32(w->data, (size_t)w->size) : 0);
}

static sw_status check_captured(const writer *w) {
  for (int i = 0; i < sw_program_captured_count(w->program); i++) {
    const sw_array *recorded = &sw_port_at(w->program, w->program->input_count + i)->place;
    const sw_array *now = constant(w, i);
    if (now->dtype == recorded->dtype && sw_layout_equal(&now->layout, &recorded->layout)) continue;
    return SW_FAIL(SW_ERR_ARGUMENT,
                   "a captured tensor of shape {} has been rebound to another layout since the "
                   "recording; pass specs, to record again",
                   sw_shape_of(&recorded->layout));
  }
  return SW_OK;
}

static sw_status check_questions(const sw_program *program) {
  if (program->asked & (SW_ASKED_STORAGE | SW_ASKED_VERSION)) {
    return SW_FAIL(SW_ERR_ARGUMENT,
                   "the function looks at the storage or the version of a tensor from outside, "
                   "which a file cannot hold; do that before the call");
  }
  for (int i = 0; (program->asked & SW_ASKED_MAKER) && i < program->input_count; i++) {
    if (sw_port_at(program, i)->autograd & SW_STATE_LEAF) continue;
    return SW_FAIL(SW_ERR_ARGUMENT,
                   "the function looks at gradFn or isLeaf, and a file cannot hold the history of "
                   "input {}; record it on a leaf",
                   i + 1);
  }
  return SW_OK;
}

static sw_status save(writer *w, sw_bytes note, sw_bytes *out) {
  if (w->program->flags & SW_OP_USES_GRAD) {
    return SW_FAIL(
        SW_ERR_ARGUMENT,
        "the function calls backward() or uses grad, and a file holds no gradients; save "
        "the forward part alone");
  }
  for (int i = 0; i < constant_count(w); i++) SW_TRY(sw_array_need_data(constant(w, i)));
  SW_TRY(check_captured(w));
  SW_TRY(check_questions(w->program));
  SW_TRY(find_extents(w));
  put_program(w, note);
  w->data = sw_heap_alloc(w->size);
  if (!w->data) return SW_ERR_OUT_OF_MEMORY;
  w->size = 0;
  put_program(w, note);
  *out = (sw_bytes){w->data, (size_t)w->size};
  return SW_OK;
}

sw_status sw_program_save(const sw_program *program, sw_tensor *const *captured, sw_bytes note,
                          sw_bytes *out) {
  writer w = {.program = program, .captured = captured};
  sw_status status = save(&w, note, out);
  sw_heap_free(w.owners.slots);
  sw_heap_free(w.extents);
  return sw_blame("save", status);
}
