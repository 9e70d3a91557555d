#include "trace/call_text.h"

#include "apply/parameters.h"
#include "layout/index.h"
#include "storage/scalar.h"

static void write_operand(sw_text *text, const sw_step *step, int index) {
  if (step->sources[index] == SW_NO_VALUE) {
    SW_WRITE(text, "{}", &step->call.operands[index].number);
  } else {
    SW_WRITE(text, "%{}", step->sources[index]);
  }
}

static void write_operand_list(sw_text *text, const sw_step *step, int first) {
  for (int i = first; i < step->call.count; i++) {
    if (i > first) SW_WRITE(text, ", ");
    write_operand(text, step, i);
  }
}

static void write_range(sw_text *text, const int64_t *part) {
  for (int field = 1; field < SW_PART_LENGTH; field++) {
    bool open = part[field] == SW_OPEN_BOUND;
    if (field == 2 || (field == 3 && !open)) SW_WRITE(text, ":");
    if (!open) SW_WRITE(text, "{}", part[field]);
  }
}

static void write_index(sw_text *text, const sw_step *step, sw_ints parts) {
  int next_tensor = sw_fixed_operand_count(step->call.op->parameters);
  SW_WRITE(text, "\"");
  for (int i = 0; i < parts.count; i += SW_PART_LENGTH) {
    const int64_t *part = parts.values + i;
    if (i > 0) SW_WRITE(text, ", ");
    switch (part[0]) {
      case SW_PART_INTEGER: SW_WRITE(text, "{}", part[1]); break;
      case SW_PART_RANGE: write_range(text, part); break;
      case SW_PART_NEW_AXIS: SW_WRITE(text, "None"); break;
      case SW_PART_ELLIPSIS: SW_WRITE(text, "..."); break;
      default: write_operand(text, step, next_tensor++);
    }
  }
  SW_WRITE(text, "\"");
}

static void write_choice(sw_text *text, const sw_parameter *parameter, int64_t choice) {
  size_t length;
  const char *word = sw_choice_at(parameter, choice, &length);
  SW_WRITE(text, "\"");
  sw_text_append(text, word, length);
  SW_WRITE(text, "\"");
}

static void write_argument(sw_text *text, const sw_step *step, const sw_parameter *parameter) {
  if (sw_is_operand(parameter)) {
    int slot = sw_parameter_slot(step->call.op->parameters, parameter);
    (parameter->list ? write_operand_list : write_operand)(text, step, slot);
    return;
  }
  sw_ints ints = sw_ints_of(&step->call, parameter);
  if (parameter->type >= SW_PARAMETER_TEXT) {
    char bytes[SW_MAX_INTS + 1];
    SW_WRITE(text, "\"{}\"", sw_text_argument(&step->call, parameter->name, bytes));
  } else if (parameter->type >= SW_PARAMETER_SLICE) {
    write_index(text, step, ints);
  } else if (parameter->list || parameter->type == SW_PARAMETER_PAIRS) {
    SW_WRITE(text, "{}", ints);
  } else if (ints.count == 0) {
    SW_WRITE(text, "null");
  } else if (parameter->type == SW_PARAMETER_CHOICE) {
    write_choice(text, parameter, ints.values[0]);
  } else if (parameter->type == SW_PARAMETER_FLAG) {
    SW_WRITE(text, ints.values[0] ? "true" : "false");
  } else {
    SW_WRITE(text, "{}", ints.values[0]);
  }
}

// Whether leaving the argument off would mean the same. A positional default still shows.
static bool goes_unsaid(const sw_step *step, const sw_parameter *parameter) {
  if (parameter->type == SW_PARAMETER_DTYPE || parameter->type == SW_PARAMETER_DEVICE) return true;
  if (!parameter->optional) return false;
  bool hides_default = parameter->option && parameter->has_default;
  if (!sw_is_operand(parameter)) {
    sw_ints ints = sw_ints_of(&step->call, parameter);
    return ints.count == 0 ||
           (hides_default && ints.count == 1 && (double)ints.values[0] == parameter->default_value);
  }
  int slot = sw_parameter_slot(step->call.op->parameters, parameter);
  if (slot == step->call.count) return true;
  if (parameter->list || step->sources[slot] != SW_NO_VALUE) return false;
  const sw_scalar *number = &step->call.operands[slot].number;
  return number->kind == SW_SCALAR_NONE ||
         (hides_default && sw_scalar_real(number) == parameter->default_value);
}

void sw_write_call(sw_text *text, const sw_step *step) {
  const sw_parameter *first = step->call.op->parameters;
  const sw_parameter *end = first;
  for (const sw_parameter *p = first; p->name; p++) {
    if (!p->option && !goes_unsaid(step, p)) end = p + 1;
  }
  SW_WRITE(text, "{}(", sw_call_name(&step->call));
  for (const sw_parameter *p = first; p < end; p++) {
    if (p > first) SW_WRITE(text, ", ");
    write_argument(text, step, p);
  }
  bool has_options = false;
  for (const sw_parameter *p = end; p->name; p++) {
    if (goes_unsaid(step, p)) continue;
    SW_WRITE(text, "{}{}{}: ", has_options || end > first ? ", " : "", has_options ? "" : "{",
             p->name);
    write_argument(text, step, p);
    has_options = true;
  }
  SW_WRITE(text, has_options ? "})" : ")");
}
