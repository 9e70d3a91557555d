// Bounded, type-checked text formatting. It stands in for snprintf, which costs 18 kB of wasm.
#ifndef SW_BASE_TEXT_H
#define SW_BASE_TEXT_H

#include "stridewise.h"

// Text that is cut at `capacity - 1` and always ends in NUL. `length` counts what did not fit too.
typedef struct {
  char *data;
  size_t capacity;
  size_t length;
} sw_text;

// For a function that only fills a small struct: a call, which returns it through memory, is
// larger.
#define SW_MAKER static inline __attribute__((always_inline))

// One value to be written in place of a "{}". Its kind travels apart, two bits a piece in one
// constant, which keeps the code of each message small.
typedef union {
  const char *string;
  int64_t integer;
  sw_ints list;
  const sw_scalar *scalar;
} sw_piece;
enum { SW_PIECE_STRING, SW_PIECE_INT, SW_PIECE_LIST, SW_PIECE_SCALAR };

SW_MAKER sw_piece sw_piece_string(const char *string) { return (sw_piece){.string = string}; }
SW_MAKER sw_piece sw_piece_int(int64_t integer) { return (sw_piece){.integer = integer}; }
SW_MAKER sw_piece sw_piece_list(sw_ints list) { return (sw_piece){.list = list}; }
SW_MAKER sw_piece sw_piece_scalar(const sw_scalar *scalar) { return (sw_piece){.scalar = scalar}; }

// clang-format off
#define SW_BY_TYPE(x, string, integer, list, scalar) _Generic((x), \
    char *: (string), const char *: (string),                      \
    sw_scalar *: (scalar), const sw_scalar *: (scalar),            \
    sw_ints: (list),                                               \
    default: (integer))
// clang-format on
#define SW_PIECE(x) SW_BY_TYPE(x, sw_piece_string, sw_piece_int, sw_piece_list, sw_piece_scalar)(x)
#define SW_KIND(x) SW_BY_TYPE(x, SW_PIECE_STRING, SW_PIECE_INT, SW_PIECE_LIST, SW_PIECE_SCALAR)

// Joins up to nine values from the right: join(a, join(b, last(c))).
#define SW_FOLD_1(join, last, a) last(a)
#define SW_FOLD_2(join, last, a, ...) join(a, SW_FOLD_1(join, last, __VA_ARGS__))
#define SW_FOLD_3(join, last, a, ...) join(a, SW_FOLD_2(join, last, __VA_ARGS__))
#define SW_FOLD_4(join, last, a, ...) join(a, SW_FOLD_3(join, last, __VA_ARGS__))
#define SW_FOLD_5(join, last, a, ...) join(a, SW_FOLD_4(join, last, __VA_ARGS__))
#define SW_FOLD_6(join, last, a, ...) join(a, SW_FOLD_5(join, last, __VA_ARGS__))
#define SW_FOLD_7(join, last, a, ...) join(a, SW_FOLD_6(join, last, __VA_ARGS__))
#define SW_FOLD_8(join, last, a, ...) join(a, SW_FOLD_7(join, last, __VA_ARGS__))
#define SW_FOLD_9(join, last, a, ...) join(a, SW_FOLD_8(join, last, __VA_ARGS__))
#define SW_JOIN_PIECES(x, ...) SW_PIECE(x), __VA_ARGS__
#define SW_JOIN_KINDS(x, rest) (SW_KIND(x) + 4 * (rest))

#define SW_ALONE(fold, format) format, 0, NULL
#define SW_WITH(fold, format, ...)                   \
  format, fold(SW_JOIN_KINDS, SW_KIND, __VA_ARGS__), \
      ((const sw_piece[]){fold(SW_JOIN_PIECES, SW_PIECE, __VA_ARGS__)})
#define SW_ELEVENTH(a, b, c, d, e, f, g, h, i, j, k, ...) k
#define SW_FORM(...)                                                                               \
  SW_ELEVENTH(__VA_ARGS__, SW_WITH, SW_WITH, SW_WITH, SW_WITH, SW_WITH, SW_WITH, SW_WITH, SW_WITH, \
              SW_WITH, SW_ALONE, 0)
#define SW_FOLD(...)                                                                         \
  SW_ELEVENTH(__VA_ARGS__, SW_FOLD_9, SW_FOLD_8, SW_FOLD_7, SW_FOLD_6, SW_FOLD_5, SW_FOLD_4, \
              SW_FOLD_3, SW_FOLD_2, SW_FOLD_1, 0, 0)
// A format string and its values, as the arguments `format, kinds, pieces`.
#define SW_PIECES(...) SW_FORM(__VA_ARGS__)(SW_FOLD(__VA_ARGS__), __VA_ARGS__)

// Appends `format`, with each "{}" replaced by the next piece.
void sw_text_format(sw_text *text, const char *format, uint32_t kinds, const sw_piece *pieces);
void sw_text_append(sw_text *text, const char *characters, size_t count);

// SW_WRITE(&text, "shape {} of {}", list, name) takes integers, strings, sw_ints and sw_scalar *.
#define SW_WRITE(text, ...) sw_text_format(text, SW_PIECES(__VA_ARGS__))

#endif
