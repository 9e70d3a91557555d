#include "engine/stream.h"

#include "engine/cast.h"
#include "engine/move.h"

static bool needs_block(const sw_stream_operand *operand) {
  return operand->repeats || operand->dtype != operand->kernel_dtype;
}

static void spread(sw_stream_operand *operand, char *block, const char *element, size_t count) {
  if (operand->spread_element == element && operand->spread_count >= count) return;
  operand->spread_element = element;
  operand->spread_count = count;
  _Alignas(16) char converted[SW_MAX_ITEM_SIZE];
  if (operand->dtype != operand->kernel_dtype) {
    sw_engine_cast(converted, operand->kernel_dtype, element, operand->dtype, 1);
    element = converted;
  }
  size_t width = (size_t)sw_item_size(operand->kernel_dtype);
  sw_fill_run(block, element, width, count * width);
}

// Elements `start` to `start + count` of an input's run, as the kernel reads them.
static const char *fetch(sw_stream_operand *input, char *block, const char *run, size_t start,
                         size_t count) {
  if (input->repeats) {
    spread(input, block, run, count);
    return block;
  }
  const char *elements = run + start * (size_t)sw_item_size(input->dtype);
  if (!needs_block(input)) return elements;
  sw_engine_cast(block, input->kernel_dtype, elements, input->dtype, count);
  return block;
}

static void run_in_blocks(sw_stream *stream, char *const *runs, size_t length, size_t limit) {
  const sw_stream_operand *output = &stream->operands[SW_TO];
  for (size_t start = 0; start < length; start += limit) {
    size_t count = length - start < limit ? length - start : limit;
    const void *inputs[SW_MAP_MAX_INPUTS] = {NULL};
    for (int k = 1; k < stream->count; k++) {
      inputs[k - 1] = fetch(&stream->operands[k], stream->operands[k].block, runs[k], start, count);
    }
    char *results = runs[SW_TO] + start * (size_t)sw_item_size(output->dtype);
    if (!stream->kernel) {
      sw_engine_cast(results, output->dtype, inputs[0], stream->operands[SW_FROM].dtype, count);
    } else if (needs_block(output)) {
      stream->kernel(output->block, inputs, count, stream->context);
      sw_engine_cast(results, output->dtype, output->block, output->kernel_dtype, count);
    } else {
      stream->kernel(results, inputs, count, stream->context);
    }
  }
}

void sw_stream_run(sw_stream *stream, char *const *first_runs, size_t length, size_t run_count,
                   const int64_t *strides) {
  bool uses_blocks = false;
  for (int k = 0; k < stream->count; k++) uses_blocks |= needs_block(&stream->operands[k]);
  for (ptrdiff_t run = 0; run < (ptrdiff_t)run_count; run++) {
    char *runs[SW_MAX_OPERANDS];
    SW_UNROLLED
    for (int k = 0; k < SW_MAX_OPERANDS; k++) {
      runs[k] = k < stream->count ? first_runs[k] + run * (ptrdiff_t)strides[k] : NULL;
    }
    if (uses_blocks || !stream->kernel || length > SW_LONGEST_CALL) {
      run_in_blocks(stream, runs, length, uses_blocks ? SW_STREAM_LENGTH : SW_LONGEST_CALL);
    } else {
      stream->kernel(runs[SW_TO], (const void *[]){runs[1], runs[2], runs[3]}, length,
                     stream->context);
    }
  }
}
