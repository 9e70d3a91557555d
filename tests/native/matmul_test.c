#include "kernels/matmul.h"

#include "numbers.h"

typedef struct {
  int64_t m, k, n;
} sizes;

// The elements in row-major order, as wrapped integers: the floats here are all whole.
static uint64_t *whole_values(const operand *x) {
  int64_t count = numel(x);
  uint64_t *values = calloc((size_t)count + 1, sizeof *values);
  CHECK(values);
  for (int64_t i = 0; i < count; i++) {
    values[i] = sw_is_inexact(x->dtype) ? (uint64_t)(int64_t)real_at(x, i) : integer_at(x, i);
  }
  return values;
}

static void check_against_loop(const operand *out, const operand *a, const operand *b, sizes s) {
  if (s.m == 0 || s.n == 0) return;
  uint64_t *left = whole_values(a);
  uint64_t *right = whole_values(b);
  for (int64_t i = 0; i < numel(out); i++) {
    const uint64_t *row = left + i / s.n * s.k;
    int64_t column = i / (s.m * s.n) * s.k * s.n + i % s.n;
    uint64_t sum = 0;
    for (int64_t k = 0; k < s.k; k++) sum += row[k] * right[column + k * s.n];
    if (sw_is_inexact(out->dtype)) {
      CHECK(real_at(out, i) == rounded_to(out->dtype, (double)(int64_t)sum));
    } else {
      CHECK(integer_at(out, i) == wrapped_to(out->dtype, sum));
    }
  }
  free(left);
  free(right);
}

static void check_product(sw_dtype dtype, sw_dtype a_dtype, sw_dtype b_dtype, int batch_ndim,
                          sizes s) {
  int ndim = batch_ndim + 2;
  int64_t shapes[3][4] = {{2, 3, s.m, s.n}, {2, 3, s.m, s.k}, {2, 3, s.k, s.n}};
  operand out = dense_operand(dtype, ndim, shapes[0] + 4 - ndim);
  operand a = strided_operand(a_dtype, ndim, shapes[1] + 4 - ndim);
  operand b = strided_operand(b_dtype, ndim, shapes[2] + 4 - ndim);
  fill_randomly(&a, 15);
  fill_randomly(&b, 15);
  sw_kernel_matmul(span_of(&out), span_of(&a), span_of(&b), sw_kernel_workspace());
  check_against_loop(&out, &a, &b, s);
  free(out.block);
  free(a.block);
  free(b.block);
}

static void small_batches_match_a_loop(void) {
  static const int64_t edges[] = {0, 1, 1, 2, 3, 4, 5, 7, 8, 9, 16, 19, 24};
  for (sw_dtype dtype = SW_INT8; dtype <= SW_FLOAT64; dtype++) {
    for (int round = 0; round < 100; round++) {
      sizes s = {RANDOM_ITEM(edges), RANDOM_ITEM(edges), RANDOM_ITEM(edges)};
      check_product(dtype, dtype, dtype, (int)random_below(3), s);
    }
  }
}

static void products_match_a_loop_across_block_edges(void) {
  static const sw_dtype dtypes[] = {SW_INT8,    SW_UINT32,  SW_INT64,
                                    SW_FLOAT16, SW_FLOAT32, SW_FLOAT64};
  static const sizes cases[] = {{131, 5, 261}, {35, 258, 9}, {5, 515, 130}, {6, 256, 256},
                                {1, 8200, 1},  {1, 8200, 3}, {3, 8200, 1},  {1030, 19, 1},
                                {1, 19, 1030}, {3, 8200, 5}, {1, 515, 40}};
  for (size_t d = 0; d < COUNT_OF(dtypes); d++) {
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
      check_product(dtypes[d], dtypes[d], dtypes[d], 0, cases[i / 2]);
    }
  }
}

static void operands_are_cast_as_they_are_read(void) {
  static const sizes cases[] = {{5, 7, 9}, {20, 33, 18}, {1, 40, 20}, {20, 40, 1}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    check_product(SW_FLOAT32, SW_UINT8, SW_BFLOAT16, 1, cases[i]);
    check_product(SW_FLOAT64, SW_FLOAT32, SW_INT16, 1, cases[i]);
    check_product(SW_INT64, SW_BOOL, SW_INT32, 1, cases[i]);
    check_product(SW_INT16, SW_INT8, SW_UINT8, 1, cases[i]);
  }
}

int main(void) {
  RUN(small_batches_match_a_loop);
  RUN(products_match_a_loop_across_block_edges);
  RUN(operands_are_cast_as_they_are_read);
  return 0;
}
