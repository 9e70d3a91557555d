// einsum specs: any text is parsed or refused, and what is parsed gives the values of a plain loop
// over every index. The operands are made to suit the text, so that most specs get past the parser.
#include "fuzz.h"
#include "layout/einsum.h"

enum { MAX_OPERANDS = 5, MAX_ELEMENTS = 1024 };

// Depends on the position, so that some dims broadcast and some clash.
static int64_t size_for(char letter, size_t position) {
  if (letter == 'z') return 0;
  return position % 7 == 6 ? 1 : 1 + letter % 3;
}

static int64_t value_at(int operand, int64_t position) { return (position * 7 + operand) % 5 - 2; }

static int64_t count_of(const int64_t *sizes, int count) {
  int64_t product = 1;
  for (int i = 0; i < count && product <= MAX_ELEMENTS; i++) product *= sizes[i];
  return product;
}

// A dim for each letter, and two for the three dots of an ellipsis.
static int find_shapes(const char *text, int64_t sizes[][SW_MAX_RANK], sw_ints *shapes) {
  int operand = 0;
  shapes[0] = (sw_ints){sizes[0], 0};
  for (size_t i = 0; text[i] && text[i] != '-'; i++) {
    if (text[i] == ',' && operand + 1 < MAX_OPERANDS) {
      operand++;
      shapes[operand] = (sw_ints){sizes[operand], 0};
    }
    sw_ints *shape = &shapes[operand];
    bool is_dim = text[i] >= 'A' || (text[i] == '.' && text[i + 1] == '.');
    if (!is_dim || shape->count == SW_MAX_RANK || count_of(shape->values, shape->count) > 64)
      continue;
    sizes[operand][shape->count++] = size_for(text[i], i);
  }
  return operand + 1;
}

static sw_tensor *make_operand(int operand, sw_ints shape) {
  int64_t values[MAX_ELEMENTS];
  int64_t count = count_of(shape.values, shape.count);
  for (int64_t i = 0; i < count; i++) values[i] = value_at(operand, i);
  sw_tensor *tensor;
  REQUIRE(sw_from_data(values, (size_t)count * sizeof *values, shape, SW_INT64, &tensor) == SW_OK);
  return tensor;
}

static int64_t term_at(const sw_einsum_spec *spec, const sw_ints *shapes, int count,
                       const int64_t *index) {
  int64_t term = 1;
  for (int i = 0; i < count; i++) {
    int64_t position = 0;
    for (int d = 0; d < shapes[i].count; d++) {
      position = position * shapes[i].values[d] + index[spec->labels[i][d]] % shapes[i].values[d];
    }
    term *= value_at(i, position);
  }
  return term;
}

static void check_values(const char *text, const sw_ints *shapes, int count,
                         const sw_tensor *result) {
  sw_einsum_spec spec;
  REQUIRE(sw_parse_einsum(text, shapes, count, &spec) == SW_OK);
  REQUIRE(sw_same_ints(sw_shape(result), (sw_ints){spec.sizes, spec.ndim}));
  int64_t terms = count_of(spec.sizes, spec.label_count);
  if (terms > MAX_ELEMENTS || !is_small(result)) return;
  int64_t values[MAX_ELEMENTS];
  int64_t numel = sw_numel(result);
  REQUIRE(sw_read(result, SW_INT64, values, (size_t)numel * sizeof *values) == SW_OK);
  for (int64_t term = 0; term < terms; term++) {
    int64_t index[SW_MAX_LABELS] = {0};
    int64_t rest = term;
    for (int label = spec.label_count - 1; label >= 0; label--) {
      index[label] = rest % spec.sizes[label];
      rest /= spec.sizes[label];
    }
    values[term * numel / terms] -= term_at(&spec, shapes, count, index);
  }
  for (int64_t i = 0; i < numel; i++) REQUIRE(values[i] == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  sw_set_memory_limit(MEMORY_LIMIT);
  char *text = calloc(size + 1, 1);
  REQUIRE(text);
  int64_t sizes[MAX_OPERANDS][SW_MAX_RANK];
  sw_ints shapes[MAX_OPERANDS];
  int count = find_shapes(memcpy(text, data, size), sizes, shapes);
  sw_tensor *operands[MAX_OPERANDS];
  for (int i = 0; i < count; i++) operands[i] = make_operand(i, shapes[i]);
  sw_tensor *result = NULL;
  sw_status status = sw_invoke(
      "einsum", SW_ARGUMENTS({"spec", .text = text}, {"tensors", .tensors = {operands, count}}),
      &result);
  REQUIRE(status == SW_OK || status == SW_ERR_ARGUMENT || status == SW_ERR_SHAPE ||
          status == SW_ERR_OUT_OF_MEMORY);
  if (status == SW_OK) check_values(text, shapes, count, result);
  sw_release(result);
  for (int i = 0; i < count; i++) sw_release(operands[i]);
  free(text);
  REQUIRE(sw_heap_live_blocks() == 0);
  return 0;
}
