// Einstein summation. Each operand becomes a factor, and factors are multiplied two at a time until
// one is left. The steps are PyTorch's, so backward keeps the same tensors.
#include "layout/einsum.h"

#include <string.h>

#include "base/error.h"
#include "ops/builder.h"
#include "ops/table.h"

// A tensor with one dim for each of its labels, in rising order.
typedef struct {
  sw_tensor *tensor;
  sw_label_set labels;
} factor;

// A list of labels, dims or sizes.
typedef struct {
  int64_t values[SW_MAX_LABELS];
  int count;
} list;

static sw_ints ints_of(const list *l) { return (sw_ints){l->values, l->count}; }
static sw_label_set only(int64_t label) { return (sw_label_set)1 << label; }
static int lowest(sw_label_set labels) { return __builtin_ctzll(labels); }

static void append_labels(list *l, sw_label_set labels) {
  for (; labels != 0; labels &= labels - 1) l->values[l->count++] = lowest(labels);
}

// The dim that `label` has in a factor with these labels.
static int dim_of(sw_label_set labels, int64_t label) {
  return __builtin_popcountll(labels & (only(label) - 1));
}

// The labels all belong to one tensor, so this cannot overflow.
static int64_t element_count(const sw_einsum_spec *spec, sw_label_set labels) {
  int64_t count = 1;
  for (; labels != 0; labels &= labels - 1) count *= spec->sizes[lowest(labels)];
  return count;
}

// A factor from a tensor whose dims have these labels, each once and in any order.
static factor sorted(sw_builder *b, sw_tensor *x, const list *labels) {
  sw_label_set all = 0;
  for (int d = 0; d < labels->count; d++) all |= only(labels->values[d]);
  list dims = {.count = labels->count};
  for (int d = 0; d < labels->count; d++) dims.values[dim_of(all, labels->values[d])] = d;
  return (factor){op_permute(b, x, ints_of(&dims)), all};
}

static void remove_at(list *l, int index) {
  l->count--;
  memmove(l->values + index, l->values + index + 1, (size_t)(l->count - index) * sizeof(int64_t));
}

// Takes a diagonal for each label that stands twice.
static factor as_factor(sw_builder *b, sw_tensor *x, const uint8_t *dim_labels) {
  list labels = {.count = sw_layout_of(x)->ndim};
  for (int d = 0; d < labels.count; d++) labels.values[d] = dim_labels[d];
  for (int first = 0; first < labels.count; first++) {
    for (int second = first + 1; second < labels.count; second++) {
      int64_t label = labels.values[first];
      if (labels.values[second] != label) continue;
      x = sw_build_unary(b, "diagonal", x, SW_INTS(0, first, second));
      remove_at(&labels, second);
      remove_at(&labels, first);
      labels.values[labels.count++] = label;
      second = first;  // another label has moved to `first`
    }
  }
  return sorted(b, x, &labels);
}

// Gets rid of some of a factor's labels by "sum" or "squeeze".
static factor without(sw_builder *b, factor f, sw_label_set dropped, bool by_sum) {
  if (dropped == 0) return f;
  list dims = {.count = 0};
  append_labels(&dims, dropped);
  for (int i = 0; i < dims.count; i++) dims.values[i] = dim_of(f.labels, dims.values[i]);
  sw_tensor *x =
      by_sum ? op_sum(b, f.tensor, ints_of(&dims), false) : op_squeeze(b, f.tensor, ints_of(&dims));
  return (factor){x, f.labels & ~dropped};
}

// A dim of size 1 broadcasts, which is as if the factor lacked that label.
static factor without_unit_dims(sw_builder *b, factor f) {
  if (!f.tensor) return f;
  sw_label_set units = 0;
  int d = 0;
  for (sw_label_set rest = f.labels; rest != 0; rest &= rest - 1) {
    if (sw_layout_of(f.tensor)->shape[d++] == 1) units |= only(lowest(rest));
  }
  return without(b, f, units, false);
}

// The factor with a dim of size 1 for each of `labels` that it lacks.
static sw_tensor *aligned(sw_builder *b, const sw_einsum_spec *spec, factor f,
                          sw_label_set labels) {
  if (f.labels == labels) return f.tensor;
  list shape = {.count = 0};
  append_labels(&shape, labels);
  for (int64_t *v = shape.values; v < shape.values + shape.count; v++) {
    *v = f.labels & only(*v) ? spec->sizes[*v] : 1;
  }
  return op_reshape(b, f.tensor, ints_of(&shape));
}

static sw_tensor *as_matrices(sw_builder *b, const sw_einsum_spec *spec, factor f,
                              sw_label_set batch, sw_label_set rows, sw_label_set columns) {
  list dims = {.count = 0};
  append_labels(&dims, batch);
  append_labels(&dims, rows);
  append_labels(&dims, columns);
  for (int d = 0; d < dims.count; d++) dims.values[d] = dim_of(f.labels, dims.values[d]);
  return op_reshape(
      b, op_permute(b, f.tensor, ints_of(&dims)),
      SW_INTS(element_count(spec, batch), element_count(spec, rows), element_count(spec, columns)));
}

// matmul takes no complex dtype, so such a product is made of four real ones.
static sw_tensor *complex_matmul(sw_builder *b, sw_tensor *x, sw_tensor *y) {
  sw_tensor *x_re = sw_build_unary(b, "real", x, SW_NO_INTS);
  sw_tensor *x_im = sw_build_unary(b, "imag", x, SW_NO_INTS);
  sw_tensor *y_re = sw_build_unary(b, "real", y, SW_NO_INTS);
  sw_tensor *y_im = sw_build_unary(b, "imag", y, SW_NO_INTS);
  sw_tensor *re = op_matmul(b, x_re, y_re);
  re = op_sub(b, re, op_matmul(b, x_im, y_im));
  sw_tensor *im = op_matmul(b, x_re, y_im);
  im = op_add(b, im, op_matmul(b, x_im, y_re));
  sw_tensor *pairs =
      sw_build(b, "stack", (sw_operand[]){SW_TENSOR(re), SW_TENSOR(im)}, 2, SW_INTS(-1));
  return sw_build_unary(b, "viewAsComplex", pairs, SW_NO_INTS);
}

static factor contract(sw_builder *b, const sw_einsum_spec *spec, factor left, factor right,
                       sw_label_set summed, sw_dtype dtype) {
  sw_label_set batch = left.labels & right.labels & ~summed;
  sw_label_set rows = left.labels & ~right.labels;
  sw_label_set columns = right.labels & ~left.labels;
  // With the lower labels as its rows, the product is often in the result's order already.
  if (rows != 0 && columns != 0 && lowest(columns) < lowest(rows)) {
    return contract(b, spec, right, left, summed, dtype);
  }
  sw_tensor *x = as_matrices(b, spec, left, batch, rows, summed);
  sw_tensor *y = as_matrices(b, spec, right, batch, summed, columns);
  sw_tensor *product = sw_is_complex(dtype) ? complex_matmul(b, x, y) : op_matmul(b, x, y);
  list labels = {.count = 0};
  append_labels(&labels, batch);
  append_labels(&labels, rows);
  append_labels(&labels, columns);
  list shape = {.count = labels.count};
  for (int d = 0; d < shape.count; d++) shape.values[d] = spec->sizes[labels.values[d]];
  return sorted(b, op_reshape(b, product, ints_of(&shape)), &labels);
}

static factor multiply(sw_builder *b, const sw_einsum_spec *spec, factor left, factor right,
                       sw_label_set summed, sw_dtype dtype) {
  if (summed != 0) return contract(b, spec, left, right, summed, dtype);
  sw_label_set labels = left.labels | right.labels;
  sw_tensor *x = aligned(b, spec, left, labels);
  return (factor){op_mul(b, x, aligned(b, spec, right, labels)), labels};
}

static sw_status promote_all(const factor *factors, int count, sw_dtype *out) {
  *out = factors[0].tensor->array.dtype;
  for (int i = 1; i < count; i++) SW_TRY(sw_promote(*out, factors[i].tensor->array.dtype, out));
  return SW_OK;
}

// Sums away each label that one factor has alone and the result lacks.
static void sum_lone_labels(sw_builder *b, const sw_einsum_spec *spec, factor *factors, int count) {
  sw_label_set seen = 0;
  sw_label_set kept = sw_result_labels(spec);
  for (int i = 0; i < count; i++) {
    kept |= seen & factors[i].labels;
    seen |= factors[i].labels;
  }
  for (int i = 0; i < count; i++)
    factors[i] = without(b, factors[i], factors[i].labels & ~kept, true);
}

static sw_tensor *multiply_all(sw_builder *b, const sw_einsum_spec *spec, factor *factors,
                               int count) {
  sw_dtype dtype;
  SW_BUILD_TRY(b, promote_all(factors, count, &dtype));
  for (int i = 0; i < count; i++) factors[i].tensor = op_to(b, factors[i].tensor, dtype);
  for (; count > 1; count--) {
    // A failed step may have left labels with no tensor, and too many elements to count.
    if (b->status != SW_OK) return NULL;
    sw_label_set labels[SW_MAX_EINSUM_OPERANDS];
    for (int i = 0; i < count; i++) labels[i] = factors[i].labels;
    sw_contraction next = sw_next_contraction(spec, labels, count);
    factors[next.first] =
        multiply(b, spec, factors[next.first], factors[next.second], next.summed, dtype);
    factors[next.second] = factors[count - 1];
  }
  factors[0].tensor = op_contiguous(b, factors[0].tensor);
  return aligned(b, spec, factors[0], sw_result_labels(spec));
}

static sw_status parse_call(const sw_call *call, sw_einsum_spec *spec) {
  if (call->count > SW_MAX_EINSUM_OPERANDS) {
    return SW_FAIL(SW_ERR_ARGUMENT, "got {} tensors, but takes {} at most; work in several steps",
                   call->count, SW_MAX_EINSUM_OPERANDS);
  }
  sw_ints shapes[SW_MAX_EINSUM_OPERANDS];
  for (int i = 0; i < call->count; i++) shapes[i] = sw_shape_of(&sw_input(call, i)->layout);
  char text[SW_MAX_INTS + 1];
  return sw_parse_einsum(sw_text_argument(call, "spec", text), shapes, call->count, spec);
}

static sw_tensor *einsum(sw_builder *b) {
  int count = b->call->count;
  sw_einsum_spec spec = {0};
  SW_BUILD_TRY(b, parse_call(b->call, &spec));
  factor factors[SW_MAX_EINSUM_OPERANDS] = {0};
  for (int i = 0; i < count; i++) {
    factors[i] = as_factor(b, b->call->operands[i].tensor, spec.labels[i]);
    if (count > 1) factors[i] = without_unit_dims(b, factors[i]);
  }
  sum_lone_labels(b, &spec, factors, count);
  return count > 1 ? multiply_all(b, &spec, factors, count) : factors[0].tensor;
}

const sw_op sw_einsum_ops[] = {
    {"einsum",
     .parameters = SW_PARAMETERS(SW_PARAMETER(TEXT, "spec"),
                                 SW_PARAMETER(TENSOR, "tensors", .list = true, .spread = true)),
     .family = SW_FAMILY_MATMUL, SW_COMPOSITE(einsum)},
    {0},
};
