// Sums, means and products. Integers compute unsigned, so that they wrap.
#include "kernels/per_line.h"
#include "kernels/reduce.h"

#define ARITHMETIC_FOLD(op, T, operator, identity)                            \
  SW_TEMPLATE T##_vec op##_##T(T##_vec x, T##_vec y) { return x operator y; } \
  FOLD_KERNELS(op, T, identity)

ARITHMETIC_FOLD(sum, u32, +, 0)
ARITHMETIC_FOLD(sum, u64, +, 0)
ARITHMETIC_FOLD(sum, f32, +, 0)
ARITHMETIC_FOLD(sum, f64, +, 0)
ARITHMETIC_FOLD(product, u64, *, 1)
ARITHMETIC_FOLD(product, f64, *, 1)

// A tile's worth of 16-bit integers cannot overflow 32 bits.
static void carry_i32(sw_accumulators *sums) {
  for (size_t i = 0; i < sums->lines; i++) {
    sums->totals.u64[i] += (u64)sums->partials.i32[i];
    sums->partials.i32[i] = 0;
  }
}

static void carry_f32(sw_accumulators *sums) {
  for (size_t i = 0; i < sums->lines; i += LANES(f32)) {
    f32_vec x = load_f32(sums->partials.f32 + i);
    f64 *total = sums->totals.f64 + i;
    store_f64(total, load_f64(total) + widen_low(x));
    store_f64(total + 2, load_f64(total + 2) + widen_high(x));
    store_f32(sums->partials.f32 + i, splat_f32(0));
  }
}

// Nothing is wider than a double, so what the total rounds away stays in the partial, as in Kahan's
// summation.
static void carry_f64(sw_accumulators *sums) {
  for (size_t i = 0; i < sums->lines; i += LANES(f64)) {
    f64_vec partial = load_f64(sums->partials.f64 + i);
    f64_vec before = load_f64(sums->totals.f64 + i);
    f64_vec after = before + partial;
    f64_vec lost = partial - (after - before);
    store_f64(sums->totals.f64 + i, after);
    store_f64(sums->partials.f64 + i,
              select_f64(abs_f64(lost) < (f64)INFINITY, lost, splat_f64(0)));
  }
}

static const sw_fold *sum_for(sw_dtype input) {
  static const sw_fold of_narrow_integers = {FOLD(sum, u32), SW_INT32, SW_INT64, carry_i32};
  static const sw_fold of_integers = {FOLD(sum, u64), SW_INT64, SW_INT64, NULL};
  static const sw_fold of_floats = {FOLD(sum, f32), SW_FLOAT32, SW_FLOAT64, carry_f32};
  static const sw_fold of_doubles = {FOLD(sum, f64), SW_FLOAT64, SW_FLOAT64, carry_f64};
  if (sw_is_inexact(input)) return sw_real_dtype(input) == SW_FLOAT64 ? &of_doubles : &of_floats;
  return sw_item_size(input) <= 2 ? &of_narrow_integers : &of_integers;
}

static const sw_fold *inexact_sum_for(sw_dtype input) {
  return sw_is_inexact(input) ? sum_for(input) : NULL;
}

static const sw_fold *product_for(sw_dtype input) {
  static const sw_fold of_integers = {FOLD(product, u64), SW_INT64, SW_INT64, NULL};
  static const sw_fold of_floats = {FOLD(product, f64), SW_FLOAT64, SW_FLOAT64, NULL};
  if (sw_is_complex(input)) return NULL;
  return sw_is_inexact(input) ? &of_floats : &of_integers;
}

static bool all_finite(const f64 *values, size_t count) {
  f64_mask overflows = {0};
  size_t i = 0;
  for (; i + LANES(f64) <= count; i += LANES(f64)) {
    overflows |= ~(abs_f64(load_f64(values + i)) < (f64)INFINITY);
  }
  return !ANY_LANE(overflows) && (i == count || isfinite(values[i]));
}

// Sums the group again with every element divided by `scale`, a power of two.
static const f64 *scaled_sums(sw_folded_group *group, f64 scale) {
  sw_tiling *tiling = group->tiling;
  sw_line_values scales;
  for (size_t i = 0; i < group->lines; i++) {
    if (tiling->dtype == SW_FLOAT32) scales.f32[i] = (f32)scale;
    if (tiling->dtype == SW_FLOAT64) scales.f64[i] = scale;
  }
  sw_fold_begin(group->accumulators, group->accumulators->fold, group->lines);
  do {
    sw_tile tile = sw_tiling_read(tiling, SW_FROM);
    sw_tile scaled = sw_tiling_buffer(tiling);
    sw_divide_per_line(&scaled, &tile, &scales, tiling->dtype);
    sw_fold_tile(group->accumulators, &scaled);
  } while (sw_tiling_next_tile(tiling));
  return sw_fold_end(group->accumulators)->f64;
}

// A sum may overflow on the way to a result that fits, as that of 3e38 and 3e38 does on the way to
// their mean. So the lines whose sum is not finite get a second try, at a smaller scale.
static void divide_sums(sw_folded_group *group, f64 divisor) {
  const f64 *sums = group->values->f64;
  if (all_finite(sums, group->lines)) {
    for (size_t i = 0; divisor != 1 && i < group->lines; i++) group->values->f64[i] /= divisor;
    return;
  }
  f64 *results = group->spare->f64;
  for (size_t i = 0; i < group->lines; i++) results[i] = sums[i] / divisor;
  // Float32 partials hold a tile at most, and float64 totals a whole line.
  f64 scale = group->tiling->dtype == SW_FLOAT32 ? 0x1p16 : 0x1p64;
  sums = scaled_sums(group, scale);
  for (size_t i = 0; i < group->lines; i++) {
    if (!isfinite(results[i])) results[i] = sums[i] / divisor * scale;
  }
  group->values = group->spare;
}

static void finish_sum(sw_folded_group *group) {
  if (group->dtype == SW_FLOAT64) divide_sums(group, 1);
}

static void finish_mean(sw_folded_group *group) { divide_sums(group, (f64)group->line_length); }

const sw_reduction sw_reduction_sum = {sum_for, finish_sum, .result_dtype = sw_total_dtype};
const sw_reduction sw_reduction_mean = {inexact_sum_for, finish_mean,
                                        .result_dtype = sw_total_dtype};
const sw_reduction sw_reduction_prod = {product_for, .result_dtype = sw_total_dtype};
