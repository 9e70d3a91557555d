// The ops in which one element of the result depends on many: reductions, cumsum and matmul.
#include <math.h>

#include "model.h"

// All that any of them needs to know of its terms.
typedef struct {
  uint64_t integer_sum, integer_product;
  long double sum, imaginary_sum, magnitude;
  sw_scalar largest, smallest;
  int64_t count, largest_at, smallest_at, nonzero;
} summary;

static bool beats(long double challenger, long double holder) {
  return !isnan(holder) && (isnan(challenger) || challenger > holder);
}

static void add_term(summary *s, sw_scalar term) {
  long double value = real_of(term);
  s->integer_sum += term.u;
  s->integer_product *= term.u;
  s->sum += value;
  s->imaginary_sum += term.im;
  s->magnitude += fabsl(value) + fabs(term.im);
  s->nonzero += value != 0 || term.im != 0;
  if (s->count == 0 || beats(value, real_of(s->largest))) {
    s->largest = term;
    s->largest_at = s->count;
  }
  if (s->count == 0 || beats(-value, -real_of(s->smallest))) {
    s->smallest = term;
    s->smallest_at = s->count;
  }
  s->count++;
}

static void add_reduced_terms(summary *s, const chosen_call *call, const snapshot *input,
                              int64_t position) {
  sw_layout kept = input->array.layout;
  sw_layout reduced = kept;
  for (int d = 0; d < kept.ndim; d++) {
    bool named = call->int_count == 1;
    for (int i = 1; i < call->int_count; i++) named |= wrapped_dim(call->ints[i], kept.ndim) == d;
    (named ? &kept : &reduced)->shape[d] = 1;
  }
  REQUIRE(position < sw_layout_numel(&kept));
  multi_index outer = unravel(&kept, position);
  for (int64_t i = 0, count = sw_layout_numel(&reduced); i < count; i++) {
    multi_index index = unravel(&reduced, i);
    for (int d = 0; d < kept.ndim; d++) index.at[d] += outer.at[d];
    add_term(s, element_of(input, &index));
  }
}

static void add_earlier_terms(summary *s, const chosen_call *call, const snapshot *input,
                              int64_t position) {
  multi_index index = unravel(&input->array.layout, position);
  int64_t *along = &index.at[wrapped_dim(call->ints[0], input->array.layout.ndim)];
  for (; *along >= 0; --*along) add_term(s, element_of(input, &index));
}

static void add_product_terms(summary *s, const snapshot *operands, const sw_layout *result,
                              int64_t position) {
  const sw_layout *left = &operands[0].array.layout;
  bool has_rows = left->ndim > 1;
  bool has_columns = operands[1].array.layout.ndim > 1;
  int batch = result->ndim - has_rows - has_columns;
  multi_index index = unravel(result, position);
  multi_index in_left = index;
  multi_index in_right = index;
  if (has_columns) in_right.at[batch + 1] = index.at[result->ndim - 1];
  for (int64_t k = 0; k < left->shape[left->ndim - 1]; k++) {
    in_left.at[batch + has_rows] = in_right.at[batch] = k;
    sw_scalar a = broadcast_element(&operands[0], &in_left, batch + has_rows + 1);
    sw_scalar b = broadcast_element(&operands[1], &in_right, batch + has_columns + 1);
    add_term(s, a.kind == SW_SCALAR_FLOAT ? SW_FLOAT(a.re * b.re) : SW_INT((int64_t)(a.u * b.u)));
  }
}

// With an infinity, or near overflow, the answer depends on the order of the terms.
static bool expect_sum(const summary *s, sw_dtype dtype, long double divisor, expectation *out) {
  out->value = SW_INT((int64_t)s->integer_sum);
  if (!sw_is_inexact(dtype)) return true;
  out->value = (sw_scalar){.kind = SW_SCALAR_COMPLEX,
                           .re = (double)(s->sum / divisor),
                           .im = (double)(s->imaginary_sum / divisor)};
  long double adding = (long double)s->count * epsilon_of(sw_compute_dtype(dtype));
  out->tolerance = (epsilon_of(dtype) + adding) * (s->magnitude / divisor + 0x1p-14);
  return s->magnitude < (dtype == SW_FLOAT16 ? 6e4 : 1e37);
}

bool model_fold(const chosen_call *call, const snapshot *operands, const sw_array *result,
                int64_t position, expectation *out) {
  const char *name = call->name;
  summary s = {.integer_product = 1};
  if (call->op->family == SW_FAMILY_REDUCE) add_reduced_terms(&s, call, operands, position);
  if (is_among(name, "cumsum")) add_earlier_terms(&s, call, operands, position);
  if (is_among(name, "matmul")) add_product_terms(&s, operands, &result->layout, position);
  if (is_among(name, "sum cumsum matmul")) return expect_sum(&s, result->dtype, 1, out);
  if (is_among(name, "mean")) return expect_sum(&s, result->dtype, (long double)s.count, out);
  if (is_among(name, "amax")) out->value = s.largest;
  if (is_among(name, "amin")) out->value = s.smallest;
  if (is_among(name, "argmax")) out->value = SW_INT(s.largest_at);
  if (is_among(name, "argmin")) out->value = SW_INT(s.smallest_at);
  if (is_among(name, "any")) out->value = SW_INT(s.nonzero > 0);
  if (is_among(name, "all")) out->value = SW_INT(s.nonzero == s.count);
  if (is_among(name, "prod") && !sw_is_inexact(result->dtype)) {
    out->value = SW_INT((int64_t)s.integer_product);
  }
  return out->value.kind != SW_SCALAR_NONE;
}
