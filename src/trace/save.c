#include <string.h>

#include "base/error.h"
#include "trace/format.h"
#include "trace/program.h"

// With no `data`, it only measures.
typedef struct {
  uint8_t *data;
  uint64_t size;
  const sw_program *program;
  sw_tensor *const *captured;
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

// Writes the bytes that the constants on one storage reach, and returns where they start in it.
static int64_t put_storage(writer *w, const sw_storage *storage) {
  bool whole = w->program->flags & SW_OP_ADDRESSES;
  int64_t start = whole ? 0 : storage->nbytes;
  int64_t end = whole ? storage->nbytes : 0;
  for (int i = 0; i < constant_count(w); i++) {
    const sw_array *array = constant(w, i);
    if (array->storage != storage || sw_layout_numel(&array->layout) == 0) continue;
    sw_reach reach = sw_layout_reach(&array->layout);
    int size = sw_item_size(array->dtype);
    if (reach.low * size < start) start = reach.low * size;
    if ((reach.high + 1) * size > end) end = (reach.high + 1) * size;
  }
  if (end <= start) start = end = 0;
  start -= start % SW_MAX_ITEM_SIZE;  // so that every view as a wider dtype stays possible
  put_blob(w, end > 0 ? storage->data + start : NULL, (size_t)(end - start));
  return start;
}

// Constants that share a storage share it in the file: the first one brings the bytes.
static void put_constant(writer *w, int index) {
  const sw_array *array = constant(w, index);
  int owner = 0;
  while (constant(w, owner)->storage != array->storage) owner++;
  put(w, owner);
  writer measuring = {NULL, 0, w->program, w->captured};
  int64_t start = put_storage(owner == index ? w : &measuring, array->storage);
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

static void put_program(writer *w, sw_bytes note) {
  const sw_program *program = w->program;
  put_raw(w, SW_PROGRAM_MAGIC, SW_MAGIC_SIZE);
  put(w, SW_FORMAT_VERSION);
  put_blob(w, note.data, note.size);
  put(w, program->input_count);
  for (int i = 0; i < program->input_count; i++) {
    const sw_port *port = sw_port_at(program, i);
    put_place(w, &port->place, port->place.layout.offset);
    put(w, port->pin);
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

static sw_status save(writer *w, sw_bytes note, sw_bytes *out) {
  if (w->program->flags & SW_OP_USES_GRAD) {
    return SW_FAIL(
        SW_ERR_ARGUMENT,
        "the function calls backward() or uses grad, and a file holds no gradients; save "
        "the forward part alone");
  }
  for (int i = 0; i < constant_count(w); i++) SW_TRY(sw_array_need_data(constant(w, i)));
  SW_TRY(check_captured(w));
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
  return sw_blame("save", save(&(writer){NULL, 0, program, captured}, note, out));
}
