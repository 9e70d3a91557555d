#include "engine/stream.h"

#include "engine/move.h"

enum { BLOCK_LENGTH = 512 };

void sw_stream_add(sw_stream *stream, int k, const sw_map_operand *operand,
                   sw_workspace *workspace) {
  sw_stream_operand *added = &stream->operands[k];
  added->dtype = operand->span.dtype;
  added->kernel_dtype = operand->kernel_dtype;
  if (!stream->kernel) added->kernel_dtype = stream->operands[SW_TO].dtype;
  added->repeats = false;
  added->block = sw_workspace_take(workspace, (size_t)BLOCK_LENGTH * SW_MAX_ITEM_SIZE);
  added->spread_element = NULL;
  if (k == SW_TO) {
    sw_plan_cast(&added->cast, added->dtype, added->kernel_dtype);
  } else {
    sw_plan_cast(&added->cast, added->kernel_dtype, added->dtype);
  }
}

static bool needs_cast(const sw_stream_operand *operand) {
  return operand->dtype != operand->kernel_dtype;
}

// Fills `to` with one element of an input, in the kernel's dtype.
static void spread(const sw_stream_operand *input, char *to, const char *element, size_t count) {
  _Alignas(SW_VECTOR_BYTES) char converted[SW_MAX_ITEM_SIZE];
  if (needs_cast(input)) {
    sw_run_cast(&input->cast, converted, element, 1);
    element = converted;
  }
  sw_fill_run(to, element, input->cast.out_size, count * input->cast.out_size);
}

// Elements `start` to `start + count` of an input's run, as the kernel reads them.
static const char *fetch(sw_stream_operand *input, const char *run, size_t start, size_t count) {
  if (!input->repeats) {
    const char *elements = run + start * input->cast.in_size;
    if (!needs_cast(input)) return elements;
    sw_run_cast(&input->cast, input->block, elements, count);
  } else if (input->spread_element != run || input->spread_count < count) {
    input->spread_element = run;
    input->spread_count = count;
    spread(input, input->block, run, count);
  }
  return input->block;
}

static void run_in_blocks(sw_stream *stream, char *const *runs, size_t length, size_t limit) {
  const sw_stream_operand *output = &stream->operands[SW_TO];
  for (size_t start = 0; start < length; start += limit) {
    size_t count = length - start < limit ? length - start : limit;
    const void *inputs[SW_MAP_MAX_INPUTS] = {NULL};
    for (int k = 1; k < stream->count; k++) {
      inputs[k - 1] = fetch(&stream->operands[k], runs[k], start, count);
    }
    char *results = runs[SW_TO] + start * output->cast.out_size;
    stream->kernel(needs_cast(output) ? output->block : results, inputs, count, stream->context);
    if (needs_cast(output)) sw_run_cast(&output->cast, results, output->block, count);
  }
}

static void cast_run(const sw_stream_operand *input, char *to, const char *from, size_t length) {
  if (input->repeats) {
    spread(input, to, from, length);
  } else {
    sw_run_cast(&input->cast, to, from, length);
  }
}

void sw_stream_run(sw_stream *stream, char *const *first_runs, size_t length, size_t run_count,
                   const int64_t *strides) {
  bool uses_blocks = false;
  for (int k = 0; k < stream->count; k++) {
    uses_blocks |= stream->operands[k].repeats || needs_cast(&stream->operands[k]);
  }
  for (ptrdiff_t run = 0; run < (ptrdiff_t)run_count; run++) {
    char *runs[SW_MAX_OPERANDS];
    SW_UNROLLED
    for (int k = 0; k < SW_MAX_OPERANDS; k++) {
      runs[k] = k < stream->count ? first_runs[k] + run * (ptrdiff_t)strides[k] : NULL;
    }
    if (!stream->kernel) {
      cast_run(&stream->operands[SW_FROM], runs[SW_TO], runs[SW_FROM], length);
    } else if (uses_blocks || length > SW_LONGEST_CALL) {
      run_in_blocks(stream, runs, length, uses_blocks ? BLOCK_LENGTH : SW_LONGEST_CALL);
    } else {
      stream->kernel(runs[SW_TO], (const void *[]){runs[1], runs[2], runs[3]}, length,
                     stream->context);
    }
  }
}
