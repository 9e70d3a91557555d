// What the rows for indexing by tensors share: those that read in gather.c, and those that write in
// scatter.c.
#ifndef SW_OPS_INDEXING_H
#define SW_OPS_INDEXING_H

#include "ops/gradient.h"
#include "ops/index_tables.h"

// One way of indexing. The gradient of each of its ops is another of them.
typedef struct sw_indexing {
  sw_index_planner *plan;
  const char *read, *write, *add;  // the names of its ops
} sw_indexing;

extern const sw_indexing sw_by_parts, sw_by_vector, sw_by_element;

// In a gradient rule, these index `x` as the op that is being differentiated did.
sw_tensor *sw_read_alike(sw_builder *b, sw_tensor *x);
// It writes `values`, which have the shape of the selection, into `x`, and gives `x`.
sw_tensor *sw_write_alike(sw_builder *b, sw_tensor *x, sw_tensor *values, bool adds);

#endif
