// The map driver against a loop that takes one element at a time.
#include "engine/map.h"

#include "engine/cast.h"
#include "operand.h"

static size_t results_computed;

// Tells its inputs apart, and would show being run twice in place.
static void mix(void *out, const void *const *in, size_t count, const void *context) {
  int input_count = *(const int *)context;
  for (size_t i = 0; i < count; i++) {
    uint32_t result = 1;
    for (int k = 0; k < input_count; k++) result = result * 31 + ((const uint32_t *)in[k])[i];
    ((uint32_t *)out)[i] = result;
  }
  results_computed += count;
}

static char *element_at(const operand *operand, int64_t position) {
  char *element = span_of(operand).data;
  for (int d = operand->layout.ndim - 1; d >= 0; d--) {
    int64_t index = position % operand->layout.shape[d];
    element += index * operand->layout.strides[d] * sw_item_size(operand->dtype);
    position /= operand->layout.shape[d];
  }
  return element;
}

static void map_naively(const operand *out, const operand *in, int input_count) {
  int64_t count = sw_layout_numel(&out->layout);
  for (int64_t i = 0; i < count; i++) {
    uint32_t values[SW_MAP_MAX_INPUTS];
    uint32_t result;
    for (int k = 0; k < input_count; k++) {
      sw_engine_cast(&values[k], SW_UINT32, element_at(&in[k], i), in[k].dtype, 1);
    }
    mix(&result, (const void *[]){&values[0], &values[1], &values[2]}, 1, &input_count);
    sw_engine_cast(element_at(out, i), out->dtype, &result, SW_UINT32, 1);
  }
}

// Frees the operands. In place, the output stands in for the first input.
static void check_map(operand out, const operand *in, int count, bool in_place) {
  operand expected = twin_of(&out);
  operand used[SW_MAP_MAX_INPUTS];
  sw_map_operand inputs[SW_MAP_MAX_INPUTS];
  for (int k = 0; k < count; k++) {
    used[k] = in_place && k == 0 ? out : in[k];
    inputs[k] = (sw_map_operand){span_of(&used[k]), SW_UINT32};
  }
  map_naively(&expected, used, count);
  results_computed = 0;
  sw_engine_map(mix, &count, &(sw_map_operand){span_of(&out), SW_UINT32}, inputs, count);
  CHECK(results_computed == (size_t)sw_layout_numel(&out.layout));
  CHECK(memcmp(out.block, expected.block, out.bytes) == 0);
  for (int k = 0; k < count; k++) free(in[k].block);
  free(out.block);
  free(expected.block);
}

static operand random_operand(sw_layout shape, bool is_input) {
  sw_layout layout = random_below(3) ? random_strides(shape, is_input) : dense_like(shape);
  if (is_input && random_below(6) == 0) memset(layout.strides, 0, sizeof layout.strides);
  sw_dtype dtype = random_below(3) ? SW_UINT32 : random_below(SW_DTYPE_COUNT);
  return new_operand(dtype, layout, (int)random_below(4));
}

static void random_operands(void) {
  for (int i = 0; i < 1500; i++) {
    sw_layout shape = random_shape(i % 40 ? 1500 : 60000);
    int count = 1 + (int)random_below(SW_MAP_MAX_INPUTS);
    operand in[SW_MAP_MAX_INPUTS];
    for (int k = 0; k < count; k++) in[k] = random_operand(shape, true);
    check_map(random_operand(shape, false), in, count, random_below(3) == 0);
  }
}

static void transposes_and_broadcasts_over_several_boxes(void) {
  const int64_t shapes[][2] = {{301, 263}, {35, 2101}, {23001, 3}};
  for (int i = 0; i < 3; i++) {
    sw_ints shape = {shapes[i], 2};
    sw_layout turned = strided(shape, SW_INTS(1, shapes[i][0]));
    for (int variant = 0; variant < 2; variant++) {
      operand in[] = {new_operand(SW_UINT32, strided(shape, SW_INTS(0, 1)), 0),
                      new_operand(SW_UINT32, turned, 0),
                      new_operand(SW_INT16, strided(shape, SW_INTS(1, 0)), 0)};
      check_map(new_operand(SW_UINT32, variant ? turned : dense_like(turned), 0), in, 3, variant);
    }
  }
}

static void an_empty_map_calls_no_kernel(void) {
  sw_layout empty = strided(SW_INTS(0, 4), SW_INTS(1, 9));
  sw_map_operand nothing = {{NULL, SW_INT8, &empty}, SW_UINT32};
  results_computed = 0;
  sw_engine_map(mix, &(int){1}, &nothing, &nothing, 1);
  CHECK(results_computed == 0);
}

int main(void) {
  RUN(random_operands);
  RUN(transposes_and_broadcasts_over_several_boxes);
  RUN(an_empty_map_calls_no_kernel);
}
