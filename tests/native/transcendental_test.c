#include <float.h>

#include "kernels/elementwise.h"
#include "numbers.h"

// Natively a long double is wide enough to judge a double. In wasm it is emulated, and libm's
// double functions, good to about an ulp, stand in.
#ifdef __wasm__
typedef double precise;
#define PRECISE(function) function
#else
typedef long double precise;
#define PRECISE(function) function##l
#endif

enum { RUN_LENGTH = 4099, MAX_ULP = 4, MAX_GELU_ULP = 32 };

static precise sigmoid(precise x) {
  precise e = PRECISE(exp)(-PRECISE(fabs)(x));
  return (x < 0 ? e : 1) / (1 + e);
}

static precise rsqrt(precise x) { return 1 / PRECISE(sqrt)(x); }

// The tail magnifies the rounding of x / sqrt(2), so what that loses is put back by the slope.
static precise gelu(precise x) {
  long double exact = -x * 0.707106781186547524400844362104849039L;
  precise z = (precise)exact;
  precise lost = isfinite(x) ? (precise)(exact - z) * 1.1283791670955126 * PRECISE(exp)(-z * z) : 0;
  return x * ((PRECISE(erfc)(z) - lost) / 2);
}

static precise silu(precise x) { return x * sigmoid(x); }

typedef struct {
  const sw_map_kernel *kernels;
  precise (*reference)(precise x);
} function;

static const function functions[] = {
    {sw_kernels_exp, PRECISE(exp)},
    {sw_kernels_log, PRECISE(log)},
    {sw_kernels_tanh, PRECISE(tanh)},
    {sw_kernels_sigmoid, sigmoid},
    {sw_kernels_sin, PRECISE(sin)},
    {sw_kernels_cos, PRECISE(cos)},
    {sw_kernels_tan, PRECISE(tan)},
    {sw_kernels_asin, PRECISE(asin)},
    {sw_kernels_acos, PRECISE(acos)},
    {sw_kernels_atan, PRECISE(atan)},
    {sw_kernels_sinh, PRECISE(sinh)},
    {sw_kernels_cosh, PRECISE(cosh)},
    {sw_kernels_expm1, PRECISE(expm1)},
    {sw_kernels_log2, PRECISE(log2)},
    {sw_kernels_log10, PRECISE(log10)},
    {sw_kernels_log1p, PRECISE(log1p)},
    {sw_kernels_erf, PRECISE(erf)},
    {sw_kernels_trunc, PRECISE(trunc)},
    {sw_kernels_rsqrt, rsqrt},
    {sw_kernels_gelu, gelu},
    {sw_kernels_silu, silu},
};

static bool is_within(int ulps, double actual, precise expected, sw_dtype dtype) {
  double rounded = rounded_to(dtype, (double)expected);
  if (!isfinite(rounded)) return same_real(actual, rounded);
  if (expected == 0 && !signbit(actual) != !signbit(rounded)) return false;
  bool is_single = dtype == SW_FLOAT32;
  int exponent = ilogb(fmax(fabs(rounded), is_single ? FLT_MIN : DBL_MIN));
  double ulp = ldexp(is_single ? FLT_EPSILON : DBL_EPSILON, exponent);
  return PRECISE(fabs)(actual - expected) <= ulps * ulp;
}

static bool is_accurate(double actual, precise expected, sw_dtype dtype) {
  return is_within(MAX_ULP, actual, expected, dtype);
}

// There silu's kernel gives 0, as PyTorch's does, and gelu's reference has too few good bits.
static bool has_denormal_factor(const function *f, double x, sw_dtype dtype) {
  if (f->reference == gelu) return x > -39 && x < -37;
  double least = log(dtype == SW_FLOAT32 ? FLT_MIN : DBL_MIN);
  return f->reference == silu && x < least && x > least - 50;
}

// Each result must be accurate, and the same as when it is computed alone.
static void check_values(sw_dtype dtype, const double *values, size_t count) {
  operand in = dense_operand(dtype, 1, (int64_t[]){(int64_t)count});
  operand out = dense_operand(dtype, 1, (int64_t[]){(int64_t)count});
  sw_engine_cast(in.block, dtype, values, SW_FLOAT64, count);
  for (const function *f = functions; f < functions + COUNT_OF(functions); f++) {
    f->kernels[dtype](out.block, (const void *[]){in.block}, count, NULL);
    for (int64_t i = 0; i < capacity(&in); i++) {
      double x = real_at(&in, i);
      if (has_denormal_factor(f, x, dtype)) continue;
      int ulps = f->reference == gelu ? MAX_GELU_ULP : MAX_ULP;
      CHECK(is_within(ulps, real_at(&out, i), f->reference(x), dtype));
      double alone;
      f->kernels[dtype](&alone, (const void *[]){item_at(&in, i)}, 1, NULL);
      CHECK(same_real(read_real(&alone, dtype), real_at(&out, i)));
    }
  }
  free(in.block);
  free(out.block);
}

static void special_values_are_right(void) {
  static const double magnitudes[] = {0,
                                      1,
                                      INFINITY,
                                      NAN,
                                      FLT_TRUE_MIN,
                                      FLT_MIN,
                                      FLT_MAX,
                                      DBL_TRUE_MIN,
                                      DBL_MIN,
                                      DBL_MAX,
                                      0x1.62e42ep6,
                                      0x1.62e43p6,
                                      0x1.62e42fefa39efp9,
                                      0x1.62e42fefa39fp9};
  double values[2 * COUNT_OF(magnitudes)];
  for (size_t i = 0; i < COUNT_OF(values); i++)
    values[i] = i % 2 ? -magnitudes[i / 2] : magnitudes[i / 2];
  check_values(SW_FLOAT32, values, COUNT_OF(values));
  check_values(SW_FLOAT64, values, COUNT_OF(values));
}

static void exact_points_are_exact(void) {
  static const struct {
    const sw_map_kernel *kernels;
    double x, y;
  } points[] = {
      {sw_kernels_exp, 0, 1},
      {sw_kernels_exp, -INFINITY, 0},
      {sw_kernels_log, 1, 0},
      {sw_kernels_cos, 0, 1},
      {sw_kernels_cosh, 0, 1},
      {sw_kernels_acos, 1, 0},
      {sw_kernels_expm1, -INFINITY, -1},
      {sw_kernels_erf, -INFINITY, -1},
      {sw_kernels_gelu, 20, 20},
      {sw_kernels_tanh, 30, 1},
      {sw_kernels_tanh, -INFINITY, -1},
      {sw_kernels_sigmoid, 0, 0.5},
      {sw_kernels_sigmoid, INFINITY, 1},
      {sw_kernels_sigmoid, -INFINITY, 0},
  };
  for (sw_dtype dtype = SW_FLOAT32; dtype <= SW_FLOAT64; dtype++) {
    for (size_t i = 0; i < COUNT_OF(points); i++) {
      double item;
      write_real(&item, dtype, points[i].x);
      points[i].kernels[dtype](&item, (const void *[]){&item}, 1, NULL);
      CHECK(read_real(&item, dtype) == points[i].y);
    }
  }
}

static void every_range_is_within_four_ulp(void) {
  static const double ranges[][2] = {{-1, 1},     {0.5, 2}, {-5, 5},      {-40, -10}, {-20, 20},
                                     {-110, -80}, {80, 90}, {-750, -700}, {700, 711}, {-800, 800}};
  static double values[RUN_LENGTH];
  for (sw_dtype dtype = SW_FLOAT32; dtype <= SW_FLOAT64; dtype++) {
    for (size_t r = 0; r < COUNT_OF(ranges); r++) {
      for (int i = 0; i < RUN_LENGTH; i++) values[i] = random_between(ranges[r][0], ranges[r][1]);
      check_values(dtype, values, RUN_LENGTH);
    }
  }
}

static void every_exponent_is_within_four_ulp(void) {
  static double values[4 * RUN_LENGTH];
  for (sw_dtype dtype = SW_FLOAT32; dtype <= SW_FLOAT64; dtype++) {
    for (size_t i = 0; i < COUNT_OF(values); i++) {
      uint64_t bits = random_bits();
      values[i] = read_real(&bits, dtype);
    }
    check_values(dtype, values, COUNT_OF(values));
  }
}

// The hardest angles lie next to multiples of pi/2, where nearly every bit cancels.
static void angles_near_quarter_turns_are_within_four_ulp(void) {
  static double values[RUN_LENGTH] = {0x1.6ac5b262ca1ffp849, 0x1.f37c8ap95, 0x1.6c6cbc45dc8dep5};
  for (int i = 3; i < RUN_LENGTH; i++) {
    values[i] = (double)(random_bits() >> (34 + random_below(30))) * acos(0);
  }
  check_values(SW_FLOAT32, values, RUN_LENGTH);
  check_values(SW_FLOAT64, values, RUN_LENGTH);
}

static double apply(const sw_kernel_set kernels, sw_dtype dtype, double x, double y) {
  double items[2];
  write_real(&items[0], dtype, x);
  write_real(&items[1], dtype, y);
  kernels[dtype](items, (const void *[]){&items[0], &items[1]}, 1, NULL);
  return read_real(items, dtype);
}

static void logarithms_of_powers_of_the_base_are_whole(void) {
  for (sw_dtype dtype = SW_FLOAT32; dtype <= SW_FLOAT64; dtype++) {
    for (int exponent = -1074; exponent < 1024; exponent++) {
      double x = ldexp(1, exponent);
      if (rounded_to(dtype, x) == x) CHECK(apply(sw_kernels_log2, dtype, x, 0) == exponent);
    }
    int reach = dtype == SW_FLOAT32 ? FLT_MAX_10_EXP : DBL_MAX_10_EXP;
    for (int exponent = 1 - reach; exponent <= reach; exponent++)
      CHECK(apply(sw_kernels_log10, dtype, pow(10, exponent), 0) == exponent);
  }
}

static void check_angle(sw_dtype dtype, double y, double x) {
  precise expected = PRECISE(atan2)(rounded_to(dtype, y), rounded_to(dtype, x));
  CHECK(is_accurate(apply(sw_kernels_atan2, dtype, y, x), expected, dtype));
}

static void angles_of_points_are_as_in_c(void) {
  static const double coordinates[] = {0,        -0.0,         1,        -1,        FLT_MAX,
                                       -DBL_MAX, FLT_TRUE_MIN, INFINITY, -INFINITY, NAN};
  for (sw_dtype dtype = SW_FLOAT32; dtype <= SW_FLOAT64; dtype++) {
    for (size_t i = 0; i < COUNT_OF(coordinates); i++) {
      for (size_t j = 0; j < COUNT_OF(coordinates); j++)
        check_angle(dtype, coordinates[i], coordinates[j]);
    }
    for (int i = 0; i < RUN_LENGTH; i++)
      check_angle(dtype, random_between(-9, 9), random_between(-9, 9));
  }
}

// The power in the first lane, beside neighbours that take other paths.
static double power(sw_dtype dtype, double x, double y) {
  double bases[4];
  double exponents[4];
  sw_engine_cast(bases, dtype, (double[]){x, 0, x, 3}, SW_FLOAT64, 4);
  sw_engine_cast(exponents, dtype, (double[]){y, 0.3, y, 2}, SW_FLOAT64, 4);
  double alone;
  sw_kernels_pow[dtype](&alone, (const void *[]){bases, exponents}, 1, NULL);
  sw_kernels_pow[dtype](bases, (const void *[]){bases, exponents}, 4, NULL);
  CHECK(same_real(read_real(&alone, dtype), read_real(bases, dtype)));
  return read_real(bases, dtype);
}

static void check_power(sw_dtype dtype, double x, double y) {
  precise expected = PRECISE(pow)(rounded_to(dtype, x), rounded_to(dtype, y));
  CHECK(is_accurate(power(dtype, x, y), expected, dtype));
}

static void special_powers_are_as_in_c(void) {
  static const double magnitudes[] = {
      0,          0.5,          1,       1.5,          2,      3, 4, 5, INFINITY, NAN, 0x1p24 - 1,
      0x1p53 - 1, FLT_TRUE_MIN, FLT_MAX, DBL_TRUE_MIN, DBL_MAX};
  for (sw_dtype dtype = SW_FLOAT32; dtype <= SW_FLOAT64; dtype++) {
    for (size_t i = 0; i < 2 * COUNT_OF(magnitudes); i++) {
      for (size_t j = 0; j < 2 * COUNT_OF(magnitudes); j++) {
        check_power(dtype, magnitudes[i / 2] * (i % 2 ? -1 : 1),
                    magnitudes[j / 2] * (j % 2 ? -1 : 1));
      }
    }
  }
}

static void powers_are_within_four_ulp_up_to_overflow(void) {
  for (sw_dtype dtype = SW_FLOAT32; dtype <= SW_FLOAT64; dtype++) {
    double reach = dtype == SW_FLOAT32 ? 105 : 750;
    for (int i = 0; i < 4 * RUN_LENGTH; i++) {
      double log_base = random_between(-1, 1) * (double[]){1e-5, 0.4, 3, reach}[i % 4];
      double y = random_between(-reach, reach) / log_base;
      check_power(dtype, exp(log_base), y);
      check_power(dtype, -exp(log_base), rint(y));
    }
  }
}

static void representable_powers_are_exact(void) {
  for (sw_dtype dtype = SW_FLOAT32; dtype <= SW_FLOAT64; dtype++) {
    uint64_t limit = 1ULL << (dtype == SW_FLOAT32 ? FLT_MANT_DIG : DBL_MANT_DIG);
    for (uint64_t base = 2; base < 1000; base++) {
      for (uint64_t exponent = 0, exact = 1; exact <= limit; exponent++, exact *= base) {
        CHECK(power(dtype, (double)base, (double)exponent) == (double)exact);
      }
    }
    for (int exponent = -1074; exponent < 1024; exponent++) {
      double exact = ldexp(1, exponent);
      if (rounded_to(dtype, exact) == exact) CHECK(power(dtype, 2, exponent) == exact);
    }
  }
}

int main(void) {
  RUN(special_values_are_right);
  RUN(exact_points_are_exact);
  RUN(every_range_is_within_four_ulp);
  RUN(every_exponent_is_within_four_ulp);
  RUN(angles_near_quarter_turns_are_within_four_ulp);
  RUN(logarithms_of_powers_of_the_base_are_whole);
  RUN(angles_of_points_are_as_in_c);
  RUN(special_powers_are_as_in_c);
  RUN(powers_are_within_four_ulp_up_to_overflow);
  RUN(representable_powers_are_exact);
  return 0;
}
