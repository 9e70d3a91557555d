#include "ops/create.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "engine/cast.h"
#include "ops/rules.h"
#include "ops/table.h"

enum { CHUNK = 256 };

static sw_status infer_shape(sw_ints shape, sw_outcome *outcome) {
  SW_TRY(sw_layout_set_shape(&outcome->layout, shape, SW_ERR_OUT_OF_MEMORY));
  sw_layout_make_row_major(&outcome->layout);
  return SW_OK;
}

sw_status sw_infer_creation(const sw_call *call, sw_outcome *outcome) {
  SW_TRY(sw_infer_placement(call, outcome));
  if (call->count == 0 || !call->operands[0].tensor) {
    return infer_shape((sw_ints){call->ints.values + 2, call->ints.count - 2}, outcome);
  }
  sw_layout_assign(&outcome->layout, &sw_input(call, 0)->layout);
  sw_layout_make_like(&outcome->layout);
  return SW_OK;
}

void sw_generate(sw_span out, double (*next)(void *context, int64_t index), void *context) {
  int64_t total = sw_layout_numel(out.layout);
  double chunk[CHUNK];
  for (int64_t done = 0; done < total; done += CHUNK) {
    size_t count = (size_t)(total - done < CHUNK ? total - done : CHUNK);
    for (size_t i = 0; i < count; i++) chunk[i] = next(context, done + (int64_t)i);
    sw_engine_cast(out.data + done * sw_item_size(out.dtype), out.dtype, chunk, SW_FLOAT64, count);
  }
}

static void run_empty(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  (void)call, (void)outcome, (void)out;
}

static void run_zeros(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  (void)call, (void)outcome;
  memset(out.data, 0, (size_t)sw_layout_numel(out.layout) * sw_item_size(out.dtype));
}

static void run_ones(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  (void)call, (void)outcome;
  sw_copy_operand(out, &SW_NUMBER(SW_INT(1)));
}

static sw_status infer_full(const sw_call *call, sw_outcome *outcome) {
  SW_TRY(sw_infer_creation(call, outcome));
  return sw_scalar_check_fits(&call->operands[call->count - 1].number, outcome->dtype);
}

static void run_full(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  (void)outcome;
  sw_copy_operand(out, &call->operands[call->count - 1]);
}

// Ranges of 64-bit integers are counted and stepped as such, since a double would round them.
typedef struct {
  bool exact;
  sw_dtype held_as;  // int64, or uint64 if an end is past that
  int64_t whole[3];  // start, end and step, if exact
  double real[3];
} range;

static range range_of(const sw_call *call) {
  range r = {.exact = true, .held_as = SW_INT64};
  for (int i = 0; i < call->count; i++) {
    const sw_scalar *number = &call->operands[i].number;
    r.real[i] = sw_scalar_real(number);
    sw_scalar_store(number, number->kind == SW_SCALAR_UINT ? SW_UINT64 : SW_INT64, &r.whole[i]);
    if (i < 2 && number->kind == SW_SCALAR_UINT) r.held_as = SW_UINT64;
    r.exact &= number->kind == SW_SCALAR_INT || (i < 2 && number->kind == SW_SCALAR_UINT) ||
               (number->kind == SW_SCALAR_WHOLE && fabs(number->re) < 0x1p63);
  }
  if (r.held_as == SW_UINT64) r.exact &= r.real[0] >= 0 && r.real[1] >= 0;
  return r;
}

static int64_t range_length(const range *r) {
  if (!r->exact) return (int64_t)fmin(ceil((r->real[1] - r->real[0]) / r->real[2]), 0x1p62);
  uint64_t distance = (uint64_t)r->whole[1] - (uint64_t)r->whole[0];
  uint64_t step = (uint64_t)r->whole[2];
  if (r->whole[2] < 0) {
    distance = 0 - distance;
    step = 0 - step;
  }
  uint64_t length = distance / step + (distance % step != 0);
  return length > INT64_MAX ? INT64_MAX : (int64_t)length;
}

static sw_status infer_arange(const sw_call *call, sw_outcome *outcome) {
  SW_TRY(sw_infer_placement(call, outcome));
  range r = range_of(call);
  double distance = r.real[1] - r.real[0];
  // Ends that one double stands for are close, so their difference is exact.
  if (r.exact && distance == 0)
    distance = (double)(int64_t)((uint64_t)r.whole[1] - (uint64_t)r.whole[0]);
  if (!isfinite(distance) || !isfinite(r.real[2]) || r.real[2] == 0 ||
      (distance != 0 && (distance < 0) != (r.real[2] < 0))) {
    return SW_FAIL(SW_ERR_ARGUMENT,
                   "steps of {} do not lead from {} to {}; use finite numbers, and a step that "
                   "points towards the end",
                   &call->operands[2].number, &call->operands[0].number, &call->operands[1].number);
  }
  return infer_shape(SW_INTS(range_length(&r)), outcome);
}

static double next_in_range(void *context, int64_t index) {
  const range *r = context;
  return r->real[0] + (double)index * r->real[2];
}

static void run_arange(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  range r = range_of(call);
  if (!r.exact) {
    sw_generate(out, next_in_range, &r);
    return;
  }
  int64_t total = outcome->layout.shape[0];
  uint64_t value = (uint64_t)r.whole[0];
  uint64_t chunk[CHUNK];
  for (int64_t done = 0; done < total; done += CHUNK) {
    size_t count = (size_t)(total - done < CHUNK ? total - done : CHUNK);
    for (size_t i = 0; i < count; i++, value += (uint64_t)r.whole[2]) chunk[i] = value;
    sw_engine_cast(out.data + done * sw_item_size(out.dtype), out.dtype, chunk, r.held_as, count);
  }
}

// Counts from the nearer end, so that both ends come out exactly.
static double next_in_space(void *context, int64_t index) {
  const range *r = context;
  int64_t last = r->whole[2] - 1;
  if (index == 0) return r->real[0];
  if (index == last) return r->real[1];
  double step = (r->real[1] - r->real[0]) / (double)last;
  if (isinf(step)) step = r->real[1] / (double)last - r->real[0] / (double)last;
  if (index <= last / 2) return r->real[0] + (double)index * step;
  return r->real[1] - (double)(last - index) * step;
}

// The same in 64-bit integers, each rounded toward zero. A step is a quotient and a remainder.
static void fill_exact_space(uint64_t *out, const range *r) {
  uint64_t last = (uint64_t)r->whole[2] - 1;
  uint64_t value = (uint64_t)r->whole[0];
  uint64_t end = (uint64_t)r->whole[1];
  bool is_signed = r->held_as == SW_INT64;
  bool falls = is_signed ? r->whole[1] < r->whole[0] : end < value;
  uint64_t direction = falls ? UINT64_MAX : 1;
  uint64_t distance = (end - value) * direction;
  uint64_t fraction = 0;  // in parts of `last`, by which the true value is further on
  for (uint64_t i = 0; i < last; i++) {
    bool zero_is_ahead = is_signed && (int64_t)value < 0 ? !falls : falls && value != 0;
    out[i] = fraction > 0 && zero_is_ahead ? value + direction : value;
    fraction += distance % last;
    value += (distance / last + fraction / last) * direction;
    fraction %= last;
  }
  out[last] = value;
}

static void run_linspace(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  range r = range_of(call);
  r.whole[2] = outcome->layout.shape[0];
  bool past_doubles = fabs(r.real[0]) + fabs(r.real[1]) >= 0x1p53;
  if (r.exact && past_doubles && (out.dtype == SW_INT64 || out.dtype == SW_UINT64)) {
    fill_exact_space((uint64_t *)out.data, &r);
  } else {
    sw_generate(out, next_in_space, &r);
  }
}

static void run_eye(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  run_zeros(call, outcome, out);
  const int64_t *shape = outcome->layout.shape;
  sw_layout diagonal = {
      .ndim = 1, .shape = {shape[0] < shape[1] ? shape[0] : shape[1]}, .strides = {shape[1] + 1}};
  run_ones(call, outcome, sw_subspan(out, &diagonal));
}

#define NUMBER(NAME) SW_PARAMETER(NUMBER, NAME)

const sw_op sw_create_ops[] = {
    SW_CREATE_ROWS("empty", sw_infer_creation, run_empty),
    SW_CREATE_ROWS("zeros", sw_infer_creation, run_zeros),
    SW_CREATE_ROWS("ones", sw_infer_creation, run_ones),
    SW_CREATE_ROW("full", infer_full, run_full, SW_PARAMETER(INT, "shape", .list = true),
                  NUMBER("value")),
    SW_CREATE_ROW("fullLike", infer_full, run_full, SW_PARAMETER(TENSOR, "like"), NUMBER("value")),
    SW_CREATE_ROW("arange", infer_arange, run_arange, NUMBER("start"), NUMBER("end"),
                  SW_PARAMETER(NUMBER, "step", SW_DEFAULT(1))),
    SW_CREATE_ROW("linspace", sw_infer_creation, run_linspace, NUMBER("start"), NUMBER("end"),
                  SW_PARAMETER(INT, "steps")),
    SW_CREATE_ROW("eye", sw_infer_creation, run_eye, SW_PARAMETER(INT, "rows"),
                  SW_PARAMETER(INT, "columns")),
    {0},
};
