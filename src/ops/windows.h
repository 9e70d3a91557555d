// Windows that slide over images, for convolution and pooling. Images here are
// [count, channels, height, width], in any layout.
#ifndef SW_OPS_WINDOWS_H
#define SW_OPS_WINDOWS_H

#include "ops/layer.h"

// An option with one value for every spatial dim, or with one for each.
#define SW_SPATIAL_OPTION(NAME) SW_OPTION(INT, NAME, .list = true, .optional = true)

// Each field has the height's value and then the width's.
typedef struct {
  int64_t size[2], stride[2], padding[2], dilation[2];
  int64_t count[2];  // of windows
} sw_sliding;

// Reads such an argument of an op with 1 or 2 spatial dims. What it leaves out of `pair` stays.
sw_status sw_read_spatial(const sw_call *call, const char *name, int dims, int64_t least,
                          int64_t pair[2]);
// Fills in `count`, for images whose last `dims` sizes are spatial, and gives `result` their shape
// with those counts.
sw_status sw_count_windows(sw_sliding *sliding, const sw_layout *images, int dims,
                           sw_layout *result);

// Whether the channels of a pixel lie closer together than the pixels do.
bool sw_is_channels_last(const sw_layout *images);
// Views that move the channels to the last dim and back, if `moves`.
sw_tensor *sw_channels_to_last(sw_builder *b, sw_tensor *images, bool moves);
sw_tensor *sw_channels_from_last(sw_builder *b, sw_tensor *images, bool moves);
// A view as images of what may have no batch dim, or one spatial dim, which becomes the height.
sw_tensor *sw_as_images(sw_builder *b, sw_tensor *x, int dims);

// New images of `fill`, larger than `shape` by the padding.
sw_tensor *sw_blank_padded(sw_builder *b, const sw_sliding *sliding, sw_ints shape, sw_dtype dtype,
                           double fill, bool channels_last);
// The view of padded images without the padding.
sw_tensor *sw_unpadded(sw_builder *b, const sw_sliding *sliding, sw_tensor *padded);
// `images` in `dtype`, with a border of `fill`. It copies only if it must.
sw_tensor *sw_padded(sw_builder *b, const sw_sliding *sliding, sw_tensor *images, sw_dtype dtype,
                     double fill, bool channels_last);
// The view [count, channels, window's row, window's column, row in it, column in it].
sw_tensor *sw_windows(sw_builder *b, const sw_sliding *sliding, sw_tensor *padded);
// `windows += values`, where windows that overlap all add to the elements that they share.
void sw_add_to_windows(sw_builder *b, sw_tensor *windows, sw_tensor *values);

#endif
