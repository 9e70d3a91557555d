// Index strings: any text is parsed or refused, and what is parsed stays inside the tensor.
#include "fuzz.h"
#include "layout/index.h"

enum { COUNT = 24 };

// Slicing distinct elements gives distinct ones, and set() writes to exactly those.
static void check_on_tensor(const char *text) {
  sw_tensor *flat;
  sw_tensor *x;
  sw_tensor *view = NULL;
  REQUIRE(sw_arange(SW_INT(0), SW_INT(COUNT), SW_INT(1), SW_INT8, SW_CPU, &flat) == SW_OK);
  REQUIRE(sw_view(flat, SW_INTS(2, 1, 3, 4), &x) == SW_OK);
  sw_status status = sw_slice(x, text, &view);
  int8_t picked[COUNT];
  int64_t count = view ? sw_numel(view) : 0;
  REQUIRE(count <= COUNT && (status == SW_OK) == (view != NULL));
  if (view) REQUIRE(sw_read(view, SW_INT8, picked, (size_t)count) == SW_OK);

  REQUIRE(sw_set(x, text, SW_NUMBER(SW_INT(-1))) == status);
  REQUIRE(sw_version(x) == (status == SW_OK));
  int8_t after[COUNT];
  REQUIRE(sw_read(x, SW_INT8, after, sizeof after) == SW_OK);
  for (int64_t i = 0; i < count; i++) {
    REQUIRE(picked[i] >= 0 && picked[i] < COUNT && after[picked[i]] == -1);
    after[picked[i]] = picked[i];
  }
  for (int i = 0; i < COUNT; i++) REQUIRE(after[i] == i);
  sw_release(view);
  sw_release(x);
  sw_release(flat);
}

static void check_on_longest_dim(const sw_index *index) {
  sw_layout layout = {.ndim = 2, .shape = {INT64_MAX, 1}, .strides = {0, SW_MAX_EXTENT}};
  if (sw_layout_slice(&layout, (sw_ints){index->values, index->count}) != SW_OK) return;
  REQUIRE(sw_layout_numel(&layout) >= 0);
  REQUIRE(sw_layout_numel(&layout) == 0 || layout.offset == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  // The parser must not need a NUL, so it gets the bytes as they are.
  sw_index index;
  sw_status status = sw_index_parse((const char *)data, size, false, &index);
  REQUIRE(status == SW_OK || status == SW_ERR_ARGUMENT || status == SW_ERR_INDEX);
  if (status == SW_OK) check_on_longest_dim(&index);

  char *text = calloc(size + 1, 1);
  REQUIRE(text);
  check_on_tensor(memcpy(text, data, size));
  free(text);
  REQUIRE(sw_heap_live_blocks() == 0);
  return 0;
}
