#include "kernels/register_machine.h"

#include "kernels/elementwise.h"
#include "kernels/lanes.h"

enum { TILE_VECTORS = SW_REGISTER_TILE_BYTES / SW_VECTOR_BYTES };

// Each has the expression of the kernel of its name.
#define EACH_UNARY(OP, T)                    \
  OP(T, neg, -x)                             \
  OP(T, abs, abs_##T(x))                     \
  OP(T, relu, at_least_##T(x, splat_##T(0))) \
  OP(T, square, (x * x))                     \
  OP(T, sqrt, sqrt_##T(x))
#define EACH_BINARY(OP, T)      \
  OP(T, add, x + y)             \
  OP(T, sub, x - y)             \
  OP(T, mul, (x * y))           \
  OP(T, div, x / y)             \
  OP(T, maximum, max_##T(x, y)) \
  OP(T, minimum, min_##T(x, y))

#define ONE_OPCODE(T, name, expression) OP_##name,
#define THREE_OPCODES(T, name, expression) OP_##name, OP_mirrored_##name, OP_constant_##name,
enum {
  BEFORE_OPS = SW_REGISTER_FIRST_OP - 1,
  EACH_UNARY(ONE_OPCODE, ) EACH_BINARY(THREE_OPCODES, )
};

int sw_opcode_of(sw_map_kernel kernel, sw_dtype dtype) {
#define MATCH(T, name, expression) \
  if (kernel == sw_kernels_##name[dtype]) return OP_##name;
  EACH_UNARY(MATCH, )
  EACH_BINARY(MATCH, )
  return SW_REGISTER_END;
}

#define EACH_VECTOR SW_UNROLLED for (size_t i = 0; i < TILE_VECTORS; i++)
#define OPERAND(T) load_##T(run + i * SW_VECTOR_BYTES)
#define CASE(opcode, ...)                 \
  case opcode: EACH_VECTOR { __VA_ARGS__; \
    }                                     \
    continue;
#define UNARY_CASE(T, name, expression) CASE(OP_##name, T##_vec x = tile[i]; tile[i] = (expression))
#define BINARY_CASES(T, name, expression)                                                       \
  CASE(OP_##name, T##_vec x = tile[i]; T##_vec y = OPERAND(T); tile[i] = (expression))          \
  CASE(OP_mirrored_##name, T##_vec x = OPERAND(T); T##_vec y = tile[i]; tile[i] = (expression)) \
  CASE(OP_constant_##name, T##_vec x = tile[i]; T##_vec y = load_##T(run); tile[i] = (expression))

#define INTERPRETER(T)                                                               \
  static OUT_OF_LINE void interpret_##T(const sw_instruction *first, size_t bytes) { \
    T##_vec tile[TILE_VECTORS];                                                      \
    size_t offset = 0;                                                               \
    char *run = sw_opaque(*first->run);                                              \
    EACH_VECTOR tile[i] = OPERAND(T);                                                \
    for (const sw_instruction *next = first + 1;;) {                                 \
      run = sw_opaque(*next->run + offset);                                          \
      switch (next++->opcode) {                                                      \
        CASE(SW_REGISTER_LOAD, tile[i] = OPERAND(T))                                 \
        CASE(SW_REGISTER_STORE, store_##T(run + i * SW_VECTOR_BYTES, tile[i]))       \
        EACH_UNARY(UNARY_CASE, T)                                                    \
        EACH_BINARY(BINARY_CASES, T)                                                 \
        default:                                                                     \
          EACH_VECTOR store_##T(run + i * SW_VECTOR_BYTES, tile[i]);                 \
          offset += SW_REGISTER_TILE_BYTES;                                          \
          if (offset == bytes) return;                                               \
          run = sw_opaque(*first->run + offset);                                     \
          EACH_VECTOR tile[i] = OPERAND(T);                                          \
          next = first + 1;                                                          \
      }                                                                              \
    }                                                                                \
  }
EACH_FLOAT(INTERPRETER)

void sw_run_in_registers(const sw_instruction *instructions, sw_dtype dtype, size_t bytes) {
  if (bytes > 0) (dtype == SW_FLOAT32 ? interpret_f32 : interpret_f64)(instructions, bytes);
}
