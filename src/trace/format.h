// What saving and loading agree on. docs/program-format.md specifies the whole file.
#ifndef SW_TRACE_FORMAT_H
#define SW_TRACE_FORMAT_H

#include "stridewise.h"

#define SW_PROGRAM_MAGIC "\x89SWP\r\n\x1a\n"
enum { SW_MAGIC_SIZE = 8, SW_FORMAT_VERSION = 1, SW_WORD_SIZE = 8 };
enum { SW_STEP_CUSTOM = 1, SW_STEP_NO_GRAD = 2, SW_STEP_HAS_RESULT = 4, SW_STEP_FLAGS = 7 };
// An operand starts with this, or with the kind of its number.
enum { SW_OPERAND_VALUE = -1 };

// The CRC-32 of zip and PNG.
uint32_t sw_crc32(const uint8_t *data, size_t size);

// An input's pin word is an sw_pin, plus these if the recording asked about autograd.
enum {
  SW_PIN_LAYOUT_BITS = 3,
  SW_PIN_AUTOGRAD = 4,
  SW_PIN_TRACKED = 8,
  SW_PIN_LEAF = 16,
  SW_PIN_GRAD_ON = 32,
  SW_PIN_GRAD_OFF = 64,
  SW_PIN_ALL_BITS = 127,
};

#endif
