#include "ops/indexing.h"

#include "ops/table.h"

const sw_indexing sw_by_parts = {sw_plan_by_parts, "index", "indexPut_", "indexPut_"};
const sw_indexing sw_by_vector = {sw_plan_by_vector, "indexSelect", "indexCopy_", "indexAdd_"};
const sw_indexing sw_by_element = {sw_plan_by_element, "gather", "scatter_", "scatterAdd_"};

static sw_tensor *along_dim_alike(sw_builder *b, const char *name, sw_tensor *x,
                                  sw_tensor *values) {
  sw_tensor *index = sw_saved(b, sw_operand_index(b->call, "index"));
  sw_operand operands[] = {SW_TENSOR(x), SW_TENSOR(index), SW_TENSOR(values)};
  return sw_build(b, name, operands, values ? 3 : 2, sw_ints_argument(b->call, "dim"));
}

static sw_tensor *by_parts_alike(sw_builder *b, const char *name, sw_tensor *x, sw_tensor *values,
                                 bool adds) {
  sw_operand operands[2 + SW_MAX_RANK] = {SW_TENSOR(x), SW_TENSOR(values)};
  int count = values ? 2 : 1;
  for (int i = sw_fixed_operand_count(b->call->op->parameters); i < b->node->count; i++) {
    operands[count++] = SW_TENSOR(sw_saved(b, i));
  }
  sw_ints parts = sw_ints_argument(b->call, "parts");
  if (!values) return sw_build(b, name, operands, count, parts);
  int64_t ints[SW_MAX_INTS] = {adds};
  for (int i = 0; i < parts.count; i++) ints[1 + i] = parts.values[i];
  return sw_build(b, name, operands, count, (sw_ints){ints, 1 + parts.count});
}

sw_tensor *sw_read_alike(sw_builder *b, sw_tensor *x) {
  const sw_indexing *way = b->call->op->indexing;
  return way == &sw_by_parts ? by_parts_alike(b, way->read, x, NULL, false)
                             : along_dim_alike(b, way->read, x, NULL);
}

sw_tensor *sw_write_alike(sw_builder *b, sw_tensor *x, sw_tensor *values, bool adds) {
  const sw_indexing *way = b->call->op->indexing;
  const char *name = adds ? way->add : way->write;
  return way == &sw_by_parts ? by_parts_alike(b, name, x, values, adds)
                             : along_dim_alike(b, name, x, values);
}
