#include "trace/signature.h"

#include <string.h>

#include "apply/apply.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/lookup.h"

uint8_t sw_autograd_state(const sw_tensor *tensor) {
  sw_node *leaf = sw_tensor_leaf(tensor);
  return (sw_is_tracked(tensor) ? SW_STATE_TRACKED : 0) |
         (!sw_tensor_maker(tensor) ? SW_STATE_LEAF : 0) |
         (leaf && sw_leaf_grad(leaf)->storage ? SW_STATE_HAS_GRAD : 0);
}

static uint64_t add_answer(uint64_t digest, int64_t answer) {
  return sw_hash(digest, &answer, sizeof answer);
}

static uint64_t add_array(uint64_t digest, const sw_array *array, unsigned asked) {
  if (asked & SW_ASKED_OFFSET) digest = add_answer(digest, array->layout.offset);
  if (asked & SW_ASKED_STORAGE) digest = add_answer(digest, array->storage->nbytes);
  if (asked & SW_ASKED_VERSION) digest = add_answer(digest, array->storage->version);
  return digest;
}

uint64_t sw_answers_of(const sw_tensor *tensor, unsigned asked) {
  uint64_t digest = add_array(SW_HASH_SEED, &tensor->array, asked);
  if (!(asked & SW_ASKED_AUTOGRAD)) return digest;
  uint8_t state = sw_autograd_state(tensor);
  digest = add_answer(digest, state);
  const char *maker = asked & SW_ASKED_MAKER ? sw_tensor_maker(tensor) : NULL;
  if (maker) digest = sw_hash(digest, maker, strlen(maker));
  if (!(state & SW_STATE_HAS_GRAD)) return digest;
  const sw_array *grad = sw_leaf_grad(sw_tensor_leaf(tensor));
  if (asked & SW_ASKED_LAYOUT) digest = sw_hash_ints(digest, sw_strides_of(&grad->layout));
  return add_array(digest, grad, asked);
}

static bool port_matches(const sw_port *port, const sw_tensor *tensor, unsigned asked) {
  const sw_array *given = &tensor->array;
  const sw_layout *recorded = &port->place.layout;
  return given->dtype == port->place.dtype && given->storage->stands_for == port->device &&
         sw_same_ints(sw_shape_of(&given->layout), sw_shape_of(recorded)) &&
         sw_same_ints(sw_strides_of(&given->layout), sw_strides_of(recorded)) &&
         (!port->captured || given->layout.offset == recorded->offset) &&
         sw_is_tracked(tensor) == (bool)(port->autograd & SW_STATE_TRACKED) &&
         sw_answers_of(tensor, asked) == port->answers;
}

bool sw_program_matches(const sw_program *program, sw_tensor *const *inputs, int count) {
  if (count != program->ports.count) return false;
  bool same_mode = program->recorded_no_grad == (sw_no_grad_depth > 0);
  if ((program->asked & SW_ASKED_AUTOGRAD) && !same_mode) return false;
  for (int i = 0; i < count; i++) {
    if (!port_matches(sw_port_at(program, i), inputs[i], program->asked)) return false;
  }
  return true;
}

static bool minds_storages(const sw_program *program) {
  return program->asked & (SW_ASKED_STORAGE | SW_ASKED_VERSION);
}

bool sw_program_minds_aliasing(const sw_program *program) {
  return minds_storages(program) || (program->flags & SW_OP_REBINDS) ||
         (program->asked & SW_ASKED_AUTOGRAD);
}

// What two inputs must not share.
static uintptr_t identity_of(const sw_program *program, const sw_tensor *input) {
  if (minds_storages(program)) return (uintptr_t)input->array.storage;
  return input->variable ? (uintptr_t)input->variable : (uintptr_t)input;
}

sw_status sw_program_finds_aliases(const sw_program *program, sw_tensor *const *inputs, bool *out) {
  sw_lookup seen = {0};
  sw_status status = SW_OK;
  *out = false;
  for (int i = 0; i < program->ports.count && status == SW_OK && !*out; i++) {
    uintptr_t identity = identity_of(program, inputs[i]);
    *out = sw_lookup_find(&seen, identity) >= 0;
    status = sw_lookup_add(&seen, identity, i);
  }
  sw_heap_free(seen.slots);
  return sw_blame("trace", status);
}

sw_status sw_check_saved_answers(const sw_program *program, sw_tensor *const *inputs) {
  if (!program->loaded || !(program->asked & SW_ASKED_AUTOGRAD)) return SW_OK;
  if (program->minds_grad_mode && program->recorded_no_grad != (sw_no_grad_depth > 0)) {
    return SW_FAIL(SW_ERR_AUTOGRAD,
                   "the recording depends on autograd, so it must run {} noGrad(), as it was saved",
                   program->recorded_no_grad ? "inside" : "outside");
  }
  for (int i = 0; i < program->input_count; i++) {
    bool tracked = sw_port_at(program, i)->autograd & SW_STATE_TRACKED;
    if (sw_is_tracked(inputs[i]) != tracked) {
      return SW_FAIL(SW_ERR_AUTOGRAD,
                     "the recording depends on requiresGrad, so input {} must {}require grad; save "
                     "another program, with {requiresGrad: {}} in its spec",
                     i + 1, tracked ? "" : "not ", tracked ? "false" : "true");
    }
    if ((program->asked & SW_ASKED_MAKER) && sw_tensor_maker(inputs[i])) {
      return SW_FAIL(SW_ERR_AUTOGRAD,
                     "the recording depends on gradFn or isLeaf, so input {} must be a leaf, but "
                     "{} made it; call the traced function instead",
                     i + 1, sw_tensor_maker(inputs[i]));
    }
  }
  return SW_OK;
}
