#include "kernels/template.h"

// A loop, since in wasm memcpy is a call out of the module that dwarfs a copy this short.
static void copy_few(char *to, const char *from, size_t bytes) {
  size_t done = 0;
  for (; done + 4 <= bytes; done += 4) memcpy(to + done, from + done, 4);
  for (; done < bytes; done++) to[done] = from[done];
}

void sw_kernel_finish_run(void *out, const void *const *in, size_t count, const void *context,
                          sw_map_kernel kernel, size_t step, uint32_t item_sizes) {
  size_t rest = count & (step - 1);
  size_t done = count - rest;
  u8_vec results[MAX_STEP_VECTORS];
  u8_vec padded[SW_MAP_MAX_INPUTS][MAX_STEP_VECTORS];
  const void *inputs[SW_MAP_MAX_INPUTS] = {padded[0], padded[1], padded[2]};
  uint32_t input_sizes = item_sizes >> 8;
  for (int i = 0; input_sizes != 0; i++, input_sizes >>= 8) {
    size_t size = input_sizes & 0xFF;
    // As a float of either width this padding is ordinary, and takes no slow path.
    SW_UNROLLED
    for (int v = 0; v < MAX_STEP_VECTORS; v++) padded[i][v] = splat_u8(0x3F);
    copy_few((char *)padded[i], (const char *)in[i] + done * size, rest * size);
  }
  kernel(results, inputs, step, context);
  size_t size = item_sizes & 0xFF;
  copy_few((char *)out + done * size, (const char *)results, rest * size);
}
