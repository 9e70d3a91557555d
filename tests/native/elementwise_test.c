#include "kernels/elementwise.h"

#include <float.h>

#include "numbers.h"

// X(name, inputs, what it gives for integers, what it gives for floats). The integers x, y and z
// are widened to 64 bits; `less` compares them as their dtype does.
#define EXACT_OPS(X)                                                                       \
  X(neg, 1, -x, -x)                                                                        \
  X(abs, 1, less(x, 0) ? -x : x, fabs(x))                                                  \
  X(conj, 1, x, x)                                                                         \
  X(sign, 1, less(0, x) - less(x, 0), (x > 0) - (x < 0))                                   \
  X(relu, 1, less(x, 0) ? 0 : x, x <= -DBL_TRUE_MIN ? 0 : x)                               \
  X(floor, 1, x, floor(x))                                                                 \
  X(ceil, 1, x, ceil(x))                                                                   \
  X(round, 1, x, rint(x))                                                                  \
  X(add, 2, x + y, x + y)                                                                  \
  X(sub, 2, x - y, x - y)                                                                  \
  X(mul, 2, (x * y), (x * y))                                                              \
  X(maximum, 2, less(x, y) ? y : x, larger(x, y))                                          \
  X(minimum, 2, less(y, x) ? y : x, smaller(x, y))                                         \
  X(clamp, 3, less(z, x) || less(z, y) ? z : less(x, y) ? y : x, smaller(larger(x, y), z)) \
  X(eq, 2, x == y, x == y)                                                                 \
  X(ne, 2, x != y, x != y)                                                                 \
  X(lt, 2, less(x, y), x < y)                                                              \
  X(le, 2, !less(y, x), x <= y)                                                            \
  X(gt, 2, less(y, x), x > y)                                                              \
  X(ge, 2, !less(x, y), x >= y)                                                            \
  X(where, 3, x ? y : z, x != 0 ? y : z)

static bool is_signed;

static bool less(uint64_t x, uint64_t y) { return is_signed ? (int64_t)x < (int64_t)y : x < y; }
static double larger(double x, double y) { return x < y || isnan(y) ? y : x; }
static double smaller(double x, double y) { return y < x || isnan(y) ? y : x; }

static uint64_t integer_power(uint64_t x, uint64_t y) {
  if (less(y, 0) && x != 1 && x != UINT64_MAX) return 0;
  uint64_t result = 1;
  for (int bit = 63; bit >= 0; bit--) result *= result * (y >> bit & 1 ? x : 1);
  return result;
}

static uint64_t floored_quotient(uint64_t x, uint64_t y) {
  if (y == 0) return 0;
  uint64_t dividend = less(x, 0) ? -x : x;
  uint64_t divisor = less(y, 0) ? -y : y;
  if (less(x, 0) == less(y, 0)) return dividend / divisor;
  return -(dividend / divisor + (dividend % divisor != 0));
}

static double floored_remainder(double x, double y) {
  double rest = fmod(x, y);
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

typedef struct {
  const sw_map_kernel *kernels;
  int inputs;
  uint64_t (*on_integers)(uint64_t x, uint64_t y, uint64_t z);
  double (*on_floats)(double x, double y, double z);
} op;

#define ON_INTEGERS(name, expression)                                      \
  static uint64_t name##_of_integers(uint64_t x, uint64_t y, uint64_t z) { \
    (void)y, (void)z;                                                      \
    return (uint64_t)(expression);                                         \
  }
#define ON_FLOATS(name, expression)                              \
  static double name##_of_floats(double x, double y, double z) { \
    (void)y, (void)z;                                            \
    return expression;                                           \
  }
#define REFERENCES(name, inputs, integer, real) ON_INTEGERS(name, integer) ON_FLOATS(name, real)
EXACT_OPS(REFERENCES)
ON_INTEGERS(floor_divide, floored_quotient(x, y))
ON_INTEGERS(remainder, y ? x - y *floored_quotient(x, y) : 0)
ON_INTEGERS(pow, integer_power(x, y))
ON_FLOATS(remainder, floored_remainder(x, y))
ON_FLOATS(div, x / y)
ON_FLOATS(sqrt, sqrt(x))

#define ROW(name, inputs, integer, real) \
  {sw_kernels_##name, inputs, name##_of_integers, name##_of_floats},
static const op ops[] = {{sw_kernels_floor_divide, 2, floor_divide_of_integers, NULL},
                         {sw_kernels_remainder, 2, remainder_of_integers, remainder_of_floats},
                         {sw_kernels_pow, 2, pow_of_integers, NULL},
                         {sw_kernels_div, 2, NULL, div_of_floats},
                         {sw_kernels_sqrt, 1, NULL, sqrt_of_floats},
                         EXACT_OPS(ROW)};

static bool gives_bool(const sw_map_kernel *kernels) {
  return kernels == sw_kernels_eq || kernels == sw_kernels_ne || kernels == sw_kernels_lt ||
         kernels == sw_kernels_le || kernels == sw_kernels_gt || kernels == sw_kernels_ge;
}

// A run that starts off vector alignment, and is rich in ties and edge values.
static operand random_run(sw_dtype dtype, int64_t count) {
  static const double specials[] = {0,    -0.0,   1,       -1,       2,         2,
                                    0.5,  -2.5,   3,       INFINITY, -INFINITY, NAN,
                                    -128, -32768, FLT_MAX, 1e-40,    DBL_MAX,   1e-310};
  operand run = new_operand(dtype, row_major(1, &count), 1);
  fill_randomly(&run, 3);
  for (int64_t i = 0; i < count; i++) {
    if (random_below(2)) {
      write_real(item_at(&run, i), dtype, RANDOM_ITEM(specials));
    } else if (sw_is_inexact(dtype)) {
      write_real(item_at(&run, i), dtype, random_between(-9, 9));
    }
  }
  return run;
}

static void check_run(const op *o, sw_dtype dtype, int64_t count) {
  operand x = random_run(o->kernels == sw_kernels_where ? SW_BOOL : dtype, count);
  operand y = random_run(dtype, count);
  operand z = random_run(dtype, count);
  operand out = dense_operand(gives_bool(o->kernels) ? SW_BOOL : dtype, 1, &count);
  const void *all[] = {span_of(&x).data, span_of(&y).data, span_of(&z).data};
  const void *exact[SW_MAP_MAX_INPUTS];
  const void **in =
      memcpy(exact + SW_MAP_MAX_INPUTS - o->inputs, all, (size_t)o->inputs * sizeof *all);
  o->kernels[dtype](out.block, in, (size_t)count, NULL);
  for (int64_t i = 0; i < count; i++) {
    if (out.dtype == SW_BOOL) CHECK((uint8_t)out.block[i] <= 1);
    if (sw_is_inexact(dtype)) {
      double expected =
          rounded_to(dtype, o->on_floats(real_at(&x, i), real_at(&y, i), real_at(&z, i)));
      CHECK(same_real(real_at(&out, i), expected));
      CHECK(isnan(expected) || !signbit(real_at(&out, i)) == !signbit(expected));
    } else {
      uint64_t expected = o->on_integers(integer_at(&x, i), integer_at(&y, i), integer_at(&z, i));
      CHECK(integer_at(&out, i) == wrapped_to(dtype, expected));
    }
  }
  if (out.dtype == x.dtype) {
    o->kernels[dtype](span_of(&x).data, in, (size_t)count, NULL);
    for (int64_t i = 0; i < count; i++) CHECK(same_real(real_at(&x, i), real_at(&out, i)));
  }
  free(x.block);
  free(y.block);
  free(z.block);
  free(out.block);
}

static void real_kernels_match_scalar_code_at_every_length(void) {
  for (const op *o = ops; o < ops + COUNT_OF(ops); o++) {
    CHECK(!o->kernels[SW_BOOL] && !o->kernels[SW_FLOAT16] && !o->kernels[SW_BFLOAT16]);
    for (sw_dtype dtype = SW_INT8; dtype <= SW_FLOAT64; dtype++) {
      if (sw_is_half(dtype) || (sw_is_inexact(dtype) ? !o->on_floats : !o->on_integers)) continue;
      is_signed = !sw_dtypes[dtype].is_unsigned;
      for (int64_t count = 0; count < 36; count++) check_run(o, dtype, count);
      check_run(o, dtype, 333);
    }
  }
}

typedef struct {
  double re, im;
} number;

// One element through a kernel, with the operands cast to `dtype`.
static number apply(const sw_kernel_set kernels, sw_dtype dtype, number x, number y) {
  number items[3];
  sw_engine_cast(&items[0], dtype, &x, SW_COMPLEX128, 1);
  sw_engine_cast(&items[1], dtype, &y, SW_COMPLEX128, 1);
  kernels[dtype](&items[2], (const void *[]){&items[0], &items[1]}, 1, NULL);
  if (kernels == sw_kernels_abs) dtype = sw_real_dtype(dtype);
  number result;
  sw_engine_cast(&result, SW_COMPLEX128, &items[2], gives_bool(kernels) ? SW_BOOL : dtype, 1);
  return result;
}

static bool is(number x, double re, double im) {
  return same_real(x.re, re) && same_real(x.im, im);
}

static void floored_float_division_is_pythons(void) {
  static const struct {
    double x, y, quotient, remainder;
  } cases[] = {
      {7, 2, 3, 1},
      {-7, 2, -4, 1},
      {7, -2, -4, -1},
      {-7, -2, 3, -1},
      {5.5, 0.25, 22, 0},
      {1, 0, INFINITY, NAN},
      {-1, 0, -INFINITY, NAN},
      {0, 0, NAN, NAN},
      {INFINITY, 2, NAN, NAN},
      {1, -INFINITY, -1, -INFINITY},
      {-1, INFINITY, -1, INFINITY},
      {1, INFINITY, 0, 1},
      {0, -3, -0.0, 0},
      {NAN, 1, NAN, NAN},
      {1, NAN, NAN, NAN},
      {0x1p80, 3, 0x1p80 / 3, 1},
  };
  for (sw_dtype dtype = SW_FLOAT32; dtype <= SW_FLOAT64; dtype++) {
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
      number x = {cases[i].x, 0};
      number y = {cases[i].y, 0};
      number quotient = apply(sw_kernels_floor_divide, dtype, x, y);
      CHECK(is(quotient, rounded_to(dtype, cases[i].quotient), 0));
      CHECK(quotient.re != 0 || !signbit(quotient.re) == !signbit(cases[i].quotient));
      CHECK(is(apply(sw_kernels_remainder, dtype, x, y), cases[i].remainder, 0));
    }
    // A tenth rounds up in both widths, so it goes into 1 only nine times.
    CHECK(is(apply(sw_kernels_floor_divide, dtype, (number){1, 0}, (number){0.1, 0}), 9, 0));
  }
}

// Quotients of one digit, of two and of more, and dividends on and beside a multiple.
static void float64_remainders_are_exact(void) {
  for (int round = 0; round < 200000; round++) {
    double y = ldexp(random_between(-2, 2),
                     round % 4 ? (int)random_below(40) - 20 : (int)random_below(2090) - 1070);
    double x = y * floor(ldexp(random_between(-1, 1), (int)random_below(60)));
    if (round % 3 == 1) x = nextafter(x, random_between(-1, 1) * INFINITY);
    if (round % 3 == 2) x += y * random_between(-1, 1);
    CHECK(is(apply(sw_kernels_remainder, SW_FLOAT64, (number){x, 0}, (number){y, 0}),
             floored_remainder(x, y), 0));
  }
}

static void complex_kernels_follow_the_algebra(void) {
  number x = {3, 4};
  number y = {1, -2};
  for (sw_dtype dtype = SW_COMPLEX64; dtype <= SW_COMPLEX128; dtype++) {
    CHECK(is(apply(sw_kernels_neg, dtype, x, y), -3, -4));
    CHECK(is(apply(sw_kernels_conj, dtype, x, y), 3, -4));
    CHECK(is(apply(sw_kernels_abs, dtype, x, y), 5, 0));
    CHECK(is(apply(sw_kernels_add, dtype, x, y), 4, 2));
    CHECK(is(apply(sw_kernels_sub, dtype, x, y), 2, 6));
    CHECK(is(apply(sw_kernels_mul, dtype, x, y), 11, -2));
    CHECK(is(apply(sw_kernels_div, dtype, x, y), -1, 2));
    CHECK(is(apply(sw_kernels_div, dtype, x, (number){2, 1}), 2, 1));
    CHECK(is(apply(sw_kernels_div, dtype, x, (number){0, 0}), INFINITY, INFINITY));
    CHECK(is(apply(sw_kernels_div, dtype, x, (number){INFINITY, 0}), 0, 0));
    CHECK(is(apply(sw_kernels_abs, dtype, (number){NAN, -INFINITY}, y), INFINITY, 0));
    CHECK(apply(sw_kernels_eq, dtype, x, x).re == 1 && apply(sw_kernels_ne, dtype, x, x).re == 0);
    CHECK(apply(sw_kernels_eq, dtype, x, (number){3, 5}).re == 0);
    CHECK(apply(sw_kernels_ne, dtype, x, (number){3, 5}).re == 1);
  }
}

static void complex_kernels_do_not_overflow_on_the_way(void) {
  for (sw_dtype dtype = SW_COMPLEX64; dtype <= SW_COMPLEX128; dtype++) {
    double huge = dtype == SW_COMPLEX64 ? 0x1p125 : 0x1p1021;
    number top = {7 * huge, 7 * huge};
    number tiny = {3 / huge, 4 / huge};
    CHECK(is(apply(sw_kernels_abs, dtype, (number){3 * huge, 4 * huge}, top), 5 * huge, 0));
    CHECK(is(apply(sw_kernels_abs, dtype, tiny, top), 5 / huge, 0));
    CHECK(is(apply(sw_kernels_div, dtype, top, top), 1, 0));
    CHECK(is(apply(sw_kernels_div, dtype, top, (number){1, 1}), 7 * huge, 0));
    CHECK(is(apply(sw_kernels_div, dtype, tiny, tiny), 1, 0));
  }
}

static void where_moves_whole_complex_numbers(void) {
  for (sw_dtype dtype = SW_COMPLEX64; dtype <= SW_COMPLEX128; dtype++) {
    const uint8_t condition[] = {0, 7, 1};
    const uint8_t yes[3 * SW_MAX_ITEM_SIZE] = {0};
    uint8_t no[sizeof yes];
    memset(no, 9, sizeof no);
    sw_kernels_where[dtype](no, (const void *[]){condition, yes, no}, 3, NULL);
    int size = sw_item_size(dtype);
    for (int i = 0; i < 3 * size; i++) CHECK(no[i] == (i < size ? 9 : 0));
  }
}

int main(void) {
  RUN(real_kernels_match_scalar_code_at_every_length);
  RUN(floored_float_division_is_pythons);
  RUN(float64_remainders_are_exact);
  RUN(complex_kernels_follow_the_algebra);
  RUN(complex_kernels_do_not_overflow_on_the_way);
  RUN(where_moves_whole_complex_numbers);
  return 0;
}
