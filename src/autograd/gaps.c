// Everything here is in bytes, since a view of complex numbers may have another dtype than its
// base. The base is described by axes, from the smallest stride up, and a byte in it by one
// coordinate on each.
#include "autograd/gaps.h"

enum { MOST_AXES = SW_MAX_RANK + 1 };

typedef struct {
  int count;
  int64_t start;  // the lowest byte
  struct {
    int64_t size, stride;
    int64_t closed_stride;  // with the gaps closed
  } axes[MOST_AXES];
} grid;

// The dim with the smallest stride among those not `done` that have more than one index, or -1.
static int innermost_dim(const sw_layout *layout, sw_dim_set done) {
  int found = -1;
  for (int d = 0; d < layout->ndim; d++) {
    if (layout->shape[d] == 1 || (done >> d & 1)) continue;
    if (found < 0 || sw_magnitude(layout->strides[d]) < sw_magnitude(layout->strides[found])) {
      found = d;
    }
  }
  return found;
}

// The first axis is the bytes of an element, and dims with no gap between them share an axis.
// Fails unless each dim steps over all the smaller ones. `closed` gets the base without its gaps.
static bool find_grid(const sw_array *base, grid *g, sw_layout *closed) {
  const sw_layout *layout = &base->layout;
  int item = sw_item_size(base->dtype);
  *g = (grid){1, sw_layout_reach(layout).low * item, {{item, 1, 1}}};
  *closed = *layout;
  closed->offset = 0;
  int64_t extent = item;
  int64_t elements = 1;
  sw_dim_set done = 0;
  for (int d; (d = innermost_dim(layout, done)) >= 0; done |= 1U << d) {
    int64_t size = layout->shape[d];
    int64_t stride = sw_magnitude(layout->strides[d]) * item;
    if (stride < extent) return false;
    if (stride == g->axes[g->count - 1].size * g->axes[g->count - 1].stride) {
      g->axes[g->count - 1].size *= size;
    } else {
      g->axes[g->count].size = size;
      g->axes[g->count].stride = stride;
      g->axes[g->count++].closed_stride = elements * item;
    }
    closed->strides[d] = layout->strides[d] < 0 ? -elements : elements;
    if (layout->strides[d] < 0) closed->offset += (size - 1) * elements;
    extent += (size - 1) * stride;
    elements *= size;
  }
  return true;
}

// Where `byte` lies once the gaps are closed, or -1 if it is not in the base.
static int64_t locate(const grid *g, int64_t byte, int64_t coordinates[MOST_AXES]) {
  int64_t rest = byte - g->start;
  int64_t closed = 0;
  for (int a = g->count - 1; a >= 0; a--) {
    coordinates[a] = rest / g->axes[a].stride;
    if (rest < 0 || coordinates[a] >= g->axes[a].size) return -1;
    rest %= g->axes[a].stride;
    closed += coordinates[a] * g->axes[a].closed_stride;
  }
  return closed;
}

// One step along a dim of the view moves each coordinate by some amount. Every step does the same,
// provided that no coordinate ever leaves its axis.
static bool close_view(const grid *g, const sw_array *view, sw_layout *closed) {
  const sw_layout *layout = &view->layout;
  int item = sw_item_size(view->dtype);
  int64_t first[MOST_AXES] = {0};
  int64_t origin = locate(g, layout->offset * item, first);
  if (origin < 0 || origin % item != 0 || first[0] + item > g->axes[0].size) return false;
  int64_t room_below[MOST_AXES];
  int64_t room_above[MOST_AXES];
  for (int a = 0; a < g->count; a++) {
    room_below[a] = first[a];
    room_above[a] = g->axes[a].size - first[a] - (a == 0 ? item : 1);
  }
  *closed = *layout;
  closed->offset = origin / item;
  for (int d = 0; d < layout->ndim; d++) {
    int64_t steps = layout->shape[d] - 1;
    if (steps == 0) continue;
    int64_t second[MOST_AXES];
    int64_t next = locate(g, (layout->offset + layout->strides[d]) * item, second);
    if (next < 0 || next % item != 0) return false;
    closed->strides[d] = (next - origin) / item;
    for (int a = 0; a < g->count; a++) {
      int64_t move = sw_magnitude(second[a] - first[a]);
      int64_t *room = second[a] < first[a] ? &room_below[a] : &room_above[a];
      if (move > *room / steps) return false;
      *room -= move * steps;
    }
  }
  return true;
}

void sw_window_close_gaps(sw_window *window) {
  if (sw_layout_numel(&window->base.layout) == 0 || sw_layout_numel(&window->view.layout) == 0) {
    return;
  }
  grid g;
  sw_layout base;
  sw_layout view;
  if (!find_grid(&window->base, &g, &base) || !close_view(&g, &window->view, &view)) return;
  window->base.layout = base;
  window->view.layout = view;
}
