// What the tests of the public API share: checks on statuses, and tensors that free themselves.
#ifndef SW_TESTS_TENSORS_H
#define SW_TESTS_TENSORS_H

#include <string.h>

#include "base/heap.h"
#include "check.h"
#include "stridewise.h"

static inline void check_status(sw_status got, sw_status wanted, const char *file, int line) {
  if (got == wanted) return;
  (void)fprintf(stderr, "%s:%d: wanted %s, got %s; last error: %s\n", file, line,
                sw_status_name(wanted), sw_status_name(got), sw_last_error());
  abort();
}

#define OK(call) check_status((call), SW_OK, __FILE__, __LINE__)
#define FAILS(code, call) check_status((call), SW_ERR_##code, __FILE__, __LINE__)

static inline bool error_says(const char *words) { return strstr(sw_last_error(), words); }

enum { MOST_KEPT = 512 };
static sw_tensor *kept[MOST_KEPT];
static int kept_count;

// An out-parameter for a tensor that release_kept() frees.
static inline sw_tensor **place(void) {
  CHECK(kept_count < MOST_KEPT);
  kept[kept_count] = NULL;
  return &kept[kept_count++];
}

static inline void release_kept(void) {
  while (kept_count > 0) sw_release(kept[--kept_count]);
}

static sw_tensor *just_made;
static inline sw_tensor *keep_just_made(void) { return *place() = just_made; }

// MADE(sw_slice, x, "1:") is the result of a call that must succeed.
#define MADE(function, ...) (OK(function(__VA_ARGS__, &just_made)), keep_just_made())

// Runs a test, which must leave nothing on the heap.
#define RUN_CLEAN(test)                     \
  do {                                      \
    int64_t blocks = sw_heap_live_blocks(); \
    RUN(test);                              \
    release_kept();                         \
    CHECK(sw_heap_live_blocks() == blocks); \
  } while (0)

typedef struct {
  const double *values;
  size_t count;
} doubles;

#define DOUBLES(...) \
  ((doubles){(const double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double)})

static inline sw_tensor *cast(sw_tensor *tensor, sw_dtype dtype) {
  return MADE(sw_to, tensor, dtype, sw_device_of(tensor));
}

static inline sw_tensor *tensor_of(sw_ints shape, doubles data) {
  return MADE(sw_from_data, data.values, data.count * sizeof(double), shape, SW_FLOAT64);
}

#define VECTOR(...) tensor_of(SW_INTS((int64_t)DOUBLES(__VA_ARGS__).count), DOUBLES(__VA_ARGS__))

// Row-major float64, holding 0, 1, 2 and so on.
static inline sw_tensor *counting(sw_ints shape) {
  int64_t count = 1;
  for (int d = 0; d < shape.count; d++) count *= shape.values[d];
  sw_tensor *flat = MADE(sw_arange, SW_INT(0), SW_INT(count), SW_INT(1), SW_FLOAT64, SW_CPU);
  return MADE(sw_unary, "detach", MADE(sw_view, flat, shape));
}

static inline sw_tensor *as_leaf(sw_tensor *tensor) {
  OK(sw_set_requires_grad(tensor, true));
  return tensor;
}

static inline sw_tensor *sum_of(sw_tensor *tensor) {
  return MADE(sw_reduce, "sum", tensor, SW_NO_INTS, false);
}

static inline sw_tensor *product_of(sw_tensor *a, sw_tensor *b) {
  return MADE(sw_binary, "mul", a, SW_TENSOR(b));
}

static inline bool same_ints(sw_ints a, sw_ints b) {
  return a.count == b.count &&
         (a.count == 0 || memcmp(a.values, b.values, (size_t)a.count * sizeof *a.values) == 0);
}

static inline bool has_layout(const sw_tensor *tensor, sw_ints shape, sw_ints strides,
                              int64_t offset) {
  return same_ints(sw_shape(tensor), shape) && same_ints(sw_strides(tensor), strides) &&
         sw_offset(tensor) == offset;
}

static inline bool holds(const sw_tensor *tensor, doubles wanted) {
  double got[64];
  CHECK(wanted.count <= sizeof got / sizeof *got);
  if (!tensor || (size_t)sw_numel(tensor) != wanted.count) return false;
  OK(sw_read(tensor, SW_FLOAT64, got, wanted.count * sizeof *got));
  for (size_t i = 0; i < wanted.count; i++) {
    if (got[i] != wanted.values[i]) return false;
  }
  return true;
}

// The tensor's elements, in logical order, are exactly these.
#define CHECK_VALUES(tensor, ...) CHECK(holds((tensor), DOUBLES(__VA_ARGS__)))

#endif
