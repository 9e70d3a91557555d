// Elementwise comparisons, and the ops that choose between their inputs.
#include "kernels/template.h"

// A shuffle whose byte i comes from byte INDEX(i, size).
#define SHUFFLE_BYTES(x, INDEX, size)                                                            \
  (u8_vec)                                                                                       \
      SW_SHUFFLE(sw_u8x16, x, x, INDEX(0, size), INDEX(1, size), INDEX(2, size), INDEX(3, size), \
                 INDEX(4, size), INDEX(5, size), INDEX(6, size), INDEX(7, size), INDEX(8, size), \
                 INDEX(9, size), INDEX(10, size), INDEX(11, size), INDEX(12, size),              \
                 INDEX(13, size), INDEX(14, size), INDEX(15, size))
#define ONE_BYTE_PER_LANE(i, size) ((i) * (size) % SW_VECTOR_BYTES)
#define ONE_LANE_PER_BYTE(i, size) ((i) / (size))

// Stores a bool for each lane of a mask.
#define STORE_BOOLS(T, to, lanes)                                    \
  u8_vec mask = (u8_vec)(lanes);                                     \
  u8_vec bools = -SHUFFLE_BYTES(mask, ONE_BYTE_PER_LANE, sizeof(T)); \
  memcpy(to, &bools, LANES(T))
#define COMPARISON(op, T, expression)                                            \
  VECTOR_KERNEL(op##_##T##_kernel, T, 1, ITEM_SIZES(1, sizeof(T), sizeof(T), 0), \
                T##_vec x = VECTOR_AT(T, xs, i);                                 \
                T##_vec y = VECTOR_AT(T, ys, i); STORE_BOOLS(T, (u8 *)results + i, expression))
#define TEST(op, T, expression)                                          \
  VECTOR_KERNEL(op##_##T##_kernel, T, 1, ITEM_SIZES(1, sizeof(T), 0, 0), \
                T##_vec x = VECTOR_AT(T, xs, i);                         \
                STORE_BOOLS(T, (u8 *)results + i, expression))

#define MIRRORED(op, T, mirror)                                                 \
  MAP_KERNEL(op##_##T##_kernel) {                                               \
    mirror##_##T##_kernel(out, (const void *[]){in[1], in[0]}, count, context); \
  }

#define EQUALITY_KERNELS(T) \
  COMPARISON(eq, T, x == y) \
  COMPARISON(ne, T, x != y)
EACH_UNSIGNED(EQUALITY_KERNELS)
EACH_FLOAT(EQUALITY_KERNELS)

#define ORDER_KERNELS(T)            \
  COMPARISON(lt, T, x < y)          \
  COMPARISON(le, T, x <= y)         \
  MIRRORED(gt, T, lt)               \
  MIRRORED(ge, T, le)               \
  BINARY(maximum, T, max_##T(x, y)) \
  BINARY(minimum, T, min_##T(x, y)) \
  TERNARY(clamp, T, min_##T(max_##T(x, y), z))
EACH_INTEGER(ORDER_KERNELS)
EACH_FLOAT(ORDER_KERNELS)

#define FLOAT_TESTS(T)                      \
  TEST(isnan, T, is_nan_##T(x))             \
  TEST(isinf, T, abs_##T(x) == (T)INFINITY) \
  TEST(isfinite, T, abs_##T(x) < (T)INFINITY)
EACH_FLOAT(FLOAT_TESTS)

#define COMPLEX_KERNELS(T)                                        \
  SCALAR_UNARY(isnan, T, u8, isnan(x.re) || isnan(x.im))          \
  SCALAR_UNARY(isinf, T, u8, isinf(x.re) || isinf(x.im))          \
  SCALAR_UNARY(isfinite, T, u8, isfinite(x.re) && isfinite(x.im)) \
  SCALAR_BINARY(eq, T, u8, x.re == y.re && x.im == y.im)          \
  SCALAR_BINARY(ne, T, u8, x.re != y.re || x.im != y.im)
COMPLEX_KERNELS(c64)
COMPLEX_KERNELS(c128)

// Choosing moves bytes, so only the width of T matters.
#define WHERE_KERNEL(T)                                                                     \
  VECTOR_KERNEL(where_##T##_kernel, T, 1, ITEM_SIZES(sizeof(T), 1, sizeof(T), sizeof(T)),   \
                u8_vec bools = load_bools((const u8 *)xs + i, LANES(T));                    \
                u8_mask is_false = SHUFFLE_BYTES(bools, ONE_LANE_PER_BYTE, sizeof(T)) == 0; \
                store_u8((T *)results + i, select_u8(is_false, load_u8((const T *)zs + i),  \
                                                     load_u8((const T *)ys + i))))
SW_TEMPLATE u8_vec load_bools(const u8 *from, size_t count) {
  if (count == SW_VECTOR_BYTES) return load_u8(from);
  u64 word = 0;
  memcpy(&word, from, count);
  return (u8_vec)splat_u64(word);
}
EACH_UNSIGNED(WHERE_KERNEL)
WHERE_KERNEL(c128)

const sw_kernel_set sw_kernels_eq = {WRAPPING(eq), FLOATS(eq), COMPLEXES(eq)};
const sw_kernel_set sw_kernels_ne = {WRAPPING(ne), FLOATS(ne), COMPLEXES(ne)};
const sw_kernel_set sw_kernels_lt = {INTEGERS(lt), FLOATS(lt)};
const sw_kernel_set sw_kernels_le = {INTEGERS(le), FLOATS(le)};
const sw_kernel_set sw_kernels_gt = {INTEGERS(gt), FLOATS(gt)};
const sw_kernel_set sw_kernels_ge = {INTEGERS(ge), FLOATS(ge)};
const sw_kernel_set sw_kernels_isnan = {FLOATS(isnan), COMPLEXES(isnan)};
const sw_kernel_set sw_kernels_isinf = {FLOATS(isinf), COMPLEXES(isinf)};
const sw_kernel_set sw_kernels_isfinite = {FLOATS(isfinite), COMPLEXES(isfinite)};
const sw_kernel_set sw_kernels_maximum = {INTEGERS(maximum), FLOATS(maximum)};
const sw_kernel_set sw_kernels_minimum = {INTEGERS(minimum), FLOATS(minimum)};
const sw_kernel_set sw_kernels_clamp = {INTEGERS(clamp), FLOATS(clamp)};
const sw_kernel_set sw_kernels_where = {
    WRAPPING(where),
    [SW_FLOAT32] = where_u32_kernel,
    [SW_FLOAT64] = where_u64_kernel,
    [SW_COMPLEX64] = where_u64_kernel,
    [SW_COMPLEX128] = where_c128_kernel,
};
