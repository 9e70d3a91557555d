// Integers of rank 0 that promotion narrows. uint8 [3] with an int64 of rank 0 computes in uint8,
// as with a number, yet the int64's value may not fit that. It never wraps round.
#ifndef SW_OPS_NARROWING_H
#define SW_OPS_NARROWING_H

#include "apply/op.h"

// Whether any operand is such an integer, whatever its value.
bool sw_narrows(const sw_call *call, sw_dtype common);
// For arithmetic: fails with ARGUMENT if one does not fit.
sw_status sw_check_narrowed(const sw_call *call, const sw_outcome *outcome);
// For an op that fills part of a tensor with its last operand: the same for that one.
sw_status sw_check_fill_value(const sw_call *call, const sw_outcome *outcome);
// For a comparison: copies the operands, with an infinity in place of each one that does not fit,
// which compares with any value of `common` in the same way. Returns whether there was one.
bool sw_replace_misfits(const sw_call *call, sw_dtype common, sw_operand *operands);

#endif
