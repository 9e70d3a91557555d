// From an index plan to the tables of offsets that its kernels run on. Every index is checked here.
#ifndef SW_OPS_INDEX_TABLES_H
#define SW_OPS_INDEX_TABLES_H

#include "kernels/selection.h"
#include "ops/index_plan.h"

// The counts and the run length of the selection, which has no tables yet. `bytes` is the room that
// those will take. An empty selection has no outer offsets.
sw_status sw_measure_selection(const sw_index_plan *plan, sw_dtype dtype, sw_selection *selection,
                               uint64_t *bytes);
// Fills in the tables, in `memory`. Fails with INDEX if an index is out of range.
sw_status sw_fill_selection(const sw_index_plan *plan, sw_dtype dtype, sw_selection *selection,
                            ptrdiff_t *memory);

#endif
