// einops patterns: any text is planned or refused, and what is planned keeps every element.
// An input is a pattern, and then the sizes after a semicolon.
#include "fuzz.h"

enum { COUNT = 24 };

static sw_status invoke(const char *op, sw_tensor *x, const char *pattern, const char *sizes,
                        sw_tensor **out) {
  sw_argument arguments[] = {{"self", .tensor = x},
                             {"pattern", .text = pattern},
                             {"sizes", .text = sizes},
                             {"reduction", .text = "sum"}};
  sw_status status =
      sw_invoke(op, (sw_arguments){arguments, strcmp(op, "reduce") == 0 ? 4 : 3}, out);
  REQUIRE(status == SW_OK || status == SW_ERR_ARGUMENT || status == SW_ERR_SHAPE ||
          status == SW_ERR_OUT_OF_MEMORY);
  return status;
}

// `x` holds 0 to 23, and a rearrangement has each of them as often as any other.
static void check_same_elements(const sw_tensor *result) {
  int8_t values[1024];
  int64_t count = sw_numel(result);
  REQUIRE(sw_read(result, SW_INT8, values, (size_t)count) == SW_OK);
  int times[COUNT] = {0};
  for (int64_t i = 0; i < count; i++) times[values[i]]++;
  for (int i = 0; i < COUNT; i++) REQUIRE(times[i] == count / COUNT);
}

static bool equals(sw_ints list, const int64_t *values, int count) {
  return list.count == count && memcmp(list.values, values, (size_t)count * sizeof *values) == 0;
}

static void check_rearrange(sw_tensor *x, const char *pattern, const char *sizes) {
  sw_rearrange_explanation e;
  sw_status explained = sw_explain_rearrange(x, pattern, sizes, &e);
  sw_tensor *result;
  if (invoke("rearrange", x, pattern, sizes, &result) != SW_OK) return;
  REQUIRE(explained == SW_OK && equals(sw_shape(result), e.view.shape, e.view.ndim));
  REQUIRE(e.view.viewable == (sw_storage_id(result) == sw_storage_id(x)));
  if (e.view.viewable) {
    REQUIRE(equals(sw_strides(result), e.view.strides, e.view.ndim));
  } else {
    REQUIRE(e.parts[e.view.axes[0]].to == e.parts[e.view.axes[1]].to);
  }
  if (sw_numel(x) > 0 && is_small(result)) check_same_elements(result);
  sw_release(result);
}

static void check_reduce(sw_tensor *x, const char *pattern, const char *sizes) {
  sw_tensor *result;
  if (invoke("reduce", x, pattern, sizes, &result) != SW_OK) return;
  sw_tensor *total;
  sw_scalar value;
  REQUIRE(sw_reduce("sum", result, SW_NO_INTS, false, &total) == SW_OK);
  REQUIRE(sw_item(total, &value) == SW_OK && value.i == sw_numel(x) * (COUNT - 1) / 2);
  sw_release(total);
  sw_release(result);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  sw_set_memory_limit(MEMORY_LIMIT);
  char *pattern = calloc(size + 1, 1);
  REQUIRE(pattern);
  char *sizes = strchr(memcpy(pattern, data, size), ';');
  if (sizes) *sizes++ = '\0';
  sw_tensor *flat;
  REQUIRE(sw_arange(SW_INT(0), SW_INT(COUNT), SW_INT(1), SW_INT8, SW_CPU, &flat) == SW_OK);
  const struct {
    sw_ints shape, strides;
    int64_t offset;
  } layouts[] = {{SW_INTS(2, 12), SW_INTS(12, 1), 0},
                 {SW_INTS(4, 1, 6), SW_INTS(-1, 5, 4), 3},
                 {SW_INTS(0, 12), SW_INTS(12, 1), 0}};
  for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
    sw_tensor *x;
    REQUIRE(sw_as_strided(flat, layouts[i].shape, layouts[i].strides, layouts[i].offset, &x) ==
            SW_OK);
    check_rearrange(x, pattern, sizes ? sizes : "");
    check_reduce(x, pattern, sizes ? sizes : "");
    sw_release(x);
  }
  sw_release(flat);
  free(pattern);
  REQUIRE(sw_heap_live_blocks() == 0);
  return 0;
}
