#include "apply/parameters.h"

#include <string.h>

#include "base/error.h"
#include "storage/scalar.h"

const sw_parameter sw_self_alone[] = {SW_SELF, {0}};
const sw_parameter sw_self_and_other[] = {SW_SELF, SW_PARAMETER(OPERAND, "other"), {0}};
const sw_parameter sw_self_and_dim[] = {SW_SELF, SW_DIM, {0}};

// The stretches of a call that arguments lie in: two of the operands, then three of the integers.
typedef enum { ONE_OPERAND, OPERAND_LIST, OPTION_INT, POSITIONAL_INT, INT_LIST } stretch;

static stretch stretch_of(const sw_parameter *parameter) {
  if (sw_is_operand(parameter)) return parameter->list ? OPERAND_LIST : ONE_OPERAND;
  if (!sw_is_one_int(parameter)) return INT_LIST;
  return parameter->option ? OPTION_INT : POSITIONAL_INT;
}

int sw_fixed_operand_count(const sw_parameter *parameters) {
  int count = 0;
  for (const sw_parameter *p = parameters; p->name; p++) count += stretch_of(p) == ONE_OPERAND;
  return count;
}

int sw_fixed_int_count(const sw_parameter *parameters) {
  int count = 0;
  bool has_list = false;
  for (const sw_parameter *p = parameters; p->name; p++) {
    count += !sw_is_operand(p);
    has_list |= stretch_of(p) == INT_LIST;
  }
  return count - has_list;
}

int sw_parameter_slot(const sw_parameter *parameters, const sw_parameter *parameter) {
  stretch own = stretch_of(parameter);
  int slot = 0;
  for (const sw_parameter *p = parameters; p->name; p++) {
    if (sw_is_operand(p) != sw_is_operand(parameter)) continue;
    slot += stretch_of(p) < own || (stretch_of(p) == own && p < parameter);
  }
  return slot;
}

const sw_parameter *sw_find_parameter(const sw_parameter *parameters, const char *name) {
  for (const sw_parameter *p = parameters; p->name; p++) {
    if (strcmp(p->name, name) == 0) return p;
  }
  return NULL;
}

const char *sw_choice_at(const sw_parameter *parameter, int64_t index, size_t *length) {
  if (index < 0) return NULL;
  for (const char *word = parameter->choices; *word; word += *length + (word[*length] == ' ')) {
    *length = strcspn(word, " ");
    if (index-- == 0) return word;
  }
  return NULL;
}

static sw_status check_operand(const sw_operand *operand, const sw_parameter *parameter) {
  bool takes_tensor = parameter->type != SW_PARAMETER_NUMBER;
  bool takes_number = sw_is_operand(parameter) && parameter->type != SW_PARAMETER_TENSOR;
  if (operand->tensor && takes_tensor) return SW_OK;
  sw_scalar_kind kind = operand->number.kind;
  bool is_number = !operand->tensor && kind > SW_SCALAR_NONE && kind <= SW_SCALAR_COMPLEX;
  if (is_number && takes_number) return sw_scalar_check_kind(&operand->number);
  if (!operand->tensor && kind == SW_SCALAR_NONE && parameter->optional && !parameter->has_default)
    return SW_OK;
  const char *wanted = takes_number ? "a tensor or a number" : "a tensor";
  const char *given = is_number ? "a number; wrap it with tensor()" : "nothing";
  return SW_FAIL(SW_ERR_ARGUMENT, "{} must be {}, but got {}", parameter->name,
                 takes_tensor ? wanted : "a number", operand->tensor ? "a tensor" : given);
}

static sw_status check_int_values(const sw_parameter *parameter, sw_ints ints) {
  size_t length;
  bool valid = parameter->list || parameter->type > SW_PARAMETER_CHOICE || ints.count <= 1;
  if (parameter->type == SW_PARAMETER_PAIRS) valid = ints.count % 2 == 0;
  for (int i = 0; i < ints.count; i++) {
    if (parameter->type == SW_PARAMETER_CHOICE)
      valid &= sw_choice_at(parameter, ints.values[i], &length) != NULL;
    if (parameter->type >= SW_PARAMETER_TEXT) valid &= ints.values[i] > 0 && ints.values[i] <= 255;
  }
  if (valid) return SW_OK;
  return SW_FAIL(SW_ERR_ARGUMENT, "{} is no value for {}", ints, parameter->name);
}

static sw_status check_ints(const sw_call *call) {
  const sw_parameter *parameters = call->op->parameters;
  int fixed = sw_fixed_int_count(parameters);
  int64_t left = call->ints.count - fixed;
  for (const sw_parameter *p = parameters; p->name; p++) {
    if (sw_is_operand(p)) continue;
    int slot = sw_parameter_slot(parameters, p);
    if (!sw_is_one_int(p) && slot < fixed) {
      int64_t length = call->ints.values[slot];
      if (length < 0 || length > left) {
        return SW_FAIL(SW_ERR_ARGUMENT, "the counts in {} do not match the lists that follow them",
                       call->ints);
      }
      left -= length;
    }
    SW_TRY(check_int_values(p, sw_ints_of(call, p)));
  }
  return SW_OK;
}

// Every call comes through here, so the common ones get by with a single pass.
sw_status sw_validate(const sw_call *call) {
  const sw_parameter *repeated = NULL;
  int operands = 0;
  int ints = 0;
  int lists = 0;
  bool restricted = false;
  for (const sw_parameter *p = call->op->parameters; p->name; p++) {
    if (stretch_of(p) == ONE_OPERAND) {
      if (operands < call->count) SW_TRY(check_operand(&call->operands[operands], p));
      operands++;
      continue;
    }
    if (sw_is_operand(p) || p->type == SW_PARAMETER_INDEX) repeated = p;
    if (sw_is_operand(p)) continue;
    ints++;
    lists += !sw_is_one_int(p);
    restricted |= p->type == SW_PARAMETER_CHOICE || p->type == SW_PARAMETER_PAIRS ||
                  p->type >= SW_PARAMETER_TEXT || (!p->list && p->optional != p->has_default);
  }
  if (call->count < operands || (call->count > operands && !repeated)) {
    return SW_FAIL(SW_ERR_ARGUMENT, "got {} operands, but takes {}", call->count, operands);
  }
  for (int i = operands; i < call->count; i++) SW_TRY(check_operand(&call->operands[i], repeated));
  int least = ints - (lists > 0);
  int most = lists > 0 ? SW_MAX_INTS : least;
  if (call->ints.count < least || call->ints.count > most) {
    return SW_FAIL(SW_ERR_ARGUMENT, "got {} integers, but takes {} to {}", call->ints.count, least,
                   most);
  }
  return restricted || lists > 1 ? check_ints(call) : SW_OK;
}

sw_ints sw_ints_of(const sw_call *call, const sw_parameter *parameter) {
  const sw_parameter *parameters = call->op->parameters;
  const int64_t *values = call->ints.values;
  int slot = sw_parameter_slot(parameters, parameter);
  if (sw_is_one_int(parameter)) return (sw_ints){values + slot, 1};
  int fixed = sw_fixed_int_count(parameters);
  int start = fixed;
  for (const sw_parameter *p = parameters; p < parameter; p++) {
    if (stretch_of(p) == INT_LIST) start += (int)values[sw_parameter_slot(parameters, p)];
  }
  int count = slot < fixed ? (int)values[slot] : call->ints.count - start;
  return count > 0 ? (sw_ints){values + start, count} : SW_NO_INTS;
}

// A name that the row lacks is a mistake in the op's own code, which its example meets at once.
static const sw_parameter *parameter_named(const sw_call *call, const char *name) {
  const sw_parameter *parameter = sw_find_parameter(call->op->parameters, name);
  if (!parameter) __builtin_trap();
  return parameter;
}

sw_ints sw_ints_argument(const sw_call *call, const char *name) {
  return sw_ints_of(call, parameter_named(call, name));
}

int64_t sw_int_argument(const sw_call *call, const char *name) {
  return call->ints.values[sw_parameter_slot(call->op->parameters, parameter_named(call, name))];
}

const char *sw_text_argument(const sw_call *call, const char *name, char out[SW_MAX_INTS + 1]) {
  sw_ints bytes = sw_ints_argument(call, name);
  for (int i = 0; i < bytes.count; i++) out[i] = (char)bytes.values[i];
  out[bytes.count] = '\0';
  return out;
}

int sw_operand_index(const sw_call *call, const char *name) {
  return sw_parameter_slot(call->op->parameters, parameter_named(call, name));
}

sw_tensor *sw_tensor_argument(const sw_call *call, const char *name) {
  return call->operands[sw_operand_index(call, name)].tensor;
}

double sw_number_argument(const sw_call *call, const char *name) {
  return sw_scalar_real(&call->operands[sw_operand_index(call, name)].number);
}
