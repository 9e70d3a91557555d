#include "layout/notation.h"

#include <string.h>

enum { NO_BREAK_SPACE = 0xa0, REPLACEMENT_CHARACTER = 0xfffd, LONGEST_SHOWN = 600 };

typedef struct {
  uint32_t code;
  int length;  // in bytes
} character;

static bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

static character character_at(const char *text) {
  uint8_t lead = (uint8_t)text[0];
  if (lead < 0x80) return (character){lead, 1};
  int length = 2 + (lead >= 0xe0) + (lead >= 0xf0);
  uint32_t code = lead & (0x7f >> length);
  for (int i = 1; i < length; i++) {
    if (lead < 0xc2 || !continues_character(text[i])) return (character){REPLACEMENT_CHARACTER, 1};
    code = code << 6 | (text[i] & 0x3f);
  }
  return (character){code, length};
}

static bool is_between(uint32_t code, uint32_t first, uint32_t last) {
  return code >= first && code <= last;
}

static bool is_space(uint32_t code) {
  return code == ' ' || is_between(code, '\t', '\r') || code == NO_BREAK_SPACE;
}

static bool is_ascii_letter(uint32_t code) { return is_between(code | 0x20, 'a', 'z'); }

// Beyond ASCII, all but the blocks of punctuation and symbols count as letters. So a pasted arrow,
// quote or full-width bracket is reported, and does not become part of a name.
static bool is_in_word(uint32_t code) {
  if (code < 0xc0) return is_ascii_letter(code) || is_between(code, '0', '9') || code == '_';
  bool is_times_or_divide = code == 0xd7 || code == 0xf7;
  return !is_times_or_divide && !is_between(code, 0x2000, 0x303f) &&
         !is_between(code, 0xfe00, 0xffff);
}

static sw_token take(sw_scanner *in, int length) {
  sw_token token = {in->next, length};
  in->next += length;
  for (character c; is_space((c = character_at(in->next)).code);) in->next += c.length;
  return token;
}

sw_scanner sw_scan(const char *text) {
  sw_scanner in = {text, text};
  take(&in, 0);
  return in;
}

sw_token sw_scan_symbol(sw_scanner *in, const char *symbol) {
  int length = 0;
  while (symbol[length] && symbol[length] == in->next[length]) length++;
  return symbol[length] ? (sw_token){in->next, 0} : take(in, length);
}

sw_token sw_scan_ellipsis(sw_scanner *in) {
  return sw_scan_symbol(in, *in->next == '.' ? "..." : "…");
}

sw_token sw_scan_ascii_letter(sw_scanner *in) {
  return take(in, is_ascii_letter((uint8_t)*in->next));
}

sw_token sw_scan_word(sw_scanner *in) {
  int length = 0;
  for (character c; is_in_word((c = character_at(in->next + length)).code);) length += c.length;
  return take(in, length);
}

// Appends up to `limit` bytes of a token, in whole characters and on one line.
static void append_token(sw_text *out, sw_token token, int limit) {
  for (int at = 0; at < token.length;) {
    character c = character_at(token.start + at);
    if (at + c.length > limit) {
      SW_WRITE(out, "...");
      return;
    }
    sw_text_append(out, c.code < ' ' ? " " : token.start + at, c.code < ' ' ? 1 : (size_t)c.length);
    at += c.length;
  }
}

sw_spelling sw_spell(sw_token token) {
  sw_spelling spelling = {""};
  append_token(&(sw_text){spelling.text, sizeof spelling.text, 0}, token,
               sizeof spelling.text - sizeof "...");
  return spelling;
}

sw_status sw_underline(sw_status status, const char *text, sw_token token) {
  if (token.start + token.length > text + LONGEST_SHOWN) return status;
  char lines[2 * LONGEST_SHOWN + 16];
  sw_text out = {lines, sizeof lines, 0};
  SW_WRITE(&out, "\n  ");
  append_token(&out, (sw_token){text, (int)strlen(text)}, LONGEST_SHOWN);
  SW_WRITE(&out, "\n  ");
  for (const char *at = text; at < token.start + token.length; at += character_at(at).length) {
    sw_text_append(&out, at < token.start ? " " : "^", 1);
  }
  if (token.length == 0) SW_WRITE(&out, "^");
  sw_error_append(lines);
  return status;
}

sw_status sw_unexpected(const sw_scanner *in, const char *advice) {
  character c = character_at(in->next);
  sw_token token = {in->next, c.length};
  if (is_between(c.code, '!', '~')) {
    return SW_FAIL_AT(in->text, token, SW_ERR_ARGUMENT, "\"{}\" does not belong here; {}",
                      sw_spell(token).text, advice);
  }
  // It may be invisible, or look like a character that would be right.
  char digits[8] = "";
  int count = 4 + (c.code > 0xffff) + (c.code > 0xfffff);
  for (int i = 0; i < count; i++)
    digits[i] = "0123456789ABCDEF"[c.code >> 4 * (count - 1 - i) & 15];
  return SW_FAIL_AT(in->text, token, SW_ERR_ARGUMENT, "the character U+{} does not belong here; {}",
                    digits, advice);
}
