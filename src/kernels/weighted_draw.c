// The weights are the leaves of a binary tree in which node i is the sum of nodes 2i and 2i + 1. A
// draw walks down from node 1. A leaf is taken out by adding up its ancestors anew, so a large
// weight leaves no rounding error behind to swamp the small ones.
#include "kernels/weighted_draw.h"

#include <float.h>

#include "base/random.h"

static void add_up(double *tree, size_t length) {
  for (size_t node = length - 1; node > 0; node--) tree[node] = tree[2 * node] + tree[2 * node + 1];
}

// Brings the total to where it neither overflows nor loses precision. No positive weight becomes 0.
static void rescale(double *tree, size_t length) {
  double scale = tree[1] > 1 ? 0x1p-100 : 0x1p+100;
  for (double *weight = tree + length; weight < tree + 2 * length; weight++) {
    if (*weight > 0) *weight = *weight * scale + DBL_TRUE_MIN;
  }
  add_up(tree, length);
}

static size_t draw_leaf(const double *tree, size_t length) {
  double position = (double)(sw_random_bits() >> 11) * 0x1p-53 * tree[1];
  size_t node = 1;
  while (node < length) {
    double left = tree[2 * node];
    // Rounding can carry the position past the end, but must not lead it to a weight of 0.
    bool goes_right = position >= left && tree[2 * node + 1] > 0;
    position -= goes_right ? left : 0;
    node = 2 * node + goes_right;
  }
  return node;
}

void sw_kernel_weighted_draw(int64_t *out, size_t count, double *tree, size_t length,
                             bool replacement) {
  add_up(tree, length);
  for (size_t i = 0; i < count; i++) {
    if (tree[1] > DBL_MAX || tree[1] < 0x1p-1000) rescale(tree, length);
    size_t node = draw_leaf(tree, length);
    out[i] = (int64_t)(node - length);
    if (replacement) continue;
    tree[node] = 0;
    for (node /= 2; node > 0; node /= 2) tree[node] = tree[2 * node] + tree[2 * node + 1];
  }
}
