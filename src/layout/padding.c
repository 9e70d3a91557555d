#include "layout/padding.h"

static int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }

static void add_copy(sw_margin_plan *plan, int64_t to, int64_t from, int64_t count, int step) {
  if (count > 0) plan->copies[plan->count++] = (sw_margin_copy){to, from, count, step};
}

// Repeats what lies between `start` and `end`, which is at least one period, out to 0 and `total`.
static void extend_periodically(sw_margin_plan *plan, int64_t start, int64_t end, int64_t total,
                                int64_t period) {
  while (start > 0 || end < total) {
    int64_t whole_periods = (end - start) / period * period;
    int64_t count = smaller(whole_periods, start > 0 ? start : total - end);
    if (start > 0) {
      start -= count;
      add_copy(plan, start, start + whole_periods, count, 1);
    } else {
      add_copy(plan, end, end - whole_periods, count, 1);
      end += count;
    }
  }
}

void sw_plan_margins(sw_pad_mode mode, int64_t before, int64_t length, int64_t after,
                     sw_margin_plan *out) {
  int64_t end = before + length;
  out->count = 0;
  if (mode == SW_PAD_CONSTANT) return;
  if (mode == SW_PAD_REPLICATE || length <= 1) {
    add_copy(out, 0, before, before, 0);
    add_copy(out, end, end - 1, after, 0);
  } else if (mode == SW_PAD_CIRCULAR) {
    extend_periodically(out, before, end, end + after, length);
  } else {
    // The mirror stands on the edge element. What one mirror image does not cover repeats.
    int64_t left = smaller(before, length - 1);
    int64_t right = smaller(after, length - 1);
    add_copy(out, before - left, before + left, left, -1);
    add_copy(out, end, end - 2, right, -1);
    if (left == before && right == after) return;
    extend_periodically(out, before - left, end + right, end + after, 2 * (length - 1));
  }
}
