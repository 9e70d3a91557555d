// Pooling, as reductions of windows. Channels-last images give channels-last results.
#include <math.h>

#include "ops/table.h"
#include "ops/windows.h"

typedef struct {
  sw_sliding sliding;
  sw_layout result;
  bool channels_last;
} pooling;

static sw_status plan(const sw_call *call, const sw_layout *x, pooling *p) {
  if (x->ndim != 3 && x->ndim != 4) {
    return SW_FAIL(
        SW_ERR_SHAPE,
        "x has shape {}, but must be [batch, channels, height, width], with or without the batch",
        sw_shape_of(x));
  }
  sw_sliding *sliding = &p->sliding;
  *sliding = (sw_sliding){.dilation = {1, 1}};
  SW_TRY(sw_read_spatial(call, "size", 2, 1, sliding->size));
  for (int d = 0; d < 2; d++) sliding->stride[d] = sliding->size[d];
  SW_TRY(sw_read_spatial(call, "stride", 2, 1, sliding->stride));
  SW_TRY(sw_read_spatial(call, "padding", 2, 0, sliding->padding));
  if (sliding->padding[0] > sliding->size[0] / 2 || sliding->padding[1] > sliding->size[1] / 2) {
    return SW_FAIL(SW_ERR_ARGUMENT, "padding {} is more than half of the window's size {}",
                   ((sw_ints){sliding->padding, 2}), ((sw_ints){sliding->size, 2}));
  }
  p->channels_last = sw_is_channels_last(x);
  return sw_count_windows(sliding, x, 2, &p->result);
}

// Runs a reduction over each window of `x`, and gives images.
static sw_tensor *reduce_windows(sw_builder *b, const pooling *p, const char *reduction,
                                 sw_tensor *x, double fill) {
  if (b->status != SW_OK) return NULL;
  sw_tensor *padded =
      sw_padded(b, &p->sliding, sw_as_images(b, x, 2), x->array.dtype, fill, p->channels_last);
  sw_tensor *windows = sw_windows(b, &p->sliding, padded);
  if (p->channels_last) windows = op_permute(b, windows, SW_INTS(0, 2, 3, 1, 4, 5));
  return sw_channels_from_last(b, sw_build_reduction(b, reduction, windows, SW_INTS(4, 5), false),
                               p->channels_last);
}

static sw_tensor *pool(sw_builder *b, const char *reduction, double fill) {
  sw_tensor *x = sw_tensor_argument(b->call, "x");
  pooling p;
  SW_BUILD_TRY(b, plan(b->call, sw_layout_of(x), &p));
  sw_tensor *result = reduce_windows(b, &p, reduction, x, fill);
  return p.result.ndim == 3 ? op_select(b, result, 0, 0) : result;
}

// ---- maxPool2d ----

static double lowest_value(sw_dtype dtype) {
  if (sw_is_inexact(dtype)) return -INFINITY;
  return sw_dtypes[dtype].is_unsigned ? 0 : -(double)(UINT64_C(1) << (8 * sw_item_size(dtype) - 1));
}

static sw_tensor *max_pool(sw_builder *b) {
  sw_dtype dtype = sw_input(b->call, 0)->dtype;
  return pool(b, "amax", dtype == SW_BOOL ? 0 : lowest_value(dtype));
}

// Along the height (0) or the width (1): where in the image each window has its place `within`. The
// padding wins only in a window that is all -Infinity, and then stands for the pixel beside it.
static sw_tensor *place_in_image(sw_builder *b, const sw_sliding *sliding, int d,
                                 sw_tensor *within) {
  sw_tensor *starts = op_mul_(b, sw_build_arange(b, sliding->count[d]), sliding->stride[d]);
  op_sub_(b, starts, sliding->padding[d]);
  return op_maximum(b, op_add(b, within, d == 0 ? op_unsqueeze(b, starts, 1) : starts), 0);
}

static sw_tensor *max_pool_gradient(sw_builder *b, int operand) {
  const sw_layout *x = sw_operand_layout(b, operand);
  pooling p;
  SW_BUILD_TRY(b, plan(b->call, x, &p));
  int64_t height = x->shape[x->ndim - 2];
  int64_t width = x->shape[x->ndim - 1];
  sw_tensor *winners = reduce_windows(b, &p, "argmax", sw_saved(b, 0), -INFINITY);
  sw_tensor *rows = op_floor_divide(b, winners, p.sliding.size[1]);
  sw_tensor *columns = op_sub_(b, winners, op_mul(b, rows, p.sliding.size[1]));
  sw_tensor *places = op_mul_(b, place_in_image(b, &p.sliding, 0, rows), width);
  places = op_flatten(b, op_add_(b, places, place_in_image(b, &p.sliding, 1, columns)), 2, 3);
  sw_tensor *grad = op_flatten(b, sw_as_images(b, b->grad, 2), 2, 3);
  if (!grad) return NULL;
  const int64_t *shape = sw_layout_of(grad)->shape;
  sw_tensor *sums =
      sw_build_full(b, SW_INTS(shape[0], shape[1], height * width), grad->array.dtype, 0);
  op_along(b, "scatterAdd_", 2, SW_TENSOR(sums), SW_TENSOR(places), SW_TENSOR(grad));
  return op_reshape(b, sums, sw_shape_of(x));
}

// ---- avgPool2d ----

static sw_tensor *average_pool(sw_builder *b) {
  SW_BUILD_TRY(b, sw_check_floating(b->call, "x"));
  return pool(b, "mean", 0);
}

static sw_tensor *average_pool_gradient(sw_builder *b, int operand) {
  pooling p;
  SW_BUILD_TRY(b, plan(b->call, sw_operand_layout(b, operand), &p));
  sw_tensor *x = sw_as_images(b, sw_saved(b, 0), 2);
  double area = (double)p.sliding.size[0] * (double)p.sliding.size[1];
  sw_tensor *shares = op_div(b, sw_as_images(b, b->grad, 2), area);
  if (!shares) return NULL;
  sw_tensor *padded = sw_blank_padded(b, &p.sliding, sw_shape_of_tensor(x), shares->array.dtype, 0,
                                      p.channels_last);
  sw_add_to_windows(b, sw_windows(b, &p.sliding, padded),
                    op_unsqueeze(b, op_unsqueeze(b, shares, 4), 5));
  return sw_unpadded(b, &p.sliding, padded);
}

static const sw_parameter parameters[] = {SW_TENSOR_PARAMETER("x"),
                                          SW_PARAMETER(INT, "size", .list = true),
                                          SW_SPATIAL_OPTION("stride"),
                                          SW_SPATIAL_OPTION("padding"),
                                          {0}};

const sw_op sw_pooling_ops[] = {
    SW_LAYER("maxPool2d", parameters, max_pool, .gradient = max_pool_gradient,
             .saves = {SW_SAVES_0}),
    SW_LAYER("avgPool2d", parameters, average_pool, .gradient = average_pool_gradient,
             .saves = {SW_SAVES_0}),
    {0},
};
