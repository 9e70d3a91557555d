// Both questions become one: does sum(step[i] * x[i]) = target have a solution in integers with
// 0 <= x[i] <= most[i]? The search fixes x for the largest step first, and prunes by what the
// smaller steps can still add and by what divides them all.
#include "layout/overlap.h"

enum { MAX_TERMS = 2 * SW_MAX_RANK + 1 };

typedef struct {
  int64_t step, most;
  int64_t rest_sum;      // the most that the later terms add
  int64_t tail_divisor;  // divides this step and the later ones
} term;

typedef struct {
  term terms[MAX_TERMS];  // by falling step
  int count;
  int budget;
} equation;

static int64_t gcd(int64_t a, int64_t b) {
  while (b != 0) {
    int64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

static void add_term(equation *e, int64_t step, int64_t most) {
  if (step == 0 || most == 0) return;
  int at = 0;
  while (at < e->count && e->terms[at].step > step) at++;
  if (at < e->count && e->terms[at].step == step) {
    e->terms[at].most += most;
    return;
  }
  for (int i = e->count++; i > at; i--) e->terms[i] = e->terms[i - 1];
  e->terms[at] = (term){.step = step, .most = most};
}

// The recursion is at most MAX_TERMS deep.
static sw_overlap search(equation *e, int first, int64_t target) {
  if (first == e->count) return target == 0 ? SW_OVERLAPPING : SW_DISJOINT;
  const term *t = &e->terms[first];
  if (target % t->tail_divisor != 0) return SW_DISJOINT;
  int64_t x = target / t->step < t->most ? target / t->step : t->most;
  for (; x >= 0 && target - x * t->step <= t->rest_sum; x--) {
    if (--e->budget < 0) return SW_UNDECIDED;
    sw_overlap found = search(e, first + 1, target - x * t->step);
    if (found != SW_DISJOINT) return found;
  }
  return SW_DISJOINT;
}

static sw_overlap solve(equation *e, int64_t target) {
  if (target < 0) return SW_DISJOINT;
  int64_t sum = 0;
  int64_t divisor = 0;
  for (int i = e->count - 1; i >= 0; i--) {
    term *t = &e->terms[i];
    t->rest_sum = sum;
    t->tail_divisor = divisor = gcd(t->step, divisor);
    sum += t->step * t->most;
  }
  // The larger steps only add multiples of their divisor: the rest must make up the remainder.
  divisor = 0;
  for (int i = 0; i < e->count; i++) {
    divisor = gcd(e->terms[i].step, divisor);
    if (target % divisor > e->terms[i].rest_sum) return SW_DISJOINT;
  }
  return search(e, 0, target);
}

// Two indices meet if their difference moves by 0. In the outermost dim where they differ, it is
// taken to be positive; in each dim inside that, it lies in [1 - size, size - 1].
sw_overlap sw_search_self_overlap(const sw_layout *layout, int budget) {
  if (sw_layout_is_contiguous(layout)) return SW_DISJOINT;
  if (sw_layout_is_expanded(layout)) return SW_OVERLAPPING;
  int order[SW_MAX_RANK];
  sw_layout_order(layout, order);
  int64_t inner_travel = 0;
  equation e;
  e.budget = budget;
  for (int outer = 0; outer < layout->ndim; outer++) {
    int64_t size = layout->shape[order[outer]];
    int64_t step = sw_magnitude(layout->strides[order[outer]]);
    if (size > 1 && step <= inner_travel) {
      e.count = 0;
      add_term(&e, step, size - 2);
      for (int i = 0; i < outer; i++) {
        add_term(&e, sw_magnitude(layout->strides[order[i]]), 2 * (layout->shape[order[i]] - 1));
      }
      sw_overlap found = solve(&e, inner_travel - step);
      if (found != SW_DISJOINT) return found;
    }
    inner_travel += step * (size - 1);
  }
  return SW_DISJOINT;
}

static void add_dims(equation *e, const sw_layout *layout, int64_t width) {
  for (int d = 0; d < layout->ndim; d++) {
    add_term(e, sw_magnitude(layout->strides[d]) * width, layout->shape[d] - 1);
  }
}

// Counted in the narrower elements, `a` climbs from its lowest and `b` descends from its highest.
sw_overlap sw_search_overlap(const sw_layout *a, int a_bytes, const sw_layout *b, int b_bytes,
                             int budget) {
  if (sw_layout_numel(a) == 0 || sw_layout_numel(b) == 0) return SW_DISJOINT;
  int unit = a_bytes < b_bytes ? a_bytes : b_bytes;
  int64_t a_width = a_bytes / unit;
  int64_t b_width = b_bytes / unit;
  equation e;
  e.count = 0;
  e.budget = budget;
  add_dims(&e, a, a_width);
  add_dims(&e, b, b_width);
  add_term(&e, 1, a_width + b_width - 2);
  return solve(&e, (sw_layout_reach(b).high + 1) * b_width - 1 - sw_layout_reach(a).low * a_width);
}
