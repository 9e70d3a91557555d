#include <math.h>

#include "apply/apply.h"
#include "choose.h"
#include "storage/scalar.h"

// Of a new tensor, and of its storage, which may have gaps.
enum { MOST_ELEMENTS = 2048, MOST_EXTENT = 4096 };

int choose_below(chooser *c, int bound) { return c->next < c->end ? *c->next++ % bound : 0; }

// One chosen byte seeds all the elements, so that a large tensor costs no more input.
static void fill(chooser *c, sw_tensor *tensor) {
  static const double edges[] = {NAN, INFINITY, -INFINITY, -0.0, 1e-40, 65504, 0x1p31, -0x1p63};
  int style = choose_below(c, 256);
  uint64_t noise = (uint64_t)style;
  const sw_array *array = &tensor->array;
  int size = sw_item_size(array->dtype);
  for (int64_t at = 0; array->storage->data && at < array->storage->nbytes; at += size) {
    noise = noise * 6364136223846793005U + 1442695040888963407U;
    int small = (int)(noise >> 61) - 3;
    sw_scalar value = {.kind = SW_SCALAR_COMPLEX, .re = small, .im = (double)(noise >> 40 & 3)};
    if (!c->tame && style % 4 == 1) value.re = (double)(int32_t)(noise >> 32) / 0x1p27;
    if (!c->tame && style % 4 == 2 && small < 0) value.re = edges[noise >> 32 & 7];
    if (!c->tame && style % 4 == 3) value = SW_INT((int64_t)noise >> (noise >> 20 & 63));
    sw_scalar_store(&value, array->dtype, array->storage->data + at);
  }
}

// Returns how many elements the storage needs.
static int64_t choose_strides(chooser *c, sw_layout *layout) {
  int innermost = choose_below(c, layout->ndim + 1);
  int64_t extent = 1;
  layout->offset = 0;
  for (int i = layout->ndim - 1; i >= 0; i--) {
    int d = (i + innermost) % layout->ndim;
    int twist = choose_below(c, 8);
    if (twist == 1) extent *= 2;
    layout->strides[d] = twist == 2 ? -extent : extent;
    int64_t size = layout->shape[d] > 0 ? layout->shape[d] : 1;
    if (twist == 2) layout->offset += (size - 1) * extent;
    extent *= size + (twist == 3);
  }
  return extent;
}

static bool is_allocatable(sw_ints shape) {
  double count = 1;
  for (int d = 0; d < shape.count; d++) count *= fmax((double)shape.values[d], 1);
  return count <= MOST_ELEMENTS;
}

sw_tensor *choose_tensor(chooser *c, sw_ints shape, sw_dtype dtype) {
  static const sw_device devices[] = {SW_CUSTOM, SW_CUSTOM, SW_CPU, SW_CPU};
  sw_device device = c->tame ? SW_CPU : devices[choose_below(c, 4)];
  if (!c->tame && choose_below(c, 32) == 31) device = SW_META;
  sw_layout layout = {0};
  if (is_allocatable(shape)) REQUIRE(sw_layout_set_shape(&layout, shape, SW_ERR_SHAPE) == SW_OK);
  int64_t extent = choose_strides(c, &layout);
  if (extent > MOST_EXTENT) {
    layout = (sw_layout){0};
    extent = 1;
  }
  sw_tensor *tensor;
  sw_mode mode = sw_suspend_mode();  // it is data, even to a trace
  sw_set_memory_limit(INT64_MAX);
  REQUIRE(sw_create("empty", SW_INTS(extent), dtype, device, &tensor) == SW_OK);
  sw_set_memory_limit(sw_memory().bytes + MEMORY_LIMIT);
  sw_restore_mode(mode);
  tensor->array.layout = layout;
  fill(c, tensor);
  return tensor;
}

void choose_pool(chooser *c) {
  static const int64_t sizes[] = {2, 3, 4, 1, 2, 3, 5, 0, 8, 16, 17, 33, 4, 7, 64, 130};
  for (int i = 0; i < POOL_SIZE; i++) {
    int64_t shape[4];
    int ndim = choose_below(c, c->tame ? 4 : 5);
    for (int d = 0; d < ndim; d++) shape[d] = sizes[choose_below(c, c->tame ? 4 : 16)];
    sw_dtype dtype = c->tame ? SW_FLOAT64 : (sw_dtype)choose_below(c, SW_DTYPE_COUNT);
    c->pool[i] = choose_tensor(c, (sw_ints){shape, ndim}, dtype);
  }
}

void add_to_pool(chooser *c, sw_tensor *tensor) {
  sw_tensor **place = &c->pool[choose_below(c, POOL_SIZE)];
  sw_release(*place);
  *place = tensor;
}

void release_pool(chooser *c) {
  for (int i = 0; i < POOL_SIZE; i++) sw_release(c->pool[i]);
}
