// What an einsum spec, such as "bij,bjk->bik", says about its operands, and in which order to
// multiply them.
//
// Each letter, and each dim that "..." stands for, is a label. Labels are numbered from 0: first
// those of the result, in its order, then those that are summed.
#ifndef SW_LAYOUT_EINSUM_H
#define SW_LAYOUT_EINSUM_H

#include "layout/layout.h"

enum { SW_MAX_EINSUM_OPERANDS = 64, SW_MAX_LABELS = 64 };

// Bit n stands for label n.
typedef uint64_t sw_label_set;

typedef struct {
  int label_count;
  int ndim;                                             // of the result
  int64_t sizes[SW_MAX_LABELS];                         // after broadcasting
  uint8_t labels[SW_MAX_EINSUM_OPERANDS][SW_MAX_RANK];  // of each dim of each operand
} sw_einsum_spec;

// Reads a spec for operands of these shapes. The count is at most SW_MAX_EINSUM_OPERANDS.
sw_status sw_parse_einsum(const char *text, const sw_ints *shapes, int count, sw_einsum_spec *out);

static inline sw_label_set sw_result_labels(const sw_einsum_spec *spec) {
  return ((sw_label_set)1 << spec->ndim) - 1;
}

// Two of the factors of a product, and the labels that multiplying them sums away.
typedef struct {
  int first, second;  // first < second
  sw_label_set summed;
} sw_contraction;

// The cheapest next step for two or more factors with these labels.
sw_contraction sw_next_contraction(const sw_einsum_spec *spec, const sw_label_set *factors,
                                   int count);

#endif
