// What can be asked of a tensor without reading its elements.
#include "base/error.h"
#include "engine/copy.h"
#include "layout/reshape.h"
#include "ops/rules.h"
#include "storage/aliasing.h"
#include "trace/record.h"

// A function that is being traced may branch on these answers, so the recording is told of them.
static const sw_layout *asked_layout(const sw_tensor *tensor) {
  sw_trace_note(SW_ASKED_LAYOUT);
  return sw_layout_of(tensor);
}

static const sw_tensor *asked(const sw_tensor *tensor, unsigned questions) {
  sw_trace_note(questions);
  return tensor;
}

// Strides decide whether the result of contiguous() and its kin is on a storage from outside.
static const sw_storage *asked_storage(const sw_tensor *tensor, unsigned question) {
  sw_trace_note(SW_ASKED_LAYOUT | (tensor->array.storage->may_alias ? question : 0));
  return tensor->array.storage;
}

bool sw_requires_grad(const sw_tensor *tensor) {
  return sw_is_tracked(asked(tensor, SW_ASKED_AUTOGRAD));
}
const char *sw_grad_fn(const sw_tensor *tensor) {
  return sw_tensor_maker(asked(tensor, SW_ASKED_AUTOGRAD | SW_ASKED_MAKER));
}
bool sw_is_leaf(const sw_tensor *tensor) { return !sw_grad_fn(tensor); }
sw_ints sw_shape(const sw_tensor *tensor) {
  return sw_shape_of(sw_layout_of(asked(tensor, SW_ASKED_SIZE)));
}
sw_ints sw_strides(const sw_tensor *tensor) { return sw_strides_of(asked_layout(tensor)); }
int64_t sw_offset(const sw_tensor *tensor) {
  return asked_layout(asked(tensor, SW_ASKED_OFFSET))->offset;
}
int64_t sw_numel(const sw_tensor *tensor) {
  return sw_layout_numel(sw_layout_of(asked(tensor, SW_ASKED_SIZE)));
}
sw_dtype sw_dtype_of(const sw_tensor *tensor) { return tensor->array.dtype; }
sw_device sw_device_of(const sw_tensor *tensor) {
  sw_trace_note_device(tensor);
  return tensor->array.storage->device;
}
int64_t sw_version(const sw_tensor *tensor) {
  return asked_storage(tensor, SW_ASKED_VERSION)->version;
}
int64_t sw_storage_id(const sw_tensor *tensor) {
  return asked_storage(tensor, SW_ASKED_STORAGE)->id;
}
int64_t sw_storage_nbytes(const sw_tensor *tensor) {
  return asked_storage(tensor, SW_ASKED_STORAGE)->nbytes;
}
bool sw_is_contiguous(const sw_tensor *tensor) {
  return sw_layout_is_contiguous(asked_layout(tensor));
}

static sw_status check_aliasing_known(const sw_storage *a, const sw_storage *b) {
  sw_trace_note(SW_ASKED_LAYOUT);
  if (a == b || !a->may_alias || !b->may_alias) return SW_OK;
  return SW_FAIL(SW_ERR_NO_DATA,
                 "one program serves its inputs whether or not they alias, so a trace cannot know; "
                 "ask outside the traced function, or inside a customOp()");
}

sw_status sw_shares_storage(const sw_tensor *a, const sw_tensor *b, bool *out) {
  SW_TRY(sw_blame("sharesStorage", check_aliasing_known(a->array.storage, b->array.storage)));
  *out = a->array.storage == b->array.storage;
  return SW_OK;
}

sw_status sw_overlaps(const sw_tensor *a, const sw_tensor *b, bool *out) {
  sw_trace_note(SW_ASKED_OFFSET);
  SW_TRY(sw_blame("overlaps", check_aliasing_known(a->array.storage, b->array.storage)));
  return sw_blame("overlaps", sw_arrays_overlap(&a->array, &b->array, out));
}

sw_status sw_explain_view(const sw_tensor *tensor, sw_ints shape, sw_view_explanation *out) {
  sw_layout target = {0};
  SW_TRY(sw_blame("explainView", sw_resolve_shape(asked_layout(tensor), shape, &target)));
  out->viewable = sw_layout_find_strides(sw_layout_of(tensor), &target, out->axes);
  out->ndim = target.ndim;
  for (int d = 0; d < target.ndim; d++) {
    out->shape[d] = target.shape[d];
    out->strides[d] = target.strides[d];
  }
  sw_layout attempt = *sw_layout_of(tensor);
  if (!out->viewable) (void)sw_layout_view(&attempt, shape);  // for its message
  return SW_OK;
}

static sw_status addresses(sw_ints shape, sw_ints strides, int64_t offset, sw_tensor **out) {
  if (shape.count != strides.count) {
    return SW_FAIL(SW_ERR_ARGUMENT,
                   "shape {} and strides {} differ in length; give one stride a dim", shape,
                   strides);
  }
  sw_layout layout;
  SW_TRY(sw_layout_set_shape(&layout, shape, SW_ERR_OUT_OF_MEMORY));
  sw_layout_make_row_major(&layout);
  SW_TRY(sw_tensor_allocate(SW_FLOAT64, &layout, SW_CPU, out));
  double *positions = (double *)(*out)->array.storage->data;
  if (sw_layout_numel(&layout) == 0) return SW_OK;
  positions[0] = (double)offset;
  int64_t done = 1;
  for (int d = shape.count - 1; d >= 0; done *= shape.values[d--]) {
    for (int64_t i = done; i < done * shape.values[d]; i++) {
      positions[i] = positions[i - done] + (double)strides.values[d];
    }
  }
  return SW_OK;
}

sw_status sw_addresses(sw_ints shape, sw_ints strides, int64_t offset, sw_tensor **out) {
  return sw_blame("addressesOf", addresses(shape, strides, offset, out));
}

sw_status sw_plan_copy(const sw_tensor *destination, const sw_tensor *source, sw_copy_plan *out) {
  sw_trace_note(SW_ASKED_OFFSET | SW_ASKED_SIZE);
  sw_array to = (destination ? destination : source)->array;
  if (!destination) sw_layout_make_row_major(&to.layout);
  SW_TRY(sw_blame("copyPlan", sw_check_source(asked_layout(source), &to.layout)));
  if (sw_saturating_product(sw_layout_numel(&to.layout), SW_MAX_ITEM_SIZE) == SW_MAX_EXTENT) {
    return sw_blame("copyPlan", SW_FAIL(SW_ERR_OUT_OF_MEMORY,
                                        "shape {} is too large ever to copy; keep it a view",
                                        sw_shape_of(&to.layout)));
  }
  sw_layout from;
  sw_layout_broadcast(sw_layout_of(source), sw_shape_of(&to.layout), &from);
  sw_engine_plan_copy((sw_span){NULL, to.dtype, &to.layout},
                      (sw_span){NULL, source->array.dtype, &from}, out);
  return SW_OK;
}

sw_memory_usage sw_memory(void) {
  sw_memory_usage usage = {.tensors = sw_tensor_count()};
  sw_storage_count(&usage);
  return usage;
}
