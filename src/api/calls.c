// The named C functions. Each only packs its arguments for sw_apply().
#include <string.h>

#include "apply/op.h"
#include "base/error.h"
#include "base/heap.h"
#include "layout/index.h"

static sw_status apply_to(const char *name, sw_tensor *tensor, sw_ints ints, sw_tensor **out) {
  return sw_apply(name, &SW_TENSOR(tensor), 1, ints, out);
}

// Applies an op whose integers are several lists, one after the other.
static sw_status apply_lists(const char *name, const sw_operand *operand, const sw_ints *lists,
                             int list_count, sw_tensor **out) {
  int64_t ints[SW_MAX_INTS];
  int count = 0;
  for (int l = 0; l < list_count; l++) {
    SW_TRY(sw_blame(name, sw_check_rank(lists[l].count)));
    for (int i = 0; i < lists[l].count; i++) ints[count++] = lists[l].values[i];
  }
  return sw_apply(name, operand, operand != NULL, (sw_ints){ints, count}, out);
}

static sw_status apply_indexed(const char *name, const sw_operand *operands, int count,
                               const char *text, sw_tensor **out) {
  if (!text) return sw_blame(name, SW_FAIL(SW_ERR_ARGUMENT, "the index is NULL; pass text"));
  sw_index index;
  SW_TRY(sw_blame(name, sw_index_parse(text, strlen(text), false, &index)));
  return sw_apply(name, operands, count, (sw_ints){index.values, index.count}, out);
}

sw_status sw_unary(const char *name, sw_tensor *tensor, sw_tensor **out) {
  return apply_to(name, tensor, SW_NO_INTS, out);
}

sw_status sw_binary(const char *name, sw_tensor *tensor, sw_operand other, sw_tensor **out) {
  return sw_apply(name, (sw_operand[]){SW_TENSOR(tensor), other}, 2, SW_NO_INTS, out);
}

sw_status sw_reduce(const char *name, sw_tensor *tensor, sw_ints dims, bool keep_dim,
                    sw_tensor **out) {
  return apply_lists(name, &SW_TENSOR(tensor), (sw_ints[]){SW_INTS(keep_dim), dims}, 2, out);
}

sw_status sw_along(const char *name, sw_tensor *tensor, int dim, sw_tensor **out) {
  return apply_to(name, tensor, SW_INTS(dim), out);
}

sw_status sw_create(const char *name, sw_ints shape, sw_dtype dtype, sw_device device,
                    sw_tensor **out) {
  return apply_lists(name, NULL, (sw_ints[]){SW_INTS(dtype, device), shape}, 2, out);
}

sw_status sw_full(sw_ints shape, sw_scalar value, sw_dtype dtype, sw_device device,
                  sw_tensor **out) {
  return apply_lists("full", &SW_NUMBER(value), (sw_ints[]){SW_INTS(dtype, device), shape}, 2, out);
}

sw_status sw_arange(sw_scalar start, sw_scalar end, sw_scalar step, sw_dtype dtype,
                    sw_device device, sw_tensor **out) {
  sw_operand numbers[] = {SW_NUMBER(start), SW_NUMBER(end), SW_NUMBER(step)};
  return sw_apply("arange", numbers, 3, SW_INTS(dtype, device), out);
}

sw_status sw_manual_seed(uint64_t seed) {
  sw_operand number = {.number = {.kind = SW_SCALAR_UINT, .u = seed}};
  return sw_apply("manualSeed", &number, 1, SW_NO_INTS, NULL);
}

sw_status sw_slice(sw_tensor *tensor, const char *index, sw_tensor **out) {
  return apply_indexed("slice", &SW_TENSOR(tensor), 1, index, out);
}

sw_status sw_select(sw_tensor *tensor, int dim, int64_t index, sw_tensor **out) {
  return apply_to("select", tensor, SW_INTS(dim, index), out);
}

sw_status sw_narrow(sw_tensor *tensor, int dim, int64_t start, int64_t length, sw_tensor **out) {
  return apply_to("narrow", tensor, SW_INTS(dim, start, length), out);
}

sw_status sw_permute(sw_tensor *tensor, sw_ints dims, sw_tensor **out) {
  return apply_to("permute", tensor, dims, out);
}

sw_status sw_transpose(sw_tensor *tensor, int dim0, int dim1, sw_tensor **out) {
  return apply_to("transpose", tensor, SW_INTS(dim0, dim1), out);
}

sw_status sw_movedim(sw_tensor *tensor, int from, int to, sw_tensor **out) {
  return apply_to("movedim", tensor, SW_INTS(1, from, to), out);
}

sw_status sw_view(sw_tensor *tensor, sw_ints shape, sw_tensor **out) {
  return apply_to("view", tensor, shape, out);
}

sw_status sw_view_dtype(sw_tensor *tensor, sw_dtype dtype, sw_tensor **out) {
  return apply_to("view(dtype)", tensor, SW_INTS(dtype), out);
}

sw_status sw_squeeze(sw_tensor *tensor, sw_ints dims, sw_tensor **out) {
  return apply_to("squeeze", tensor, dims, out);
}

sw_status sw_unsqueeze(sw_tensor *tensor, int dim, sw_tensor **out) {
  return apply_to("unsqueeze", tensor, SW_INTS(dim), out);
}

sw_status sw_unflatten(sw_tensor *tensor, int dim, sw_ints sizes, sw_tensor **out) {
  return apply_lists("unflatten", &SW_TENSOR(tensor), (sw_ints[]){SW_INTS(dim), sizes}, 2, out);
}

sw_status sw_expand(sw_tensor *tensor, sw_ints shape, sw_tensor **out) {
  return apply_to("expand", tensor, shape, out);
}

sw_status sw_flip(sw_tensor *tensor, sw_ints dims, sw_tensor **out) {
  return apply_to("flip", tensor, dims, out);
}

sw_status sw_diagonal(sw_tensor *tensor, int64_t offset, int dim1, int dim2, sw_tensor **out) {
  return apply_to("diagonal", tensor, SW_INTS(offset, dim1, dim2), out);
}

sw_status sw_unfold(sw_tensor *tensor, int dim, int64_t size, int64_t step, sw_tensor **out) {
  return apply_to("unfold", tensor, SW_INTS(dim, size, step), out);
}

sw_status sw_as_strided(sw_tensor *tensor, sw_ints shape, sw_ints strides, int64_t offset,
                        sw_tensor **out) {
  sw_ints lists[] = {SW_INTS(shape.count, strides.count), shape, strides, SW_INTS(offset)};
  return apply_lists("asStrided", &SW_TENSOR(tensor), lists, 4, out);
}

sw_status sw_reshape(sw_tensor *tensor, sw_ints shape, sw_tensor **out) {
  return apply_to("reshape", tensor, shape, out);
}

sw_status sw_contiguous(sw_tensor *tensor, sw_tensor **out) {
  return sw_unary("contiguous", tensor, out);
}

sw_status sw_to(sw_tensor *tensor, sw_dtype dtype, sw_device device, sw_tensor **out) {
  return apply_to("to", tensor, SW_INTS(dtype, device, false), out);
}

sw_status sw_clone(sw_tensor *tensor, sw_tensor **out) { return sw_unary("clone", tensor, out); }

sw_status sw_join(const char *name, sw_tensor *const *tensors, int count, int dim,
                  sw_tensor **out) {
  SW_TRY(sw_blame(name, sw_check_count(count)));
  sw_operand *operands = sw_heap_alloc((uint64_t)count * sizeof *operands);
  if (!operands) return sw_blame(name, SW_ERR_OUT_OF_MEMORY);
  for (int i = 0; i < count; i++) operands[i] = SW_TENSOR(tensors[i]);
  sw_status status = sw_apply(name, operands, count, SW_INTS(dim), out);
  sw_heap_free(operands);
  return status;
}

sw_status sw_copy(sw_tensor *destination, sw_tensor *source) {
  return sw_binary("copy_", destination, SW_TENSOR(source), NULL);
}

sw_status sw_set(sw_tensor *destination, const char *index, sw_operand value) {
  return apply_indexed("set", (sw_operand[]){SW_TENSOR(destination), value}, 2, index, NULL);
}

sw_status sw_fill(sw_tensor *destination, sw_scalar value) {
  return sw_binary("fill_", destination, SW_NUMBER(value), NULL);
}

sw_status sw_bump_version(sw_tensor *tensor) { return sw_unary("bumpVersion", tensor, NULL); }

sw_status sw_inplace_assign(sw_tensor *tensor, sw_tensor *other) {
  return sw_binary("inplaceAssign", tensor, SW_TENSOR(other), NULL);
}

sw_status sw_share_buffer_to(sw_tensor *source, sw_tensor *destination) {
  return sw_binary("shareBufferTo", source, SW_TENSOR(destination), NULL);
}

sw_status sw_set_requires_grad(sw_tensor *tensor, bool on) {
  return apply_to("requiresGrad_", tensor, SW_INTS(on), NULL);
}
