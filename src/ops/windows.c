#include "ops/windows.h"

#include "ops/accumulate.h"

sw_status sw_read_spatial(const sw_call *call, const char *name, int dims, int64_t least,
                          int64_t pair[2]) {
  sw_ints given = sw_ints_argument(call, name);
  bool may_be_missing = sw_find_parameter(call->op->parameters, name)->optional;
  if (given.count == 0 && may_be_missing) return SW_OK;
  bool valid = given.count == 1 || given.count == dims;
  for (int d = 0; valid && d < dims; d++) {
    pair[d] = given.values[d % given.count];
    valid = pair[d] >= least && pair[d] <= SW_MAX_EXTENT;
  }
  if (valid) return SW_OK;
  return SW_FAIL(SW_ERR_ARGUMENT, "{} is {}, but must be an integer from {} up{}", name, given,
                 least, dims == 2 ? ", or two as [height, width]" : "");
}

sw_status sw_count_windows(sw_sliding *sliding, const sw_layout *images, int dims,
                           sw_layout *result) {
  sw_layout_assign(result, images);
  const int64_t *sizes = images->shape + images->ndim - dims;
  int64_t spans[2];
  bool fits = true;
  sliding->count[1] = 1;
  for (int d = 0; d < dims; d++) {
    spans[d] = sw_saturating_product(sliding->size[d] - 1, sliding->dilation[d]) + 1;
    int64_t room = sw_saturate(sizes[d]) + 2 * sliding->padding[d] - spans[d];
    fits &= room >= 0 && sizes[d] > 0;
    result->shape[images->ndim - dims + d] = sliding->count[d] = room / sliding->stride[d] + 1;
  }
  if (fits) return SW_OK;
  return SW_FAIL(
      SW_ERR_SHAPE,
      "a window that spans {} does not fit in {}, the end of x's shape {}, with padding {}",
      ((sw_ints){spans, dims}), ((sw_ints){sizes, dims}), sw_shape_of(images),
      ((sw_ints){sliding->padding, dims}));
}

bool sw_is_channels_last(const sw_layout *images) {
  int channels = images->ndim - 3;
  int pixels = images->ndim - (images->shape[images->ndim - 1] > 1 ? 1 : 2);
  int64_t step = sw_magnitude(images->strides[channels]);
  return images->shape[channels] > 1 && step > 0 && step < sw_magnitude(images->strides[pixels]);
}

sw_tensor *sw_channels_to_last(sw_builder *b, sw_tensor *images, bool moves) {
  return moves ? op_permute(b, images, SW_INTS(0, 2, 3, 1)) : images;
}

sw_tensor *sw_channels_from_last(sw_builder *b, sw_tensor *images, bool moves) {
  return moves ? op_permute(b, images, SW_INTS(0, 3, 1, 2)) : images;
}

sw_tensor *sw_as_images(sw_builder *b, sw_tensor *x, int dims) {
  if (dims == 1) x = op_unsqueeze(b, x, -1);
  return x && sw_layout_of(x)->ndim == 3 ? op_unsqueeze(b, x, 0) : x;
}

sw_tensor *sw_blank_padded(sw_builder *b, const sw_sliding *sliding, sw_ints shape, sw_dtype dtype,
                           double fill, bool channels_last) {
  const int64_t *sizes = shape.values;
  int64_t height = sw_saturate(sizes[2]) + 2 * sliding->padding[0];
  int64_t width = sw_saturate(sizes[3]) + 2 * sliding->padding[1];
  sw_ints stored = channels_last ? SW_INTS(sizes[0], height, width, sizes[1])
                                 : SW_INTS(sizes[0], sizes[1], height, width);
  return sw_channels_from_last(b, sw_build_full(b, stored, dtype, fill), channels_last);
}

sw_tensor *sw_unpadded(sw_builder *b, const sw_sliding *sliding, sw_tensor *padded) {
  for (int d = 0; d < 2 && padded; d++) {
    int64_t padding = sliding->padding[d];
    padded = op_narrow(b, padded, 2 + d, padding, sw_layout_of(padded)->shape[2 + d] - 2 * padding);
  }
  return padded;
}

sw_tensor *sw_padded(sw_builder *b, const sw_sliding *sliding, sw_tensor *images, sw_dtype dtype,
                     double fill, bool channels_last) {
  if (b->status != SW_OK) return NULL;
  if (sliding->padding[0] == 0 && sliding->padding[1] == 0) return op_to(b, images, dtype);
  sw_tensor *padded =
      sw_blank_padded(b, sliding, sw_shape_of_tensor(images), dtype, fill, channels_last);
  op_copy_(b, sw_unpadded(b, sliding, padded), images);
  return b->status == SW_OK ? padded : NULL;
}

sw_tensor *sw_windows(sw_builder *b, const sw_sliding *sliding, sw_tensor *padded) {
  if (b->status != SW_OK) return NULL;
  sw_layout windows = *sw_layout_of(padded);
  windows.ndim = 6;
  for (int d = 0; d < 2; d++) {
    int64_t step = windows.strides[2 + d];
    windows.shape[2 + d] = sliding->count[d];
    windows.strides[2 + d] = sw_saturating_product(step, sliding->stride[d]);
    windows.shape[4 + d] = sliding->size[d];
    windows.strides[4 + d] = sw_saturating_product(step, sliding->dilation[d]);
  }
  return sw_build_by_name(
      b, "asStrided",
      SW_ARGUMENTS({"self", .tensor = padded}, {"shape", .ints = sw_shape_of(&windows)},
                   {"strides", .ints = sw_strides_of(&windows)}));
}

void sw_add_to_windows(sw_builder *b, sw_tensor *windows, sw_tensor *values) {
  if (b->status != SW_OK) return;
  values = op_expand(b, values, sw_shape_of_tensor(windows));
  if (sw_has_bytes(b, windows))
    sw_accumulate(sw_array_span(&windows->array), sw_array_span(&values->array));
}
