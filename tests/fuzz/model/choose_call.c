#include <math.h>

#include "choose.h"
#include "layout/index.h"
#include "ops/table.h"

bool is_among(const char *name, const char *names) {
  size_t length = strlen(name);
  for (const char *at = strstr(names, name); at; at = strstr(at + 1, name)) {
    if ((at == names || at[-1] == ' ') && (at[length] == ' ' || !at[length])) return true;
  }
  return false;
}

// `usual`, but now and then an extreme integer.
static int64_t perhaps_extreme(chooser *c, int64_t usual) {
  if (c->tame || choose_below(c, 16) < 15) return usual;
  static const int shifts[] = {63, 62, 61, 53, 52, 32, 31, 16, 0};
  uint64_t power = UINT64_C(1) << shifts[choose_below(c, sizeof shifts / sizeof *shifts)];
  uint64_t near = power + (uint64_t)choose_below(c, 3) - 1;
  return (int64_t)(choose_below(c, 3) == 2 ? 0 - near : near);
}

static int64_t choose_small(chooser *c) {
  static const int8_t values[] = {0, 1, 1, 2, -1, 0, 1, 2, 3, -2, 4, -1, 2, -3, 5, 16};
  return values[choose_below(c, sizeof values)];
}

static sw_scalar choose_number(chooser *c) {
  static const double edges[] = {0.5, -0.0, NAN, INFINITY, -1e300, 0x1p63, 2, 0.1};
  sw_scalar number = SW_INT(perhaps_extreme(c, choose_small(c)));
  if (c->tame) return number;
  number.kind = (sw_scalar_kind)choose_below(c, SW_SCALAR_COMPLEX + 1);
  if (number.kind == SW_SCALAR_BOOL) number.i &= 1;
  if (number.kind >= SW_SCALAR_WHOLE) number.re = (double)number.i;
  if (number.kind >= SW_SCALAR_FLOAT && choose_below(c, 2)) number.re = edges[choose_below(c, 8)];
  if (number.kind == SW_SCALAR_COMPLEX) number.im = choose_below(c, 3);
  return number;
}

static sw_tensor *from_pool(chooser *c) { return sw_retain(c->pool[choose_below(c, POOL_SIZE)]); }

// A view with the shape of `tensor` that overlaps it, or a transpose.
static sw_tensor *choose_alias(chooser *c, sw_tensor *tensor) {
  static const char *const indices[] = {"::-1", "..., ::-1", ":1", "..., -1:", "..."};
  sw_tensor *alias;
  int kind = choose_below(c, 6);
  sw_status status =
      kind < 5 ? sw_slice(tensor, indices[kind], &alias) : sw_unary("T", tensor, &alias);
  return status == SW_OK ? alias : sw_retain(tensor);
}

// A tensor that is likely to go with `first` as operand `index`.
static sw_tensor *choose_partner(chooser *c, const chosen_call *call, int index) {
  sw_tensor *first = call->operands[0].tensor;
  sw_ints shape = sw_shape(first);
  const char *name = call->op->name;
  if (index == 1 && sw_find_parameter(call->op->parameters, "mask")) {
    return choose_tensor(c, shape, SW_BOOL);
  }
  int kind = choose_below(c, 6);
  if (kind == 0) return from_pool(c);
  if (kind <= 2 && !is_among(name, "where")) return choose_alias(c, first);
  sw_dtype dtype = kind == 3 ? (sw_dtype)choose_below(c, SW_DTYPE_COUNT) : sw_dtype_of(first);
  if (c->tame) dtype = SW_FLOAT64;
  if (shape.count > 0 && is_among(name, "matmul")) {
    return choose_tensor(c, SW_INTS(shape.values[shape.count - 1], choose_below(c, 20)), dtype);
  }
  int dropped = kind == 4 ? choose_below(c, shape.count + 1) : 0;
  return choose_tensor(c, (sw_ints){shape.values + dropped, shape.count - dropped}, dtype);
}

// A short vector of integers, or some with the shape of `indexed`.
static sw_tensor *choose_indices(chooser *c, const sw_tensor *indexed) {
  sw_dtype dtype = c->tame ? SW_INT8 : (sw_dtype)choose_below(c, SW_FLOAT16);
  if (!c->tame && choose_below(c, 2)) return choose_tensor(c, sw_shape(indexed), dtype);
  return choose_tensor(c, SW_INTS(choose_below(c, 4)), dtype);
}

static void choose_operands(chooser *c, chosen_call *call) {
  const sw_parameter *parameters[SW_MAX_FIXED_OPERANDS];
  for (const sw_parameter *p = call->op->parameters; p->name; p++) {
    int count = p->list ? 1 + choose_below(c, 3) : 1;
    while (sw_is_operand(p) && count-- > 0) parameters[call->count++] = p;
  }
  for (int i = 0; i < call->count; i++) {
    const sw_parameter *p = parameters[i];
    if (p->optional && !p->has_default && choose_below(c, 4) == 0) continue;
    if (p->type == SW_PARAMETER_NUMBER ||
        (p->type == SW_PARAMETER_OPERAND && choose_below(c, 3) == 0)) {
      call->operands[i] = SW_NUMBER(choose_number(c));
    } else if (i > 0 && p->indices) {
      call->operands[i] = SW_TENSOR(choose_indices(c, call->operands[0].tensor));
    } else if (i > 0) {
      call->operands[i] = SW_TENSOR(choose_partner(c, call, i));
    } else if (is_among(call->name, "where")) {
      call->operands[i] = SW_TENSOR(choose_tensor(c, sw_shape(c->pool[0]), SW_BOOL));
    } else {
      call->operands[i] = SW_TENSOR(from_pool(c));
    }
  }
}

static void push(chooser *c, chosen_call *call, int64_t usual) {
  call->ints[call->int_count++] = perhaps_extreme(c, usual);
}

static void push_small(chooser *c, chosen_call *call, int count) {
  for (int i = 0; i < count; i++) push(c, call, choose_small(c));
}

static void push_index(chooser *c, chosen_call *call, int ndim) {
  for (int parts = choose_below(c, ndim + 2); parts > 0; parts--) {
    int kind = choose_below(c, 8);
    call->ints[call->int_count++] = kind <= SW_PART_ELLIPSIS ? kind : SW_PART_RANGE;
    for (int field = 1; field < SW_PART_LENGTH; field++) {
      bool open = kind != SW_PART_INTEGER && choose_below(c, 2);
      push(c, call, open ? SW_OPEN_BOUND : choose_small(c));
    }
  }
}

// A shape with `count` elements.
static void push_factors(chooser *c, chosen_call *call, int64_t count) {
  for (int dims = choose_below(c, 5); dims > 0; dims--) {
    int64_t factor = 1 + choose_below(c, 5);
    if (count % factor != 0) continue;
    push(c, call, factor);
    count /= factor;
  }
  push(c, call, choose_below(c, 2) ? count : -1);
}

static void push_expansion(chooser *c, chosen_call *call, sw_ints shape) {
  for (int added = choose_below(c, 3); added > 0; added--) push(c, call, choose_below(c, 4));
  for (int d = 0; d < shape.count; d++) {
    push(c, call, shape.values[d] == 1 ? 1 + choose_below(c, 4) : -1);
  }
}

static int64_t choose_value(chooser *c, const sw_parameter *parameter) {
  switch (parameter->type) {
    case SW_PARAMETER_DTYPE: return choose_below(c, SW_DTYPE_COUNT + 1) - 1;
    case SW_PARAMETER_DEVICE: return choose_below(c, SW_DEVICE_COUNT + 1) - 1;
    case SW_PARAMETER_FLAG: return choose_below(c, 2);
    default: return choose_small(c);
  }
}

static void push_by_parameters(chooser *c, chosen_call *call) {
  const sw_parameter *parameters = call->op->parameters;
  int fixed = call->int_count = sw_fixed_int_count(parameters);
  for (const sw_parameter *p = parameters; p->name; p++) {
    if (sw_is_operand(p)) continue;
    int slot = sw_parameter_slot(parameters, p);
    if (sw_is_one_int(p)) {
      call->ints[slot] = perhaps_extreme(c, choose_value(c, p));
      continue;
    }
    int length = choose_below(c, p->list ? 4 : 3);
    if (slot < fixed) call->ints[slot] = length;
    push_small(c, call, length);
  }
}

static void choose_ints(chooser *c, chosen_call *call) {
  const sw_op *op = call->op;
  const sw_tensor *first = call->count > 0 ? call->operands[0].tensor : NULL;
  sw_ints shape = first ? sw_shape(first) : SW_NO_INTS;
  if (is_among(op->name, "slice set")) {
    push_index(c, call, shape.count);
  } else if (is_among(op->name, "view reshape")) {
    push_factors(c, call, sw_numel(first));
  } else if (is_among(op->name, "unflatten") && shape.count > 0) {
    int dim = choose_below(c, shape.count);
    push(c, call, dim);
    push_factors(c, call, shape.values[dim]);
  } else if (is_among(op->name, "permute")) {
    int turn = choose_below(c, 4);
    for (int d = 0; d < shape.count; d++) push(c, call, (d + turn) % shape.count);
  } else if (is_among(op->name, "expand")) {
    push_expansion(c, call, shape);
  } else if (is_among(op->name, "movedim")) {
    push(c, call, 1);
    push_small(c, call, 2);
  } else if (is_among(op->name, "asStrided")) {
    int ndim = choose_below(c, 4);
    for (int i = 0; i < 2; i++) push(c, call, ndim);
    push_small(c, call, 2 * ndim + choose_below(c, 2));
  } else if (is_among(op->name, "view(dtype)")) {
    push(c, call, choose_below(c, SW_DTYPE_COUNT));
  } else {
    push_by_parameters(c, call);
  }
}

void choose_call(chooser *c, const char *name, chosen_call *call) {
  sw_call row;
  REQUIRE(sw_find_op(name, &row));
  *call = (chosen_call){.name = name, .op = row.op, .in_place = row.in_place};
  choose_operands(c, call);
  choose_ints(c, call);
}

sw_status apply_call(const chosen_call *call, sw_tensor **out) {
  return sw_apply(call->name, call->operands, call->count, (sw_ints){call->ints, call->int_count},
                  out);
}

void release_call(chosen_call *call) {
  for (int i = 0; i < call->count; i++) sw_release(call->operands[i].tensor);
}

void run_sequence(chooser *c, const char *const *names, int name_count) {
  enum { MOST_STEPS = 16, MOST_ELEMENTS = 256 };
  for (int i = 0; i < MOST_STEPS && c->next < c->end; i++) {
    chosen_call call;
    choose_call(c, names[choose_below(c, name_count)], &call);
    sw_tensor *result = NULL;
    if (apply_call(&call, &result) == SW_OK && result && sw_numel(result) <= MOST_ELEMENTS) {
      add_to_pool(c, result);
    } else {
      sw_release(result);
    }
    release_call(&call);
  }
}
