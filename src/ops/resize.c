// Resizing images. Channels-last images give channels-last results.
#include <math.h>

#include "kernels/bilinear.h"
#include "ops/table.h"
#include "ops/windows.h"

enum { NEAREST, BILINEAR };

// Along one dim, where each place of the result comes from. `nearest` has only `lower`.
typedef struct {
  sw_tensor *lower, *upper;  // int64
  sw_tensor *fractions;      // the share of the upper one
} taps;

static double rounded_to(sw_dtype dtype, double value) {
  return dtype == SW_FLOAT32 ? (float)value : value;
}

// Where place `i` of `size` lies among `source_size`. It rounds as PyTorch does, so that the same
// pixels are picked: `nearest` in float32, and `bilinear` in the dtype that it computes in.
static double source_place(const sw_call *call, sw_dtype dtype, double source_size, double size,
                           double i) {
  if (sw_int_argument(call, "mode") == NEAREST) return (float)(source_size / size) * (float)i;
  if (sw_int_argument(call, "alignCorners"))
    return size > 1 ? rounded_to(dtype, rounded_to(dtype, (source_size - 1) / (size - 1)) * i) : 0;
  double place = rounded_to(dtype, rounded_to(dtype, source_size / size) * (i + 0.5) - 0.5);
  return place > 0 ? place : 0;
}

static taps find_taps(sw_builder *b, sw_dtype dtype, int64_t source_size, int64_t size) {
  taps t = {sw_build_empty(b, SW_INTS(size), SW_INT64), sw_build_empty(b, SW_INTS(size), SW_INT64),
            sw_build_empty(b, SW_INTS(size), SW_FLOAT64)};
  if (sw_has_bytes(b, t.fractions)) {
    int64_t *lower = sw_elements_of(t.lower);
    int64_t *upper = sw_elements_of(t.upper);
    double *fractions = sw_elements_of(t.fractions);
    int64_t last = source_size - 1;
    for (int64_t i = 0; i < size; i++) {
      double place = source_place(b->call, dtype, (double)source_size, (double)size, (double)i);
      lower[i] = place < (double)last ? (int64_t)place : last;
      // Along a dim that keeps its size, a NaN must not reach its neighbour.
      upper[i] = lower[i] + (lower[i] < last && size != source_size);
      fractions[i] = place - floor(place);
    }
  }
  t.fractions = op_to(b, t.fractions, dtype);
  return t;
}

// `images` have their height at `dim`, and their width next. Whole rows are quick to copy, so
// single pixels are picked when there are the fewest rows.
static sw_tensor *pick_nearest(sw_builder *b, sw_tensor *images, int dim, const taps axes[2]) {
  bool grows = sw_layout_of(axes[0].lower)->shape[0] > sw_layout_of(images)->shape[dim];
  for (int step = 0; step < 2; step++) {
    int d = grows ? 1 - step : step;
    images = op_along(b, "indexSelect", dim + d, SW_TENSOR(images), SW_TENSOR(axes[d].lower));
  }
  return images;
}

static sw_resampled_axis resampled(const taps *t, int64_t source_size) {
  return (sw_resampled_axis){(size_t)source_size, (size_t)sw_layout_of(t->lower)->shape[0],
                             sw_elements_of(t->lower), sw_elements_of(t->upper),
                             sw_elements_of(t->fractions)};
}

static sw_tensor *blend(sw_builder *b, sw_tensor *images, int dim, const taps axes[2]) {
  sw_dtype dtype = axes[0].fractions->array.dtype;
  const int64_t *shape = sw_layout_of(images)->shape;
  int64_t channels = dim == 1 ? shape[3] : 1;
  sw_layout resized = *sw_layout_of(images);
  for (int d = 0; d < 2; d++) resized.shape[dim + d] = sw_layout_of(axes[d].lower)->shape[0];
  sw_tensor *source = op_to_dense(b, images, dtype);
  sw_tensor *spare_row = sw_build_empty(b, SW_INTS(shape[dim + 1], channels), dtype);
  sw_tensor *result = sw_build_empty(b, sw_shape_of(&resized), dtype);
  if (sw_has_bytes(b, result) && sw_layout_numel(&resized) > 0) {
    sw_resizing how = {dtype,
                       (size_t)(shape[0] * (dim == 1 ? 1 : shape[1])),
                       (size_t)channels,
                       resampled(&axes[0], shape[dim]),
                       resampled(&axes[1], shape[dim + 1]),
                       sw_elements_of(spare_row)};
    sw_kernel_bilinear(sw_elements_of(result), sw_elements_of(source), &how);
  }
  if (!sw_is_inexact(images->array.dtype)) result = sw_build_unary(b, "round_", result, SW_NO_INTS);
  return op_to(b, result, images->array.dtype);
}

// float32 holds every integer of up to 16 bits, with room for the fractions of a blend.
static sw_dtype blending_dtype(sw_dtype dtype) {
  return dtype == SW_FLOAT32 || sw_item_size(dtype) <= 2 ? SW_FLOAT32 : SW_FLOAT64;
}

static sw_status check_interpolate(const sw_call *call, int64_t size[2]) {
  const sw_array *x = sw_input(call, 0);
  if (x->layout.ndim != 4 || x->layout.shape[2] == 0 || x->layout.shape[3] == 0) {
    return SW_FAIL(
        SW_ERR_SHAPE,
        "x has shape {}, but must be [batch, channels, height, width], with at least one "
        "pixel; for an image of [height, width, channels], use movedim(-1, 0).unsqueeze(0)",
        sw_shape_of(&x->layout));
  }
  SW_TRY(sw_read_spatial(call, "size", 2, 1, size));
  if (sw_int_argument(call, "mode") == BILINEAR)
    return x->dtype == SW_BOOL || sw_is_complex(x->dtype) ? sw_check_floating(call, "x") : SW_OK;
  if (!sw_int_argument(call, "alignCorners")) return SW_OK;
  return SW_FAIL(SW_ERR_ARGUMENT, "alignCorners goes with {mode: \"bilinear\"} only");
}

static sw_tensor *interpolate(sw_builder *b) {
  int64_t size[2];
  SW_BUILD_TRY(b, check_interpolate(b->call, size));
  sw_tensor *x = sw_tensor_argument(b->call, "x");
  bool channels_last = sw_is_channels_last(sw_layout_of(x));
  taps axes[2];
  for (int d = 0; d < 2; d++)
    axes[d] = find_taps(b, blending_dtype(x->array.dtype), sw_layout_of(x)->shape[2 + d], size[d]);
  sw_tensor *images = sw_channels_to_last(b, x, channels_last);
  if (b->status != SW_OK) return NULL;
  int dim = channels_last ? 1 : 2;
  bool blends = sw_int_argument(b->call, "mode") == BILINEAR;
  return sw_channels_from_last(b, (blends ? blend : pick_nearest)(b, images, dim, axes),
                               channels_last);
}

// Sends each place of `grad` along dim 2 back to its taps.
static sw_tensor *spread_rows(sw_builder *b, sw_tensor *grad, int64_t source_size) {
  if (b->status != SW_OK) return NULL;
  const int64_t *shape = sw_layout_of(grad)->shape;
  sw_dtype dtype = grad->array.dtype;
  taps t = find_taps(b, sw_real_dtype(dtype), source_size, shape[2]);
  sw_tensor *sums = sw_build_full(b, SW_INTS(shape[0], shape[1], source_size, shape[3]), dtype, 0);
  if (sw_int_argument(b->call, "mode") == BILINEAR) {
    sw_tensor *fractions = op_unsqueeze(b, t.fractions, 1);
    sw_tensor *upper_part = op_mul(b, grad, fractions);
    op_along(b, "indexAdd_", 2, SW_TENSOR(sums), SW_TENSOR(t.upper), SW_TENSOR(upper_part));
    grad = op_mul(b, grad, op_one_minus(b, fractions));
  }
  return op_along(b, "indexAdd_", 2, SW_TENSOR(sums), SW_TENSOR(t.lower), SW_TENSOR(grad));
}

static sw_tensor *interpolate_gradient(sw_builder *b, int operand) {
  const int64_t *shape = sw_operand_layout(b, operand)->shape;
  sw_tensor *sums = b->grad;
  for (int d = 2; d < 4; d++)
    sums = op_transpose(b, spread_rows(b, op_contiguous(b, sums), shape[d]), 2, 3);
  return sums;
}

const sw_op sw_resize_ops[] = {
    SW_LAYER(
        "interpolate",
        SW_PARAMETERS(SW_TENSOR_PARAMETER("x"), SW_PARAMETER(INT, "size", .list = true),
                      SW_OPTION(CHOICE, "mode", .choices = "nearest bilinear", SW_DEFAULT(NEAREST)),
                      SW_OPTION(FLAG, "alignCorners", SW_DEFAULT(false))),
        interpolate, .gradient = interpolate_gradient),
    {0},
};
