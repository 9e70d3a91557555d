// Parses a .npy header: a Python dict literal with the keys descr, fortran_order and shape.
#include <string.h>

#include "base/dtype.h"
#include "base/error.h"
#include "io/npy.h"
#include "layout/layout.h"

typedef struct {
  const uint8_t *at, *end;
} scanner;

// The next character that is not padding, or -1 at the end.
static int peek(scanner *s) {
  while (s->at < s->end && *s->at <= ' ') s->at++;
  return s->at < s->end ? *s->at : -1;
}

static bool take(scanner *s, const char *word) {
  peek(s);
  const uint8_t *at = s->at;
  for (; *word; word++, at++) {
    if (at == s->end || *at != (uint8_t)*word) return false;
  }
  s->at = at;
  return true;
}

static bool is(scanner text, const char *word) { return take(&text, word) && peek(&text) < 0; }

// NumPy 2 writes its own scalars with their type, as in "np.int64(2)" and "np.True_".
static bool take_numpy_prefix(scanner *s) { return take(s, "np.") || take(s, "numpy."); }

// Takes the "np.int64(" of such a scalar, if there is one.
static bool take_numpy_call(scanner *s) {
  scanner rest = *s;
  if (!take_numpy_prefix(&rest)) return false;
  if (!take(&rest, "int") && !take(&rest, "uint") && !take(&rest, "str_")) return false;
  while (peek(&rest) >= '0' && peek(&rest) <= '9') rest.at++;
  if (!take(&rest, "(")) return false;
  *s = rest;
  return true;
}

static bool take_bool(scanner *s, bool *value) {
  bool is_numpy = take_numpy_prefix(s);
  *value = take(s, "True");
  return (*value || take(s, "False")) && (!is_numpy || take(s, "_"));
}

static bool take_string(scanner *s, scanner *text) {
  scanner rest = *s;
  take(&rest, "u");  // Python 2 marks a unicode string
  int quote = peek(&rest);
  if (quote != '\'' && quote != '"') return false;
  text->at = ++rest.at;
  for (bool escaped = false; rest.at < rest.end; rest.at++) {
    if (*rest.at == quote && !escaped) {
      text->end = rest.at;
      s->at = rest.at + 1;
      return true;
    }
    escaped = *rest.at == '\\' && !escaped;
  }
  return false;
}

// A record's fields, which are nested lists and tuples.
static bool take_fields(scanner *s, scanner *text) {
  int c = peek(s);
  if (c != '[' && c != '(') return false;
  text->at = s->at;
  for (int depth = 0; (c = peek(s)) >= 0;) {
    scanner name;
    if (c == '\'' || c == '"') {
      if (!take_string(s, &name)) return false;
      continue;
    }
    text->end = ++s->at;
    depth += (c == '[' || c == '(') - (c == ']' || c == ')');
    if (depth == 0) return true;
  }
  return false;
}

// -1 if there is none, or it is too large.
static int64_t take_size(scanner *s) {
  int64_t size = -1;
  for (peek(s); s->at < s->end && *s->at >= '0' && *s->at <= '9'; s->at++) {
    size = (size < 0 ? 0 : 10 * size) + (*s->at - '0');
    if (size > SW_MAX_EXTENT) return -1;
  }
  return size;
}

// It counts the dims past SW_MAX_RANK, without keeping them.
static bool take_shape(scanner *s, sw_npy_header *header) {
  if (!take(s, "(")) return false;
  for (header->ndim = 0; !take(s, ")"); header->ndim++) {
    bool in_call = take_numpy_call(s);
    int64_t size = take_size(s);
    if (in_call && !take(s, ")")) return false;
    take(s, "L");  // Python 2 marks a long integer
    if (size < 0 || (!take(s, ",") && peek(s) != ')')) return false;
    if (header->ndim < SW_MAX_RANK) header->shape[header->ndim] = size;
  }
  return true;
}

// NumPy writes a kind and a size ("f4"), and also reads a type code ("f") or a name ("float32").
static bool names(scanner text, sw_dtype dtype) {
  static const char codes[] = "?bBhHiIqQe\1fdFD";
  if (is(text, sw_dtype_name(dtype))) return true;
  int letter = peek(&text);
  if (letter < 0 || letter == 'V') return false;
  text.at++;
  if (peek(&text) < 0) return letter == codes[dtype];
  return letter == SW_NPY_KINDS[dtype] && take_size(&text) == sw_item_size(dtype) &&
         peek(&text) < 0;
}

static bool take_descr(scanner *s, sw_npy_header *header) {
  scanner text;
  bool in_call = take_numpy_call(s);
  if (!take_string(s, &text) && !take_fields(s, &text)) return false;
  if (in_call && !take(s, ")")) return false;
  size_t length = 0;
  for (const uint8_t *at = text.at; at < text.end && length + 1 < sizeof header->descr; at++) {
    header->descr[length++] = (char)(*at >= ' ' && *at <= '~' ? *at : '?');
  }
  header->descr[length] = 0;
  header->big_endian = take(&text, ">");
  (void)(header->big_endian || take(&text, "<") || take(&text, "|") || take(&text, "="));
  header->dtype = 0;
  while (header->dtype < SW_NPY_NO_DTYPE && !names(text, header->dtype)) header->dtype++;
  return true;
}

// Returns what it expected and did not find, or NULL.
static const char *take_dict(scanner *s, sw_npy_header *header) {
  static const char keys[] = "the keys descr, fortran_order and shape";
  int seen = 0;
  if (!take(s, "{")) return "a dict";
  while (!take(s, "}")) {
    scanner key;
    if (!take_string(s, &key) || !take(s, ":")) return keys;
    if (is(key, "descr")) {
      seen |= 1;
      if (!take_descr(s, header)) return "a dtype";
    } else if (is(key, "fortran_order")) {
      seen |= 2;
      if (!take_bool(s, &header->fortran_order)) return "True or False";
    } else if (is(key, "shape")) {
      seen |= 4;
      if (!take_shape(s, header)) return "a tuple of sizes";
    } else {
      return keys;
    }
    if (!take(s, ",") && peek(s) != '}') return "a comma";
  }
  if (seen != 7) return keys;
  return peek(s) < 0 ? NULL : "only padding";
}

// The header's length takes two bytes in version 1, and four after it.
static size_t dict_offset(const uint8_t *data) { return data[SW_NPY_MAGIC_BYTES] == 1 ? 10 : 12; }

sw_status sw_npy_header_size(const uint8_t *data, size_t size, size_t *out) {
  if (size < SW_NPY_PREFIX_BYTES || memcmp(data, SW_NPY_MAGIC, SW_NPY_MAGIC_BYTES) != 0) {
    return SW_FAIL(SW_ERR_FORMAT, "the bytes do not start with a .npy header");
  }
  if (data[6] < 1 || data[6] > 3 || data[7] != 0) {
    return SW_FAIL(SW_ERR_FORMAT, ".npy version {}.{} is not 1.0, 2.0 or 3.0", data[6], data[7]);
  }
  uint32_t length = 0;
  for (size_t i = dict_offset(data); i > 8; i--) length = length << 8 | data[i - 1];
  if (length > SW_NPY_MAX_HEADER_BYTES) {
    return SW_FAIL(SW_ERR_FORMAT, "a header of {} bytes is over the limit of {}", length,
                   SW_NPY_MAX_HEADER_BYTES);
  }
  *out = dict_offset(data) + length;
  return SW_OK;
}

sw_status sw_npy_parse_header(const uint8_t *data, size_t size, sw_npy_header *out) {
  sw_npy_header header = {0};
  SW_TRY(sw_npy_header_size(data, size, &header.data_offset));
  if (size < header.data_offset) {
    return SW_FAIL(SW_ERR_FORMAT, "the header takes {} bytes, but the file is cut short at {}",
                   header.data_offset, size);
  }
  scanner s = {data + dict_offset(data), data + header.data_offset};
  const char *expected = take_dict(&s, &header);
  if (expected) {
    return SW_FAIL(SW_ERR_FORMAT, "the header is broken at byte {}: it needs {}", s.at - data,
                   expected);
  }
  SW_TRY(sw_check_rank(header.ndim));
  *out = header;
  return SW_OK;
}
