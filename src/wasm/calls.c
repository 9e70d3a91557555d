// Exports that run ops.
#include <math.h>

#include "apply/apply.h"
#include "base/heap.h"
#include "layout/index.h"
#include "wasm/boundary.h"

// See describe_ops().
static const sw_op *op_of(uintptr_t id) { return (const sw_op *)(id & ~1U); }

// A callback may dispose of the operands while the op runs, so they are held until it ends. One
// result is the answer; several are handed over.
static uintptr_t apply(uintptr_t id, const sw_operand *operands, int count, sw_ints ints) {
  sw_call call = {op_of(id), operands, count, ints, .in_place = id & 1};
  for (int i = 0; i < count; i++) sw_retain(operands[i].tensor);
  sw_tensor *results[SW_MAX_RESULTS];
  sw_status status = sw_apply_call(&call, results);
  for (int i = 0; i < count; i++) sw_release(operands[i].tensor);
  if (status != SW_OK) return sw_failure(status);
  int result_count = sw_result_count(call.op);
  if (result_count == 1) return (uintptr_t)results[0];
  for (int i = 0; i < result_count; i++) host_emit_tensor(results[i]);
  return 0;
}

uintptr_t SW_EXPORT(apply_to_tensor)(uintptr_t id, sw_tensor *tensor, int int_count) {
  int64_t ints[SW_MAX_INTS];
  sw_operand operand;
  operand.tensor = tensor;
  operand.number.kind = SW_SCALAR_NONE;
  return apply(id, &operand, 1, sw_take_ints(sw_scratch.ints, int_count, ints));
}

uintptr_t SW_EXPORT(apply)(uintptr_t id, const sw_js_operand *given, int count, int int_count) {
  int64_t ints[SW_MAX_INTS];
  sw_operand few[SW_MAX_FIXED_OPERANDS];
  sw_operand *operands =
      count > SW_MAX_FIXED_OPERANDS ? sw_heap_alloc((uint64_t)count * sizeof *few) : few;
  if (!operands) return sw_failure(sw_blame(op_of(id)->name, SW_ERR_OUT_OF_MEMORY));
  for (int i = 0; i < count; i++) sw_take_operand(&given[i], &operands[i]);
  uintptr_t answer = apply(id, operands, count, sw_take_ints(sw_scratch.ints, int_count, ints));
  if (operands != few) sw_heap_free(operands);
  return answer;
}

// Parses the index whose text is in the scratch bytes, and puts its parts in the scratch integers.
// Returns how many integers that took, which is never odd.
uintptr_t SW_EXPORT(parse_index)(size_t length) {
  sw_index index;
  sw_status status = sw_index_parse(sw_scratch.bytes, length, false, &index);
  if (status != SW_OK) return sw_failure(status);
  for (int i = 0; i < index.count; i++) {
    sw_scratch.ints[i] = index.values[i] == SW_OPEN_BOUND ? NAN : (double)index.values[i];
  }
  return (uintptr_t)index.count;
}

static int64_t integer(double value) {
  int64_t result;
  sw_take_ints(&value, 1, &result);
  return result;
}

uintptr_t SW_EXPORT(split)(sw_tensor *tensor, double size, double dim) {
  sw_tensor_list pieces;
  return sw_answer_list(sw_split(tensor, integer(size), integer(dim), &pieces), &pieces);
}

// `sizes` has room for as many integers after it.
uintptr_t SW_EXPORT(split_sizes)(sw_tensor *tensor, double *sizes, int count, double dim) {
  sw_tensor_list pieces;
  sw_ints ints = sw_take_ints(sizes, count, (int64_t *)(sizes + count));
  return sw_answer_list(sw_split_sizes(tensor, ints, integer(dim), &pieces), &pieces);
}

uintptr_t SW_EXPORT(chunk)(sw_tensor *tensor, double chunks, double dim) {
  sw_tensor_list pieces;
  return sw_answer_list(sw_chunk(tensor, integer(chunks), integer(dim), &pieces), &pieces);
}

uintptr_t SW_EXPORT(unbind)(sw_tensor *tensor, double dim) {
  sw_tensor_list pieces;
  return sw_answer_list(sw_unbind(tensor, integer(dim), &pieces), &pieces);
}

uintptr_t SW_EXPORT(meshgrid)(sw_tensor *const *vectors, int count, bool xy) {
  // They lie in the scratch bytes, which an observer overwrites. A count beyond any rank is
  // refused.
  sw_tensor *taken[SW_MAX_RANK];
  for (int i = 0; i < count && i < SW_MAX_RANK; i++) taken[i] = vectors[i];
  sw_tensor_list grids;
  return sw_answer_list(sw_meshgrid(count <= SW_MAX_RANK ? taken : vectors, count, xy, &grids),
                        &grids);
}
