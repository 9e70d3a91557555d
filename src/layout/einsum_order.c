// A greedy order of contraction. It is not always the best, which takes exponential time to find,
// but it multiplies a chain from its thin end and leaves outer products for last.
#include "layout/einsum.h"

static double element_count(const sw_einsum_spec *spec, sw_label_set labels) {
  double count = 1;
  for (; labels != 0; labels &= labels - 1) count *= (double)spec->sizes[__builtin_ctzll(labels)];
  return count;
}

sw_contraction sw_next_contraction(const sw_einsum_spec *spec, const sw_label_set *factors,
                                   int count) {
  // A label outlives a step if the result has it, or a third factor does.
  sw_label_set once = 0;
  sw_label_set twice = 0;
  sw_label_set lasting = sw_result_labels(spec);
  for (int i = 0; i < count; i++) {
    lasting |= twice & factors[i];
    twice |= once & factors[i];
    once |= factors[i];
  }
  sw_contraction best = {0};
  double least_cost = 0;
  bool best_is_outer = true;
  for (int first = 0; first < count; first++) {
    for (int second = first + 1; second < count; second++) {
      sw_label_set shared = factors[first] & factors[second];
      sw_label_set all = factors[first] | factors[second];
      sw_label_set summed = shared & ~lasting;
      bool is_outer = shared == 0;
      // The multiplications, and the elements to write.
      double cost = element_count(spec, all) + element_count(spec, all & ~summed);
      bool is_better = is_outer == best_is_outer ? cost < least_cost : best_is_outer;
      if (!is_better && best.second > 0) continue;
      best = (sw_contraction){first, second, summed};
      least_cost = cost;
      best_is_outer = is_outer;
    }
  }
  return best;
}
