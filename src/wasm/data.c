// Exports that move elements in and out.
#include "apply/observer.h"
#include "base/heap.h"
#include "engine/cast.h"
#include "graph/region.h"
#include "layout/reshape.h"
#include "storage/scalar.h"
#include "wasm/boundary.h"

// A real tensor for `count` elements at the shape in the integers. It is never recorded.
uintptr_t SW_EXPORT(allocate)(sw_dtype dtype, double count, int rank) {
  int64_t ints[SW_MAX_INTS];
  sw_layout flat = {.ndim = 1, .shape = {(int64_t)count}};
  sw_layout layout;
  sw_tensor *tensor = NULL;
  sw_status status = sw_resolve_shape(&flat, sw_take_ints(sw_scratch.ints, rank, ints), &layout);
  if (status == SW_OK) {
    sw_layout_make_row_major(&layout);
    status = sw_tensor_allocate(dtype, &layout, SW_CPU, &tensor);
  }
  return sw_answer(sw_blame("tensor", status), tensor);
}

// Casts `count` elements of the scratch bytes into a new tensor, from its element `start` on.
// Numbers that were written out, unlike those of a typed array, must fit.
uintptr_t SW_EXPORT(load)(sw_tensor *tensor, size_t start, sw_dtype from, size_t count,
                          bool must_fit) {
  sw_dtype to = tensor->array.dtype;
  bool may_not_fit =
      sw_category_of(to) == SW_INTEGER || (sw_is_complex(from) && !sw_is_complex(to));
  for (size_t i = 0; must_fit && may_not_fit && i < count; i++) {
    sw_scalar value = sw_scalar_load(sw_scratch.bytes + i * sw_item_size(from), from);
    sw_status status = sw_blame("tensor", sw_scalar_check_fits(&value, to));
    if (status != SW_OK) return sw_failure(status);
  }
  sw_engine_cast(tensor->array.storage->data + start * sw_item_size(to), to, sw_scratch.bytes, from,
                 count);
  return 0;
}

// The address goes by the scratch area, since that of a byte may be odd.
static uintptr_t give_address(sw_status status, const void *address) {
  sw_scratch.ints[0] = (double)(uintptr_t)address;
  return sw_answer(status, NULL);
}

uintptr_t SW_EXPORT(data)(const sw_tensor *tensor) {
  void *data = NULL;
  sw_status status = sw_data(tensor, &data);
  return give_address(status, data);
}

// Gives the address of the elements in logical order as `dtype`. If that takes a copy, it is in the
// block that is returned, for the caller to free.
uintptr_t SW_EXPORT(read)(const sw_tensor *tensor, sw_dtype dtype) {
  if (sw_dtype_of(tensor) == dtype && sw_is_contiguous(tensor)) return js_data(tensor);
  sw_status status = sw_tensor_begin_read(tensor);
  if (status != SW_OK) return sw_failure(status);
  int64_t nbytes = sw_saturating_product(sw_numel(tensor), sw_item_size(dtype));
  void *block = sw_heap_alloc((uint64_t)nbytes);
  if (!block) return sw_failure(SW_ERR_OUT_OF_MEMORY);
  give_address(sw_read(tensor, dtype, block, (size_t)nbytes), block);
  return (uintptr_t)block;
}

// Only 64-bit integers become bigints.
static uintptr_t give_scalar(sw_status status, const sw_tensor *tensor, sw_operand *value) {
  if (value->number.kind == SW_SCALAR_INT && sw_dtype_of(tensor) != SW_INT64)
    value->number = SW_FLOAT((double)value->number.i);
  if (status == SW_OK) sw_give_operand(value, sw_scratch.operands);
  return sw_answer(status, NULL);
}

// A read that is `quiet`, as for printing, makes no tensor a capture of recompute().
uintptr_t SW_EXPORT(get)(const sw_tensor *tensor, int count, bool quiet) {
  int64_t ints[SW_MAX_INTS];
  sw_operand value = {0};
  sw_region *region = sw_current_region;
  if (quiet) sw_current_region = NULL;
  sw_status status = sw_get(tensor, sw_take_ints(sw_scratch.ints, count, ints), &value.number);
  sw_current_region = region;
  return give_scalar(status, tensor, &value);
}

uintptr_t SW_EXPORT(item)(const sw_tensor *tensor) {
  sw_operand value = {0};
  return give_scalar(sw_item(tensor, &value.number), tensor, &value);
}

// Lends a tensor's bytes. The handle that comes back keeps them alive, whatever the borrower does.
uintptr_t SW_EXPORT(lend)(const sw_tensor *tensor) {
  sw_tensor *loan = NULL;
  sw_status status = sw_tensor_begin_read(tensor);
  if (status == SW_OK && !sw_is_contiguous(tensor)) {
    status =
        SW_FAIL(SW_ERR_NOT_CONTIGUOUS,
                "shape {} with strides {} is not one run of bytes; call contiguous() first, and "
                "copy_() the result back if you write to it",
                sw_shape(tensor), sw_strides(tensor));
  }
  if (status == SW_OK) status = sw_tensor_wrap(&tensor->array, &loan);
  return sw_answer(sw_blame("withData", status), loan);
}

void SW_EXPORT(end_loan)(sw_tensor *loan, bool written) {
  if (written) {
    sw_storage_bump(loan->array.storage, "withData");
    sw_report_write("withData", &loan->array, SW_WROTE_UNKNOWN);
  }
  sw_release(loan);
}
