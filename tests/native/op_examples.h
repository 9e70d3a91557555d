// One valid call for each name in the op table.
#ifndef SW_TESTS_OP_EXAMPLES_H
#define SW_TESTS_OP_EXAMPLES_H

#include "layout/index.h"
#include "ops/table.h"
#include "tensors.h"

typedef struct {
  const char *name;
  sw_operand operands[SW_MAX_FIXED_OPERANDS];
  int count;
  sw_ints ints;
} op_example;

// Name `index` of the table, in-place forms included, or NULL past the end.
static inline const char *op_name_at(int index) {
  for (int row = 0; sw_op_at(row); row++) {
    const sw_op *op = sw_op_at(row);
    if (index-- == 0) return op->name;
    if (op->write_name && index-- == 0) return op->write_name;
  }
  return NULL;
}

// `x` has shape [2, 2]. A "y" overlaps it, so that a write has to take a snapshot.
static inline sw_operand example_operand(char letter, sw_tensor *x) {
  switch (letter) {
    case 'x': return SW_TENSOR(x);
    case 'y': return SW_TENSOR(MADE(sw_unary, "T", x));
    case 'e': return SW_TENSOR(MADE(sw_slice, x, "0, 1"));
    case 'c': return SW_TENSOR(cast(x, SW_COMPLEX128));
    case 'm': return SW_TENSOR(cast(VECTOR(1, 0), SW_BOOL));
    case 'i': return SW_TENSOR(cast(VECTOR(1, 0, 1), SW_INT32));
    default: return SW_NUMBER(SW_INT(letter - '0'));
  }
}

// An op that is not listed takes what its row suggests.
static inline op_example example_of(const char *name, sw_tensor *x) {
  static const struct {
    const char *name, *letters;
    int count;
    int64_t ints[7];
  } listed[] = {
      {"arange", "172", 2, {SW_FLOAT32, SW_CPU}},
      {"linspace", "01", 3, {SW_FLOAT32, SW_CPU, 5}},
      {"slice", "x", 4, {SW_PART_RANGE, 1, SW_OPEN_BOUND, -1}},
      {"set", "xy", 4, {SW_PART_RANGE, SW_OPEN_BOUND, SW_OPEN_BOUND, -1}},
      {"select", "x", 2, {1, -1}},
      {"narrow", "x", 3, {0, 1, 1}},
      {"permute", "x", 2, {1, 0}},
      {"transpose", "x", 2, {0, 1}},
      {"movedim", "x", 3, {1, 0, 1}},
      {"view", "x", 1, {-1}},
      {"unflatten", "x", 3, {0, 1, 2}},
      {"expand", "x", 3, {3, 2, 2}},
      {"flip", "x", 1, {0}},
      {"diagonal", "x", 3, {0, 0, 1}},
      {"unfold", "x", 3, {1, 1, 1}},
      {"asStrided", "x", 7, {2, 2, 2, 2, 1, 1, 1}},
      {"view(dtype)", "x", 1, {SW_INT16}},
      {"real", "c", 0, {0}},
      {"imag", "c", 0, {0}},
      {"viewAsReal", "c", 0, {0}},
      {"contiguous", "y", 0, {0}},
      {"to", "x", 3, {SW_FLOAT16, SW_CPU, false}},
      {"reshape", "y", 1, {4}},
      {"flatten", "y", 2, {0, 1}},
      {"repeat", "x", 2, {2, 3}},
      {"indexSelect", "xi", 1, {1}},
      {"maskedSelect", "xm", 0, {0}},
      {"fill_", "xe", 0, {0}},
      {"maskedFill_", "xme", 0, {0}},
      {"where", "mxy", 0, {0}},
      {"shareBufferTo", "xe", 0, {0}},
      {"requiresGrad_", "x", 1, {true}},
  };
  static const int64_t zeros[SW_MAX_RANK];
  static const int64_t placement_and_shape[] = {SW_FLOAT32, SW_CPU, 2, 3};
  sw_call row;
  CHECK(sw_find_op(name, &row));
  op_example example = {.name = name, .ints = {zeros, row.op->min_ints}};
  if (row.op->family == SW_FAMILY_CREATE) {
    example.ints = (sw_ints){placement_and_shape, row.op->max_ints > 2 ? 4 : 2};
  }
  char suggested[SW_MAX_FIXED_OPERANDS + 1] = "";
  for (int i = 0; row.op->operands[i]; i++) {
    suggested[i] = *(row.op->operands[i] == 'N' ? "3" : (i == 0 ? "x" : "y"));
  }
  const char *letters = suggested;
  for (size_t i = 0; i < sizeof listed / sizeof *listed; i++) {
    if (strcmp(listed[i].name, name) != 0) continue;
    letters = listed[i].letters;
    example.ints = (sw_ints){listed[i].ints, listed[i].count};
  }
  for (; *letters; letters++) example.operands[example.count++] = example_operand(*letters, x);
  return example;
}

static inline sw_status apply_example(const op_example *example, sw_tensor **out) {
  return sw_apply(example->name, example->operands, example->count, example->ints, out);
}

#endif
