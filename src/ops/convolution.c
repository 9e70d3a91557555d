// Convolution as a matrix product: the weights, a row for each filter, times the windows of the
// input, a column for each. Those columns repeat the input many times over, so they are made for
// one tile of the result at a time.
#include "ops/table.h"
#include "ops/windows.h"

// A tile's columns stay in the second-level cache, unless that leaves too few to repay the
// product's reading of the weights.
enum { TILE_ELEMENTS = 1 << 17, MIN_TILE_COLUMNS = 256 };

typedef struct {
  int dims;  // that are spatial: 1 or 2
  sw_sliding sliding;
  sw_layout result;
  sw_dtype dtype;  // that it computes in
  int64_t groups, filters;
  int64_t depth;  // the weights of one filter

  // In the forward pass or for a gradient. Whichever is the unknown is being filled.
  sw_tensor *windows;  // of the padded input
  sw_tensor *weights;  // [groups, filters in a group, depth]
  sw_tensor *outputs;  // as images
  sw_tensor *bias;     // [filters, 1, 1, 1], or NULL
} convolution;

static sw_status plan(const sw_call *call, const sw_layout *x, const sw_layout *weight,
                      convolution *c) {
  int dims = call->op->variant;
  *c = (convolution){dims,
                     {.size = {1, 1}, .stride = {1, 1}, .dilation = {1, 1}},
                     .groups = sw_int_argument(call, "groups")};
  if (weight->ndim != dims + 2 || (x->ndim != dims + 2 && x->ndim != dims + 1)) {
    const char *spatial = dims == 1 ? "length" : "height, width";
    return SW_FAIL(SW_ERR_SHAPE,
                   "x has shape {} and weight has {}, but they must be [batch, channels, {}], with "
                   "or without the batch, and [filters, channels / groups, {}]",
                   sw_shape_of(x), sw_shape_of(weight), spatial, spatial);
  }
  SW_TRY(sw_read_spatial(call, "stride", dims, 1, c->sliding.stride));
  SW_TRY(sw_read_spatial(call, "padding", dims, 0, c->sliding.padding));
  SW_TRY(sw_read_spatial(call, "dilation", dims, 1, c->sliding.dilation));
  if (c->groups < 1)
    return SW_FAIL(SW_ERR_ARGUMENT, "groups is {}, but must be 1 or more", c->groups);
  int channel_dim = x->ndim - dims - 1;
  int64_t channels = x->shape[channel_dim];
  c->filters = weight->shape[0];
  if (c->filters % c->groups != 0) {
    return SW_FAIL(SW_ERR_SHAPE, "the {} filters of weight do not divide into {} groups",
                   c->filters, c->groups);
  }
  if (channels % c->groups != 0 || channels / c->groups != weight->shape[1]) {
    return SW_FAIL(
        SW_ERR_SHAPE,
        "x, of shape {}, has {} channels, but weight, of shape {}, takes {} with groups = "
        "{}; if the channels come last in x, move them with movedim(-1, {})",
        sw_shape_of(x), channels, sw_shape_of(weight),
        sw_saturating_product(weight->shape[1], c->groups), c->groups, channel_dim);
  }
  c->depth = weight->shape[1];
  for (int d = 0; d < dims; d++) {
    c->depth *= c->sliding.size[d] = weight->shape[2 + d];
    if (c->sliding.size[d] == 0)
      return SW_FAIL(SW_ERR_SHAPE, "weight, of shape {}, has an empty window", sw_shape_of(weight));
  }
  SW_TRY(sw_count_windows(&c->sliding, x, dims, &c->result));
  c->result.shape[channel_dim] = c->filters;
  return SW_OK;
}

static sw_tensor *windows_of_input(sw_builder *b, const convolution *c, sw_tensor *x) {
  sw_tensor *padded = sw_padded(b, &c->sliding, sw_as_images(b, x, c->dims), c->dtype, 0, false);
  return sw_windows(b, &c->sliding, padded);
}

static sw_tensor *as_filters(sw_builder *b, const convolution *c, sw_tensor *weight) {
  return op_reshape(b, weight, SW_INTS(c->groups, c->filters / c->groups, c->depth));
}

// ---- Tiles ----

// Views of some whole images of the result, or of some rows of one, with the pixels last.
typedef struct {
  sw_tensor *windows;  // [channels, row in window, column in window, images, rows, width]
  sw_tensor *outputs;  // [filters, images, rows, width]
  int64_t pixels;
} tile;

typedef void tile_step(sw_builder *b, const convolution *c, tile t);

static int64_t clamped(int64_t value, int64_t least, int64_t most) {
  if (value < least) value = least;
  return value < most ? value : most;
}

static void for_each_tile(sw_builder *b, const convolution *c, tile_step *step) {
  if (!sw_has_bytes(b, c->outputs) || sw_layout_numel(sw_layout_of(c->outputs)) == 0) return;
  int64_t count = sw_layout_of(c->outputs)->shape[0];
  int64_t height = c->sliding.count[0];
  int64_t width = c->sliding.count[1];
  int64_t pixels =
      clamped(TILE_ELEMENTS / (c->groups * c->depth + c->filters), MIN_TILE_COLUMNS, TILE_ELEMENTS);
  int64_t tile_rows = clamped(pixels / width, 1, height);
  int64_t tile_images = clamped(pixels / (height * width), 1, count);
  sw_tensor *windows = op_permute(b, c->windows, SW_INTS(1, 4, 5, 0, 2, 3));
  sw_tensor *outputs = op_transpose(b, c->outputs, 0, 1);
  for (int64_t image = 0; image < count; image += tile_images) {
    for (int64_t row = 0; row < height && b->status == SW_OK; row += tile_rows) {
      int64_t images = clamped(count - image, 1, tile_images);
      int64_t rows = clamped(height - row, 1, tile_rows);
      // A builder of its own frees each tile's copies before the next.
      sw_builder part = {.call = b->call, .grad = b->grad};
      tile t = {op_narrow(&part, op_narrow(&part, windows, 3, image, images), 4, row, rows),
                op_narrow(&part, op_narrow(&part, outputs, 1, image, images), 2, row, rows),
                images * rows * width};
      if (part.status == SW_OK) step(&part, c, t);
      b->status = part.status;
      sw_builder_finish(&part);
    }
  }
}

static sw_tensor *input_columns(sw_builder *b, const convolution *c, tile t) {
  return op_reshape(b, t.windows, SW_INTS(c->groups, c->depth, t.pixels));
}

static sw_tensor *output_columns(sw_builder *b, const convolution *c, tile t) {
  return op_reshape(b, t.outputs, SW_INTS(c->groups, c->filters / c->groups, t.pixels));
}

static void find_outputs(sw_builder *b, const convolution *c, tile t) {
  sw_tensor *sums = op_matmul(b, c->weights, input_columns(b, c, t));
  sums = op_reshape(b, sums, sw_shape_of_tensor(t.outputs));
  op_copy_(b, t.outputs, c->bias ? op_add_(b, sums, c->bias) : sums);
}

static void add_to_input_gradient(sw_builder *b, const convolution *c, tile t) {
  sw_tensor *columns = op_matmul(b, op_transpose(b, c->weights, 1, 2), output_columns(b, c, t));
  sw_add_to_windows(b, t.windows, op_reshape(b, columns, sw_shape_of_tensor(t.windows)));
}

static void add_to_weight_gradient(sw_builder *b, const convolution *c, tile t) {
  sw_tensor *rows = op_transpose(b, input_columns(b, c, t), 1, 2);
  op_add_(b, c->weights, op_matmul(b, output_columns(b, c, t), rows));
}

// ---- The op ----

static sw_tensor *convolve(sw_builder *b) {
  sw_tensor *x = sw_tensor_argument(b->call, "x");
  sw_tensor *weight = sw_tensor_argument(b->call, "weight");
  sw_tensor *bias = sw_tensor_argument(b->call, "bias");
  convolution c;
  SW_BUILD_TRY(b, plan(b->call, sw_layout_of(x), sw_layout_of(weight), &c));
  SW_BUILD_TRY(b, sw_check_precision(b->call, "weight"));
  SW_BUILD_TRY(b, sw_check_weights(b->call, "bias", SW_INTS(c.filters)));
  c.dtype = sw_compute_dtype(x->array.dtype);
  sw_tensor *result = sw_build_empty(b, sw_shape_of(&c.result), x->array.dtype);
  c.outputs = sw_as_images(b, result, c.dims);
  c.windows = windows_of_input(b, &c, x);
  c.weights = as_filters(b, &c, sw_widened_dense(b, weight));
  if (bias) c.bias = op_reshape(b, bias, SW_INTS(c.filters, 1, 1, 1));
  for_each_tile(b, &c, find_outputs);
  return result;
}

static sw_tensor *input_gradient(sw_builder *b, convolution *c) {
  sw_tensor *x = sw_as_images(b, sw_saved(b, 0), c->dims);
  if (!x) return NULL;
  sw_tensor *padded = sw_blank_padded(b, &c->sliding, sw_shape_of_tensor(x), c->dtype, 0, false);
  c->windows = sw_windows(b, &c->sliding, padded);
  c->weights = as_filters(b, c, sw_saved(b, 1));
  for_each_tile(b, c, add_to_input_gradient);
  return sw_unpadded(b, &c->sliding, padded);
}

static sw_tensor *weight_gradient(sw_builder *b, convolution *c) {
  c->windows = windows_of_input(b, c, sw_saved(b, 0));
  c->weights = sw_build_full(b, SW_INTS(c->groups, c->filters / c->groups, c->depth), c->dtype, 0);
  for_each_tile(b, c, add_to_weight_gradient);
  return c->weights;
}

static sw_tensor *convolution_gradient(sw_builder *b, int operand) {
  convolution c;
  SW_BUILD_TRY(b, plan(b->call, sw_operand_layout(b, 0), sw_operand_layout(b, 1), &c));
  c.dtype = b->grad->array.dtype;
  c.outputs = sw_as_images(b, b->grad, c.dims);
  if (operand == 2) return op_sum(b, c.outputs, SW_INTS(0, 2, 3), false);
  sw_tensor *gradient = operand == 0 ? input_gradient(b, &c) : weight_gradient(b, &c);
  return op_reshape(b, gradient, sw_shape_of(sw_operand_layout(b, operand)));
}

static const sw_parameter parameters[] = {SW_TENSOR_PARAMETER("x"),
                                          SW_TENSOR_PARAMETER("weight"),
                                          SW_OPTIONAL_TENSOR("bias"),
                                          SW_SPATIAL_OPTION("stride"),
                                          SW_SPATIAL_OPTION("padding"),
                                          SW_SPATIAL_OPTION("dilation"),
                                          SW_OPTION(INT, "groups", SW_DEFAULT(1)),
                                          {0}};

enum { BOTH = SW_SAVES_0 | SW_SAVES_1 };

#define CONVOLUTION(NAME, DIMS)                                          \
  SW_LAYER(NAME, parameters, convolve, .gradient = convolution_gradient, \
           .saves = {BOTH, BOTH, BOTH}, .variant = (DIMS))

const sw_op sw_convolution_ops[] = {CONVOLUTION("conv1d", 1), CONVOLUTION("conv2d", 2), {0}};
