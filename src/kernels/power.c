// Elementwise powers. The float ones avoid libm, whose tables alone are 6 kB.
#include "kernels/exp_log.h"
#include "kernels/template.h"

// ---- Integers ----

OUT_OF_LINE static u64 unsigned_power(u64 base, u64 exponent) {
  u64 result = 1;
  for (; exponent != 0; exponent >>= 1, base *= base) {
    if (exponent & 1) result *= base;
  }
  return result;
}

// A negative power truncates to 0, unless the base is 1 or -1.
OUT_OF_LINE static u64 signed_power(i64 base, i64 exponent) {
  if (exponent >= 0) return unsigned_power((u64)base, (u64)exponent);
  if (base != 1 && base != -1) return 0;
  return exponent % 2 ? (u64)base : 1;
}

#define UNSIGNED_KERNEL(T) SCALAR_BINARY(pow, T, T, (T)unsigned_power(x, y))
#define SIGNED_KERNEL(T) SCALAR_BINARY(pow, T, T, (T)signed_power(x, y))
EACH_UNSIGNED(UNSIGNED_KERNEL)
EACH_SIGNED(SIGNED_KERNEL)

// ---- float64, in pairs of doubles ----

// An unevaluated sum, with about twice the precision of a double.
typedef struct {
  f64_vec high, low;
} pair;

// Exact, if `large` is 0 or the larger in magnitude.
SW_TEMPLATE pair sum_pair(f64_vec large, f64_vec small) {
  f64_vec sum = large + small;
  return (pair){sum, (large - sum) + small};
}

// Dekker's product: the halves of the factors multiply without rounding.
SW_TEMPLATE pair product_pair(f64_vec x, f64_vec y) {
  f64_vec x_head = leading_half_f64(x);
  f64_vec y_head = leading_half_f64(y);
  f64_vec product = x * y;
  return (pair){product, (x_head * y_head - product) + x_head * (y - y_head) + (x - x_head) * y};
}

// 2 atanh(s) = 2s + s^3 (2/3 + s^2 * series(s^2)), by Taylor.
LOADED f64 atanh_tail_series[] = {2.0 / 5,  2.0 / 7,  2.0 / 9,  2.0 / 11, 2.0 / 13, 2.0 / 15,
                                  2.0 / 17, 2.0 / 19, 2.0 / 21, 2.0 / 23, 2.0 / 25};
LOADED f64 two_thirds_parts[] = {2.0 / 3, 0x1.5555555555555p-55};

// As log_f64, to about 64 bits: a power magnifies the error of its logarithm up to 745 times.
SW_TEMPLATE pair log_pair(f64_vec x) {
  f64_vec n;
  f64_vec f = split_exponent_f64(x, &n);
  pair divisor = sum_pair(splat_f64(2), f);
  f64_vec s = f / divisor.high;
  pair undone = product_pair(s, divisor.high);
  f64_vec s_low = ((f - undone.high) - undone.low - s * divisor.low) / divisor.high;

  pair square = product_pair(s, s);
  pair cube = product_pair(square.high, s);
  pair factor = sum_pair(splat_f64(two_thirds_parts[0]),
                         square.high * POLYNOMIAL(f64, atanh_tail_series, square.high));
  pair tail = product_pair(cube.high, factor.high);
  tail.low +=
      cube.high * (factor.low + two_thirds_parts[1]) + (cube.low + square.low * s) * factor.high;
  // The slope of 2 atanh(s) is 2 / (1 - s^2).
  tail.low += 2 * s_low * (1 + square.high * (1 + square.high));

  pair head = sum_pair(n * sw_ln2_parts_f64[0], s + s);
  pair sum = sum_pair(head.high, tail.high);
  sum = sum_pair(sum.high, head.low + sum.low + tail.low + n * sw_ln2_parts_f64[1]);
  return (pair){extend_log_f64(sum.high, x), sum.low};
}

// As exp_f64, with so little error before the last rounding that exact powers come out exact.
SW_TEMPLATE f64_vec from_logarithm_f64(pair x) {
  f64_vec high = tame_f64(x.high);
  f64_vec low = select_f64(high == x.high, x.low, splat_f64(0));
  f64_vec n = rint_f64(high * (1 / LN2));
  pair r = sum_pair(high - n * sw_ln2_parts_f64[0], low - n * sw_ln2_parts_f64[1]);
  pair head = sum_pair(splat_f64(1), r.high);
  f64_vec tail = r.high * r.high * POLYNOMIAL(f64, sw_expm1_series_f64, r.high);
  f64_vec result = head.high + (tail + (head.low + r.low * head.high));
  return select_f64(exp_vanishes_f64(x.high), splat_f64(0),
                    scale_far_f64(result, n + 1.5 / DBL_EPSILON));
}

// y log x. The callers see to negative x, and to 0 times infinity.
typedef pair logarithm_f64;
SW_TEMPLATE logarithm_f64 log_of_power_f64(f64_vec x, f64_vec y) {
  pair logarithm = log_pair(x);
  pair product = product_pair(logarithm.high, y);
  product.low += logarithm.low * y;
  return product;
}

// ---- float32, in doubles ----

// Plain doubles have all the spare precision that float32 needs, so their series can be short: the
// logarithm is within 2^-39, relatively, and the exponential within 2^-32. Both are Taylor's.
#define ATANH_TERM(n) (2 / LN2 / (n))
LOADED f64 log2_series[] = {ATANH_TERM(1), ATANH_TERM(3),  ATANH_TERM(5), ATANH_TERM(7),
                            ATANH_TERM(9), ATANH_TERM(11), ATANH_TERM(13)};
LOADED f64 short_exp_series[] = {1,         1,         1.0 / 2,    1.0 / 6,    1.0 / 24,
                                 1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320};
// Past 2 to these powers, a float32 is 0 or infinite.
LOADED f64 exponent_bounds[] = {-200, 200};

// To base 2, of the two low lanes and the two high ones.
typedef struct {
  f64_vec halves[2];
} logarithm_f32;

// Of 2^n (1 + f), as split_exponent gives n and f.
SW_TEMPLATE f64_vec plain_log2(f64_vec n, f64_vec f) {
  f64_vec s = f / (f + 2);
  return n + s * POLYNOMIAL(f64, log2_series, s * s);
}

SW_TEMPLATE f64_vec plain_exp2(f64_vec x) {
  x = at_least_f64(at_most_f64(x, splat_f64(exponent_bounds[1])), splat_f64(exponent_bounds[0]));
  f64 rounder = sw_exp_constants_f64[EXP_ROUNDER];
  f64_vec rounded = x + rounder;
  f64_vec rest = (x - (rounded - rounder)) * LN2;
  return POLYNOMIAL(f64, short_exp_series, rest) *
         scale_f64(splat_f64(sw_exp_constants_f64[EXP_ONE]), rounded);
}

SW_TEMPLATE logarithm_f32 log_of_power_f32(f32_vec x, f32_vec y) {
  f32_vec n;
  f32_vec f = split_exponent_f32(x, &n);
  n = extend_log_f32(n, x);
  return (logarithm_f32){{widen_low(y) * plain_log2(widen_low(n), widen_low(f)),
                          widen_high(y) * plain_log2(widen_high(n), widen_high(f))}};
}

SW_TEMPLATE f32_vec from_logarithm_f32(logarithm_f32 x) {
  return narrow(plain_exp2(x.halves[0]), plain_exp2(x.halves[1]));
}

// ---- The float kernels ----

// The commonest exponents take a product, a root or a quotient, as in PyTorch. Each lane chooses
// for itself, so that a result does not depend on its neighbours.
#define SPECIAL_CASES(T)                                                                       \
  SW_TEMPLATE T##_mask is_root_##T(T##_vec x, T##_vec y) {                                     \
    return (abs_##T(y) == (T)0.5) & (x >= 0);                                                  \
  }                                                                                            \
  SW_TEMPLATE T##_mask is_simple_##T(T##_vec x, T##_vec y) {                                   \
    return is_root_##T(x, y) | (y == 2) | (y == 3) | (abs_##T(y) == 1);                        \
  }                                                                                            \
  SW_TEMPLATE T##_vec simple_power_##T(T##_vec x, T##_vec y) {                                 \
    if (ALL_LANES(y == 2)) return x * x;                                                       \
    T##_vec power = select_##T(is_root_##T(x, y), sqrt_##T(abs_##T(x)), x);                    \
    power = select_##T(y > 1, x * x * select_##T(y == 3, x, splat_##T(1)), power);             \
    return select_##T(y < 0, 1 / power, power);                                                \
  }                                                                                            \
  SW_TEMPLATE bool has_no_special_case_##T(T##_vec x, T##_vec y) {                             \
    return ALL_LANES(((T##_mask)x >= 0) & (floor_##T(y + y) < y + y));                         \
  }                                                                                            \
  SW_TEMPLATE T##_vec with_special_cases_##T(T##_vec power, T##_vec x, T##_vec y) {            \
    power = select_##T((abs_##T(x) == 1) | (y == 0), splat_##T(1), power);                     \
    T##_mask is_whole = floor_##T(y) == y;                                                     \
    T##_mask is_odd = is_whole & (floor_##T(y / 2) != y / 2);                                  \
    power = (T##_vec)((T##_mask)power | (sign_bit_##T(x) & is_odd));                           \
    power = select_##T((x < 0) & (x > (T)-INFINITY) & ~is_whole, splat_##T(NAN), power);       \
    T##_mask is_simple = is_simple_##T(x, y);                                                  \
    return ANY_LANE(is_simple) ? select_##T(is_simple, simple_power_##T(x, y), power) : power; \
  }
EACH_FLOAT(SPECIAL_CASES)

// A power is a chain of operations too long for the processor to overlap with the next. So a batch
// of vectors has all its logarithms taken, and then all its exponentials.
enum { BATCH_VECTORS = 32 };

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define FLOAT_KERNEL(T)                                                                         \
  OUT_OF_LINE static void raise_batch_##T(T *out, const T *xs, const T *ys, size_t count) {     \
    logarithm_##T logarithms[BATCH_VECTORS];                                                    \
    for (size_t i = 0; i < count; i += LANES(T))                                                \
      logarithms[i / LANES(T)] = log_of_power_##T(abs_##T(load_##T(xs + i)), load_##T(ys + i)); \
    for (size_t i = 0; i < count; i += LANES(T)) {                                              \
      T##_vec x = load_##T(xs + i);                                                             \
      T##_vec y = load_##T(ys + i);                                                             \
      T##_vec power = from_logarithm_##T(logarithms[i / LANES(T)]);                             \
      if (!LIKELY(has_no_special_case_##T(x, y))) power = with_special_cases_##T(power, x, y);  \
      store_##T(out + i, power);                                                                \
    }                                                                                           \
  }                                                                                             \
  MAP_KERNEL(pow_##T##_kernel) {                                                                \
    const T *xs = in[0];                                                                        \
    const T *ys = in[1];                                                                        \
    size_t whole = count / LANES(T) * LANES(T);                                                 \
    for (size_t i = 0, step; i < whole; i += step) {                                            \
      T##_vec x = load_##T(xs + i);                                                             \
      T##_vec y = load_##T(ys + i);                                                             \
      if (ALL_LANES(y == 2) || ALL_LANES(is_simple_##T(x, y))) {                                \
        step = LANES(T);                                                                        \
        store_##T((T *)out + i, simple_power_##T(x, y));                                        \
      } else {                                                                                  \
        step = whole - i < BATCH_VECTORS * LANES(T) ? whole - i : BATCH_VECTORS * LANES(T);     \
        raise_batch_##T((T *)out + i, xs + i, ys + i, step);                                    \
      }                                                                                         \
    }                                                                                           \
    if (whole < count)                                                                          \
      sw_kernel_finish_run(out, in, count, context, pow_##T##_kernel, LANES(T),                 \
                           ITEM_SIZES(sizeof(T), sizeof(T), sizeof(T), 0));                     \
  }
// NOLINTEND(bugprone-macro-parentheses)
EACH_FLOAT(FLOAT_KERNEL)

const sw_kernel_set sw_kernels_pow = {INTEGERS(pow), FLOATS(pow)};
