// An op's parameters, and where each one's argument lies in a call.
//
// Tensors and numbers are the call's operands, in order; those of a list or an index come last.
// Everything else is among its integers, in this order:
//   1. options that are one integer, such as `keepDim`
//   2. the other parameters that are one integer
//   3. the length of each list but the last
//   4. the lists
// Text is a list of its bytes, and an optional integer with no default is a list of none or one.
// Saved programs hold this layout, so a released op's parameters never change.
#ifndef SW_APPLY_PARAMETERS_H
#define SW_APPLY_PARAMETERS_H

#include "apply/op.h"

// As in SW_PARAMETERS(SW_SELF, SW_PARAMETER(INT, "dim", SW_DEFAULT(-1))).
#define SW_PARAMETERS(...) ((const sw_parameter[]){__VA_ARGS__, {0}})
// The type without its prefix, the name, then any other fields of sw_parameter.
#define SW_PARAMETER(TYPE, ...) \
  { .type = SW_PARAMETER_##TYPE, .name = __VA_ARGS__ }
#define SW_DEFAULT(VALUE) .optional = true, .has_default = true, .default_value = (VALUE)
// A parameter in JavaScript's options object.
#define SW_OPTION(TYPE, NAME, ...) SW_PARAMETER(TYPE, NAME, .option = true, __VA_ARGS__)

#define SW_SELF SW_PARAMETER(TENSOR, "self")
#define SW_DIM SW_PARAMETER(INT, "dim")
#define SW_INDICES SW_PARAMETER(TENSOR, "index", .indices = true)
// Those of a method: "self", then the ones given.
#define SW_METHOD(...) SW_PARAMETERS(SW_SELF, __VA_ARGS__)
// Integers that JavaScript takes as an array or one by one.
#define SW_SPREAD_INTS(NAME) SW_PARAMETER(INT, NAME, .list = true, .spread = true)
// No dims means all of them.
#define SW_REDUCED_DIMS SW_PARAMETER(INT, "dims", .list = true, .optional = true)
#define SW_KEEP_DIM SW_OPTION(FLAG, "keepDim", SW_DEFAULT(false))
// -1 stands for the default, or for that of the first operand.
#define SW_PLACEMENT \
  SW_OPTION(DTYPE, "dtype", SW_DEFAULT(-1)), SW_OPTION(DEVICE, "device", SW_DEFAULT(-1))

// Those of a method that takes nothing; a tensor or a number called "other"; one "dim".
extern const sw_parameter sw_self_alone[], sw_self_and_other[], sw_self_and_dim[];

static inline bool sw_is_operand(const sw_parameter *parameter) {
  return parameter->type <= SW_PARAMETER_OPERAND;
}

// Whether a parameter that is no operand always takes exactly one integer.
static inline bool sw_is_one_int(const sw_parameter *parameter) {
  return parameter->type <= SW_PARAMETER_CHOICE && !parameter->list &&
         parameter->optional == parameter->has_default;
}

// How many operands come before those of a list.
int sw_fixed_operand_count(const sw_parameter *parameters);
// How many integers come before the lists.
int sw_fixed_int_count(const sw_parameter *parameters);
// The position of `parameter` among the operands or the integers. For a list of integers, it is
// that of its length, which for the last list is past the fixed integers.
int sw_parameter_slot(const sw_parameter *parameters, const sw_parameter *parameter);
// NULL if there is none of that name.
const sw_parameter *sw_find_parameter(const sw_parameter *parameters, const char *name);
// Word `index` of a parameter's choices, which has `*length` bytes; or NULL if there is none.
const char *sw_choice_at(const sw_parameter *parameter, int64_t index, size_t *length);

// Checks the kinds and counts of a call's arguments against its op's parameters.
sw_status sw_validate(const sw_call *call);

// These read the arguments of a valid call. The op must have a parameter of that name.
sw_ints sw_ints_of(const sw_call *call, const sw_parameter *parameter);
sw_ints sw_ints_argument(const sw_call *call, const char *name);
// Also for a flag, a dtype, a device or the index of a choice.
int64_t sw_int_argument(const sw_call *call, const char *name);
// Copies text, with a NUL after it, and returns `out`.
const char *sw_text_argument(const sw_call *call, const char *name, char out[SW_MAX_INTS + 1]);
// The position of an operand, or of the first in a list.
int sw_operand_index(const sw_call *call, const char *name);
// NULL if it is a number, or was left out.
sw_tensor *sw_tensor_argument(const sw_call *call, const char *name);
double sw_number_argument(const sw_call *call, const char *name);

#endif
