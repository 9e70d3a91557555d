// Chooses the kernel for a copy between two layouts of one dtype.
#ifndef SW_ENGINE_PLANNER_H
#define SW_ENGINE_PLANNER_H

#include "engine/schedule.h"

// In the order in which they are tried, ending with NULL. The last suits every copy.
extern const sw_copy_kernel *const sw_copy_kernels[];

// Takes the first kernel that suits.
sw_copy_planner sw_schedule_plan;

// The same among a list of kernels that ends with NULL. False if none suits.
bool sw_schedule_plan_among(const sw_copy_kernel *const *kernels, sw_schedule *schedule,
                            int64_t item_size, sw_workspace *workspace);

#endif
