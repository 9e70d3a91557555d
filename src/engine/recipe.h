// Works out how to make each vector of a destination from a few swizzled loads of the source.
#ifndef SW_ENGINE_RECIPE_H
#define SW_ENGINE_RECIPE_H

#include "engine/schedule.h"

enum { SW_MAX_RECIPES = 8, SW_MAX_RECIPE_LOADS = 4, SW_MAX_GROUP_BYTES = 128 };

// How to make one vector of the destination. Offsets count from the group's first element.
typedef struct {
  sw_vector picks[SW_MAX_RECIPE_LOADS];
  sw_vector gaps;  // all ones in the bytes that no load gives
  ptrdiff_t load_offsets[SW_MAX_RECIPE_LOADS];
  ptrdiff_t store_offset;
  size_t loads;
} sw_recipe;

// A group is some elements after which the pattern repeats, such as five pixels.
typedef struct {
  sw_recipe recipes[SW_MAX_RECIPES];
  size_t count;
  size_t excess[2];  // as in sw_schedule
} sw_group_recipes;

// For the group of all of the loops inside `loop`, and `indices` of that one. The destination
// rises along them all. False if the group is too large or too spread out.
bool sw_write_recipes(const sw_schedule *schedule, int loop, size_t indices,
                      sw_group_recipes *group);

#endif
