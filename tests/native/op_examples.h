// One valid call for each name in the op table. Most are found from the op's parameters.
#ifndef SW_TESTS_OP_EXAMPLES_H
#define SW_TESTS_OP_EXAMPLES_H

#include "apply/apply.h"
#include "base/random.h"
#include "layout/index.h"
#include "ops/table.h"
#include "tensors.h"

enum { MOST_EXAMPLE_INTS = 32 };

// A letter for each operand, and the integers, to which the bytes of `text` are added.
typedef struct {
  const char *name;
  char letters[SW_MAX_FIXED_OPERANDS + 1];
  int int_count;
  int64_t ints[MOST_EXAMPLE_INTS];
  const char *text;
} op_recipe;

typedef struct {
  op_recipe recipe;
  sw_operand operands[SW_MAX_FIXED_OPERANDS];
  int count;
} op_example;

// `x` has shape [2, 2]. A "y" overlaps it, so that a write has to take a snapshot.
static inline sw_operand example_operand(char letter, sw_tensor *x) {
  switch (letter) {
    case 'x': return SW_TENSOR(x);
    case 'y': return SW_TENSOR(MADE(sw_unary, "T", x));
    case 'e': return SW_TENSOR(MADE(sw_slice, x, "0, 1"));
    case 'c': return SW_TENSOR(cast(x, SW_COMPLEX128));
    case 'm': return SW_TENSOR(cast(VECTOR(1, 0), SW_BOOL));
    case 'i': return SW_TENSOR(cast(VECTOR(1, 0, 1), SW_INT32));
    case 'v': return SW_TENSOR(MADE(sw_slice, x, "0"));
    case 's': return SW_TENSOR(VECTOR(1, 2));
    case 'b': return SW_TENSOR(MADE(sw_slice, x, "None"));
    case 'B': return SW_TENSOR(MADE(sw_slice, x, "None, None"));
    case 'p': return SW_TENSOR(MADE(sw_unary, "sigmoid", x));
    case 'j': return SW_TENSOR(cast(VECTOR(1, 0), SW_INT64));
    case 'J': return SW_TENSOR(cast(tensor_of(SW_INTS(2, 2), DOUBLES(1, 1, 0, 1)), SW_INT64));
    case '-': return (sw_operand){0};
    default: return SW_NUMBER(SW_INT(letter - '0'));
  }
}

static inline op_example example_from(const op_recipe *recipe, sw_tensor *x) {
  op_example example = {.recipe = *recipe};
  for (const char *letter = recipe->letters; *letter; letter++) {
    example.operands[example.count++] = example_operand(*letter, x);
  }
  for (const char *next = recipe->text; next && *next; next++) {
    example.recipe.ints[example.recipe.int_count++] = (unsigned char)*next;
  }
  return example;
}

static inline sw_status apply_example(const op_example *example, sw_tensor **out) {
  const op_recipe *recipe = &example->recipe;
  return sw_apply(recipe->name, example->operands, example->count,
                  (sw_ints){recipe->ints, recipe->int_count}, out);
}

// Calls that the search below would not find, or would find a dull form of.
static const op_recipe listed_recipes[] = {
    {"arange", "172", 2, {SW_FLOAT32, SW_CPU}, NULL},
    {"linspace", "01", 3, {SW_FLOAT32, SW_CPU, 5}, NULL},
    {"slice", "x", 4, {SW_PART_RANGE, 1, SW_OPEN_BOUND, -1}, NULL},
    {"set", "xy", 4, {SW_PART_RANGE, SW_OPEN_BOUND, SW_OPEN_BOUND, -1}, NULL},
    {"select", "x", 2, {1, -1}, NULL},
    {"narrow", "x", 3, {0, 1, 1}, NULL},
    {"permute", "x", 2, {1, 0}, NULL},
    {"transpose", "x", 2, {0, 1}, NULL},
    {"movedim", "x", 3, {1, 0, 1}, NULL},
    {"view", "x", 1, {-1}, NULL},
    {"unflatten", "x", 3, {0, 1, 2}, NULL},
    {"expand", "x", 3, {3, 2, 2}, NULL},
    {"flip", "x", 1, {0}, NULL},
    {"diagonal", "x", 3, {0, 0, 1}, NULL},
    {"unfold", "x", 3, {1, 1, 1}, NULL},
    {"asStrided", "x", 7, {2, 2, 2, 2, 1, 1, 1}, NULL},
    {"view(dtype)", "x", 1, {SW_INT16}, NULL},
    {"real", "c", 0, {0}, NULL},
    {"imag", "c", 0, {0}, NULL},
    {"viewAsReal", "c", 0, {0}, NULL},
    {"contiguous", "y", 0, {0}, NULL},
    {"to", "x", 3, {SW_FLOAT16, SW_CPU, false}, NULL},
    {"reshape", "y", 1, {4}, NULL},
    {"flatten", "y", 2, {0, 1}, NULL},
    {"rearrange", "x", 1, {14}, "a b -> (b n a)n=2"},
    {"reduce", "x", 2, {2, 12}, "a (b c) -> bc=1"},
    {"einsum", "xyv", 0, {0}, "ij,jk,k->ki"},
    {"pad", "x0", 5, {1, 1, 2, 3, 0}, NULL},
    {"roll", "y", 2, {1, 1}, NULL},
    {"repeatInterleave", "x2", 1, {0}, NULL},
    {"randint", "05", 3, {SW_INT32, SW_CPU, 3}, NULL},
    {"randperm", "", 3, {SW_INT32, SW_CPU, 4}, NULL},
    {"repeat", "x", 2, {2, 3}, NULL},
    {"indexSelect", "xi", 1, {1}, NULL},
    {"index", "xj", 8, {SW_PART_ELLIPSIS, 0, 0, 0, SW_PART_TENSOR}, NULL},
    {"indexPut", "xyj", 5, {false, SW_PART_TENSOR}, NULL},
    {"indexPut_", "xvi", 5, {true, SW_PART_TENSOR}, NULL},
    {"maskedSelect", "xm", 0, {0}, NULL},
    {"bincount", "jv", 1, {3}, NULL},
    {"quantile", "x1", 3, {true, 0, 0}, NULL},
    {"layerNorm", "xvv1", 1, {2}, NULL},
    {"batchNorm", "xssvv11", 1, {true}, NULL},
    {"fill_", "xe", 0, {0}, NULL},
    {"maskedFill_", "xme", 0, {0}, NULL},
    {"where", "mxy", 0, {0}, NULL},
    {"shareBufferTo", "xe", 0, {0}, NULL},
    {"requiresGrad_", "x", 1, {true}, NULL},
};

// Recipe `attempt` of all that suit the op's parameters. Returns false past the last.
static inline bool guess_recipe(const sw_op *op, int attempt, op_recipe *out) {
  int64_t integer = 1 - attempt % 2;
  attempt /= 2;
  int operands = 0;
  int fixed = out->int_count = sw_fixed_int_count(op->parameters);
  for (const sw_parameter *p = op->parameters; p->name; p++) {
    int slot = sw_parameter_slot(op->parameters, p);
    int64_t value = p->has_default ? (int64_t)p->default_value : integer;
    if (sw_is_operand(p)) {
      const char *letters =
          p->type == SW_PARAMETER_NUMBER ? "10" : (operands ? "yvJjmpbBe" : "xvJjpbB");
      if (p->optional && p->type == SW_PARAMETER_TENSOR) letters = "vy-";
      for (int copy = 0; copy <= p->list; copy++)
        out->letters[operands++] = letters[attempt % strlen(letters)];
      attempt /= (int)strlen(letters);
    } else if (sw_is_one_int(p)) {
      out->ints[slot] = value;
    } else {
      int length = p->type == SW_PARAMETER_PAIRS ? 2 : p->has_default || !p->optional;
      if (slot < fixed) out->ints[slot] = length;
      for (int i = 0; i < length; i++) out->ints[out->int_count++] = value;
    }
  }
  return attempt == 0;
}

// Whether the op takes the recipe. It leaves no trace of having tried.
static inline bool is_accepted(const op_recipe *recipe) {
  sw_mode mode = sw_suspend_mode();
  uint64_t random_state = sw_random_state;
  int first_new = kept_count;
  op_example example = example_from(recipe, tensor_of(SW_INTS(2, 2), DOUBLES(1, 2, 3, 4)));
  bool accepted = apply_example(&example, NULL) == SW_OK;
  for (; kept_count > first_new; kept[kept_count] = NULL) sw_release(kept[--kept_count]);
  sw_random_state = random_state;
  sw_restore_mode(mode);
  return accepted;
}

static inline op_example example_of(const char *name, sw_tensor *x) {
  for (size_t i = 0; i < sizeof listed_recipes / sizeof *listed_recipes; i++) {
    if (strcmp(listed_recipes[i].name, name) == 0) return example_from(&listed_recipes[i], x);
  }
  static op_recipe found;
  sw_call row;
  CHECK(sw_find_op(name, &row));
  for (int attempt = 0; found.name != name; attempt++) {
    op_recipe guess = {.name = name};
    if (!guess_recipe(row.op, attempt, &guess)) {
      (void)fprintf(stderr, "%s needs a line in listed_recipes: %s\n", name, sw_last_error());
      abort();
    }
    if (is_accepted(&guess)) found = guess;
  }
  return example_from(&found, x);
}

#endif
