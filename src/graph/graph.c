#include "graph/graph.h"

#include <string.h>

#include "base/heap.h"
#include "graph/region.h"

sw_node *sw_node_new_op(const char *name, int count, int result_count, sw_ints ints) {
  static int64_t next_id = 1;
  uint64_t ints_at = sizeof(sw_node) + ((uint64_t)count + result_count) * sizeof(sw_slot);
  size_t ints_size = (size_t)ints.count * sizeof *ints.values;
  sw_node *node = sw_heap_alloc_zeroed(ints_at + ints_size);
  if (!node) return NULL;
  node->references = 1;
  node->kind = SW_NODE_OP;
  node->id = next_id++;
  node->name = name;
  node->count = count;
  node->slot_count = count + result_count;
  if (ints.count > 0) {
    node->ints = (sw_ints){memcpy((char *)node + ints_at, ints.values, ints_size), ints.count};
  }
  return node;
}

sw_node *sw_node_new(sw_node_kind kind, const char *name, int count) {
  sw_node *node = sw_node_new_op(name, count, 1, SW_NO_INTS);
  if (node) node->kind = kind;
  return node;
}

void sw_node_spend(sw_node *node) {
  for (int i = 0; i < node->slot_count; i++) {
    if (!node->slots[i].saved) continue;
    node->spent = true;
    sw_array_release(&node->slots[i].value);
  }
  sw_region *region = node->region;
  node->region = NULL;
  sw_region_release(region);
}

// Adds `node` to the list of dead nodes if that was its last reference.
static sw_node *drop(sw_node *node, sw_node *dead) {
  if (!node || --node->references > 0) return dead;
  node->next_dead = dead;
  return node;
}

void sw_node_release(sw_node *node) {
  for (sw_node *dead = drop(node, NULL); dead;) {
    node = dead;
    dead = node->next_dead;
    for (int i = 0; i < node->slot_count; i++) {
      dead = drop(node->slots[i].edge.target, dead);
      sw_heap_free(node->slots[i].edge.window);
      sw_array_release(&node->slots[i].value);
    }
    sw_region_release(node->region);
    sw_heap_free(node->window);
    sw_heap_free(node);
  }
}

sw_window *sw_window_new(const sw_array *base, sw_dtype dtype, const sw_layout *layout) {
  sw_window *window = sw_heap_alloc(sizeof *window);
  if (!window) return NULL;
  sw_array_describe(&window->base, base->dtype, &base->layout);
  sw_array_describe(&window->view, dtype, layout);
  return window;
}

static sw_pool variables = {.size = sizeof(sw_variable)};

sw_variable *sw_variable_new(const sw_array *base) {
  sw_variable *variable = sw_pool_take(&variables);
  if (!variable) return NULL;
  variable->references = 1;
  variable->history = variable->leaf = NULL;
  variable->aliases_leaf = variable->overlapping = false;
  sw_array_describe(&variable->base, base->dtype, &base->layout);
  return variable;
}

void sw_variable_release(sw_variable *variable) {
  if (!variable || --variable->references > 0) return;
  sw_node_release(variable->history);
  sw_node_release(variable->leaf);
  sw_pool_give(&variables, variable);
}
