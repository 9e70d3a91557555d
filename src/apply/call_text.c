#include "apply/call_text.h"

#include "apply/parameters.h"
#include "layout/index.h"
#include "storage/scalar.h"

typedef struct {
  sw_call call;
  const int *labels;
} labelled_call;

static bool is_tensor(const labelled_call *site, int index) {
  return site->labels ? site->labels[index] >= 0 : site->call.operands[index].tensor != NULL;
}

static void write_operand(sw_text *text, const labelled_call *site, int index) {
  if (is_tensor(site, index)) {
    SW_WRITE(text, "%{}", site->labels ? site->labels[index] : index);
  } else {
    SW_WRITE(text, "{}", &site->call.operands[index].number);
  }
}

static void write_operand_list(sw_text *text, const labelled_call *site, int first) {
  for (int i = first; i < site->call.count; i++) {
    if (i > first) SW_WRITE(text, ", ");
    write_operand(text, site, i);
  }
}

static void write_range(sw_text *text, const int64_t *part) {
  for (int field = 1; field < SW_PART_LENGTH; field++) {
    bool open = part[field] == SW_OPEN_BOUND;
    if (field == 2 || (field == 3 && !open)) SW_WRITE(text, ":");
    if (!open) SW_WRITE(text, "{}", part[field]);
  }
}

static void write_index(sw_text *text, const labelled_call *site, sw_ints parts) {
  int next_tensor = sw_fixed_operand_count(site->call.op->parameters);
  SW_WRITE(text, "\"");
  for (int i = 0; i < parts.count; i += SW_PART_LENGTH) {
    const int64_t *part = parts.values + i;
    if (i > 0) SW_WRITE(text, ", ");
    switch (part[0]) {
      case SW_PART_INTEGER: SW_WRITE(text, "{}", part[1]); break;
      case SW_PART_RANGE: write_range(text, part); break;
      case SW_PART_NEW_AXIS: SW_WRITE(text, "None"); break;
      case SW_PART_ELLIPSIS: SW_WRITE(text, "..."); break;
      default: write_operand(text, site, next_tensor++);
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

static void write_argument(sw_text *text, const labelled_call *site,
                           const sw_parameter *parameter) {
  if (sw_is_operand(parameter)) {
    int slot = sw_parameter_slot(site->call.op->parameters, parameter);
    (parameter->list ? write_operand_list : write_operand)(text, site, slot);
    return;
  }
  sw_ints ints = sw_ints_of(&site->call, parameter);
  if (parameter->type >= SW_PARAMETER_TEXT) {
    char bytes[SW_MAX_INTS + 1];
    SW_WRITE(text, "\"{}\"", sw_text_argument(&site->call, parameter->name, bytes));
  } else if (parameter->type >= SW_PARAMETER_SLICE) {
    write_index(text, site, ints);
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
static bool goes_unsaid(const labelled_call *site, const sw_parameter *parameter) {
  if (parameter->type == SW_PARAMETER_DTYPE || parameter->type == SW_PARAMETER_DEVICE) return true;
  if (!parameter->optional) return false;
  bool hides_default = parameter->option && parameter->has_default;
  if (!sw_is_operand(parameter)) {
    sw_ints ints = sw_ints_of(&site->call, parameter);
    return ints.count == 0 ||
           (hides_default && ints.count == 1 && (double)ints.values[0] == parameter->default_value);
  }
  int slot = sw_parameter_slot(site->call.op->parameters, parameter);
  if (slot == site->call.count) return true;
  if (parameter->list || is_tensor(site, slot)) return false;
  const sw_scalar *number = &site->call.operands[slot].number;
  return number->kind == SW_SCALAR_NONE ||
         (hides_default && sw_scalar_real(number) == parameter->default_value);
}

void sw_write_call(sw_text *text, const sw_call *call, const int *labels) {
  const labelled_call *site = &(labelled_call){*call, labels};
  const sw_parameter *first = site->call.op->parameters;
  const sw_parameter *end = first;
  for (const sw_parameter *p = first; p->name; p++) {
    if (!p->option && !goes_unsaid(site, p)) end = p + 1;
  }
  SW_WRITE(text, "{}(", sw_call_name(&site->call));
  for (const sw_parameter *p = first; p < end; p++) {
    if (p > first) SW_WRITE(text, ", ");
    write_argument(text, site, p);
  }
  bool has_options = false;
  for (const sw_parameter *p = end; p->name; p++) {
    if (goes_unsaid(site, p)) continue;
    SW_WRITE(text, "{}{}{}: ", has_options || end > first ? ", " : "", has_options ? "" : "{",
             p->name);
    write_argument(text, site, p);
    has_options = true;
  }
  SW_WRITE(text, has_options ? "})" : ")");
}
