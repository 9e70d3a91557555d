#include "ops/reduced_dims.h"

#include "base/error.h"
#include "ops/gradient.h"

static sw_ints dims_of(const sw_call *call) {
  return (sw_ints){call->ints.values + 1, call->ints.count - 1};
}

static sw_status find_dims(const sw_call *call, int ndim, sw_dim_set *out) {
  sw_dim_set all = (1U << ndim) - 1;
  SW_TRY(sw_wrap_dims(dims_of(call), ndim, out));
  *out = dims_of(call).count > 0 ? *out & all : all;
  return SW_OK;
}

sw_dim_set sw_kept_layout(const sw_call *call, const sw_layout *input, sw_layout *out) {
  sw_dim_set dims = 0;
  (void)find_dims(call, input->ndim, &dims);
  sw_layout_assign(out, input);
  for (int d = 0; d < out->ndim; d++) {
    if (dims >> d & 1) out->shape[d] = 1;
  }
  sw_layout_make_row_major(out);
  return dims;
}

sw_status sw_infer_reduced(const sw_call *call, const sw_layout *input, sw_layout *out) {
  sw_dim_set dims;
  SW_TRY(find_dims(call, input->ndim, &dims));
  sw_kept_layout(call, input, out);
  bool keep_dim = call->ints.values[0];
  for (int d = input->ndim - 1; d >= 0 && !keep_dim; d--) {
    if (dims >> d & 1) sw_layout_remove_dim(out, d);
  }
  return SW_OK;
}

int64_t sw_reduced_count(const sw_call *call, const sw_layout *input) {
  sw_dim_set dims = 0;
  (void)find_dims(call, input->ndim, &dims);
  int64_t count = 1;
  for (int d = 0; d < input->ndim; d++) {
    if (dims >> d & 1) count = sw_saturating_product(count, input->shape[d]);
  }
  return count;
}

sw_tensor *sw_over_dims(sw_builder *b, const char *name, sw_tensor *x) {
  return sw_build_reduction(b, name, x, dims_of(b->call), true);
}

sw_tensor *sw_with_dims(sw_builder *b, sw_tensor *reduced) {
  sw_layout kept;
  sw_kept_layout(b->call, sw_operand_layout(b, 0), &kept);
  return op_reshape(b, reduced, sw_shape_of(&kept));
}
