#include "verify.h"

#include <math.h>

// The model checks about this many elements of a fresh result, evenly spread.
enum { MOST_CHECKED = 150 };

void capture_world(const chooser *c, const chosen_call *call, world *out) {
  out->count = call->count + POOL_SIZE;
  for (int i = 0; i < out->count; i++) {
    sw_operand operand = i < call->count ? call->operands[i] : SW_TENSOR(c->pool[i - call->count]);
    out->handles[i] = operand.tensor;
    take_snapshot(operand, &out->taken[i]);
  }
}

void release_world(world *before) {
  for (int i = 0; i < before->count; i++) release_snapshot(&before->taken[i]);
}

// Nothing has changed but the storage `written`, whose version is 1 more, and the handle `rebound`.
static void verify_rest(const world *before, const sw_storage *written, const sw_tensor *rebound) {
  for (int i = 0; i < before->count; i++) {
    const snapshot *taken = &before->taken[i];
    const sw_storage *storage = taken->array.storage;
    if (!storage) continue;
    REQUIRE(before->handles[i] == rebound || is_bound_as(before->handles[i], taken));
    REQUIRE(storage->version == taken->version + (storage == written));
    if (storage == written || !taken->bytes) continue;
    REQUIRE(memcmp(storage->data, taken->bytes, (size_t)storage->nbytes) == 0);
  }
}

void verify_unchanged(const world *before) {
  verify_rest(before, NULL, NULL);
  for (int i = 0; i < before->count; i++) {
    const sw_tensor *handle = before->handles[i];
    REQUIRE(!handle || sw_requires_grad(handle) == before->taken[i].requires_grad);
  }
}

static void verify_in_bounds(const sw_tensor *tensor) {
  const sw_layout *layout = sw_layout_of(tensor);
  if (sw_numel(tensor) == 0) return;
  multi_index lowest = {{0}};
  multi_index highest = {{0}};
  for (int d = 0; d < layout->ndim; d++) {
    (layout->strides[d] < 0 ? &lowest : &highest)->at[d] = layout->shape[d] - 1;
  }
  int64_t end = address_of(&tensor->array, &highest) + sw_item_size(sw_dtype_of(tensor));
  REQUIRE(address_of(&tensor->array, &lowest) >= 0 && end <= sw_storage_nbytes(tensor));
}

static bool is_near(long double got, long double wanted, long double tolerance) {
  return got == wanted || (isnan(got) && isnan(wanted)) || fabsl(got - wanted) <= tolerance;
}

static void verify_element(const chosen_call *call, const world *before, const sw_array *result,
                           int64_t position, int64_t address) {
  expectation expected;
  if (!model_element(call, before->taken, result, position, &expected)) return;
  sw_scalar wanted = converted(expected.value, result->dtype);
  sw_scalar got = sw_scalar_load(result->storage->data + address, result->dtype);
  if (is_near(real_of(got), real_of(wanted), expected.tolerance) &&
      is_near(got.im, wanted.im, expected.tolerance)) {
    return;
  }
  (void)fprintf(stderr, "%s: element %lld of %s is %.20Lg%+gi, not %.20Lg%+gi\n", call->name,
                (long long)position, sw_dtype_name(result->dtype), real_of(got), got.im,
                real_of(wanted), wanted.im);
  abort();
}

static void verify_fresh(const chosen_call *call, const world *before, const sw_tensor *result) {
  int64_t count = sw_numel(result);
  for (int64_t position = count - 1; position >= 0; position -= 1 + count / MOST_CHECKED) {
    multi_index index = unravel(sw_layout_of(result), position);
    verify_element(call, before, &result->array, position, address_of(&result->array, &index));
  }
}

static void verify_view(const chosen_call *call, const snapshot *input, const sw_tensor *view) {
  if (is_among(call->name, "asStrided")) return;
  const sw_layout *from = &input->array.layout;
  rearrangement r;
  bool rearranges = model_rearrangement(call, from, &r);
  int64_t from_size = sw_item_size(input->array.dtype);
  int64_t size = sw_item_size(sw_dtype_of(view));
  // Every other view shows the same bytes in the same order, or one half of each element.
  bool halves = is_among(call->name, "real imag");
  if (rearranges) {
    REQUIRE(sw_same_ints(sw_shape(view), sw_shape_of(&r.result)));
  } else {
    REQUIRE(sw_numel(view) * (halves ? from_size : size) == sw_layout_numel(from) * from_size);
  }
  for (int64_t position = 0; is_small(view) && position < sw_numel(view); position++) {
    int64_t byte = halves ? position * from_size + (call->name[0] == 'i') * size : position * size;
    multi_index source = rearranges ? source_index(&r, position) : unravel(from, byte / from_size);
    multi_index index = unravel(sw_layout_of(view), position);
    REQUIRE(address_of(&view->array, &index) ==
            address_of(&input->array, &source) + byte % from_size);
  }
}

static void verify_write(const chosen_call *call, const world *before) {
  const snapshot *self = &before->taken[0];
  sw_array destination = self->array;
  rearrangement r;
  bool indexed = model_rearrangement(call, &self->array.layout, &r);
  if (indexed) destination.layout = r.result;
  const sw_storage *storage = destination.storage;
  char *expected = malloc((size_t)storage->nbytes);
  REQUIRE(expected);
  memcpy(expected, self->bytes, (size_t)storage->nbytes);
  for (int64_t position = 0; position < sw_layout_numel(&destination.layout); position++) {
    multi_index index =
        indexed ? source_index(&r, position) : unravel(&destination.layout, position);
    int64_t address = address_of(&self->array, &index);
    verify_element(call, before, &destination, position, address);
    memcpy(expected + address, storage->data + address, (size_t)sw_item_size(destination.dtype));
  }
  REQUIRE(memcmp(expected, storage->data, (size_t)storage->nbytes) == 0);
  free(expected);
}

static void verify_handle_op(const chosen_call *call, const world *before) {
  const sw_tensor *rebound = NULL;
  if (is_among(call->name, "inplaceAssign")) {
    rebound = before->handles[0];
    REQUIRE(is_bound_as(rebound, &before->taken[1]));
    REQUIRE(sw_requires_grad(rebound) == before->taken[1].requires_grad);
  } else if (is_among(call->name, "shareBufferTo")) {
    rebound = before->handles[1];
    snapshot moved = before->taken[0];
    moved.array.layout = before->taken[1].array.layout;
    moved.array.layout.offset = before->taken[0].array.layout.offset;
    REQUIRE(is_bound_as(rebound, &moved));
  }
  if (rebound) verify_in_bounds(rebound);
  bool bumps = is_among(call->name, "bumpVersion");
  verify_rest(before, bumps ? before->taken[0].array.storage : NULL, rebound);
}

// The other ops are held to the rules on memory and versions alone.
static bool has_model(const chosen_call *call) {
  sw_family family = call->op->family;
  return family == SW_FAMILY_ELEMENTWISE || family == SW_FAMILY_CREATE ||
         family == SW_FAMILY_VIEW ||
         is_among(call->name,
                  "clone contiguous to reshape flatten isolate cat stack repeat indexSelect "
                  "maskedSelect copy_ set fill_ zero_ maskedFill_ sum mean prod amax amin argmax "
                  "argmin any all softmax logSoftmax cumsum matmul");
}

// Whether the model knows the op, can afford to follow the operands, and has their bytes.
static bool can_model(const chosen_call *call, const world *before) {
  bool can = has_model(call);
  for (int i = 0; i < call->count; i++) {
    const sw_tensor *operand = before->handles[i];
    can &= !operand || (is_small(operand) && sw_device_of(operand) != SW_META);
  }
  return can;
}

void verify_call(const chosen_call *call, const world *before, const sw_tensor *result) {
  if (call->op->family == SW_FAMILY_STATE) {
    verify_handle_op(call, before);
    return;
  }
  const sw_tensor *first = call->count > 0 ? before->handles[0] : NULL;
  bool writes = call->in_place || call->op->family == SW_FAMILY_WRITE;
  bool modelled = can_model(call, before);
  REQUIRE(writes ? first && !result : result != NULL);
  verify_rest(before, writes ? first->array.storage : NULL, NULL);
  if (writes) {
    if (modelled && sw_numel(first) > 0) verify_write(call, before);
    return;
  }
  verify_in_bounds(result);
  if (first && sw_storage_id(result) == sw_storage_id(first)) {
    if (modelled && sw_numel(first) > 0) verify_view(call, &before->taken[0], result);
    return;
  }
  REQUIRE(call->op->family != SW_FAMILY_VIEW && sw_version(result) == 0);
  if (modelled && sw_device_of(result) != SW_META) verify_fresh(call, before, result);
}
