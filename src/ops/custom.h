// Ops that users define. Each is a row of its own, outside the table.
#ifndef SW_OPS_CUSTOM_H
#define SW_OPS_CUSTOM_H

#include "apply/op.h"

enum { SW_MAX_OP_NAME = 100 };

// The latest custom op of that name, or NULL.
const sw_op *sw_find_custom_op(const char *name);

#endif
