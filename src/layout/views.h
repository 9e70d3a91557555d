// The view rules. Each rewrites a layout in place, and leaves it unspecified on failure.
#ifndef SW_LAYOUT_VIEWS_H
#define SW_LAYOUT_VIEWS_H

#include "layout/layout.h"

// The op table guarantees as many arguments as a rule names below; the rule checks their values.
typedef sw_status sw_view_rule(sw_layout *layout, sw_ints arguments);

sw_view_rule sw_layout_select;      // dim, index
sw_view_rule sw_layout_narrow;      // dim, start, length
sw_view_rule sw_layout_permute;     // dims...
sw_view_rule sw_layout_transpose;   // dim, dim
sw_view_rule sw_layout_reverse;     // (none): the dims in reverse order
sw_view_rule sw_layout_movedim;     // count of sources, sources..., destinations...
sw_view_rule sw_layout_squeeze;     // dims..., or none for all
sw_view_rule sw_layout_unsqueeze;   // dim
sw_view_rule sw_layout_expand;      // sizes..., where -1 keeps a size
sw_view_rule sw_layout_flip;        // dims...
sw_view_rule sw_layout_diagonal;    // offset, dim, dim
sw_view_rule sw_layout_unfold;      // dim, size, step
sw_view_rule sw_layout_as_strided;  // two counts, shape..., strides..., and perhaps the offset

// Keeps `length` elements of a dim, from `start` on, `step` apart. Nothing is checked.
void sw_layout_take(sw_layout *layout, int dim, int64_t start, int64_t length, int64_t step);
// The stride of a dim of size 1 put before `dim`.
int64_t sw_new_dim_stride(const sw_layout *layout, int dim);
// Resolves an index counted from either end; `dim` is for the message.
sw_status sw_wrap_index(int64_t index, int64_t size, int dim, int64_t *out);

#endif
