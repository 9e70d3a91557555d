// What a row of the op table says about its op. docs/extending.md walks through adding one.
#ifndef SW_APPLY_OP_H
#define SW_APPLY_OP_H

#include "engine/map.h"
#include "layout/views.h"
#include "tensor/tensor.h"

// One call of an op. Its arguments travel as two flat lists, which is also how the graph and saved
// programs hold them. apply/parameters.h finds an argument in them by its name.
typedef struct {
  const sw_op *op;
  const sw_operand *operands;  // the tensors and numbers
  int count;                   // of operands
  sw_ints ints;                // all the other arguments
  bool in_place;               // it is a call of the op's `write_name`
  bool dry;                    // it is being recorded, so its result is meta whatever its operands
  void *prepared;              // while the op runs, what its `prepare` made
} sw_call;

typedef enum {
  SW_EFFECT_SAME,      // a new handle on the first operand
  SW_EFFECT_VIEW,      // of the first operand
  SW_EFFECT_DETACHED,  // a view outside the graph
  SW_EFFECT_FRESH,     // a new storage
  SW_EFFECT_WRITE,     // to `layout` in the first operand's storage
} sw_effect;

// What a call will do. It depends only on the operands' layouts, dtypes and devices.
typedef struct sw_outcome {
  sw_effect effect;
  sw_dtype dtype;
  sw_dtype common;  // that the operands are promoted to
  sw_device device;
  sw_layout layout;
  size_t short_run;    // of an elementwise op: its length, if it is one short dense run, else 0
  unsigned reordered;  // of a short run: bit i says that operand i is first copied into its layout
  // Optional. A check of values that these dtypes call for, which comes before the op's `prepare`.
  sw_status (*check_values)(const sw_call *call, const struct sw_outcome *outcome);
} sw_outcome;

typedef enum {
  SW_FAMILY_CREATE,  // it reads no operand's elements
  SW_FAMILY_VIEW,
  SW_FAMILY_COPY,
  SW_FAMILY_WRITE,
  SW_FAMILY_ELEMENTWISE,
  SW_FAMILY_REDUCE,
  SW_FAMILY_ALONG,  // it runs along one dim, and keeps the shape
  SW_FAMILY_MATMUL,
  SW_FAMILY_ORDER,   // it sorts, searches or counts
  SW_FAMILY_RANDOM,  // it draws by the values of an operand
  SW_FAMILY_NN,      // a layer or a loss
  SW_FAMILY_STATE,   // it changes a handle or the library, and no element
  SW_FAMILY_CUSTOM,
} sw_family;

enum {
  // It reads an element of an input only just before it writes the same index of its result, so
  // the two may be the very same bytes.
  SW_OP_IN_STEP = 1 << 0,
  // It writes one value everywhere, so two indices of its destination may reach one element.
  SW_OP_FILLS = 1 << 1,
  // The same, if its second operand is a number.
  SW_OP_MAY_FILL = 1 << 2,
  // It can reach any part of the storage, not just the part that its input sees.
  SW_OP_ADDRESSES = 1 << 3,
  // The layouts of its operands do not decide those that follow, so a replay must infer them anew.
  SW_OP_UNSTABLE = 1 << 4,
  // It reads or changes the gradients that leaves have collected.
  SW_OP_USES_GRAD = 1 << 5,
  // It changes what a handle refers to.
  SW_OP_REBINDS = 1 << 6,
  // A view or a composite op whose results never require grad.
  SW_OP_LEAVES_GRAPH = 1 << 7,
  // JavaScript gets no method for it.
  SW_OP_INTERNAL = 1 << 8,
  // It moves every element of its last operand through the copy engine, or else writes a number to
  // every element of its destination. An observer finds out for itself what any other op reaches.
  SW_OP_PLAIN_COPY = 1 << 11,
  // This bit and those above it mean what the op's family says.
  SW_OP_OWN_FLAG = 1 << 12,
};

enum {
  SW_MAX_FIXED_OPERANDS = 8,  // a row's operands, apart from those in a list
  SW_MAX_INTS = 512,
};

// What backward must keep for a gradient rule.
enum {
  SW_SAVES_0 = 1 << 0,  // the first operand; bit n stands for operand n
  SW_SAVES_1 = 1 << 1,
  SW_SAVES_2 = 1 << 2,
  SW_SAVES_3 = 1 << 3,
  SW_SAVES_4 = 1 << 4,
  SW_SAVES_RESULT = 1 << SW_MAX_FIXED_OPERANDS,
  SW_SAVES_INDICES = SW_SAVES_RESULT << 1,               // the second result
  SW_SAVES_LIST = SW_SAVES_RESULT << 2,                  // the operands in a list or an index
  SW_SAVES_ALL = SW_SAVES_LIST | (SW_SAVES_RESULT - 1),  // every operand
};

typedef struct sw_builder sw_builder;
// The gradient for one operand, at any shape that broadcasts to or from the operand's.
typedef sw_tensor *sw_gradient_rule(sw_builder *b, int operand);

struct sw_op {
  const char *name;
  const char *write_name;  // of its in-place form, if it has one
  // In the order of the JavaScript call, ending with one that has no name. An op whose first is
  // called "self" is a method.
  const sw_parameter *parameters;
  // The names of its results, if it has several. Only the first can have a gradient.
  const char *results[SW_MAX_RESULTS];
  sw_family family;
  uint32_t flags;

  // An op is written in one of three ways. The first is a function of bytes, in these steps.
  //
  // Checks the call and fills in the outcome, which starts as a fresh tensor with the first
  // operand's dtype, on the operands' device. Meta tensors and recordings come through here too.
  sw_status (*infer)(const sw_call *call, sw_outcome *outcome);
  // Optional, and skipped for meta tensors. Does what may still fail before any byte changes: it
  // checks the operands' values, or takes a block from sw_heap_alloc() for `run` to work in. The
  // block is freed afterwards, after a failure too.
  sw_status (*prepare)(const sw_call *call, const sw_outcome *outcome, void **block);
  // Fills a fresh result, or the destination of a write. It is skipped if that is empty.
  void (*run)(const sw_call *call, const sw_outcome *outcome, sw_span out);

  // The second is over other ops: see SW_COMPOSITE in ops/builder.h.
  sw_tensor *(*compose)(sw_builder *b);

  // The third does everything itself. `out` has a place for each result.
  sw_status (*perform)(const sw_call *call, sw_tensor **out);

  // A view needs none, and a composite op only to save less than its parts would.
  sw_gradient_rule *gradient;
  // For each operand, what its gradient reads. The operands in a list go by the first entry.
  uint16_t saves[SW_MAX_FIXED_OPERANDS];

  // Optional, for an elementwise op whose arguments decide between kernels. It returns those to use
  // in place of `kernels`, and sets bit n of `unread` if they do not take operand n.
  const sw_map_kernel *(*choose_kernels)(const sw_call *call, const sw_outcome *outcome,
                                         unsigned *unread);

  // For rows that share their functions.
  union {
    sw_view_rule *view;
    const sw_map_kernel *kernels;
    const struct sw_reduction *reduction;
    const struct sw_indexing *indexing;
    int variant;
  };
};

static inline const char *sw_call_name(const sw_call *call) {
  return call->in_place ? call->op->write_name : call->op->name;
}

// How many places `out` needs. A write has one too, and leaves it NULL.
static inline int sw_result_count(const sw_op *op) {
  int count = 1;
  while (count < SW_MAX_RESULTS && op->results[count]) count++;
  return count;
}

static inline bool sw_needs_preparing(const sw_call *call, const sw_outcome *outcome) {
  return call->op->prepare || outcome->check_values;
}

// Sets the call's `prepared`, which the caller frees, after a failure too.
static inline sw_status sw_prepare(sw_call *call, const sw_outcome *outcome) {
  sw_status status = outcome->check_values ? outcome->check_values(call, outcome) : SW_OK;
  return status == SW_OK && call->op->prepare ? call->op->prepare(call, outcome, &call->prepared)
                                              : status;
}

// The array of an operand that is a tensor.
static inline const sw_array *sw_input(const sw_call *call, int index) {
  return &call->operands[index].tensor->array;
}

#endif
