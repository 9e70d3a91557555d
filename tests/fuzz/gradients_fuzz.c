// Backward through any sequence of views, writes, rebinding and polynomial ops. The gradient, along
// one direction, must match a central difference of the same sequence on nudged leaves.
#include <math.h>

#include "model/model.h"

static const double nudge = 0x1p-20;

// None is refused for a nudged value, so every run takes the same steps.
static const char *const names[] = {
    "slice",         "select",     "narrow",   "permute",     "T",          "view",
    "expand",        "flip",       "diagonal", "unfold",      "asStrided",  "unsqueeze",
    "viewAsComplex", "viewAsReal", "real",     "imag",        "reshape",    "flatten",
    "contiguous",    "clone",      "cat",      "stack",       "repeat",     "indexSelect",
    "maskedSelect",  "where",      "copy_",    "set",         "fill_",      "zero_",
    "maskedFill_",   "add_",       "sub_",     "mul_",        "neg_",       "add",
    "sub",           "mul",        "conj",     "sum",         "cumsum",     "matmul",
    "inplaceAssign", "gather",     "scatter_", "scatterAdd_", "indexCopy_", "indexAdd_",
    "indexFill_",    "roll",       "tril",     "triu_",       "pad",        "square",
    "cumprod"};

// A small whole number for each element of each tensor, the same in every run.
static double pattern(int tensor, int64_t position) {
  return (double)(((int64_t)tensor * 5 + position * position + position / 3) % 7 - 3);
}

static double *element_at(const sw_tensor *tensor, int64_t position) {
  multi_index index = unravel(sw_layout_of(tensor), position);
  return (double *)(tensor->array.storage->data + address_of(&tensor->array, &index));
}

// The sum of pattern times real part; `magnitude` grows by the same without signs.
static double weighted_sum(const sw_tensor *tensor, int which, double *magnitude) {
  double sum = 0;
  for (int64_t i = 0; i < sw_numel(tensor); i++) {
    sum += pattern(which, i) * *element_at(tensor, i);
    *magnitude += fabs(*element_at(tensor, i));
  }
  return sum;
}

static void add_pattern(sw_tensor *tensor, int which, double scale) {
  for (int64_t i = 0; i < sw_numel(tensor); i++)
    *element_at(tensor, i) += scale * pattern(which, i);
}

// Each tensor of the pool starts as a copy of a leaf, so that it can be written to.
static void begin(chooser *c, double shift, sw_tensor **leaves) {
  choose_pool(c);
  for (int i = 0; i < POOL_SIZE; i++) {
    leaves[i] = c->pool[i];
    add_pattern(leaves[i], i, shift);
    REQUIRE(sw_set_requires_grad(leaves[i], true) == SW_OK);
    REQUIRE(sw_clone(leaves[i], &c->pool[i]) == SW_OK);
  }
}

// Returns false if backward refuses, as it must when a saved value has been overwritten.
static bool propagate(sw_tensor *output, int which) {
  if (!sw_requires_grad(output)) return true;
  sw_tensor *weights;
  REQUIRE(sw_create("zeros", sw_shape(output), sw_dtype_of(output), SW_CPU, &weights) == SW_OK);
  add_pattern(weights, which, 1);
  sw_status status = sw_backward(output, weights, true);
  REQUIRE(status == SW_OK || status == SW_ERR_VERSION || status == SW_ERR_OUT_OF_MEMORY);
  sw_release(weights);
  return status == SW_OK;
}

typedef struct {
  double loss, slope, magnitude;
  bool has_slope;
} measurement;

static measurement measure(const uint8_t *data, size_t size, double shift) {
  chooser c = {.next = data, .end = data + size, .tame = true};
  sw_tensor *leaves[POOL_SIZE];
  begin(&c, shift, leaves);
  run_sequence(&c, names, sizeof names / sizeof *names);
  measurement m = {.has_slope = shift == 0};
  for (int i = 0; i < POOL_SIZE; i++) {
    m.loss += weighted_sum(c.pool[i], i + 1, &m.magnitude);
    m.has_slope = m.has_slope && propagate(c.pool[i], i + 1);
  }
  for (int i = 0; i < POOL_SIZE; i++) {
    sw_tensor *grad;
    REQUIRE(sw_grad(leaves[i], &grad) == SW_OK);
    if (grad) m.slope += weighted_sum(grad, i, &m.magnitude);
    sw_release(grad);
    sw_release(leaves[i]);
  }
  release_pool(&c);
  return m;
}

static double central_difference(const uint8_t *data, size_t size, double step) {
  return (measure(data, size, step).loss - measure(data, size, -step).loss) / (2 * step);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  measurement here = measure(data, size, 0);
  // Every gradient is a whole number, so a wrong one is off by far more than rounding could be.
  if (here.has_slope && here.magnitude < 1e5) {
    double slope = central_difference(data, size, nudge);
    double excess = fabs(slope - here.slope) - (0.01 + 1e-6 * here.magnitude);
    // A high power bends so fast that the difference is itself off, and more so over a longer step.
    REQUIRE(excess < 0 || excess < fabs(central_difference(data, size, 2 * nudge) - slope));
  }
  REQUIRE(sw_heap_live_blocks() == 0);
  return 0;
}
