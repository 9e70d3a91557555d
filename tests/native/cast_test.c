// Casts against a model that shares nothing with them. It works in long double, which holds every
// value of every dtype, and rounds by the definition.
#include "engine/cast.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "check.h"

_Static_assert(LDBL_MANT_DIG >= 64, "the model needs to hold 64-bit integers exactly");

typedef struct {
  long double re, im;
} number;

typedef struct {
  int digits;        // of the significand, with the implicit one
  int max_exponent;  // also the bias
} format;

static format format_of(sw_dtype dtype) {
  if (dtype == SW_FLOAT16) return (format){11, 15};
  if (dtype == SW_BFLOAT16) return (format){8, 127};
  return sw_real_dtype(dtype) == SW_FLOAT32 ? (format){24, 127} : (format){53, 1023};
}

static long double decode_float(const char *bytes, sw_dtype dtype) {
  format f = format_of(dtype);
  int size = sw_item_size(sw_real_dtype(dtype));
  uint64_t bits = 0;
  memcpy(&bits, bytes, (size_t)size);
  uint64_t one = UINT64_C(1) << (f.digits - 1);
  int exponent = (int)(bits / one) & (2 * f.max_exponent + 1);
  long double x = ldexpl(bits % one + (exponent ? one : 0),
                         (exponent ? exponent : 1) - f.max_exponent - f.digits + 1);
  if (exponent > 2 * f.max_exponent) x = bits % one ? NAN : INFINITY;
  return bits >> (8 * size - 1) ? -x : x;
}

static long double wrap(uint64_t bits, sw_dtype dtype) {
  int width = 8 * sw_item_size(dtype);
  bits &= UINT64_MAX >> (64 - width);
  bool negative = !sw_dtypes[dtype].is_unsigned && bits >> (width - 1);
  return (long double)bits - (negative ? ldexpl(1, width) : 0);
}

static number decode(const char *bytes, sw_dtype dtype) {
  int size = sw_item_size(dtype);
  if (sw_is_inexact(dtype)) {
    return (number){decode_float(bytes, dtype),
                    sw_is_complex(dtype) ? decode_float(bytes + size / 2, dtype) : 0};
  }
  uint64_t bits = 0;
  memcpy(&bits, bytes, (size_t)size);
  return (number){wrap(bits, dtype), 0};
}

static long double round_to(format f, long double x) {
  if (x == 0 || !isfinite(x)) return x;
  int exponent = ilogbl(x) > 1 - f.max_exponent ? ilogbl(x) : 1 - f.max_exponent;
  int unit = exponent - f.digits + 1;
  x = ldexpl(rintl(ldexpl(x, -unit)), unit);
  return fabsl(x) < ldexpl(2, f.max_exponent) ? x : copysignl(INFINITY, x);
}

static long double saturate(long double x, sw_dtype dtype) {
  if (sw_item_size(dtype) < 4) dtype = SW_INT32;
  long double count = ldexpl(1, 8 * sw_item_size(dtype));
  long double least = sw_dtypes[dtype].is_unsigned ? 0 : -count / 2;
  return isnan(x) ? 0 : fminl(fmaxl(truncl(x), least), least + count - 1);
}

static number expected_cast(number x, sw_dtype from, sw_dtype to) {
  if (from == SW_BOOL) x.re = x.re != 0;
  if (to == SW_BOOL) return (number){x.re != 0 || x.im != 0, 0};
  if (sw_is_inexact(to)) {
    format f = format_of(to);
    return (number){round_to(f, x.re), sw_is_complex(to) ? round_to(f, x.im) : 0};
  }
  long double whole = sw_is_inexact(from) ? saturate(x.re, to) : x.re;
  return (number){wrap(whole < 0 ? (uint64_t)(int64_t)whole : (uint64_t)whole, to), 0};
}

static bool same(long double a, long double b) {
  return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

// Casts between blocks of the exact size.
static void check_cast(sw_dtype to, const void *values, sw_dtype from, size_t count) {
  size_t in_size = (size_t)sw_item_size(from);
  size_t out_size = (size_t)sw_item_size(to);
  char *in = malloc(count * in_size);
  char *out = malloc(count * out_size);
  CHECK(in && out);
  memcpy(in, values, count * in_size);
  sw_engine_cast(out, to, in, from, count);
  for (size_t i = 0; i < count; i++) {
    number expected = expected_cast(decode(in + i * in_size, from), from, to);
    number actual = decode(out + i * out_size, to);
    CHECK(same(actual.re, expected.re) && same(actual.im, expected.im));
  }
  free(in);
  free(out);
}

// A few set bits, give or take one, so that ties and the edges of ranges come up often.
static uint64_t sparse_bits(int width) {
  uint64_t bits = 0;
  int top = (int)random_below((uint32_t)width);
  const int tie_distances[] = {0, 7, 8, 10, 11, 23, 24, 53};
  for (int i = 0; i < 8; i++) {
    if (tie_distances[i] <= top && random_below(i ? 4 : 8) < (i ? 1U : 7U)) {
      bits |= UINT64_C(1) << (top - tie_distances[i]);
    }
  }
  return bits + random_below(3) - 1;
}

static void write_tricky_value(char *out, sw_dtype dtype) {
  const double specials[] = {0, -0.0, NAN, INFINITY, -INFINITY, 65520, 0x1p-25, 0x1.ffp127, 1e300};
  int size = sw_item_size(dtype);
  uint64_t bits = sparse_bits(8 * size);
  bool negative = random_below(2);
  if (negative) bits = -bits;
  if (random_below(4) == 0 || sw_is_half(dtype)) {
    bits = (uint64_t)random_below(UINT32_MAX) << 32 | random_below(UINT32_MAX);
  } else if (sw_is_inexact(dtype)) {
    double x = ldexp((double)sparse_bits(64), random_below(2) ? 0 : 70 - (int)random_below(240));
    x = random_below(4) ? (negative ? -x : x) : specials[random_below(9)];
    float narrow = (float)x;
    memcpy(&bits, size == 4 ? (void *)&narrow : (void *)&x, (size_t)size);
  }
  memcpy(out, &bits, (size_t)size);
}

static void every_pair_of_dtypes(void) {
  enum { COUNT = 2003 };
  static char values[COUNT * SW_MAX_ITEM_SIZE];
  for (sw_dtype from = 0; from < SW_DTYPE_COUNT; from++) {
    sw_dtype part = sw_real_dtype(from);
    for (int at = 0; at < COUNT * sw_item_size(from); at += sw_item_size(part)) {
      write_tricky_value(values + at, part);
    }
    for (sw_dtype to = 0; to < SW_DTYPE_COUNT; to++) {
      const size_t counts[] = {1, 15, 16, 17, 256, 273, COUNT};
      for (int i = 0; i < 7; i++) check_cast(to, values, from, counts[i]);
    }
  }
}

// A batch takes a step's shortcut only if all of its elements can, which tricky values seldom do.
static void every_pair_on_runs_of_one_value(void) {
  enum { VALUES = 150, RUN_LENGTH = 16 };
  static char values[VALUES * RUN_LENGTH * SW_MAX_ITEM_SIZE];
  for (sw_dtype from = 0; from <= SW_FLOAT64; from++) {
    size_t size = (size_t)sw_item_size(from);
    for (size_t i = 0; i < (size_t)VALUES * RUN_LENGTH; i++) {
      if (i % RUN_LENGTH == 0 || random_below(40) == 0) {
        write_tricky_value(values + i * size, from);
      } else {
        memcpy(values + i * size, values + (i - 1) * size, size);
      }
    }
    for (sw_dtype to = 0; to <= SW_FLOAT64; to++) {
      check_cast(to, values, from, (size_t)VALUES * RUN_LENGTH);
    }
  }
}

// Each number stands alone among small ones, in every lane, on both sides of the shortcuts' limits.
static void the_edges_of_int32_in_every_lane(void) {
  const int64_t edges[] = {0,
                           1 << 24,
                           257 << 16,
                           257 << 22,
                           INT64_C(1) << 31,
                           INT64_C(1) << 32,
                           INT64_C(1) << 51,
                           INT64_C(3) << 51};
  for (int i = 0; i < 8 * 2 * 3 * 16; i++) {
    int64_t integers[16] = {3, -7, 100, -1, 65519, 2049};
    integers[i % 16] = (edges[i / 96] + i / 16 % 3 - 1) * (i / 48 % 2 ? -1 : 1);
    double doubles[16];
    float floats[16];
    int32_t narrow[16];
    for (int k = 0; k < 16; k++) {
      doubles[k] = (double)integers[k] + 0.5;
      floats[k] = (float)doubles[k];
      narrow[k] = (int32_t)integers[k];
    }
    for (sw_dtype to = SW_INT8; to <= SW_FLOAT64; to++) {
      check_cast(to, integers, SW_INT64, 16);
      check_cast(to, narrow, SW_INT32, 16);
      check_cast(to, floats, SW_FLOAT32, 16);
      check_cast(to, doubles, SW_FLOAT64, 16);
    }
  }
}

static void every_16_bit_value(void) {
  static uint16_t halves[1 << 16];
  for (int i = 0; i < 1 << 16; i++) halves[i] = (uint16_t)i;
  const sw_dtype sources[] = {SW_INT16, SW_FLOAT16, SW_BFLOAT16};
  for (sw_dtype to = SW_UINT8; to <= SW_FLOAT64; to++) {
    for (int i = 0; i < 3; i++) check_cast(to, halves, sources[i], 1 << 16);
  }
}

// Whole numbers reach the 16-bit floats by steps of their own. These cover every tie of a float16,
// and those of a bfloat16 at each magnitude.
static void whole_numbers_around_every_tie(void) {
  enum { COUNT = 3 << 13 };
  static int32_t narrow[COUNT];
  static int64_t wide[COUNT];
  for (int shift = 4; shift <= 18; shift += 7) {
    for (int i = 0; i < COUNT; i++) {
      wide[i] = narrow[i] = (i / 3 - COUNT / 6) * (1 << shift) + i % 3 - 1;
    }
    for (sw_dtype to = SW_FLOAT16; to <= SW_BFLOAT16; to++) {
      check_cast(to, narrow, SW_INT32, COUNT);
      check_cast(to, wide, SW_INT64, COUNT);
    }
  }
}

// Around the midpoint of each two neighbours: below it, on it, and above it.
static void check_midpoints(sw_dtype half) {
  int infinity = half == SW_FLOAT16 ? 0x7c00 : 0x7f80;
  for (int low = 0; low < infinity; low++) {
    double value = (double)decode_float((char *)&(uint16_t){(uint16_t)low}, half);
    double next = (double)decode_float((char *)&(uint16_t){(uint16_t)(low + 1)}, half);
    if (isinf(next)) next = ldexp(2, format_of(half).max_exponent);
    double middle = (value + next) / 2;
    double doubles[] = {value, nextafter(middle, 0), middle, nextafter(middle, INFINITY), -middle};
    float floats[] = {(float)value, nextafterf((float)middle, 0), (float)middle,
                      nextafterf((float)middle, INFINITY), (float)-middle};
    int even = low + low % 2;
    uint16_t expected[] = {low, low, even, low + 1, even | 0x8000};
    uint16_t actual[5];
    sw_engine_cast(actual, half, doubles, SW_FLOAT64, 5);
    CHECK(memcmp(actual, expected, sizeof actual) == 0);
    sw_engine_cast(actual, half, floats, SW_FLOAT32, 5);
    CHECK(memcmp(actual, expected, sizeof actual) == 0);
  }
}

static void every_half_is_rounded_to_once(void) {
  check_midpoints(SW_FLOAT16);
  check_midpoints(SW_BFLOAT16);
  int64_t above_a_tie = (INT64_C(1) << 62) + (INT64_C(1) << 54) + 1;
  uint16_t actual[2];
  sw_engine_cast(actual, SW_BFLOAT16, (int64_t[]){above_a_tie, -above_a_tie}, SW_INT64, 2);
  CHECK(actual[0] == 0x5e81 && actual[1] == 0xde81);
}

static void narrow_integers_saturate_to_int32_then_wrap(void) {
  uint8_t actual[5];
  sw_engine_cast(actual, SW_UINT8, (float[]){NAN, INFINITY, -3e9F, 300.9F, -1.9F}, SW_FLOAT32, 5);
  CHECK(memcmp(actual, (uint8_t[]){0, 255, 0, 44, 255}, sizeof actual) == 0);
}

int main(void) {
  RUN(every_pair_of_dtypes);
  RUN(every_pair_on_runs_of_one_value);
  RUN(the_edges_of_int32_in_every_lane);
  RUN(every_16_bit_value);
  RUN(whole_numbers_around_every_tie);
  RUN(every_half_is_rounded_to_once);
  RUN(narrow_integers_saturate_to_int32_then_wrap);
}
