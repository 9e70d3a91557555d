// split, chunk and unbind, which cut a tensor into several views along one dim.
#include "base/error.h"
#include "base/heap.h"
#include "tensor/tensor.h"

enum { MOST_PIECES = 1 << 22 };

typedef struct {
  sw_tensor *tensor;
  int dim;
  int64_t length;  // of that dim
  int64_t count;
  const int64_t *sizes;  // of each piece, or else they are all `size`
  int64_t size;
  bool drops_dim;
} split_plan;

static sw_status begin(sw_tensor *tensor, int64_t dim, split_plan *c) {
  if (!tensor) return SW_FAIL(SW_ERR_ARGUMENT, "the tensor is NULL; pass a handle");
  const sw_layout *layout = sw_layout_of(tensor);
  if (layout->ndim == 0) {
    return SW_FAIL(SW_ERR_INDEX, "a tensor of rank 0 has no dim to cut; add one with unsqueeze(0)");
  }
  *c = (split_plan){.tensor = tensor};
  SW_TRY(sw_wrap_dim(dim, layout->ndim, &c->dim));
  c->length = layout->shape[c->dim];
  return SW_OK;
}

static sw_status cut(const split_plan *c, sw_tensor_list *out) {
  if (c->count > MOST_PIECES) {
    return SW_FAIL(
        SW_ERR_OUT_OF_MEMORY,
        "{} pieces are more than the {} that one call can make; take them one by one with "
        "narrow(), or use unflatten()",
        c->count, MOST_PIECES);
  }
  sw_tensor_list pieces = {sw_heap_alloc((uint64_t)c->count * sizeof(sw_tensor *)), 0};
  if (!pieces.items) return SW_ERR_OUT_OF_MEMORY;
  for (int64_t start = 0; pieces.count < c->count; pieces.count++) {
    int64_t size = c->sizes ? c->sizes[pieces.count] : c->size;
    if (size > c->length - start) size = c->length - start;
    sw_tensor **piece = &pieces.items[pieces.count];
    sw_status status = c->drops_dim ? sw_select(c->tensor, c->dim, start, piece)
                                    : sw_narrow(c->tensor, c->dim, start, size, piece);
    if (status != SW_OK) {
      sw_release_list(pieces);
      return status;
    }
    start += size;
  }
  *out = pieces;
  return SW_OK;
}

static int64_t ceiling_ratio(int64_t a, int64_t b) { return a / b + (a % b != 0); }

static sw_status split(sw_tensor *tensor, int64_t size, int64_t dim, sw_tensor_list *out) {
  split_plan c;
  SW_TRY(begin(tensor, dim, &c));
  if (size < (c.length > 0)) {
    return SW_FAIL(SW_ERR_ARGUMENT, "pieces of {} never cover a dim of size {}; use 1 or more",
                   size, c.length);
  }
  c.size = size;
  c.count = c.length > 0 ? ceiling_ratio(c.length, size) : 1;
  return cut(&c, out);
}

static sw_status split_sizes(sw_tensor *tensor, sw_ints sizes, int64_t dim, sw_tensor_list *out) {
  split_plan c;
  SW_TRY(begin(tensor, dim, &c));
  SW_TRY(sw_check_count(sizes.count));
  int64_t left = c.length;
  for (int i = 0; i < sizes.count && left >= 0; i++)
    left = sizes.values[i] < 0 ? -1 : left - sizes.values[i];
  if (left != 0) {
    return SW_FAIL(SW_ERR_SHAPE,
                   "sizes {} do not cut up dim {}; give sizes from 0 up that add up to {}", sizes,
                   c.dim, c.length);
  }
  c.sizes = sizes.values;
  c.count = sizes.count;
  return cut(&c, out);
}

static sw_status chunk(sw_tensor *tensor, int64_t chunks, int64_t dim, sw_tensor_list *out) {
  split_plan c;
  SW_TRY(begin(tensor, dim, &c));
  if (chunks < 1)
    return SW_FAIL(SW_ERR_ARGUMENT, "cannot make {} chunks; ask for 1 or more", chunks);
  c.size = ceiling_ratio(c.length, chunks);
  c.count = c.length > 0 ? ceiling_ratio(c.length, c.size) : chunks;
  return cut(&c, out);
}

static sw_status unbind(sw_tensor *tensor, int64_t dim, sw_tensor_list *out) {
  split_plan c;
  SW_TRY(begin(tensor, dim, &c));
  c.size = 1;
  c.count = c.length;
  c.drops_dim = true;
  return cut(&c, out);
}

sw_status sw_split(sw_tensor *tensor, int64_t size, int64_t dim, sw_tensor_list *out) {
  return sw_blame("split", split(tensor, size, dim, out));
}

sw_status sw_split_sizes(sw_tensor *tensor, sw_ints sizes, int64_t dim, sw_tensor_list *out) {
  return sw_blame("split", split_sizes(tensor, sizes, dim, out));
}

sw_status sw_chunk(sw_tensor *tensor, int64_t chunks, int64_t dim, sw_tensor_list *out) {
  return sw_blame("chunk", chunk(tensor, chunks, dim, out));
}

sw_status sw_unbind(sw_tensor *tensor, int64_t dim, sw_tensor_list *out) {
  return sw_blame("unbind", unbind(tensor, dim, out));
}
