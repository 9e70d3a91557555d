// Bounded, type-checked text formatting. Unlike snprintf, it knows shapes and scalars.
#ifndef SW_BASE_TEXT_H
#define SW_BASE_TEXT_H

#include "stridewise.h"

// Text that is cut at `capacity - 1` and always ends in NUL. `length` counts what did not fit too.
typedef struct {
  char *data;
  size_t capacity;
  size_t length;
} sw_text;

// One value to be written in place of a "{}". SW_FORMAT_END closes a list of them.
typedef struct {
  enum { SW_FORMAT_END, SW_FORMAT_STRING, SW_FORMAT_INT, SW_FORMAT_LIST, SW_FORMAT_SCALAR } kind;
  union {
    const char *string;
    int64_t integer;
    sw_ints list;
    const sw_scalar *scalar;
  };
} sw_format_arg;

sw_format_arg sw_format_string(const char *string);
sw_format_arg sw_format_int(int64_t integer);
sw_format_arg sw_format_list(sw_ints list);
sw_format_arg sw_format_scalar(const sw_scalar *scalar);

// clang-format off
#define SW_FORMAT_ARG(x) _Generic((x),                                  \
    char *: sw_format_string, const char *: sw_format_string,           \
    sw_scalar *: sw_format_scalar, const sw_scalar *: sw_format_scalar, \
    sw_ints: sw_format_list,                                            \
    default: sw_format_int)(x)
// clang-format on

// SW_FORMAT_N converts N arguments, and SW_ELEVENTH picks the N that fits.
#define SW_FORMAT_1(x) SW_FORMAT_ARG(x)
#define SW_FORMAT_2(x, ...) SW_FORMAT_ARG(x), SW_FORMAT_1(__VA_ARGS__)
#define SW_FORMAT_3(x, ...) SW_FORMAT_ARG(x), SW_FORMAT_2(__VA_ARGS__)
#define SW_FORMAT_4(x, ...) SW_FORMAT_ARG(x), SW_FORMAT_3(__VA_ARGS__)
#define SW_FORMAT_5(x, ...) SW_FORMAT_ARG(x), SW_FORMAT_4(__VA_ARGS__)
#define SW_FORMAT_6(x, ...) SW_FORMAT_ARG(x), SW_FORMAT_5(__VA_ARGS__)
#define SW_FORMAT_7(x, ...) SW_FORMAT_ARG(x), SW_FORMAT_6(__VA_ARGS__)
#define SW_FORMAT_8(x, ...) SW_FORMAT_ARG(x), SW_FORMAT_7(__VA_ARGS__)
#define SW_FORMAT_9(x, ...) SW_FORMAT_ARG(x), SW_FORMAT_8(__VA_ARGS__)
#define SW_FORMAT_10(x, ...) SW_FORMAT_ARG(x), SW_FORMAT_9(__VA_ARGS__)
#define SW_ELEVENTH(a, b, c, d, e, f, g, h, i, j, k, ...) k
#define SW_FORMAT_EACH(...)                                                                  \
  SW_ELEVENTH(__VA_ARGS__, SW_FORMAT_10, SW_FORMAT_9, SW_FORMAT_8, SW_FORMAT_7, SW_FORMAT_6, \
              SW_FORMAT_5, SW_FORMAT_4, SW_FORMAT_3, SW_FORMAT_2, SW_FORMAT_1, 0)            \
  (__VA_ARGS__)

// A format string and up to nine values, as one list.
#define SW_FORMAT(...) ((const sw_format_arg[]){SW_FORMAT_EACH(__VA_ARGS__), {SW_FORMAT_END, {0}}})

// Appends the format string of an SW_FORMAT list, with each "{}" replaced by the next value.
void sw_text_format(sw_text *text, const sw_format_arg *args);
void sw_text_append(sw_text *text, const char *characters, size_t count);

// SW_WRITE(&text, "shape {} of {}", list, name) takes integers, strings, sw_ints and sw_scalar *.
#define SW_WRITE(text, ...) sw_text_format(text, SW_FORMAT(__VA_ARGS__))

#endif
