// Pieces of inference and of running that several families share.
#ifndef SW_OPS_RULES_H
#define SW_OPS_RULES_H

#include "apply/parameters.h"
#include "storage/scalar.h"

// Takes a dtype and a device from the first two integers; -1 keeps what the outcome has.
sw_status sw_infer_placement(const sw_call *call, sw_outcome *outcome);
// PyTorch's result type for the operands from `first` on. Within a category, a tensor with dims
// outranks one of rank 0, which outranks a number.
sw_status sw_promote_operands(const sw_call *call, int first, sw_dtype *out);
// Fails with DTYPE: the op has no kernel for `dtype`.
sw_status sw_refuse_dtype(sw_dtype dtype);
sw_status sw_check_mask(const sw_array *mask);
// As sw_check_broadcast, for the source of a write: it may not have more dims than its destination.
sw_status sw_check_source(const sw_layout *source, const sw_layout *destination);

// An operand as a span of a given shape. A number is stored as `number_dtype`.
typedef struct {
  sw_layout layout;
  sw_element element;
} sw_span_space;

sw_span sw_operand_span(const sw_operand *operand, sw_dtype number_dtype, sw_ints shape,
                        sw_span_space *space);
// Copies an operand, broadcast and cast, into `out`.
void sw_copy_operand(sw_span out, const sw_operand *operand);
// `span` with `layout`, whose offset counts from the span's first element.
sw_span sw_subspan(sw_span span, const sw_layout *layout);

#endif
