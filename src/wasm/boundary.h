// What crosses between C and JavaScript. This layer is the only one that knows of JavaScript.
//
// Integers cross as doubles, in `sw_scratch`. An export that can fail returns SW_FAILED, and leaves
// the status for last_status(); any other value is its result.
#ifndef SW_WASM_BOUNDARY_H
#define SW_WASM_BOUNDARY_H

#include "apply/op.h"
#include "base/error.h"

#define SW_EXPORT(name) __attribute__((export_name(#name))) js_##name
#define SW_IMPORT(name) __attribute__((import_module("host"), import_name(#name))) host_##name

// No pointer is odd.
enum { SW_FAILED = 1 };
enum { SW_SCRATCH_BYTES = 1 << 16 };

// A number has its kind; a tensor has SW_JS_TENSOR, and its handle as `re`.
enum { SW_JS_TENSOR = -1 };
typedef struct {
  double kind;
  union {
    int64_t i;
    double re;
  };
  double im;
} sw_js_operand;

// A callback may overwrite it, so each export takes what it needs from it first.
extern struct sw_scratch {
  double ints[SW_MAX_INTS];
  sw_js_operand operands[SW_MAX_FIXED_OPERANDS];
  char bytes[SW_SCRATCH_BYTES];
} sw_scratch;

// Above 0, the memory cannot grow.
extern int sw_memory_locks;

uintptr_t sw_failure(sw_status status);

static inline uintptr_t sw_answer(sw_status status, const void *result) {
  return status == SW_OK ? (uintptr_t)result : sw_failure(status);
}

// Saturates well inside int64, so that sums of two cannot overflow. NaN is a range's open bound.
sw_ints sw_take_ints(const double *from, int count, int64_t *space);
void sw_take_operand(const sw_js_operand *from, sw_operand *out);
void sw_give_operand(const sw_operand *from, sw_js_operand *out);

// Hands JavaScript one record, as JSON.
void SW_IMPORT(emit)(const char *json);
// The same for JSON that is formatted as by SW_WRITE. A string goes by address.
#define SW_EMIT(...) sw_emit(SW_FORMAT(__VA_ARGS__))
void sw_emit(const sw_format_arg *args);
void sw_write_plan_json(sw_text *text, const sw_copy_plan *plan);
// Hands JavaScript a reference to a tensor.
void SW_IMPORT(emit_tensor)(sw_tensor *tensor);
// Hands over the tensors and frees the list, or fails.
uintptr_t sw_answer_list(sw_status status, const sw_tensor_list *list);

// 0 for no, and 2 for yes.
static inline uintptr_t sw_yes_or_no(sw_status status, const bool *yes) {
  return status == SW_OK ? 2 * *yes : sw_failure(status);
}

#endif
