// The views that pick and reorder elements, said in indices and never in strides.
#include "layout/index.h"
#include "model.h"

enum { NO_DIM = -1, FAR = 1 << 20 };

static void add_axis(rearrangement *r, int64_t size, int dim, int64_t step) {
  REQUIRE(r->result.ndim < SW_MAX_RANK);
  if (dim != NO_DIM) r->steps[r->result.ndim].at[dim] = step;
  r->result.shape[r->result.ndim++] = size;
}

static void keep_dim(rearrangement *r, const sw_layout *input, int dim) {
  add_axis(r, input->shape[dim], dim, 1);
}

static int64_t between(int64_t value, int64_t low, int64_t high) {
  if (value < low) return low;
  return value > high ? high : value;
}

static int64_t from_start(int64_t index, int64_t size) { return index < 0 ? index + size : index; }

// Python's slice.indices(), and then its range().
static void add_range(rearrangement *r, int64_t size, int dim, const int64_t *part) {
  int64_t step = part[3] == SW_OPEN_BOUND ? 1 : between(part[3], -FAR, FAR);
  int64_t low = step > 0 ? 0 : -1;
  int64_t bounds[2] = {step > 0 ? 0 : size - 1, step > 0 ? size : -1};
  for (int i = 0; i < 2; i++) {
    if (part[1 + i] == SW_OPEN_BOUND) continue;
    bounds[i] = between(from_start(part[1 + i], size), low, size + low);
  }
  int64_t length = 0;
  for (int64_t i = bounds[0]; step > 0 ? i < bounds[1] : i > bounds[1]; i += step) length++;
  r->start.at[dim] = bounds[0];
  add_axis(r, length, dim, step);
}

static void slice(rearrangement *r, const sw_layout *input, const chosen_call *call) {
  int unnamed = input->ndim;
  for (int i = 0; i < call->int_count; i += SW_PART_LENGTH) {
    unnamed -= call->ints[i] <= SW_PART_RANGE;
  }
  int dim = 0;
  for (const int64_t *part = call->ints; part < call->ints + call->int_count;
       part += SW_PART_LENGTH) {
    if (*part == SW_PART_INTEGER) r->start.at[dim] = from_start(part[1], input->shape[dim]);
    if (*part == SW_PART_RANGE) add_range(r, input->shape[dim], dim, part);
    if (*part == SW_PART_NEW_AXIS) add_axis(r, 1, NO_DIM, 0);
    dim += *part <= SW_PART_RANGE;
    for (int i = 0; *part == SW_PART_ELLIPSIS && i < unnamed; i++) keep_dim(r, input, dim++);
  }
  while (dim < input->ndim) keep_dim(r, input, dim++);
}

// select, narrow and unfold, which change only the dim that their first integer names.
static void cut(rearrangement *r, const sw_layout *input, const chosen_call *call) {
  const int64_t *ints = call->ints;
  int dim = wrapped_dim(ints[0], input->ndim);
  bool unfolds = is_among(call->name, "unfold");
  for (int d = 0; d < input->ndim; d++) {
    if (d != dim) {
      keep_dim(r, input, d);
    } else if (unfolds) {
      add_axis(r, (input->shape[d] - ints[1]) / ints[2] + 1, d, ints[2]);
    } else {
      r->start.at[d] = from_start(ints[1], input->shape[d]);
      if (is_among(call->name, "narrow")) add_axis(r, ints[2], d, 1);
    }
  }
  if (unfolds) add_axis(r, ints[1], input->ndim > 0 ? dim : NO_DIM, 1);
}

// The dim of the input that becomes dim `d`.
static int reordered_dim(const chosen_call *call, int ndim, int d) {
  if (is_among(call->name, "T")) return ndim - 1 - d;
  if (is_among(call->name, "permute")) return wrapped_dim(call->ints[d], ndim);
  int from = wrapped_dim(call->ints[call->int_count - 2], ndim);
  int to = wrapped_dim(call->ints[call->int_count - 1], ndim);
  if (d == to) return from;
  if (is_among(call->name, "transpose")) return d == from ? to : d;
  int among_the_rest = d - (d > to);
  return among_the_rest + (among_the_rest >= from);
}

static void flip(rearrangement *r, const sw_layout *input, const chosen_call *call) {
  for (int d = 0; d < input->ndim; d++) keep_dim(r, input, d);
  for (int i = 0; i < call->int_count && input->ndim > 0; i++) {
    int dim = wrapped_dim(call->ints[i], input->ndim);
    r->start.at[dim] = input->shape[dim] - 1;
    r->steps[dim].at[dim] = -1;
  }
}

static void expand(rearrangement *r, const sw_layout *input, const chosen_call *call) {
  for (int d = 0; d < call->int_count; d++) {
    int old = d - call->int_count + input->ndim;
    if (old >= 0 && (input->shape[old] != 1 || call->ints[d] == -1)) {
      keep_dim(r, input, old);
    } else {
      add_axis(r, call->ints[d], NO_DIM, 0);
    }
  }
}

static void diagonal(rearrangement *r, const sw_layout *input, const chosen_call *call) {
  int64_t shift = between(call->ints[0], -FAR, FAR);
  int rows = wrapped_dim(call->ints[1], input->ndim);
  int columns = wrapped_dim(call->ints[2], input->ndim);
  for (int d = 0; d < input->ndim; d++) {
    if (d != rows && d != columns) keep_dim(r, input, d);
  }
  r->start.at[shift < 0 ? rows : columns] = llabs(shift);
  int64_t length = 0;
  while (r->start.at[rows] + length < input->shape[rows] &&
         r->start.at[columns] + length < input->shape[columns]) {
    length++;
  }
  add_axis(r, length, rows, 1);
  r->steps[r->result.ndim - 1].at[columns] = 1;
}

bool model_rearrangement(const chosen_call *call, const sw_layout *input, rearrangement *out) {
  memset(out, 0, sizeof *out);
  if (is_among(call->name, "slice set")) {
    slice(out, input, call);
  } else if (is_among(call->name, "select narrow unfold")) {
    cut(out, input, call);
  } else if (is_among(call->name, "T permute transpose movedim")) {
    for (int d = 0; d < input->ndim; d++) keep_dim(out, input, reordered_dim(call, input->ndim, d));
  } else if (is_among(call->name, "flip")) {
    flip(out, input, call);
  } else if (is_among(call->name, "expand")) {
    expand(out, input, call);
  } else if (is_among(call->name, "diagonal")) {
    diagonal(out, input, call);
  } else {
    return false;
  }
  return true;
}

multi_index source_index(const rearrangement *r, int64_t position) {
  multi_index index = unravel(&r->result, position);
  multi_index source = r->start;
  for (int axis = 0; axis < r->result.ndim; axis++) {
    for (int d = 0; d < SW_MAX_RANK; d++) source.at[d] += index.at[axis] * r->steps[axis].at[d];
  }
  return source;
}
