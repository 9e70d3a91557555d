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

// One value to be written in place of a "{}".
typedef struct {
  enum { SW_PIECE_STRING, SW_PIECE_INT, SW_PIECE_LIST, SW_PIECE_SCALAR } kind;
  union {
    const char *string;
    int64_t integer;
    sw_ints list;
    const sw_scalar *scalar;
  };
} sw_piece;

static inline sw_piece sw_piece_string(const char *string) {
  return (sw_piece){.kind = SW_PIECE_STRING, .string = string};
}
static inline sw_piece sw_piece_int(int64_t integer) {
  return (sw_piece){.kind = SW_PIECE_INT, .integer = integer};
}
static inline sw_piece sw_piece_list(sw_ints list) {
  return (sw_piece){.kind = SW_PIECE_LIST, .list = list};
}
static inline sw_piece sw_piece_scalar(const sw_scalar *scalar) {
  return (sw_piece){.kind = SW_PIECE_SCALAR, .scalar = scalar};
}

// clang-format off
#define SW_PIECE(x) _Generic((x),        \
    char *: sw_piece_string,             \
    const char *: sw_piece_string,       \
    sw_ints: sw_piece_list,              \
    sw_scalar *: sw_piece_scalar,        \
    const sw_scalar *: sw_piece_scalar,  \
    default: sw_piece_int)(x)
// clang-format on
#define SW_PIECES_1(a) SW_PIECE(a)
#define SW_PIECES_2(a, ...) SW_PIECE(a), SW_PIECES_1(__VA_ARGS__)
#define SW_PIECES_3(a, ...) SW_PIECE(a), SW_PIECES_2(__VA_ARGS__)
#define SW_PIECES_4(a, ...) SW_PIECE(a), SW_PIECES_3(__VA_ARGS__)
#define SW_PIECES_5(a, ...) SW_PIECE(a), SW_PIECES_4(__VA_ARGS__)
#define SW_PIECES_6(a, ...) SW_PIECE(a), SW_PIECES_5(__VA_ARGS__)
#define SW_PIECES_7(a, ...) SW_PIECE(a), SW_PIECES_6(__VA_ARGS__)
#define SW_PIECES_8(a, ...) SW_PIECE(a), SW_PIECES_7(__VA_ARGS__)
#define SW_PIECES_9(a, ...) SW_PIECE(a), SW_PIECES_8(__VA_ARGS__)
#define SW_PIECES_10(a, ...) SW_PIECE(a), SW_PIECES_9(__VA_ARGS__)
#define SW_PIECES_PICK(a, b, c, d, e, f, g, h, i, j, count, ...) SW_PIECES_##count
// A format string and its values, as an array of pieces.
#define SW_PIECES(...) \
  ((const sw_piece[]){SW_PIECES_PICK(__VA_ARGS__, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(__VA_ARGS__)})

// Appends pieces[0], a format string, with each "{}" replaced by the next piece.
void sw_text_format(sw_text *text, const sw_piece *pieces);
void sw_text_append(sw_text *text, const char *characters, size_t count);

// SW_WRITE(&text, "shape {} of {}", list, name) takes integers, strings, sw_ints and sw_scalar *.
#define SW_WRITE(text, ...) sw_text_format(text, SW_PIECES(__VA_ARGS__))

#endif
