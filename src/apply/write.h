// The path of a write. All that can fail comes before the first byte changes.
#ifndef SW_APPLY_WRITE_H
#define SW_APPLY_WRITE_H

#include "apply/op.h"

// Refuses a destination in which two indices reach one element.
sw_status sw_check_destination(const sw_call *call, const sw_outcome *outcome);
sw_status sw_write(const sw_call *call, const sw_outcome *outcome);

#endif
