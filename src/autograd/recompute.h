// Activation checkpointing.
#ifndef SW_AUTOGRAD_RECOMPUTE_H
#define SW_AUTOGRAD_RECOMPUTE_H

#include "graph/region.h"

// Runs the region's function again, to fill `recomputed`. If `strict`, it must compute what it did.
sw_status sw_region_rerun(sw_region *region, bool strict);

#endif
