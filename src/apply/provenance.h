// Telling whether the second run of a recompute() computes what the first did.
//
// Each storage made inside a region carries a digest of the calls that gave it its bytes, so the
// digest of a call covers everything that flows into it, and nothing that does not.
#ifndef SW_APPLY_PROVENANCE_H
#define SW_APPLY_PROVENANCE_H

#include "apply/op.h"

// There must be a current region.
uint64_t sw_call_digest(const sw_call *call);

#endif
