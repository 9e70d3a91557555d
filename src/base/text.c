#include "base/text.h"

#include <math.h>
#include <string.h>

void sw_text_append(sw_text *text, const char *characters, size_t count) {
  if (text->length < text->capacity) {
    size_t room = text->capacity - 1 - text->length;
    size_t kept = count < room ? count : room;
    memcpy(text->data + text->length, characters, kept);
    text->data[text->length + kept] = '\0';
  }
  text->length += count;
}

static void append_string(sw_text *text, const char *string) {
  sw_text_append(text, string, strlen(string));
}

// Writes digits / 10^decimals.
static void append_digits(sw_text *text, uint64_t digits, int decimals) {
  char buffer[32];
  char *start = buffer + sizeof buffer;
  for (int place = 0; digits != 0 || place <= decimals; place++) {
    if (place == decimals && place != 0) *--start = '.';
    *--start = (char)('0' + digits % 10);
    digits /= 10;
  }
  sw_text_append(text, start, (size_t)(buffer + sizeof buffer - start));
}

static void append_int(sw_text *text, int64_t value) {
  if (value < 0) append_string(text, "-");
  append_digits(text, value < 0 ? 0 - (uint64_t)value : (uint64_t)value, 0);
}

// Twelve significant digits of a positive number: enough to recognise it, not to round-trip it.
static void append_rounded(sw_text *text, double value) {
  int exponent = 11;
  for (; value >= 1e12; exponent++) value /= 10;
  for (; value < 1e11; exponent--) value *= 10;
  bool plain = exponent >= -6 && exponent <= 11;
  int decimals = plain ? 11 - exponent : 11;
  uint64_t digits = (uint64_t)nearbyint(value);
  for (; decimals > 0 && digits % 10 == 0; decimals--) digits /= 10;
  append_digits(text, digits, decimals);
  if (plain) return;
  append_string(text, "e");
  append_int(text, exponent);
}

static void append_double(sw_text *text, double value) {
  if (value < 0) append_string(text, "-");
  value = fabs(value);
  if (!isfinite(value)) {
    append_string(text, isnan(value) ? "NaN" : "Infinity");
  } else if (value < 0x1p64 && value == floor(value)) {
    append_digits(text, (uint64_t)value, 0);
  } else {
    append_rounded(text, value);
  }
}

static void append_scalar(sw_text *text, const sw_scalar *scalar) {
  switch (scalar->kind) {
    case SW_SCALAR_NONE: append_string(text, "null"); break;
    case SW_SCALAR_BOOL: append_string(text, scalar->i ? "true" : "false"); break;
    case SW_SCALAR_INT: append_int(text, scalar->i); break;
    case SW_SCALAR_UINT: append_digits(text, scalar->u, 0); break;
    default: append_double(text, scalar->re);
  }
  if (scalar->kind != SW_SCALAR_COMPLEX) return;
  if (!(scalar->im < 0)) append_string(text, "+");
  append_double(text, scalar->im);
  append_string(text, "i");
}

static void append_list(sw_text *text, sw_ints list) {
  append_string(text, "[");
  for (int i = 0; i < list.count; i++) {
    if (i > 0) append_string(text, ", ");
    append_int(text, list.values[i]);
  }
  append_string(text, "]");
}

sw_format_arg sw_format_string(const char *string) {
  return (sw_format_arg){SW_FORMAT_STRING, .string = string};
}

sw_format_arg sw_format_int(int64_t integer) {
  return (sw_format_arg){SW_FORMAT_INT, .integer = integer};
}

sw_format_arg sw_format_list(sw_ints list) { return (sw_format_arg){SW_FORMAT_LIST, .list = list}; }

sw_format_arg sw_format_scalar(const sw_scalar *scalar) {
  return (sw_format_arg){SW_FORMAT_SCALAR, .scalar = scalar};
}

void sw_text_format(sw_text *text, const sw_format_arg *args) {
  const sw_format_arg *value = args + 1;
  const char *unwritten = args->string;
  for (const char *next = unwritten; *next && value->kind != SW_FORMAT_END; next++) {
    if (next[0] != '{' || next[1] != '}') continue;
    sw_text_append(text, unwritten, (size_t)(next - unwritten));
    unwritten = next + 2;
    switch (value->kind) {
      case SW_FORMAT_STRING: append_string(text, value->string); break;
      case SW_FORMAT_INT: append_int(text, value->integer); break;
      case SW_FORMAT_LIST: append_list(text, value->list); break;
      default: append_scalar(text, value->scalar);
    }
    value++;
  }
  append_string(text, unwritten);
}
