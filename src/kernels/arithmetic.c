// Elementwise sums, products, signs and roundings. Integers compute unsigned, so that they wrap.
#include "kernels/template.h"

// Only float32 is common enough to be worth the code of a longer step.
#define STEP_VECTORS(T) _Generic((T)0, f32 : MAX_STEP_VECTORS, default : 1)
#define RING_KERNELS(T)                             \
  UNARY(neg, T, -x)                                 \
  UNROLLED_BINARY(add, T, STEP_VECTORS(T), x + y)   \
  UNROLLED_BINARY(sub, T, STEP_VECTORS(T), x - y)   \
  UNROLLED_BINARY(mul, T, STEP_VECTORS(T), (x * y)) \
  UNARY(cube, T, (x * x * x))
EACH_UNSIGNED(RING_KERNELS)
EACH_FLOAT(RING_KERNELS)

// A true comparison is -1 in its lane.
#define UNSIGNED_KERNELS(T) \
  UNARY(copy, T, x)         \
  UNARY(sign, T, -(T##_vec)(x != 0))
EACH_UNSIGNED(UNSIGNED_KERNELS)

#define SIGNED_KERNELS(T, Unsigned)                                  \
  UNARY(abs, T, select_##T(x < 0, (T##_vec)(-(Unsigned##_vec)x), x)) \
  UNARY(relu, T, max_##T(x, splat_##T(0)))                           \
  UNARY(sign, T, (T##_vec)((x < 0) - (x > 0)))
SIGNED_KERNELS(i8, u8)
SIGNED_KERNELS(i16, u16)
SIGNED_KERNELS(i32, u32)
SIGNED_KERNELS(i64, u64)

// The sign of NaN is 0, as in PyTorch.
#define FLOAT_KERNELS(T)                                                                          \
  UNARY(abs, T, abs_##T(x))                                                                       \
  UNARY(sign, T, select_##T(x > 0, splat_##T(1), select_##T(x < 0, splat_##T(-1), splat_##T(0)))) \
  UNARY(relu, T, at_least_##T(x, splat_##T(0)))                                                   \
  UNARY(sqrt, T, sqrt_##T(x))                                                                     \
  UNARY(rsqrt, T, 1 / sqrt_##T(x))                                                                \
  UNARY(reciprocal, T, 1 / x)                                                                     \
  UNARY(trunc, T, with_sign_##T(floor_##T(abs_##T(x)), x))                                        \
  UNARY(floor, T, floor_##T(x))                                                                   \
  UNARY(ceil, T, ceil_##T(x))                                                                     \
  UNARY(round, T, rint_##T(x))
EACH_FLOAT(FLOAT_KERNELS)

// The squares of float32 parts cannot overflow a double. An infinite part wins over a NaN.
static f32 magnitude_c64(c64 x) {
  if (isinf(x.re) || isinf(x.im)) return INFINITY;
  return (f32)sqrt((f64)x.re * x.re + (f64)x.im * x.im);
}

static f64 magnitude_c128(c128 x) { return hypot(x.re, x.im); }

#define PARTWISE(op, T, Part) \
  MAP_KERNEL(op##_##T##_kernel) { op##_##Part##_kernel(out, in, 2 * count, context); }
#define COMPLEX_KERNELS(T, Part)               \
  PARTWISE(neg, T, Part)                       \
  PARTWISE(add, T, Part)                       \
  PARTWISE(sub, T, Part)                       \
  SCALAR_UNARY(abs, T, Part, magnitude_##T(x)) \
  SCALAR_UNARY(conj, T, T, ((T){x.re, -x.im})) \
  SCALAR_BINARY(mul, T, T, ((T){x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re}))
COMPLEX_KERNELS(c64, f32)
COMPLEX_KERNELS(c128, f64)

#define SQUARE(T)                                                          \
  MAP_KERNEL(square_##T##_kernel) {                                        \
    mul_##T##_kernel(out, (const void *[]){in[0], in[0]}, count, context); \
  }
EACH_UNSIGNED(SQUARE)
EACH_FLOAT(SQUARE)
SQUARE(c64)
SQUARE(c128)

const sw_kernel_set sw_kernels_neg = {WRAPPING(neg), FLOATS(neg), COMPLEXES(neg)};
const sw_kernel_set sw_kernels_add = {WRAPPING(add), FLOATS(add), COMPLEXES(add)};
const sw_kernel_set sw_kernels_sub = {WRAPPING(sub), FLOATS(sub), COMPLEXES(sub)};
const sw_kernel_set sw_kernels_mul = {WRAPPING(mul), FLOATS(mul), COMPLEXES(mul)};
const sw_kernel_set sw_kernels_square = {WRAPPING(square), FLOATS(square), COMPLEXES(square)};
const sw_kernel_set sw_kernels_cube = {WRAPPING(cube), FLOATS(cube)};
const sw_kernel_set sw_kernels_abs = {SIGNED(abs), UNSIGNED(copy), FLOATS(abs), COMPLEXES(abs)};
const sw_kernel_set sw_kernels_conj = {
    WRAPPING(copy), [SW_FLOAT32] = copy_u32_kernel, [SW_FLOAT64] = copy_u64_kernel,
    COMPLEXES(conj)};
const sw_kernel_set sw_kernels_sign = {INTEGERS(sign), FLOATS(sign)};
const sw_kernel_set sw_kernels_sqrt = {FLOATS(sqrt)};
const sw_kernel_set sw_kernels_rsqrt = {FLOATS(rsqrt)};
const sw_kernel_set sw_kernels_reciprocal = {FLOATS(reciprocal)};
const sw_kernel_set sw_kernels_trunc = {WRAPPING(copy), FLOATS(trunc)};
const sw_kernel_set sw_kernels_floor = {WRAPPING(copy), FLOATS(floor)};
const sw_kernel_set sw_kernels_ceil = {WRAPPING(copy), FLOATS(ceil)};
const sw_kernel_set sw_kernels_round = {WRAPPING(copy), FLOATS(round)};
const sw_kernel_set sw_kernels_relu = {SIGNED(relu), UNSIGNED(copy), FLOATS(relu)};
