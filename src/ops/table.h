// The op table. Each file of this layer holds some rows, with their rules beside them, as an array
// that ends with a row that has no name. table.c lists those arrays.
#ifndef SW_OPS_TABLE_H
#define SW_OPS_TABLE_H

#include "apply/parameters.h"

// Row `index` of them all, or NULL past the end.
const sw_op *sw_op_at(int index);
// Sets `op` and `in_place` from either name of a row. Returns false if there is none.
bool sw_find_op(const char *name, sw_call *call);
// The same, failing with ARGUMENT.
sw_status sw_need_op(const char *name, sw_call *call);

#endif
