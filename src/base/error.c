#include "base/error.h"

#include <string.h>

enum { DETAIL_CAPACITY = 2048, OP_CAPACITY = 128 };

static char detail[DETAIL_CAPACITY];
static char message[OP_CAPACITY + DETAIL_CAPACITY];
static bool blamed;

void sw_error_describe(const sw_format_arg *args) {
  sw_text_format(&(sw_text){detail, sizeof detail, 0}, args);
  blamed = false;
}

void sw_error_blame(const char *op) {
  sw_text text = {message, sizeof message, 0};
  SW_WRITE(&text, "{}: {}", op, detail);
  blamed = true;
}

void sw_error_append(const char *advice) {
  char *text = blamed ? message : detail;
  sw_text_append(&(sw_text){text, DETAIL_CAPACITY, strlen(text)}, advice, strlen(advice));
}

const char *sw_last_error(void) { return blamed ? message : detail; }

const char *sw_status_name(sw_status status) {
  static const char *const names[] = {
      "OK",           "ARGUMENT",       "SHAPE",         "INDEX",         "DTYPE",
      "NOT_VIEWABLE", "NOT_CONTIGUOUS", "OUT_OF_BOUNDS", "SELF_OVERLAP",  "VERSION",
      "AUTOGRAD",     "NO_DATA",        "DISPOSED",      "OUT_OF_MEMORY", "FORMAT",
  };
  return (size_t)status < sizeof names / sizeof *names ? names[status] : NULL;
}

sw_status sw_check_count(int count) {
  if (count >= 0) return SW_OK;
  return SW_FAIL(SW_ERR_ARGUMENT, "a list cannot have {} entries; pass a count from 0 up", count);
}
