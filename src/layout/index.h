// NumPy's basic indexing: parsing "1:, ::-2, ..., None, -1", and applying it to a layout.
#ifndef SW_LAYOUT_INDEX_H
#define SW_LAYOUT_INDEX_H

#include "layout/views.h"

// A parsed part is four integers: its kind, then start (or the index), stop and step. Saved
// programs hold them, so the values are fixed.
enum { SW_PART_INTEGER, SW_PART_RANGE, SW_PART_NEW_AXIS, SW_PART_ELLIPSIS, SW_PART_TENSOR };
enum { SW_PART_LENGTH = 4, SW_MAX_PARTS = 2 * SW_MAX_RANK + 1 };
#define SW_OPEN_BOUND INT64_MIN

typedef struct {
  int64_t values[SW_MAX_PARTS * SW_PART_LENGTH];
  int count;
} sw_index;

// With `takes_tensors`, a "?" is a part too. It stands for the next of the call's index tensors.
sw_status sw_index_parse(const char *text, size_t length, bool takes_tensors, sw_index *out);

sw_view_rule sw_layout_slice;  // parts...

#endif
