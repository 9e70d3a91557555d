// Vector exp, log, tanh and sigmoid, included once per float type. The includer defines REAL (the
// type), BITS (the unsigned vector of its width), LIMIT (its prefix in float.h) and the series.
// Where a function has a fast path, it gives the very bits of the general one.

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define TYPED(name) JOIN(name##_, REAL)
#define VEC JOIN(REAL, _vec)
#define SPLAT(x) TYPED(splat)((REAL)(x))
#define MASK JOIN(REAL, _mask)
#define POLYNOMIAL_OF(T, series, x) POLYNOMIAL(T, series, x)
#define SERIES(name, x) POLYNOMIAL_OF(REAL, TYPED(name), x)
#define FRACTION_BITS (LIMIT(MANT_DIG) - 1)
#define CONSTANT(name) TYPED(sw_exp_constants)[EXP_##name]
// Adding this rounds a small number to a whole one, which lands in the low bits of the sum.
#define ROUNDER SPLAT(1.5 / LIMIT(EPSILON))

// x * 2^n for a normal result, given n + ROUNDER.
SW_TEMPLATE VEC TYPED(scale)(VEC x, VEC rounded) {
  return (VEC)((BITS)x + ((BITS)rounded << FRACTION_BITS));
}

// Splits x into n ln(2) + r with |r| <= ln(2)/2. Returns r, and n + ROUNDER in `rounded`.
SW_TEMPLATE VEC TYPED(split)(VEC x, VEC *rounded) {
  VEC rounder = SPLAT(CONSTANT(ROUNDER));
  *rounded = x * CONSTANT(LOG2_E) + rounder;
  VEC n = *rounded - rounder;
  return x - n * TYPED(sw_ln2_parts)[0] - n * TYPED(sw_ln2_parts)[1];
}

SW_TEMPLATE VEC TYPED(expm1_near_zero)(VEC r) { return r + r * r * SERIES(sw_expm1_series, r); }

SW_TEMPLATE VEC TYPED(exp_near_zero)(VEC r) { return EXP_NEAR_ZERO(r); }

// Lanes whose exponential is sure to be 0 sit out, since underflow is slow on x64 and attention
// masks are full of it.
SW_TEMPLATE MASK TYPED(exp_vanishes)(VEC x) {
  return x < (REAL)((LIMIT(MIN_EXP) - LIMIT(MANT_DIG) - 2) * LN2);
}

// Bounds an exponent to where `split` holds. One that overflowed still does.
SW_TEMPLATE VEC TYPED(tame)(VEC x) {
  VEC bounded = TYPED(at_most)(x, SPLAT((LIMIT(MAX_EXP) + 1) * LN2));
  return TYPED(select)(TYPED(exp_vanishes)(x), SPLAT(0), bounded);
}

// x * 2^n as two factors, so that the last product overflows or goes denormal in one rounding.
SW_TEMPLATE VEC TYPED(scale_far)(VEC x, VEC rounded) {
  VEC half = (rounded - ROUNDER) * (REAL)0.5 + ROUNDER;
  VEC other_half = rounded - (half - ROUNDER);
  return x * TYPED(scale)(SPLAT(1), half) * TYPED(scale)(SPLAT(1), other_half);
}

SW_TEMPLATE VEC TYPED(exp)(VEC x) {
  VEC rounded;
  if (LIKELY(ALL_LANES(x * x < CONSTANT(SQUARED_REACH)))) {
    VEC r = TYPED(split)(x, &rounded);
    return TYPED(scale)(TYPED(exp_near_zero)(r), rounded);
  }
  VEC r = TYPED(split)(TYPED(tame)(x), &rounded);
  VEC result = TYPED(scale_far)(TYPED(exp_near_zero)(r), rounded);
  return TYPED(select)(TYPED(exp_vanishes)(x), SPLAT(0), result);
}

// With t = e^(-2|x|) - 1, tanh |x| = -t / (t + 2), and nothing cancels near 0.
SW_TEMPLATE VEC TYPED(tanh)(VEC x) {
  VEC rounded;
  VEC r = TYPED(split)(TYPED(at_most)(TYPED(abs)(x), SPLAT(20)) * -2, &rounded);
  VEC power = TYPED(scale)(SPLAT(1), rounded);
  VEC t = power * TYPED(expm1_near_zero)(r) + (power - 1);
  return (VEC)((BITS)TYPED(abs)(t / (t + 2)) | (BITS)TYPED(sign_bit)(x));
}

// With e = e^-|x|, which cannot overflow, sigmoid is 1 / (1 + e) above 0 and e / (1 + e) below.
SW_TEMPLATE VEC TYPED(sigmoid)(VEC x) {
  VEC e = TYPED(exp)(-TYPED(abs)(x));
  return TYPED(select)(x < 0, e, SPLAT(1)) / (e + 1);
}

// Writes a positive finite x as 2^n (1 + f), with 1 + f between sqrt(1/2) and sqrt(2). Returns f.
SW_TEMPLATE VEC TYPED(split_exponent)(VEC x, VEC *n) {
  VEC bias = ROUNDER + (LIMIT(MAX_EXP) - 1);
  if (!LIKELY(ALL_LANES(x >= LIMIT(MIN)))) {
    bias = TYPED(select)(x < LIMIT(MIN), bias + FRACTION_BITS, bias);
    x = TYPED(select)(x < LIMIT(MIN), x * (1 / LIMIT(EPSILON)), x);
  }
  BITS one = (BITS)SPLAT(1);
  BITS biased = ((BITS)x + (one - (BITS)SPLAT(0.7071067811865476))) >> FRACTION_BITS;
  *n = (VEC)(biased + (BITS)ROUNDER) - bias;
  return (VEC)((BITS)x + one - (biased << FRACTION_BITS)) - 1;
}

// Extends a logarithm that holds for positive finite x to every x.
SW_TEMPLATE VEC TYPED(extend_log)(VEC logarithm, VEC x) {
  if (LIKELY(ALL_LANES((x > 0) & (x < (REAL)INFINITY)))) return logarithm;
  logarithm = TYPED(select)(x < (REAL)INFINITY, logarithm, x);
  logarithm = TYPED(select)(x == 0, SPLAT(-INFINITY), logarithm);
  return TYPED(select)(x < 0, SPLAT(NAN), logarithm);
}

// log(1 + f) = 2 atanh(s) for s = f / (2 + f), and 2s = f - sf.
SW_TEMPLATE VEC TYPED(log)(VEC x) {
  VEC n;
  VEC f = TYPED(split_exponent)(x, &n);
  VEC s = f / (f + 2);
  VEC correction = s * (f - s * s * SERIES(atanh_series, s * s));
  VEC small_part = f - (correction - n * TYPED(sw_ln2_parts)[1]);
  return TYPED(extend_log)(n * TYPED(sw_ln2_parts)[0] + small_part, x);
}

#undef REAL
#undef BITS
#undef LIMIT
#undef EXP_NEAR_ZERO
