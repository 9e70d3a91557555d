// Exports that describe tensors.

#include <string.h>

#include "wasm/boundary.h"

void SW_EXPORT(release)(sw_tensor *tensor) { sw_release(tensor); }
int SW_EXPORT(dtype)(const sw_tensor *tensor) { return sw_dtype_of(tensor); }
int SW_EXPORT(device)(const sw_tensor *tensor) { return sw_device_of(tensor); }
int SW_EXPORT(ndim)(const sw_tensor *tensor) { return sw_shape(tensor).count; }
double SW_EXPORT(size)(const sw_tensor *tensor, int dim) {
  return (double)sw_shape(tensor).values[dim];
}
double SW_EXPORT(stride)(const sw_tensor *tensor, int dim) {
  return (double)sw_strides(tensor).values[dim];
}
double SW_EXPORT(offset)(const sw_tensor *tensor) { return (double)sw_offset(tensor); }
double SW_EXPORT(numel)(const sw_tensor *tensor) { return (double)sw_numel(tensor); }
double SW_EXPORT(version)(const sw_tensor *tensor) { return (double)sw_version(tensor); }
double SW_EXPORT(storage_id)(const sw_tensor *tensor) { return (double)sw_storage_id(tensor); }
double SW_EXPORT(storage_nbytes)(const sw_tensor *tensor) {
  return (double)sw_storage_nbytes(tensor);
}
bool SW_EXPORT(is_contiguous)(const sw_tensor *tensor) { return sw_is_contiguous(tensor); }

// For printing, which must not count as a question to a trace that is recording.
void SW_EXPORT(describe_quietly)(const sw_tensor *tensor) {
  const sw_layout *layout = sw_layout_of(tensor);
  SW_EMIT(
      "{\"strides\":{},\"offset\":{},\"version\":{},\"device\":\"{}\",\"tracked\":{},\"maker\":{}}",
      sw_strides_of(layout), layout->offset, tensor->array.storage->version,
      sw_device_name(tensor->array.storage->device), sw_is_tracked(tensor),
      (uintptr_t)sw_tensor_maker(tensor));
}

uintptr_t SW_EXPORT(shares_storage)(const sw_tensor *a, const sw_tensor *b) {
  bool yes;
  return sw_yes_or_no(sw_shares_storage(a, b, &yes), &yes);
}

uintptr_t SW_EXPORT(overlaps)(const sw_tensor *a, const sw_tensor *b) {
  bool yes;
  return sw_yes_or_no(sw_overlaps(a, b, &yes), &yes);
}

static const char *json_bool(bool value) { return value ? "true" : "false"; }

static void emit_explanation(const sw_tensor *tensor, const sw_view_explanation *e) {
  sw_ints shape = {e->shape, e->ndim};
  sw_ints strides = {e->strides, e->ndim};
  if (e->viewable) {
    SW_EMIT(
        "{\"viewable\":true,\"shape\":{},\"strides\":{},\"axes\":null,\"reason\":\"shape {} with "
        "strides {} can be seen as {} with strides {}\"}",
        shape, strides, sw_shape(tensor), sw_strides(tensor), shape, strides);
  } else {
    SW_EMIT("{\"viewable\":false,\"shape\":{},\"strides\":null,\"axes\":[{},{}],\"reason\":\"{}\"}",
            shape, e->axes[0], e->axes[1], sw_last_error());
  }
}

uintptr_t SW_EXPORT(explain_view)(const sw_tensor *tensor, int rank) {
  int64_t ints[SW_MAX_INTS];
  sw_view_explanation e;
  sw_status status = sw_explain_view(tensor, sw_take_ints(sw_scratch.ints, rank, ints), &e);
  if (status != SW_OK) return sw_failure(status);
  emit_explanation(tensor, &e);
  return 0;
}

// The scratch bytes hold the pattern and the sizes, each with a NUL after it. The first record is
// that of a view, and one for each axis follows.
uintptr_t SW_EXPORT(explain_rearrange)(const sw_tensor *tensor) {
  const char *pattern = sw_scratch.bytes;
  sw_rearrange_explanation e;
  sw_status status = sw_explain_rearrange(tensor, pattern, pattern + strlen(pattern) + 1, &e);
  if (status != SW_OK) return sw_failure(status);
  emit_explanation(tensor, &e.view);
  for (const sw_axis *axis = e.parts; axis < e.parts + e.part_count; axis++) {
    char from[8] = "null";
    if (axis->from >= 0) SW_WRITE((&(sw_text){from, sizeof from, 0}), "{}", axis->from);
    SW_EMIT("{\"name\":\"{}\",\"size\":{},\"stride\":{},\"from\":{},\"to\":{}}", axis->name,
            axis->size, axis->stride, from, axis->to);
  }
  return 0;
}

void sw_write_plan_json(sw_text *text, const sw_copy_plan *p) {
  SW_WRITE(text, "{\"kernel\":\"{}\",\"description\":\"{}\",\"simd\":{},\"casts\":{},", p->kernel,
           p->description, json_bool(p->simd), json_bool(p->casts));
  SW_WRITE(text, "\"elementBytes\":{},\"shape\":{},\"sourceByteStrides\":{},", p->element_bytes,
           ((sw_ints){p->shape, p->ndim}), ((sw_ints){p->source_byte_strides, p->ndim}));
  SW_WRITE(text, "\"destinationByteStrides\":{},\"sourceOffset\":{},\"destinationOffset\":{},",
           ((sw_ints){p->destination_byte_strides, p->ndim}), p->source_offset,
           p->destination_offset);
  SW_WRITE(text, "\"bytes\":{}}", p->bytes);
}

uintptr_t SW_EXPORT(plan_copy)(const sw_tensor *destination, const sw_tensor *source) {
  sw_copy_plan p;
  sw_status status = sw_plan_copy(destination, source, &p);
  if (status != SW_OK) return sw_failure(status);
  sw_text text = {sw_scratch.bytes, SW_SCRATCH_BYTES, 0};
  sw_write_plan_json(&text, &p);
  host_emit(text.data);
  return 0;
}

// The range of elements that a layout reaches, with no storage to bound it. The integers are the
// offset, the shape and the strides.
uintptr_t SW_EXPORT(describe_reach)(int rank) {
  sw_status status = sw_check_rank(rank);
  if (status != SW_OK) return sw_failure(status);
  sw_layout layout = {.ndim = rank};
  sw_take_ints(sw_scratch.ints, 1, &layout.offset);
  sw_take_ints(sw_scratch.ints + 1, rank, layout.shape);
  sw_take_ints(sw_scratch.ints + 1 + rank, rank, layout.strides);
  sw_reach reach = sw_layout_reach(&layout);
  SW_EMIT("{\"start\":{},\"end\":{}}", reach.low, reach.high + 1);
  return 0;
}

// The integers are the offset, the shape and the strides.
uintptr_t SW_EXPORT(addresses)(int rank, int int_count) {
  int64_t ints[SW_MAX_INTS];
  sw_take_ints(sw_scratch.ints, int_count, ints);
  sw_tensor *result = NULL;
  sw_status status =
      sw_addresses((sw_ints){ints + 1, rank}, (sw_ints){ints + 1 + rank, int_count - 1 - rank},
                   ints[0], &result);
  return sw_answer(status, result);
}
