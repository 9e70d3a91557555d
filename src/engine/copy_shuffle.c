// The copy kernels that follow recipes (see recipe.h), so that one loop serves any reversal, short
// step, or selection and order of a few channels, at every width. A block is one group, or a batch
// of groups in a row.
//
// `shuffle` writes a dense destination. `scatter` writes one with short gaps, which it loads and
// puts back.
#include "engine/recipe.h"

enum { BATCH = 4 };
// With fewer elements, writing recipes takes longer than it saves.
enum { LEAST_ELEMENTS = 128 };
// Each recipe goes over a whole tile, which must stay in the cache until the last has.
enum { TILE_BYTES = 8192 };

// Rough counts of instructions, by which the ways to cut a loop into groups are compared.
enum { COST_OF_A_LOAD = 5, COST_OF_A_STORE = 2, COST_OF_GAPS = 3, COST_OF_A_BLOCK = 8 };
enum { COST_OF_AN_ELEMENT = 5, COST_OF_A_STALL = 80 };

typedef struct {
  sw_group_recipes group;
  size_t indices;      // of the group's outermost loop
  bool is_batched;     // whether a block is BATCH groups
  bool keeps_gaps;     // whether each vector is merged with what the destination holds
  bool spills;         // whether a group is shorter than a vector
  sw_offsets advance;  // from one group to the next
  float cost;          // for each index of that loop
} shuffle_plan;

// ---- Moving ----

SW_TEMPLATE void follow_as(const shuffle_plan *plan, const sw_recipe *recipe, sw_copy_tile tile,
                           size_t loads, size_t groups, bool keeps_gaps) {
  sw_vector picks[SW_MAX_RECIPE_LOADS];
  ptrdiff_t offsets[SW_MAX_RECIPE_LOADS];
  SW_EACH_UP_TO(SW_MAX_RECIPE_LOADS, k, loads) {
    picks[k] = recipe->picks[k];
    offsets[k] = recipe->load_offsets[k] - recipe->load_offsets[0];
  }
  sw_vector gaps = recipe->gaps;
  sw_offsets advance = plan->advance;

  tile.from += recipe->load_offsets[0];
  tile.to += recipe->store_offset;
  SW_EACH_BLOCK(block, tile) {
    char *to = block.to;
    const char *from = block.from;

    SW_EACH_UP_TO(BATCH, i, groups) {
      if (i > 0) {
        to = sw_opaque(to + advance.to);
        from = sw_opaque(from + advance.from);
      }
      sw_vector result = keeps_gaps ? sw_load(to) & gaps : (sw_vector){0};
      SW_EACH_UP_TO(SW_MAX_RECIPE_LOADS, k, loads)
        result |= sw_swizzle(sw_load(from + offsets[k]), picks[k]);
      sw_store(to, result);
    }
  }
}

SW_TEMPLATE void follow(const shuffle_plan *plan, const sw_recipe *recipe, sw_copy_tile tile,
                        size_t loads, bool keeps_gaps) {
  if (plan->is_batched) {
    follow_as(plan, recipe, tile, loads, BATCH, keeps_gaps);
  } else {
    follow_as(plan, recipe, tile, loads, 1, keeps_gaps);
  }
}

// Loads for each vector, and whether it keeps gaps. Each gets a small function of its own.
#define EACH_FOLLOWER(X) X(1, false) X(2, false) X(3, false) X(4, false) X(1, true) X(2, true)
enum { MAX_SCATTER_LOADS = 2 };

#define DEFINE(loads, keeps_gaps)                                                              \
  static void follow_##loads##_##keeps_gaps(const shuffle_plan *plan, const sw_recipe *recipe, \
                                            const sw_copy_tile *tile) {                        \
    follow(plan, recipe, *tile, loads, keeps_gaps);                                            \
  }
EACH_FOLLOWER(DEFINE)

static void follow_recipes(const sw_schedule *schedule, const sw_copy_tile *tile) {
#define ENTRY(loads, keeps_gaps) [keeps_gaps][(loads)-1] = follow_##loads##_##keeps_gaps,
  static void (*const followers[2][SW_MAX_RECIPE_LOADS])(
      const shuffle_plan *, const sw_recipe *, const sw_copy_tile *) = {EACH_FOLLOWER(ENTRY)};
  const shuffle_plan *plan = schedule->context;
  for (size_t i = 0; i < plan->group.count; i++) {
    const sw_recipe *recipe = &plan->group.recipes[i];
    followers[plan->keeps_gaps][recipe->loads - 1](plan, recipe, tile);
  }
}

// ---- Planning ----

// The first loop at which the destination reaches a vector's length, or -1 if the loops up to there
// overlap each other. `*is_dense` is whether they leave no gap.
static int grouped_loop(const sw_schedule *schedule, bool *is_dense) {
  int64_t reach = schedule->width;
  *is_dense = true;
  for (int d = 0; d < schedule->nest.depth; d++) {
    const sw_loop *loop = &schedule->nest.loops[d];
    if (loop->strides[SW_TO] < reach || loop->strides[SW_TO] > INT32_MAX) return -1;
    *is_dense &= loop->strides[SW_TO] == reach;
    reach += (sw_smaller(loop->size, SW_VECTOR_BYTES + 1) - 1) * loop->strides[SW_TO];
    if (reach >= SW_VECTOR_BYTES) return d;
  }
  return -1;
}

// What blocks of `block` indices cost for each index of a loop, counting those done twice.
static float cost_along(const sw_loop *loop, size_t block, size_t cost_of_block) {
  size_t size = (size_t)sw_smaller(loop->size, 1 << 20);
  size_t blocks = (size + block - 1) / block;
  return (float)(blocks * cost_of_block) / (float)size;
}

// Fills in a plan for groups of `indices` of loop `d`, if there can be one.
static bool try_groups(const sw_schedule *schedule, int d, size_t indices, shuffle_plan *plan) {
  const sw_loop *loop = &schedule->nest.loops[d];
  if (!sw_write_recipes(schedule, d, indices, &plan->group)) return false;
  plan->indices = indices;
  plan->advance = (sw_offsets){(ptrdiff_t)(indices * (size_t)loop->strides[SW_TO]),
                               (ptrdiff_t)(indices * (size_t)loop->strides[SW_FROM])};
  plan->spills = (size_t)plan->advance.to < SW_VECTOR_BYTES;
  // A load that overlaps the store just before it has to wait for that.
  if (plan->spills && (plan->keeps_gaps || !sw_may_spill(schedule))) return false;

  size_t cost = 0;
  for (size_t i = 0; i < plan->group.count; i++) {
    size_t loads = plan->group.recipes[i].loads;
    if (plan->keeps_gaps && loads > MAX_SCATTER_LOADS) return false;
    cost += loads * COST_OF_A_LOAD + COST_OF_A_STORE + (plan->keeps_gaps ? COST_OF_GAPS : 0);
  }
  size_t overhead = plan->group.count * COST_OF_A_BLOCK;
  bool can_batch = loop->size >= BATCH * (int64_t)indices;
  float singly = cost_along(loop, indices, cost + overhead);
  float batched = cost_along(loop, BATCH * indices, BATCH * cost + overhead);
  plan->is_batched = can_batch && batched < singly;
  plan->cost = plan->is_batched ? batched : singly;
  if (plan->keeps_gaps && plan->group.count == 1 && loop->size % (int64_t)indices != 0) {
    plan->cost += COST_OF_A_STALL / (float)loop->size;
  }
  return true;
}

// The group sizes worth trying, as indices of a loop. Returns how many.
static size_t list_group_sizes(const sw_loop *loop, size_t *sizes) {
  size_t stride = (size_t)loop->strides[SW_TO];
  size_t in_one_vector = stride < SW_VECTOR_BYTES ? SW_VECTOR_BYTES / stride : 1;
  size_t in_whole_vectors =
      SW_VECTOR_BYTES / (size_t)sw_smaller((int64_t)(stride & -stride), SW_VECTOR_BYTES);
  int64_t distance = sw_distance(loop, SW_FROM);
  size_t in_one_load = distance > 0 ? (size_t)(SW_VECTOR_BYTES / distance) : 0;
  size_t count = 0;
  sizes[count++] = in_one_vector;
  if (in_one_load < in_one_vector && 2 * in_one_load > in_one_vector) sizes[count++] = in_one_load;
  if (loop->size <= (int64_t)(SW_MAX_GROUP_BYTES / stride)) sizes[count++] = (size_t)loop->size;
  if (in_whole_vectors == in_one_vector) return count;
  bool has_room = in_whole_vectors * stride <= SW_MAX_GROUP_BYTES;
  if (has_room && (int64_t)in_whole_vectors < loop->size) sizes[count++] = in_whole_vectors;
  if (!has_room && stride <= SW_CACHE_LINE) sizes[count++] = SW_CACHE_LINE / stride;
  return count;
}

static bool needs_a_load_for_each_element(const sw_loop_nest *nest, int last) {
  for (int d = 0; d <= last; d++) {
    if (sw_distance(&nest->loops[d], SW_FROM) < SW_VECTOR_BYTES) return false;
  }
  return true;
}

static bool plan_recipes(sw_schedule *schedule, bool keeps_gaps, sw_workspace *workspace) {
  sw_loop_nest *nest = &schedule->nest;
  if (schedule->width >= SW_VECTOR_BYTES || schedule->width <= 0) return false;
  bool is_dense;
  int d = grouped_loop(schedule, &is_dense);
  if (d < 0 || is_dense == keeps_gaps || !sw_has_more_than(nest, LEAST_ELEMENTS)) return false;

  if (!keeps_gaps && needs_a_load_for_each_element(nest, d)) return false;

  // The cost to beat is that of moving the elements one at a time.
  float least_cost = COST_OF_AN_ELEMENT;
  if (keeps_gaps && (schedule->width & (schedule->width - 1))) least_cost *= 2;
  for (int inner = 0; inner < d; inner++) least_cost *= (float)nest->loops[inner].size;
  sw_workspace rest = *workspace;
  shuffle_plan *candidates = sw_workspace_take(&rest, 2 * sizeof *candidates);
  shuffle_plan *candidate = candidates;
  shuffle_plan *best = NULL;
  size_t sizes[4];
  for (size_t i = 0, count = list_group_sizes(&nest->loops[d], sizes); i < count; i++) {
    candidate->keeps_gaps = keeps_gaps;
    if ((int64_t)sizes[i] > nest->loops[d].size || !try_groups(schedule, d, sizes[i], candidate) ||
        candidate->cost >= least_cost) {
      continue;
    }
    best = candidate;
    least_cost = best->cost;
    candidate = best == candidates ? candidates + 1 : candidates;
  }
  if (!best) return false;

  *workspace = rest;
  schedule->context = best;
  for (int inner = 0; inner < d; inner++) schedule->block[inner] = nest->loops[inner].size;
  schedule->block[d] = (int64_t)best->indices * (best->is_batched ? BATCH : 1);
  schedule->excess[SW_TO] = best->group.excess[SW_TO];
  if (best->spills) sw_allow_spills(schedule);
  schedule->excess[SW_FROM] = best->group.excess[SW_FROM];
  schedule->order = (sw_block_order){SW_MAX_LOOPS, best->indices, 0, 0};
  for (int inner = 0; inner < d; inner++)
    schedule->order.columns *= (size_t)nest->loops[inner].size;
  size_t vectors = best->group.count * (best->is_batched ? BATCH : 1);
  sw_schedule_tiles(
      schedule,
      best->group.count <= 1 ? SW_MAX_TILE_BLOCKS : TILE_BYTES / SW_VECTOR_BYTES / vectors, 0,
      workspace);
  return true;
}

static bool plan_shuffle(sw_schedule *schedule, sw_workspace *workspace) {
  return plan_recipes(schedule, false, workspace);
}

static bool plan_scatter(sw_schedule *schedule, sw_workspace *workspace) {
  return plan_recipes(schedule, true, workspace);
}

const sw_copy_kernel sw_copy_shuffle = {
    "shuffle", "loads a few vectors, and picks from them the bytes of each vector that it stores",
    true, plan_shuffle, follow_recipes};
const sw_copy_kernel sw_copy_scatter = {
    "scatter",
    "loads each vector of the destination, and merges the new elements in between its gaps", true,
    plan_scatter, follow_recipes};
