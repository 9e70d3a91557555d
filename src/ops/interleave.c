// Repeating each element in place: [a, b] becomes [a, a, b, b].
#include "base/error.h"
#include "ops/builder.h"
#include "ops/table.h"
#include "storage/scalar.h"

static sw_status too_long(void) {
  return SW_FAIL(SW_ERR_OUT_OF_MEMORY,
                 "the result would be longer than 64 bits can count; repeat less");
}

static sw_status bad_count(const sw_scalar *count) {
  return SW_FAIL(SW_ERR_ARGUMENT, "cannot repeat {} times; use a whole number from 0 up", count);
}

static sw_status read_count(const sw_scalar *number, int64_t length, int64_t *out) {
  bool is_whole = number->kind >= SW_SCALAR_INT && number->kind <= SW_SCALAR_WHOLE;
  if (!is_whole || sw_scalar_real(number) < 0) return bad_count(number);
  if (sw_scalar_real(number) >= 0x1p63) return too_long();
  sw_scalar_store(number, SW_INT64, out);
  return sw_shape_is_countable(SW_INTS(length, *out)) ? SW_OK : too_long();
}

// Each element `times` over. With no dim, `dim` is the last one and the result is flat.
static sw_tensor *repeat_evenly(sw_builder *b, sw_tensor *x, int dim, bool flat, int64_t times) {
  sw_layout result = *sw_layout_of(x);
  if (result.ndim == SW_MAX_RANK) {
    // There is no room for the dim of repeats, so the dims are merged first.
    x = op_flatten(b, op_flatten(b, x, dim + (dim < SW_MAX_RANK - 1), -1), 0, dim);
  }
  int at = result.ndim == SW_MAX_RANK ? 1 : dim + 1;
  x = op_unsqueeze(b, x, at);
  if (!x) return NULL;
  sw_layout repeated = *sw_layout_of(x);
  repeated.shape[at] = times;
  x = op_expand(b, x, sw_shape_of(&repeated));
  if (!x) return NULL;
  x = sw_layout_is_contiguous(sw_layout_of(x)) ? op_clone(b, x) : op_contiguous(b, x);
  result.shape[dim] *= times;
  return flat ? op_flatten(b, x, 0, -1) : op_reshape(b, x, sw_shape_of(&result));
}

static sw_status check_counts(const sw_array *counts, int64_t length) {
  if (sw_category_of(counts->dtype) != SW_INTEGER) {
    return SW_FAIL(SW_ERR_DTYPE,
                   "repeats is {}, but must be of an integer dtype; use to(\"int64\")",
                   sw_dtype_name(counts->dtype));
  }
  int64_t given = sw_layout_numel(&counts->layout);
  if (counts->layout.ndim > 1 || (given != length && given != 1)) {
    return SW_FAIL(
        SW_ERR_SHAPE,
        "repeats has shape {}, but there are {} elements to repeat; give a vector with a "
        "count for each, or one count for all",
        sw_shape_of(&counts->layout), length);
  }
  return sw_array_need_data(counts);
}

// Counts that were unsigned look negative from 2^63 on.
static sw_status add_up(const int64_t *counts, int64_t length, bool were_unsigned, int64_t *total) {
  *total = 0;
  for (int64_t i = 0; i < length; i++) {
    if (counts[i] < 0 && !were_unsigned) return bad_count(&SW_INT(counts[i]));
    if (counts[i] < 0 || counts[i] > INT64_MAX - *total) return too_long();
    *total += counts[i];
  }
  return SW_OK;
}

// The vector in which each i stands counts[i] times.
static sw_tensor *repeated_indices(sw_builder *b, sw_tensor *counts) {
  int64_t length = sw_layout_numel(sw_layout_of(counts));
  if (length == 0) return op_clone(b, counts);
  sw_tensor *dense = op_contiguous(b, op_to(b, counts, SW_INT64));
  // In a recording, a copy of even a real tensor has no bytes.
  SW_BUILD_TRY(b, sw_array_need_data(&dense->array));
  const int64_t *count = (const int64_t *)dense->array.storage->data + sw_layout_of(dense)->offset;
  int64_t total;
  SW_BUILD_TRY(b, add_up(count, length, counts->array.dtype == SW_UINT64, &total));
  sw_tensor *indices;
  sw_layout vector = {.ndim = 1, .shape = {total}, .strides = {1}};
  if (!sw_adopt(b, sw_tensor_allocate(SW_INT64, &vector, SW_CPU, &indices), &indices)) return NULL;
  int64_t *next = (int64_t *)indices->array.storage->data;
  for (int64_t i = 0; i < length; i++) {
    for (int64_t left = count[i]; left > 0; left--) *next++ = i;
  }
  return indices;
}

static sw_tensor *repeat_interleave(sw_builder *b) {
  sw_operand repeats = b->call->operands[sw_operand_index(b->call, "repeats")];
  sw_ints dims = sw_ints_argument(b->call, "dim");
  bool flat = dims.count == 0;
  sw_tensor *x = b->call->operands[0].tensor;
  if (sw_layout_of(x)->ndim == 0) x = op_unsqueeze(b, x, 0);
  int dim;
  SW_BUILD_TRY(b, sw_wrap_dim(flat ? -1 : dims.values[0], sw_layout_of(x)->ndim, &dim));
  int64_t length = flat ? sw_layout_numel(sw_layout_of(x)) : sw_layout_of(x)->shape[dim];
  if (repeats.tensor) {
    const sw_array *counts = &repeats.tensor->array;
    SW_BUILD_TRY(b, check_counts(counts, length));
    if (sw_layout_numel(&counts->layout) != 1) {
      sw_tensor *indices = repeated_indices(b, repeats.tensor);
      sw_operand operands[] = {SW_TENSOR(flat ? op_flatten(b, x, 0, -1) : x), SW_TENSOR(indices)};
      return sw_build(b, "indexSelect", operands, 2, SW_INTS(flat ? 0 : dim));
    }
    repeats.number = sw_scalar_load(sw_array_span(counts).data, counts->dtype);
  }
  int64_t times = 0;
  SW_BUILD_TRY(b, read_count(&repeats.number, length, &times));
  return repeat_evenly(b, x, dim, flat, times);
}

const sw_op sw_interleave_ops[] = {
    {"repeatInterleave",
     .parameters = SW_METHOD(SW_PARAMETER(OPERAND, "repeats", .indices = true),
                             SW_PARAMETER(INT, "dim", .optional = true)),
     .family = SW_FAMILY_COPY, .flags = SW_OP_UNSTABLE, SW_COMPOSITE(repeat_interleave)},
    {0},
};
