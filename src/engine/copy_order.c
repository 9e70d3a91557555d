// Lists the elements of a copy in the order of its schedule, for explaining it. Nothing here runs
// during a copy.
#include "engine/copy_order.h"

typedef struct {
  const sw_schedule *schedule;
  int64_t item_size;
  sw_copy_visit *next, *end;
  // Along each loop, where the current block starts, and the first of its indices that no earlier
  // block has moved.
  int64_t corner[SW_MAX_LOOPS], first_new[SW_MAX_LOOPS];
} listing;

static bool is_full(const listing *list) { return list->next == list->end; }

static void visit_element(listing *list, int64_t column, int64_t row) {
  const sw_schedule *schedule = list->schedule;
  int64_t to = schedule->nest.starts[SW_TO];
  int64_t from = schedule->nest.starts[SW_FROM];
  for (int d = 0; d < schedule->nest.depth; d++) {
    int64_t *rest = d < schedule->order.column_loops ? &column : &row;
    int64_t index = list->corner[d] + *rest % schedule->block[d];
    *rest /= schedule->block[d];
    if (index < list->first_new[d]) return;
    to += index * schedule->nest.loops[d].strides[SW_TO];
    from += index * schedule->nest.loops[d].strides[SW_FROM];
  }
  for (int64_t at = 0; at < schedule->width && !is_full(list); at += list->item_size) {
    *list->next++ = (sw_copy_visit){(from + at) / list->item_size, (to + at) / list->item_size};
  }
}

typedef struct {
  int64_t start, end;
} range;

// The part of `whole` that begins at `start` and has up to `length` indices; 0 stands for all.
static range part_of(range whole, int64_t start, size_t length) {
  return (range){start, length ? sw_smaller(start + (int64_t)length, whole.end) : whole.end};
}

static void visit_part(listing *list, range columns, range rows) {
  for (int64_t row = rows.start; row < rows.end && !is_full(list); row++) {
    for (int64_t column = columns.start; column < columns.end && !is_full(list); column++) {
      visit_element(list, column, row);
    }
  }
}

static void visit_strip(listing *list, range strip, range rows) {
  const sw_block_order *order = &list->schedule->order;
  for (range band = {0, 0}; band.end < rows.end && !is_full(list);) {
    band = part_of(rows, band.end, order->rows);
    for (range part = {0, strip.start}; part.end < strip.end && !is_full(list);) {
      part = part_of(strip, part.end, order->columns);
      visit_part(list, part, band);
    }
  }
}

static void visit_block(listing *list) {
  const sw_schedule *schedule = list->schedule;
  range columns = {0, 1};
  range rows = {0, 1};
  for (int d = 0; d < schedule->nest.depth; d++) {
    (d < schedule->order.column_loops ? &columns : &rows)->end *= schedule->block[d];
  }
  for (range strip = {0, 0}; strip.end < columns.end && !is_full(list);) {
    strip = part_of(columns, strip.end, schedule->order.strip);
    visit_strip(list, strip, rows);
  }
}

// Visits the blocks of a tile that the loops inside `depth` span.
static void visit_blocks(listing *list, const sw_walk *tile, int depth) {
  if (depth == 0) {
    visit_block(list);
    return;
  }
  int d = depth - 1;
  const sw_loop *loop = &list->schedule->nest.loops[d];
  int64_t block = list->schedule->block[d];
  int64_t start = sw_smaller(tile->indices[d], loop->size - loop->step);
  int64_t end = start + loop->step;
  for (int64_t index = start; index < end && !is_full(list); index += block) {
    list->corner[d] = sw_smaller(index, end - block);
    list->first_new[d] = index > tile->indices[d] ? index : tile->indices[d];
    visit_blocks(list, tile, d);
  }
}

int64_t sw_list_visits(const sw_schedule *schedule, int64_t item_size, sw_copy_visit *visits,
                       int64_t most) {
  listing list = {
      .schedule = schedule, .item_size = item_size, .next = visits, .end = visits + most};
  sw_walk tile;
  sw_walk_start(&tile, &schedule->nest);
  do {
    visit_blocks(&list, &tile, schedule->nest.depth);
  } while (!is_full(&list) && sw_walk_advance(&tile, &schedule->nest));
  return list.next - visits;
}
