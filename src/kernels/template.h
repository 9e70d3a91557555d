// Templates that turn an expression in x, y and z into a map kernel, and list kernels by dtype.
#ifndef SW_KERNELS_TEMPLATE_H
#define SW_KERNELS_TEMPLATE_H

#include "kernels/elementwise.h"
#include "kernels/lanes.h"

// The head of a sw_map_kernel.
#define MAP_KERNEL(name)                                           \
  static void name(void *out, const void *const *in, size_t count, \
                   __attribute__((unused)) const void *context)

// The most vectors that a kernel may take per step.
enum { MAX_STEP_VECTORS = 4 };

// Bytes per element of a kernel's result and of each input, a byte each; 0 for no such input.
#define ITEM_SIZES(out, x, y, z) ((uint32_t)((out) | (x) << 8 | (y) << 16 | (z) << 24))

// Finishes a run of `count` elements whose whole steps are done, by running `kernel` on a padded
// copy of the rest. So a tail computes exactly as the body does, and costs no code of its own.
void sw_kernel_finish_run(void *out, const void *const *in, size_t count, const void *context,
                          sw_map_kernel kernel, size_t step, uint32_t item_sizes);

// Where element `first` lies in a run whose item size is the low byte of `item_sizes`. A step of
// several vectors reaches them at constant distances from there.
SW_TEMPLATE void *step_start(const void *run, size_t first, uint32_t item_sizes, size_t vectors) {
  if (item_sizes == 0) return NULL;
  char *start = (char *)run + first * (item_sizes & 0xff);
  return vectors > 1 ? sw_opaque(start) : start;
}

// The frame of every vector kernel. The statements handle LANES(T) elements from index i of
// `results`, `xs`, `ys` and `zs`; each step repeats them for `vectors` vectors.
#define VECTOR_KERNEL(name, T, vectors, item_sizes, ...)                                     \
  MAP_KERNEL(name) {                                                                         \
    enum { STEP = (vectors)*LANES(T) };                                                      \
    const void *runs[] = {in[0], (item_sizes) >> 16 ? in[1] : NULL,                          \
                          (item_sizes) >> 24 ? in[2] : NULL};                                \
    for (size_t first = 0; first < count / STEP * STEP; first += STEP) {                     \
      void *results = step_start(out, first, item_sizes, vectors);                           \
      __attribute__((unused)) const void *xs =                                               \
          step_start(runs[0], first, (item_sizes) >> 8, vectors);                            \
      __attribute__((unused)) const void *ys =                                               \
          step_start(runs[1], first, (item_sizes) >> 16, vectors);                           \
      __attribute__((unused)) const void *zs =                                               \
          step_start(runs[2], first, (item_sizes) >> 24, vectors);                           \
      SW_UNROLLED for (size_t i = 0; i < STEP; i += LANES(T)) { __VA_ARGS__; }               \
    }                                                                                        \
    if (count % STEP) sw_kernel_finish_run(out, in, count, context, name, STEP, item_sizes); \
  }
#define VECTOR_AT(T, run, i) load_##T((const T *)(run) + (i))

// Each defines op_T_kernel from an expression on vectors of T.
#define UNARY(op, T, expression)                                                 \
  VECTOR_KERNEL(op##_##T##_kernel, T, 1, ITEM_SIZES(sizeof(T), sizeof(T), 0, 0), \
                T##_vec x = VECTOR_AT(T, xs, i);                                 \
                store_##T((T *)results + i, expression))
#define BINARY(op, T, expression) UNROLLED_BINARY(op, T, 1, expression)
#define UNROLLED_BINARY(op, T, vectors, expression)                                            \
  VECTOR_KERNEL(op##_##T##_kernel, T, vectors, ITEM_SIZES(sizeof(T), sizeof(T), sizeof(T), 0), \
                T##_vec x = VECTOR_AT(T, xs, i);                                               \
                T##_vec y = VECTOR_AT(T, ys, i); store_##T((T *)results + i, expression))
#define TERNARY(op, T, expression)                                                               \
  VECTOR_KERNEL(op##_##T##_kernel, T, 1, ITEM_SIZES(sizeof(T), sizeof(T), sizeof(T), sizeof(T)), \
                T##_vec x = VECTOR_AT(T, xs, i);                                                 \
                T##_vec y = VECTOR_AT(T, ys, i); T##_vec z = VECTOR_AT(T, zs, i);                \
                store_##T((T *)results + i, expression))

// The same from an expression on single elements, which gives a `Result`.
#define SCALAR_UNARY(op, T, Result, expression) \
  MAP_KERNEL(op##_##T##_kernel) {               \
    const T *xs = in[0];                        \
    for (size_t i = 0; i < count; i++) {        \
      T x = xs[i];                              \
      ((Result *)out)[i] = expression;          \
    }                                           \
  }
#define SCALAR_BINARY(op, T, Result, expression) \
  MAP_KERNEL(op##_##T##_kernel) {                \
    const T *xs = in[0];                         \
    const T *ys = in[1];                         \
    for (size_t i = 0; i < count; i++) {         \
      T x = xs[i];                               \
      T y = ys[i];                               \
      ((Result *)out)[i] = expression;           \
    }                                            \
  }

typedef struct {
  f32 re, im;
} c64;
typedef struct {
  f64 re, im;
} c128;

// Rows of a kernel set. WRAPPING serves the signed types with the unsigned kernels, for ops whose
// bits do not depend on the sign.
#define SIGNED(op)                                                                        \
  [SW_INT8] = op##_i8_kernel, [SW_INT16] = op##_i16_kernel, [SW_INT32] = op##_i32_kernel, \
  [SW_INT64] = op##_i64_kernel
#define UNSIGNED(op)                                                                         \
  [SW_UINT8] = op##_u8_kernel, [SW_UINT16] = op##_u16_kernel, [SW_UINT32] = op##_u32_kernel, \
  [SW_UINT64] = op##_u64_kernel
#define WRAPPING(op)                                                      \
  UNSIGNED(op), [SW_INT8] = op##_u8_kernel, [SW_INT16] = op##_u16_kernel, \
                [SW_INT32] = op##_u32_kernel, [SW_INT64] = op##_u64_kernel
#define INTEGERS(op) SIGNED(op), UNSIGNED(op)
#define FLOATS(op) [SW_FLOAT32] = op##_f32_kernel, [SW_FLOAT64] = op##_f64_kernel
#define COMPLEXES(op) [SW_COMPLEX64] = op##_c64_kernel, [SW_COMPLEX128] = op##_c128_kernel

#endif
