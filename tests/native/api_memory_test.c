// Handles, the memory counters, the limit and the storage factory, through the public API.
#include "tensors.h"

static sw_status make_bytes(int64_t count, sw_device device, sw_tensor **out) {
  return sw_create("zeros", SW_INTS(count), SW_UINT8, device, out);
}

static void frees_a_storage_with_its_last_user(void) {
  sw_tensor *base;
  sw_tensor *view;
  OK(make_bytes(100, SW_CPU, &base));
  OK(sw_slice(base, ":1", &view));
  CHECK(sw_retain(view) == view && !sw_retain(NULL));
  sw_release(base);
  sw_release(view);
  sw_release(NULL);
  CHECK(sw_memory().tensors == 1 && sw_memory().storages == 1 && sw_memory().bytes == 100);
  sw_release(view);
  CHECK(sw_memory().tensors == 0 && sw_memory().storages == 0 && sw_memory().bytes == 0);
}

static void tracks_the_peak(void) {
  MADE(make_bytes, 10, SW_CPU);
  MADE(make_bytes, 1000, SW_META);
  OK(make_bytes(500, SW_CPU, NULL));
  CHECK(sw_memory().bytes == 10 && sw_memory().peak_bytes == 510);
  sw_reset_peak_bytes();
  CHECK(sw_memory().peak_bytes == 10);
}

static void keeps_to_the_limit(void) {
  sw_set_memory_limit(100);
  sw_tensor *x = MADE(make_bytes, 60, SW_CPU);
  FAILS(OUT_OF_MEMORY, make_bytes(41, SW_CPU, place()));
  CHECK(error_says("no room for 41 more bytes") && error_says("limit of 100"));
  FAILS(OUT_OF_MEMORY, sw_set(x, "::-1", SW_TENSOR(x)));  // which needs a snapshot
  CHECK(sw_version(x) == 0);
  MADE(make_bytes, 40, SW_CPU);
  MADE(make_bytes, 1000, SW_META);
  sw_set_memory_limit(INT64_MAX);
  MADE(make_bytes, 1000, SW_CPU);
}

typedef struct {
  enum { SERVES, REFUSES, MISALIGNS, RUNS_AN_OP } mood;
  size_t lent_bytes;
  sw_status inner_status;
} lender;

static lender factory_state;

static void *lend(void *context, size_t nbytes) {
  lender *state = context;
  if (state->mood == REFUSES) return NULL;
  if (state->mood == RUNS_AN_OP) state->inner_status = make_bytes(1, SW_CPU, NULL);
  state->lent_bytes += nbytes;
  char *block = malloc(nbytes + 1);
  CHECK(block);
  return block + (state->mood == MISALIGNS);
}

static void take_back(void *context, void *pointer, size_t nbytes) {
  ((lender *)context)->lent_bytes -= nbytes;
  free((char *)pointer - (uintptr_t)pointer % 2);
}

static void registers_one_factory(void) {
  sw_storage_factory factory = {lend, take_back, &factory_state};
  FAILS(ARGUMENT, make_bytes(1, SW_CUSTOM, place()));
  FAILS(ARGUMENT, sw_register_storage_factory(SW_CPU, factory));
  FAILS(ARGUMENT, sw_register_storage_factory(SW_CUSTOM, (sw_storage_factory){.allocate = lend}));
  OK(sw_register_storage_factory(SW_CUSTOM, factory));
  FAILS(ARGUMENT, sw_register_storage_factory(SW_CUSTOM, factory));
}

static void computes_on_the_factorys_blocks(void) {
  sw_tensor *x = as_leaf(MADE(sw_to, VECTOR(1, 2), SW_FLOAT64, SW_CUSTOM));
  sw_tensor *product = product_of(VECTOR(3, 4), x);
  CHECK(sw_device_of(product) == SW_CUSTOM && factory_state.lent_bytes == 32);
  CHECK_VALUES(product, 3, 8);
  OK(sw_backward(sum_of(product), NULL, false));
  CHECK(sw_device_of(MADE(sw_grad, x)) == SW_CUSTOM);
  CHECK_VALUES(MADE(sw_grad, x), 3, 4);
  CHECK(sw_numel(MADE(sw_clone, MADE(make_bytes, 0, SW_CUSTOM))) == 0);
  release_kept();
  CHECK(factory_state.lent_bytes == 0);
}

static void survives_a_factory_that_misbehaves(void) {
  factory_state.mood = REFUSES;
  FAILS(OUT_OF_MEMORY, make_bytes(8, SW_CUSTOM, place()));
  factory_state.mood = RUNS_AN_OP;
  OK(make_bytes(8, SW_CUSTOM, NULL));
  CHECK(factory_state.inner_status == SW_ERR_ARGUMENT);
  factory_state.mood = MISALIGNS;
  FAILS(ARGUMENT, sw_create("zeros", SW_INTS(2), SW_FLOAT32, SW_CUSTOM, place()));
  CHECK(factory_state.lent_bytes == 0);
}

static void never_views_an_odd_address_as_wide_elements(void) {
  factory_state.mood = MISALIGNS;
  FAILS(ARGUMENT, sw_view_dtype(MADE(make_bytes, 8, SW_CUSTOM), SW_FLOAT64, place()));
}

int main(void) {
  RUN_CLEAN(frees_a_storage_with_its_last_user);
  RUN_CLEAN(tracks_the_peak);
  RUN_CLEAN(keeps_to_the_limit);
  RUN_CLEAN(registers_one_factory);
  RUN_CLEAN(computes_on_the_factorys_blocks);
  RUN_CLEAN(survives_a_factory_that_misbehaves);
  RUN_CLEAN(never_views_an_odd_address_as_wide_elements);
  return 0;
}
