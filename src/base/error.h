// Raising errors. Inner layers say what went wrong; the entry point adds which op it was.
#ifndef SW_BASE_ERROR_H
#define SW_BASE_ERROR_H

#include "base/text.h"

void sw_error_describe(const sw_format_arg *args);
// Adds to the message of the latest failure.
void sw_error_append(const char *advice);
// Names the op of the latest failure. The outermost caller wins; `op` is copied.
void sw_error_blame(const char *op);

// `return SW_FAIL(SW_ERR_SHAPE, "{} is not {}; do this instead", a, b)`, formatted as by SW_WRITE.
#define SW_FAIL(status, ...) (sw_error_describe(SW_FORMAT(__VA_ARGS__)), (status))

#define SW_TRY(call)                  \
  do {                                \
    sw_status tried = (call);         \
    if (tried != SW_OK) return tried; \
  } while (0)

// Refuses the length of a list if it is negative.
sw_status sw_check_count(int count);

// Passes `status` on, naming `op` if it is a failure.
static inline sw_status sw_blame(const char *op, sw_status status) {
  if (status != SW_OK) sw_error_blame(op);
  return status;
}

#endif
