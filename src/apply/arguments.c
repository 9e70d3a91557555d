#include "apply/arguments.h"

#include <math.h>
#include <string.h>

#include "apply/apply.h"
#include "apply/parameters.h"
#include "base/error.h"
#include "base/heap.h"
#include "layout/index.h"

typedef struct {
  const sw_parameter *parameters;
  sw_operand *operands;
  int operand_count;
  int64_t ints[SW_MAX_INTS];
  int int_count;
} packed_call;

static const sw_argument *find_argument(sw_arguments arguments, const char *name) {
  for (int i = 0; i < arguments.count; i++) {
    if (strcmp(arguments.items[i].name, name) == 0) return &arguments.items[i];
  }
  return NULL;
}

// A field that is filled but would not be read, or NULL. Passing over it would give a wrong result:
// a sum over {"dims", .text = "1"} would be one over every dim.
static const char *stray_field(const sw_parameter *parameter, const sw_argument *argument) {
  bool is_text = parameter->type >= SW_PARAMETER_SLICE;
  bool is_operand = sw_is_operand(parameter);
  bool has_tensors = (is_operand && parameter->list) || parameter->type == SW_PARAMETER_INDEX;
  bool has_number = argument->number.kind != SW_SCALAR_NONE;
  if (argument->tensor && (!is_operand || has_tensors)) return "tensor";
  if (argument->tensors.count > 0 && !has_tensors) return "tensors";
  if (argument->text && !is_text && parameter->type != SW_PARAMETER_CHOICE) return "text";
  if (argument->ints.count > 0 && (is_text || is_operand || has_number)) return "ints";
  return has_number && (is_text || has_tensors) ? "number" : NULL;
}

static const char *field_for(const sw_parameter *parameter) {
  if (parameter->type == SW_PARAMETER_INDEX) return ".text, with .tensors for each \"?\"";
  if (parameter->type >= SW_PARAMETER_SLICE || parameter->type == SW_PARAMETER_CHOICE)
    return ".text";
  if (!sw_is_operand(parameter))
    return parameter->list || parameter->type == SW_PARAMETER_PAIRS ? ".ints" : ".number";
  if (parameter->list) return ".tensors";
  return parameter->type == SW_PARAMETER_NUMBER ? ".number" : ".tensor";
}

// Also counts the tensors that come in lists.
static sw_status check_names(const sw_parameter *parameters, sw_arguments arguments,
                             uint64_t *listed) {
  SW_TRY(sw_check_count(arguments.count));
  for (int i = 0; i < arguments.count; i++) {
    const sw_argument *argument = &arguments.items[i];
    const sw_parameter *parameter =
        argument->name ? sw_find_parameter(parameters, argument->name) : NULL;
    if (!parameter) {
      return SW_FAIL(SW_ERR_ARGUMENT, "there is no parameter \"{}\"; sw_op_signature() lists them",
                     argument->name ? argument->name : "");
    }
    if (find_argument(arguments, argument->name) != argument)
      return SW_FAIL(SW_ERR_ARGUMENT, "{} is given twice; give it once", argument->name);
    SW_TRY(sw_check_count(argument->ints.count));
    SW_TRY(sw_check_count(argument->tensors.count));
    const char *stray = stray_field(parameter, argument);
    if (stray) {
      return SW_FAIL(SW_ERR_ARGUMENT, "{} does not go in .{}; give it as {}", argument->name, stray,
                     field_for(parameter));
    }
    *listed += (uint64_t)argument->tensors.count;
  }
  return SW_OK;
}

static sw_status append_int(packed_call *call, int64_t value) {
  if (call->int_count == SW_MAX_INTS) {
    return SW_FAIL(SW_ERR_ARGUMENT, "the lists and text have over {} entries; shorten them",
                   SW_MAX_INTS);
  }
  call->ints[call->int_count++] = value;
  return SW_OK;
}

static sw_status append_ints(packed_call *call, sw_ints ints) {
  for (int i = 0; i < ints.count; i++) SW_TRY(append_int(call, ints.values[i]));
  return SW_OK;
}

static sw_status wrong_field(const sw_parameter *parameter, const char *field) {
  return SW_FAIL(SW_ERR_ARGUMENT, "{} has no value of its type; give it as {}", parameter->name,
                 field);
}

static sw_status one_int(const sw_parameter *parameter, const sw_argument *argument, int64_t *out) {
  sw_scalar_kind kind = argument->number.kind;
  if (parameter->type != SW_PARAMETER_CHOICE || !argument->text) {
    *out = argument->number.i;
    return kind == SW_SCALAR_INT || kind == SW_SCALAR_BOOL ? SW_OK
                                                           : wrong_field(parameter, "SW_INT()");
  }
  size_t length;
  const char *word;
  for (*out = 0; (word = sw_choice_at(parameter, *out, &length)); ++*out) {
    if (strlen(argument->text) == length && memcmp(argument->text, word, length) == 0) return SW_OK;
  }
  return SW_FAIL(SW_ERR_ARGUMENT, "{} is \"{}\", but must be one of: {}", parameter->name,
                 argument->text, parameter->choices);
}

static sw_status append_list(packed_call *call, const sw_parameter *parameter,
                             const sw_argument *argument) {
  if (parameter->type < SW_PARAMETER_SLICE) {
    if (argument->number.kind == SW_SCALAR_NONE) return append_ints(call, argument->ints);
    int64_t value;
    SW_TRY(one_int(parameter, argument, &value));
    return append_int(call, value);
  }
  const char *text = argument->text;
  if (!text) return wrong_field(parameter, "text");
  if (parameter->type >= SW_PARAMETER_TEXT) {
    for (; *text; text++) SW_TRY(append_int(call, (unsigned char)*text));
    return SW_OK;
  }
  sw_index index;
  SW_TRY(sw_index_parse(text, strlen(text), parameter->type == SW_PARAMETER_INDEX, &index));
  return append_ints(call, (sw_ints){index.values, index.count});
}

static sw_status pack_argument(packed_call *call, const sw_parameter *parameter,
                               const sw_argument *argument) {
  int slot = sw_parameter_slot(call->parameters, parameter);
  for (int i = 0; argument && i < argument->tensors.count; i++) {
    call->operands[call->operand_count++] = SW_TENSOR(argument->tensors.items[i]);
  }
  sw_argument by_default = {0};
  if (parameter->has_default) {
    double value = parameter->default_value;
    by_default.number = value == trunc(value) ? SW_INT((int64_t)value) : SW_FLOAT(value);
  }
  if (!argument && !parameter->optional)
    return SW_FAIL(SW_ERR_ARGUMENT, "{} is missing, and has no default", parameter->name);
  const sw_argument *given = argument ? argument : &by_default;
  if (sw_is_operand(parameter)) {
    if (!parameter->list) call->operands[slot] = (sw_operand){given->tensor, given->number};
    return SW_OK;
  }
  if (sw_is_one_int(parameter)) return one_int(parameter, given, &call->ints[slot]);
  int start = call->int_count;
  if (argument || parameter->has_default) SW_TRY(append_list(call, parameter, given));
  if (slot < sw_fixed_int_count(call->parameters)) call->ints[slot] = call->int_count - start;
  return SW_OK;
}

sw_status sw_apply_by_name(sw_call call, sw_arguments arguments, sw_tensor **out) {
  packed_call packed;
  packed.parameters = call.op->parameters;
  packed.operand_count = sw_fixed_operand_count(packed.parameters);
  packed.int_count = sw_fixed_int_count(packed.parameters);
  uint64_t room = (uint64_t)packed.operand_count;
  SW_TRY(sw_blame(sw_call_name(&call), check_names(packed.parameters, arguments, &room)));
  packed.operands = sw_heap_alloc(room * sizeof *packed.operands);
  sw_status status = packed.operands ? SW_OK : SW_ERR_OUT_OF_MEMORY;
  for (const sw_parameter *p = packed.parameters; p->name && status == SW_OK; p++) {
    status = pack_argument(&packed, p, find_argument(arguments, p->name));
  }
  call.operands = packed.operands;
  call.count = packed.operand_count;
  call.ints = (sw_ints){packed.ints, packed.int_count};
  if (status == SW_OK) status = sw_apply_call(&call, out);
  sw_heap_free(packed.operands);
  return sw_blame(sw_call_name(&call), status);
}
