// What a row of the op table says about its op.
#ifndef SW_APPLY_OP_H
#define SW_APPLY_OP_H

#include "engine/map.h"
#include "layout/views.h"
#include "tensor/tensor.h"

typedef struct {
  const sw_op *op;
  const sw_operand *operands;
  int count;
  sw_ints ints;
  bool in_place;  // the `write_name` form of the op
  bool dry;       // being recorded: even an op with no tensor operand gives a meta result
} sw_call;

typedef enum {
  SW_EFFECT_SAME,      // a new handle on the first operand
  SW_EFFECT_VIEW,      // of the first operand
  SW_EFFECT_DETACHED,  // a view outside the graph
  SW_EFFECT_FRESH,     // a new storage
  SW_EFFECT_WRITE,     // to `layout` in the first operand's storage
} sw_effect;

// What a call will do. It depends only on the operands' layouts, dtypes and devices.
typedef struct {
  sw_effect effect;
  sw_dtype dtype;
  sw_dtype common;  // that the operands are promoted to
  sw_device device;
  sw_layout layout;
  size_t short_run;  // of an elementwise op: its length, if it is one short dense run, else 0
} sw_outcome;

typedef enum {
  SW_FAMILY_CREATE,
  SW_FAMILY_VIEW,
  SW_FAMILY_COPY,
  SW_FAMILY_WRITE,
  SW_FAMILY_ELEMENTWISE,
  SW_FAMILY_REDUCE,
  SW_FAMILY_ALONG,
  SW_FAMILY_MATMUL,
  SW_FAMILY_STATE,
  SW_FAMILY_CUSTOM,
} sw_family;

enum {
  SW_OP_IN_STEP = 1 << 0,      // it may read an element of an input and then write over it
  SW_OP_FILLS = 1 << 1,        // it writes one value, so indices may meet in its destination
  SW_OP_MAY_FILL = 1 << 6,     // the same, if its second operand is a number
  SW_OP_ADDRESSES = 1 << 2,    // it places a view in the storage, not in its input
  SW_OP_SETS_DEVICE = 1 << 3,  // its second integer is a device, or -1
  SW_OP_UNSTABLE = 1 << 4,     // after it, the inputs' layouts do not decide every later layout
  SW_OP_USES_GRAD = 1 << 5,    // it reads or changes collected gradients
  SW_OP_REBINDS = 1 << 7,      // it changes what a handle is
  SW_OP_OWN_FLAG = 1 << 8,     // this bit and those above it are the family's own
};

// What a gradient reads: bits for the first three operands, and one for the result.
enum { SW_SAVES_0 = 1, SW_SAVES_1 = 2, SW_SAVES_2 = 4, SW_SAVES_RESULT = 8, SW_SAVES_ALL = 16 };
enum { SW_MAX_FIXED_OPERANDS = 3, SW_MAX_INTS = 136 };

typedef struct sw_backprop sw_backprop;
// The gradient for one operand, at any shape that broadcasts to or from the operand's.
typedef sw_tensor *sw_gradient_rule(sw_backprop *b, int operand);

struct sw_op {
  const char *name;
  const char *write_name;  // of its in-place form, if it has one
  // A letter an operand: T a tensor, N a number, X either, O either or none. "*" repeats the last.
  const char *operands;
  uint8_t family;
  uint8_t min_ints, max_ints;
  uint8_t saves[SW_MAX_FIXED_OPERANDS];  // for each operand, what its gradient reads
  uint32_t flags;

  // Checks the call and fills in the outcome, which starts as the first operand's dtype and the
  // device of the operands. Meta tensors, recordings and real calls all come through here.
  sw_status (*infer)(const sw_call *call, sw_outcome *outcome);
  // Checks the operands' values, if they have any. Optional.
  sw_status (*check)(const sw_call *call, const sw_outcome *outcome);
  // Fills a fresh result, or the destination of a write.
  void (*run)(const sw_call *call, const sw_outcome *outcome, sw_span out);
  // Replaces the three above for an op that is more than a function of bytes.
  sw_status (*perform)(const sw_call *call, sw_tensor **out);
  sw_gradient_rule *gradient;

  union {
    sw_view_rule *view;
    const sw_map_kernel *kernels;
    const struct sw_reduction *reduction;
    int variant;
  };
};

static inline const char *sw_call_name(const sw_call *call) {
  return call->in_place ? call->op->write_name : call->op->name;
}

// The array of an operand that is a tensor.
static inline const sw_array *sw_input(const sw_call *call, int index) {
  return &call->operands[index].tensor->array;
}

#endif
