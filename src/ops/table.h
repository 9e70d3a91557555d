// The op table. Each file of this layer holds some rows, with their rules beside them.
#ifndef SW_OPS_TABLE_H
#define SW_OPS_TABLE_H

#include "apply/op.h"

// Each ends with a row that has no name.
extern const sw_op sw_create_ops[], sw_random_ops[], sw_view_ops[], sw_copy_ops[], sw_join_ops[],
    sw_select_ops[], sw_write_ops[], sw_unary_ops[], sw_binary_ops[], sw_choice_ops[],
    sw_reduce_ops[], sw_along_ops[], sw_matmul_ops[], sw_handle_ops[];

// Row `index` of them all, or NULL past the end.
const sw_op *sw_op_at(int index);
// Sets `op` and `in_place` from either name of a row. Returns false if there is none.
bool sw_find_op(const char *name, sw_call *call);

#endif
