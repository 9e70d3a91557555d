// How to fill the margins of a padded dim from its middle, by copies of whole stretches.
#ifndef SW_LAYOUT_PADDING_H
#define SW_LAYOUT_PADDING_H

#include "layout/layout.h"

typedef enum { SW_PAD_CONSTANT, SW_PAD_REFLECT, SW_PAD_REPLICATE, SW_PAD_CIRCULAR } sw_pad_mode;

// Position `to + i` gets the value at `from + i * step`, for each i below `count`.
typedef struct {
  int64_t to, from, count;
  int step;  // 1, -1 or 0
} sw_margin_copy;

// A copy reads only the middle and what earlier copies wrote. Each one after the first two about
// doubles what is filled, so this many serve any length.
typedef struct {
  int count;
  sw_margin_copy copies[2 * 64];
} sw_margin_plan;

// The middle is `length` elements from `before` on, and is not empty unless both margins are.
// Constant margins need no copy.
void sw_plan_margins(sw_pad_mode mode, int64_t before, int64_t length, int64_t after,
                     sw_margin_plan *out);

#endif
