// What the parsers of einops patterns and einsum specs share: reading UTF-8 text a token at a time,
// and errors that underline the token at fault.
#ifndef SW_LAYOUT_NOTATION_H
#define SW_LAYOUT_NOTATION_H

#include "base/error.h"

// A stretch of the text that is being read.
typedef struct {
  const char *start;
  int length;  // in bytes
} sw_token;

typedef struct {
  const char *text;  // all of it, ending in NUL
  const char *next;  // never at white space
} sw_scanner;

sw_scanner sw_scan(const char *text);
// Each of these takes one token if it comes next, and otherwise gives one of length 0.
sw_token sw_scan_symbol(sw_scanner *in, const char *symbol);
sw_token sw_scan_ellipsis(sw_scanner *in);
sw_token sw_scan_ascii_letter(sw_scanner *in);
// Digits, underscores and the letters of any script.
sw_token sw_scan_word(sw_scanner *in);

// From the start of `first` to the end of `last`.
static inline sw_token sw_token_through(sw_token first, sw_token last) {
  return (sw_token){first.start, (int)(last.start - first.start) + last.length};
}

// A token as a string for a message, cut short if it is long.
typedef struct {
  char text[64];
} sw_spelling;
sw_spelling sw_spell(sw_token token);

// Adds two lines to the latest failure: `text`, and carets under `token`. Returns `status`.
sw_status sw_underline(sw_status status, const char *text, sw_token token);
// As SW_FAIL, with those lines.
#define SW_FAIL_AT(text, token, ...) sw_underline(SW_FAIL(__VA_ARGS__), text, token)
// Fails with ARGUMENT at the next character, which is not the end.
sw_status sw_unexpected(const sw_scanner *in, const char *advice);

#endif
