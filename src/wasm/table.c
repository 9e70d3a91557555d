// Exports that describe the op table, from which the glue makes its methods.
#include "ops/table.h"

#include "wasm/boundary.h"

static bool is_differentiable(const sw_op *op) {
  if (op->flags & SW_OP_LEAVES_GRAPH) return false;
  return op->gradient || op->compose || op->family == SW_FAMILY_VIEW;
}

static void write_parameter(sw_text *text, const sw_op *op, const sw_parameter *p) {
  static const char *const types[] = {"tensor", "number", "operand", "int",   "flag",
                                      "dtype",  "device", "choice",  "pairs", "slice",
                                      "index",  "text",   "sizes"};
  SW_WRITE(text,
           "{\"name\":\"{}\",\"type\":\"{}\",\"choices\":\"{}\",\"slot\":{},\"defaultAt\":{},",
           p->name, types[p->type], p->choices ? p->choices : "",
           sw_parameter_slot(op->parameters, p), p->has_default ? (uintptr_t)&p->default_value : 0);
  SW_WRITE(text,
           "\"list\":{},\"optional\":{},\"option\":{},\"spread\":{},\"indices\":{},\"oneInt\":{}}",
           p->list, p->optional, p->option, p->spread, p->indices, sw_is_one_int(p));
}

// Every import waits for this text, so a row leaves out parameters that the one before it shares.
static void write_row(sw_text *text, const sw_op *op, const sw_op *before) {
  static const char *const families[] = {"create",      "view",   "copy",  "write",
                                         "elementwise", "reduce", "along", "matmul",
                                         "order",       "random", "nn",    "state"};
  SW_WRITE(text, "{\"id\":{},\"name\":\"{}\",\"inPlaceName\":\"{}\",\"family\":\"{}\",",
           (uintptr_t)op, op->name, op->write_name ? op->write_name : "", families[op->family]);
  SW_WRITE(
      text,
      "\"differentiable\":{},\"internal\":{},\"operandCount\":{},\"intCount\":{},\"results\":[",
      is_differentiable(op), (op->flags & SW_OP_INTERNAL) != 0,
      sw_fixed_operand_count(op->parameters), sw_fixed_int_count(op->parameters));
  for (int i = 0; i < SW_MAX_RESULTS && op->results[i]; i++) {
    SW_WRITE(text, "{}\"{}\"", i > 0 ? "," : "", op->results[i]);
  }
  if (before && before->parameters == op->parameters) {
    SW_WRITE(text, "]}");
    return;
  }
  SW_WRITE(text, "],\"parameters\":[");
  for (const sw_parameter *p = op->parameters; p->name; p++) {
    if (p > op->parameters) SW_WRITE(text, ",");
    write_parameter(text, op, p);
  }
  SW_WRITE(text, "]}");
}

// One record a row. An op's id is the address of its row, plus 1 for its in-place form.
void SW_EXPORT(describe_ops)(void) {
  const sw_op *before = NULL;
  const sw_op *op;
  for (int i = 0; (op = sw_op_at(i)); i++, before = op) {
    write_row(&(sw_text){sw_scratch.bytes, SW_SCRATCH_BYTES, 0}, op, before);
    host_emit(sw_scratch.bytes);
  }
}
