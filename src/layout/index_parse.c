#include "base/error.h"
#include "layout/index.h"

typedef struct {
  const char *start, *next, *end;
  bool takes_tensors;
} scanner;

static void skip_space(scanner *in) {
  while (in->next < in->end && (*in->next == ' ' || (*in->next >= '\t' && *in->next <= '\r'))) {
    in->next++;
  }
}

// Consumes `word` and the space after it, if it comes next.
static bool accept(scanner *in, const char *word) {
  const char *next = in->next;
  for (; *word; word++, next++) {
    if (next == in->end || *next != *word) return false;
  }
  in->next = next;
  skip_space(in);
  return true;
}

static bool at_digit(const scanner *in) {
  return in->next < in->end && *in->next >= '0' && *in->next <= '9';
}

// A literal too large for int64 saturates, which still clamps a range and fails as an index.
static bool accept_integer(scanner *in, int64_t *out) {
  scanner ahead = *in;
  bool negative = accept(&ahead, "-");
  if (!negative) accept(&ahead, "+");
  if (!at_digit(&ahead)) return false;
  int64_t value = 0;
  for (; at_digit(&ahead); ahead.next++) {
    int digit = *ahead.next - '0';
    value = value > (INT64_MAX - digit) / 10 ? INT64_MAX : value * 10 + digit;
  }
  skip_space(&ahead);
  *in = ahead;
  *out = negative ? -value : value;
  return true;
}

static bool accept_none(scanner *in) {
  return accept(in, "None") || accept(in, "newaxis") || accept(in, "np.newaxis");
}

static bool accept_part(scanner *in, int64_t *part) {
  part[1] = part[2] = part[3] = SW_OPEN_BOUND;
  if (accept(in, "...")) {
    part[0] = SW_PART_ELLIPSIS;
    return true;
  }
  if (in->takes_tensors && accept(in, "?")) {
    part[0] = SW_PART_TENSOR;
    return true;
  }
  bool integer = accept_integer(in, &part[1]);
  bool found = integer || accept_none(in);
  part[0] = integer ? SW_PART_INTEGER : SW_PART_NEW_AXIS;
  for (int field = 2; field < SW_PART_LENGTH && accept(in, ":"); field++) {
    part[0] = SW_PART_RANGE;
    found = true;
    if (!accept_integer(in, &part[field])) accept_none(in);
  }
  return found;
}

static sw_status unreadable(const scanner *in) {
  char shown[80] = "";
  sw_text text = {shown, sizeof shown, 0};
  sw_text_append(&text, in->start, (size_t)(in->end - in->start));
  return SW_FAIL(
      SW_ERR_ARGUMENT,
      "cannot read the index \"{}{}\" at character {}; between commas, write an integer, "
      "start:stop:step, ... or None. Give a list of indices to index(), as a part of its own",
      shown, text.length < sizeof shown ? "" : "...", in->next - in->start + 1);
}

sw_status sw_index_parse(const char *text, size_t length, bool takes_tensors, sw_index *out) {
  scanner in = {text, text, text + length, takes_tensors};
  out->count = 0;
  skip_space(&in);
  while (in.next < in.end) {
    if (out->count == SW_MAX_PARTS * SW_PART_LENGTH) {
      return SW_FAIL(SW_ERR_INDEX, "the index has over {} parts, more than any tensor can take",
                     SW_MAX_PARTS);
    }
    if (!accept_part(&in, out->values + out->count)) return unreadable(&in);
    if (in.next < in.end && !accept(&in, ",")) return unreadable(&in);
    out->count += SW_PART_LENGTH;
  }
  return SW_OK;
}
