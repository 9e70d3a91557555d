// Vector exp, log, tanh and sigmoid, included once per float type. The includer defines REAL (the
// type), BITS (the unsigned vector of its width), LIMIT (its prefix in float.h) and the series.
// Where a function has a fast path, it gives the very bits of the general one.

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define TYPED(name) JOIN(name##_, REAL)
#define VEC JOIN(REAL, _vec)
#define SPLAT(x) TYPED(splat)((REAL)(x))
#define SERIES(name, x) TYPED(horner)(TYPED(name), sizeof TYPED(name) / sizeof(REAL), x)
#define FRACTION_BITS (LIMIT(MANT_DIG) - 1)
#define LN2 0.6931471805599453
// Adding this rounds a small number to a whole one, which lands in the low bits of the sum.
#define ROUNDER SPLAT(1.5 / LIMIT(EPSILON))

SW_TEMPLATE VEC TYPED(horner)(const REAL *series, int count, VEC x) {
  VEC sum = SPLAT(series[count - 1]);
  SW_UNROLLED
  for (int i = count - 2; i >= 0; i--) sum = sum * x + series[i];
  return sum;
}

// x * 2^n for a normal result, given n + ROUNDER.
SW_TEMPLATE VEC TYPED(scale)(VEC x, VEC rounded) {
  return (VEC)((BITS)x + ((BITS)rounded << FRACTION_BITS));
}

// Splits x into n ln(2) + r with |r| <= ln(2)/2. Returns r, and n + ROUNDER in `rounded`.
SW_TEMPLATE VEC TYPED(split)(VEC x, VEC *rounded) {
  *rounded = x * (REAL)(1 / LN2) + ROUNDER;
  VEC n = *rounded - ROUNDER;
  return x - n * TYPED(ln2_parts)[0] - n * TYPED(ln2_parts)[1];
}

SW_TEMPLATE VEC TYPED(expm1_near_zero)(VEC r) { return r + r * r * SERIES(expm1_series, r); }

SW_TEMPLATE VEC TYPED(exp_near_zero)(VEC r) { return EXP_NEAR_ZERO(r); }

// Whether e^x is sure to be a normal number. NaN is not.
SW_TEMPLATE JOIN(REAL, _mask) TYPED(is_moderate)(VEC x) {
  return TYPED(abs)(x) < (REAL)((LIMIT(MAX_EXP) - 3) * LN2);
}

SW_TEMPLATE VEC TYPED(exp_of_moderate)(VEC x) {
  VEC rounded;
  VEC r = TYPED(split)(x, &rounded);
  return TYPED(scale)(TYPED(exp_near_zero)(r), rounded);
}

// Applies 2^n as two factors, so that the last product overflows or goes denormal in one rounding.
// Lanes that are sure to vanish sit out, since underflow is slow on x64 and masks are full of it.
SW_TEMPLATE VEC TYPED(exp)(VEC x) {
  JOIN(REAL, _mask) vanishes = x < (REAL)((LIMIT(MIN_EXP) - LIMIT(MANT_DIG) - 2) * LN2);
  x = TYPED(select)(vanishes, SPLAT(0), TYPED(at_most)(x, SPLAT((LIMIT(MAX_EXP) + 1) * LN2)));
  VEC rounded;
  VEC r = TYPED(split)(x, &rounded);
  VEC half = (rounded - ROUNDER) * (REAL)0.5 + ROUNDER;
  VEC other_half = rounded - (half - ROUNDER);
  VEC result =
      TYPED(exp_near_zero)(r) * TYPED(scale)(SPLAT(1), half) * TYPED(scale)(SPLAT(1), other_half);
  return TYPED(select)(vanishes, SPLAT(0), result);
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

// log(x) - shift ln(2), for a positive normal x. Write x = 2^n (1 + f) with 1 + f between
// sqrt(1/2) and sqrt(2). Then log(1 + f) = 2 atanh(s) for s = f / (2 + f), and 2s = f - sf.
SW_TEMPLATE VEC TYPED(log_of_normal)(VEC x, VEC shift) {
  BITS one = (BITS)SPLAT(1);
  BITS biased = ((BITS)x + (one - (BITS)SPLAT(0.7071067811865476))) >> FRACTION_BITS;
  VEC f = (VEC)((BITS)x + one - (biased << FRACTION_BITS)) - 1;
  VEC n = (VEC)(biased + (BITS)ROUNDER) - (ROUNDER + (LIMIT(MAX_EXP) - 1) + shift);
  VEC s = f / (f + 2);
  VEC correction = s * (f - s * s * SERIES(atanh_series, s * s));
  return n * TYPED(ln2_parts)[0] + (f - (correction - n * TYPED(ln2_parts)[1]));
}

SW_TEMPLATE VEC TYPED(log)(VEC x) {
  JOIN(REAL, _mask) is_tiny = x < LIMIT(MIN);
  VEC normal = TYPED(select)(is_tiny, x * (1 / LIMIT(EPSILON)), x);
  VEC result = TYPED(log_of_normal)(normal, TYPED(select)(is_tiny, SPLAT(FRACTION_BITS), SPLAT(0)));
  result = TYPED(select)(x < (REAL)INFINITY, result, x);
  result = TYPED(select)(x == 0, SPLAT(-INFINITY), result);
  return TYPED(select)(x < 0, SPLAT(NAN), result);
}

#undef REAL
#undef BITS
#undef LIMIT
#undef EXP_NEAR_ZERO
