// Packing arguments that are given by name into a call.
#ifndef SW_APPLY_ARGUMENTS_H
#define SW_APPLY_ARGUMENTS_H

#include "apply/op.h"

// As sw_apply_call(), for a `call` that has only its op and its flags so far.
sw_status sw_apply_by_name(sw_call call, sw_arguments arguments, sw_tensor **out);

#endif
