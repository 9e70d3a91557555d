#include "kernels/along.h"

#include "numbers.h"

// A line of `length` elements, `step` apart in row-major order.
typedef struct {
  int64_t first, step, length;
} line;

typedef void (*line_check)(const operand *out, const operand *in, line at);

static bool is_close(double actual, double expected, sw_dtype dtype, double floor) {
  double epsilon = dtype == SW_FLOAT64 ? 0x1p-46 : 0x1p-20;
  if (sw_is_half(dtype)) epsilon = dtype == SW_FLOAT16 ? 0x1.01p-11 : 0x1.01p-8;
  if (dtype == SW_FLOAT16) floor += 0x1p-14;
  if (!isfinite(expected)) return same_real(actual, expected);
  return fabs(actual - expected) <= epsilon * (fabs(expected) + floor);
}

static void check_exponential_line(const operand *out, const operand *in, line at, bool is_log) {
  double max = -INFINITY;
  for (int64_t i = 0; i < at.length; i++) max = fmax(max, real_at(in, at.first + i * at.step));
  long double sum = 0;
  for (int64_t i = 0; i < at.length; i++) sum += exp(real_at(in, at.first + i * at.step) - max);
  for (int64_t i = 0; i < at.length; i++) {
    double shifted = real_at(in, at.first + i * at.step) - max;
    double expected = is_log ? shifted - log((double)sum) : exp(shifted) / (double)sum;
    CHECK(is_close(real_at(out, at.first + i * at.step), expected, out->dtype, is_log ? 1 : 1e-37));
  }
}

static void check_softmax_line(const operand *out, const operand *in, line at) {
  check_exponential_line(out, in, at, false);
}

static void check_log_softmax_line(const operand *out, const operand *in, line at) {
  check_exponential_line(out, in, at, true);
}

static void check_cumsum_line(const operand *out, const operand *in, line at) {
  double sum = 0;
  uint64_t wrapped_sum = 0;
  for (int64_t i = 0, index = at.first; i < at.length; i++, index += at.step) {
    if (sw_is_inexact(in->dtype)) {
      sum += real_at(in, index);
      CHECK(same_real(real_at(out, index), rounded_to(out->dtype, sum)));
    } else {
      wrapped_sum += integer_at(in, index);
      CHECK(integer_at(out, index) == wrapped_sum);
    }
  }
}

static void check_cumprod_line(const operand *out, const operand *in, line at) {
  double product = 1;
  uint64_t wrapped_product = 1;
  for (int64_t i = 0, index = at.first; i < at.length; i++, index += at.step) {
    if (sw_is_inexact(in->dtype)) {
      product *= real_at(in, index);
      CHECK(same_real(real_at(out, index), rounded_to(out->dtype, product)));
    } else {
      wrapped_product *= integer_at(in, index);
      CHECK(integer_at(out, index) == wrapped_product);
    }
  }
}

static void check_every_line(sw_along_kernel *kernel, line_check check, const operand *in,
                             int dim) {
  bool keeps_dtype = sw_is_inexact(in->dtype) || in->dtype == SW_UINT64;
  operand out =
      dense_operand(keeps_dtype ? in->dtype : SW_INT64, in->layout.ndim, in->layout.shape);
  kernel(span_of(&out), span_of(in), dim, sw_kernel_workspace());
  line at = {0, out.layout.strides[dim], out.layout.shape[dim]};
  for (; at.first < numel(&out); at.first++) {
    if (at.first / at.step % at.length == 0) check(&out, in, at);
  }
  free(out.block);
}

static void check_random_layouts(sw_along_kernel *kernel, line_check check, sw_dtype dtype) {
  static const double rare_values[] = {-INFINITY, -INFINITY, INFINITY, NAN, 1000};
  for (int round = 0; round < 40; round++) {
    int ndim = 1 + (int)random_below(4);
    int64_t shape[SW_MAX_RANK];
    random_edge_shape(shape, ndim, round < 6 ? 30000 : 600);
    if (round == 39) shape[0] = 0;
    operand in = strided_operand(dtype, ndim, shape);
    fill_randomly(&in, 8);
    if (round % 2) {
      write_real(stored_item(&in, random_below((uint32_t)capacity(&in))), dtype,
                 RANDOM_ITEM(rare_values));
    }
    check_every_line(kernel, check, &in, (int)random_below((uint32_t)ndim));
    free(in.block);
  }
}

static void softmaxes_match_a_loop_on_random_layouts(void) {
  for (sw_dtype dtype = SW_FLOAT16; dtype <= SW_FLOAT64; dtype++) {
    check_random_layouts(sw_kernel_softmax, check_softmax_line, dtype);
    check_random_layouts(sw_kernel_log_softmax, check_log_softmax_line, dtype);
  }
}

static void scans_match_a_loop_on_random_layouts(void) {
  for (sw_dtype dtype = SW_BOOL; dtype <= SW_FLOAT64; dtype++) {
    check_random_layouts(sw_kernel_cumsum, check_cumsum_line, dtype);
    check_random_layouts(sw_kernel_cumprod, check_cumprod_line, dtype);
  }
}

static void lines_longer_than_a_tile_carry_across_blocks(void) {
  static const int64_t shapes[][2] = {{2, 9000}, {300, 70}};
  for (int i = 0; i < 2; i++) {
    operand in = dense_operand(SW_FLOAT32, 2, shapes[i]);
    for (int64_t at = 0; at < capacity(&in); at++)
      write_real(stored_item(&in, at), SW_FLOAT32, random_between(0, 1));
    check_every_line(sw_kernel_softmax, check_softmax_line, &in, 1 - i);
    check_every_line(sw_kernel_log_softmax, check_log_softmax_line, &in, 1 - i);
    check_every_line(sw_kernel_cumsum, check_cumsum_line, &in, 1 - i);
    free(in.block);
  }
}

static void a_mask_gives_zero_unless_it_covers_the_line(void) {
  float in[] = {-INFINITY, 1e30F, -INFINITY, -INFINITY};
  float out[4];
  sw_layout layout = {2, 0, {2, 2}, {2, 1}};
  sw_span to = {(char *)out, SW_FLOAT32, &layout};
  sw_span from = {(char *)in, SW_FLOAT32, &layout};
  sw_kernel_softmax(to, from, 1, sw_kernel_workspace());
  CHECK(out[0] == 0 && out[1] == 1 && isnan(out[2]) && isnan(out[3]));
  sw_kernel_log_softmax(to, from, 1, sw_kernel_workspace());
  CHECK(out[0] == -INFINITY && out[1] == 0 && isnan(out[2]) && isnan(out[3]));
}

int main(void) {
  RUN(softmaxes_match_a_loop_on_random_layouts);
  RUN(scans_match_a_loop_on_random_layouts);
  RUN(lines_longer_than_a_tile_carry_across_blocks);
  RUN(a_mask_gives_zero_unless_it_covers_the_line);
  return 0;
}
