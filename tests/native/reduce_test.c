#include "kernels/reduce.h"

#include "numbers.h"

typedef const sw_reduction *reduction;

static const reduction reductions[] = {
    &sw_reduction_sum,    &sw_reduction_mean, &sw_reduction_prod,
    &sw_reduction_amax,   &sw_reduction_amin, &sw_reduction_argmax,
    &sw_reduction_argmin, &sw_reduction_any,  &sw_reduction_all};
enum { REDUCTION_COUNT = sizeof reductions / sizeof(reduction) };

static bool is_arg(reduction op) {
  return op == &sw_reduction_argmax || op == &sw_reduction_argmin;
}
static bool is_truth(reduction op) { return op == &sw_reduction_any || op == &sw_reduction_all; }
static bool is_extreme(reduction op) {
  return is_arg(op) || op == &sw_reduction_amax || op == &sw_reduction_amin;
}

static operand reduced(reduction op, const operand *in, sw_dim_set dims) {
  int64_t shape[SW_MAX_RANK] = {0};
  for (int d = 0; d < in->layout.ndim; d++) shape[d] = dims >> d & 1 ? 1 : in->layout.shape[d];
  operand out = dense_operand(op->result_dtype(in->dtype), in->layout.ndim, shape);
  sw_kernel_reduce(op, span_of(&out), span_of(in), dims, sw_kernel_workspace());
  return out;
}

// Everything that any reduction wants to know of the elements seen so far.
typedef struct {
  double sum, imaginary_sum, product;
  uint64_t wrapped_sum, wrapped_product;
  int64_t count, nonzero_count, best_index;
  const char *best;
} summary;

static bool beats(const char *x, const char *best, sw_dtype dtype, bool wants_max) {
  if (sw_is_inexact(dtype)) {
    double a = read_real(x, dtype);
    double b = read_real(best, dtype);
    return !isnan(b) && (isnan(a) || (wants_max ? a > b : a < b));
  }
  uint64_t bias = sw_dtypes[dtype].is_unsigned ? 0 : 1ULL << 63;
  uint64_t a = read_integer(x, dtype) + bias;
  uint64_t b = read_integer(best, dtype) + bias;
  return wants_max ? a > b : a < b;
}

static void include(summary *s, reduction op, const char *x, sw_dtype dtype) {
  sw_dtype part = sw_real_dtype(dtype);
  double real = read_real(x, part);
  double imaginary = part == dtype ? 0 : read_real(x + sw_item_size(part), part);
  uint64_t integer = read_integer(x, part);
  bool wants_max = op == &sw_reduction_amax || op == &sw_reduction_argmax;
  if (is_extreme(op) && (!s->best || beats(x, s->best, dtype, wants_max))) {
    s->best = x;
    s->best_index = s->count;
  }
  s->sum += real;
  s->imaginary_sum += imaginary;
  s->product *= real;
  s->wrapped_sum += integer;
  s->wrapped_product *= integer;
  s->nonzero_count += real != 0 || imaginary != 0;
  s->count++;
}

static bool agrees(const summary *s, reduction op, const char *result, sw_dtype dtype) {
  sw_dtype part = sw_real_dtype(dtype);
  double real = read_real(result, part);
  uint64_t integer = read_integer(result, part);
  if (is_truth(op)) {
    return *result ==
           (op == &sw_reduction_any ? s->nonzero_count > 0 : s->nonzero_count == s->count);
  }
  if (is_arg(op)) return integer == (uint64_t)s->best_index;
  if (is_extreme(op)) {
    return same_real(real, read_real(s->best, dtype)) && integer == read_integer(s->best, dtype);
  }
  if (!sw_is_inexact(dtype)) {
    return integer == (op == &sw_reduction_sum ? s->wrapped_sum : s->wrapped_product);
  }
  if (op == &sw_reduction_prod) return same_real(real, rounded_to(dtype, s->product));
  double divisor = op == &sw_reduction_mean ? (double)s->count : 1;
  return same_real(real, rounded_to(part, s->sum / divisor)) &&
         (part == dtype || same_real(read_real(result + sw_item_size(part), part),
                                     rounded_to(part, s->imaginary_sum / divisor)));
}

static int64_t result_index(const sw_layout *out, const sw_layout *in, int64_t index) {
  int64_t result = 0;
  for (int d = in->ndim - 1; d >= 0; d--) {
    if (out->shape[d] > 1) result += index % in->shape[d] * out->strides[d];
    index /= in->shape[d];
  }
  return result;
}

static void check_against_loop(reduction op, const operand *in, sw_dim_set dims) {
  operand out = reduced(op, in, dims);
  summary *summaries = calloc((size_t)numel(&out) + 1, sizeof *summaries);
  CHECK(summaries);
  for (int64_t i = 0; i < numel(&out); i++)
    summaries[i] = (summary){.product = 1, .wrapped_product = 1};
  for (int64_t i = 0; i < numel(in); i++) {
    include(&summaries[result_index(&out.layout, &in->layout, i)], op, item_at(in, i), in->dtype);
  }
  for (int64_t i = 0; i < numel(&out); i++)
    CHECK(agrees(&summaries[i], op, stored_item(&out, i), out.dtype));
  free(summaries);
  free(out.block);
}

// Products and truth tests learn nothing from long runs of arbitrary values, so they get mostly
// one.
static void fill_for(reduction op, const operand *in) {
  static const double rare_values[] = {NAN, INFINITY, -INFINITY, 0, -1, 2, 3, 101};
  fill_randomly(in, 100);
  if (is_truth(op) || op == &sw_reduction_prod) {
    for (int64_t i = 0; i < capacity(in); i++)
      write_real(stored_item(in, i), in->dtype, op != &sw_reduction_any);
  }
  for (uint32_t n = random_below(6); n > 0; n--) {
    write_real(stored_item(in, random_below((uint32_t)capacity(in))), in->dtype,
               RANDOM_ITEM(rare_values));
  }
}

static void check_random_case(reduction op, sw_dtype dtype, int ndim, const int64_t *shape,
                              sw_dim_set dims) {
  if (!op->fold_for(dtype)) return;
  operand in = strided_operand(dtype, ndim, shape);
  fill_for(op, &in);
  check_against_loop(op, &in, dims);
  free(in.block);
}

static void every_reduction_matches_a_loop_on_random_layouts(void) {
  for (size_t r = 0; r < REDUCTION_COUNT; r++) {
    reduction op = reductions[r];
    for (sw_dtype dtype = SW_BOOL; dtype < SW_DTYPE_COUNT; dtype++) {
      for (int round = 0; round < 24; round++) {
        int ndim = round < 3 ? 2 + round : (int)random_below(5);
        int64_t shape[SW_MAX_RANK];
        random_edge_shape(shape, ndim, round < 3 ? 30000 : 600);
        check_random_case(op, dtype, ndim, shape, random_below(1U << ndim));
      }
    }
  }
}

static void the_highest_rank_leaves_room_for_complex_parts(void) {
  int64_t shape[SW_MAX_RANK];
  for (int d = 0; d < SW_MAX_RANK; d++) shape[d] = 2;
  check_random_case(&sw_reduction_sum, SW_COMPLEX64, SW_MAX_RANK, shape, 0xAAAA);
  check_random_case(&sw_reduction_argmax, SW_INT8, SW_MAX_RANK, shape, 0xFF7D);
}

static void no_elements_give_the_identity(void) {
  for (size_t r = 0; r < REDUCTION_COUNT; r++) {
    reduction op = reductions[r];
    for (sw_dtype dtype = SW_BOOL; dtype < SW_DTYPE_COUNT; dtype++) {
      check_random_case(op, dtype, 2, (int64_t[]){0, 3}, 2);
      if (!is_extreme(op)) check_random_case(op, dtype, 2, (int64_t[]){0, 3}, 1);
    }
  }
}

static void check_sum_of_tenths(sw_dtype dtype, int64_t rows, int64_t columns, int dim,
                                double tolerance) {
  operand in = dense_operand(dtype, 2, (int64_t[]){dim == 0 ? 1 : rows, dim == 0 ? columns : 1});
  for (int64_t i = 0; i < capacity(&in); i++) write_real(stored_item(&in, i), dtype, 0.1);
  in.layout.shape[dim] = dim == 0 ? rows : columns;
  in.layout.strides[dim] = 0;
  operand out = reduced(&sw_reduction_sum, &in, 1U << dim);
  double expected = rounded_to(dtype, rounded_to(dtype, 0.1) * (double)in.layout.shape[dim]);
  for (int64_t i = 0; i < numel(&out); i++)
    CHECK(fabs(real_at(&out, i) / expected - 1) <= tolerance);
  free(in.block);
  free(out.block);
}

static void long_sums_stay_accurate(void) {
  check_sum_of_tenths(SW_FLOAT32, 1, 1000000, 1, 5e-7);
  check_sum_of_tenths(SW_FLOAT32, 1000000, 3, 0, 5e-7);
  check_sum_of_tenths(SW_FLOAT32, 200000, 17, 0, 5e-7);
  check_sum_of_tenths(SW_FLOAT64, 1, 1000000, 1, 1e-15);
  check_sum_of_tenths(SW_FLOAT64, 100000, 17, 0, 1e-15);
  check_sum_of_tenths(SW_FLOAT16, 1, 100000, 1, 0);
  check_sum_of_tenths(SW_BFLOAT16, 20000, 17, 0, 0);
}

static void narrow_integer_sums_pass_32_bits(void) {
  operand in = dense_operand(SW_UINT16, 1, (int64_t[]){100000});
  memset(in.block, 0xFF, 200000);
  check_against_loop(&sw_reduction_sum, &in, 1);
  free(in.block);
}

// Reduces three values, each repeated, along either dim, beside a line of ones.
static void check_beside_ones(reduction op, sw_dtype dtype, const double *values, int64_t repeats,
                              double expected) {
  for (int dim = 0; dim < 2; dim++) {
    int64_t shape[] = {2, 2};
    shape[dim] = 3 * repeats;
    operand in = dense_operand(dtype, 2, shape);
    for (int64_t i = 0; i < 3 * repeats; i++) {
      int64_t at = i * in.layout.strides[dim];
      write_real(stored_item(&in, at), dtype, values[i / repeats]);
      write_real(stored_item(&in, at + in.layout.strides[1 - dim]), dtype, 1);
    }
    operand out = reduced(op, &in, 1U << dim);
    double tolerance = dtype == SW_BFLOAT16 ? 0x1p-7 : 1e-6;
    double actual = real_at(&out, 0);
    CHECK(isfinite(expected) ? fabs(actual / expected - 1) < tolerance
                             : same_real(actual, expected));
    CHECK(real_at(&out, 1) ==
          (op == &sw_reduction_mean ? 1 : rounded_to(dtype, (double)shape[dim])));
    free(in.block);
    free(out.block);
  }
}

static void a_sum_that_overflows_on_the_way_still_gives_a_result_that_fits(void) {
  static const sw_dtype dtypes[] = {SW_BFLOAT16, SW_FLOAT32, SW_FLOAT64};
  for (size_t i = 0; i < COUNT_OF(dtypes); i++) {
    sw_dtype dtype = dtypes[i];
    double x = dtype == SW_FLOAT64 ? 1.7e308 : 3e38;
    check_beside_ones(&sw_reduction_mean, dtype, (double[]){x, x, x}, 1, x);
    check_beside_ones(&sw_reduction_mean, dtype, (double[]){x, x, -x}, 5000, x / 3);
    check_beside_ones(&sw_reduction_sum, dtype, (double[]){x, x, -x}, 1, x);
    check_beside_ones(&sw_reduction_sum, dtype, (double[]){x, x, x}, 1, INFINITY);
    check_beside_ones(&sw_reduction_sum, dtype, (double[]){x, x, -INFINITY}, 1, -INFINITY);
    check_beside_ones(&sw_reduction_mean, dtype, (double[]){x, NAN, x}, 1, NAN);
  }
}

int main(void) {
  RUN(every_reduction_matches_a_loop_on_random_layouts);
  RUN(the_highest_rank_leaves_room_for_complex_parts);
  RUN(no_elements_give_the_identity);
  RUN(long_sums_stay_accurate);
  RUN(a_sum_that_overflows_on_the_way_still_gives_a_result_that_fits);
  RUN(narrow_integer_sums_pass_32_bits);
  return 0;
}
