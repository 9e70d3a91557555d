// Random integers and permutations.
#include "base/error.h"
#include "base/heap.h"
#include "base/random.h"
#include "engine/cast.h"
#include "ops/create.h"
#include "ops/rules.h"
#include "ops/table.h"

enum { CHUNK = 256 };

// Whether a dtype holds `value` and every integer between it and 0 exactly.
static bool holds_integers_to(sw_dtype dtype, int64_t value) {
  if (dtype == SW_BOOL) return value == 0 || value == 1;
  if (!sw_is_inexact(dtype)) return sw_scalar_check_fits(&SW_INT(value), dtype) == SW_OK;
  int64_t limit = INT64_C(1) << sw_significand_bits(dtype);
  return value >= -limit && value <= limit;
}

static sw_status check_range_fits(sw_dtype dtype, int64_t first, int64_t last) {
  if (holds_integers_to(dtype, first) && holds_integers_to(dtype, last)) return SW_OK;
  return SW_FAIL(SW_ERR_ARGUMENT, "{} cannot hold every integer from {} to {}; use a wider dtype",
                 sw_dtype_name(dtype), first, last);
}

static sw_status read_bound(const sw_call *call, const char *name, int64_t *out) {
  const sw_scalar *number = &call->operands[sw_operand_index(call, name)].number;
  bool is_whole = number->kind >= SW_SCALAR_INT && number->kind <= SW_SCALAR_WHOLE;
  if (!is_whole || sw_scalar_check_fits(number, SW_INT64) != SW_OK) {
    return SW_FAIL(SW_ERR_ARGUMENT, "{} is {}; use a whole number that int64 holds", name, number);
  }
  sw_scalar_store(number, SW_INT64, out);
  return SW_OK;
}

static sw_status read_bounds(const sw_call *call, int64_t *low, int64_t *high) {
  SW_TRY(read_bound(call, "low", low));
  SW_TRY(read_bound(call, "high", high));
  if (*low < *high) return SW_OK;
  return SW_FAIL(SW_ERR_ARGUMENT, "no integer is from {} up to below {}; make high larger than low",
                 *low, *high);
}

static sw_status infer_integers(const sw_call *call, sw_ints shape, sw_outcome *outcome) {
  outcome->dtype = SW_INT64;
  SW_TRY(sw_infer_placement(call, outcome));
  SW_TRY(sw_layout_set_shape(&outcome->layout, shape, SW_ERR_OUT_OF_MEMORY));
  sw_layout_make_row_major(&outcome->layout);
  return SW_OK;
}

static sw_status infer_randint(const sw_call *call, sw_outcome *outcome) {
  int64_t low;
  int64_t high;
  SW_TRY(read_bounds(call, &low, &high));
  SW_TRY(infer_integers(call, sw_ints_argument(call, "shape"), outcome));
  return check_range_fits(outcome->dtype, low, high - 1);
}

static void run_randint(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  int64_t low;
  int64_t high;
  if (read_bounds(call, &low, &high) != SW_OK) return;
  uint64_t range = (uint64_t)high - (uint64_t)low;
  int64_t total = sw_layout_numel(&outcome->layout);
  uint64_t chunk[CHUNK];
  for (int64_t done = 0; done < total; done += CHUNK) {
    size_t count = (size_t)(total - done < CHUNK ? total - done : CHUNK);
    for (size_t i = 0; i < count; i++) chunk[i] = (uint64_t)low + sw_random_below(range);
    sw_engine_cast(out.data + done * sw_item_size(out.dtype), out.dtype, chunk, SW_INT64, count);
  }
}

static sw_status infer_randperm(const sw_call *call, sw_outcome *outcome) {
  int64_t n = sw_int_argument(call, "n");
  SW_TRY(infer_integers(call, SW_INTS(n), outcome));
  return check_range_fits(outcome->dtype, 0, n > 0 ? n - 1 : 0);
}

// The permutation is made of int64, in the result itself if that has room.
static sw_status prepare_randperm(const sw_call *call, const sw_outcome *outcome, void **block) {
  if (outcome->dtype == SW_INT64) return SW_OK;
  *block = sw_heap_alloc((uint64_t)sw_int_argument(call, "n") * sizeof(int64_t));
  return *block ? SW_OK : SW_ERR_OUT_OF_MEMORY;
}

// The Fisher-Yates shuffle: each number in turn takes a random place, whose holder goes to the end.
static void run_randperm(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  int64_t *order = call->prepared ? call->prepared : out.data;
  size_t n = (size_t)outcome->layout.shape[0];
  for (size_t i = 0; i < n; i++) {
    size_t place = (size_t)sw_random_below(i + 1);
    if (place < i) order[i] = order[place];
    order[place] = (int64_t)i;
  }
  if (call->prepared) sw_engine_cast(out.data, out.dtype, order, SW_INT64, n);
}

const sw_op sw_random_integer_ops[] = {
    {"randint",
     .parameters = SW_PARAMETERS(SW_PARAMETER(NUMBER, "low"), SW_PARAMETER(NUMBER, "high"),
                                 SW_PARAMETER(INT, "shape", .list = true), SW_PLACEMENT),
     .family = SW_FAMILY_CREATE, .infer = infer_randint, .run = run_randint},
    {"randperm", .parameters = SW_PARAMETERS(SW_PARAMETER(INT, "n"), SW_PLACEMENT),
     .family = SW_FAMILY_CREATE, .infer = infer_randperm, .prepare = prepare_randperm,
     .run = run_randperm},
    {0},
};
